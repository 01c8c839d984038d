"""Shares against a known network: precision by recall, and what was claimed against what holds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import holoviews as hv
import numpy as np

from explorer.plots.axes import AxesChart
from explorer.plots.chart import Mark, Picture
from explorer.plots.curves import outline
from explorer.plots.theme import LIGHT, Theme

if TYPE_CHECKING:
    import pandas as pd

_MOST_POINTS = 400
_UNIT = (-0.03, 1.04)


def precision_recall_picture(table: pd.DataFrame) -> Picture:
    """Steps whose area is the average precision, from `scores.precision_recall`."""
    table = table.drop_duplicates("recall")
    if not len(table):
        return {"under": {}, "curve": {}}
    table = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_POINTS).astype(int))]
    x, y = np.repeat(np.r_[0, table.recall], 2)[1:-1], np.repeat(table.precision.to_numpy(), 2)
    return {"under": outline(x, y), "curve": {"x": x, "y": y}}


class PrecisionRecallChart(AxesChart):
    x_label, y_label = "recall", "precision"
    x_limits = y_limits = _UNIT

    def marks(self) -> dict[str, Mark]:
        accent = self.theme.accent
        return {
            "under": Mark(hv.Area, {"fill_color": accent, "fill_alpha": 0.12, "line_color": None}),
            "curve": Mark(hv.Curve, {"line_color": accent, "line_width": 2.2}),
        }

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.add_tools(self.hover("curve", [("recall", "@x{0.000}"), ("precision", "@y{0.000}")]))


def calibration_picture(table: pd.DataFrame | None) -> Picture:
    """From `scores.reliability` or `scores.interval_coverage`."""
    if table is None:
        return {"ideal": {}, "ranges": {}, "shares": {}}
    names = ("level", "edges") if "level" in table else ("probability", "pairs")
    x, count = (table[name].to_numpy() for name in names)
    low, high = table.low.to_numpy(), table.high.to_numpy()
    return {
        "ideal": {"x": [0, 1], "y": [0, 1]},
        "ranges": {"x0": x, "x1": x, "y0": low, "y1": high},
        "shares": {
            "x": x,
            "y": table.observed.to_numpy(),
            "count": count.astype(float),
            "size": np.minimum(5 + np.sqrt(count), 10),
        },
    }


class CalibrationChart(AxesChart):
    """Claims along the bottom, and how often they held, with 90% error bars."""

    x_limits = y_limits = _UNIT

    def __init__(self, of: str, theme: Theme = LIGHT) -> None:
        self.x_label, self.y_label, self._counted = {
            "reliability": ("probability", "share that are edges", "pairs"),
            "coverage": ("interval's level", "share inside", "true edges"),
        }[of]
        super().__init__(theme)

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        bar = {"line_color": theme.accent, "line_width": 3, "line_alpha": 0.3, "line_cap": "round"}
        dot = {"fill_color": theme.accent, "line_color": theme.surface, "size": "size"}
        return {
            "ideal": Mark(hv.Curve, {"line_color": theme.muted, "line_dash": [4, 4]}),
            "ranges": Mark(hv.Segments, bar),
            "shares": Mark(hv.Points, dot, ("count", "size")),
        }

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        tooltips = [(self.x_label, "@x{0.00}"), (self.y_label, "@y{0.00}")]
        figure.add_tools(self.hover("shares", [*tooltips, (self._counted, "@count{0,0}")]))
