"""Networks drawn from a prior, side by side, with one from the posterior to hold them against."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import holoviews as hv
import numpy as np
from bokeh.models import Range1d
from bokeh.transform import linear_cmap

from explorer.analysis.draws import draw_networks
from explorer.analysis.prior_draws import draw_prior_networks, edges_of
from explorer.analysis.refits import Report, silent
from explorer.plots.arrangement import arrange
from explorer.plots.chart import TEXT, Chart, Columns, Mark, Picture

if TYPE_CHECKING:
    from explorer.data import Network
    from explorer.inference import Posterior

COLUMNS, ROWS = 2, 3
_MOST_LINES = 1_200  # in one tile
_PULLING = 6  # edges a node that the layout feels; more only make it slower
_FOUND = 1  # the colour of the posterior's nodes, among the theme's groups


def gallery_picture(posterior: Posterior, seed: int = 0, report: Report = silent) -> Picture:
    """What `GalleryChart` shows. The last tile is from the posterior, once it has seen data."""
    rng, count = np.random.default_rng(seed), COLUMNS * ROWS
    has_data = len(posterior.problem.cascades) > 0
    tiles = []
    for place, network in enumerate(draw_prior_networks(posterior, count - has_data, rng)):
        report(place / count, "Drawing networks from the prior…")
        tiles.append(_tile(edges_of(network, posterior), place, False, rng))
    if has_data:
        found = next(draw_networks(posterior, 1, rng))
        tiles.append(_tile(edges_of(found, posterior), count - 1, True, rng))
    return {
        mark: {key: np.concatenate([tile[mark][key] for tile in tiles]) for key in columns}
        for mark, columns in tiles[0].items()
    }


def _tile(network: Network, place: int, found: bool, rng: np.random.Generator) -> Picture:
    count, edges = len(network.nodes), len(network.source)
    order = rng.permutation(edges)
    source, target = network.source[order], network.target[order]
    positions = arrange(count, source[: _PULLING * count], target[: _PULLING * count]).positions
    row, column = divmod(place, COLUMNS)
    x, y = np.array([[column + 0.5], [ROWS - row - 0.57]]) + positions.T * [[0.42], [0.35]]
    shown = np.flatnonzero(~np.isnan(x))
    drawn = np.flatnonzero(~np.isnan(x[source] + x[target]))[:_MOST_LINES]
    source, target = source[drawn], target[drawn]
    returned = np.isin(
        target.astype(np.int64) * count + source,
        network.source.astype(np.int64) * count + network.target,
    )
    degree = np.bincount(np.r_[network.source, network.target], minlength=count)[shown]
    size = np.clip(32 / np.sqrt(len(shown)), 2, 7) * np.sqrt(
        0.4 + 0.6 * degree / max(degree.mean(), 1)
    )
    colour = np.full(count, _FOUND * found) if network.groups is None else network.groups % 10
    # Lines that are left out lend their ink to the rest, so that a denser network looks denser.
    linked = int(np.count_nonzero(~np.isnan(x[network.source] + x[network.target])))
    faintness = min(1.0, (150 / max(linked, 1)) ** 0.55 * linked / max(len(drawn), 1))
    words = f"{'posterior' if found else 'prior'} · {edges:,} edges"
    caption: Columns = {"x": [column + 0.5], "y": [ROWS - row - 0.1]}
    caption["text"] = [words + ("" if len(shown) == count else " · a part")]
    blank: Columns = {"x": [], "y": [], "text": []}
    return {
        "links": {
            **{"x0": x[source], "y0": y[source], "x1": x[target], "y1": y[target]},
            "alpha": np.float32(faintness * np.where(returned, 0.5, 0.35)),
            "width": np.float32(np.where(returned, 1.4, 0.7)),
        },
        "dots": {
            "x": x[shown],
            "y": y[shown],
            "size": np.minimum(size, 14),
            "colour": colour[shown],
        },
        "captions": blank if found else caption,
        "found_caption": caption if found else blank,
    }


class GalleryChart(Chart):
    """Shows `gallery_picture`s. A thick line runs both ways."""

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        colour = linear_cmap("colour", theme.groups, -0.5, len(theme.groups) - 0.5)
        line = {"line_color": theme.muted, "line_alpha": "alpha", "line_width": "width"}
        dot = {"fill_color": colour, "line_color": None, "size": "size"}
        return {
            "links": Mark(hv.Segments, line, ("alpha", "width")),
            "dots": Mark(hv.Points, dot, ("size", "colour")),
            "captions": Mark(hv.Labels, {**TEXT, "text_color": theme.muted}),
            "found_caption": Mark(
                hv.Labels, {**TEXT, "text_color": theme.warm, "text_font_style": "bold"}
            ),
        }

    def decorate(self, figure: Any) -> None:
        figure.axis.visible = figure.grid.visible = False
        figure.update(x_range=Range1d(0, COLUMNS), y_range=Range1d(0, ROWS), min_border=0)
