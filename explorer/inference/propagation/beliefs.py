"""Belief propagation's arrays for one set of pairs, and the marginals that they stand for."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.inference.method import Marginals
from explorer.inference.problem import Terms
from explorer.inference.propagation import bp_kernels, bp_moments
from explorer.inference.propagation.bp_kernels import Beliefs, Tallies
from explorer.inference.propagation.bp_moments import Moments
from explorer.inference.propagation.messages import Messages
from explorer.models.exposure import ladder, ladder_unit
from explorer.models.reduced import RATE, without_events
from explorer.numerics.lanes import WIDTH
from explorer.numerics.threads import each_span
from explorer.priors.slab import Slab, log_densities

_MOST_PASSES = 10


@dataclass(frozen=True, eq=False)
class BeliefMarginals(Marginals):
    log_ratio: np.ndarray  # of each candidate's likelihoods, slab against spike
    state: Messages

    def quantiles(self, terms: Terms, pairs: np.ndarray, levels: np.ndarray) -> np.ndarray:
        return self._distribution(terms, pairs, levels, inverse=True)

    def cdf(self, terms: Terms, pairs: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        return self._distribution(terms, pairs, strengths, inverse=False)

    def density(self, terms: Terms, pair: int, strengths: np.ndarray) -> np.ndarray:
        # Normalised over the belief's own range, since the strengths may cover only a part of it.
        ends = np.sqrt(self.quantiles(terms, np.array([pair]), np.array([1e-4, 1 - 1e-4]))[0])
        window = np.linspace(ends[0], ends[1], 400)[1:] ** 2
        points = np.concatenate([window, strengths])
        logs = self.log_likelihood(terms, pair, points) + log_densities(terms.slab, pair, points)
        heights = np.exp(logs - logs.max())
        return heights[len(window) :] / np.trapezoid(heights[: len(window)], window)

    def log_likelihood(self, terms: Terms, pair: int, strengths: np.ndarray) -> np.ndarray:
        return bp_kernels.log_likelihood(terms, self.state, pair, strengths)

    def _distribution(
        self, terms: Terms, pairs: np.ndarray, points: np.ndarray, inverse: bool
    ) -> np.ndarray:
        pairs, points = np.array(pairs, np.int64), np.array(points, np.float64)
        out = np.empty((len(pairs), len(points)))
        each_span(
            lambda a, b: bp_kernels.distribution(
                terms, self.state, pairs[a:b], points, inverse, out[a:b]
            ),
            np.arange(len(pairs) + 1) * (3 + len(points)),
        )
        return out


class Propagation:
    """The mutable state of belief propagation."""

    def __init__(self, terms: Terms, strength: np.ndarray | None = None) -> None:
        """Start as if each candidate had the given strength, by default a rough guess."""
        data = terms.data
        pairs, targets = len(data.source), len(data.at_risk)
        self.state = Messages(
            np.empty(len(data.event)), np.empty(len(data.count)), np.zeros(pairs), np.zeros(pairs)
        )
        self.beliefs = Beliefs(*(np.zeros(pairs, kind) for kind in "ddddff"))
        self.tallies = Tallies(*(np.zeros(targets) for _ in Tallies._fields))
        self.damping = np.zeros(targets)
        self._polynomial = len(data.event) > 0 and (
            data.form == RATE or (not len(data.mass_slope) and bool(np.all(data.mass == 1)))
        )
        self._tabulated: tuple[Slab, Moments] | None = None
        self._cost = np.diff(data.cost)
        given = np.empty(0) if strength is None else strength
        each_span(lambda a, b: bp_kernels.seed_messages(terms, self.state, given, a, b), data.cost)

    def sweep(self, terms: Terms, targets: np.ndarray | None = None) -> None:
        """Update the candidates of some targets, by default of all."""
        chosen = np.arange(len(self.damping)) if targets is None else targets
        arrays = self.state, self.beliefs, self.tallies, self._moments(terms), self.damping
        each_span(
            lambda a, b: bp_kernels.sweep(terms, *arrays, chosen[a:b]),
            np.concatenate([[0], np.cumsum(self._cost[chosen])]),
        )

    def settle(self, terms: Terms, tolerance: float) -> None:
        """Sweep the targets that still move, again and again, for about the work of one sweep."""
        work = 0
        for _ in range(_MOST_PASSES):
            targets = np.flatnonzero(self.tallies.change > tolerance)
            work += self._cost[targets].sum()
            if len(targets):
                self.sweep(terms, targets)
            if not len(targets) or 2 * work >= self._cost.sum():
                break

    def _moments(self, terms: Terms) -> Moments:
        if not self._polynomial or len(terms.slab.mean) > 1:
            return Moments(np.empty((0, WIDTH)), 1.0)
        if self._tabulated and self._tabulated[0] is terms.slab:
            return self._tabulated[1]
        unit = ladder_unit(max(terms.slab.centre, float(terms.slab.bounded)))
        rungs = terms._replace(data=without_events(ladder(terms.data.exposure, unit)))
        unset = Messages(np.empty(0), np.empty(0), *np.zeros((2, len(rungs.data.exposure))))
        self._tabulated = (
            terms.slab,
            Moments(bp_moments.tabulate(rungs, unset, terms.data.form), unit),
        )
        return self._tabulated[1]

    def marginals(self, copy: bool = True) -> BeliefMarginals:
        """Without `copy` they change with the next sweep."""
        beliefs = self.beliefs
        shown = beliefs.exists, beliefs.weight, beliefs.weight_sd, beliefs.log_ratio
        exists, weight, weight_sd, log_ratio = (np.array(a, copy=copy) for a in shown)
        state = Messages(*(np.array(array, copy=copy) for array in self.state))
        return BeliefMarginals(exists, weight, weight_sd, log_ratio, state)


def solve_unseen(terms: Terms) -> Propagation:
    """The exact posterior of pairs that are in no event, which one sweep gives."""
    unseen = Propagation(terms)
    unseen.sweep(terms)
    return unseen
