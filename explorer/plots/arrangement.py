"""Where nodes stand in the graph, and in which order they come in a heatmap."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import breadth_first_order
from scipy.spatial import KDTree

from explorer.numerics.jit import kernel

WHOLE_GRAPH_NODES = 1_000
PART_NODES = 250
ORDERS = ("group", "degree", "name")


@dataclass(frozen=True, eq=False)
class Arrangement:
    """The places of nodes, which stay put while a posterior changes.

    Attributes
    ----------
    positions
        (nodes, 2), within [−1, 1]; NaN for nodes outside the part that is drawn.
    degree, clusters
        Each node's number of neighbours and its cluster, in the graph that was laid out.
    centre
        The node whose neighbourhood is drawn, if the network is too large to draw whole.
    """

    positions: np.ndarray
    degree: np.ndarray
    clusters: np.ndarray
    centre: int | None = None

    @classmethod
    def ring(cls, count: int) -> Arrangement:
        """Nodes on a circle in the order of their names, for when nothing is known of them."""
        shown = count if count <= WHOLE_GRAPH_NODES else PART_NODES
        angle = 2 * np.pi * np.arange(shown) / max(shown, 1)
        positions = np.full((count, 2), np.nan)
        positions[:shown] = np.column_stack([np.sin(angle), np.cos(angle)])
        return cls(positions, np.zeros(count, int), np.zeros(count, int))

    @property
    def shown(self) -> np.ndarray:
        return ~np.isnan(self.positions[:, 0])

    def order(self, by: str = "group", groups: np.ndarray | None = None) -> np.ndarray:
        """Node indices sorted by group (failing that, by cluster), by degree or by name."""
        if by == "name":
            return np.arange(len(self.degree))
        if by == "degree":
            return np.argsort(-self.degree, kind="stable")
        return np.lexsort((-self.degree, self.clusters if groups is None else groups))

    def towards(self, other: Arrangement, share: float) -> Arrangement:
        """`other`, with its nodes only this share of the way from where they stand here."""
        start = np.where(np.isnan(self.positions), other.positions, self.positions)
        return replace(other, positions=start + share * (other.positions - start))


def arrange(
    count: int,
    source: np.ndarray,
    target: np.ndarray,
    *,
    coordinates: np.ndarray | None = None,
    centre: int | None = None,
    previous: Arrangement | None = None,
    reorder: bool = True,
) -> Arrangement:
    """Lay out a graph of `count` nodes.

    Parameters
    ----------
    source, target
        The edges that pull nodes together.
    coordinates
        The user's own positions, used when every node has them.
    centre
        Above 1,000 nodes, the node whose neighbourhood is placed; by default the best connected.
    previous
        An earlier arrangement, to stay close to.
    reorder
        If false, heatmaps keep the order that `previous` gives them.
    """
    links = coo_array((np.ones(len(source)), (source, target)), shape=(count, count))
    links = csr_array(links + links.T)
    degree = np.diff(links.indptr)
    part = np.arange(count)
    if count > WHOLE_GRAPH_NODES:
        centre = int(degree.argmax()) if centre is None else centre
        part = breadth_first_order(links, centre, return_predecessors=False)[:PART_NODES]
    else:
        centre = None
    positions = np.full((count, 2), np.nan)
    if coordinates is not None and np.isfinite(coordinates).all():
        positions[part] = _fill_square(coordinates[part])
    else:
        before = None if previous is None else previous.positions[part]
        positions[part] = _spring_layout(links[part][:, part], before)
    if previous is not None and not reorder:
        return replace(previous, positions=positions, centre=centre)
    return Arrangement(positions, degree, _clusters(links), centre)


def _clusters(links: csr_array) -> np.ndarray:
    """Densely linked sets of nodes, numbered from the largest; they only order heatmaps."""
    count = links.shape[0]
    if count <= PART_NODES:
        return _numbered(nx.community.louvain_communities(nx.Graph(links), seed=0), count)
    # Louvain is slow on a large graph, so it runs on the small clusters that a quick pass finds.
    small = _numbered(
        nx.community.fast_label_propagation_communities(nx.Graph(links), seed=0), count
    )
    member = csr_array((np.ones(count), (np.arange(count), small)))
    between = nx.Graph(member.T @ links @ member)
    large = _numbered(nx.community.louvain_communities(between, seed=0), len(between))
    return large[small] * len(between) + small


def _numbered(sets: Iterable[set[int]], count: int) -> np.ndarray:
    numbers = np.zeros(count, int)
    for number, members in enumerate(sorted(sets, key=len, reverse=True)):
        numbers[list(members)] = number
    return numbers


def _spring_layout(links: csr_array, before: np.ndarray | None) -> np.ndarray:
    count = links.shape[0]
    if count < 3 or links.nnz == 0:
        return Arrangement.ring(count).positions
    x, y = np.random.default_rng(0).normal(0, np.sqrt(count), (2, count)).astype(np.float32)
    rounds = 500 if count <= PART_NODES else 120
    _relax(x, y, links.indptr.astype(np.int64), links.indices.astype(np.int64), rounds)
    points = np.column_stack([x, y]).astype(float)
    points -= np.median(points, axis=0)
    # Loose nodes drift far out; draw them in so that they do not squeeze the rest.
    radius = np.maximum(np.hypot(*points.T), 1e-9)
    rim = np.quantile(radius[np.diff(links.indptr) > 0], 0.85) + 1e-9
    drawn_in = rim * (1 + 0.4 * np.tanh((radius / rim - 1) / 0.4))
    points *= np.where(radius > rim, drawn_in / radius, 1)[:, None]
    if before is not None and np.isfinite(before).all():
        points = points @ orthogonal_procrustes(points, before - before.mean(axis=0))[0]
    else:
        points = points @ np.linalg.svd(points, full_matrices=False)[2][::-1].T
    return _spread(_fill_square(points))


def _spread(points: np.ndarray) -> np.ndarray:
    """Nudge nodes apart until tight groups leave room for their marks and arrows."""
    gap = min(1.3 / np.sqrt(len(points)), 0.3) * (1 if len(points) <= PART_NODES else 0.7)
    for _ in range(40):
        i, j = KDTree(points).query_pairs(gap, output_type="ndarray").T
        apart = points[i] - points[j]
        distance = np.maximum(np.hypot(*apart.T), 1e-9)[:, None]
        push = 0.3 * apart * (gap / distance - 1)
        np.add.at(points, np.r_[i, j], np.r_[push, -push])
        points = _fill_square(points)
    return points


def _fill_square(points: np.ndarray) -> np.ndarray:
    low, high = points.min(axis=0), points.max(axis=0)
    return (2 * points - low - high) / np.where(high > low, high - low, 1)


@kernel
def _relax(
    x: np.ndarray, y: np.ndarray, start: np.ndarray, neighbour: np.ndarray, rounds: int
) -> None:
    """Fruchterman-Reingold with gravity. The libraries' versions hold the GIL for seconds."""
    count = len(x)
    for step in range(rounds):
        reach = np.sqrt(count) * (0.5 * (1 - step / rounds) ** 2 + 0.001)
        for i in range(count):
            force_x, force_y = -0.12 * x[i], -0.12 * y[i]
            for j in range(count):
                dx, dy = x[i] - x[j], y[i] - y[j]
                nearness = 1 / (dx * dx + dy * dy + 1e-4)
                push = nearness * (1 + 3 * nearness)  # the second term keeps marks apart
                force_x += dx * push
                force_y += dy * push
            for k in range(start[i], start[i + 1]):
                j = neighbour[k]
                dx, dy = x[i] - x[j], y[i] - y[j]
                # Hubs pull less on each neighbour, which keeps their surroundings legible.
                fewer = min(start[i + 1] - start[i], start[j + 1] - start[j])
                pull = np.sqrt((dx * dx + dy * dy) / fewer)
                force_x -= dx * pull
                force_y -= dy * pull
            scale = min(0.25, reach / (np.sqrt(force_x * force_x + force_y * force_y) + 1e-9))
            x[i] += force_x * scale
            y[i] += force_y * scale
