"""The shape of a network, in five figures."""

import numpy as np
from scipy.sparse import csr_array

from explorer.data.network import Network
from explorer.numerics.jit import kernel

SHAPES = {
    "density": "The share of ordered pairs that are edges.",
    "reciprocity": "The share of edges whose reverse is an edge too.",
    "clustering": "The share of paths of two links, taken either way, whose ends are linked.",
    "largest degree": "The most neighbours that a node has, in or out.",
    "diameter": "The most links, taken either way, between two nodes that are connected at all.",
}

_WORK = 1_000_000  # links followed for one figure; beyond, it comes from evenly spaced nodes


def shape_of(network: Network) -> dict[str, float]:
    """The figures of `SHAPES`. In a large network the diameter is a lower bound."""
    nodes, edges = len(network.nodes), len(network.source)
    ends = np.r_[network.source, network.target], np.r_[network.target, network.source]
    links = csr_array((np.ones(2 * edges, np.int8), ends), shape=(nodes, nodes))
    start, neighbour = links.indptr.astype(np.int64), links.indices.astype(np.int64)
    degree = np.diff(start)
    figures = (
        edges / max(nodes * (nodes - 1), 1),
        np.sum(links.data == 2) / max(edges, 1),
        _clustering(start, neighbour, int(degree @ degree) // _WORK + 1),
        degree.max(initial=0),
        _diameter(start, neighbour, min(nodes * links.nnz // _WORK, nodes // 4) + 1),
    )
    return dict(zip(SHAPES, map(float, figures), strict=True))


@kernel
def _clustering(start: np.ndarray, neighbour: np.ndarray, stride: int) -> float:
    near = np.full(len(start) - 1, -1)
    closed = paths = 0
    for node in range(0, len(near), stride):
        for k in range(start[node], start[node + 1]):
            near[neighbour[k]] = node
        for k in range(start[node], start[node + 1]):
            paths += start[neighbour[k] + 1] - start[neighbour[k]] - 1
            for far in range(start[neighbour[k]], start[neighbour[k] + 1]):
                closed += near[neighbour[far]] == node
    return closed / max(paths, 1)


@kernel
def _diameter(start: np.ndarray, neighbour: np.ndarray, stride: int) -> int:
    """Breadth-first searches; if not from every node, then again from where each one ended."""
    nodes = len(start) - 1
    depth, queue = np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    longest = 0
    for first in range(0, nodes, stride):
        root = first
        for _ in range(1 if stride == 1 else 2):
            depth[:] = -1
            depth[root], queue[0] = 0, root
            head, tail = 0, 1
            while head < tail < nodes:
                node, head = queue[head], head + 1
                for k in range(start[node], start[node + 1]):
                    if depth[neighbour[k]] < 0:
                        depth[neighbour[k]], queue[tail] = depth[node] + 1, neighbour[k]
                        tail += 1
            root = queue[tail - 1]
            longest = max(longest, depth[root])
    return longest
