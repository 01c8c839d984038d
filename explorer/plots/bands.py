"""Predictive checks: simulated bands with the observed values on top."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import holoviews as hv
import numpy as np
from bokeh.core.properties import value
from bokeh.models import CustomJSTickFormatter, FixedTicker, NumeralTickFormatter, Range1d

from explorer.analysis.findings import about, dying
from explorer.analysis.predictive import FIGURES, LEVELS
from explorer.analysis.shapes import SHAPES
from explorer.plots.chart import TEXT, Chart, Columns, Mark, Picture
from explorer.plots.curves import CurveChart
from explorer.plots.theme import LIGHT, Theme

if TYPE_CHECKING:
    from explorer.analysis.checks import PriorCheck

TITLES = {"size": "Cascade size", "duration": "Cascade duration"}
_KINDS = ("prior", "posterior")
_KEYS = {"prior": "prior", "posterior": "posterior", "observed": "observed", "held": "held out"}
_SHARES = ("die at once", "density", "reciprocity")
_LEFT, _RIGHT = 0.02, 0.83  # of the strips; their figures stand to the right
_ROWS = len(FIGURES) + len(SHAPES)
POWER_OF_TEN = (
    'return Number((10 ** tick).toPrecision(3)).toLocaleString("en", {maximumSignificantDigits: 3})'
)


def log_ticks(low: float, high: float, most: int = 7) -> list[float]:
    """Round numbers between two values, all as their log10."""
    for steps, stride in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 4)):
        powers = range(int(np.floor(low)), int(np.ceil(high)) + 1, stride)
        ticks = [power + float(np.log10(step)) for power in powers for step in steps]
        ticks = [tick for tick in ticks if low - 1e-9 <= tick <= high + 1e-9]
        if len(ticks) <= most:
            break
    return ticks


def between(x: np.ndarray, low: np.ndarray, high: np.ndarray) -> Columns:
    """The columns of an Area mark between two curves."""
    return {"x": np.r_[x, x[::-1]], "y": np.r_[low, high[::-1]]}


def _colours(theme: Theme) -> dict[str, str]:
    return {
        "prior": theme.muted,
        "posterior": theme.accent,
        "observed": theme.warm,
        "held": theme.warm,
    }


def band_picture(check: PriorCheck, name: str) -> Picture:
    """What `BandChart` shows, for "size" or "duration"."""
    picture: Picture = {mark: {} for mark in BandChart(name).marks()}
    checks = {kind: getattr(check, kind) for kind in _KINDS if getattr(check, kind)}
    if not checks:
        return picture
    top = max(one.reach(name) for one in checks.values())
    for kind, one in checks.items():
        x, levels, observed = one.band(name, top)
        x = np.log10(x) if name == "size" else x
        picture[f"{kind}_wide"] = between(x, levels[0], levels[-1])
        picture[f"{kind}_narrow"] = between(x, levels[1], levels[-2])
        picture[kind] = {"x": x, "y": levels[len(LEVELS) // 2]}
        picture["held" if one.held_out else "observed"] = {"x": x, "y": observed}
    keys = [key for key in _KEYS if picture[key]]
    starts = np.cumsum([0, *(len(_KEYS[key]) + 2 for key in keys)]) / 38
    for key, start in zip(keys, starts, strict=False):
        place = x[0] + (0.02 + start) * (x[-1] - x[0])
        picture[f"{key}_key"] = {"x": [place], "y": [1.09], "text": [_KEYS[key]]}
    return picture


class BandChart(CurveChart):
    """Shows `band_picture`s: the share of cascades that reach each size, or each duration."""

    y_limits = (0.0, 1.15)

    def __init__(self, name: str, theme: Theme = LIGHT) -> None:
        self._logarithmic = name == "size"
        self.x_label = (
            "reach at least this many nodes" if name == "size" else "last at least this long"
        )
        super().__init__(theme)

    def marks(self) -> dict[str, Mark]:
        colours, marks = _colours(self.theme), {}
        for kind in _KINDS:
            fill = {"fill_color": colours[kind], "line_color": None, "fill_alpha": 0.17}
            marks[f"{kind}_wide"] = marks[f"{kind}_narrow"] = Mark(hv.Area, fill)
            marks[kind] = Mark(hv.Curve, {"line_color": colours[kind], "line_width": 1.2})
        line = {"line_color": self.theme.warm}
        marks["held"] = Mark(hv.Curve, {**line, "line_width": 1.4, "line_dash": [4, 3]})
        marks["observed"] = Mark(hv.Curve, {**line, "line_width": 2.6})
        for key, colour in colours.items():
            weight = "italic" if key == "held" else "bold"
            style = {**TEXT, "text_color": colour, "text_align": "left", "text_font_style": weight}
            marks[f"{key}_key"] = Mark(hv.Labels, style)
        return marks

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        figure.yaxis[0].update(
            visible=True,
            axis_label="share of cascades",
            bounds=(0, 1),
            ticker=FixedTicker(ticks=[0, 0.25, 0.5, 0.75, 1]),
            formatter=NumeralTickFormatter(format="0%"),
        )
        if self._logarithmic:
            figure.xaxis[0].update(
                ticker=FixedTicker(), formatter=CustomJSTickFormatter(code=POWER_OF_TEN)
            )

    def refresh(self, figure: Any) -> None:
        x = max((self.picture[kind]["x"] for kind in _KINDS), key=len)
        self.x_limits = (float(x[0]), float(x[-1])) if len(x) else (0.0, 1.0)
        if self._logarithmic:
            figure.xaxis.ticker.ticks = log_ticks(*self.x_limits)
        super().refresh(figure)


def strips_picture(check: PriorCheck) -> Picture:
    """What `StripChart` shows: a row for each figure of `check.table()`, on a scale of its own."""
    rows: dict[str, list[dict[str, Any]]] = {mark: [] for mark in StripChart().marks()}
    some = check.prior or check.posterior
    for place, (name, row) in enumerate(check.table().iterrows()):
        y = _ROWS - place - 0.62
        title = {"size": "mean size", "duration": "mean duration"}.get(name, name)
        title = dying(some) if some and name == "die at once" else title
        clash = name in FIGURES and any(
            c and c.conflicts(name) for c in (check.prior, check.posterior)
        )
        label = {"x": _LEFT, "y": y + 0.37, "text": title + " · conflict" * clash}
        rows["clashes" if clash else "names"].append(label)
        rows["tracks"].append({"x0": _LEFT, "x1": _RIGHT, "y0": y, "y1": y})
        top = 1.0 if name in ("die at once", "reciprocity") else 1.05 * np.nanmax([*row, 1e-300])
        x = _LEFT + (_RIGHT - _LEFT) * row / top
        for kind, level in zip(_KINDS, (y + 0.1, y - 0.1), strict=True):
            if np.isnan(row[kind]):
                continue
            rows[f"{kind}_range"].append(
                {"x0": x[f"{kind}_low"], "x1": x[f"{kind}_high"], "y0": level, "y1": level}
            )
            rows[f"{kind}_median"].append({"x": x[kind], "y": level})
            words = f"{about(100 * row[kind])}%" if name in _SHARES else about(row[kind])
            rows[f"{kind}_figure"].append({"x": 0.99, "y": y + 1.7 * (level - y), "text": words})
            if np.isfinite(seen := x[f"{kind}_observed"]):
                rows["seen"].append(
                    {"x0": seen, "x1": seen, "y0": level - 0.13, "y1": level + 0.13}
                )
    return {
        mark: {key: [item[key] for item in items] for key in items[0]} if items else {}
        for mark, items in rows.items()
    }


class StripChart(Chart):
    """Shows `strips_picture`s."""

    def marks(self) -> dict[str, Mark]:
        theme, colours = self.theme, _colours(self.theme)
        name = {**TEXT, "text_align": "left"}
        marks = {
            "tracks": Mark(hv.Segments, {"line_color": theme.line}),
            "names": Mark(hv.Labels, {**name, "text_color": theme.ink}),
            "clashes": Mark(
                hv.Labels, {**name, "text_color": theme.bad, "text_font_style": "bold"}
            ),
        }
        for kind in _KINDS:
            colour = colours[kind]
            bar = {"line_color": colour, "line_width": 7, "line_alpha": 0.45, "line_cap": "round"}
            marks[f"{kind}_range"] = Mark(hv.Segments, bar)
            marks[f"{kind}_median"] = Mark(
                hv.Points, {"fill_color": colour, "line_color": None, "size": value(7)}
            )
            marks[f"{kind}_figure"] = Mark(
                hv.Labels, {**TEXT, "text_color": colour, "text_align": "right"}
            )
        return marks | {"seen": Mark(hv.Segments, {"line_color": theme.warm, "line_width": 2.6})}

    def decorate(self, figure: Any) -> None:
        figure.axis.visible = figure.grid.visible = False
        figure.update(x_range=Range1d(0, 1), y_range=Range1d(0, _ROWS), min_border=0)
