import numpy as np
import pytest

from explorer.analysis import draws
from explorer.analysis.draws import draw_networks, simulate_like, starts_at
from explorer.data import Cascades, Network, read_cascades
from explorer.errors import InputError
from explorer.inference import Run, Settings


def fit(cascades, seen=None, **options):
    options = {name.replace("__", "."): value for name, value in options.items()}
    return Run(cascades, Settings.from_options(options), seen).finish()


def matrices(posterior, count):
    weights = np.zeros((count, len(posterior.nodes), len(posterior.nodes)))
    networks = draw_networks(posterior, count, np.random.default_rng(0))
    for matrix, network in zip(weights, networks, strict=True):
        keys = network.source.astype(int) * len(matrix) + network.target
        assert np.all(np.diff(keys) > 0) and np.all(network.source != network.target)
        matrix[network.source, network.target] = network.weight
    return weights


@pytest.mark.parametrize(
    "options", [{}, {"prior": "gaussian"}, {"method": "mcmc"}, {"structure": "reciprocity"}]
)
def test_draws_have_the_posteriors_marginals_in_unseen_pairs_too(options, monkeypatch):
    monkeypatch.setattr(draws, "_BLOCK", 60)
    monkeypatch.setattr(draws, "_BATCH_EDGES", 30_000)
    posterior = fit(read_cascades("demo:florentine"), 25, **options)
    weights, exists = matrices(posterior, 3000), posterior.dense(lambda c: c.exists)
    np.testing.assert_allclose(np.mean(weights > 0, axis=0), exists, atol=0.04)
    np.testing.assert_allclose(weights.mean(axis=0), posterior.layer("expected_weight"), atol=0.02)
    sure = exists > 0.999
    np.testing.assert_allclose(weights.std(axis=0)[sure], posterior.layer("sd")[sure], rtol=0.08)
    unseen = np.ones_like(sure)
    unseen[posterior.problem.data.source, posterior.problem.data.target] = False
    drawn = np.mean(weights > 0, axis=0)[unseen].sum()
    assert drawn == pytest.approx(exists[unseen].sum(), rel=0.05) and drawn > 1


def test_a_samplers_draws_keep_one_of_two_suspects():
    cascades = Cascades.from_events([(0, "a", 0), (0, "b", 0), (0, "c", 1)])
    weights = matrices(fit(cascades, method="mcmc", prior__density=0.1), 500)
    assert np.all(weights[:, :2, 2].sum(axis=1) > 0)
    assert np.mean(weights[:, 0, 2] > 0) == pytest.approx(0.55, abs=0.1)


def test_a_point_estimate_gives_its_one_network():
    posterior = fit(read_cascades("demo:florentine"), method="map")
    for weights in matrices(posterior, 2):
        np.testing.assert_allclose(weights, posterior.layer("expected_weight"), atol=1e-6)


def test_too_dense_a_posterior_is_refused(monkeypatch):
    monkeypatch.setattr(draws, "MOST_EDGES", 100)
    with pytest.raises(InputError, match="sparse prior"):
        matrices(fit(read_cascades("demo:florentine"), prior="gaussian"), 1)


CHAIN = Network(tuple("abcd"), np.arange(3), np.arange(1, 4), np.ones(3))
SHORT = Cascades.from_events([(0, "a", 5), (0, "b", 6), (1, "a", 5)], "abcd")


@pytest.mark.parametrize(
    ("options", "times"), [({}, [5, 6, 7, 8]), ({"model": "ic", "model__end": 7}, [5, 6, 7])]
)
def test_a_cascade_runs_out_unless_observation_ended(options, times):
    posterior, rng = fit(SHORT, **options), np.random.default_rng(0)
    again = simulate_like(posterior, CHAIN, posterior.problem.cascades, rng)
    assert again.time.tolist() == 2 * times
    fresh = simulate_like(posterior, CHAIN, starts_at(posterior, np.array([0])), rng)
    assert fresh.time.tolist() == [time - 5 for time in times]


def test_the_background_and_the_last_time_carry_over():
    posterior = fit(SHORT, model="delayed", model__background=0.5)
    rng, none = np.random.default_rng(0), CHAIN.with_weights(0, 0)
    starts = starts_at(posterior, np.zeros(4000))
    cascades = simulate_like(posterior, none, starts, rng)
    assert cascades.time.max() == 1
    assert cascades.sizes.mean() == pytest.approx(1 + 3 * (1 - np.exp(-0.5)), abs=0.05)
    assert simulate_like(posterior, none, starts, rng, background=False).sizes.max() == 1
