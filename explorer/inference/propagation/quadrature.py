"""The grid on which a belief about one strength is held.

Lane 0 is the spike, θ = 0. The others are Gauss-Legendre nodes in s = √θ, in which a slab that
behaves like θ^a near zero is smooth and close to Gaussian. Each pair has its own window of s.
"""

from typing import Any

import numpy as np
from numpy.polynomial import legendre

from explorer.numerics.jit import inner
from explorer.numerics.lanes import WIDTH, add_up, load

_CELLS = 128
_SPAN, _LEAST_SPAN, _MOST_WIDTH = 6.0, 4.8, 17.0  # in sds of s


def _tables() -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = legendre.leggauss(WIDTH - 1)
    rule = np.zeros((3, WIDTH))
    rule[:, 1:] = (nodes + 1) / 2, np.ones_like(nodes), np.log(weights)
    rule[2, 0] = -1e300
    # The integral, up to each cell's edge, of the polynomial through the masses at the nodes.
    basis = np.linalg.inv(legendre.legvander(nodes, WIDTH - 2)) / weights
    integrals = legendre.legval(np.linspace(-1, 1, _CELLS + 1), legendre.legint(basis, lbnd=-1))
    return rule, np.ascontiguousarray(np.pad(integrals.T, ((0, 0), (1, 0))))


_RULE, _CUMULATIVE = _tables()


@inner
def roots(low: float, high: float) -> Any:
    """√θ in each lane."""
    return low * load(_RULE, 1) + (high - low) * load(_RULE, 0)


@inner
def spike_lane() -> Any:
    return 1.0 - load(_RULE, 1)


@inner
def log_weights() -> Any:
    """dθ is (high − low)·s times these weights. The spike's is as good as zero."""
    return load(_RULE, 2)


@inner
def follow(low: float, high: float, mean: float, sd: float) -> tuple[float, float]:
    """The window for a belief with this mean and sd of s: the same one while it serves."""
    width = high - low
    holds = high >= mean + _LEAST_SPAN * sd and (low == 0.0 or low <= mean - _LEAST_SPAN * sd)
    if mean > high - 0.1 * width:
        return low, high + 2.0 * width
    if low > 0.0 and mean < low + 0.1 * width:
        return max(low - 2.0 * width, 0.0), high
    if holds and width <= _MOST_WIDTH * sd:
        return low, high
    sd = max(sd, width / 50.0)  # a belief narrower than the nodes' spacing shows no spread
    return max(mean - _SPAN * sd, 0.0), mean + _SPAN * sd


@inner
def cumulative(belief: Any, position: float) -> float:
    """The belief's mass below a position in its window, from 0 to 1."""
    place = min(position, 1.0) * _CELLS if position > 0.0 else 0.0  # NaN must not index
    cell = min(int(place), _CELLS - 1)
    below, above = load(_CUMULATIVE, cell), load(_CUMULATIVE, cell + 1)
    return min(max(add_up(belief * (below + (place - cell) * (above - below))), 0.0), 1.0)


@inner
def position_of(belief: Any, level: float) -> float:
    """The inverse of `cumulative`."""
    first, last, below, above = 0, _CELLS, 0.0, 1.0
    while last - first > 1:
        middle = (first + last) // 2
        mass = add_up(belief * load(_CUMULATIVE, middle))
        if mass < level:
            first, below = middle, mass
        else:
            last, above = middle, mass
    return (first + (level - below) / max(above - below, 1e-300)) / _CELLS
