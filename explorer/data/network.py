"""A known directed network: to simulate on, to score against, or to partition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.data.cascades import positions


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

    def __repr__(self) -> str:
        return f"<network: {len(self.nodes):,} nodes, {len(self.source):,} directed edges>"

    def on(self, nodes: Sequence[str]) -> Network:
        """The same edges among `nodes`; those with an end that is not there are left out."""
        position = positions(self.nodes, nodes)
        source, target = position[self.source], position[self.target]
        kept = np.flatnonzero((source >= 0) & (target >= 0))
        kept = kept[np.lexsort((target[kept], source[kept]))]
        groups = None
        if self.groups is not None:
            groups = np.append(self.groups, -1).astype(np.int32)[positions(nodes, self.nodes)]
        weight = None if self.weight is None else self.weight[kept]
        return Network(tuple(nodes), source[kept], target[kept], weight, groups)
