"""What `vi` and `bohning` share: a truncated Gaussian for each pair, and the ELBO.

Both find a slope and a curvature that stand for a pair's events, and move its factor towards
prior × e^(−exposure·θ) × that quadratic. Such a move is a natural-gradient step on the ELBO.
"""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple

import numpy as np

from explorer.inference.climbing.ascent import Ascent, AscentMethod, Climb
from explorer.inference.climbing.truncated import TruncatedMarginals, moments
from explorer.inference.problem import Problem
from explorer.models import Model
from explorer.models.reduced import LOGISTIC
from explorer.numerics.jit import inner, kernel
from explorer.priors import Prior
from explorer.priors.slab import Slab, of_pair

_TRUSTED, _MOST_HALVINGS = 2.5, 60  # the factor by which one move may change a mean
RESOLUTION = 1e-9  # of a mean: a smaller sd is lost in its rounding


class Factors(NamedTuple):
    """q by candidate: its natural parameters, and what `settle` derives from them."""

    shift: np.ndarray
    precision: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    entropy: np.ndarray

    @classmethod
    def of(cls, shift: np.ndarray, precision: np.ndarray) -> Factors:
        factors = cls(np.array(shift), np.array(precision), *np.empty((3, len(shift))))
        settle(factors)
        return factors


@kernel
def settle(q: Factors) -> None:
    for pair in range(len(q.shift)):
        q.mean[pair], q.sd[pair], q.entropy[pair] = moments(q.shift[pair], q.precision[pair])


@inner
def divergence(slab: Slab, q: Factors, pair: int) -> float:
    """KL(q, prior) of one pair."""
    spread = (q.mean[pair] - of_pair(slab.mean, pair)) ** 2 + q.sd[pair] ** 2
    log_prior = of_pair(slab.constant, pair) - slab.rate * q.mean[pair]
    return 0.5 * of_pair(slab.precision, pair) * spread - log_prior - q.entropy[pair]


@kernel
def divergences(slab: Slab, q: Factors) -> np.ndarray:
    values = np.empty(len(q.shift))
    for pair in range(len(values)):
        values[pair] = divergence(slab, q, pair)
    return values


@inner
def aim(climb: Climb, q: Factors, pair: int, slope: float, curvature: float) -> tuple[float, float]:
    """The best (shift, precision) if the events' terms were this quadratic about the mean."""
    curvature = max(curvature, -climb.precision[pair])
    return climb.shift[pair] + slope + curvature * q.mean[pair], climb.precision[pair] + curvature


@inner
def move(form: int, q: Factors, pair: int, shift: float, precision: float, step: float) -> float:
    """Go a share of the way to those parameters; return the whole way's length, in sds.

    The quadratic holds only nearby, so the step is halved until the mean stays in reach.
    """
    old_mean, old_sd = q.mean[pair], q.sd[pair]
    for _ in range(_MOST_HALVINGS):
        new_shift = q.shift[pair] + step * (shift - q.shift[pair])
        new_precision = q.precision[pair] + step * (precision - q.precision[pair])
        mean, sd, entropy = moments(new_shift, new_precision)
        if mean * _TRUSTED > old_mean > mean / _TRUSTED and (
            form != LOGISTIC or abs(mean - old_mean) < 1.0 + old_sd + 0.1 * old_mean
        ):
            q.shift[pair], q.precision[pair] = new_shift, new_precision
            q.mean[pair], q.sd[pair], q.entropy[pair] = mean, sd, entropy
            return max(abs(mean - old_mean), abs(sd - old_sd)) / (step * (sd + RESOLUTION * mean))
        step *= 0.5
    return np.inf


class MeanFieldMethod(AscentMethod):
    @classmethod
    def obstacle(cls, model: type[Model], prior: type[Prior]) -> str | None:
        if prior.has_spike:
            return (
                f"The {cls.key} method fits a Gaussian to each weight, which cannot hold the "
                f"{prior.key} prior's spike at zero. Use the gaussian or the exponential prior."
            )
        return super().obstacle(model, prior)


class MeanField(Ascent):
    """It starts from the posterior given the exposures alone, which is exact for unseen pairs."""

    shown_as: ClassVar[type[TruncatedMarginals]] = TruncatedMarginals

    def __init__(self, problem: Problem, method: AscentMethod) -> None:
        super().__init__(problem, method, problem.terms)
        self.factors = Factors.of(self._climb.shift, self._climb.precision)
        rungs = Climb.of(problem.unseen_terms())
        unseen = Factors.of(rungs.shift, rungs.precision)
        self._unseen_strength = unseen.mean
        self._unseen_kl = np.sum(problem.reduction.unseen * divergences(problem.slab, unseen))

    def marginals(self) -> TruncatedMarginals:
        q, bounded = self.factors, self.problem.units.bounded
        return self.shown_as.of(q.shift, q.precision, self._climb.allowed, bounded)

    def _adopt(self, warm: Any, pairs: np.ndarray, theirs: np.ndarray) -> None:
        for mine, old in zip(self.factors, warm.factors, strict=True):
            mine[pairs] = old[theirs]

    def _metrics(self) -> dict[str, float]:
        likelihood = self._likelihood(self._unseen_strength)
        kl = float(self._climb.penalty.sum() + self._unseen_kl)
        return {"ELBO": likelihood - kl, "KL": kl, "likelihood": likelihood}
