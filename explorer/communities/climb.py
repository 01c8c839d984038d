"""The search for the most probable partition: split, move, merge, and leap when stuck."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.special import gammaln

from explorer.communities import cuts
from explorer.communities.kernels import LEAST_GAIN, Blocks, move
from explorer.communities.model import BlockModel

# The edge counts are a dense matrix over groups.
MOST_GROUPS = 2000

_MOST_SWEEPS = 20
_SPLIT_SWEEPS = 6
_SLACK = 2.0


@cache
def _log_factorials() -> np.ndarray:
    return gammaln(np.arange(1, 2**17))


def _compact(labels: np.ndarray) -> np.ndarray:
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


class Climb:
    """Iterate over it for ever more probable labellings, from one group to the best found."""

    def __init__(self, model: BlockModel, seed: int) -> None:
        self.model, self.graph = model, model.graph
        self.rng = np.random.default_rng(seed)
        self.labels = np.zeros(self.graph.order, np.int64)
        self.log_posterior = model.log_posterior(self.labels)

    def __iter__(self) -> Iterator[np.ndarray]:
        yield self.labels
        if len(self.graph.source) == 0:
            return
        while True:
            yield from self._ascend()
            if not any(self._accept(labels) for labels in self._leaps()):
                break
            yield self.labels
        yield from filter(self._accept, self._settle(self.labels, thorough=True))

    def _accept(self, labels: np.ndarray) -> bool:
        value = self.model.log_posterior(labels)
        if value <= self.log_posterior + LEAST_GAIN:
            return False
        self.labels, self.log_posterior = labels, value
        return True

    def _ascend(self) -> Iterator[np.ndarray]:
        """Split and settle with each kind of cut while it helps, until none does."""
        turn = failures = 0
        while failures < len(cuts.CUTS):
            before = self.log_posterior
            yield from filter(self._accept, self._split(self.labels, cuts.CUTS[turn]))
            if self.log_posterior > before:
                yield from filter(self._accept, self._settle(self.labels))
                failures = 0
            else:
                turn, failures = (turn + 1) % len(cuts.CUTS), failures + 1

    def _split(self, labels: np.ndarray, cut: cuts.Cut) -> Iterator[np.ndarray]:
        """Try the cut on each group, let its nodes choose sides, and keep the splits that gain."""
        groups = labels.max() + 1
        leaves = cut(self.graph, labels, self.rng) > 0
        blocks = self._blocks(labels, spare=groups)
        nodes, new = self.graph.nodes, groups
        for group in range(groups):
            members = self.rng.permutation(np.flatnonzero(labels == group))
            if new == len(blocks.size):
                return
            sides = np.array([group, new])
            gain, _ = move(nodes, blocks, members[leaves[members]], sides[1:], np.inf)
            for _ in range(_SPLIT_SWEEPS):
                more, moved = move(nodes, blocks, members, sides, np.inf)
                gain += more
                if not moved or gain + _SPLIT_SWEEPS * more < 0:
                    break
            if gain > LEAST_GAIN:
                new += 1
                yield _compact(blocks.labels)
            else:
                move(nodes, blocks, members[blocks.labels[members] == new], sides[:1], np.inf)

    def _settle(self, labels: np.ndarray, thorough: bool = False) -> Iterator[np.ndarray]:
        """Move nodes and merge groups for as long as either gains."""
        order = self.graph.order
        while True:
            blocks = self._blocks(labels, spare=1)
            choices = np.arange(len(blocks.size))
            slack = np.inf if thorough and len(choices) <= 32 else _SLACK
            for _ in range(_MOST_SWEEPS * (10 if thorough else 1)):
                _, moved = move(
                    self.graph.nodes, blocks, self.rng.permutation(order), choices, slack
                )
                if moved:
                    labels = _compact(blocks.labels)
                    yield labels
                if moved <= (0 if thorough else order // 200):
                    break
            groups = np.arange(labels.max() + 1)
            blocks = self._blocks(labels, spare=0)._replace(labels=groups.copy())
            units = self.graph.units(labels)
            if not move(units, blocks, self.rng.permutation(groups), groups, np.inf)[1]:
                return
            labels = _compact(blocks.labels[labels])
            yield labels

    def _settled(self, labels: np.ndarray) -> np.ndarray:
        return [labels, *self._settle(labels)][-1]

    def _leaps(self) -> Iterator[np.ndarray]:
        """Partitions that no single split reaches: cut every group, at a loss, and then settle."""
        for cut in cuts.assortative, cuts.by_neighbours:
            labels = self.labels
            for depth in range(5):
                if (depth and labels.max() >= 16) or 2 * labels.max() >= MOST_GROUPS - 1:
                    break
                labels = _compact(2 * labels + (cut(self.graph, labels, self.rng) > 0))
                yield self._settled(labels)
        # A small graph's landscape is rugged, and starting afresh is cheap.
        for _ in range(min(30, 3000 // len(self.graph.source))):
            groups = self.rng.integers(2, min(self.graph.order, 2 * self.labels.max() + 6) + 1)
            labels = _compact(self.rng.integers(groups, size=self.graph.order))
            yield self._settled(labels)

    def _blocks(self, labels: np.ndarray, spare: int) -> Blocks:
        """The counts that the kernel keeps up to date, with room for `spare` new groups."""
        graph = self.graph
        room = min(labels.max() + 1 + spare, MOST_GROUPS)
        degrees = np.zeros((2, room), np.int64)
        for row, degree in zip(degrees, graph.degrees, strict=False):
            row[:] = np.bincount(labels, degree, room)
        return Blocks(
            directed=graph.directed,
            degree_corrected=self.model.degree_corrected,
            order=graph.order,
            edge_total=len(graph.source) // (1 if graph.directed else 2),
            log_factorials=_log_factorials(),
            labels=labels.copy(),
            edges=graph.edge_counts(labels, room),
            size=np.bincount(labels, minlength=room),
            out_degree=degrees[0],
            in_degree=degrees[1],
            sent=np.zeros(room, np.int64),
            received=np.zeros(room, np.int64),
            touched=np.zeros(room, np.int64),
            dilution=np.zeros(room),
        )
