"""The density of an existing edge's strength, in the one form that kernels know.

    log p(θ) = constant + power·log u − rate·θ − precision·(θ − mean)² / 2 + log curve(u)

where u is the weight as users see it: 1 − e^−θ if `bounded`, otherwise θ. The curve is piecewise
linear. Beta, Gamma, truncated Gaussian, exponential, uniform and drawn densities are all cases.
"""

from typing import Any, NamedTuple

import numpy as np

from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import log, maximum, saturate


class Slab(NamedTuple):
    """`constant`, `mean` and `precision` hold one value for all pairs, or one per candidate."""

    bounded: bool
    power: float
    rate: float
    constant: np.ndarray
    mean: np.ndarray
    precision: np.ndarray
    curve: np.ndarray  # rows (knot, change of slope); the first is (height at zero, first slope)
    centre: float  # a typical θ, to start searches from


def make_slab(
    bounded: bool,
    centre: float,
    constant: Any,
    *,
    power: float = 0.0,
    rate: float = 0.0,
    mean: Any = 0.0,
    precision: Any = 0.0,
    curve: np.ndarray | None = None,
) -> Slab:
    """A slab with the exact types that the kernels were compiled for."""
    arrays = (np.array(part, np.float64, ndmin=1) for part in (constant, mean, precision))
    curve = np.empty((0, 2)) if curve is None else np.ascontiguousarray(curve)
    return Slab(bounded, float(power), float(rate), *arrays, curve, float(centre))  # type: ignore[call-arg,arg-type]


@inner
def of_pair(values: np.ndarray, pair: int) -> float:
    """A candidate's element of an array that may hold one value for all."""
    return values[pair if len(values) > 1 else 0]


@inner
def to_weight(slab: Slab, strength: Any) -> Any:
    return saturate(strength) if slab.bounded else strength


@inner
def log_density(slab: Slab, pair: int, strength: Any, weight: Any, log_weight: Any) -> Any:
    """log p(θ), for a float or for lanes."""
    gap = strength - of_pair(slab.mean, pair)
    value = of_pair(slab.constant, pair) + slab.power * log_weight - slab.rate * strength
    value -= 0.5 * of_pair(slab.precision, pair) * gap * gap
    if len(slab.curve):
        height = slab.curve[0, 0] + slab.curve[0, 1] * weight
        for k in range(1, len(slab.curve)):
            height += slab.curve[k, 1] * maximum(weight - slab.curve[k, 0], 0.0)
        value += log(maximum(height, 1e-300))
    return value


@kernel
def log_densities(slab: Slab, pair: int, strengths: np.ndarray) -> np.ndarray:
    """log p(θ) at each of the strengths, for one candidate's prior."""
    values = np.empty(len(strengths))
    for k, strength in enumerate(strengths):
        weight = to_weight(slab, strength)
        values[k] = log_density(slab, pair, strength, weight, log(weight))
    return values
