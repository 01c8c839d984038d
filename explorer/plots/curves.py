"""Densities of one weight: the prior alone, or prior × likelihood = posterior for an edge."""

from __future__ import annotations

from typing import Any

import holoviews as hv
import numpy as np
from bokeh.models import Range1d

from explorer.plots.chart import TEXT, Chart, Columns, Mark, Picture

_TOP = 1.32


def outline(x: np.ndarray, y: np.ndarray) -> Columns:
    """The columns of an Area mark under a curve."""
    return {"x": np.r_[x[0], x, x[-1]], "y": np.r_[0, y, 0]}


class CurveChart(Chart):
    """A chart with a labelled x axis and no y axis, whose limits its owner sets."""

    x_label = ""
    x_limits = (0.0, 1.0)
    y_limits = (0.0, 1.0)

    def decorate(self, figure: Any) -> None:
        figure.x_range, figure.y_range = Range1d(), Range1d()
        figure.yaxis.visible = figure.grid.visible = False
        figure.xaxis.ticker.desired_num_ticks = 5
        figure.min_border_right = 12

    def refresh(self, figure: Any) -> None:
        figure.xaxis.axis_label = self.x_label or None
        figure.x_range.update(start=self.x_limits[0], end=self.x_limits[1])
        figure.y_range.update(start=self.y_limits[0], end=self.y_limits[1])


def _peaked(density: np.ndarray) -> np.ndarray:
    """Scaled to a peak of one. A pole at either end is cut off, or it would flatten the rest."""
    density = np.nan_to_num(np.asarray(density, float), posinf=0)
    edge = len(density) // 50
    inner = density[edge : len(density) - edge].max(initial=0)
    return np.minimum(density / (min(density.max(), 3 * inner) or density.max() or 1), 1)


def weight_picture(
    weight: np.ndarray,
    *,
    prior: np.ndarray | None = None,
    likelihood: np.ndarray | None = None,
    posterior: np.ndarray | None = None,
    absent: tuple[float | None, float | None] = (None, None),
    interval: tuple[float, float] | None = None,
    estimate: float | None = None,
    truth: float | None = None,
) -> Picture:
    """What `WeightChart` shows. Each curve is scaled to its own peak.

    Parameters
    ----------
    absent
        The prior's and the posterior's chance that there is no edge, drawn as bars left of zero.
    """
    reach = float(weight[-1])
    curves = {"prior": prior, "likelihood": likelihood, "posterior": posterior}
    picture: Picture = {
        name: {} if y is None else {"x": weight, "y": _peaked(y)} for name, y in curves.items()
    }
    front = picture["posterior"] or (picture["prior"] if likelihood is None else {})
    picture["filled"] = front and outline(**front)
    for name, chance, left in zip(("prior_spike", "spike"), absent, (-0.13, -0.075), strict=True):
        sides = {"left": [left * reach], "right": [(left + 0.05) * reach]}
        picture[name] = {} if chance is None else {**sides, "bottom": [0], "top": [chance]}
    spiked = any(chance is not None for chance in absent)
    picture["spike_label"] = {"x": [-0.078 * reach], "y": [1.1], "text": ["none"]} if spiked else {}
    picture["interval"] = {}
    if interval is not None:
        picture["interval"] = {"x0": interval[:1], "x1": interval[1:], "y0": [0.03], "y1": [0.03]}
    picture["estimate"] = {} if estimate is None else {"x": [estimate], "y": [0.03]}
    picture["truth"] = (
        {} if truth is None else {"x0": [truth], "x1": [truth], "y0": [0], "y1": [1.05]}
    )
    keys = [name for name in (*curves, "truth") if picture[name]]
    starts = np.cumsum([0, *(len(key) + 2.5 for key in keys)])
    for name in (*curves, "truth"):
        picture[f"{name}_key"] = {}
    for name, start in zip(keys if len(keys) > 1 else (), starts, strict=False):
        picture[f"{name}_key"] = {"x": [reach * (0.02 + start / 40)], "y": [1.22], "text": [name]}
    return picture


class WeightChart(CurveChart):
    """Shows `weight_picture`s."""

    x_label = "weight"

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        colours = {
            "prior": theme.muted,
            "likelihood": theme.warm,
            "posterior": theme.accent,
            "truth": theme.good,
        }
        bar = {"line_color": None}
        keys = {
            f"{name}_key": Mark(
                hv.Labels,
                {**TEXT, "text_color": colour, "text_align": "left", "text_font_style": "bold"},
            )
            for name, colour in colours.items()
        }
        return {
            "filled": Mark(hv.Area, {**bar, "fill_color": theme.accent, "fill_alpha": 0.16}),
            "prior_spike": Mark(
                hv.Rectangles, {**bar, "fill_color": theme.muted, "fill_alpha": 0.5}
            ),
            "spike": Mark(hv.Rectangles, {**bar, "fill_color": theme.accent}),
            "spike_label": Mark(hv.Labels, {**TEXT, "text_color": theme.muted}),
            "prior": Mark(hv.Curve, {"line_color": theme.muted, "line_width": 1.5}),
            "likelihood": Mark(
                hv.Curve, {"line_color": theme.warm, "line_width": 1.8, "line_dash": [5, 3]}
            ),
            "posterior": Mark(hv.Curve, {"line_color": theme.accent, "line_width": 2.5}),
            "truth": Mark(hv.Segments, {"line_color": theme.good, "line_width": 2}),
            "interval": Mark(hv.Segments, {"line_color": theme.accent, "line_width": 4}),
            "estimate": Mark(
                hv.Points,
                {
                    "fill_color": theme.surface,
                    "line_color": theme.accent,
                    "size": 8,
                    "line_width": 2,
                },
            ),
            **keys,
        }

    def refresh(self, figure: Any) -> None:
        curves = [self.picture[name]["x"] for name in ("prior", "likelihood", "posterior")]
        reach = max((float(x[-1]) for x in curves if len(x)), default=1.0)
        self.x_limits = (-0.16 if self.picture["spike_label"]["x"] else -0.02) * reach, reach
        self.y_limits = 0, _TOP
        figure.xaxis.bounds = 0, reach
        super().refresh(figure)
