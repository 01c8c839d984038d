"""The posterior mode, by Newton's steps on one strength at a time.

Every form's log-likelihood is concave in θ, and so is the log of each prior allowed here.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from explorer.inference.climbing.ascent import Ascent, AscentMethod, Climb, tolerance_setting
from explorer.inference.climbing.map_kernels import Search, sweep
from explorer.inference.method import Marginals
from explorer.inference.problem import Problem, Terms
from explorer.models import Model
from explorer.models.reduced import LOGISTIC, Reduced
from explorer.priors import PRIORS, Prior
from explorer.priors.slab import Slab

# Where the likelihood rises for ever: the hazard, or the log-odds, that stands for certainty.
_CERTAIN_HAZARD, _CERTAIN_LOG_ODDS = 20.0, 30.0


class MAP(AscentMethod):
    key = "map"
    title = "Posterior mode"
    summary = "The single likeliest network, with no uncertainty: the lasso, or maximum likelihood."
    default_prior = "exponential"

    tolerance = tolerance_setting(1e-4, "no weight is further than this many sds from its best")

    @classmethod
    def obstacle(cls, model: type[Model], prior: type[Prior]) -> str | None:
        if prior.has_spike:
            return (
                f"The {prior.key} prior's spike is infinitely dense, so its mode says nothing. "
                "Use the exponential, the gaussian or the flat prior."
            )
        return None

    def guide(self, problem: Problem) -> Problem | None:
        """The priors that suit a mode make every pair an edge, which would distort the learning."""
        return super().guide(problem) and problem.with_prior(PRIORS["sparse"]())

    def ascent(self, problem: Problem, seed: int) -> Ascent:
        return ModeFit(problem, self)


@dataclass(frozen=True, eq=False)
class PointMarginals(Marginals):
    is_point: ClassVar[bool] = True

    strength: np.ndarray
    unbounded: int  # candidates whose likelihood has no maximum

    @classmethod
    def at(cls, strength: np.ndarray, slab: Slab, unbounded: int = 0) -> PointMarginals:
        weight = -np.expm1(-strength) if slab.bounded else strength
        return cls(1.0 * (strength > 0), weight, np.zeros(len(strength)), strength, unbounded)

    def quantiles(self, terms: Terms, pairs: np.ndarray, levels: np.ndarray) -> np.ndarray:
        return np.repeat(self.strength[pairs, None], len(levels), axis=1)

    def cdf(self, terms: Terms, pairs: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        return 1.0 * (self.strength[pairs, None] <= strengths)

    def density(self, terms: Terms, pair: int, strengths: np.ndarray) -> np.ndarray:
        return np.zeros(len(strengths))

    def of_unseen(self, terms: Terms) -> PointMarginals:
        return self.at(_mode_without_events(Climb.of(terms)), terms.slab)

    def notes(self, terms: Terms) -> tuple[str, ...]:
        if not self.unbounded:
            return ()
        shown = "1" if terms.slab.bounded else "a value that makes activation certain"
        return (
            f"For {self.unbounded:,} of the pairs the target followed the source at every chance, "
            f"so the likelihood has no maximum; their weights are shown as {shown}. "
            "The exponential or the gaussian prior gives them an estimate.",
        )


class ModeFit(Ascent):
    def __init__(self, problem: Problem, method: MAP) -> None:
        terms, data = problem.terms, problem.data
        if flat := problem.prior.key == "flat":  # its slab's rate is only the weight's Jacobian
            terms = terms._replace(slab=terms.slab._replace(rate=0.0))
        super().__init__(problem, method, terms)
        self._free = self._climb.allowed.copy()
        self.strength = _mode_without_events(self._climb)
        if data.form != LOGISTIC:  # every event needs some hazard to start from
            hits = np.diff(data.entry_start)
            self.strength += (
                0.1 * hits * self._free / (data.exposure + (hits + 1) / terms.slab.centre)
            )
        if flat:
            certain = _certain_strengths(data) * self._free
            self._free &= certain == 0
            self.strength = np.where(self._free, self.strength, certain)
        scratch = np.empty(len(data.source)), *np.empty((4, len(data.count)))
        self._search = Search(self.strength, self._free, *scratch)
        self._unseen = _mode_without_events(Climb.of(problem.unseen_terms()))
        slab, unseen = problem.slab, self._unseen
        costs = slab.rate * unseen + 0.5 * slab.precision * (unseen - slab.mean) ** 2
        self._unseen_penalty = np.sum(problem.reduction.unseen * costs)

    def marginals(self) -> PointMarginals:
        unbounded = int(np.sum(self._climb.allowed & ~self._free))
        return PointMarginals.at(self.strength.copy(), self._terms.slab, unbounded)

    def _adopt(self, warm: Any, pairs: np.ndarray, theirs: np.ndarray) -> None:
        """A strength of zero is left at its start, since a new event may depend on it."""
        kept = self._free[pairs] & warm._free[theirs] & (warm.strength[theirs] > 0)
        self.strength[pairs[kept]] = warm.strength[theirs[kept]]

    def _update(self) -> None:
        self._each_target(sweep, self._climb, self._search)

    def _metrics(self) -> dict[str, float]:
        penalty = float(self._climb.penalty.sum() + self._unseen_penalty)
        change = float(self._climb.change.max(initial=0.0))
        return {"log posterior": self._likelihood(self._unseen) - penalty, "change": change}


def _mode_without_events(climb: Climb) -> np.ndarray:
    peaked = climb.allowed & (climb.precision > 0) & (climb.shift > 0)
    return np.divide(climb.shift, climb.precision, out=np.zeros(len(peaked)), where=peaked)


def _certain_strengths(data: Reduced) -> np.ndarray:
    """A finite stand-in for each candidate that never failed to activate its target; else zero."""
    pairs, pair = len(data.source), data.entry_pair
    entries = np.diff(data.entry_start)
    if data.form == LOGISTIC:
        failures = np.bincount(pair, data.misses[data.event], pairs)
        return _CERTAIN_LOG_ODDS * ((failures == 0) & (entries > 0))
    mass = np.bincount(pair, data.mass, pairs) / np.maximum(entries, 1)
    never_failed = data.exposure < 1e-9 * mass  # an exposure is a difference, and so is rounded
    return np.divide(_CERTAIN_HAZARD, mass, out=np.zeros(pairs), where=never_failed & (mass > 0))
