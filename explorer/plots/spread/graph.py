"""The network with its nodes shaded by a value, and a cascade's arrows on top."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import holoviews as hv
import numpy as np
from bokeh.models import CustomJSHover, HoverTool
from bokeh.transform import linear_cmap

from explorer.plots.chart import Mark, Picture
from explorer.plots.graph import NO_EDGES, Edges, GraphChart, graph_picture
from explorer.plots.heatmap import Scale, add_colour_bar
from explorer.plots.theme import LIGHT, Theme

_MOST_EDGES, _EDGES_A_NODE = 2000, 7
_BAR_WIDTH = 80  # pixels that the colour bar takes from the graph
_FAINTEST = 0.12  # of a palette: a node with a value never looks like one without


def shaded_picture(
    names: Sequence[str],
    positions: np.ndarray,
    edges: Edges,
    values: np.ndarray,
    scale: Scale,
    *,
    ringed: Sequence[int] | np.ndarray = (),
    past: Edges = NO_EDGES,
    latest: Edges = NO_EDGES,
    quiet: float = 0.55,
    size: tuple[float, float] = (520, 520),
) -> Picture:
    """What `ShadedGraph` shows.

    Parameters
    ----------
    edges, quiet
        The network, strongest first, and the share of its usual opacity that it is drawn with.
    values
        By node; NaN leaves a node empty.
    past, latest
        Who activated whom, before this step and in it. Opacity and width are the probability.
    """
    shown = ~np.isnan(positions[:, 0])
    edges = edges.take(shown[edges.source] & shown[edges.target])
    edges = edges.take(slice(min(_MOST_EDGES, _EDGES_A_NODE * shown.sum())))
    picture = graph_picture(names, positions, edges, groups=np.full(len(names), -1), size=size)
    for mark in ("edges", "heads"):
        picture[mark]["alpha"] = quiet * picture[mark]["alpha"]
    nodes = picture["nodes"]
    value = np.asarray(values, np.float32)[nodes["node"]]
    share = np.clip((value - scale.low) / (scale.high - scale.low or 1), 0, 1)
    nodes |= {"value": value, "shade": np.nan_to_num(_FAINTEST + (1 - _FAINTEST) * share)}
    labels = picture["inner_labels"]
    for mark, rows in (
        ("inner_labels", nodes["shade"] > 0.5),
        ("faint_labels", nodes["shade"] <= 0.5),
    ):
        picture[mark] = {key: np.asarray(column)[rows] for key, column in labels.items()}
        if labels:
            picture[mark]["text"] = picture[mark]["text"].tolist()
    chosen = np.isin(nodes["node"], ringed)
    picture["rings"] = {key: nodes[key][chosen] for key in ("x", "y")}
    picture["rings"]["size"] = nodes["size"][chosen] + 7
    for mark, arrows in (("past", past), ("latest", latest)):
        arrows = arrows.take(np.argsort(-arrows.probability)[: _MOST_EDGES // 2])
        drawn = graph_picture(names, positions, arrows, size=size)
        alpha = np.sqrt(drawn["edges"]["probability"])
        picture[mark] = drawn["edges"] | {"alpha": alpha}
        picture[f"{mark}_heads"] = drawn["heads"] | {"alpha": alpha}
    return picture


class ShadedGraph(GraphChart):
    """Shows `shaded_picture`s; set `scale` to the one that they were made with."""

    def __init__(self, theme: Theme = LIGHT) -> None:
        self.scale = Scale("")
        self._described: tuple[Scale, Theme] | None = None
        super().__init__(theme)

    def marks(self) -> dict[str, Mark]:
        theme, plain = self.theme, super().marks()
        marks = {name: plain.pop(name) for name in ("haze", "edges", "heads")}
        for name, colour in (("past", theme.accent), ("latest", theme.highlight)):
            shaft, head = marks["edges"], marks["heads"]
            marks[name] = replace(shaft, style=shaft.style | {"line_color": colour})
            marks[f"{name}_heads"] = replace(head, style=head.style | {"fill_color": colour})
        nodes, inner = plain["nodes"], plain["inner_labels"]
        fill = linear_cmap("shade", getattr(theme, self.scale.palette), 0, 1)
        style = {"fill_color": fill, "line_color": theme.muted, "line_alpha": 0.6, "size": "size"}
        plain["nodes"] = Mark(hv.Points, style, (*nodes.columns, "value", "shade"))
        plain["faint_labels"] = replace(inner, style=inner.style | {"text_color": theme.ink})
        return marks | plain

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        on_edges, self._hover = (tool for tool in figure.tools if isinstance(tool, HoverTool))
        known = "return isNaN(value) ? '–' : String(Number(value.toPrecision(3)))"
        self._hover.formatters = {**self._hover.formatters, "@value": CustomJSHover(code=known)}
        # Explore describes the edges; here their tooltips would cover the nodes' own.
        figure.tools = [tool for tool in figure.tools if tool is not on_edges]
        self._bar = add_colour_bar(figure, self.theme)
        figure.min_border_right = _BAR_WIDTH  # or nodes would move with the length of its labels
        self._described = None

    def size(self) -> tuple[float, float]:
        width, height = super().size()
        return max(width - _BAR_WIDTH, 20), height

    def refresh(self, figure: Any) -> None:
        scale, theme = self.scale, self.theme
        if self._described == (scale, theme):
            return
        self._described = scale, theme
        palette = getattr(theme, scale.palette)
        self.renderers["nodes"].glyph.fill_color.transform.palette = palette
        used = palette[round(_FAINTEST * len(palette)) :]
        self._bar.color_mapper.update(palette=used, low=scale.low, high=scale.high)
        self._bar.update(
            title=scale.label, title_text_color=theme.muted, major_label_text_color=theme.muted
        )
        self._hover.tooltips = [("node", "@node{name}"), (scale.label, "@value{known}")]
