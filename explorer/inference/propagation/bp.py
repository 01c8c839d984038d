"""Belief propagation, the default method."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import param

from explorer.inference.method import Fit, Method, Progress
from explorer.inference.problem import Problem
from explorer.inference.propagation.beliefs import BeliefMarginals, Propagation, solve_unseen
from explorer.inference.propagation.bp_kernels import Beliefs
from explorer.inference.propagation.learning import Learner
from explorer.inference.propagation.structure_learning import StructureLearner, carried_over
from explorer.models import Model
from explorer.options import counted
from explorer.priors import Prior

_PATIENCE = 4  # sweeps in which a target's change may fail to fall before it is damped


class BeliefPropagation(Method):
    key = "bp"
    title = "Belief propagation"
    summary = "A fast variational approximation, close to exact on most data."
    structured = True

    sweeps = param.Integer(
        300,
        bounds=(1, 100_000),
        softbounds=(10, 1000),
        label="Most sweeps",
        doc="The run stops after this many sweeps even if it has not converged.",
        precedence=-1,
    )
    tolerance = param.Number(
        0.002,
        bounds=(1e-12, 0.1),
        softbounds=(1e-5, 0.1),
        label="Tolerance",
        doc="The run has converged when no edge's probability moves by more than this in a sweep.",
        precedence=-1,
    )

    @classmethod
    def obstacle(cls, model: type[Model], prior: type[Prior]) -> str | None:
        if not model.hazards_add:
            return (
                f"Belief propagation's messages have no closed form under the {model.key} model. "
                "Use the mcmc or the vi method."
            )
        return super().obstacle(model, prior)

    def start(
        self, problem: Problem, seed: int, guide: BeliefFit | None, warm: Fit | None
    ) -> BeliefFit:
        return BeliefFit(problem, self, warm if isinstance(warm, BeliefFit) else None)


class BeliefFit:
    """Each sweep learns from the last one, and then updates the targets that are not settled."""

    stride = 1

    def __init__(
        self, problem: Problem, method: BeliefPropagation, warm: BeliefFit | None = None
    ) -> None:
        self._method, self._learner, self._sweep = method, Learner(problem), 0
        self._done = False
        strength = None
        if warm is not None and warm.problem.nodes == problem.nodes and warm._sweep:
            problem, strength = _carry_over(warm, problem)
        self.problem: Problem = problem
        self.candidates = Propagation(problem.terms, strength)
        self._structure = problem.structure and StructureLearner(problem, method.tolerance)
        self._least_change = np.full(len(problem.nodes), np.inf)
        self._stalled = np.zeros(len(problem.nodes), np.int64)

    def advance(self, sweeps: int) -> Progress:
        for _ in range(sweeps):
            progress = self._step()
            if progress.done:
                break
        return progress

    def marginals(self) -> BeliefMarginals:
        if self._sweep:
            return self.candidates.marginals(copy=not self._done)
        preview = Propagation(self.problem.terms)
        preview.sweep(self.problem.terms)
        return preview.marginals(copy=False)

    def _step(self) -> Progress:
        tallies, before = self.candidates.tallies, self.problem
        if self._sweep:
            self.problem = self._learner.step(before, self.candidates.beliefs, self._rungs, tallies)
            if self._structure:
                self.problem = self._structure.step(self.problem)
        settled = self._sweep > 0 and self.problem is before
        if settled:
            self.candidates.settle(self.problem.terms, self._method.tolerance)
        else:
            self.unseen = solve_unseen(self.problem.unseen_terms())
            self.candidates.sweep(self.problem.terms)
        self._rungs: Beliefs = self.unseen.beliefs
        if self._structure:
            self._rungs = self._structure.observe(
                self.problem, self.candidates.beliefs, self._rungs
            )
        self._damp(settled)
        self._sweep += 1

        change = float(tallies.change.max(initial=0.0))
        converged = settled and change <= self._method.tolerance
        done = self._done = converged or self._sweep >= self._method.sweeps
        state = "converged" if converged else "not converged" if done else "running"
        metrics = {"change": change}
        if self.problem.structure is None or self.problem.structure.has_evidence:
            metrics["log evidence"] = self._log_evidence()
        status = f"{state} · {counted(self._sweep, 'sweep')}"
        return Progress(self._sweep, status, metrics, done, converged)

    def _damp(self, settled: bool) -> None:
        """Damp the targets whose change has stopped falling: they oscillate."""
        change = self.candidates.tallies.change
        if not settled and self._sweep < 10 * _PATIENCE:
            return
        stalled = (change > self._method.tolerance) & (change > 0.9 * self._least_change)
        self._stalled = np.where(stalled, self._stalled + 1, 0)
        self._least_change = np.minimum(self._least_change, change)
        self.candidates.damping[self._stalled >= _PATIENCE] = 0.5

    def _log_evidence(self) -> float:
        candidates = float(self.candidates.tallies.log_evidence.sum())
        if self._structure:
            return candidates + self._structure.log_evidence(self.problem)
        density, log_ratio = self.problem.density, self.unseen.beliefs.log_ratio
        unseen = np.log1p(density * np.expm1(log_ratio)) if density < 1 else log_ratio
        return float(candidates + np.sum(self.problem.reduction.unseen * unseen))


def _carry_over(warm: BeliefFit, problem: Problem) -> tuple[Problem, np.ndarray | None]:
    """The new problem at the values that the old fit learned, and its candidates' strengths."""
    old = warm.problem
    if type(old.model) is not type(problem.model) or not len(old.data.count):
        return problem, None
    if type(old.prior) is type(problem.prior):
        learned = set(problem.prior.learned())
        problem = replace(problem, values=problem.values | {n: old.values[n] for n in learned})
    if problem.learns_background and old.learns_background:
        problem = replace(problem, background=old.background)
    if problem.learns_scale:
        problem = replace(problem, reduction=problem.reduction.rescaled(old.reduction.delays.scale))
    if problem.structure and old.structure and len(problem.data.count):
        problem = replace(problem, structure=carried_over(old.structure, problem.structure))
    beliefs = warm.candidates.beliefs
    strength = beliefs.exists * beliefs.strength
    if problem.data.source is not old.data.source:
        found = old.data.find(problem.data.source, problem.data.target)
        strength = np.append(strength, problem.slab.centre * problem.density)[found]
    return problem, strength
