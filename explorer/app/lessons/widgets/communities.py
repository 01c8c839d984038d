"""Groups in a small network, chosen by hand or by the search, and their log posterior."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import param

from explorer.app.lessons.widget import (
    BAYES_KEY,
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
from explorer.communities import Partition, score_partition, search
from explorer.data import Network
from explorer.plots.arrangement import Arrangement, arrange
from explorer.plots.communities.partition import PartitionChart, partition_picture
from explorer.plots.communities.score import ScoreChart, score_picture
from explorer.plots.teaching.sketch import Disc, RaceChart, columns

_MEMBERS = 8
_TIES = 6.0  # of an average node
_MOST_MOVES, _MOVES_SHOWN = 1_000, 8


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

    groups = param.Integer(2, bounds=(2, 5), precedence=-1, doc="Planted, of eight nodes each.")
    start = param.Selector(objects=["planted", "one", "cut", "search", "best"], precedence=-1)
    misplaced = param.List([], bounds=(0, 40), precedence=-1, doc="Nodes moved beforehand.")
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

    def _cut(self, pieces: int) -> np.ndarray:
        """Equal runs of nodes, taken group by group and from left to right."""
        _, planted, places = self.planted
        rank = np.argsort(np.lexsort((places[:, 0], planted)))
        return rank * pieces // len(rank)

    def _first_labels(self) -> np.ndarray:
        if self.start in ("search", "best"):
            return self._snapshots[: None if self.start == "best" else self.stage + 1][-1].colours
        if self.start == "cut":
            return self._cut(self.pieces)
        return self.planted.groups * (self.start == "planted")

    def _after(self, moves: list[float]) -> Partition:
        labels = self._first_labels().copy()
        colours = max(labels.max() + 1, self.groups)
        for node in (*self.misplaced, *moves):
            labels[int(node - 1) % len(labels)] += 1
        return self._score(labels % colours)

    @cached_property
    def partition(self) -> Partition:
        return self._after(self.moves)

    @plot(PartitionChart, share=1.3)
    def network(self, size: Size) -> Drawn:
        network, _, places = self.planted
        ring = Arrangement.ring(len(places)).positions
        places = 0.95 * (self.tangle * ring + (1 - self.tangle) * places)
        picture = partition_picture(network, self.partition.colours, places, size=size)
        title = f"{len(places)} people and their {len(network.source) // 2} friendships"
        return Drawn(title, picture, describe=lambda chart: chart.set_names(network.nodes))

    @plot(ScoreChart)
    def score(self, size: Size) -> Drawn:
        """Each move's gain over the start. Once a move is made by hand, only those are shown."""
        if self.start == "search" and not self.moves:
            picture = score_picture(self._snapshots, min(self.stage, len(self._snapshots) - 1))
        else:
            first = max(len(self.moves) - _MOVES_SHOWN, 0)
            history = [self._after(self.moves[:k]) for k in range(first, len(self.moves) + 1)]
            ahead = history[-1:] * (_MOVES_SHOWN + 1 - len(history))
            picture = score_picture(history + ahead, len(history) - 1)
        return Drawn("Log", picture | {"key": {}}, BAYES_KEY)

    @plot(RaceChart)
    def by_count(self, size: Size) -> Drawn:
        """The scores of every cut, from one group to the chosen number."""
        cuts = [self._score(self._cut(pieces)) for pieces in range(1, self.pieces + 1)]
        x, picture, ends = np.arange(1, len(cuts) + 1), {}, []
        for part, colour in BAYES_KEY:
            y = [getattr(cut, f"log_{part}") for cut in cuts]
            picture[colour] = {"x": x, "y": y}
            ends.append(Disc(x[-1], y[-1], 10, colour))
        picture["discs"] = columns(ends)
        limits = (0.5, 16.5), (1.6 * cuts[0].log_posterior, 5)
        return Drawn("Log", picture, BAYES_KEY, lambda chart: chart.frame(*limits, "groups"))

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

    def played(self) -> Changes:
        # Asked once a picture is up, by when the search is in the cache.
        more = self.start == "search" and self.stage + 1 < len(self._snapshots)
        return {"stage": self.stage + 1, "moves": []} if more else {}

    def clicked(self, plot: str, chart: Any, at: Point) -> Changes:
        node = chart.hit(*at) if plot == "network" else None
        return {"moves": [*self.moves, node + 1]} if isinstance(node, int) else {}
