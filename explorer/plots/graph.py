"""The network: an arrow's opacity is its probability, its width the weight, colour the group."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
from bokeh.models import HoverTool, PanTool, Range1d, ResetTool, WheelZoomTool
from bokeh.transform import linear_cmap

from explorer.plots.chart import TEXT, Chart, Columns, Mark, Picture, shorten
from explorer.plots.labels import label_sides

_EXTENT = 1.1
_MOST_ARROWHEADS = 1_200
_MOST_LABELS = 80


class Edges(NamedTuple):
    """Edges to draw, as arrays; `probability` is in [0, 1]."""

    source: np.ndarray
    target: np.ndarray
    probability: np.ndarray
    weight: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> Edges:
        return Edges(*(column[chosen] for column in self))


NO_EDGES = Edges(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0))


def graph_picture(
    names: Sequence[str],
    positions: np.ndarray,
    edges: Edges,
    *,
    haze: Edges = NO_EDGES,
    groups: np.ndarray | None = None,
    certainty: np.ndarray | None = None,
    node: int | None = None,
    edge: tuple[int, int] | None = None,
    size: tuple[float, float] = (520, 520),
    is_point: bool = False,
) -> Picture:
    """What `GraphChart` shows.

    Parameters
    ----------
    positions
        (nodes, 2) within [−1, 1]. Nodes at NaN are left out, and so are their edges.
    haze
        Doubtful pairs, drawn as faint lines behind the arrows.
    groups, certainty
        Each node's colour as a group number (−1 for none), and how solidly it is filled (0 to 1).
    node, edge
        The selection.
    size
        The plot's width and height in pixels, which arrowheads need in order to point true.
    is_point
        Whether the edges are a point estimate, which has no probability to report.
    """
    shown = ~np.isnan(positions[:, 0])
    edges, haze = (e.take(shown[e.source] & shown[e.target]) for e in (edges, haze))
    nodes = np.flatnonzero(shown)
    colour = np.zeros(len(names), np.uint8)
    if groups is not None:
        colour = np.where(groups < 0, 9, groups % 10).astype(np.uint8)
    pixels = np.asarray(size) / (2 * _EXTENT)
    unit = float(np.clip(np.sqrt(size[0] * size[1] / max(len(nodes), 1)) / 85, 0.2, 1.5))

    degree = np.bincount(
        np.r_[edges.source, edges.target], np.tile(edges.probability, 2), len(names)
    )
    diameter = unit * (15 + 13 * np.sqrt(degree / max(degree.max(initial=0), 8)))
    inside = (
        len(nodes) <= _MOST_LABELS
        and unit > 0.55
        and all(len(names[i]) <= 2 for i in nodes.tolist())
    )
    diameter = _compact(np.round(np.maximum(diameter + 3, 18) if inside else diameter - 3 * unit))

    lit = np.zeros(len(edges.source), bool)
    if node is not None:
        lit = (edges.source == node) | (edges.target == node)
    crowding = min(1, (400 / max(len(lit), 1)) ** 0.35)
    alpha = edges.probability * np.where(lit, 1, 0.8 * crowding if node is None else 0.14)
    heaviest = max(float(edges.weight.max(initial=0)), 0.25)
    width = max(unit, 0.35) * (0.5 + 2.3 * edges.weight / heaviest) + lit * 0.7
    style = {"alpha": _compact(alpha), "colour": colour[edges.source]}
    lines, heads = _arrows(positions, edges.source, edges.target, pixels, diameter, unit)
    heads |= {**style, "size": _compact(2.5 * unit + 2 + 1.7 * width)}
    if len(lit) > _MOST_ARROWHEADS:
        heads = {key: column[lit] for key, column in heads.items()}

    chosen = [i for i in (edge or (node,)) if i is not None and shown[i]]
    picked: Columns = {}
    picked_head: Columns = {}
    if edge is not None and len(chosen) == 2:
        ends = np.array(edge)[:, None]
        picked, picked_head = _arrows(positions, ends[0], ends[1], pixels, diameter, unit)

    hubs = nodes if len(nodes) <= _MOST_LABELS and unit > 0.6 else nodes[:0]
    named = np.union1d(hubs, chosen).astype(int)
    words = [shorten(names[i], 14) for i in named]
    margin = _EXTENT - 3.3 * np.array([len(word) for word in words]) / pixels[0]
    label = {
        "x": _compact(np.clip(positions[named, 0], -margin, margin)),
        "y": _compact(positions[named, 1]),
        "text": words,
        "lift": np.zeros(len(named)) if inside else diameter[named] / 2 + 7,
    }
    if not inside:
        places = np.column_stack([label["x"], label["y"]]) * pixels
        lift = np.asarray(label["lift"])
        label["lift"] = lift * label_sides(places, lift, words)
    fill = np.ones(len(names)) if certainty is None else certainty
    return {
        "haze": {**_segments(positions[haze.source], positions[haze.target]), "alpha": _fog(haze)},
        "edges": {
            **lines,
            **style,
            "width": _compact(width),
            "source": edges.source.astype(np.int32),
            "target": edges.target.astype(np.int32),
            "probability": _compact(edges.probability * (np.nan if is_point else 1)),
            "weight": _compact(edges.weight),
        },
        "heads": heads,
        "picked": picked,
        "picked_head": picked_head,
        "backs": {**_points(positions, nodes), "size": diameter[nodes] + 2 * unit},
        "nodes": {
            **_points(positions, nodes),
            "size": diameter[nodes],
            "colour": colour[nodes],
            "fill": _compact(fill[nodes]),
            "node": nodes.astype(np.int32),
            "links": _compact(degree[nodes]),
        },
        "rings": {**_points(positions, chosen), "size": diameter[chosen] + 7},
        "inner_labels": label if inside else {},
        "labels": {} if inside else label,
    }


def _compact(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)


def _fog(haze: Edges) -> np.ndarray:
    return _compact(np.minimum(1.6 * haze.probability, 0.12 + 0.6 * haze.probability))


def _points(positions: np.ndarray, nodes: Any) -> Columns:
    return {"x": _compact(positions[nodes, 0]), "y": _compact(positions[nodes, 1])}


def _segments(start: np.ndarray, end: np.ndarray) -> Columns:
    return dict(zip(("x0", "y0", "x1", "y1"), map(_compact, (*start.T, *end.T)), strict=True))


def _arrows(
    positions: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    pixels: np.ndarray,
    diameter: np.ndarray,
    unit: float,
) -> tuple[Columns, Columns]:
    """Shafts and heads, worked out in pixels. Each keeps to its right, so both directions show."""
    start, end = positions[source] * pixels, positions[target] * pixels
    length = np.maximum(np.hypot(*(end - start).T), 1e-6)[:, None]
    along = (end - start) / length
    aside = 2.4 * unit * along[:, ::-1] * [1, -1]
    back = np.minimum(diameter[target, None] / 2 + 6 * unit + 0.12 * length, 0.45 * length)
    head = _points((end + aside - along * back) / pixels, slice(None))
    head["angle"] = _compact(np.arctan2(along[:, 1], along[:, 0]) - np.pi / 2)
    return _segments((start + aside) / pixels, (end + aside) / pixels), head


class GraphChart(Chart):
    """Shows `graph_picture`s. `set_names` says what hovers call the nodes."""

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        colour = linear_cmap("colour", theme.groups, -0.5, len(theme.groups) - 0.5)
        head = {"marker": "triangle", "angle": "angle", "line_color": None}
        text = {**TEXT, "text_align": "center", "y_offset": "lift"}
        backing = {"background_fill_color": theme.surface, "background_fill_alpha": 0.6}
        return {
            "haze": Mark(
                hv.Segments, {"line_color": theme.muted, "line_alpha": "alpha"}, ("alpha",)
            ),
            "edges": Mark(
                hv.Segments,
                {"line_color": colour, "line_alpha": "alpha", "line_width": "width"},
                ("alpha", "colour", "width", "source", "target", "probability", "weight"),
            ),
            "heads": Mark(
                hv.Points,
                {**head, "fill_color": colour, "fill_alpha": "alpha", "size": "size"},
                ("angle", "alpha", "colour", "size"),
            ),
            "picked": Mark(hv.Segments, {"line_color": theme.highlight, "line_width": 3.5}),
            "picked_head": Mark(
                hv.Points, {**head, "fill_color": theme.highlight, "size": 13}, ("angle",)
            ),
            "backs": Mark(
                hv.Points,
                {"fill_color": theme.surface, "line_color": None, "size": "size"},
                ("size",),
            ),
            "nodes": Mark(
                hv.Points,
                {"fill_color": colour, "line_color": colour, "fill_alpha": "fill", "size": "size"},
                ("size", "colour", "fill", "node", "links"),
            ),
            "rings": Mark(
                hv.Points,
                {
                    "fill_color": None,
                    "line_color": theme.highlight,
                    "line_width": 2,
                    "size": "size",
                },
                ("size",),
            ),
            "inner_labels": Mark(
                hv.Labels,
                {**text, "text_color": theme.surface, "text_font_style": "bold"},
                ("lift",),
            ),
            "labels": Mark(hv.Labels, {**text, **backing, "text_color": theme.ink}, ("lift",)),
        }

    def decorate(self, figure: Any) -> None:
        figure.axis.visible = False
        figure.grid.visible = False
        figure.x_range, figure.y_range = Range1d(-_EXTENT, _EXTENT), Range1d(-_EXTENT, _EXTENT)
        name = self.name_lookup("return names.data.name[value]")
        pair = [("edge", "@source{name} → @target{name}")]
        on_edges = HoverTool(
            renderers=[self.renderers["edges"]],
            tooltips=[*pair, ("probability", "@probability{0.000}"), ("weight", "@weight{0.000}")],
            formatters={"@source": name, "@target": name},
            line_policy="interp",
            limit=1,
            visible=False,
        )
        on_nodes = HoverTool(
            renderers=[self.renderers["nodes"]],
            tooltips=[("node", "@node{name}"), ("arrows in and out", "@links{0.0}")],
            formatters={"@node": name},
            attachment="above",
            limit=1,
            visible=False,
        )
        zoom = WheelZoomTool()
        figure.add_tools(PanTool(), zoom, ResetTool(), on_edges, on_nodes)
        figure.toolbar.active_scroll = zoom

    def unzoom(self) -> None:
        for axis in (self.figure.x_range, self.figure.y_range):
            axis.update(start=-_EXTENT, end=_EXTENT)

    def size(self) -> tuple[float, float]:
        """The plot's size in pixels, as `graph_picture` takes it."""
        return self.pixels((520, 520))

    def hit(self, x: float, y: float) -> int | tuple[int, int] | None:
        """The node, or else the edge, under a click at these data coordinates."""
        ranges = self.figure.x_range, self.figure.y_range
        scale = np.array(self.size()) / [axis.end - axis.start for axis in ranges]

        def offsets(columns: Columns, keys: tuple[str, str]) -> np.ndarray:
            return (np.column_stack([columns[key] for key in keys]) - [x, y]) * scale

        nodes, edges = self.picture["nodes"], self.picture["edges"]
        radius = self.theme.scale * np.asarray(nodes["size"]) / 2
        gap = np.hypot(*offsets(nodes, ("x", "y")).T) - radius
        if gap.min(initial=np.inf) <= 3:
            return int(nodes["node"][gap.argmin()])
        start = offsets(edges, ("x0", "y0"))
        span = offsets(edges, ("x1", "y1")) - start
        share = np.clip(-(start * span).sum(1) / ((span * span).sum(1) + 1e-12), 0, 1)
        gap = np.hypot(*(start + share[:, None] * span).T)
        if gap.min(initial=np.inf) <= 6:
            return int(edges["source"][gap.argmin()]), int(edges["target"][gap.argmin()])
        return None
