"""The matrix of block densities, with each group's colour along its sides."""

from __future__ import annotations

from typing import Any

import holoviews as hv
import numpy as np
from bokeh.models import HoverTool, Range1d
from bokeh.transform import linear_cmap

from explorer.communities import Partition
from explorer.plots.chart import TEXT, Chart, Mark, Picture
from explorer.plots.communities.partition import GREY, shades

MOST_BLOCKS = 50
_MOST_FIGURES, _MOST_NUMBERED = 7, 14  # groups, for text in the cells and along the sides
_BAND = 0.13


def block_picture(partition: Partition) -> Picture:
    """What `BlockChart` shows: the largest groups, in the order of their lasting numbers."""
    number = partition.colours[np.unique(partition.labels, return_index=True)[1]][:MOST_BLOCKS]
    order = np.argsort(number)
    number, count = number[order], len(order)
    density = partition.densities[np.ix_(order, order)].ravel()
    row, column = np.divmod(np.arange(count**2), count)
    # A lone group is as dense as the whole graph, which is nothing to remark on.
    shade = (density / (density.max() or 1)) ** 0.8 * (0.7 if count > 1 else 0.2)
    gap = 0.03 / count
    start, end = np.arange(count) / count + gap, np.arange(1, count + 1) / count - gap
    middle, outer, inner = (start + end) / 2, np.full(count, -_BAND), np.full(count, -0.015)
    figures = {"x": middle[column], "y": middle[row], "deep": 1 * (shade > 0.5)}
    figures["text"] = np.array([_percent(share) for share in density[: _MOST_FIGURES**2]])
    band = (outer + inner) / 2
    numbers = {"x": np.r_[middle, band], "y": np.r_[band, middle], "text": [*map(str, number)] * 2}
    return {
        "blocks": {
            **{"left": start[column], "right": end[column], "top": start[row], "bottom": end[row]},
            **{"shade": shade, "density": density, "row": number[row], "column": number[column]},
        },
        "sides": {
            **{"left": np.r_[start, outer], "right": np.r_[end, inner]},
            **{"top": np.r_[outer, start], "bottom": np.r_[inner, end]},
            "colour": np.tile(shades(number) if count > 1 else [GREY], 2),
            "group": np.tile(number, 2),
            "size": np.tile(partition.sizes[order], 2),
        },
        "figures": figures if count <= _MOST_FIGURES else {},
        "numbers": numbers if count <= _MOST_NUMBERED else {},
    }


def _percent(share: float) -> str:
    return "100%" if share > 0.995 else f"{100 * share:.2g}%" if share >= 1e-5 else "0"


class BlockChart(Chart):
    """Shows `block_picture`s."""

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        text = {**TEXT, "text_align": "center"}
        group = linear_cmap("colour", theme.groups, -0.5, len(theme.groups) - 0.5)
        return {
            "blocks": Mark(
                hv.Rectangles,
                {"fill_color": linear_cmap("shade", theme.belief, 0, 1), "line_color": None},
                ("shade", "density", "row", "column"),
            ),
            "sides": Mark(
                hv.Rectangles,
                {"fill_color": group, "line_color": None},
                ("colour", "group", "size"),
            ),
            "figures": Mark(
                hv.Labels,
                {**text, "text_color": linear_cmap("deep", [theme.ink, theme.surface], 0, 1)},
                ("deep",),
            ),
            "numbers": Mark(
                hv.Labels, {**text, "text_color": theme.surface, "text_font_style": "bold"}
            ),
        }

    def decorate(self, figure: Any) -> None:
        figure.axis.visible = figure.grid.visible = False
        figure.x_range, figure.y_range = Range1d(-_BAND, 1), Range1d(1, -_BAND)
        tooltips = {
            "blocks": [("groups", "@row → @column"), ("density", "@density{0.0[000]%}")],
            "sides": [("group", "@group"), ("nodes", "@size{0,0}")],
        }
        for mark, rows in tooltips.items():
            renderers = [self.renderers[mark]]
            figure.add_tools(HoverTool(renderers=renderers, tooltips=rows, visible=False))
