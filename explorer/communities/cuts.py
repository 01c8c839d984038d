"""Guesses at where each group might divide. The posterior, not these, decides whether it does."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from explorer.communities.graph import Graph

# A cut gives every node a number; those above zero would leave their group.
Cut = Callable[[Graph, np.ndarray, np.random.Generator], np.ndarray]

_ITERATIONS = 30


def _centred(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return values - (np.bincount(labels, values) / np.bincount(labels))[labels]


def _links(graph: Graph, labels: np.ndarray | None = None) -> sparse.csr_array:
    """The adjacency matrix, within groups if they are given, scaled so that hubs do not dominate.

    Adding the mean to each degree keeps the leading vectors off dangling trees, too.
    """
    links = graph.adjacency.copy()
    if labels is not None:
        links.data[labels[graph.source] != labels[graph.target]] = 0
    out, into = (np.bincount(end, links.data, graph.order) for end in (graph.source, graph.target))
    mean = out.mean() + 1e-9
    links.data /= np.sqrt((out + mean)[graph.source] * (into + mean)[graph.target])
    links.eliminate_zeros()
    return links


def _leading(
    product: Callable[[np.ndarray], np.ndarray], labels: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Power iteration, among the vectors that sum to zero in every group."""
    size = np.bincount(labels)
    vector = rng.standard_normal(len(labels))
    for _ in range(_ITERATIONS):
        vector = product(vector)
        vector -= (np.bincount(labels, vector) / size)[labels]
        vector /= np.abs(vector).max() + 1e-300
    return vector


def _by_inner_edges(
    graph: Graph, labels: np.ndarray, rng: np.random.Generator, sign: int
) -> np.ndarray:
    links = _links(graph, labels)
    if graph.directed:
        links = (links + links.T) / 2
    # The shift favours one end of the spectrum, which lies within about ±1/2.
    return _leading(lambda vector: links @ vector + sign * 0.15 * vector, labels, rng)


def assortative(graph: Graph, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Halves with few edges between them."""
    return _by_inner_edges(graph, labels, rng, 1)


def disassortative(graph: Graph, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Halves with few edges within them."""
    return _by_inner_edges(graph, labels, rng, -1)


def by_neighbours(graph: Graph, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Halves that send to, or receive from, different nodes anywhere in the graph."""
    links = _links(graph)
    there, back = (links, links.T) if rng.random() < 0.5 else (links.T, links)
    return _leading(lambda vector: back @ (there @ vector), labels, rng)


def by_degree(graph: Graph, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A core and a periphery; in a directed graph, of senders or of receivers."""
    return _centred(graph.degrees[rng.integers(len(graph.degrees))], labels)


def at_random(graph: Graph, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Any two halves, for node moves to sort by the groups that they link to."""
    return _centred(rng.random(graph.order), labels)


CUTS: tuple[Cut, ...] = (assortative, disassortative, by_neighbours, by_degree, at_random)
