"""A chart with two labelled axes, and a key along its top."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np
from bokeh.models import HoverTool, NumeralTickFormatter
from bokeh.transform import linear_cmap

from explorer.plots.chart import TEXT, Columns, Mark, restyle
from explorer.plots.curves import CurveChart

_LETTER, _CAPITAL, _SPACE = 5.4, 9.0, 14.0  # pixels


def round_limits(values: Any, headroom: float = 0.04) -> tuple[float, float]:
    """Limits that change seldom, since each change makes the browser lay the axes out again."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    unit = 10 ** np.floor(np.log10(high - low or 1)) / 2
    low, high = unit * np.floor(low / unit), unit * np.ceil(high / unit)
    span = high - low or unit
    return float(low - 0.04 * span), float(high + headroom * span)


def key_columns(words: Sequence[str], x: float, y: float) -> Columns:
    """Words in a row below and right of a point; the k-th takes the key's k-th colour."""
    widths = [
        sum(_CAPITAL if letter.isupper() else _LETTER for letter in word) + _SPACE * bool(word)
        for word in words
    ]
    return {
        "x": [x] * len(words),
        "y": [y] * len(words),
        "text": list(words),
        "shift": 8 + np.cumsum([0, *widths])[:-1],
        "role": np.arange(len(words)),
    }


def key_mark(colours: Sequence[str]) -> Mark:
    colour = linear_cmap("role", list(colours), -0.5, len(colours) - 0.5)
    style = {"text_color": colour, "text_align": "left", "x_offset": "shift", "y_offset": 8}
    return Mark(hv.Labels, {**TEXT, **style}, ("shift", "role"))


def in_pairs(plots: list[hv.Overlay]) -> hv.Layout:
    """Static plots, two to a row."""
    return hv.Layout(plots).cols(2).opts(shared_axes=False, toolbar=None, backend="bokeh")


class AxesChart(CurveChart):
    """Its owner sets the labels and the limits."""

    y_label = ""

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.yaxis.visible = figure.ygrid.visible = True
        figure.yaxis.ticker.desired_num_ticks = 4
        for axis in figure.axis:
            axis.formatter = NumeralTickFormatter(format="0,0.[0000]")

    def refresh(self, figure: Any) -> None:
        super().refresh(figure)
        figure.yaxis.axis_label = self.y_label or None
        restyle(figure.ygrid, grid_line_color=self.theme.muted, grid_line_alpha=0.15)

    def hover(self, mark: str, tooltips: list[tuple[str, str]], **options: Any) -> HoverTool:
        renderers = [self.renderers[mark]]
        return HoverTool(renderers=renderers, tooltips=tooltips, visible=False, limit=1, **options)
