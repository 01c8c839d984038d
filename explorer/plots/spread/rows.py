"""Nodes in rows: a ranking's bars or intervals, or each activation's share of causes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np
from bokeh.models import HoverTool, Range1d
from bokeh.transform import linear_cmap

from explorer.analysis.replay import BACKGROUND, START, Causes
from explorer.plots.chart import TEXT, Chart, Mark, Picture, shorten

_ROW, _LETTER, _LONGEST = 22, 6.6, 18  # pixels, pixels and letters
_PLAIN, _CHOSEN, _WARM, _MUTED = range(4)


def _names(names: Sequence[str], width: float) -> tuple[float, Picture]:
    """Where bars begin, as a share of the width, and a picture of the rows' names alone."""
    texts = [shorten(name, _LONGEST) for name in names]
    left = (_LETTER * max([*map(len, texts), 2]) + 14) / width
    picture: Picture = {mark: {} for mark in RowChart().marks()}
    x, y = np.full(len(texts), left - 8 / width), np.arange(len(texts)) + 0.5
    return left, picture | {"names": {"x": x, "y": y, "text": texts}}


def time_text(time: float, causes: Causes) -> str:
    """To about a thousandth of the cascade's duration, however far from zero its clock is."""
    decimals = 3 - int(np.floor(np.log10(np.ptp(causes.time) or 1)))
    return np.format_float_positional(time, max(decimals, 0), trim="-")


def ranking_picture(
    names: Sequence[str],
    value: np.ndarray,
    words: Sequence[str],
    *,
    interval: tuple[np.ndarray, np.ndarray] | None = None,
    chosen: np.ndarray | None = None,
    width: float = 380,
) -> Picture:
    """Warm bars from zero or, given intervals, a dot on each; `words` stand at the right."""
    left, picture = _names(names, width)
    right = 1 - (_LETTER * max(map(len, words), default=0) + 12) / width
    y = picture["names"]["y"]
    picture["figures"] = {"x": np.ones(len(y)), "y": y, "text": list(words)}
    role = np.full(len(y), _WARM if interval is None else _PLAIN)
    role[[] if chosen is None else chosen] = _CHOSEN
    low, high = interval or (0 * value, value)
    least, most = low.min(initial=np.inf), high.max(initial=0)
    start, end, x = left + (right - left) * (np.array([low, high, value]) - least) / (
        most - least or 1
    )
    half = 0.34 if interval is None else 0.16
    picture["bars"] = {"left": start, "right": end, "bottom": y + half, "top": y - half}
    alpha = np.full(len(y), 0.85 if interval is None else 0.4)
    tips = [f"{name}: {word}" for name, word in zip(names, words, strict=True)]
    picture["bars"] |= {"role": role, "alpha": alpha, "tip": tips}
    if interval is not None:
        picture["tracks"] = {"x0": 0 * y + left, "x1": 0 * y + right, "y0": y, "y1": y}
        picture["dots"] = {"x": x, "y": y, "role": role}
    return picture


def causes_picture(
    names: Sequence[str], causes: Causes, now: float, rows: int, width: float = 380
) -> Picture:
    """The last `rows` activations up to `now`, each a bar shared among its causes."""
    opens = np.flatnonzero(np.diff(causes.node, prepend=-1))
    ends = np.append(opens[1:], len(causes.node))
    shown = np.flatnonzero(causes.time[opens] <= now)[-rows:]
    left, picture = _names([names[node] for node in causes.node[opens[shown]]], width)
    times = [time_text(time, causes) for time in causes.time[opens[shown]]]
    y = picture["names"]["y"]
    picture["figures"] = {"x": np.ones(len(y)), "y": y, "text": times}
    span = 1 - left - (_LETTER * max(map(len, times)) + 12) / width
    bars, labels = [], []
    for middle, event in zip(y, shown, strict=True):
        x, first = left, opens[event]
        for k in range(first, ends[event]):
            parent, chance = causes.parent[k], causes.probability[k]
            who = {START: "start", BACKGROUND: "background"}.get(parent) or names[parent]
            role = _CHOSEN if causes.time[k] == now else _PLAIN
            role = {START: _MUTED, BACKGROUND: _WARM}.get(parent, role)
            share = "" if parent == START else f" · {chance:.0%}"
            tip = f"{names[causes.node[k]]} ← {who}{share}"
            box = x, middle + 0.42, x + span * chance, middle - 0.42
            bars.append((*box, role, 0.14 + 0.26 * chance, tip))
            room = int((span * chance * width - 6) / _LETTER)
            if room - len(share) >= min(len(who), 6):
                labels.append((x + 5 / width, middle, shorten(who, room - len(share)) + share))
            elif room >= min(len(who), 4):
                labels.append((x + 5 / width, middle, shorten(who, room)))
            x += span * chance
    for mark, items in (("bars", bars), ("shares", labels)):
        keys = RowChart().picture[mark]
        picture[mark] = dict(zip(keys, map(list, zip(*items, strict=True)), strict=False))
    return picture


class RowChart(Chart):
    """Shows `ranking_picture`s and `causes_picture`s, in `rows` rows."""

    rows = 12

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        roles = [theme.accent, theme.highlight, theme.warm, theme.muted]
        fill = {"fill_color": linear_cmap("role", roles, -0.5, 3.5), "line_color": theme.surface}
        bar = {**fill, "fill_alpha": "alpha", "border_radius": 3}
        ink = {**TEXT, "text_color": theme.ink, "text_align": "right"}
        return {
            "tracks": Mark(hv.Segments, {"line_color": theme.line}),
            "bars": Mark(hv.Rectangles, bar, ("role", "alpha", "tip")),
            "dots": Mark(hv.Points, {**fill, "size": 11}, ("role",)),
            "names": Mark(hv.Labels, {**ink, "text_font_style": "bold"}),
            "shares": Mark(hv.Labels, {**ink, "text_align": "left"}),
            "figures": Mark(hv.Labels, {**ink, "text_color": theme.muted}),
        }

    def decorate(self, figure: Any) -> None:
        figure.axis.visible = figure.grid.visible = False
        figure.update(x_range=Range1d(0, 1.003), y_range=Range1d(self.rows, 0), min_border=0)
        bars = [self.renderers["bars"]]
        figure.add_tools(HoverTool(renderers=bars, tooltips="@tip", limit=1, visible=False))

    def refresh(self, figure: Any) -> None:
        figure.y_range.start = self.rows

    def fit(self) -> float:
        """Take as many rows as there is room for, and return the width that pictures take."""
        width, height = np.array(self.pixels((380, 260))) / self.theme.scale
        self.rows = max(int(height / _ROW), 3)
        return float(width)
