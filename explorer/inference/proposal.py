"""The sampler's informed proposal: each pair's approximate marginal, made easy to draw from.

The slab is cut at its quantiles into cells of equal mass, so one uniform number picks a cell and
a place in it. The first cell is a power law down to zero and the last an exponential tail, so
every strength can be reached; and neither the spike nor the slab is ever left out.
"""

from typing import NamedTuple

import numpy as np

from explorer.inference.method import Marginals
from explorer.inference.problem import Terms
from explorer.numerics.jit import inner
from explorer.numerics.lanes import exp, log

CELLS = 16
_TAIL = 1.5  # a tail's scale, in widths of the cell beside it; 1.44 fits an exponential exactly
_LEAST_OFFER = 0.02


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
def draw(proposal: Proposal, pair: int, uniform: float) -> tuple[float, float]:
    """A strength from the slab, and the proposal's density there."""
    cell = min(int(uniform * CELLS), CELLS - 1)
    place, mass = min(max(uniform * CELLS - cell, 1e-15), 1 - 1e-15), proposal.offer[pair] / CELLS
    if cell == 0:
        top, power = _first_cell(proposal, pair)
        strength = top * exp(log(place) / power)
        return strength, mass * power * place / strength
    if cell == CELLS - 1:
        bottom, scale = _last_cell(proposal, pair)
        return bottom - scale * log(1.0 - place), mass * (1.0 - place) / scale
    bottom = np.float64(proposal.knots[pair, cell - 1])
    width = proposal.knots[pair, cell] - bottom
    return bottom + place * width, mass / width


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
