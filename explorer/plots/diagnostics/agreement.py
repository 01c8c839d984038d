"""A variational result laid over the exact one: all pairs at once, and one edge's weight."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import holoviews as hv
import numpy as np

from explorer.plots.axes import AxesChart, key_columns, key_mark
from explorer.plots.chart import Mark, Picture
from explorer.plots.curves import CurveChart, outline
from explorer.plots.layers import round_up

if TYPE_CHECKING:
    from explorer.analysis.mcmc_check import McmcCheck
    from explorer.inference.inspection import Edge

_MOST_POINTS = 3000
_HEAD = 1.22  # the curves peak at one, and the key stands above them


def agreement_picture(
    check: McmcCheck | None, quantity: str = "probability", edge: tuple[int, int] | None = None
) -> Picture:
    """What `AgreementChart` shows: the pairs that differ most, and an even sample of the rest."""
    if check is None:
        return {"ideal": {"x": [0, 1], "y": [0, 1]}, "agreeing": {}, "differing": {}, "ring": {}}
    table = check.table().dropna(subset=f"{quantity}_mcmc")
    source, target = (table.index.get_level_values(k).to_numpy(np.int32) for k in range(2))
    x, y = (table[name].to_numpy(np.float32) for name in (f"{quantity}_mcmc", quantity))
    rank = np.arange(len(table))
    shown = (rank < _MOST_POINTS // 2) | (rank % (2 * len(rank) // _MOST_POINTS + 1) == 0)
    differs = (table.differs != "").to_numpy()
    top = 1.0 if quantity == "probability" else round_up(float(np.r_[x, y].max(initial=1e-9)))
    columns = {"x": x, "y": y, "source": source, "target": target}
    chosen = (source == edge[0]) & (target == edge[1]) if edge else rank < 0
    return {
        "ideal": {"x": [0, top], "y": [0, top]},
        "agreeing": {name: column[shown & ~differs] for name, column in columns.items()},
        "differing": {name: column[shown & differs] for name, column in columns.items()},
        "ring": {"x": x[chosen], "y": y[chosen]},
    }


class AgreementChart(AxesChart):
    """Shows `agreement_picture`s. `y_label` names the method, and `set_names` the nodes."""

    x_label = "MCMC"

    def marks(self) -> dict[str, Mark]:
        theme, ends = self.theme, ("source", "target")
        faint = {"fill_color": theme.accent, "fill_alpha": 0.45, "line_color": None, "size": 5}
        marked = {"fill_color": theme.warm, "line_color": theme.surface, "marker": "diamond"}
        ring = {"fill_color": None, "line_color": theme.highlight, "line_width": 2, "size": 15}
        return {
            "ideal": Mark(hv.Curve, {"line_color": theme.muted, "line_dash": [4, 4]}),
            "agreeing": Mark(hv.Points, faint, ends),
            "differing": Mark(hv.Points, {**marked, "size": 13}, ends),
            "ring": Mark(hv.Points, ring),
        }

    def decorate(self, figure: Any) -> None:
        super().decorate(figure)
        name = self.name_lookup("return names.data.name[value]")
        tooltips = [("edge", "@source{name} → @target{name}")]
        tooltips += [("this run", "@y{0.000}"), ("MCMC", "@x{0.000}")]
        hover = self.hover("agreeing", tooltips, formatters={"@source": name, "@target": name})
        hover.renderers.append(self.renderers["differing"])
        figure.add_tools(hover)

    def refresh(self, figure: Any) -> None:
        top = max(self.picture["ideal"]["x"], default=1)
        self.x_limits = self.y_limits = -0.08 * top, 1.08 * top
        super().refresh(figure)

    def hit(self, x: float, y: float) -> tuple[int, int] | None:
        """The pair under a click at these data coordinates; one that differs comes first."""
        for mark in ("differing", "agreeing"):
            points = self.picture[mark]
            gap = np.hypot(np.subtract(points["x"], x), np.subtract(points["y"], y))
            if gap.min(initial=np.inf) < 0.04 * self.x_limits[1]:
                return int(points["source"][gap.argmin()]), int(points["target"][gap.argmin()])
        return None


def overlay_picture(
    edge: Edge, method: str, exact: Edge | None = None, truth: float | None = None
) -> Picture:
    """One weight's density, given that the edge exists, under a method and under MCMC.

    The curves share one scale. A point estimate is drawn as a dot, under its likelihood.
    """
    point = not edge.posterior.any() and edge.sd == 0
    own = edge.likelihood if point else edge.posterior
    curves = [(edge.weights, own), *([(exact.weights, exact.posterior)] if exact else [])]
    known = truth is not None and truth > 0
    needed = 1.5 * max(edge.high, exact.high if exact else 0, truth if truth and known else 0)
    if point:
        needed = max(needed, edge.weights[np.flatnonzero(own > 0.02)[-1]])
    reach = min(round_up(max(needed, edge.weights[15])), edge.weights[-1] + edge.weights[0])
    peak = max(np.nan_to_num(y[1:-1], posinf=0).max() for _, y in curves) or 1.0
    drawn = [{"x": x[x <= reach], "y": np.fmin(y[x <= reach] / peak, 1)} for x, y in curves]
    words = ["likelihood" if point else method, "MCMC" * bool(exact), "truth" * known]
    return {
        "exact": outline(**drawn[1]) if exact else {},
        "own": drawn[0],
        "mode": {"x": [edge.weight], "y": [0.04]} if point else {},
        "true_weight": {"x": [truth] * 2, "y": [0, 1.04]} if known else {},
        "key": key_columns(words, 0, _HEAD),
    }


class OverlayChart(CurveChart):
    """Shows `overlay_picture`s."""

    x_label = "weight, given that the edge exists"
    y_limits = (0.0, _HEAD)

    def marks(self) -> dict[str, Mark]:
        theme = self.theme
        filled = {"fill_color": theme.warm, "fill_alpha": 0.25, "line_color": theme.warm}
        return {
            "exact": Mark(hv.Area, filled),
            "own": Mark(hv.Curve, {"line_color": theme.accent, "line_width": 2.5}),
            "true_weight": Mark(hv.Curve, {"line_color": theme.good, "line_width": 2}),
            "mode": Mark(hv.Points, {"fill_color": theme.ink, "line_color": None, "size": 9}),
            "key": key_mark([theme.accent, theme.warm, theme.good]),
        }

    def refresh(self, figure: Any) -> None:
        x = self.picture["own"]["x"]
        reach = float(f"{x[-1] + x[0]:.3g}") if len(x) else 1.0
        self.x_limits = -0.02 * reach, reach
        super().refresh(figure)
