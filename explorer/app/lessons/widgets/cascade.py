"""One cascade on a known network, beside all that an observer would record of it."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import param

from explorer.analysis.experiments import World
from explorer.app.lessons.widget import Changes, Drawn, Point, Size, Widget, figure, plot
from explorer.app.lessons.widgets.village import NAMES, PLACES, VILLAGE, ring_around
from explorer.plots.communities.partition import GREY
from explorer.plots.graph import Edges, GraphChart, graph_picture
from explorer.plots.teaching.sketch import Disc, SketchChart, Word, columns

LUCK = 12  # the first cascade from A reaches B and C together, and then D
_ACTIVE, _IDLE = 1, -1
_ROWS = 7


class OneCascade(Widget):
    """A click on a node starts a new cascade there."""

    key = "cascade"

    source = param.Selector(objects=list(NAMES), precedence=-1)
    repeat = param.Integer(0, bounds=(0, 10**9), precedence=-1, doc="Each number is other luck.")

    @cached_property
    def times(self) -> dict[int, int]:
        """The step at which each node became active, if it did."""
        source = np.array([NAMES.index(self.source)])
        cascade = World(VILLAGE, seed=LUCK + self.repeat).cascades(source)
        return dict(zip(cascade.node.tolist(), cascade.time.astype(int).tolist(), strict=True))

    @plot(GraphChart, share=2.4)
    def network(self, size: Size) -> Drawn:
        groups = np.array([_ACTIVE if k in self.times else _IDLE for k in range(len(NAMES))])
        source = NAMES.index(self.source)
        assert VILLAGE.weight is not None
        edges = Edges(VILLAGE.source, VILLAGE.target, np.ones_like(VILLAGE.weight), VILLAGE.weight)
        picture = graph_picture(NAMES, PLACES, edges, groups=groups, size=size)
        for mark in ("edges", "heads"):
            picture[mark]["colour"] = np.full_like(picture[mark]["colour"], GREY)
        picture["rings"] = ring_around(picture, source)
        key = (("source", "highlight"), ("reached", "warm"))
        return Drawn("What happens", picture, key, lambda chart: chart.set_names(NAMES))

    @plot(SketchChart)
    def record(self, size: Size) -> Drawn:
        discs, words = [], []
        for step in range(max(self.times.values()) + 1):
            words.append(Word(0, -step, f"step {step}"))
            for place, node in enumerate((k for k, t in self.times.items() if t == step), 1):
                discs.append(Disc(place + 0.3, -step, min(28, size[0] / 5.5), "warm"))
                words.append(Word(place + 0.3, -step, NAMES[node], "surface"))
        picture = {"discs": columns(discs), "words": columns(words)}
        limits = (-0.7, 4), (0.5 - max(_ROWS, step + 1), 0.6)
        return Drawn("What we get to see", picture, describe=lambda chart: chart.frame(*limits))

    @figure("people reached")
    def reached(self) -> str:
        return f"{len(self.times)} of {len(NAMES)}"

    def clicked(self, plot: str, chart: Any, at: Point) -> Changes:
        node = chart.hit(*at) if plot == "network" else None
        return {"source": NAMES[node], "repeat": self.repeat + 1} if isinstance(node, int) else {}
