"""A posterior without what follows from its data, and the way back.

Only what was learned is kept. Candidates, events and exposures are worked out again from the
cascades, so no index that a kernel follows ever comes from a file.
"""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from explorer.data.cascades import Cascades
from explorer.inference import Posterior, Progress, Settings
from explorer.inference.method import Marginals
from explorer.inference.problem import Problem
from explorer.priors.structure import Structured
from explorer.study.checks import check_array, check_marginals, check_structure, require
from explorer.study.records import Outdated

_SCALE_DRIFT = 1e9  # how far a learned delay scale can be from its first guess, as a factor


@dataclass(frozen=True, eq=False)
class Fitted:
    """`layout` is a digest of the order of candidates and events, which the arrays follow."""

    layout: str
    values: dict[str, float]
    background: np.ndarray
    scale: float
    marginals: Marginals
    progress: Progress
    history: tuple[Progress, ...]
    cpu_seconds: float
    structure: Structured | None = None

    @classmethod
    def of(cls, posterior: Posterior) -> "Fitted":
        problem = posterior.problem
        return cls(
            _layout(problem),
            problem.values,
            problem.background,
            problem.reduction.delays.scale,
            posterior.marginals,
            posterior.progress,
            posterior.history,
            posterior.cpu_seconds,
            problem.structure,
        )

    def posterior(self, cascades: Cascades, settings: Settings, seen: int | None) -> Posterior:
        model, reason = settings.model_for(cascades)
        problem = Problem.pose(cascades, model, settings.prior, seen, settings.knowledge)
        if _layout(problem) != self.layout or problem.values.keys() != self.values.keys():
            raise Outdated("These data are laid out in another way now.")
        problem = self._learned(settings.structured(problem))
        check_marginals(self.marginals, problem)
        for progress in (self.progress, *self.history):
            require(0 <= progress.sweep < 2**53 and all(progress.metrics), "the history is wrong")
        run = self.progress, self.history, self.cpu_seconds
        return Posterior(problem, self.marginals, settings, reason, *run)

    def _learned(self, problem: Problem) -> Problem:
        values = dict(problem.values)
        for name in problem.prior.learned():
            share = name == "density" or (name == "mean" and problem.units.bounded)
            values[name] = self.values[name]
            require(1e-30 < values[name] < (1 if share else 1e30), f"prior.{name} is out of range")
        if not all(np.isclose(value, self.values[name], atol=0) for name, value in values.items()):
            raise Outdated("The prior's defaults have changed.")
        least = 0 if problem.model.hazards_add else -1e30
        check_array(self.background, "the background", np.float64, (len(problem.nodes),), least)
        reduction = problem.reduction
        if problem.learns_scale:
            drift = self.scale / reduction.delays.scale
            require(1 / _SCALE_DRIFT < drift < _SCALE_DRIFT, "the delay scale is out of range")
            reduction = reduction.rescaled(self.scale)
        if self.structure is not None:
            check_structure(self.structure, problem)
        learned = {"values": values, "background": self.background, "structure": self.structure}
        return replace(problem, reduction=reduction, **learned)  # type: ignore[arg-type]


def _layout(problem: Problem) -> str:
    data = problem.data
    digest = hashlib.sha256(f"{problem.model.key} {problem.prior.key}".encode())
    for index in (data.pair_start, data.source, data.entry_start, data.event, data.count):
        digest.update(np.ascontiguousarray(index, index.dtype.newbyteorder("<")).data)
    return digest.hexdigest()
