"""Triangles: the prior gains a factor e^(β·s), with s = Σ over edges of 1 − λ^shared.

An edge's *shared* neighbours are the nodes linked, either way, to both of its ends. An edge adds
at most 1 to s however many it has, so the prior does not collapse onto the complete graph.

Linking i and j changes s by `own` = 1 − λ^shared for each new edge, and by `others` for the edges
from i and j to their shared neighbours, which each gain a shared neighbour.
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
        "The most that shared neighbours add to an edge's log weight; 0 is chance.",
        (-2, 5),
        least=-15,
    ),
    showcase=2.5,
    sd=2.0,
)


class Neighbours(NamedTuple):
    """Node i may be linked to each of other[start[i]:start[i + 1]], which are sorted."""

    start: np.ndarray
    other: np.ndarray
    linked: np.ndarray  # the probability of an edge either way
    edges: np.ndarray  # the expected number of edges, from 0 to 2


@kernel
def expect_changes(graph: Neighbours, own: np.ndarray, others: np.ndarray) -> None:
    """Write the expected changes in s, for independent links, above the matrices' diagonals.

    E λ^shared is a product over the possible shared neighbours k, of 1 − (1 − λ)·u_ik·u_kj.
    """
    nodes, rate = len(own), 1.0 - DECAY
    row, near = np.empty(nodes), np.zeros(nodes)
    for i in range(nodes):
        row[i:] = 1.0
        for ik in range(graph.start[i], graph.start[i + 1]):
            k = graph.other[ik]
            for kj in range(graph.start[k + 1] - 1, graph.start[k] - 1, -1):
                if graph.other[kj] <= i:
                    break
                row[graph.other[kj]] *= 1.0 - rate * graph.linked[ik] * graph.linked[kj]
        for j in range(i + 1, nodes):
            own[i, j] = 1.0 - row[j]

    room = np.empty(len(graph.other))  # what one more shared neighbour would add to a link's edges
    for i in range(nodes):
        for ik in range(graph.start[i], graph.start[i + 1]):
            k = graph.other[ik]
            room[ik] = rate * graph.edges[ik] * (1.0 - own[min(i, k), max(i, k)])
    for i in range(nodes):
        row[i:] = 0.0
        for ik in range(graph.start[i], graph.start[i + 1]):
            near[graph.other[ik]] = graph.linked[ik]
        for ik in range(graph.start[i], graph.start[i + 1]):
            k = graph.other[ik]
            for kj in range(graph.start[k + 1] - 1, graph.start[k] - 1, -1):
                j = graph.other[kj]
                if j <= i:
                    break
                # The divisions take j out of the shared neighbours of i and k, and likewise i.
                row[j] += room[ik] * graph.linked[kj] / (1.0 - rate * near[j] * graph.linked[kj])
                row[j] += room[kj] * graph.linked[ik] / (1.0 - rate * near[j] * graph.linked[ik])
        for ik in range(graph.start[i], graph.start[i + 1]):
            near[graph.other[ik]] = 0.0
        for j in range(i + 1, nodes):
            others[i, j] = row[j]
