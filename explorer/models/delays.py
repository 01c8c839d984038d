"""How long a node takes to pass a cascade on: the delay kernel k and its integral K."""

import math
from typing import NamedTuple

from explorer.numerics.jit import inner
from explorer.numerics.lanes import exp, saturate

NEXT_STEP, EXPONENTIAL, RAYLEIGH, CONSTANT, NO_HAZARD = 0, 1, 2, 3, 4


class Delays(NamedTuple):
    shape: int
    scale: float  # of an exponential or Rayleigh delay
    step: float  # of the grid that times lie on; zero in continuous time

    @property
    def has_scale(self) -> bool:
        return self.shape in (EXPONENTIAL, RAYLEIGH)


@inner
def _hazard_sum(delays: Delays, delay: float) -> float:
    """−log(1 − K), for the two shapes that have a scale."""
    x = delay / delays.scale
    return x if delays.shape == EXPONENTIAL else 0.5 * x * x


@inner
def integral(delays: Delays, delay: float) -> tuple[float, float]:
    """K(delay), and its derivative by the log of the scale."""
    if delay <= 0.5 * delays.step or delays.shape == NO_HAZARD:
        return 0.0, 0.0
    if delays.shape == NEXT_STEP:
        return 1.0, 0.0
    if delays.shape == CONSTANT:
        return delay, 0.0
    x = _hazard_sum(delays, delay)
    passed = saturate(x)
    return passed, -delays.shape * x * (1.0 - passed)  # the shape's code is x's power


@inner
def mass(delays: Delays, delay: float) -> tuple[float, float]:
    """k(delay), or its integral over the step that ends there; and d log / d log scale."""
    if delays.shape == NEXT_STEP or delays.shape == NO_HAZARD:
        return 1.0, 0.0
    if delays.shape == CONSTANT:
        return (delays.step if delays.step else 1.0), 0.0
    x = _hazard_sum(delays, delay)
    if delays.step == 0.0:
        return delays.shape * x / delay * exp(-min(x, 200.0)), delays.shape * (x - 1.0)
    before = _hazard_sum(delays, delay - delays.step)
    passed = saturate(x - before)
    slope = delays.shape * (before - (x - before) * (1.0 - passed) / passed)
    return exp(-min(before, 200.0)) * passed, slope


@inner
def inverse(delays: Delays, level: float) -> float:
    """The delay at which K reaches `level`: infinite if it never does."""
    if delays.shape == CONSTANT:
        return level
    if level >= 1.0:
        return math.inf
    if delays.shape == NEXT_STEP:
        return delays.step
    x = -math.log1p(-level)
    return delays.scale * (x if delays.shape == EXPONENTIAL else math.sqrt(2.0 * x))
