"""A first look at cascades: how large they are, and when they happened."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import holoviews as hv
import numpy as np
from bokeh.models import CustomJSTickFormatter, FixedTicker, HoverTool

from explorer.plots.chart import Mark, Picture, shorten
from explorer.plots.curves import CurveChart

if TYPE_CHECKING:
    from explorer.data import Cascades

_MOST_BARS, _MOST_ROWS, _MOST_DOTS = 50, 40, 100


def size_picture(sizes: np.ndarray, shown: tuple[int, int]) -> Picture:
    """A histogram, with the bars of the shown sizes lit. Past 50 sizes its bins grow in width."""
    top = int(sizes.max())
    edges = np.arange(1, top + 2)
    if top > _MOST_BARS:
        edges = np.unique(np.geomspace(1, top + 1, 30).round().astype(int))
    counts, first, last = np.histogram(sizes, edges - 0.5)[0], edges[:-1], edges[1:] - 1
    place = np.arange(len(counts))
    bars = {"left": place + 0.08, "right": place + 0.92, "bottom": 0 * counts, "top": counts}
    sizes_of = [f"{a:,}" if a == b else f"{a:,}–{b:,}" for a, b in zip(first, last, strict=True)]
    lit = (last >= shown[0]) & (first <= shown[1])
    return {"sizes": bars | {"first": first, "size": sizes_of, "alpha": np.where(lit, 0.9, 0.2)}}


class SizeChart(CurveChart):
    """Shows `size_picture`s."""

    x_label = "nodes reached"

    def marks(self) -> dict[str, Mark]:
        style = {"fill_color": self.theme.accent, "fill_alpha": "alpha", "line_color": None}
        return {"sizes": Mark(hv.Rectangles, style, ("first", "size", "alpha"))}

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.yaxis.update(visible=True, axis_label="cascades")
        figure.yaxis.ticker.update(desired_num_ticks=3, min_interval=1)
        figure.xaxis.ticker = FixedTicker()
        tooltips = [("size", "@size"), ("cascades", "@top{0,0}")]
        figure.add_tools(HoverTool(tooltips=tooltips, mode="vline", visible=False))

    def refresh(self, figure: Any) -> None:
        bars = self.picture["sizes"]
        count = len(bars["top"])
        self.x_limits, self.y_limits = (0, max(count, 1)), (0, 1.05 * max(bars["top"], default=1))
        ticks = {k + 0.5: f"{bars['first'][k]:,}" for k in range(0, count, count // 7 + 1)}
        figure.xaxis.ticker.ticks, figure.xaxis.major_label_overrides = list(ticks), ticks
        super().refresh(figure)


def timeline_picture(cascades: Cascades, chosen: np.ndarray) -> Picture:
    """A row for each of an even sample of the chosen cascades, the earliest at the top."""
    first, last = cascades.time[cascades.start[:-1]], cascades.time[cascades.start[1:] - 1]
    rows = _evenly(chosen[np.lexsort((last[chosen], first[chosen]))], _MOST_ROWS)
    events = [_evenly(np.arange(*cascades.start[c : c + 2]), _MOST_DOTS) for c in rows]
    counts, height = [len(part) for part in events], -np.arange(len(rows))
    dots = np.concatenate([np.empty(0, int), *events])
    return {
        "spans": {"x0": first[rows], "x1": last[rows], "y0": height, "y1": height},
        "events": {
            "x": cascades.time[dots],
            "y": np.repeat(height, counts),
            "cascade": [shorten(cascades.names[c], 40) for c in np.repeat(rows, counts)],
            "node": [shorten(cascades.nodes[node], 40) for node in cascades.node[dots]],
        },
    }


class TimelineChart(CurveChart):
    """Shows `timeline_picture`s."""

    x_label = "time"

    def marks(self) -> dict[str, Mark]:
        dots = {"fill_color": self.theme.warm, "fill_alpha": 0.7, "line_color": None, "size": 3.5}
        return {
            "spans": Mark(hv.Segments, {"line_color": self.theme.muted, "line_alpha": 0.3}),
            "events": Mark(hv.Points, dots, ("cascade", "node")),
        }

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.xaxis.formatter = CustomJSTickFormatter(code="return String(+tick.toPrecision(12))")
        tooltips = [("cascade", "@cascade"), ("node", "@node")]
        dots = [self.renderers["events"]]
        figure.add_tools(HoverTool(renderers=dots, tooltips=tooltips, limit=3, visible=False))

    def refresh(self, figure: Any) -> None:
        spans = self.picture["spans"]
        low, high = float(min(spans["x0"], default=0)), float(max(spans["x1"], default=1))
        margin = 0.02 * (high - low) or 1
        self.x_limits, self.y_limits = (low - margin, high + margin), (-len(spans["x0"]), 1)
        super().refresh(figure)


def _evenly(items: np.ndarray, most: int) -> np.ndarray:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
