"""A posterior over two strengths, with a random walk, a variational fit and a mode on top."""

from __future__ import annotations

from typing import Any

import holoviews as hv
import numpy as np
from contourpy import contour_generator

from explorer.plots.axes import AxesChart
from explorer.plots.chart import Columns, Mark, Picture

SHARES = (0.5, 0.8, 0.95)
_TRAIL, _REJECTIONS = 25, 40


def contours(axis: np.ndarray, density: np.ndarray, closed: bool = False) -> list[np.ndarray]:
    """For each of `SHARES`, the outline of the smallest region that holds so much, as (x, y) rows.

    `density` is [x, y]. With `closed`, an outline runs along the border where it meets it.
    """
    ranked = np.sort(density, axis=None)[::-1]
    levels = ranked[np.searchsorted(np.cumsum(ranked) / ranked.sum(), SHARES)]
    tracer = contour_generator(axis, axis, density.T, line_type="Separate")
    gap = np.full((1, 2), np.nan)
    outlines = []
    for level in levels:
        pieces: Any = tracer.filled(level, np.inf)[0] if closed else tracer.lines(level)
        outlines.append(np.vstack([part for piece in pieces for part in (piece, gap)]))
    return outlines


def _xy(points: np.ndarray) -> Columns:
    return {"x": points[:, 0].astype(np.float32), "y": points[:, 1].astype(np.float32)}


def plane_picture(
    axis: np.ndarray,
    exact: np.ndarray,
    fitted: np.ndarray | None = None,
    mode: np.ndarray | None = None,
) -> Picture:
    """Densities are [x, y], on `axis` both ways."""
    regions = contours(axis, exact, closed=True)
    return {
        **{f"exact_{k}": _xy(outline) for k, outline in enumerate(regions)},
        "fitted": {} if fitted is None else _xy(np.vstack(contours(axis, fitted))),
        "mode": {} if mode is None else _xy(mode[None]),
    }


def walk_picture(places: np.ndarray, proposals: np.ndarray, accepted: np.ndarray) -> Picture:
    """Step k went from `places[k]` towards `proposals[k]`. No places clear the marks."""
    failed = np.flatnonzero(~accepted)
    failed = failed[failed >= len(accepted) - _REJECTIONS]
    (x0, y0), (x1, y1) = places[failed].T, proposals[failed].T
    moves = np.vstack([places[:1], proposals[accepted]])
    return {
        "visited": _xy(moves),
        "tried": {"x0": x0, "y0": y0, "x1": x1, "y1": y1},
        "rejected": _xy(proposals[failed]),
        "trail": _xy(moves[-_TRAIL:]),
        "walker": _xy(moves[-1:]),
    }


class PlaneChart(AxesChart):
    """Shows `plane_picture`s and `walk_picture`s."""

    def frame(self, reach: float, x_label: str, y_label: str) -> None:
        self.x_limits = self.y_limits = (-0.04 * reach, reach)
        self.x_label, self.y_label = x_label, y_label

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        region = {"fill_color": theme.accent, "fill_alpha": 0.15, "line_color": theme.accent}
        ringed = {"line_color": theme.surface, "line_width": 1.5}
        return {
            **{f"exact_{k}": Mark(hv.Area, {**region, "line_alpha": 0.5}) for k in range(3)},
            "tried": Mark(hv.Segments, {"line_color": theme.bad, "line_alpha": 0.25}),
            "rejected": Mark(
                hv.Points, {"marker": "x", "line_color": theme.bad, "size": 7, "line_width": 1.5}
            ),
            "visited": Mark(
                hv.Points,
                {"fill_color": theme.ink, "fill_alpha": 0.5, "line_color": None, "size": 4},
            ),
            "trail": Mark(hv.Curve, {"line_color": theme.ink, "line_width": 1.3}),
            "walker": Mark(hv.Points, {**ringed, "fill_color": theme.ink, "size": 12}),
            "fitted": Mark(hv.Curve, {"line_color": theme.warm, "line_width": 2}),
            "mode": Mark(hv.Points, {**ringed, "fill_color": theme.highlight, "size": 12}),
        }
