"""A known network, coloured by a partition."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import HoverTool

from explorer.data import Network
from explorer.plots.chart import Mark, Picture
from explorer.plots.graph import Edges, GraphChart, graph_picture

MOST_EDGES = 2500
GREY = 9  # the last of a theme's group colours, which is kept for "no group"
_MOST_BACKED = 600  # nodes; smaller marks have no room for a rim


def shades(colours: np.ndarray) -> np.ndarray:
    """Each group number's place among a theme's colours."""
    return colours % GREY


def drawn_edges(network: Network, directed: bool) -> tuple[Edges, int]:
    """The edges to draw, which are a fixed sample of very many, and how many there are in all."""
    source, target = network.source, network.target
    if not directed:
        source, target = np.unique(np.sort([source, target], axis=0), axis=1)
    kept = np.random.default_rng(0).permutation(len(source))[:MOST_EDGES]
    ones = np.ones(len(kept))
    return Edges(source[kept], target[kept], ones, 0.15 * ones), len(source)


def partition_picture(
    network: Network,
    colours: np.ndarray,
    positions: np.ndarray,
    *,
    directed: bool = False,
    size: tuple[float, float] = (520, 520),
    edges: Edges | None = None,
    names: Sequence[str] | None = None,
) -> Picture:
    """What `PartitionChart` shows. Edges between groups are grey, and so is a lone group.

    Parameters
    ----------
    colours, positions
        Each node's group number, and its place within [−1, 1].
    edges
        From `drawn_edges`, to save choosing them again for each frame.
    """
    edges = edges or drawn_edges(network, directed)[0]
    divided = np.ptp(colours) > 0
    groups = shades(colours) if divided else np.full(len(colours), -1)
    picture = graph_picture(names or network.nodes, positions, edges, groups=groups, size=size)
    inside = (colours[edges.source] == colours[edges.target]) & divided
    lines = picture["edges"]
    lines["colour"] = np.where(inside, lines["colour"], GREY).astype(np.uint8)
    lines["alpha"] = lines["alpha"] * np.where(inside, 0.9, 0.5).astype(np.float32)
    if directed and len(picture["heads"]["x"]):
        picture["heads"] |= {"colour": lines["colour"], "alpha": lines["alpha"]}
    else:
        picture["heads"] = {}
    picture["nodes"]["group"] = colours.astype(np.int32)
    if len(colours) > _MOST_BACKED:
        picture["backs"] = {}
        picture["nodes"]["size"] = picture["nodes"]["size"] * np.float32(0.7)
    return {name: picture[name] for name in PartitionChart.SHOWN}


class PartitionChart(GraphChart):
    """Shows `partition_picture`s. `set_names` says what hovers call the nodes."""

    SHOWN = ("edges", "heads", "backs", "nodes", "inner_labels", "labels")

    def marks(self) -> dict[str, Mark]:
        marks = super().marks()
        nodes = marks["nodes"]
        style = nodes.style | {"line_color": None}
        marks["nodes"] = Mark(nodes.element, style, (*nodes.columns, "group"))
        return {name: marks[name] for name in self.SHOWN}

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        for hover in figure.select(type=HoverTool):
            if hover.renderers == [self.renderers["nodes"]]:
                hover.tooltips = [("node", "@node{name}"), ("group", "@group")]
            else:
                figure.remove_tools(hover)
