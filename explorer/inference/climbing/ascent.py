"""What `vi`, `bohning` and `map` share: each climbs an objective, one target node at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import param

from explorer.inference.method import Fit, Method, Progress
from explorer.inference.problem import Problem, Terms
from explorer.inference.propagation.bp import BeliefFit
from explorer.models.reduced import LOGISTIC
from explorer.numerics.jit import inner
from explorer.numerics.threads import each_span
from explorer.options import counted

INTERCEPT_SD = 2.0  # of its prior, which keeps that of a node that never activates finite


class Climb(NamedTuple):
    """The parts of the problem that are ready for a kernel, and the tallies that it fills."""

    shift: np.ndarray  # by candidate, the prior times e^(−exposure·θ) in natural parameters
    precision: np.ndarray
    allowed: np.ndarray  # false where the user forbade the edge
    hits: np.ndarray  # by event, as floats
    misses: np.ndarray
    usual_intercept: np.ndarray  # by target, its prior's mean; empty unless it is to be learned
    likelihood: np.ndarray  # by target, as of its last sweep
    penalty: np.ndarray  # what the objective takes off the likelihood for the prior's sake
    change: np.ndarray  # the largest move, in sds

    @classmethod
    def of(cls, terms: Terms, learns_intercept: bool = False) -> Climb:
        data, slab = terms.data, terms.slab
        ones = np.ones(len(data.source))
        return cls(
            slab.precision * slab.mean - slab.rate - data.exposure,
            slab.precision * ones,
            terms.chance * ones > 0,
            data.count.astype(np.float64),
            data.misses.astype(np.float64) if data.form == LOGISTIC else np.zeros(len(data.count)),
            terms.background.copy() if learns_intercept else np.empty(0),
            *np.zeros((3, len(data.at_risk))),
        )


@inner
def move_intercept(
    terms: Terms, climb: Climb, target: int, slope: float, curvature: float, step: float
) -> float:
    """Make a share of Newton's step, given the likelihood's derivatives; return it in sds."""
    slope -= (terms.background[target] - climb.usual_intercept[target]) / INTERCEPT_SD**2
    curvature += 1.0 / INTERCEPT_SD**2
    terms.background[target] += min(max(step * slope / curvature, -1.0), 1.0)
    return abs(slope) / np.sqrt(curvature)


class AscentMethod(Method):
    """Belief propagation learns the background and the delay scale first, where there are any."""

    default_prior = "gaussian"

    sweeps = param.Integer(
        5000,
        bounds=(1, 1_000_000),
        softbounds=(10, 10_000),
        label="Most sweeps",
        doc="The run stops after this many sweeps even if it has not converged.",
        precedence=-1,
    )

    def guide(self, problem: Problem) -> Problem | None:
        learns = problem.learns_background or problem.learns_scale
        return problem if problem.model.hazards_add and learns else None

    def start(self, problem: Problem, seed: int, guide: BeliefFit | None, warm: Fit | None) -> Fit:
        if guide is not None:
            learned = guide.problem
            problem = replace(problem, background=learned.background, reduction=learned.reduction)
        fit = self.ascent(problem, seed)
        if isinstance(warm, type(fit)) and warm.is_like(problem):
            fit.carry_on(warm)
        return fit

    def ascent(self, problem: Problem, seed: int) -> Ascent:
        raise NotImplementedError


def tolerance_setting(default: float, doc: str) -> param.Number:
    return param.Number(
        default,
        bounds=(1e-12, 1),
        softbounds=(default / 100, min(10 * default, 1)),
        label="Tolerance",
        doc=f"The run has converged when {doc}.",
        precedence=-1,
    )


class Ascent:
    """Targets are independent, so each is left alone once its change is within the tolerance."""

    stride = 1

    def __init__(self, problem: Problem, method: AscentMethod, terms: Terms) -> None:
        self.problem, self._method, self._sweep = problem, method, 0
        self._terms = terms._replace(background=problem.background.copy())
        self._learns = problem.learns_background and not problem.model.hazards_add
        self._climb = Climb.of(self._terms, self._learns)
        self._climb.change[:] = np.inf
        self._cost = np.diff(terms.data.cost)

    def is_like(self, problem: Problem) -> bool:
        """Whether this fit's state is a sensible start for that problem."""
        return self.problem.nodes == problem.nodes and type(self.problem.model) is type(
            problem.model
        )

    def carry_on(self, warm: Any) -> None:
        """Start from where another fit of this kind stands."""
        data, old = self._terms.data, warm._terms.data
        found = old.find(data.source, data.target)
        shared = (found >= 0) & self._climb.allowed & (np.diff(data.entry_start) > 0)
        shared[shared] = warm._climb.allowed[found[shared]]
        self._adopt(warm, np.flatnonzero(shared), found[shared])
        if self._learns:
            self._terms.background[:] = warm._terms.background

    def advance(self, sweeps: int) -> Progress:
        for _ in range(sweeps):
            self._sweep += 1
            self._update()
            converged = not len(self._unsettled())
            if done := converged or self._sweep >= self._method.sweeps:
                break
        if self._learns:
            self.problem = replace(self.problem, background=self._terms.background.copy())
        status = f"{'converged' if converged else 'running'} · {counted(self._sweep, 'sweep')}"
        if done and not converged:
            moving = counted(len(self._unsettled()), "node")
            status = f"not converged · {counted(self._sweep, 'sweep')}, {moving} still moving"
        return Progress(self._sweep, status, self._metrics(), done, converged)

    def _unsettled(self) -> np.ndarray:
        return np.flatnonzero(~(self._climb.change <= self._method.tolerance))

    def _each_target(self, sweep: Callable[..., None], *arguments: Any) -> None:
        """Call a kernel with the arguments and the unsettled targets, a share on each core."""
        targets = self._unsettled()
        costs = np.concatenate([[0], np.cumsum(self._cost[targets])])
        each_span(lambda a, b: sweep(self._terms, *arguments, targets[a:b]), costs)

    def _likelihood(self, unseen_strength: np.ndarray) -> float:
        """The targets' tallies, with the terms of the background and of the pairs in no event."""
        reduction = self.problem.reduction
        unseen = np.sum(reduction.unseen * reduction.rungs * unseen_strength)
        background = np.sum(reduction.data.at_risk * self._terms.background)
        return float(self._climb.likelihood.sum() - unseen - background)

    def _adopt(self, warm: Any, pairs: np.ndarray, theirs: np.ndarray) -> None:
        raise NotImplementedError

    def _update(self) -> None:
        """One sweep over the unsettled targets."""
        raise NotImplementedError

    def _metrics(self) -> dict[str, float]:
        raise NotImplementedError

    def marginals(self) -> Any:
        raise NotImplementedError
