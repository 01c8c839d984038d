"""Triangles: the prior gains a factor e^(β·s), with s = Σ over edges and kinds of 1 − λ^paths.

The two ends of an edge can be joined through a shared neighbour by four kinds of path, as each of
its two legs can point either way. However many paths there are, an edge adds at most 4 to s, so
the prior does not collapse onto the complete graph. No count of paths holds both an edge and its
reverse, so the term neither favours reciprocity nor opposes it.
"""

from typing import NamedTuple

import numpy as np

from explorer.numerics.jit import kernel
from explorer.priors.structure.base import Term, strength

DECAY = 0.5  # λ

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
def expect_changes(graph: Neighbours, change: np.ndarray, keep: float) -> None:
    """Write how much each edge would add to s, in expectation over independent dyads.

    E λ^paths is a product over the possible shared neighbours of 1 − (1 − λ)·P(leg)·P(leg).
    `change` is [source, target], and keeps the share `keep` of what it holds.
    """
    nodes, rate, edge = len(change), 1.0 - DECAY, graph.edge
    unsaturated, room = np.ones((nodes, 2, 2)), np.empty((len(edge), 2, 2))
    for i in range(nodes):
        for ik in range(graph.start[i], graph.start[i + 1]):
            k = graph.other[ik]
            for kj in range(graph.start[k], graph.start[k + 1]):
                for a in range(2):
                    for b in range(2):
                        unsaturated[graph.other[kj], a, b] *= 1.0 - rate * edge[ik, a] * edge[kj, b]
        for ik in range(graph.start[i], graph.start[i + 1]):
            for a in range(2):
                for b in range(2):  # what one more path of this kind would add to a dyad's edges
                    left = unsaturated[graph.other[ik], a, b]
                    room[ik, a, b] = rate * (edge[ik, 0] + edge[ik, 1]) * left
        for j in range(nodes):
            own = 4.0
            for a in range(2):
                for b in range(2):
                    own, unsaturated[j, a, b] = own - unsaturated[j, a, b], 1.0
            change[i, j] = keep * change[i, j] + (1.0 - keep) * own

    # The edge i→j is also the first leg of paths from i to k, and the second from k to j.
    present = np.zeros(nodes)
    for i in range(nodes):
        for ij in range(graph.start[i], graph.start[i + 1]):
            present[graph.other[ij]] = rate * edge[ij, 0]
        for ik in range(graph.start[i], graph.start[i + 1]):
            k = graph.other[ik]
            for kj in range(graph.start[k], graph.start[k + 1]):
                j, others = graph.other[kj], 0.0
                for way in range(2):  # the divisions take this very path out of the products
                    jk, ki = edge[kj, 1 - way], edge[ik, 1 - way]
                    others += room[ik, 0, way] * jk / (1.0 - present[j] * jk)
                    others += room[kj, way, 0] * ki / (1.0 - present[j] * ki)
                change[i, j] += (1.0 - keep) * others
        for ij in range(graph.start[i], graph.start[i + 1]):
            present[graph.other[ij]] = 0.0
