import numpy as np
import pytest
from scipy.special import logsumexp

import explorer
from explorer.analysis import heldout
from explorer.analysis.heldout import held_out_score, log_predictive
from explorer.data import generate_network
from explorer.errors import InputError
from explorer.inference import Run, Settings
from explorer.models import simulate, usual_weights
from tests.reference.likelihood import log_likelihood

DRAWS = 40_000


def small(model, count, **settings):
    network = generate_network("random", size=6, degree=3, seed=1)
    return simulate(network.with_weights(*usual_weights(model)), count, model, seed=2, **settings)


def by_sampling(posterior, cascades, shape):
    """The mean of the plain likelihood over networks that are drawn from the marginals."""
    problem, count, rng = posterior.problem, len(posterior.nodes), np.random.default_rng(0)
    delays, levels = problem.reduction.delays, (np.arange(200) + 0.5) / 200
    scores = np.zeros(len(cascades))
    for target in range(count):
        pairs = np.arange(count), np.full(count, target)
        exists = posterior.at(lambda columns: columns.exists, *pairs)
        slabs = problem.units.strength(posterior.quantiles(*pairs, levels))
        theta = [
            rng.choice(slab, DRAWS) * (rng.random(DRAWS) < p)
            for slab, p in zip(slabs, exists, strict=True)
        ]
        for c in range(len(cascades)):
            given = theta, problem.background[target], shape, delays.scale, delays.step
            with np.errstate(divide="ignore"):
                logs = log_likelihood(cascades.select([c]), target, *given) + np.zeros(DRAWS)
            scores[c] += logsumexp(logs) - np.log(DRAWS)
    return scores


@pytest.mark.parametrize(
    ("model", "shape", "simulated", "options"),
    [
        ("ic", "ic", {}, {}),
        ("ic", "ic", {"background": 0.05, "end": 4}, {"model.background": "learn"}),
        ("delayed", "exponential", {"background": 0.02}, {}),
        (
            "delayed",
            "rayleigh",
            {"delay": "rayleigh", "step": 1, "end": 5},
            {"model.delay": "rayleigh"},
        ),
        ("si", "si", {}, {}),
        ("logistic", "logistic", {"threshold": 3}, {"method": "vi"}),
    ],
)
def test_the_score_is_the_mean_likelihood_over_the_posterior(model, shape, simulated, options):
    cascades = small(model, 23, **simulated)
    settings = Settings.from_options(
        {"model": model, "prior.density": 0.4} | options
        if model != "logistic"
        else {"model": model} | options
    )
    posterior = Run(cascades, settings, seen=15).finish()
    unseen = posterior.model.watch(cascades).select(slice(15, None))
    assert unseen.sizes.max() > 2
    assert log_predictive(posterior, unseen) == pytest.approx(
        by_sampling(posterior, unseen, shape), abs=0.08
    )


def test_the_chances_of_all_cascades_from_a_source_add_up_to_one():
    posterior = explorer.fit(small("ic", 15))
    steps = np.array(np.unravel_index(np.arange(6**5), [6] * 5)).T  # 0 is never
    unbroken = [row for row in steps if set(row) - {0} == set(range(1, row.max() + 1))]
    events = [
        (c, node, step)
        for c, row in enumerate(unbroken)
        for node, step in zip(posterior.nodes, (0, *row), strict=True)
        if step or node == posterior.nodes[0]
    ]
    everything = posterior.model.watch(explorer.data.Cascades.from_events(events))
    assert np.exp(log_predictive(posterior, everything)).sum() == pytest.approx(1, abs=1e-4)


def test_each_cascade_is_scored_by_a_fit_that_never_saw_it():
    cascades = small("ic", 5)
    score = held_out_score(explorer.fit(cascades))
    for c in range(5):
        others = explorer.fit(cascades.select(np.arange(5) != c))
        alone = log_predictive(others, others.model.watch(cascades).select([c]))
        assert score.scores[c] == pytest.approx(alone[0])
    assert score.error == pytest.approx(np.std(score.scores, ddof=1) / 5**0.5)


def test_large_data_get_one_affordable_fold(monkeypatch):
    monkeypatch.setattr(heldout, "_MOST_WORK", 34 * 200)
    karate = explorer.fit("demo:karate")
    score = held_out_score(karate)
    assert score.folds == 1
    assert 100 < karate.problem.cascades.sizes[score.cascades].sum() <= 200


def test_too_few_cascades_are_refused():
    with pytest.raises(InputError, match="at least 5"):
        held_out_score(explorer.fit(small("ic", 4)))
