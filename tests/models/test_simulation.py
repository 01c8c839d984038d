"""The simulators' frequencies against the likelihood."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.errors import InputError
from explorer.models import MODELS, choose_model, simulate
from explorer.models.scenario import simulate_dataset
from explorer.models.timeline import grid_step
from tests.reference.likelihood import log_likelihood

WEIGHTS = np.array([[0, 0.5, 0.2], [0.3, 0, 0.6], [0, 0.4, 0]])
NETWORK = Network(("0", "1", "2"), *np.array(np.nonzero(WEIGHTS), np.int32), WEIGHTS[WEIGHTS > 0])
COUNT, END = 20_000, 3


def outcome_chance(outcome, end, theta, **model):
    rows = [(0, 0, 0), *((0, node + 1, t) for node, t in enumerate(outcome) if t is not None)]
    cascade = replace(Cascades.from_events(rows, range(3)), ends=np.array([end]))
    return np.exp(sum(log_likelihood(cascade, j, theta[:, j], step=1, **model) for j in range(3)))


def outcomes(cascades):
    times = np.full((len(cascades), 3), None)
    times[cascades.cascade, cascades.node] = np.ceil(cascades.time).astype(int)
    return Counter(map(tuple, times[:, 1:]))


@pytest.mark.parametrize(
    ("model", "values", "shape"),
    [
        ("ic", {"background": 0.1}, "ic"),
        ("logistic", {"threshold": 1.0}, "logistic"),
        ("delayed", {"background": 0.1, "scale": 1.5, "step": 1}, "exponential"),
        ("delayed", {"background": 0.1, "scale": 1.5, "step": 1, "delay": "rayleigh"}, "rayleigh"),
        ("si", {"background": 0.1, "step": 1}, "si"),
    ],
)
def test_frequencies_in_steps(model, values, shape):
    seen = outcomes(simulate(NETWORK, COUNT, model, sources=0, end=END, **values))
    theta = -np.log1p(-WEIGHTS) if MODELS[model].bounded else WEIGHTS
    possible = list(product([1, 2, 3, None], repeat=2))
    background = values.get("background", -1.0)
    chances = [
        outcome_chance(o, END, theta, background=background, shape=shape, scale=1.5)
        for o in possible
    ]
    assert stats.chisquare([seen[o] for o in possible], np.array(chances) * COUNT).pvalue > 1e-3


def test_an_independent_cascade_ends_after_a_quiet_step():
    seen = outcomes(simulate(NETWORK, COUNT, "ic", sources=0, background=0.1))
    theta = -np.log1p(-WEIGHTS)
    chances = [
        outcome_chance(o, max(t or 0 for t in o) + 1, theta, background=0.1, shape="ic")
        for o in seen
    ]
    assert stats.chisquare(list(seen.values()), np.array(chances) * COUNT).pvalue > 1e-3


@pytest.mark.parametrize("shape", ["exponential", "rayleigh", "si"])
def test_frequencies_in_continuous_time(shape):
    """Cells of (t1, t2) against the likelihood's integral over them."""
    model, values = ("si", {}) if shape == "si" else ("delayed", {"delay": shape, "scale": 1.5})
    seen = outcomes(simulate(NETWORK, COUNT, model, sources=0, end=2, background=0.1, **values))
    theta = WEIGHTS if shape == "si" else -np.log1p(-WEIGHTS)

    def nodes_in(cell, points):  # the two nodes' rules differ, so that no two times tie
        x, w = np.polynomial.legendre.leggauss(points)
        return [(None, 1.0)] if cell is None else list(zip(cell - (x + 1) / 2, w / 2, strict=True))

    def density(first, second):
        rows = [(0, node, t) for node, t in enumerate([0, first, second]) if t is not None]
        cascade = replace(Cascades.from_events(rows, range(3)), ends=np.array([2.0]))
        return np.exp(
            sum(log_likelihood(cascade, j, theta[:, j], 0.1, shape, 1.5) for j in range(3))
        )

    possible = list(product([1, 2, None], repeat=2))
    chances = np.array(
        [
            sum(u * v * density(s, t) for (s, u), (t, v) in product(nodes_in(a, 8), nodes_in(b, 9)))
            for a, b in possible
        ]
    )
    assert chances.sum() == pytest.approx(1, abs=2e-3)
    expected = chances / chances.sum() * COUNT
    assert stats.chisquare([seen[o] for o in possible], expected).pvalue > 1e-3


def test_certain_edges_always_transmit():
    chain = Network(("a", "b", "c"), np.array([0, 1]), np.array([1, 2]), np.ones(2))
    assert simulate(chain, 5, sources=0).time.tolist() == [0, 1, 2] * 5


def test_a_seed_repeats_a_simulation():
    first, again, other = (simulate_dataset("random", 30, seed=seed) for seed in (3, 3, 4))
    assert np.array_equal(first.cascades.node, again.cascades.node)
    assert not np.array_equal(first.truth.weight[:10], other.truth.weight[:10])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"network": replace(NETWORK, weight=NETWORK.weight * 5), "count": 1}, "from 0 to 1"),
        ({"network": NETWORK, "count": 10**9}, "too large"),
        ({"network": "lattice", "count": 1}, "no network called"),
        ({"network": "star", "count": 1, "options": {"network.size": 10**7}}, "network.size"),
        ({"network": "star", "count": 1, "options": {"prior.density": 0.1}}, "no setting"),
    ],
)
def test_bad_simulations_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        simulate_dataset(**arguments)


def cascade_at(*times):
    return Cascades.from_events((0, node, time) for node, time in enumerate(times))


@pytest.mark.parametrize(
    ("times", "step", "model"),
    [
        ((0, 1, 1, 2), 1, "ic"),
        ((1990, 1995, 2000), 5, "ic"),
        ((0.1, 0.2, 0.3, 0.4), 0.1, "ic"),
        ((0, 2, 5), 1, "delayed"),
        ((0, 1, 2, 4), 1, "delayed"),
        ((0, 0.31415926, 1.4142135, 2.7182818), 0, "delayed"),
        ((1464739201, 1464739682, 1464763000, 1464770007), 0, "delayed"),
        ((7,), 1, "ic"),
    ],
)
def test_the_clock_and_the_model_come_from_the_data(times, step, model):
    assert grid_step(cascade_at(*times)) == pytest.approx(step)
    assert choose_model(cascade_at(*times))[0] == model
