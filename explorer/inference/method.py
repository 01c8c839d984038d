"""What an inference method provides: a start, a step, and each candidate's marginal."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Protocol

import numpy as np

from explorer.inference.problem import Problem, Terms
from explorer.models import Model
from explorer.options import Options
from explorer.priors import Prior

if TYPE_CHECKING:
    from explorer.inference.propagation.bp import BeliefFit


@dataclass(frozen=True)
class Progress:
    """Where a run stands. `status` says it in plain words."""

    sweep: int
    status: str
    metrics: Mapping[str, float] = field(default_factory=dict)
    done: bool = False
    converged: bool = False


@dataclass(frozen=True, eq=False)
class Marginals:
    """Each candidate's posterior. All but `exists` is given that the edge exists.

    A method's subclass adds the arrays that it needs to give quantiles, and nothing but arrays,
    numbers and other marginals, so that it can be saved. No array changes after it is handed out.
    """

    is_point: ClassVar[bool] = False  # an estimate without uncertainty

    exists: np.ndarray  # P(θ > 0)
    weight: np.ndarray
    weight_sd: np.ndarray

    def quantiles(self, terms: Terms, pairs: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """θ at each level, as [pair, level]."""
        raise NotImplementedError

    def cdf(self, terms: Terms, pairs: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        """The chance that θ is at most each strength, as [pair, strength]."""
        raise NotImplementedError

    def of_unseen(self, terms: Terms) -> Marginals | None:
        """The marginals of pairs that are in no event, if they are not the exact posterior."""
        return None

    def summary(self) -> dict[str, float | None]:
        """The method's own entries in a run's summary."""
        return {}

    def notes(self, terms: Terms) -> tuple[str, ...]:
        """The method's own cautions about this result."""
        return ()

    def density(self, terms: Terms, pair: int, strengths: np.ndarray) -> np.ndarray:
        """One candidate's density of θ at increasing strengths."""
        return np.gradient(self.cdf(terms, np.array([pair]), strengths)[0], strengths)

    def log_likelihood(self, terms: Terms, pair: int, strengths: np.ndarray) -> np.ndarray:
        """The evidence about one candidate's θ, up to a constant, with the rest at their means."""
        data = terms.data
        entries = slice(data.entry_start[pair], data.entry_start[pair + 1])
        target = data.target_of(pair)
        rivals = np.arange(data.pair_start[target], data.pair_start[target + 1])
        weight = np.minimum(self.weight[rivals], 1 - 1e-12 if terms.slab.bounded else np.inf)
        mean = self.exists[rivals] * (-np.log1p(-weight) if terms.slab.bounded else weight)
        mean = np.repeat(np.where(rivals == pair, 0, mean), np.diff(data.entry_start)[rivals])
        theirs = slice(data.entry_start[rivals[0]], data.entry_start[rivals[-1] + 1])
        others = np.bincount(data.event[theirs], data.mass[theirs] * mean, len(data.count))
        events = data.event[entries]
        totals = terms.background[target] + others[events] + np.outer(strengths, data.mass[entries])
        return data.log_terms(events, totals).sum(axis=1) - data.exposure[pair] * strengths


class Fit(Protocol):
    """A method at work. Only the number of sweeps so far decides its state, not their batching."""

    stride: int  # sweeps that are worth making in one call

    @property
    def problem(self) -> Problem:
        """With whatever has been learned."""

    def advance(self, sweeps: int) -> Progress:
        """Make at least one sweep, and at most that many."""

    def marginals(self) -> Marginals: ...


class Method(Options):
    section = "method"
    default_prior: ClassVar[str] = "sparse"
    structured: ClassVar[bool] = False  # it works with structure priors

    @classmethod
    def obstacle(cls, model: type[Model], prior: type[Prior]) -> str | None:
        """Why this method cannot work with that model and prior, if it cannot."""
        if prior.needs_bounded and not model.bounded:
            return (
                f"The {prior.key} prior is a distribution only on weights from 0 to 1, "
                f"and the {model.key} model's weights have no upper limit."
            )
        return None

    def guide(self, problem: Problem) -> Problem | None:
        """A problem for belief propagation to solve first, such as to learn the settings."""
        return None

    def start(self, problem: Problem, seed: int, guide: BeliefFit | None, warm: Fit | None) -> Fit:
        """Begin from the finished guide, if one was asked for; `warm` is a fit to carry on from."""
        raise NotImplementedError
