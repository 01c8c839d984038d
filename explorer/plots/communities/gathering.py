"""Places for nodes that show a partition: each group fills a disc, and the discs keep apart.

A node keeps its side of its disc and a disc its side of the picture, so that a change of the
partition moves little else.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.data import Network
from explorer.plots.arrangement import WHOLE_GRAPH_NODES, arrange

_WIDE = np.array([1.45, 1.0])  # the shape of a screen
_TURNS = 6
_ROOM = 1.28  # between two discs' centres, over the sum of their radii


@dataclass(frozen=True, eq=False)
class Gathering:
    """Lays out any partition of one network.

    Attributes
    ----------
    spring
        A layout by the edges alone; None above 1,000 nodes.
    anchors, sides
        By node, where it draws its disc to, and where it would stand inside one.
    """

    spring: np.ndarray | None
    anchors: np.ndarray
    sides: np.ndarray

    @classmethod
    def of(cls, network: Network, labels: np.ndarray) -> Gathering:
        """Turned so that the partition `labels` fills a screen best.

        Where the network is too large for springs, its groups also anchor the discs.
        """
        count = len(network.nodes)
        jitter = np.random.default_rng(0).normal(size=(count, 2))
        spring, anchors, sides = None, _sunflower(labels.max() + 1)[labels], jitter
        if count <= WHOLE_GRAPH_NODES:
            spring = anchors = sides = arrange(count, network.source, network.target).positions
        turns = [
            np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
            for angle in np.arange(_TURNS) * np.pi / _TURNS
        ]
        turned = [cls(spring, anchors @ turn + 1e-3 * jitter, sides @ turn) for turn in turns]
        return min(turned, key=lambda one: np.abs(one.positions(labels) / _WIDE).max())

    def positions(self, colours: np.ndarray) -> np.ndarray:
        """(nodes, 2) around the origin, to be scaled equally along both axes."""
        _, group, sizes = np.unique(colours, return_inverse=True, return_counts=True)
        radius = np.sqrt(sizes / len(group))
        sums = np.column_stack([np.bincount(group, axis) for axis in self.anchors.T])
        centres = _apart(sums / sizes[:, None] * _WIDE, radius)
        points = np.empty((len(group), 2))
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(sizes)[:-1])
        for nodes, centre, reach in zip(members, centres, radius, strict=True):
            seats = _sunflower(len(nodes))
            points[nodes[_by_strips(self.sides[nodes])]] = centre + reach * seats[_by_strips(seats)]
        return points - (points.min(axis=0) + points.max(axis=0)) / 2


def fitted(points: np.ndarray, size: tuple[float, float]) -> np.ndarray:
    """Scaled to fill a plot of this size in pixels, within [−1, 1], so that discs stay round."""
    extent = np.abs(points).max(axis=0) / size
    return points / np.asarray(size) / (extent.max() or 1)


def _sunflower(count: int) -> np.ndarray:
    """Points spread evenly over the unit disc."""
    k = np.arange(count)
    angle = k * np.pi * (3 - np.sqrt(5))
    return np.sqrt((k + 0.5) / count)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


def _by_strips(points: np.ndarray) -> np.ndarray:
    """An order in which two clouds of as many points roughly correspond."""
    strip = np.argsort(np.argsort(points[:, 0])) // int(np.ceil(np.sqrt(len(points))))
    return np.lexsort((points[:, 1], strip))


def _apart(centres: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Push overlapping discs apart, against a fading pull that packs them into a wide oval."""
    rounds = int(np.clip(2e6 / len(radius) ** 2, 2, 200))
    wanted = _ROOM * (radius[:, None] + radius) + 0.04
    place = centres @ [1, 1j]
    for step in range(rounds):
        pull = 0.06 * max(1 - 1.25 * step / rounds, 0) * (rounds > 50)
        place -= pull * (0.4 * place.real + 1j * place.imag)
        apart = place[:, None] - place
        distance = np.maximum(np.abs(apart), 1e-9)
        place += 0.4 * np.sum(apart / distance * np.maximum(wanted - distance, 0), axis=1)
    return np.column_stack([place.real, place.imag])
