"""The sampler's informed proposal: each pair's approximate marginal, made easy to draw from.

The slab is cut at its quantiles into cells of equal mass, so one uniform number picks a cell and
a place in it. The first cell is a power law down to zero and the last an exponential tail, so
every strength can be reached; and neither the spike nor the slab is ever left out.
"""

from typing import Any, NamedTuple

import numpy as np

from explorer.inference.method import Marginals
from explorer.inference.problem import Terms
from explorer.numerics.jit import inner
from explorer.numerics.lanes import exp, if_below, largest, log, maximum, take, truncate

CELLS = 16
_TAIL = 1.5  # a tail's scale, in widths of the cell beside it; 1.44 fits an exponential exactly
_LEAST_OFFER = 0.02
_MOST_LEVEL = 1 - 2.0**-50


class Proposal(NamedTuple):
    knots: np.ndarray  # float32 [candidate, CELLS − 1]
    offer: np.ndarray  # the chance of proposing that the edge exists


def make_proposal(terms: Terms, guide: Marginals) -> Proposal:
    pairs = np.arange(len(guide.exists))
    knots = guide.quantiles(terms, pairs, np.arange(1, CELLS) / CELLS).astype(np.float32)
    knots[:, 0] = np.maximum(knots[:, 0], 1e-30)
    for k in range(1, CELLS - 1):  # no cell may be empty, however tight the belief
        knots[:, k] = np.maximum(knots[:, k], knots[:, k - 1] * np.float32(1 + 2**-22))
    certain = (terms.chance <= 0) | (terms.chance >= 1)
    offer = np.clip(guide.exists, _LEAST_OFFER, 1 - _LEAST_OFFER)
    return Proposal(knots, np.where(certain, terms.chance, offer))


@inner
def _first_cell(proposal: Proposal, pair: int) -> tuple[float, float]:
    """Its upper end, and the power of θ that its cdf follows."""
    top = np.float64(proposal.knots[pair, 0])
    return top, 0.27 + top / (_TAIL * (proposal.knots[pair, 1] - top))


@inner
def _last_cell(proposal: Proposal, pair: int) -> tuple[float, float]:
    """Its lower end and its scale."""
    bottom = np.float64(proposal.knots[pair, CELLS - 2])
    return bottom, _TAIL * (bottom - proposal.knots[pair, CELLS - 3])


@inner
def draw(proposal: Proposal, pair: int, uniform: Any) -> tuple[Any, Any]:
    """The slab's quantile at a level from 0 to 1, and the proposal's density there.

    The level may be lanes, so a tail is computed for all of them and chosen afterwards.
    """
    place = CELLS * if_below(uniform, _MOST_LEVEL, maximum(uniform, 1 - _MOST_LEVEL), _MOST_LEVEL)
    cell = truncate(place)
    inner_cell = if_below(cell, CELLS - 2, maximum(cell, 1.0), CELLS - 2)
    bottom = take(proposal.knots, pair * (CELLS - 1) - 1, inner_cell)
    spread = take(proposal.knots, pair * (CELLS - 1), inner_cell) - bottom
    strength, is_tail = bottom + (place - cell) * spread, (cell - inner_cell) * (cell - inner_cell)
    if largest(is_tail):
        (top, power), (start, scale) = _first_cell(proposal, pair), _last_cell(proposal, pair)
        beyond = if_below(cell, 1.0, place, CELLS - place)
        depth = log(beyond)
        tail = if_below(cell, 1.0, top * exp(depth * (1 / power)), start - scale * depth)
        tail_spread = if_below(cell, 1.0, tail * (1 / power), scale) / beyond
        strength = if_below(is_tail, 0.5, strength, tail)
        spread = if_below(is_tail, 0.5, spread, tail_spread)
    return strength, proposal.offer[pair] / CELLS / spread


@inner
def density(proposal: Proposal, pair: int, strength: float) -> float:
    """The proposal's density at any strength; at zero, its mass."""
    if strength == 0.0:
        return 1.0 - proposal.offer[pair]
    cell, mass = 0, proposal.offer[pair] / CELLS
    for k in range(CELLS - 1):
        cell += strength >= proposal.knots[pair, k]
    if cell == 0:
        top, power = _first_cell(proposal, pair)
        return mass * power * exp(power * log(strength / top)) / strength
    if cell == CELLS - 1:
        bottom, scale = _last_cell(proposal, pair)
        return mass * exp((bottom - strength) / scale) / scale
    return mass / (np.float64(proposal.knots[pair, cell]) - proposal.knots[pair, cell - 1])
