"""A value for every ordered pair: sources down the side, targets along the top."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
from bokeh.models import (
    AllLabels,
    BasicTicker,
    ColorBar,
    CrosshairTool,
    CustomJSHover,
    CustomJSTickFormatter,
    FixedTicker,
    HoverTool,
    LinearColorMapper,
    PanTool,
    Range1d,
    Span,
    WheelZoomTool,
)

from explorer.plots.chart import Chart, Mark, Picture, pin
from explorer.plots.theme import FONT, LIGHT, Theme

# The most cells along a side; beyond it each cell holds the largest of several pairs.
CELLS = 200
_LEVELS = 65_535
_SMALLEST_FONT = 7
_LABEL_LENGTH = 11


class Scale(NamedTuple):
    """What the colours mean. `palette` names a scale of `Theme`."""

    label: str
    palette: str = "belief"
    low: float = 0.0
    high: float = 1.0


class Window(NamedTuple):
    """The rows and columns in view, as positions in the order; the ends are exclusive."""

    top: int
    bottom: int
    left: int
    right: int

    @property
    def pooled(self) -> bool:
        return max(self.bottom - self.top, self.right - self.left) > CELLS


def heatmap_picture(
    values: np.ndarray,
    scale: Scale,
    order: np.ndarray,
    *,
    window: Window | None = None,
    groups: np.ndarray | None = None,
    node: int | None = None,
    edge: tuple[int, int] | None = None,
) -> Picture:
    """What `HeatmapChart` shows.

    Parameters
    ----------
    values
        [source, target] for the window, already in order and pooled if need be. NaN is blank.
    order
        The node at each position along both axes.
    groups
        Each node's group; boundaries are drawn where it changes along the order.
    node, edge
        The selection, as node indices.
    """
    count = len(order)
    top, bottom, left, right = window or Window(0, count, 0, count)
    share = (np.nan_to_num(values) - scale.low) / (scale.high - scale.low)
    image = np.rint(np.clip(share, 0, 1) * _LEVELS).astype(np.uint16)
    cuts = np.zeros(0) if groups is None else np.flatnonzero(np.diff(groups[order])) + 1.0
    near, far = np.zeros(len(cuts)), np.full(len(cuts), count)
    bands = cell = {}
    if edge is not None or node is not None:
        row, column = (int(np.flatnonzero(order == i)[0]) for i in edge or (node, node))
        bands = {
            "left": [0, column],
            "right": [count, column + 1],
            "top": [row, 0],
            "bottom": [row + 1, count],
        }
        if edge is not None:
            cell = {"left": [column], "right": [column + 1], "top": [row], "bottom": [row + 1]}
    return {
        "cells": {
            "image": [image],
            "x": [left],
            "y": [top],
            "dw": [right - left],
            "dh": [bottom - top],
        },
        "boundaries": {
            "x0": np.r_[cuts, near],
            "y0": np.r_[near, cuts],
            "x1": np.r_[cuts, far],
            "y1": np.r_[far, cuts],
        },
        "bands": bands,
        "cell": cell,
    }


def add_colour_bar(figure: Any, theme: Theme) -> ColorBar:
    """A slim bar at the right of a figure; its owner sets the palette, the range and the ink."""
    bar = ColorBar(
        color_mapper=LinearColorMapper(theme.belief, low=0, high=1),
        ticker=BasicTicker(desired_num_ticks=3),
        width=7,
        padding=5,
        label_standoff=4,
        major_tick_line_color=None,
        major_label_text_font=FONT,
        title_text_font=FONT,
        title_text_font_style="normal",
        background_fill_alpha=0,
    )
    figure.add_layout(bar, "right")
    return bar


class HeatmapChart(Chart):
    """Shows `heatmap_picture`s; `describe` gives it the names and the scale."""

    def __init__(self, theme: Theme = LIGHT) -> None:
        self.scale = Scale("value")
        self._ticks: object = None
        self._described: object = None
        self._count = 0
        super().__init__(theme)

    def describe(self, names: Sequence[str], scale: Scale) -> None:
        """Set the names, in the order of the axes, and what the colours mean."""
        self.set_names(names)
        self.scale = scale

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        band = {"fill_color": theme.highlight, "fill_alpha": 0.13, "line_color": None}
        return {
            "cells": Mark(hv.Image),
            "boundaries": Mark(hv.Segments, {"line_color": theme.muted, "line_alpha": 0.6}),
            "bands": Mark(hv.Rectangles, band),
            "cell": Mark(
                hv.Rectangles, {"fill_color": None, "line_color": theme.highlight, "line_width": 2}
            ),
        }

    def decorate(self, figure: Any) -> None:
        self._ticks, self._described, self._count = None, None, 0
        figure.x_range, figure.y_range = (
            Range1d(0, 1, min_interval=1),
            Range1d(1, 0, min_interval=1),
        )
        figure.grid.visible = False
        pair = self.name_lookup(
            """
            const name = (position) => names.data.name[Math.floor(position)]
            return `${name(special_vars.y)} → ${name(special_vars.x)}`"""
        )
        # A formatter's output is plain text, whereas label overrides would be parsed as TeX.
        label = CustomJSTickFormatter(
            args={"names": pair.args["names"], "most": _LABEL_LENGTH},
            code="""
            const name = names.data.name[Math.floor(tick)] ?? ""
            return name.length > most ? name.slice(0, most - 1) + "…" : name""",
        )
        for axis, title in ((figure.xaxis[0], "to"), (figure.yaxis[0], "from")):
            axis.update(
                ticker=FixedTicker(),
                formatter=label,
                axis_label=title,
                major_tick_out=0,
                major_label_standoff=2,
                major_label_policy=AllLabels(),
            )
        self._value = CustomJSHover(code="return (low + value * step).toFixed(3)")
        self._hover = HoverTool(
            renderers=[self.renderers["cells"]],
            formatters={"$x": pair, "@image": self._value},
            visible=False,
        )
        zoom = WheelZoomTool(maintain_focus=False, zoom_on_axis=False)
        figure.add_tools(PanTool(), zoom, self._hover)
        figure.toolbar.active_scroll = zoom
        self._cells = LinearColorMapper(self.theme.belief, low=0, high=_LEVELS)
        self.renderers["cells"].glyph.color_mapper = self._cells
        self._bar = add_colour_bar(figure, self.theme)

    def view(self, **options: Any) -> hv.Overlay:
        return super().view(xaxis="top", **options)

    def refresh(self, figure: Any) -> None:
        count, scale = len(self._names), self.scale
        if count != self._count:
            self._count = count
            self.zoom(Window(0, count, 0, count))
        cells = self.picture["cells"]
        pooled = bool(cells["image"]) and cells["image"][0].shape != (
            cells["dh"][0],
            cells["dw"][0],
        )
        if self._described != (described := (scale, self.theme, pooled)):
            self._described = described
            palette = getattr(self.theme, scale.palette)
            self._cells.palette = palette
            self._bar.color_mapper.update(palette=palette, low=scale.low, high=scale.high)
            self._bar.major_label_text_color = self.theme.muted
            self._value.args = {"low": scale.low, "step": (scale.high - scale.low) / _LEVELS}
            self._hover.tooltips = [
                ("near" if pooled else "pair", "$x{name}"),
                (f"largest {scale.label}" if pooled else scale.label, "@image{value}"),
            ]
        self._label_axes(figure)

    def zoom(self, window: Window) -> None:
        """Bring a window into view."""
        bounds = (0, max(self._count, 1))  # these go first, or the old ones would clip the new ends
        self._drawn.x_range.update(bounds=bounds, start=window.left, end=max(window.right, 1))
        self._drawn.y_range.update(bounds=bounds, start=max(window.bottom, 1), end=window.top)

    def toggle_zoom(self, row: int, column: int, span: int) -> None:
        """Close in on `span` cells around one; or, if zoomed in already, show everything."""
        whole = Window(0, self._count, 0, self._count)
        top, left = (min(max(at - span // 2, 0), self._count - span) for at in (row, column))
        close = Window(top, top + span, left, left + span)
        self.zoom(close if self.window(self._count) == whole else whole)

    def link(self, other: HeatmapChart) -> None:
        """Share zoom and crosshair with another live heatmap."""
        self.figure.update(x_range=other.figure.x_range, y_range=other.figure.y_range)
        line = {"line_color": self.theme.muted, "line_alpha": 0.6}
        cross = Span(dimension="width", **line), Span(dimension="height", **line)
        for chart in (self, other):
            chart.figure.add_tools(CrosshairTool(overlay=cross, visible=False))

    def on_zoom(self, callback: Callable[[], object]) -> None:
        for axis in (self.figure.x_range, self.figure.y_range):
            for end in ("start", "end"):
                axis.on_change(end, lambda attr, old, new: callback())

    def window(self, count: int) -> Window:
        """The part of a heatmap of `count` nodes that is in view."""
        if self._drawn is None or count != self._count:
            return Window(0, count, 0, count)
        x, y = self._drawn.x_range, self._drawn.y_range
        top, left = np.clip(np.floor([y.end, x.start]), 0, count - 1).astype(int).tolist()
        bottom, right = np.clip(np.ceil([y.start, x.end]), 1, count).astype(int).tolist()
        return Window(top, max(bottom, top + 1), left, max(right, left + 1))

    def _label_axes(self, figure: Any) -> None:
        """Name the rows and columns if all the names fit. A few would mislead about the rest."""
        top, bottom, left, right = self.window(self._count)
        longest = min(max((len(name) for name in self._names[:500]), default=0), _LABEL_LENGTH)
        room = min(np.subtract(self.pixels((460, 420)), (62, 26))) - 5.5 * longest
        font = min(
            int(1.08 * room / max(bottom - top, right - left, 1)), int(12 * self.theme.scale)
        )
        spans = [(left, right), (top, bottom)] if font >= _SMALLEST_FONT else [(0, 0)] * 2
        if (spans, font, longest) != self._ticks:
            self._ticks = (spans, font, longest)
            level = longest * 0.65 * font < room / max(right - left, 1)
            figure.xaxis.major_label_orientation = "horizontal" if level else "vertical"
            for axis, span in zip((*figure.xaxis, *figure.yaxis), spans, strict=True):
                pin(axis, major_label_text_font_size=f"{max(font, _SMALLEST_FONT)}px")
                axis.ticker.ticks = [k + 0.5 for k in range(*span)]
