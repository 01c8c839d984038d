"""Two suspects for one infection: the exact posterior, and three ways to approach it."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import param

from explorer.analysis.suspects import AXIS, Suspects, Walk, spread
from explorer.app.lessons.widget import Changes, Drawn, Size, Widget, button, figure, plot
from explorer.plots.chart import Picture
from explorer.plots.curves import outline
from explorer.plots.teaching.plane import PlaneChart, plane_picture, walk_picture
from explorer.plots.teaching.sketch import BellChart

_MOST_STEPS = 600
_IN_VIEW = 1.8
_ANN, _BO = "strength of Ann → Cy", "strength of Bo → Cy"
_NO_WALK = Walk(np.empty((0, 2)), np.empty((0, 2)), np.empty(0, bool))

_suspects = lru_cache(maxsize=8)(Suspects)


@lru_cache(maxsize=4)
def _walk(suspects: Suspects, step: float, copies: int) -> Walk:
    return suspects.walk(step, _MOST_STEPS, copies)


@lru_cache(maxsize=4)
def _plane(suspects: Suspects, fits: bool) -> Picture:
    fitted = (np.outer(*suspects.mean_field), suspects.mode) if fits else ()
    return plane_picture(AXIS, suspects.exact, *fitted)


class TwoSuspects(Widget):
    key = "two-suspects"
    pace = 0.1

    together = param.Integer(100, bounds=(10, 400), step=10, label="Trials together")
    alone = param.Integer(0, bounds=(0, 400), step=10, label="Trials of Ann alone")
    fits = param.Boolean(False, label="Variational fit and MAP")
    walk = param.Boolean(False, label="Metropolis walk")
    steps = param.Integer(0, bounds=(0, _MOST_STEPS), label="Steps")
    step_size = param.Number(0.2, bounds=(0.01, 2), label="Step size")
    unknowns = param.Integer(2, bounds=(2, 100), step=2, label="Unknowns")

    @property
    def suspects(self) -> Suspects:
        return _suspects(self.together, self.alone)

    @property
    def path(self) -> Walk:
        if not self.walk:
            return _NO_WALK
        return _walk(self.suspects, self.step_size, self.unknowns // 2).first(self.steps)

    @plot(PlaneChart, share=1.6)
    def plane(self, size: Size) -> Drawn:
        picture = _plane(self.suspects, self.fits) | walk_picture(*self.path)
        key = [("exact", "accent")]
        key += [("accepted", "ink"), ("rejected", "bad")] * self.walk
        key += [("variational", "warm"), ("MAP", "highlight")] * self.fits
        return Drawn("Posterior", picture, tuple(key), lambda c: c.frame(_IN_VIEW, _ANN, _BO))

    @plot(BellChart)
    def marginal(self, size: Size) -> Drawn:
        curves = {"accent": self.suspects.exact.sum(axis=1) * (AXIS[1] - AXIS[0])}
        if self.fits:
            curves["warm"] = self.suspects.mean_field[0]
        picture: Picture = {"warm": {}, "under_warm": {}}
        for colour, density in curves.items():
            picture |= {
                colour: {"x": AXIS, "y": density},
                f"under_{colour}": outline(AXIS, density),
            }
        limits = (0, _IN_VIEW), (0, 1.1 * np.max([*curves.values()]))
        return Drawn("Ann’s edge by itself", picture, describe=lambda c: c.frame(*limits, _ANN))

    @button("One step")
    def one_step(self) -> Changes:
        return self.counted_up("steps")

    @figure("Ann’s sd")
    def sd(self) -> str:
        return f"{spread(self.suspects.exact.sum(axis=1)):.2f}"

    @figure("variational sd")
    def fitted_sd(self) -> str:
        return f"{spread(self.suspects.mean_field[0]):.2f}"

    @figure("accepted")
    def accepted(self) -> str:
        return f"{self.path.accepted.sum()} of {len(self.path.accepted)}"

    @figure("ground covered")
    def covered(self) -> str:
        """The range of Ann's strength that the walk has seen, as a share of her posterior."""
        visited, mass = self.path.places[:, 0], self.suspects.exact.sum(axis=1)
        seen = (visited.min(initial=np.inf) <= AXIS) & (visited.max(initial=0) >= AXIS)
        return f"{mass[seen].sum() / mass.sum():.0%}"

    def played(self) -> Changes:
        return self.counted_up("steps", growth=0.02)
