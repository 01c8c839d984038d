"""Triangles: the prior gains a factor e^(β·s), with s = Σ over edges and kinds of 1 − λ^paths.

The two ends of an edge can be joined through a shared neighbour by four kinds of path, as each of
its two legs can point either way. However many paths there are, an edge adds at most 4 to s, so
the prior does not collapse onto the complete graph. No count of paths holds both an edge and its
reverse, so the term neither favours reciprocity nor opposes it.
"""

from typing import NamedTuple

import numpy as np

from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import exp
from explorer.priors.structure.base import Term, strength

DECAY = 0.5  # λ
_RATE = 1.0 - DECAY

TRIANGLES = Term(
    key="triangles",
    title="Triangles",
    summary="Nodes that share a neighbour are likelier to be linked.",
    strength=strength(
        "Closure",
        "An edge that closes a lone triangle gains 1.5 times this in its log-odds; 0 is chance.",
        (-1, 3),
        least=-25,
    ),
    showcase=0.8,
    sd=1.0,
)


class Neighbours(NamedTuple):
    """Node i may be linked to each of other[start[i]:start[i + 1]]."""

    start: np.ndarray
    other: np.ndarray
    edge: np.ndarray  # [entry, (to the other node, from it)]: that edge's probability


@kernel
def expect_changes(graph: Neighbours, closure: float, change: np.ndarray, keep: float) -> None:
    """Write how much each edge would add to s, in expectation over independent dyads.

    E λ^paths is a product over the possible shared neighbours of 1 − (1 − λ)·P(leg)·P(leg).
    The legs' probabilities already hold what the edge itself lends them at the strength `closure`.
    That is taken out, or three doubtful edges would talk each other into a triangle.
    `change` is [source, target], and keeps the share `keep` of what it holds.
    """
    nodes, edge = len(change), graph.edge
    left, room = np.ones((nodes, 2, 2)), np.empty((len(edge), 2, 2))  # E λ^paths, by node and entry
    for i in range(nodes):
        for ik in range(graph.start[i], graph.start[i + 1]):
            k = graph.other[ik]
            for kj in range(graph.start[k], graph.start[k + 1]):
                _add_path(left, graph.other[kj], _legs(edge, ik, 0.0), _legs(edge, kj, 0.0))
        for ik in range(graph.start[i], graph.start[i + 1]):
            for a in range(2):
                for b in range(2):
                    room[ik, a, b] = left[graph.other[ik], a, b]
        left.fill(1.0)
    usual_room = room.sum(axis=2).sum(axis=1) / 4

    entry, others = np.full(nodes, -1), np.zeros(nodes)
    for i in range(nodes):
        for ij in range(graph.start[i], graph.start[i + 1]):
            entry[graph.other[ij]] = ij
        for ik in range(graph.start[i], graph.start[i + 1]):
            k = graph.other[ik]
            for kj in range(graph.start[k], graph.start[k + 1]):
                j = graph.other[kj]
                ij, present, lent = entry[j], 0.0, 0.0
                if ij >= 0:
                    present = _RATE * edge[ij, 0]
                    lent = usual_room[ij] + usual_room[ik] + usual_room[kj]
                    lent *= closure * _RATE * (edge[ij, 0] + edge[ij, 1])
                first = _legs(edge, ik, lent * (edge[kj, 0] + edge[kj, 1]))
                second = _legs(edge, kj, lent * (edge[ik, 0] + edge[ik, 1]))
                _add_path(left, j, first, second)
                # i→j is also the first leg of paths from i to k, and the second from k to j.
                for way in range(2):  # the divisions take this very path out of the products
                    to_k = room[ik, 0, way] / (1.0 - present * edge[kj, 1 - way])
                    to_j = room[kj, way, 0] / (1.0 - present * edge[ik, 1 - way])
                    others[j] += (first[0] + first[1]) * second[1 - way] * to_k
                    others[j] += (second[0] + second[1]) * first[1 - way] * to_j
        for j in range(nodes):
            own = 4.0 - left[j, 0, 0] - left[j, 0, 1] - left[j, 1, 0] - left[j, 1, 1]
            change[i, j] = keep * change[i, j] + (1.0 - keep) * (own + _RATE * others[j])
        left.fill(1.0)
        entry.fill(-1)
        others.fill(0.0)


@inner
def _legs(edge: np.ndarray, entry: int, less: float) -> tuple[float, float]:
    """An entry's two probabilities, with their log-odds lowered."""
    there, back = edge[entry, 0], edge[entry, 1]
    if less == 0.0:
        return there, back
    scale = exp(min(max(less, -30.0), 30.0))
    return there / (there + (1.0 - there) * scale), back / (back + (1.0 - back) * scale)


@inner
def _add_path(left: np.ndarray, end: int, first: tuple, second: tuple) -> None:
    for a in range(2):
        for b in range(2):
            left[end, a, b] *= 1.0 - _RATE * first[a] * second[b]
