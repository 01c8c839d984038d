"""How large a cascade would be, and how fast each policy learns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import holoviews as hv
import numpy as np
from bokeh.models import CustomJSTickFormatter, FixedTicker, NumeralTickFormatter

from explorer.analysis.sources import POLICIES
from explorer.options import look_up
from explorer.plots.axes import AxesChart, key_columns, key_mark
from explorer.plots.bands import POWER_OF_TEN, between, log_ticks
from explorer.plots.chart import Mark, Picture
from explorer.plots.layers import round_up
from explorer.plots.theme import LIGHT, Theme

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

_MOST_BARS = 50
MEASURES = {"error": "error (log scale)", "uncertainty": "bits in doubt"}


def sizes_picture(sizes: np.ndarray) -> Picture:
    """What `SizeChart` shows: a histogram of cascades' sizes, with their mean."""
    width = -(-int(sizes.max()) // _MOST_BARS)
    share = np.bincount((sizes - 1) // width) / len(sizes)
    first = 1 + width * np.arange(len(share))
    tips = [f"{a}–{a + width - 1}" if width > 1 else str(a) for a in first]
    sides = {"left": first - 0.5 + 0.06 * width, "right": first - 0.5 + 0.94 * width}
    mean = [float(sizes.mean())]
    return {
        "sizes": {**sides, "bottom": 0 * share, "top": share, "tip": tips},
        "mean": {"x0": mean, "x1": mean, "y0": [0], "y1": [1]},
    }


class SizeChart(AxesChart):
    x_label, y_label = "nodes reached, with the start", "chance"

    def marks(self) -> dict[str, Mark]:
        bar = {"fill_color": self.theme.accent, "fill_alpha": 0.8, "line_color": None}
        line = {"line_color": self.theme.ink, "line_dash": [4, 3], "line_width": 1.2}
        return {"sizes": Mark(hv.Rectangles, bar, ("tip",)), "mean": Mark(hv.Segments, line)}

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.xaxis.ticker.min_interval = 1
        figure.yaxis.formatter = NumeralTickFormatter(format="0.[0]%")
        tooltips = [("size", "@tip"), ("chance", "@top{0.0%}")]
        figure.add_tools(self.hover("sizes", tooltips, mode="vline"))

    def refresh(self, figure: Any) -> None:
        bars = self.picture["sizes"]
        self.x_limits = 0, max([*bars["right"], 5]) + 0.5
        self.y_limits = 0, 1.08 * max(bars["top"], default=1)
        super().refresh(figure)


def race_picture(
    table: pd.DataFrame | None, measure: str, own: tuple[ArrayLike, ArrayLike] = ((), ())
) -> Picture:
    """What `RaceChart` shows: each policy's mean and range over seeds, and a run of one's own.

    Parameters
    ----------
    table
        The rows that `explorer.analysis.experiments.race` yields.
    """
    x, y = np.array(own, float)
    picture: Picture = {"own": {"x": x, "y": y}, "latest": {"x": x[-1:], "y": y[-1:]}}
    picture |= {mark: {} for policy in POLICIES for mark in (policy, f"{policy}_band")}
    for policy, rows in () if table is None else table.groupby("policy"):
        curve = rows.groupby("cascades")[measure].agg(["mean", "min", "max"])
        x = curve.index.to_numpy(float)
        picture[policy] = {"x": x, "y": curve["mean"].to_numpy()}
        picture[f"{policy}_band"] = between(x, curve["min"].to_numpy(), curve["max"].to_numpy())
    if measure == "error":
        for part in filter(None, picture.values()):
            part["y"] = np.log10(np.maximum(part["y"], 1e-6))
    return picture


class RaceChart(AxesChart):
    """Shows `race_picture`s. The x axis runs at least to `reach`."""

    x_label, reach = "cascades", 10

    def __init__(self, measure: str, theme: Theme = LIGHT) -> None:
        self.y_label, self._logarithmic = look_up(MEASURES, measure, "measure"), measure == "error"
        super().__init__(theme)

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.xaxis.ticker.min_interval = 1
        if self._logarithmic:
            ticker = figure.ygrid.ticker = FixedTicker()
            figure.yaxis[0].update(
                ticker=ticker, formatter=CustomJSTickFormatter(code=POWER_OF_TEN)
            )

    def refresh(self, figure: Any) -> None:
        super().refresh(figure)
        if self._logarithmic:
            low, high = self.y_limits
            fine = [tick for tick in np.log10([0.1, 0.2, 0.3, 0.5, 0.7, 1]) if tick >= low]
            figure.yaxis.ticker.ticks = fine if -1.1 < low < high < 0.3 else log_ticks(low, high)

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        colours = dict(zip(POLICIES, (theme.accent, theme.warm, theme.muted), strict=True))
        marks = {}
        for policy, colour in reversed(colours.items()):
            band = {"fill_color": colour, "fill_alpha": 0.16, "line_color": None}
            marks[f"{policy}_band"] = Mark(hv.Area, band)
            marks[policy] = Mark(hv.Curve, {"line_color": colour, "line_width": 2.2})
        return marks | {
            "own": Mark(hv.Curve, {"line_color": theme.highlight, "line_width": 2.8}),
            "latest": Mark(
                hv.Points, {"fill_color": theme.highlight, "line_color": None, "size": 9}
            ),
            "key": key_mark([*colours.values(), theme.highlight]),
        }

    def show(self, picture: Picture) -> None:
        x, y = (
            np.concatenate([np.asarray(part.get(axis, ()), float) for part in picture.values()])
            for axis in "xy"
        )
        growths = np.ceil(np.log(x.max(initial=self.reach) / self.reach) / np.log(1.5))
        end = self.reach * 1.5**growths
        self.x_limits = -0.015 * end, 1.02 * end
        self.y_limits = 0, 1.15 * round_up(y.max(initial=0) or 1)
        if self._logarithmic:
            low, high = np.floor(10 * y.min(initial=-0.3)) / 10, np.ceil(10 * y.max(initial=0)) / 10
            self.y_limits = low - 0.02, high + 0.12 * (high - low)
        words = [name * bool(picture[name]) for name in POLICIES]
        words.append("you" * (any(words) and len(picture["own"]["x"]) > 0))
        super().show(
            picture | {"key": key_columns(words, 0.12 * self.x_limits[1], self.y_limits[1])}
        )
