"""The weight prior with its spike, and points on the curve that the user can drag."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import holoviews as hv
import numpy as np
from bokeh.core.properties import value
from bokeh.events import Pan, PanEnd, PanStart
from bokeh.models import ColumnDataSource, CustomJS, HoverTool

from explorer.plots.chart import TEXT, Mark, Picture
from explorer.plots.curves import CurveChart, outline
from explorer.priors.drawn import Drawn

if TYPE_CHECKING:
    from explorer.inference import Posterior

_HIGHEST = 1.15  # a point can be lifted above the peak
_BINS = 25
_GRAB = """
const last = points.data.x.length - 1, near = Math.round(cb_obj.x * last)
points.held = near >= 0 && near <= last ? near : null
"""
# The browser moves the point and the curve itself, and reports the heights on release.
_DRAG = """
if (points.held == null) return
const y = Array.from(points.data.y)
y[points.held] = Math.min(Math.max(cb_obj.y, 0), highest)
points.data.y = y
points.change.emit()
sketch.setv({data: {x: Array.from(points.data.x), y}}, {sync: false})
"""
_RELEASE = """
if (points.held != null) released.data = {y: Array.from(points.data.y)}
points.held = null
sketch.setv({data: {x: [], y: []}}, {sync: false})
"""


def editor_picture(posterior: Posterior, draggable: bool = True) -> Picture:
    """What `EditorChart` shows: the prior of an ordinary pair, over the weights that were found."""
    weights, density, spike = posterior.prior_curve()
    reach, prior = float(weights[-1] + weights[0]), posterior.problem.prior
    knots = np.linspace(0, 1, Drawn.param.heights.bounds[1])
    peak = max(density[len(density) // 50 :].max(), density.max() / 3, 1e-300)
    curve = np.minimum(density / peak, 1)
    heights = np.interp(knots, weights, curve)
    if isinstance(prior, Drawn):
        heights = prior.densities() / prior.densities().max()
        knots = np.linspace(0, 1, len(heights))
        curve = np.interp(weights, knots, heights)
    mass = np.cumsum(density) / max(density.sum(), 1e-300)
    middle = (mass >= 0.05) & (np.r_[0, mass[:-1]] <= 0.95)

    columns, borders = posterior.candidates, np.linspace(0, reach, _BINS + 1)
    found = np.histogram(columns.weight[columns.probability >= 0.5], borders)[0]
    bars = {"left": borders[:-1], "right": borders[1:], "bottom": 0 * borders[1:]}
    bar = {"left": [-0.15 * reach], "right": [-0.06 * reach], "bottom": [0], "top": [spike]}
    share = f"{spike:.0%}" if spike < 0.99 else f"{spike:.2%}"
    label = {"x": [-0.105 * reach] * 2, "y": [spike + 0.14, spike + 0.06]}
    return {
        "found": {**bars, "top": 0.6 * found / found.max()} if found.any() else {},
        "filled": outline(weights, curve),
        "middle": outline(weights[middle], curve[middle]) if middle.any() else {},
        "curve": {"x": weights, "y": curve},
        "spike": bar if spike else {},
        "spike_label": {**label, "text": ["no edge", share]} if spike else {},
        "prior_key": {"x": [reach], "y": [1.2], "text": ["prior, with its central 90%"]},
        "found_key": {"x": [reach], "y": [1.11], "text": ["edges found"]} if found.any() else {},
        "points": {"x": knots, "y": heights} if draggable else {},
    }


class EditorChart(CurveChart):
    """Shows `editor_picture`s."""

    x_label = "weight"
    y_limits = (-0.03, 1.27)

    def marks(self) -> dict[str, Mark]:
        theme, plain = self.theme, {"line_color": None}
        key = {**TEXT, "text_align": "right", "text_font_style": "bold"}
        point = {"fill_color": theme.surface, "line_color": theme.accent, "line_width": 2.2}
        return {
            "filled": Mark(hv.Area, {**plain, "fill_color": theme.accent, "fill_alpha": 0.07}),
            "middle": Mark(hv.Area, {**plain, "fill_color": theme.accent, "fill_alpha": 0.14}),
            "found": Mark(
                hv.Rectangles,
                {"fill_color": theme.warm, "fill_alpha": 0.55, "line_color": theme.surface},
            ),
            "curve": Mark(hv.Curve, {"line_color": theme.accent, "line_width": 2.5}),
            "sketch": Mark(hv.Curve, {"line_color": theme.highlight, "line_width": 2.5}),
            "spike": Mark(hv.Rectangles, {**plain, "fill_color": theme.accent, "fill_alpha": 0.7}),
            "spike_label": Mark(hv.Labels, {**TEXT, "text_color": theme.ink}),
            "prior_key": Mark(hv.Labels, {**key, "text_color": theme.accent}),
            "found_key": Mark(hv.Labels, {**key, "text_color": theme.warm}),
            "points": Mark(hv.Points, {**point, "size": value(11)}),
        }

    def refresh(self, figure: Any) -> None:
        reach = next(iter(self.picture["prior_key"]["x"]), 1.0)
        self.x_limits = (-0.19 if self.picture["spike"]["top"] else -0.03) * reach, 1.02 * reach
        figure.xaxis.bounds = 0, reach
        super().refresh(figure)

    def on_drag(self, callback: Callable[[list[float]], object]) -> None:
        """Let the points of the live figure be dragged; `callback` gets all their heights."""
        figure, released = self.figure, ColumnDataSource({"y": []})
        sources = {name: self.renderers[name].data_source for name in ("points", "sketch")}
        args = {**sources, "released": released, "highest": _HIGHEST}
        for event, code in ((PanStart, _GRAB), (Pan, _DRAG), (PanEnd, _RELEASE)):
            figure.js_on_event(event, CustomJS(args=args, code=code))
        points = [self.renderers["points"]]
        figure.add_tools(HoverTool(renderers=points, tooltips="Drag up or down", visible=False))

        def report(_attribute: str, _old: Any, new: Any) -> None:
            heights = [round(float(height), 3) for height in new["y"]]
            self.show({"points": {"x": self.picture["points"]["x"], "y": np.array(heights)}})
            callback(heights)

        released.on_change("data", report)
