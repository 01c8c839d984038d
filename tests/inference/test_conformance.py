"""What must hold for every supported model, prior and method, taken from their tables."""

from dataclasses import replace
from functools import cache
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pytest

from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.errors import InputError
from explorer.inference import LAYERS, METHODS, Run, Settings, obstacle
from explorer.models import MODELS, simulate, usual_weights
from explorer.numerics import threads
from explorer.priors import PRIORS
from explorer.priors.slab import log_densities

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

VARIANTS = {"mcmc": {"method.proposal": "random-walk"}, "vi": {"method.batches": 3}}
PAIRINGS = list(product(MODELS, PRIORS, METHODS))
CASES = [
    pytest.param(
        {"model": model, "prior": prior, "method": method} | variant,
        id="-".join([model, prior, method, *map(str, variant.values())]),
    )
    for model, prior, method in PAIRINGS
    if obstacle(model, prior, method) is None
    for variant in ([{}, VARIANTS[method]] if method in VARIANTS else [{}])
]
every_case = pytest.mark.parametrize("case", CASES)

NODES = tuple("abcde")
PAIRS = ~np.eye(len(NODES), dtype=bool)
SHORT = {"method.sweeps": 60}
EXTREME_DATA = {
    "one node": [(0, "a", 0)],
    "no events": [(c, node, 0) for c, node in enumerate("abcabc")],
    "certain transmission": [(c, node, t) for c in range(300) for t, node in enumerate("abc")],
    "inseparable parents": [(c, node, t // 2) for c in range(20) for t, node in enumerate("abc")],
}
EXTREME_PRIORS = {
    "sparse": [
        {"density": 1e-7, "mean": 1e-6, "shape": 1000},
        {"density": 0.999, "mean": 0.99, "shape": 0.5},
    ],
    "gaussian": [{"sd": 1e-9}, {"mean": 0.5, "sd": 1e-6}, {"mean": -5, "sd": 0.01}, {"sd": 1e6}],
    "exponential": [{"mean": 1e-9}, {"mean": 1e6}],
    "drawn": [{"heights": [1, 0, 0, 0, 0, 0]}, {"heights": [0, 0, 0, 0, 0, 1]}],
}


@cache
def cascades_of(model):
    source, target = np.array([[0, 0, 1, 2, 3, 3, 4], [1, 2, 3, 3, 0, 4, 1]])
    weight = np.linspace(*usual_weights(model), len(source))
    return simulate(Network(NODES, source, target, weight), 150, model, seed=3)


def fit(cascades, options, seen=None):
    return Run(cascades, Settings.from_options(options), seen).finish()


def assert_sound(posterior):
    """Everything that a user can be shown is a finite number in its range."""
    for name in LAYERS:
        assert np.all(np.isfinite(posterior.layer(name)) & (posterior.layer(name) >= 0)), name
    assert posterior.layer("probability").max() <= 1
    assert not posterior.problem.units.bounded or posterior.layer("weight").max() <= 1
    assert np.isfinite([*posterior.values.values(), *posterior.progress.metrics.values()]).all()
    if len(posterior.nodes) > 1:
        edge = posterior.edge(0, 1)
        assert np.isfinite([edge.prior, edge.likelihood, edge.posterior]).all()
        assert 0 <= edge.low <= edge.high < np.inf


@every_case
def test_no_data_returns_the_prior(case):
    posterior = fit(cascades_of(case["model"]), case, seen=0)
    problem = posterior.problem
    assert posterior.converged
    if posterior.is_point:  # the mode of every default prior is at zero
        assert not posterior.layer("weight").any()
        return
    strengths = np.geomspace(1e-8, 60, 4000) * problem.units.typical
    mass = np.exp(log_densities(problem.slab, 0, strengths)) * np.gradient(strengths)
    weights = problem.units.weight(strengths)
    mean = mass @ weights
    edge = (
        problem.density if problem.prior.has_spike else mass @ (weights > problem.values["cutoff"])
    )
    assert posterior.layer("probability")[PAIRS] == pytest.approx(edge, abs=0.005)
    assert posterior.layer("weight")[PAIRS] == pytest.approx(mean, rel=0.01)
    assert posterior.layer("sd")[PAIRS] == pytest.approx(
        np.sqrt(mass @ (weights - mean) ** 2), rel=0.01
    )


@every_case
def test_names_and_row_order_do_not_matter(case):
    cascades, rng = cascades_of(case["model"]), np.random.default_rng(0)
    relabel, rows = np.array([3, 0, 4, 2, 1]), rng.permutation(len(cascades.node))
    renumber = rng.permutation(len(cascades))
    codes = renumber[cascades.cascade], relabel[cascades.node], cascades.time
    other = Cascades.from_codes(NODES, cascades.names, *(column[rows] for column in codes))
    if cascades.ends is not None:
        other = replace(other, ends=cascades.ends[np.argsort(renumber)])
    long = {"method.min_sweeps": 2000} if case["method"] == "mcmc" else {}
    first, second = fit(cascades, case | long), fit(other, case | long)
    assert first.converged
    assert second.converged

    def gap(layer):
        return np.abs(first.layer(layer) - second.layer(layer)[np.ix_(relabel, relabel)])

    if first.is_point:
        assert gap("weight").max() < 1e-3 * first.problem.units.typical
        return
    # In posterior sds. Two runs with 400 effective draws each differ by 0.07 (RMS).
    allowed = {"mcmc": 0.25, "vi": 0.1}.get(case["method"], 0.02)
    probability, likely = first.layer("probability"), first.layer("probability") > 0.5
    assert np.all(gap("probability") <= allowed * np.sqrt(probability * (1 - probability) + 0.01))
    assert likely.sum() >= 4
    # A logistic weight moves with its target's intercept, which is itself learned from draws.
    drift = np.abs(first.problem.background - second.problem.background[relabel])
    assert drift.max() < allowed * (1e-2 if first.model.hazards_add else 1)
    assert np.all((gap("weight") - drift)[likely] <= allowed * first.layer("sd")[likely])


@every_case
def test_pacing_and_threads_do_not_change_the_result(case, monkeypatch):
    monkeypatch.setattr(threads, "_WORTH_A_THREAD", 10)  # or so small a problem is never shared
    results = []
    for count, paces in (("1", [1000]), ("3", [1, 7, 2, 53])):
        monkeypatch.setenv("CASCADE_EXPLORER_THREADS", count)
        run = Run(cascades_of(case["model"]), Settings.from_options(case | SHORT | {"seed": 5}))
        for sweeps in cycle(paces):
            if run.advance(sweeps).done:
                break
            if sweeps == 7:
                run.posterior()  # nor does looking
        results.append(run.posterior())
    first, second = results
    assert (first.progress, first.values) == (second.progress, second.values)
    for name, value in vars(first.marginals).items():
        if isinstance(value, np.ndarray):
            assert np.array_equal(value, getattr(second.marginals, name)), name


@every_case
def test_extreme_data_give_finite_results(case):
    for name, events in EXTREME_DATA.items():
        posterior = fit(Cascades.from_events(events), case | SHORT)
        assert_sound(posterior)
        if name == "certain transmission":
            assert posterior.layer("probability")[0, 1] > 0.99


@every_case
def test_extreme_priors_give_finite_results(case):
    cascades = cascades_of(case["model"]).select(slice(30))
    for values in EXTREME_PRIORS.get(case["prior"], [{}]):
        prior = {f"prior.{name}": value for name, value in values.items()}
        assert_sound(fit(cascades, case | SHORT | prior))


@every_case
def test_a_run_that_is_cut_short_says_so(case):
    posterior = fit(cascades_of(case["model"]), case | {"method.sweeps": 1})
    assert not posterior.converged
    assert posterior.status.startswith("not converged")


@pytest.mark.parametrize(("model", "prior", "method"), [p for p in PAIRINGS if obstacle(*p)])
def test_an_unsupported_pairing_is_refused_with_its_reason(model, prior, method):
    with pytest.raises(InputError) as refusal:
        fit(cascades_of(model), {"model": model, "prior": prior, "method": method})
    assert str(refusal.value) == obstacle(model, prior, method)
    assert f"{model} model" in str(refusal.value) or f"{prior} prior" in str(refusal.value)


@pytest.mark.parametrize("model", MODELS)
def test_every_method_but_bp_suits_every_model_under_its_default_prior(model):
    refused = [key for key, method in METHODS.items() if obstacle(model, method.default_prior, key)]
    assert refused == ([] if MODELS[model].hazards_add else ["bp"])


def test_the_manual_s_table_of_pairings_is_true():
    manual = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
    assert "| method | " + " | ".join(f"`{model}`" for model in MODELS) + " |\n" in manual
    for method in METHODS:
        cells = []
        for model in MODELS:
            priors = [f"`{prior}`" for prior in PRIORS if not obstacle(model, prior, method)]
            cells.append("all" if len(priors) == len(PRIORS) else ", ".join(priors) or "none")
        assert f"\n| `{method}` | {' | '.join(cells)} |\n" in manual
