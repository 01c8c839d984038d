"""A network in the form that the block model reads."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from explorer.data.network import Network
from explorer.errors import InputError


class Units(NamedTuple):
    """Things that change group as one: single nodes, or whole groups in a merge.

    Unit u's neighbours are `other[start[u]:start[u + 1]]`, with the edges `sent` to and `received`
    from each. Undirected edges all count as sent. `inside` counts the edges within a unit.
    """

    start: np.ndarray
    other: np.ndarray
    sent: np.ndarray
    received: np.ndarray
    size: np.ndarray
    inside: np.ndarray


@dataclass(frozen=True, eq=False)
class Graph:
    """Distinct edges among `order` nodes. An undirected edge is listed both ways."""

    order: int
    source: np.ndarray
    target: np.ndarray
    directed: bool

    @classmethod
    def of(cls, network: Network, directed: bool | None) -> Graph:
        """With `directed=None`, the graph is undirected if every edge is reciprocated."""
        order = len(network.nodes)
        if order == 0:
            raise InputError("The network has no nodes, so it has no communities.")
        source, target = network.source.astype(np.int64), network.target.astype(np.int64)
        either_way = np.union1d(source * order + target, target * order + source)
        if directed is None:
            directed = len(either_way) > len(source)
        if not directed:
            source, target = np.divmod(either_way, order)
        return cls(order, source, target, bool(directed))

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        ones = np.ones(len(self.source))
        return sparse.csr_array((ones, (self.source, self.target)), shape=(self.order,) * 2)

    @cached_property
    def degrees(self) -> list[np.ndarray]:
        """The degrees; in a directed graph, the out-degrees and the in-degrees."""
        ends = [self.source, self.target] if self.directed else [self.source]
        return [np.bincount(end, minlength=self.order) for end in ends]

    @cached_property
    def nodes(self) -> Units:
        return self.units(np.arange(self.order))

    def units(self, labels: np.ndarray) -> Units:
        """The graph with each group drawn together into one unit."""
        size = np.bincount(labels)
        source, target = labels[self.source], labels[self.target]
        between = source != target
        inside = np.bincount(source[~between], minlength=len(size)) // (1 if self.directed else 2)
        source, target = source[between], target[between]
        # Real parts count the edges sent and imaginary parts those received.
        counts = sparse.csr_array(
            (np.ones(len(source), complex), (source, target)), shape=(len(size),) * 2
        )
        if self.directed:
            counts = (counts + 1j * counts.T).tocsr()
        columns = counts.indptr, counts.indices, counts.data.real, counts.data.imag, size, inside
        return Units(*(column.astype(np.int64) for column in columns))

    def edge_counts(self, labels: np.ndarray, groups: int) -> np.ndarray:
        """The edges from each group to each; symmetric if undirected, each counted once a cell."""
        cells = labels[self.source] * groups + labels[self.target]
        counts = np.bincount(cells, minlength=groups**2).reshape(groups, groups)
        if not self.directed:
            counts[np.diag_indices(groups)] //= 2
        return counts
