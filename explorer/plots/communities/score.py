"""The log posterior of a search's steps, split into likelihood and prior."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np
from bokeh.transform import linear_cmap

from explorer.communities import Partition
from explorer.plots.axes import AxesChart, key_columns, key_mark, round_limits
from explorer.plots.chart import Mark, Picture

_PARTS = ("likelihood", "prior", "posterior")


def score_picture(
    snapshots: Sequence[Partition], step: int = -1, known: Partition | None = None
) -> Picture:
    """What `ScoreChart` shows: each part's gain over the first snapshot, up to `step`.

    A level line marks the log posterior of the `known` groups.
    """
    step %= len(snapshots)
    gains = np.array([[getattr(s, f"log_{part}") for s in snapshots] for part in _PARTS])
    gains -= gains[:, :1].copy()
    level = [] if known is None else [known.log_posterior - snapshots[0].log_posterior]
    low, high = round_limits([*gains.ravel(), *level], headroom=0.16)
    x, last = np.arange(step + 1), max(len(snapshots) - 1, 1)
    picture: Picture = {
        part: {"x": x, "y": gain[: step + 1]} for part, gain in zip(_PARTS, gains, strict=True)
    }
    return picture | {
        "limits": {"x": [-0.02 * last, 1.03 * last], "y": [low, high]},
        "known": {"x": [0, last], "y": level * 2} if level else {},
        "now": {"x": [step] * 3, "y": gains[:, step], "role": np.arange(3)},
        "key": key_columns([*_PARTS, "- - known groups" * bool(level)], -0.02 * last, high),
    }


class ScoreChart(AxesChart):
    """Shows `score_picture`s."""

    x_label, y_label = "step", "gain, in nats"

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        colours = theme.warm, theme.muted, theme.accent
        lines = {
            part: Mark(hv.Curve, {"line_color": colour, "line_width": width, "line_join": "round"})
            for part, colour, width in zip(_PARTS, colours, (1.8, 1.8, 3), strict=True)
        }
        dot = {"fill_color": linear_cmap("role", colours, -0.5, 2.5), "line_color": theme.surface}
        return {
            "known": Mark(hv.Curve, {"line_color": theme.good, "line_dash": [5, 4]}),
            **lines,
            "now": Mark(hv.Points, {**dot, "size": 10}, ("role",)),
            "key": key_mark([*colours, theme.good]),
        }

    def show(self, picture: Picture) -> None:
        self.x_limits, self.y_limits = (tuple(picture["limits"][axis]) for axis in "xy")
        super().show({name: picture[name] for name in self.picture})

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.xaxis.ticker.min_interval = 1
        for part in _PARTS:
            figure.add_tools(self.hover(part, [("step", "@x"), (part, "@y{+0,0.0}")]))
