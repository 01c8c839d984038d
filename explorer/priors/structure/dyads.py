"""How the terms combine: as weights on the four states of a dyad, the two pairs of two nodes.

    no edge: 1      i→j alone: e^η_ij      both: e^(η_ij + η_ji + ρ)
    η_ij = intercept + a_i + b_j + γ·[same group] + h·[hinted] + β·Δs_ij

where Δs_ij is what the edge adds to the triangle statistic. Every term shares the one intercept,
which is set so that the prior's share of edges is its `density`.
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
def edge_odds(odds: Odds, i: int, j: int, mark: int, change: float) -> float:
    """e^η_ij for nodes in different groups, from the edge's mark and its Δs."""
    value = odds.send[i] * odds.receive[j] * (odds.hinted if mark & HINTED else 1.0)
    return value * exp(min(max(odds.closure * change, -100.0), 100.0)) if change else value


@inner
def table(odds: Odds, forward: float, back: float, mark: int) -> tuple[float, float, float, float]:
    """The probabilities of no edge, i→j alone, j→i alone and both, given what is known."""
    none, both = 1.0, forward * back * odds.mutual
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
