"""Densities of one weight: the prior alone, or prior × likelihood = posterior for an edge."""

from __future__ import annotations

from typing import Any

import holoviews as hv
import numpy as np
from bokeh.models import Range1d
from bokeh.transform import linear_cmap

from explorer.plots.chart import TEXT, Chart, Columns, Mark, Picture

_TOP = 1.35
_ROLES = ("prior", "likelihood", "posterior", "truth")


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
        name: {} if y is None else {"x": weight, "y": _peaked(y).astype(np.float32)}
        for name, y in curves.items()
    }
    front = picture["posterior"] or (picture["prior"] if likelihood is None else {})
    picture["filled"] = front and outline(**front)
    bars = [(k, chance) for k, chance in enumerate(absent) if chance is not None]
    left = reach * np.array([-0.13 + 0.055 * k for k, _ in bars])
    picture["spikes"] = {
        "left": left,
        "right": left + 0.05 * reach,
        "bottom": np.zeros(len(bars)),
        "top": [chance for _, chance in bars],
        "role": [_ROLES.index(("prior", "posterior")[k]) for k, _ in bars],
    }
    picture["interval"] = {}
    if interval is not None:
        picture["interval"] = {"x0": interval[:1], "x1": interval[1:], "y0": [0.05], "y1": [0.05]}
    picture["estimate"] = {} if estimate is None else {"x": [estimate], "y": [0.05]}
    picture["truth"] = (
        {} if truth is None else {"x0": [truth], "x1": [truth], "y0": [0], "y1": [1.05]}
    )
    keys = [name for name in _ROLES if picture[name]]
    starts = np.cumsum([1, *(len(key) + 2.2 for key in keys)]) / 39
    words = [(x * reach, key, _ROLES.index(key)) for x, key in zip(starts, keys, strict=False)]
    words = (words if len(keys) > 1 else []) + [(-0.15 * reach, "none", 0)] * bool(bars)
    # Always as many, because Bokeh throws when a layer of text in several colours gets shorter.
    x, text, role = zip(*words, *[(0.0, "", 0)] * (len(_ROLES) + 1 - len(words)), strict=True)
    picture["words"] = {"x": x, "y": [1.19] * len(x), "text": text, "role": role}
    return picture


class WeightChart(CurveChart):
    """Shows `weight_picture`s."""

    x_label = "weight"

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        role = linear_cmap("role", [theme.muted, theme.warm, theme.accent, theme.good], -0.5, 3.5)
        dot = {"fill_color": theme.surface, "line_color": theme.accent, "size": 8, "line_width": 2}
        dashed = {"line_color": theme.warm, "line_width": 1.8, "line_dash": [5, 3]}
        return {
            "filled": Mark(
                hv.Area, {"line_color": None, "fill_color": theme.accent, "fill_alpha": 0.16}
            ),
            "spikes": Mark(
                hv.Rectangles,
                {"line_color": None, "fill_color": role, "fill_alpha": 0.7},
                ("role",),
            ),
            "prior": Mark(hv.Curve, {"line_color": theme.muted, "line_width": 1.5}),
            "likelihood": Mark(hv.Curve, dashed),
            "posterior": Mark(hv.Curve, {"line_color": theme.accent, "line_width": 2.5}),
            "truth": Mark(hv.Segments, {"line_color": theme.good, "line_width": 2}),
            "interval": Mark(hv.Segments, {"line_color": theme.accent, "line_width": 4}),
            "estimate": Mark(hv.Points, dot),
            "words": Mark(hv.Labels, {**TEXT, "text_color": role, "text_align": "left"}, ("role",)),
        }

    def refresh(self, figure: Any) -> None:
        curves = [self.picture.get(name, {"x": ()})["x"] for name in _ROLES[:3]]
        reach = float(f"{max((x[-1] + x[0] for x in curves if len(x)), default=1):.3g}")
        self.x_limits = (-0.16 if len(self.picture["spikes"]["top"]) else -0.02) * reach, reach
        self.y_limits = 0, _TOP
        figure.xaxis.bounds = 0, reach
        super().refresh(figure)


class PriorChart(WeightChart):
    """A `WeightChart` for a prior alone, which is quicker to build."""

    def marks(self) -> dict[str, Mark]:
        marks = super().marks()
        return {name: marks[name] for name in ("filled", "spikes", "prior", "words")}

    def show(self, picture: Picture) -> None:
        super().show({name: picture[name] for name in self.picture})
