"""One definite graph, as rows of bits, and what its edges are worth under a structure prior."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from explorer.numerics.jit import inner
from explorer.numerics.lanes import log
from explorer.priors.structure.dyads import FORBIDDEN, KNOWN, Odds, edge_odds
from explorer.priors.structure.triangles import DECAY

OUT, IN = 0, 1
_POWERS = DECAY ** np.arange(64)


class Graph(NamedTuple):
    bits: np.ndarray  # int64 [OUT or IN, node, word]: bit k of word w stands for node 64·w + k
    labels: np.ndarray  # each node's group


def empty_graph(labels: np.ndarray) -> Graph:
    nodes = len(labels)
    return Graph(np.zeros((2, nodes, -(-nodes // 64)), np.int64), labels.astype(np.int64))


@intrinsic
def _count_bits(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, values: builder.ctpop(values[0])


@inner
def first_node(index: int, word: int) -> int:
    """The node of a word's lowest bit, which `word &= word - 1` then clears."""
    return 64 * index + trailing_zeros(word)


@inner
def has(graph: Graph, i: int, j: int) -> int:
    return graph.bits[OUT, i, j >> 6] >> (j & 63) & 1


@inner
def flip(graph: Graph, i: int, j: int) -> None:
    graph.bits[OUT, i, j >> 6] ^= 1 << (j & 63)
    graph.bits[IN, j, i >> 6] ^= 1 << (i & 63)


@inner
def linked(graph: Graph, i: int, index: int) -> int:
    """One word of the nodes that have an edge to or from i."""
    return graph.bits[OUT, i, index] | graph.bits[IN, i, index]


@inner
def _unsaturated(graph: Graph, i: int, way: int, j: int, other_way: int, less: int) -> float:
    """λ^paths, of the paths that leave i one way and j another, `less` some."""
    paths = -less
    for index in range(graph.bits.shape[2]):
        paths += _count_bits(graph.bits[way, i, index] & graph.bits[other_way, j, index])
    return _POWERS[min(paths, len(_POWERS) - 1)]


@inner
def saturation(graph: Graph, i: int, j: int) -> float:
    """An edge's own part of the triangle statistic s."""
    total = 4.0
    for way in range(2):
        for other_way in range(2):
            total -= _unsaturated(graph, i, way, j, other_way, 0)
    return total


@inner
def closing(odds: Odds, graph: Graph, i: int, j: int) -> float:
    """Δs: the statistic with the edge i→j, less that without it."""
    if odds.closure == 0.0:
        return 0.0
    present, others, shares = has(graph, i, j), 0.0, False
    for index in range(graph.bits.shape[2]):
        word = linked(graph, i, index) & linked(graph, j, index)
        while word:
            k, shares = first_node(index, word), True
            word &= word - 1
            with_i, with_j = (
                has(graph, i, k) + has(graph, k, i),
                has(graph, j, k) + has(graph, k, j),
            )
            for way in range(2):
                if graph.bits[way, k, j >> 6] >> (j & 63) & 1:
                    others += with_i * _unsaturated(graph, i, OUT, k, way, present)
                if graph.bits[way, k, i >> 6] >> (i & 63) & 1:
                    others += with_j * _unsaturated(graph, j, IN, k, way, present)
    return saturation(graph, i, j) + (1.0 - DECAY) * others if shares else 0.0


@inner
def lone_odds(odds: Odds, graph: Graph, i: int, j: int) -> float:
    """e^η_ij: the odds of i→j given the rest of the graph, were there no edge back."""
    value = edge_odds(odds, i, j, odds.marks[i, j], closing(odds, graph, i, j))
    return value * odds.inside if graph.labels[i] == graph.labels[j] else value


@inner
def toggle(odds: Odds, graph: Graph, i: int, j: int) -> float:
    """Add or remove an edge, and return the change in the log prior."""
    log_odds = log(lone_odds(odds, graph, i, j) * (odds.mutual if has(graph, j, i) else 1.0))
    flip(graph, i, j)
    return log_odds if has(graph, i, j) else -log_odds


@inner
def is_certain(odds: Odds, i: int, j: int) -> bool:
    return odds.marks[i, j] & (KNOWN | FORBIDDEN) != 0
