"""Cascades: which node became active when."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.data.labels import natural_order


@dataclass(frozen=True, eq=False)
class Cascades:
    """Activations sorted by cascade, time and node; a node is in a cascade at most once.

    Attributes
    ----------
    nodes, names
        The names of the nodes (some may be in no cascade) and of the cascades, in natural order.
    start
        Cascade `c` is the events `start[c]:start[c + 1]`, and has at least one (int64).
    node, time
        Each event's index into `nodes` (int32) and its time (float64).
    ends
        When the observation of each cascade ended, if that is known (float64).
    """

    nodes: tuple[str, ...]
    names: tuple[str, ...]
    start: np.ndarray
    node: np.ndarray
    time: np.ndarray
    ends: np.ndarray | None = None

    @classmethod
    def from_codes(
        cls,
        nodes: Sequence[str],
        names: Sequence[str],
        cascade: np.ndarray,
        node: np.ndarray,
        time: np.ndarray,
    ) -> Cascades:
        """Build from events in any order, given as indices into `names` and `nodes`.

        Of a node's repeated activations in one cascade the first is kept.
        """
        all_nodes = natural_order(nodes)
        all_names = natural_order(names[c] for c in np.unique(cascade).tolist())
        cascade, node = positions(names, all_names)[cascade], positions(nodes, all_nodes)[node]
        time = np.asarray(time, np.float64)
        order = np.lexsort((node, time, cascade))
        key = cascade[order].astype(np.int64) * len(all_nodes) + node[order]
        order = order[np.sort(np.unique(key, return_index=True)[1])]
        start = np.searchsorted(cascade[order], np.arange(len(all_names) + 1)).astype(np.int64)
        return cls(all_nodes, all_names, start, node[order], time[order])

    @classmethod
    def from_events(
        cls, events: Iterable[tuple[object, object, float]], nodes: Iterable[object] = ()
    ) -> Cascades:
        """Build from (cascade, node, time) rows; `nodes` adds those that are in no cascade."""
        node_codes = {name: code for code, name in enumerate(dict.fromkeys(map(str, nodes)))}
        cascade_codes: dict[str, int] = {}
        cascade, node, time = [], [], []
        for name, label, moment in events:
            cascade.append(cascade_codes.setdefault(str(name), len(cascade_codes)))
            node.append(node_codes.setdefault(str(label), len(node_codes)))
            time.append(moment)
        codes = np.array(cascade, np.int64), np.array(node, np.int64)
        return cls.from_codes(list(node_codes), list(cascade_codes), *codes, np.array(time))

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<{len(self):,} cascades: {len(self.nodes):,} nodes, {len(self.node):,} events>"

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.start)

    @property
    def cascade(self) -> np.ndarray:
        """Each event's index into `names`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def select(self, chosen: np.ndarray | slice) -> Cascades:
        """The cascades picked by a mask, indices or a slice, in order and on the same nodes."""
        keep = np.zeros(len(self), bool)
        keep[chosen] = True
        events = np.repeat(keep, self.sizes)
        return replace(
            self,
            names=tuple(self.names[c] for c in np.flatnonzero(keep).tolist()),
            start=np.concatenate([[0], np.cumsum(self.sizes[keep])]).astype(np.int64),
            node=self.node[events],
            time=self.time[events],
            ends=None if self.ends is None else self.ends[keep],
        )

    def with_nodes(self, extra: Iterable[str]) -> Cascades:
        """The same events, among these nodes as well."""
        nodes = natural_order([*self.nodes, *extra])
        return replace(self, nodes=nodes, node=positions(self.nodes, nodes)[self.node])

    def until(self, ends: float | np.ndarray) -> Cascades:
        """What had been seen when observation ended: at one time, or at one for each cascade."""
        ends = np.full(len(self), ends, np.float64)
        if self.ends is not None:
            ends = np.minimum(ends, self.ends)
        seen = self.time <= np.repeat(ends, self.sizes)
        start = np.concatenate([[0], np.cumsum(seen)]).astype(np.int64)[self.start]
        cut = replace(self, start=start, node=self.node[seen], time=self.time[seen], ends=ends)
        return cut.select(cut.sizes > 0)


def positions(names: Iterable[str], among: Sequence[str]) -> np.ndarray:
    """The index of each name in `among`, or −1 where it is missing (int32)."""
    index = {name: position for position, name in enumerate(among)}
    return np.array([index.get(name, -1) for name in names], np.int32)
