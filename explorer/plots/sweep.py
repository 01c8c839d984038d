"""What a sweep of one prior parameter does to the evidence, the network and one edge."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import holoviews as hv
import numpy as np
from bokeh.core.properties import value
from bokeh.models import (
    BasicTicker,
    CrosshairTool,
    CustomJSTickFormatter,
    FixedTicker,
    HoverTool,
    NumeralTickFormatter,
)

from explorer.analysis.statements import rounded
from explorer.plots.bands import POWER_OF_TEN, between, log_ticks
from explorer.plots.chart import TEXT, Mark, Picture, shorten
from explorer.plots.curves import CurveChart
from explorer.plots.theme import LIGHT, Theme

if TYPE_CHECKING:
    import pandas as pd

PANELS = {"log_evidence": "log evidence", "edges": "expected edges", "probability": "probability"}
_SNAP = 0.025  # a click within this share of the axis from a fitted value means that value


class SweepChart(CurveChart):
    """One of the `PANELS` of a table from `sweep_prior`."""

    def __init__(self, column: str, theme: Theme = LIGHT) -> None:
        self._column, self._logarithmic = column, False
        self._values = np.zeros(0)
        super().__init__(theme)

    def show_table(self, table: pd.DataFrame) -> None:
        """Show a sweep, with a line at the value in force."""
        self._values = values = table["value"].to_numpy()
        self._logarithmic = bool(values.min() > 0 and values.max() > 60 * values.min())
        x, column = self._place(values), self._column
        y = table[column].to_numpy() if column in table else np.full(len(x), np.nan)
        picture: Picture = {name: {} for name in self.picture}
        low, high = (np.nanmin(y), np.nanmax(y)) if np.isfinite(y).any() else (0.0, 1.0)
        if column == "probability" and column in table:
            low, high = 0.0, max(1.0, table["weight_high"].max())
            picture["interval"] = between(
                x, table["weight_low"].to_numpy(), table["weight_high"].to_numpy()
            )
            picture["weight"] = {"x": x, "y": table["weight"].to_numpy()}
        low = 0.0 if column == "edges" else low
        span, width = (high - low) or 1.0, (x.max() - x.min()) or 1.0
        self.x_limits = x.min() - 0.03 * width, x.max() + 0.03 * width
        self.y_limits = low - 0.07 * span, high + 0.27 * span
        top = {"y": [high + 0.18 * span]}
        words = PANELS[column] + ("" if np.isfinite(y).any() else ": unknown under these settings")
        if column == "log_evidence" and np.isfinite(y).any():
            best = int(np.nanargmax(y))
            picture["best"] = {"x": x[best : best + 1], "y": y[best : best + 1]}
            words += f", highest at {values[best]:.3g}"
        if picture["weight"]:
            words = " → ".join(shorten(name, 7) for name in table.attrs["edge"]) + f": {words}"
            picture["weight_key"] = {**top, "x": [x.max()], "text": ["weight, 90%"]}
        now = [float(self._place(np.array(table.attrs["current"])))]
        picture["now"] = {"x0": now, "x1": now, "y0": [low - span], "y1": [high + 0.06 * span]}
        picture["line"] = {"x": x, "y": y}
        picture["fits"] = {
            "x": x,
            "y": y,
            "value": values,
            "fill": 1.0 * table["converged"].to_numpy(),
        }
        picture["key"] = {**top, "x": [x.min()], "text": [words]}
        self.show(picture)

    def value_at(self, x: float) -> float:
        """The parameter's value under a click, within the range that was swept."""
        places = self._place(self._values)
        if np.abs(places - x).min() <= _SNAP * np.ptp(places):
            return float(self._values[np.abs(places - x).argmin()])
        x = float(np.clip(x, places.min(), places.max()))
        return rounded(10**x if self._logarithmic else x)

    def _place(self, values: np.ndarray) -> np.ndarray:
        return np.log10(np.maximum(values, 1e-300)) if self._logarithmic else values

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        key = {**TEXT, "text_font_style": "bold"}
        ring = {"fill_color": None, "line_color": theme.good, "line_width": 2, "size": value(14)}
        dot = {
            "fill_color": theme.accent,
            "fill_alpha": "fill",
            "line_color": theme.accent,
            "size": value(6),
        }
        return {
            "interval": Mark(
                hv.Area, {"fill_color": theme.warm, "fill_alpha": 0.15, "line_color": None}
            ),
            "weight": Mark(hv.Curve, {"line_color": theme.warm, "line_width": 1.6}),
            "now": Mark(
                hv.Segments, {"line_color": theme.highlight, "line_width": 1.5, "line_dash": [4, 3]}
            ),
            "line": Mark(hv.Curve, {"line_color": theme.accent, "line_width": 2.2}),
            "fits": Mark(hv.Points, dot, ("value", "fill")),
            "best": Mark(hv.Points, ring),
            "key": Mark(hv.Labels, {**key, "text_color": theme.accent, "text_align": "left"}),
            "weight_key": Mark(hv.Labels, {**key, "text_color": theme.warm, "text_align": "right"}),
        }

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        self._formats = figure.xaxis[0].formatter, CustomJSTickFormatter(code=POWER_OF_TEN)
        self._tickers = BasicTicker(desired_num_ticks=5, num_minor_ticks=0), FixedTicker()
        figure.min_border_left = 58  # so that the three panels line up
        figure.yaxis[0].update(visible=True, formatter=NumeralTickFormatter(format="0,0.[00]"))
        figure.yaxis.ticker.desired_num_ticks = 4
        figure.ygrid[0].update(visible=True, grid_line_color=self.theme.muted, grid_line_alpha=0.15)
        tooltips = [("at", "@value{0.[000000]}"), (PANELS[self._column], "@y{0,0.[00]}")]
        figure.add_tools(
            HoverTool(
                renderers=[self.renderers["fits"]], tooltips=tooltips, mode="vline", visible=False
            ),
            CrosshairTool(dimensions="height", line_color=self.theme.muted, visible=False),
        )

    def refresh(self, figure: Any) -> None:
        if self._logarithmic:
            self._tickers[1].ticks = log_ticks(*self.x_limits, most=6)
        figure.xaxis[0].update(
            ticker=self._tickers[self._logarithmic], formatter=self._formats[self._logarithmic]
        )
        super().refresh(figure)
