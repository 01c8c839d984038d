"""Discs, arrows, boxes and words in the theme's colours: diagrams, tallies and plain curves."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
from bokeh.transform import linear_cmap

from explorer.plots.axes import AxesChart
from explorer.plots.chart import TEXT, Columns, Mark
from explorer.plots.curves import CurveChart
from explorer.plots.heatmap import HeatmapChart
from explorer.plots.theme import Theme

_COLOURS = ("ink", "muted", "accent", "warm", "highlight", "good", "surface", "line")


def colour_of(column: str, theme: Theme) -> Any:
    """The colour that a column from `coded` names."""
    return linear_cmap(column, [getattr(theme, c) for c in _COLOURS], -0.5, len(_COLOURS) - 0.5)


def coded(colours: Iterable[str]) -> np.ndarray:
    return np.array([_COLOURS.index(colour) for colour in colours], np.uint8)


class Disc(NamedTuple):
    x: float
    y: float
    size: float
    fill: str
    rim: str = "surface"


class Word(NamedTuple):
    x: float
    y: float
    text: str
    colour: str = "muted"
    drop: float = 0.0  # pixels, downwards


class Stroke(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float
    colour: str = "muted"


def columns(rows: Sequence[Disc | Word | Stroke]) -> Columns:
    """The columns of the mark "discs", "words" or "strokes"."""
    if not rows:
        return {}
    table = dict(zip(rows[0]._fields, map(list, zip(*rows, strict=True)), strict=True))
    return table | {name: coded(table[name]) for name in table.keys() & {"fill", "rim", "colour"}}


class SketchChart(CurveChart):
    """Has no axes. `frame` says what is in view."""

    def frame(self, x: tuple[float, float], y: tuple[float, float], label: str = "") -> None:
        self.x_limits, self.y_limits, self.x_label = x, y, label

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        colour, fill, rim = (colour_of(name, theme) for name in ("colour", "fill", "rim"))
        head = {"marker": "triangle", "angle": "angle", "size": 10, "line_color": None}
        words = {"text_align": "center", "text_font_size": "1.05em", "y_offset": "drop"}
        return {
            "boxes": Mark(
                hv.Rectangles,
                {"fill_color": theme.page, "line_color": theme.line, "border_radius": 12},
            ),
            "strokes": Mark(hv.Segments, {"line_color": colour, "line_width": 1.6}, ("colour",)),
            "heads": Mark(hv.Points, {**head, "fill_color": theme.muted}, ("angle",)),
            "discs": Mark(
                hv.Points,
                {"fill_color": fill, "line_color": rim, "line_width": 1.6, "size": "size"},
                ("size", "fill", "rim"),
            ),
            "words": Mark(hv.Labels, {**TEXT, **words, "text_color": colour}, ("colour", "drop")),
        }

    def refresh(self, figure: Any) -> None:
        super().refresh(figure)
        figure.xaxis.visible = bool(self.x_label)


class BellChart(SketchChart):
    """A sketch over up to three curves, which are named for their colours."""

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        colours = {name: getattr(theme, name) for name in ("muted", "warm", "accent")}
        wash = {"line_color": None, "fill_alpha": 0.13}
        return {
            **{f"under_{n}": Mark(hv.Area, {**wash, "fill_color": c}) for n, c in colours.items()},
            **{n: Mark(hv.Curve, {"line_color": c, "line_width": 2.4}) for n, c in colours.items()},
            **super().marks(),
        }


class RaceChart(BellChart, AxesChart):
    """Curves whose heights can be read off an axis."""


class BoldHeatmapChart(HeatmapChart):
    """For a few large cells, where the selection must stand out against any colour."""

    def marks(self) -> dict[str, Mark]:
        outline = {"fill_color": None, "line_color": self.theme.ink, "line_width": 3}
        return super().marks() | {"cell": Mark(hv.Rectangles, outline)}
