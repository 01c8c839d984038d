"""Groups in a small network, chosen by hand or by the search, and their log posterior."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import param

from explorer.app.lessons.widget import (
    Changes,
    Drawn,
    Point,
    Size,
    Widget,
    button,
    figure,
    plot,
    signed,
)
from explorer.app.lessons.widgets.village import GREY, true_edges
from explorer.communities import Partition, score_partition, search
from explorer.data import Network
from explorer.plots.arrangement import Arrangement, arrange
from explorer.plots.graph import GraphChart, graph_picture
from explorer.plots.teaching.sketch import Disc, SketchChart, Stroke, columns

_MEMBERS = 8
_TIES = 6.0  # of an average node
_MOST_MOVES = 1_000


class Planted(NamedTuple):
    network: Network
    groups: np.ndarray
    places: np.ndarray


@lru_cache(maxsize=16)
def _planted(groups: int, structure: float) -> Planted:
    """Each pair keeps its random number, so ties come and go one by one as `structure` moves."""
    count, rng = groups * _MEMBERS, np.random.default_rng(2)
    group = rng.permutation(count) // _MEMBERS
    same = group[:, None] == group
    chance = _TIES * (structure * same / (_MEMBERS - 1) + (1 - structure) / (count - 1))
    source, target = np.nonzero(np.triu(rng.random((count, count)) < chance, 1))
    network = Network.from_codes(
        [str(k + 1) for k in range(count)], source, target, undirected=True
    )
    return Planted(network, group, arrange(count, source, target).positions)


@lru_cache(maxsize=16)
def _search(groups: int, structure: float) -> list[Partition]:
    return list(search(_planted(groups, structure).network, degree_corrected=False))


class Communities(Widget):
    """A click moves a node to the next group."""

    key = "communities"
    pace = 0.6
    stacked = True

    groups = param.Integer(2, bounds=(2, 5), precedence=-1, doc="Planted, of eight nodes each.")
    start = param.Selector(objects=["planted", "one", "cut", "search", "best"], precedence=-1)
    moves = param.List([], bounds=(0, _MOST_MOVES), precedence=-1, doc="The nodes clicked so far.")
    stage = param.Integer(0, bounds=(0, 40), precedence=-1, doc="How far the search has come.")
    structure = param.Number(0.85, bounds=(0, 1), step=0.05, label="Strength of the groups")
    pieces = param.Integer(2, bounds=(1, 16), label="Number of groups")
    tangle = param.Number(0.0, bounds=(0, 1), step=0.02, label="Tangle")

    @property
    def planted(self) -> Planted:
        return _planted(self.groups, self.structure)

    @property
    def _snapshots(self) -> list[Partition]:
        return _search(self.groups, self.structure)

    def _score(self, labels: np.ndarray) -> Partition:
        return score_partition(self.planted.network, labels, degree_corrected=False)

    def _first_labels(self) -> np.ndarray:
        _, planted, places = self.planted
        if self.start in ("search", "best"):
            return self._snapshots[: None if self.start == "best" else self.stage + 1][-1].colours
        if self.start == "cut":  # equal runs of nodes, taken group by group and from the top down
            rank = np.argsort(np.lexsort((places[:, 1], planted)))
            return rank * self.pieces // len(rank)
        return planted * (self.start == "planted")

    @cached_property
    def partition(self) -> Partition:
        labels = self._first_labels().copy()
        colours = max(labels.max() + 1, self.groups)
        for node in self.moves:
            labels[int(node - 1) % len(labels)] += 1
        return self._score(labels % colours)

    @plot(GraphChart, share=3.2)
    def network(self, size: Size) -> Drawn:
        network, _, places = self.planted
        ring = Arrangement.ring(len(places)).positions
        edges = true_edges(network, 0.7).take(network.source < network.target)
        colours = self.partition.colours
        places = self.tangle * ring + (1 - self.tangle) * places
        picture = graph_picture(network.nodes, places, edges, groups=colours, size=size)
        picture["heads"] = {}
        picture["edges"]["colour"][colours[edges.source] != colours[edges.target]] = GREY
        title = f"{len(places)} people and their {len(edges.source)} friendships"
        return Drawn(title, picture, describe=lambda chart: chart.set_names(network.nodes))

    @plot(SketchChart)
    def score(self, size: Size) -> Drawn:
        """The log posterior on a ruler, beside that of no groups."""
        mine = self.partition.log_posterior
        plain = self._score(np.zeros(len(self.planted.groups), int)).log_posterior
        reach = 20 * np.ceil(max(abs(mine - plain) * 1.1, 30 * (self.groups - 1)) / 20)
        picture = {
            "strokes": columns([Stroke(plain, 0, mine, 0, "accent")]),
            "discs": columns([Disc(plain, 0, 9, "muted"), Disc(mine, 0, 15, "accent")]),
        }
        key = (("this partition", "accent"), ("everyone in one group", "muted"))
        limits = (plain - reach, plain + reach), (-1, 1)
        label = "less probable  ←  log posterior  →  more probable"
        return Drawn("Score", picture, key, lambda chart: chart.frame(*limits, label))

    @button("One move")
    def one_move(self) -> Changes:
        return self.played()

    @figure("groups")
    def count(self) -> str:
        return str(self.partition.group_count)

    @figure("log likelihood")
    def likelihood(self) -> str:
        return signed(self.partition.log_likelihood)

    @figure("log prior")
    def prior(self) -> str:
        return signed(self.partition.log_prior)

    @figure("log posterior")
    def posterior(self) -> str:
        return signed(self.partition.log_posterior)

    @figure("last move")
    def move(self) -> str:
        return self._snapshots[: self.stage + 1][-1].step

    def played(self) -> Changes:
        # Asked once a picture is up, by when the search is in the cache.
        more = self.start == "search" and self.stage + 1 < len(self._snapshots)
        return {"stage": self.stage + 1, "moves": []} if more else {}

    def clicked(self, plot: str, chart: Any, at: Point) -> Changes:
        node = chart.hit(*at) if plot == "network" else None
        return {"moves": [*self.moves, node + 1]} if isinstance(node, int) else {}
