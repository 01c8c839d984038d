"""One edge, from Ann to Bo, as trials arrive."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import param

from explorer.app.lessons.widget import Changes, Drawn, Size, Widget, button, figure, plot
from explorer.app.lessons.widgets.village import inspected
from explorer.data import Cascades
from explorer.inference import Run, Settings
from explorer.inference.inspection import Edge
from explorer.plots.curves import WeightChart
from explorer.plots.teaching.sketch import Disc, SketchChart, Word, columns

_MOST = 100
_ROW = 50
_LUCK = np.random.default_rng(7).random(_MOST)
_LOOKS = {True: ("warm", "warm"), False: ("surface", "muted")}
_SURE = 0.999  # the highest density that the sparse prior takes


class OneEdge(Widget):
    """Each trial is a cascade that Ann starts. The simulated ones come first, then the outcomes."""

    key = "one-edge"
    pace = 0.12
    stacked = True

    outcomes = param.List([], bounds=(0, _MOST), precedence=-1, doc="1 where Bo follows, or 0.")
    trials = param.Integer(0, bounds=(0, _MOST), label="Trials")
    truth = param.Number(0.3, bounds=(0, 1), step=0.05, label="True weight")
    a = param.Integer(1, bounds=(1, 40), label="Prior successes a")
    b = param.Integer(1, bounds=(1, 40), label="Prior failures b")
    exists = param.Number(1.0, bounds=(0.05, 1), step=0.05, label="Prior chance of an edge")

    @property
    def _followed(self) -> list[bool]:
        return [*(_LUCK[: self.trials] < self.truth), *map(bool, self.outcomes)]

    @cached_property
    def edge(self) -> Edge:
        followed = self._followed
        events = [(k, "Ann", 0) for k in range(len(followed) + 1)]  # a last one, never seen
        events += [(k, "Bo", 1) for k in np.flatnonzero(followed).tolist()]
        beta = {"prior.shape": self.a, "prior.mean": self.a / (self.a + self.b)}
        options = {"model": "ic", "prior.density": min(self.exists, _SURE), **beta}
        cascades = Cascades.from_events(events, ["Ann", "Bo"])
        return Run(cascades, Settings.from_options(options), len(followed)).finish().edge(0, 1)

    @plot(WeightChart, share=3.6)
    def curves(self, size: Size) -> Drawn:
        truth = self.truth if self.trials else None
        return inspected(
            "Ann → Bo, each curve scaled to its peak", self.edge, truth, self.exists < 1
        )

    @plot(SketchChart)
    def tally(self, size: Size) -> Drawn:
        followed = self._followed
        across = 20 if len(followed) <= 20 and not self.trials else _ROW
        rows = max(-(-len(followed) // across), 1 if across < _ROW else 2)
        diameter = min(0.8 * size[0] / across, 0.6 * size[1] / rows)
        discs = [
            Disc(k % across, -(k // across), diameter, *_LOOKS[bool(hit)])
            for k, hit in enumerate(followed)
        ]
        words = [] if discs else [Word((across - 1) / 2, (1 - rows) / 2, "No trials yet")]
        picture = {"discs": columns(discs), "words": columns(words)}
        limits = (-0.6, across - 0.4), (0.4 - rows, 0.6)
        key = ((f"Bo followed in {sum(followed)} of {len(followed)}", "warm"),)
        return Drawn("Ann posts", picture, key, lambda chart: chart.frame(*limits))

    @button("Bo follows")
    def follow(self) -> Changes:
        return {"outcomes": [*self.outcomes, 1][:_MOST]}

    @button("Bo does not")
    def ignore(self) -> Changes:
        return {"outcomes": [*self.outcomes, 0][:_MOST]}

    @figure("posterior mean")
    def mean(self) -> str:
        return f"{self.edge.weight:.2f}"

    @figure("90% interval")
    def interval(self) -> str:
        return f"{self.edge.low:.2f}–{self.edge.high:.2f}"

    @figure("its width")
    def width(self) -> str:
        return f"{self.edge.high - self.edge.low:.2f}"

    @figure("probability of an edge")
    def probability(self) -> str:
        return f"{self.edge.probability if self.exists < 1 else 1:.0%}"

    def played(self) -> Changes:
        return self.counted_up("trials")
