"""Heatmaps and graphs of one thing against another: prior and posterior, or two results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.inference.pairwise import layer_of
from explorer.plots.chart import Picture
from explorer.plots.graph import Edges, graph_picture
from explorer.plots.heatmap import CELLS, Scale, Window
from explorer.plots.layers import layer_values, round_up

if TYPE_CHECKING:
    from explorer.analysis.comparison import Comparison
    from explorer.analysis.prior_layers import PriorLayers

Listed = tuple[np.ndarray, np.ndarray, np.ndarray]  # sources, targets and values

COMPARED = ("probability", "expected_weight", "uncertainty")
_MOST_DENSE = 4_000_000
_MOST_LISTED = 100_000
_FEW_FLIPS, _MOST_FLIPS = 100, 1_200
_ONLY_A, _ONLY_B = 0, 5  # among the theme's groups: the diverging scale's blue and red
# The label, the palette, and the least top of the scale, below which there is nothing to see.
_PRIOR_SCALES = {
    "kl": ("bits", "belief", 1.0),
    "sensitivity": ("moved", "doubt", 0.2),
    "conflict": ("bits", "doubt", 6.0),
}


def prior_layer_values(
    layers: PriorLayers, name: str, order: np.ndarray, window: Window | None = None
) -> tuple[np.ndarray, Scale]:
    """One of `PRIOR_LAYERS` in a window, pooled if it is large, and its scale."""
    values = _pooled(
        lambda sources, targets: layers.layer(name, sources, targets),
        lambda: layers.top(name, _MOST_LISTED),
        order,
        window,
    )
    label, palette, least = _PRIOR_SCALES[name]
    return values, Scale(label, palette, 0, round_up(max(float(values.max(initial=0)), least)))


def compared_layers(comparison: Comparison) -> tuple[str, ...]:
    """The layers that both results have."""
    if comparison.a.is_point or comparison.b.is_point:
        return ("expected_weight",)
    return COMPARED


def comparison_values(
    comparison: Comparison, name: str, order: np.ndarray, window: Window | None = None
) -> list[tuple[np.ndarray, Scale]]:
    """A layer of A and of B on one scale, and B − A."""
    a, b = comparison.a, comparison.b
    sides = [layer_values(result, name, order, window) for result in (a, b)]
    scale = max((scale for _, scale in sides), key=lambda scale: scale.high)

    def listed() -> Listed:
        count = len(a.nodes)
        pairs = (result.strongest(_MOST_LISTED // 2) for result in (a, b))
        keys = np.union1d(*(p.source.astype(np.int64) * count + p.target for p in pairs))
        source, target = np.divmod(keys, count)
        before, after = (
            r.at(lambda columns: layer_of(name, columns), source, target) for r in (a, b)
        )
        return source, target, after - before

    change = _pooled(
        lambda *axes: b.layer(name, *axes) - a.layer(name, *axes), listed, order, window
    )
    reach = round_up(max(float(np.abs(change).max(initial=0)), scale.high / 10))
    difference = Scale(f"{scale.label}, B − A", "diverging", -reach, reach)
    return [*((values, scale) for values, _ in sides), (change, difference)]


def flips_picture(
    comparison: Comparison, names: Sequence[str], positions: np.ndarray, kept: Edges, **options: Any
) -> Picture:
    """A `graph_picture` of the edges that only A has, in blue, and only B, in red, over `kept`."""
    source, target, a, b = comparison.flips
    drawn = np.flatnonzero(~np.isnan(positions[source, 0] + positions[target, 0]))[:_MOST_FLIPS]
    source, target, a, b = source[drawn], target[drawn], a[drawn], b[drawn]
    weights = (
        r.at(lambda columns: columns.weight, source, target) for r in (comparison.a, comparison.b)
    )
    flips = Edges(source, target, np.maximum(a, b), np.where(a > b, *weights))
    haze = kept.take(slice(_MOST_FLIPS))
    haze = haze._replace(probability=np.full(len(haze.source), 0.08))
    picture = graph_picture(
        names, positions, flips, haze=haze, groups=np.full(len(names), -1), **options
    )
    picture["edges"]["colour"] = picture["heads"]["colour"] = np.where(a > b, _ONLY_A, _ONLY_B)
    if len(source) <= _FEW_FLIPS and options.get("node") is None:  # or they would be lost
        picture["edges"]["alpha"] = picture["heads"]["alpha"] = np.ones(len(source))
        picture["edges"]["width"] = np.maximum(picture["edges"]["width"], 1.8)
    return picture


def _pooled(
    dense: Callable[[np.ndarray, np.ndarray], np.ndarray],
    listed: Callable[[], Listed],
    order: np.ndarray,
    window: Window | None,
) -> np.ndarray:
    """Each cell's value that is furthest from zero. A very large view shows the listed pairs."""
    window = window or Window(0, len(order), 0, len(order))
    axes = order[window.top : window.bottom], order[window.left : window.right]
    if not window.pooled:
        return dense(*axes)
    starts = [np.arange(min(CELLS, len(a))) * len(a) // min(CELLS, len(a)) for a in axes]
    if len(axes[0]) * len(axes[1]) <= _MOST_DENSE:
        values = dense(*axes)
        high, low = (
            extreme.reduceat(extreme.reduceat(values, starts[1], axis=1), starts[0])
            for extreme in (np.maximum, np.minimum)
        )
        return np.where(high >= -low, high, low)
    cell = np.full((2, len(order)), -1)
    for places, axis, start in zip(cell, axes, starts, strict=True):
        places[axis] = np.searchsorted(start, np.arange(len(axis)), "right") - 1
    source, target, values = listed()
    furthest_last = np.argsort(np.abs(values))
    cells = np.zeros((len(starts[0]) + 1, len(starts[1]) + 1), np.float32)  # −1 is out of view
    cells[cell[0, source[furthest_last]], cell[1, target[furthest_last]]] = values[furthest_last]
    return cells[:-1, :-1]
