"""How the terms combine: as weights on the four states of a dyad, the two pairs of two nodes.

    no edge: 1    i→j: e^(η_ij + β(own + others))    both: e^(η_ij + η_ji + ρ + β(2·own + others))

where η_ij = intercept + a_i + b_j + γ·[same group] + h·[hinted]. Every term shares the one
intercept, which is set so that the prior's share of edges is its `density`.
"""

from typing import NamedTuple

import numpy as np

from explorer.numerics.jit import inner
from explorer.numerics.lanes import exp
from explorer.priors.knowledge import Facts

HINTED, KNOWN, FORBIDDEN = 1, 2, 4
BACK = 3  # a mark of j→i is also at [i, j], this many bits higher


class Odds(NamedTuple):
    """The terms as factors."""

    send: np.ndarray  # e^(intercept + a)
    receive: np.ndarray  # e^b
    mutual: float  # e^ρ
    inside: float  # e^γ
    hinted: float  # e^h
    closure: float  # β
    marks: np.ndarray  # uint8 [source, target]


def mark_pairs(facts: Facts, nodes: int) -> np.ndarray:
    marks = np.zeros((nodes, nodes), np.uint8)
    for mark, pairs in ((HINTED, facts.hint), (KNOWN, facts.known), (FORBIDDEN, facts.forbidden)):
        marks[pairs[:, 0], pairs[:, 1]] |= mark
        marks[pairs[:, 1], pairs[:, 0]] |= mark << BACK
    return marks


@inner
def weights(odds: Odds, i: int, j: int, own: float, others: float) -> tuple[float, float, float]:
    """Of i→j alone, j→i alone and both, against no edge, for nodes in different groups."""
    forward, back = odds.send[i] * odds.receive[j], odds.send[j] * odds.receive[i]
    mark = odds.marks[i, j]
    if mark:
        forward *= odds.hinted if mark & HINTED else 1.0
        back *= odds.hinted if mark >> BACK & HINTED else 1.0
    both = forward * back * odds.mutual
    if own > 0.0:
        single = exp(min(odds.closure * (own + others), 200.0))
        return forward * single, back * single, both * single * exp(odds.closure * own)
    return forward, back, both


@inner
def table(
    weights: tuple[float, float, float], factor: float, mark: int
) -> tuple[float, float, float, float]:
    """The probabilities of no edge, i→j alone, j→i alone and both, given what is known.

    Each edge's odds are multiplied by `factor`.
    """
    none, forward, back = 1.0, weights[0] * factor, weights[1] * factor
    both = weights[2] * factor * factor
    if mark:
        if mark & KNOWN:
            none = back = 0.0
        if mark & FORBIDDEN:
            forward = both = 0.0
        if mark >> BACK & KNOWN:
            none = forward = 0.0
        if mark >> BACK & FORBIDDEN:
            back = both = 0.0
    scale = 1.0 / (none + forward + back + both)
    return none * scale, forward * scale, back * scale, both * scale
