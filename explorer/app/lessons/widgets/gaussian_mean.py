"""The mean of a Gaussian whose sd is one, under a Gaussian or a flat prior."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import param

from explorer.app.lessons.widget import (
    BAYES_KEY,
    Changes,
    Drawn,
    Point,
    Size,
    Widget,
    figure,
    plot,
    signed,
)
from explorer.plots.chart import Picture
from explorer.plots.curves import outline
from explorer.plots.teaching.sketch import BellChart, Disc, Stroke, Word, columns

_AXIS = np.linspace(0, 10, 501)
_LABEL = "the parcel’s weight μ, in kg"
_MOST_POINTS = 40
_TRUE_MEAN = 7.0
_STREAM = np.round(np.random.default_rng(1).normal(_TRUE_MEAN, 1, _MOST_POINTS), 1)
_COLOURS = dict(BAYES_KEY)
_LOWEST_LOG = -26.0


class Bell(NamedTuple):
    """A Gaussian; with no precision it is flat."""

    mean: float
    precision: float

    def times(self, other: Bell) -> Bell:
        precision = self.precision + other.precision
        pulls = self.mean * self.precision + other.mean * other.precision
        return Bell(pulls / (precision or np.nan), precision)

    def log(self, x: Any) -> Any:
        return -0.5 * self.precision * (x - np.nan_to_num(self.mean)) ** 2

    def density(self, x: Any) -> Any:
        return np.exp(self.log(x)) * (np.sqrt(self.precision / (2 * np.pi)) or 0.1)


class GaussianMean(Widget):
    """A click adds a measurement; a drag moves one, or else the prior."""

    key = "gaussian-mean"
    pace = 0.25

    points = param.List([], bounds=(0, _MOST_POINTS), precedence=-1)
    with_prior = param.Boolean(True, precedence=-1)
    prior_mean = param.Number(3.0, bounds=(0, 10), step=0.1, label="Prior mean")
    prior_sd = param.Number(1.0, bounds=(0.2, 20), label="Prior sd")
    flat = param.Boolean(False, label="Flat prior")
    guess = param.Number(3.0, bounds=(0, 10), step=0.1, label="Your guess")

    @cached_property
    def bells(self) -> dict[str, Bell]:
        """Each factor as a function of μ. The likelihood has precision n, at the sample mean."""
        likelihood = Bell(float(np.mean(self.points or [0])), len(self.points))
        if not self.with_prior:
            return {"likelihood": likelihood}
        prior = Bell(self.prior_mean, 0 if self.flat else self.prior_sd**-2)
        return {"prior": prior, "likelihood": likelihood, "posterior": prior.times(likelihood)}

    @property
    def _belief(self) -> Bell:
        return self.bells.get("posterior", self.bells["likelihood"])

    @plot(BellChart)
    def curves(self, size: Size) -> Drawn:
        top, best = self._top, self._belief
        picture = self._lines({name: bell.density(_AXIS) for name, bell in self.bells.items()})
        for colour in _COLOURS.values():
            picture[f"under_{colour}"] = picture[colour] and outline(**picture[colour])
        discs = [Disc(x, 0.03 * top, 13, "warm") for x in self.points]
        strokes, words = [], []
        if self.with_prior and not self.flat:
            grip = self.bells["prior"].density(self.prior_mean)
            discs.append(Disc(self.prior_mean, grip, 16, "surface", "muted"))
        if self.with_prior and best.precision:
            peak = best.density(best.mean)
            strokes = [Stroke(best.mean, 0, best.mean, peak, "accent")]
            words = [Word(best.mean, peak, "MAP", "accent", -12)]
        picture |= {"discs": columns(discs), "strokes": columns(strokes), "words": columns(words)}
        title = "Prior × likelihood" if self.with_prior else "Which weight fits the readings?"
        key = tuple((name, _COLOURS[name]) for name in self.bells)
        return Drawn(title, picture, key, lambda chart: chart.frame((0, 10), (0, top), _LABEL))

    @plot(BellChart)
    def logs(self, size: Size) -> Drawn:
        factors = {name: bell for name, bell in self.bells.items() if name != "posterior"}
        logs = {name: bell.log(_AXIS) for name, bell in factors.items()}
        climbed = np.where(
            self.guess >= _AXIS, sum(logs.values()), np.nan
        )  # the peak is a surprise
        picture = self._lines(logs | {"posterior": climbed})
        x, y = self.guess, sum(bell.log(self.guess) for bell in factors.values())
        run = 1 / np.hypot(1, self._slope / 4)
        rise = run * self._slope
        picture |= {f"under_{colour}": {} for colour in _COLOURS.values()}
        picture["strokes"] = columns([Stroke(x - run, y - rise, x + run, y + rise, "highlight")])
        picture["discs"] = columns([Disc(x, y, 17, "highlight")])
        key = (("log prior", "muted"), ("log likelihood", "warm"), ("their sum", "accent"))
        limits = (0, 10), (min(_LOWEST_LOG, y - 2), 2)
        return Drawn("Logarithms", picture, key, lambda chart: chart.frame(*limits, _LABEL))

    @figure("readings")
    def count(self) -> str:
        return str(len(self.points))

    @figure("sample mean")
    def sample_mean(self) -> str:
        return signed(self.bells["likelihood"].mean, 2) if self.points else "–"

    @figure("MAP")
    def map(self) -> str:
        return signed(self._belief.mean, 2) if self._belief.precision else "–"

    @figure("width (sd)")
    def width(self) -> str:
        return f"{self._belief.precision**-0.5:.2f}" if self._belief.precision else "∞"

    @figure("slope at your guess")
    def slope(self) -> str:
        return signed(self._slope)

    @figure("the prior’s share")
    def prior_share(self) -> str:
        return f"{1 - len(self.points) / (self._belief.precision or 1):.0%}"

    def played(self) -> Changes:
        return self._added(_STREAM[len(self.points) % _MOST_POINTS])

    def clicked(self, plot: str, chart: Any, at: Point) -> Changes:
        return {"guess": _on_axis(at[0])} if plot == "logs" else self._added(at[0])

    def dragged(self, plot: str, start: Point, at: Point) -> Changes:
        if plot == "logs":
            return {"guess": _on_axis(at[0])}
        gaps = np.abs(np.subtract(self.points, start[0]))
        if start[1] < 0.12 * self._top and gaps.min(initial=1) < 0.3:
            points = list(self.points)
            points[gaps.argmin()] = _on_axis(at[0])
            return {"points": points}
        return {"prior_mean": _on_axis(self.prior_mean + at[0] - start[0])}

    @property
    def _slope(self) -> float:
        return self._belief.precision * (np.nan_to_num(self._belief.mean) - self.guess)

    @property
    def _top(self) -> float:
        return max(1.15 * self._belief.density(np.nan_to_num(self._belief.mean)), 0.7)

    def _added(self, x: float) -> Changes:
        return {"points": [*self.points, _on_axis(x)]} if len(self.points) < _MOST_POINTS else {}

    @staticmethod
    def _lines(curves: dict[str, np.ndarray]) -> Picture:
        return {
            colour: {"x": _AXIS, "y": curves[name]} if name in curves else {}
            for name, colour in _COLOURS.items()
        }


def _on_axis(x: float) -> float:
    return round(float(np.clip(x, 0, 10)), 1)
