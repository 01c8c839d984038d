import numpy as np
import pandas as pd
import pytest

from explorer.analysis import information, trials
from explorer.analysis.experiments import Experiment, World, cascades_needed, experiments, race
from explorer.analysis.information import expected_information
from explorer.analysis.sources import POLICIES, suggest
from explorer.data import Cascades, generate_network, read_cascades
from explorer.errors import InputError
from explorer.inference import Run, Settings
from explorer.models import simulate, usual_weights
from tests.reference.spreading import blurred_information

PRIOR = {"prior.density": 0.3, "prior.mean": 0.35, "prior.shape": 2}


def fit(rows, options):
    cascades = Cascades.from_events((c, *e) for c, row in enumerate(rows) for e in row.items())
    return Run(cascades, Settings.from_options(PRIOR | options)).finish()


def exact_bits(posterior, source, target, rival=0.0):
    exists = posterior.layer("probability")[source, target]
    pair = np.array([source]), np.array([target])
    weights = np.append(0, posterior.quantiles(*pair, (np.arange(400) + 0.5) / 400))
    masses = np.append(1 - exists, np.full(400, exists / 400))
    noise = trials.RESOLUTION * -np.expm1(-posterior.problem.slab.centre)
    return blurred_information(weights, masses, noise, rival)


@pytest.mark.parametrize("background", [0, 0.2])
@pytest.mark.parametrize(("hits", "misses"), [(0, 1), (0, 6), (1, 1), (6, 14)])
def test_one_trial_gives_the_mutual_information(hits, misses, background):
    rows = [{"b": 0}] + [{"a": 0, "b": 1}] * hits + [{"a": 0}] * misses
    posterior = fit(rows, {"model": "ic", "model.background": background})
    about = expected_information(posterior, reciprocity=0).about
    exact = exact_bits(posterior, 0, 1, -np.expm1(-background))
    # Behind a rival, the Gaussian formula understates the little that an unlikely edge can show.
    least = 0.6 if background and not hits else 0.85
    assert least < about[0, 0] / exact < 1.15


def test_a_cascade_adds_up_the_trials_that_it_leads_to():
    posterior = fit([{"a": 0, "b": 1}] * 3 + [{"a": 0}, {"c": 0}], {})
    weight = posterior.layer("expected_weight")
    own = exact_bits(posterior, 0, 1) + exact_bits(posterior, 0, 2)
    through_b = weight[0, 1] * (1 - weight[0, 2]) * exact_bits(posterior, 1, 2)
    about = expected_information(posterior, draws=2000, reciprocity=0).about
    np.testing.assert_allclose([about[0, 0], about[0, 1]], [own, through_b], rtol=0.15)


def test_the_reverse_of_an_edge_is_worth_a_look():
    rows = [{"a": 0, "b": 1}] * 9 + [{"b": 0}, {"c": 0}, {"d": 0}] * 3
    posterior = fit(rows, {"prior.density": 0.02})
    hedged, plain = (expected_information(posterior, reciprocity=r).gain for r in (0.4, 0))
    assert hedged[1] > 3 * plain[1] and hedged[2] == pytest.approx(plain[2], rel=0.5)


def test_the_shortcuts_for_large_networks_change_little(monkeypatch):
    posterior = Run(simulate(world("random", 150).truth.with_weights(0.1, 0.3), 600)).finish()
    full = expected_information(posterior, draws=30).gain
    monkeypatch.setattr(trials, "_ALL_PAIRS", 10)
    short = expected_information(posterior, draws=30).gain
    assert np.corrcoef(short, full)[0, 1] > 0.99 and 0.9 < short.sum() / full.sum() < 1
    monkeypatch.setattr(information, "_WORK", 20_000)
    about = expected_information(posterior).about
    assert 0 < np.sum(np.diff(about.indptr) > 1) < 20 and about.diagonal().min() > 0


@pytest.mark.parametrize("model", ["ic", "delayed", "si"])
def test_the_node_that_was_never_tried_comes_first(model):
    truth = generate_network("star", 12).with_weights(0.1, 0.3)
    truth = truth.on([*truth.nodes, "new"])
    cascades = simulate(truth, 600, model, sources=np.arange(600) % 12)
    posterior = Run(cascades, Settings.from_options({"model": model})).finish()
    table = suggest(posterior, 99, seed=1)
    assert list(table) == ["node", "gain"] and sorted(table.node) == sorted(truth.nodes)
    assert table.node[0] == "new" and table.gain.is_monotonic_decreasing and table.gain.min() > 0
    pd.testing.assert_frame_equal(table.head(3), suggest(posterior, 3, seed=1))


def test_a_plan_has_diminishing_returns():
    posterior = fit([{"a": 0, "b": 1}, {"a": 0}, {"b": 0}], {})
    sources, gains = expected_information(posterior).plan(12, most=12)
    assert set(sources) == {0, 1} and gains[-1] < 0.6 * gains[0]


def test_what_cannot_be_suggested_is_explained():
    cascades = read_cascades("demo:florentine")
    with pytest.raises(InputError, match="1 or more"):
        suggest(Run(cascades).finish(), 0)
    with pytest.raises(InputError, match="point estimate"):
        suggest(Run(cascades, Settings.from_options({"method": "map"})).finish())


def world(kind, size, model="ic"):
    return World(generate_network(kind, size).with_weights(*usual_weights(model)), model)


def test_everyone_gets_the_same_luck():
    start = Experiment.begin(world("karate", 34))
    one, other = start.run([0, 5, 0]), start.run([5]).run([0, 0])
    assert one.sources.tolist() == [0, 5, 0] and start.count == 0
    assert one.fit.cascades.sizes.tolist() == other.fit.cascades.sizes[[1, 0, 2]].tolist()
    with pytest.raises(InputError, match="index from 0 to 33"):
        start.run([34])


def test_the_error_is_relative_to_the_true_weights():
    state = Experiment.begin(world("florentine", 15)).run(np.arange(15))
    truth, weights = state.world.truth, np.zeros((15, 15))
    weights[truth.source, truth.target] = truth.weight
    error = np.linalg.norm(state.posterior.layer("expected_weight") - weights)
    assert state.error == pytest.approx(error / np.linalg.norm(weights), rel=1e-5)
    assert state.uncertainty == pytest.approx(state.posterior.layer("uncertainty").sum(), rel=1e-3)


@pytest.mark.parametrize("model", ["ic", "delayed", "si"])
@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_learns(policy, model):
    start = Experiment.begin(world("florentine", 15, model))
    states = list(experiments(start, policy, 130, 40))
    assert [state.count for state in states] == [40, 80, 120, 130]
    assert states[-1].error < 0.6 * start.error


def test_information_beats_uniform_where_nodes_differ():
    rows = race(world("scale-free", 40), 240, 20, range(3), ["information", "uniform"])
    error = pd.DataFrame(rows).query("cascades >= 120").groupby("policy").error.mean()
    assert error.information < 0.95 * error.uniform


def test_cascades_needed_interpolates_the_first_crossing():
    counts, errors = np.array([0, 10, 20, 30]), np.array([1, 0.4, 0.6, 0.2])
    needed = [cascades_needed(counts, errors, goal) for goal in (2, 0.7, 0.3, 0.1)]
    assert needed == pytest.approx([0, 5, 27.5, np.inf])
