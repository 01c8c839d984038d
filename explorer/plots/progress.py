"""One figure of a run, by sweep or by the number of cascades seen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
from bokeh.models import CustomJSTickFormatter, HoverTool

from explorer.plots.chart import Mark, Picture
from explorer.plots.curves import CurveChart, outline
from explorer.plots.theme import LIGHT, Theme

_MOST_POINTS = 300
_LOGARITHMIC = ("change",)
_SHARES = ("average precision",)
_TICK = """
if (logarithmic && !Number.isInteger(tick)) return ""
if (logarithmic) return Math.abs(tick) > 3 ? `1e${tick}` : String(Number(`1e${tick}`))
const digits = Math.max(0, Math.ceil(-Math.log10(Math.abs(ticks[1] - ticks[0]) || 1) - 1e-9))
return tick.toLocaleString("en", {maximumFractionDigits: Math.min(digits, 8)})"""


class Series(NamedTuple):
    """The values `y` of the figure `name`, at places `x` along "sweep" or "cascades"."""

    name: str
    axis: str
    x: Sequence[float]
    y: Sequence[float]

    @property
    def title(self) -> str:
        return f"{self.name[0].upper()}{self.name[1:]} by {self.axis}"


def history_series(history: Sequence[Any]) -> list[Series]:
    """A series for each metric in a run's history."""
    kept = history[:: -max(1, len(history) // _MOST_POINTS)][::-1]
    names = dict.fromkeys(name for progress in kept for name in progress.metrics)
    series = []
    for name in names:
        having = [progress for progress in kept if name in progress.metrics]
        sweeps = [progress.sweep for progress in having]
        series.append(
            Series(name, "sweep", sweeps, [progress.metrics[name] for progress in having])
        )
    return series


def progress_picture(series: Series) -> Picture:
    """What `ProgressChart` shows."""
    x, value = np.asarray(series.x, float), np.asarray(series.y, float)
    x, value = x[np.isfinite(value)], value[np.isfinite(value)]
    y = np.log10(np.maximum(value, 1e-9)) if series.name in _LOGARITHMIC else value
    return {
        "under": outline(x, y) if series.name in _SHARES and len(x) else {},
        "line": {"x": x, "y": y, "value": value},
        "latest": {"x": x[-1:], "y": y[-1:]},
    }


class ProgressChart(CurveChart):
    """Shows `progress_picture`s; `describe` says of what."""

    def __init__(self, theme: Theme = LIGHT) -> None:
        self._name, self._reach = "", 0
        super().__init__(theme)

    def describe(self, series: Series, reach: int = 0) -> None:
        """Label the axes for a series. The x axis runs at least to `reach`."""
        self._name, self._reach = series.name, reach
        self.x_label = "cascades seen" if series.axis == "cascades" else series.axis

    def marks(self) -> dict[str, Mark]:
        accent = self.theme.accent
        return {
            "under": Mark(hv.Area, {"fill_color": accent, "fill_alpha": 0.12, "line_color": None}),
            "line": Mark(hv.Curve, {"line_color": accent, "line_width": 2.2}, ("value",)),
            "latest": Mark(hv.Points, {"fill_color": accent, "line_color": None, "size": 8}),
        }

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.yaxis.visible = True
        figure.yaxis.ticker.desired_num_ticks = 4
        figure.xaxis.ticker.min_interval = 1
        figure.xaxis.formatter = CustomJSTickFormatter(args={"logarithmic": False}, code=_TICK)
        figure.yaxis.formatter = CustomJSTickFormatter(args={"logarithmic": False}, code=_TICK)
        figure.ygrid[0].update(visible=True, grid_line_color=self.theme.muted, grid_line_alpha=0.2)
        tooltips = [("at", "@x{0,0}"), ("value", "@value{0,0.[0000]}")]
        line = [self.renderers["line"]]
        figure.add_tools(HoverTool(renderers=line, tooltips=tooltips, mode="vline", visible=False))

    def refresh(self, figure: Any) -> None:
        x, y = self.picture["line"]["x"], self.picture["line"]["y"]
        # Round limits change seldom, and each change makes the browser lay the axes out again.
        last = max(x[-1] if len(x) else 0, 10)
        end = self._reach or 10 * 1.5 ** np.ceil(np.log(last / 10) / np.log(1.5))
        self.x_limits = 0, float(end) * 1.03
        low, high = (min(y), max(y)) if len(y) else (0, 1)
        logarithmic = self._name in _LOGARITHMIC
        if self._name in _SHARES:
            self.y_limits = 0, 1.05
        else:
            unit = 1 if logarithmic else 10 ** np.floor(np.log10(high - low or 1)) / 2
            self.y_limits = unit * (np.floor(low / unit) - 0.2), unit * (np.ceil(high / unit) + 0.2)
        figure.yaxis.formatter.args = {"logarithmic": logarithmic}
        super().refresh(figure)
