"""On cascades of two nodes each pair has its own binomial likelihood, and so an exact answer."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import rel_entr

import explorer
from explorer.analysis.prior_layers import POWERS, prior_layers
from explorer.analysis.sweep import edge_count
from explorer.data import Cascades
from explorer.errors import InputError

TRIALS = {"a": (0, 3), "b": (0, 40), "c": (1, 4), "d": (18, 20), "e": (300, 1000)}
WEIGHTS = (np.arange(20_000) + 0.5) / 20_000


def binomial_fit(shape, mean):
    events = []
    for name, (hits, trials) in TRIALS.items():
        events += [(f"{name}{k}", name, 0) for k in range(trials)]
        events += [(f"{name}{k}", name.upper(), 1) for k in range(hits)]
    cascades = Cascades.from_events(events, nodes=[*"ABCDEz"])
    options = {"prior.density": 0.1, "prior.shape": shape, "prior.mean": mean}
    return explorer.fit(cascades, options=options)


@pytest.mark.parametrize(("shape", "mean"), [(2, 0.25), (30, 0.2), (0.7, 0.3)])
def test_the_layers_match_quadrature(shape, mean):
    posterior = binomial_fit(shape, mean)
    layers = prior_layers(posterior)
    height = np.r_[0.9, 0.1 * stats.beta(shape, shape * (1 - mean) / mean).pdf(WEIGHTS)]
    width = np.r_[1, np.full(len(WEIGHTS), 1 / len(WEIGHTS))]
    density = edge_count(posterior) / 110
    flat = np.r_[1 - density, np.full(len(WEIGHTS), density)]
    for name, (hits, trials) in TRIALS.items():
        likelihood = stats.binom.pmf(hits, trials, np.r_[0, WEIGHTS]) * width
        laxer, exact, firmer = (
            height**power * likelihood / np.sum(height**power * likelihood)
            for power in (POWERS[0], 1, POWERS[1])
        )
        kl = rel_entr(exact, np.maximum(height * width, 1e-300)).sum() / np.log(2)
        conflict = max(np.log2((flat @ likelihood) / (height @ likelihood)), 0)
        pair = posterior.nodes.index(name), posterior.nodes.index(name.upper())
        assert layers.layer("kl")[pair] == pytest.approx(kl, rel=0.03, abs=0.01)
        assert layers.layer("conflict")[pair] == pytest.approx(conflict, rel=0.03, abs=0.15)
        moved = np.abs(laxer - firmer).sum() / 2
        assert layers.layer("sensitivity")[pair] == pytest.approx(moved, rel=0.06, abs=0.01)


def test_a_pair_without_data_learns_nothing_and_leans_on_the_prior():
    posterior = binomial_fit(2, 0.25)
    layers, z, e = prior_layers(posterior), *map(posterior.nodes.index, "ze")
    assert layers.layer("kl")[z].max() < 0.005 and layers.layer("conflict")[z].max() < 0.02
    assert layers.layer("sensitivity")[z, e] > 10 * layers.layer("sensitivity")[e, z]


def test_the_edge_that_defies_the_prior_is_listed_first():
    table = prior_layers(binomial_fit(30, 0.2)).most_affected("conflict")
    assert table.loc[0, ["source", "target"]].tolist() == ["d", "D"]
    assert table["conflict"].is_monotonic_decreasing


@pytest.mark.parametrize(
    "options",
    [{"method": "mcmc"}, {"method": "bohning"}, {"model": "si"}, {"structure": "reciprocity"}],
)
def test_other_settings_give_finite_layers(options):
    layers = prior_layers(explorer.fit("demo:florentine", options=options))
    for name in ("kl", "sensitivity", "conflict"):
        assert np.isfinite(layers.layer(name)).all() and layers.layer(name).min() >= 0
    assert layers.layer("kl").max() > 1


def test_a_point_estimate_has_no_layers():
    with pytest.raises(InputError, match="point estimate"):
        prior_layers(explorer.fit("demo:karate", method="map"))
