"""The reduced arrays against the models' definitions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.data.cascades import Cascades
from explorer.models import MODELS
from tests.reference.likelihood import log_likelihood

NODES = 5
CASES = {
    "ic": ("ic", {}, "ic", 0.5),
    "logistic": ("logistic", {}, "logistic", 0.5),
    "exponential steps": ("delayed", {}, "exponential", 0.5),
    "exponential": ("delayed", {}, "exponential", 0.0),
    "rayleigh steps": ("delayed", {"delay": "rayleigh"}, "rayleigh", 0.5),
    "rayleigh": ("delayed", {"delay": "rayleigh"}, "rayleigh", 0.0),
    "si steps": ("si", {}, "si", 0.5),
    "si": ("si", {}, "si", 0.0),
}

# Few distinct times, so ties and several sources are common; an end may fall on the last event.
a_cascade = st.tuples(
    st.dictionaries(st.integers(0, NODES - 1), st.integers(0, 4), min_size=1),
    st.integers(-3, 3),
    st.integers(0, 2),
)


def build(drawn):
    rows = [
        (c, node, (time + offset) / 2)
        for c, (times, offset, _) in enumerate(drawn)
        for node, time in times.items()
    ]
    ends = [(max(times.values()) + offset + extra) / 2 for times, offset, extra in drawn]
    return replace(Cascades.from_events(rows, range(NODES)), ends=np.array(ends))


def reduced_log_likelihood(reduction, theta, background):
    data = reduction.data
    source, target = np.nonzero(~np.eye(NODES, dtype=bool))
    linear = reduction.exposure_of(source, target) @ theta[source, target]
    dose = data.mass * theta[data.source, data.target][data.entry_pair]
    totals = background[data.event_target] + np.bincount(data.event, dose, len(data.count))
    return data.log_terms(slice(None), totals).sum() - linear - data.at_risk @ background


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(drawn=st.lists(a_cascade, min_size=1, max_size=6), copies=st.integers(1, 2))
def test_reduction_equals_the_definition(case, drawn, copies):
    key, values, shape, step = CASES[case]
    cascades, model = build(drawn * copies), MODELS[key].of(values)
    delays = model.simulated_delays()._replace(step=step, scale=0.4)
    extra = np.array([[0, 1], [3, 2]])
    reduction = model.reduce(cascades, delays, model.units(cascades), extra).rescaled(1.3)
    rng = np.random.default_rng(len(drawn))
    theta, background = rng.uniform(0.1, 1.5, (NODES, NODES)), rng.uniform(0.01, 0.2, NODES)

    expected = sum(
        log_likelihood(cascades, j, theta[:, j], background[j], shape, 1.3, step)
        for j in range(NODES)
    )
    assert reduced_log_likelihood(reduction, theta, background) == pytest.approx(expected, abs=1e-8)

    data = reduction.data
    exposure = reduction.dense(data.exposure, reduction.rungs)
    unseen = ~np.eye(NODES, dtype=bool)
    assert exposure[unseen] == pytest.approx(reduction.exposure_of(*np.nonzero(unseen)), abs=1e-5)
    unseen[data.source, data.target] = False
    assert (data.find(*extra.T) >= 0).all()
    assert reduction.unseen.sum() == pytest.approx(unseen.sum())
    assert reduction.unseen @ reduction.rungs == pytest.approx(exposure[unseen].sum(), abs=1e-4)


@pytest.mark.parametrize("delay", ["exponential", "rayleigh"])
@pytest.mark.parametrize("step", [0.0, 0.5])
def test_slopes_by_the_scale_match_finite_differences(delay, step):
    cascades = build([({0: 0, 1: 1, 2: 4}, 0, 2), ({2: 0, 0: 2, 3: 2}, 1, 0), ({4: 0}, 0, 1)])
    model = MODELS["delayed"].of({"delay": delay})
    delays = model.simulated_delays()._replace(step=step)
    here = model.reduce(cascades, delays, model.units(cascades), np.empty((0, 2)))
    up, down = here.rescaled(np.exp(1e-5)), here.rescaled(np.exp(-1e-5))

    def slope(quantity):
        return pytest.approx((quantity(up) - quantity(down)) / 2e-5, abs=1e-5)

    assert here.exposure_slope == slope(lambda r: r.data.exposure)
    assert here.data.mass_slope == slope(lambda r: np.log(r.data.mass))
    assert here.unseen_slope.sum() == slope(lambda r: r.unseen @ r.rungs)
