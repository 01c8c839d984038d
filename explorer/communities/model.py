"""The microcanonical stochastic block model; docs/communities.md derives its terms."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, gammaln, logsumexp

from explorer.communities.graph import Graph

# Dirichlet concentrations of the nodes' shares of edges, from hubs to nearly equal shares.
_CONCENTRATIONS = 2.0 ** np.arange(-2, 6)
_STRONG_EVIDENCE = np.log(20)


def _log_factorials(counts: ArrayLike) -> float:
    return float(np.sum(gammaln(np.add(counts, 1))))


def _log_choose(n: np.ndarray | int, k: np.ndarray | int) -> float:
    # A difference of log factorials would lose digits when n counts the pairs of a large graph.
    return float(np.sum(np.where((k == 0) | (k == n), 0, -np.log1p(n) - betaln(n - k + 1, k + 1))))


def _log_shares(total: int, cells: int) -> float:
    """The log of the number of ways to share `total` among `cells`."""
    return _log_choose(total + cells - 1, total)


@dataclass(frozen=True, eq=False)
class BlockModel:
    """One of the four models, on one graph. Labels run from 0 with no gaps."""

    graph: Graph
    degree_corrected: bool

    def log_posterior(self, labels: np.ndarray) -> float:
        return sum(self.terms(labels))

    def terms(self, labels: np.ndarray) -> tuple[float, float]:
        """The log likelihood and the log prior."""
        size = np.bincount(labels)
        edges = self.graph.edge_counts(labels, len(size))
        cells = edges if self.graph.directed else np.triu(edges)
        if self.degree_corrected:
            likelihood = self._log_stub_matching(labels, cells)
        else:
            likelihood = -_log_choose(self._pairs(size)[cells > 0], cells[cells > 0])
        return likelihood, self._log_prior(size, int(cells.sum()), int(cells.trace()))

    def densities(self, labels: np.ndarray) -> np.ndarray:
        """The share of the possible edges that exist, from each group to each."""
        size = np.bincount(labels)
        return self.graph.edge_counts(labels, len(size)) / np.maximum(self._pairs(size), 1)

    def _pairs(self, size: np.ndarray) -> np.ndarray:
        pairs = np.outer(size, size)
        np.fill_diagonal(pairs, size * (size - 1) // (1 if self.graph.directed else 2))
        return pairs

    def _log_stub_matching(self, labels: np.ndarray, cells: np.ndarray) -> float:
        """The chance of the graph when edge ends are joined at random, given the counts."""
        total = _log_factorials(cells[cells > 1])
        for degree in self.graph.degrees:
            total += _log_factorials(degree) - _log_factorials(np.bincount(labels, degree))
        return total if self.graph.directed else total + float(cells.trace() * np.log(2))

    def _log_prior(self, size: np.ndarray, edges: int, inside: int) -> float:
        order, groups = self.graph.order, len(size)
        total = -float(np.log(order)) - _log_choose(order - 1, groups - 1)
        total += _log_factorials(size) - _log_factorials(order) + _log_factorials(groups)
        if groups > 1:
            between = groups * (groups - 1) // (1 if self.graph.directed else 2)
            total -= float(np.log(edges + 1)) + _log_shares(edges - inside, between)
        if self.degree_corrected:
            total -= sum(_log_shares(int(k.sum()), order) for k in self.graph.degrees)
        return total - _log_shares(inside, groups)


def degrees_vary(graph: Graph, labels: np.ndarray) -> bool:
    """Whether there is strong evidence that nodes of one group differ in their expected degree.

    The Bayes factor sets Dirichlet-multinomial degrees in each group, averaged over
    concentrations, against the multinomial ones that equal shares would give.
    """
    size, alpha = np.bincount(labels), _CONCENTRATIONS[:, None]
    log_factor = np.zeros(len(alpha))
    for degree in graph.degrees:
        ends = np.bincount(labels, degree)
        log_factor += (gammaln(degree + alpha) - gammaln(alpha)).sum(axis=1)
        log_factor += (gammaln(size * alpha) - gammaln(size * alpha + ends)).sum(axis=1)
        log_factor += ends @ np.log(size)
    return bool(logsumexp(log_factor) - np.log(len(alpha)) > _STRONG_EVIDENCE)
