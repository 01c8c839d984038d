"""The graphical model of network inference, to explore by clicking."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import param

from explorer.app.lessons.widget import Changes, Drawn, Point, Size, Widget, figure, plot
from explorer.plots.teaching.sketch import Disc, SketchChart, Stroke, Word, columns


class Variable(NamedTuple):
    x: float
    y: float
    symbol: str
    role: str
    meaning: str
    parents: tuple[str, ...] = ()


_VARIABLES = {
    "prior": Variable(1.3, 7.3, "μ, σ", "fixed", "what we expect of an edge beforehand"),
    "strength": Variable(
        6.3, 7.3, "θ", "hidden", "how strongly one person sways another", ("prior",)
    ),
    "sources": Variable(1.3, 2.4, "φ", "fixed", "where cascades tend to start"),
    "start": Variable(3.9, 2.4, "X₀", "observed", "who starts the cascade", ("sources",)),
    "first": Variable(6.3, 2.4, "X₁", "observed", "who is active at step 1", ("start", "strength")),
    "second": Variable(
        8.7, 2.4, "X₂", "observed", "who is active at step 2", ("first", "strength")
    ),
}
_LOOKS = {"fixed": "muted", "hidden": "accent", "observed": "warm"}
_PLATES = {"left": [4.7, 2.7], "right": [7.9, 9.9], "bottom": [5.9, 0.3], "top": [9.6, 3.9]}
_SPAN = 10.0


class GraphicalModel(Widget):
    """A click on a variable says what it is, and lights the arrows that lead to it."""

    key = "graphical-model"

    selected = param.Selector(objects=list(_VARIABLES), precedence=-1)

    @plot(SketchChart)
    def diagram(self, size: Size) -> Drawn:
        pixels = np.array(size) / _SPAN
        diameter = 1.7 * min(pixels)
        discs, strokes, heads = [], [], []
        words = [Word(6.3, 9.0, "for each pair i → j"), Word(6.3, 0.8, "for each cascade")]
        for name, variable in _VARIABLES.items():
            x, y, chosen = variable.x, variable.y, name == self.selected
            discs += [Disc(x, y, diameter + 10, "surface", "highlight")] * chosen
            discs.append(Disc(x, y, diameter, _LOOKS[variable.role]))
            words.append(Word(x, y, variable.symbol, "surface"))
            for parent in map(_VARIABLES.__getitem__, variable.parents):
                along = np.array([x - parent.x, y - parent.y]) * pixels
                tip = (x, y) - along / np.hypot(*along) * (diameter / 2 + 12) / pixels
                colour = "highlight" if chosen else "muted"
                strokes.append(Stroke(parent.x, parent.y, tip[0], tip[1], colour))
                heads.append((*tip, np.arctan2(along[1], along[0]) - np.pi / 2))
        picture = {
            "boxes": _PLATES,
            "strokes": columns(strokes),
            "heads": dict(zip(("x", "y", "angle"), np.array(heads).T.copy(), strict=True)),
            "discs": columns(discs),
            "words": columns(words),
        }
        span = 0, _SPAN
        key = tuple(_LOOKS.items())
        return Drawn("How the data come about", picture, key, lambda chart: chart.frame(span, span))

    @figure("selected")
    def meaning(self) -> str:
        variable = _VARIABLES[self.selected]
        return f"{variable.symbol}: {variable.meaning}"

    def clicked(self, plot: str, chart: Any, at: Point) -> Changes:
        gaps = {name: np.hypot(v.x - at[0], v.y - at[1]) for name, v in _VARIABLES.items()}
        return {"selected": min(gaps, key=gaps.__getitem__)} if min(gaps.values()) < 1.2 else {}
