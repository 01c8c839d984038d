"""One quantity along each of the four chains."""

from __future__ import annotations

from typing import Any

import holoviews as hv
import numpy as np

from explorer.inference.sampling.draws import CHAINS
from explorer.plots.axes import AxesChart, key_columns, key_mark, round_limits
from explorer.plots.chart import Mark, Picture

_MOST_POINTS = 250


def trace_picture(
    values: np.ndarray | None, thinning: int = 1, truth: float | None = None
) -> Picture:
    """What `TraceChart` shows, of values as [chain, draw]: the draws, and their means so far."""
    values = np.empty((CHAINS, 0)) if values is None else values
    count = values.shape[1]
    means = np.cumsum(values, axis=1) / np.arange(1, count + 1)
    kept = slice(None, None, max(-(-count // _MOST_POINTS), 1))
    sweep = (1 + thinning * np.arange(count, dtype=np.float32))[kept]
    picture: Picture = {}
    for chain in range(CHAINS):
        picture[f"draws{chain}"] = {"x": sweep, "y": values[chain, kept]}
        picture[f"mean{chain}"] = {"x": sweep, "y": means[chain, kept]}
    known = truth is not None and np.isfinite(truth) and count > 0
    picture["truth"] = {"x": [0, sweep[-1]], "y": [truth] * 2} if known else {}
    return picture


class TraceChart(AxesChart):
    """Shows `trace_picture`s."""

    x_label = "sweep"

    def marks(self) -> dict[str, Mark]:
        colours = self.theme.groups[:CHAINS]
        styles = {"draws": {"line_width": 1, "line_alpha": 0.3}, "mean": {"line_width": 2.2}}
        marks = {
            f"{name}{chain}": Mark(hv.Curve, {"line_color": colour, "line_join": "round", **style})
            for name, style in styles.items()
            for chain, colour in enumerate(colours)
        }
        dashed = {"line_color": self.theme.ink, "line_width": 1.5, "line_dash": [5, 4]}
        return marks | {
            "truth": Mark(hv.Curve, dashed),
            "key": key_mark([*colours, self.theme.ink]),
        }

    def show(self, picture: Picture) -> None:
        sweep = picture["draws0"]["x"]
        last = max(sweep[-1] if len(sweep) else 0, 31)
        self.x_limits = 0, float(31.25 * 2 ** np.ceil(np.log2(last / 31.25)))
        heights = np.concatenate([columns.get("y", []) for columns in picture.values()])
        self.y_limits = round_limits(heights, headroom=0.14)
        words = [f"chain {chain + 1}" for chain in range(CHAINS)] if len(sweep) else []
        words += ["- - truth"] * bool(picture["truth"])
        super().show(picture | {"key": key_columns(words, 0, self.y_limits[1])})

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.min_border_right = 18
