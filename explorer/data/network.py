"""A known directed network: to simulate on, to score against, or to partition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.data.cascades import positions
from explorer.data.labels import natural_order
from explorer.errors import InputError


@dataclass(frozen=True, eq=False)
class Network:
    """Distinct directed edges without loops, sorted by source and then target.

    Attributes
    ----------
    nodes
        The names of the nodes, in natural order.
    source, target
        Each edge's indices into `nodes` (int32). An undirected edge is listed both ways.
    weight
        Each edge's weight as users see it, if known (float64).
    groups
        Each node's group, if known (int32).
    """

    nodes: tuple[str, ...]
    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray | None = None
    groups: np.ndarray | None = None

    @classmethod
    def from_codes(
        cls,
        nodes: Sequence[str],
        source: np.ndarray,
        target: np.ndarray,
        weight: np.ndarray | None = None,
        *,
        undirected: bool = False,
    ) -> Network:
        """Build from edges in any order. Loops go, and of repeated edges the first stays."""
        ordered = natural_order(nodes)
        position = positions(nodes, ordered)
        source, target = position[source], position[target]
        if undirected:
            source, target = np.append(source, target), np.append(target, source)
            weight = None if weight is None else np.tile(weight, 2)
        kept = np.unique(source.astype(np.int64) * len(ordered) + target, return_index=True)[1]
        kept = kept[source[kept] != target[kept]]
        return cls(ordered, source[kept], target[kept], None if weight is None else weight[kept])

    @classmethod
    def from_networkx(
        cls, graph: Any, weight: str | None = "weight", *, undirected: bool = False
    ) -> Network:
        """Build from a NetworkX graph, with weights if every edge has one.

        Groups come from a node attribute named `group`, `community` or `club`.
        """
        code = {node: k for k, node in enumerate(graph)}
        edges = list(graph.edges(data=True))
        ends = np.array([(code[u], code[v]) for u, v, _ in edges], np.int64).reshape(-1, 2)
        weights = None
        if edges and all(weight in values for *_, values in edges):
            weights = np.array([values[weight] for *_, values in edges], np.float64)
        undirected = undirected or not graph.is_directed()
        names = [str(node) for node in graph]
        network = cls.from_codes(names, ends[:, 0], ends[:, 1], weights, undirected=undirected)
        for attribute in ("group", "community", "club"):
            group = {str(node): value for node, value in graph.nodes(data=attribute)}
            if group and None not in group.values():
                labels = [str(group[node]) for node in network.nodes]
                return replace(network, groups=positions(labels, natural_order(labels)))
        return network

    def __repr__(self) -> str:
        return f"<network: {len(self.nodes):,} nodes, {len(self.source):,} directed edges>"

    def on(self, nodes: Sequence[str]) -> Network:
        """The same edges among `nodes`; those with an end that is not there are left out."""
        if nodes == self.nodes:
            return self
        position = positions(self.nodes, nodes)
        source, target = position[self.source], position[self.target]
        kept = np.flatnonzero((source >= 0) & (target >= 0))
        kept = kept[np.lexsort((target[kept], source[kept]))]
        groups = None
        if self.groups is not None:
            groups = np.append(self.groups, -1).astype(np.int32)[positions(nodes, self.nodes)]
        weight = None if self.weight is None else self.weight[kept]
        return Network(tuple(nodes), source[kept], target[kept], weight, groups)

    def both_ways(self) -> Network:
        """With each edge's reverse too, which takes the same weight unless it has its own."""
        edges = self.source, self.target, self.weight
        return replace(Network.from_codes(self.nodes, *edges, undirected=True), groups=self.groups)

    def with_weights(self, low: float, high: float, seed: int = 0) -> Network:
        """The same edges, each direction with its own weight, uniform between `low` and `high`."""
        if not 0 <= low <= high < np.inf:
            raise InputError(f"Weights cannot run from {low} to {high}: 0 ≤ low ≤ high must hold.")
        # A stream of its own, so that one seed can serve the network, its weights and its cascades.
        rng = np.random.default_rng([seed, 1])
        return replace(self, weight=rng.uniform(low, high, len(self.source)))

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph`, with `weight` on edges and `group` on nodes where known."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from(self.nodes)
        names = np.array(self.nodes, object)
        if self.weight is None:
            graph.add_edges_from(zip(names[self.source], names[self.target], strict=True))
        else:
            edges = zip(names[self.source], names[self.target], self.weight.tolist(), strict=True)
            graph.add_weighted_edges_from(edges)
        if self.groups is not None:
            groups = dict(zip(self.nodes, self.groups.tolist(), strict=True))
            networkx.set_node_attributes(graph, groups, "group")
        return graph
