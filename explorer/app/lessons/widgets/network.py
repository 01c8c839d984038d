"""A hidden network of eight people, inferred as their cascades arrive."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

import numpy as np
import param

from explorer.analysis.experiments import World
from explorer.analysis.sources import doubt
from explorer.app.lessons.widget import Changes, Drawn, Point, Size, Widget, button, figure, plot
from explorer.app.lessons.widgets.cascade import LUCK
from explorer.app.lessons.widgets.village import NAMES, PLACES, SETTINGS, VILLAGE, believed, heatmap
from explorer.data import Cascades
from explorer.inference import Posterior, Run
from explorer.inference.columns import binary_entropy
from explorer.plots.graph import GraphChart
from explorer.plots.teaching.sketch import BoldHeatmapChart

_MOST = 120


@cache
def _cascades() -> Cascades:
    """They start anywhere, but the first is the one that the widget `cascade` opens with."""
    sources = np.r_[0, np.random.default_rng(1).integers(len(NAMES), size=_MOST - 1)]
    return World(VILLAGE, seed=LUCK).cascades(sources)


@lru_cache(maxsize=8)
def _posterior(seen: int) -> Posterior:
    return Run(_cascades(), SETTINGS, seen).finish()


class HiddenNetwork(Widget):
    """A click on a cell or an arrow selects that pair."""

    key = "network"
    pace = 0.2

    cascades = param.Integer(0, bounds=(0, _MOST), label="Cascades seen")
    source = param.Selector(default=None, objects=[None, *NAMES], precedence=-1)
    target = param.Selector(default=None, objects=[None, *NAMES], precedence=-1)

    @property
    def posterior(self) -> Posterior:
        return _posterior(self.cascades)

    @property
    def _pair(self) -> tuple[int, int] | None:
        ends = self.source, self.target
        return None if None in ends else (NAMES.index(ends[0]), NAMES.index(ends[1]))

    @plot(GraphChart)
    def network(self, size: Size) -> Drawn:
        return believed("Edges", self.posterior, PLACES, size, edge=self._pair)

    @plot(BoldHeatmapChart)
    def probability(self, size: Size) -> Drawn:
        return heatmap("Probability of each edge", self.posterior, "probability", edge=self._pair)

    @plot(BoldHeatmapChart)
    def entropy(self, size: Size) -> Drawn:
        return heatmap("Entropy, in bits", self.posterior, "uncertainty", edge=self._pair)

    @button("One more")
    def one_more(self) -> Changes:
        return self.counted_up("cascades")

    @figure("true edges found")
    def found(self) -> str:
        likely = self.posterior.layer("probability")[VILLAGE.source, VILLAGE.target] >= 0.5
        return f"{likely.sum()} of {len(likely)}"

    @figure("total entropy")
    def bits(self) -> str:
        return f"{doubt(self.posterior).sum():.1f} bits"

    @figure("selected pair")
    def pair(self) -> str:
        if self._pair is None:
            return "none"
        chance = self.posterior.layer("probability")[self._pair]
        return f"{self.source} → {self.target}: {chance:.0%}, {binary_entropy(chance):.2f} bits"

    @figure("selected row")
    def row(self) -> str:
        if self.source is None:
            return "none"
        node = NAMES.index(self.source)
        active = np.sum(self.posterior.problem.cascades.node == node)
        return f"{self.source}: active in {active}, {doubt(self.posterior)[node]:.1f} bits"

    def played(self) -> Changes:
        return self.counted_up("cascades", growth=0.04)

    def clicked(self, plot: str, chart: Any, at: Point) -> Changes:
        pair = chart.hit(*at) if plot == "network" else (int(at[1] // 1), int(at[0] // 1))
        if not isinstance(pair, tuple) or len(set(pair) & set(range(len(NAMES)))) < 2:
            return {}
        return {"source": NAMES[pair[0]], "target": NAMES[pair[1]]}
