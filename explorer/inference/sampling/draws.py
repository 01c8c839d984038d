"""What the chains have visited: sums for every candidate, and draws within a memory budget."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.inference.method import Marginals
from explorer.inference.problem import Terms
from explorer.inference.propagation.beliefs import BeliefMarginals
from explorer.inference.sampling import convergence
from explorer.inference.sampling.mcmc_kernels import Record
from explorer.models.reduced import LOGISTIC

CHAINS = 4
_BUDGET = 32_000_000  # stored numbers: 128 MB
_ROOMS = (1000, 500, 250)  # kept sweeps a chain: the most at which every candidate fits
_ENOUGH = 100  # draws in which an edge exists, to describe its weight by them
_BLOCK = 1000  # pairs whose draws are sorted at once


@dataclass(frozen=True, eq=False)
class DrawMarginals(Marginals):
    """An edge that was too seldom drawn, or is not tracked, takes its weight's shape from `guide`.

    Attributes
    ----------
    tracked, draws
        The candidates whose draws are kept (all, or the likeliest), and their θ as
        [chain, draw, tracked candidate]. Every `thinning`-th sweep is a draw.
    log_posterior
        By [chain, draw], up to a constant.
    moves
        By kind of move (update, flip, swap), how many were tried and how many accepted.
    """

    guide: BeliefMarginals
    tracked: np.ndarray
    draws: np.ndarray
    log_posterior: np.ndarray
    thinning: int
    moves: np.ndarray

    def trace(self, pair: int) -> np.ndarray | None:
        """A candidate's θ as [chain, draw], if it is tracked."""
        column = self._columns(np.array([pair]))[0]
        return None if column < 0 else self.draws[:, :, column]

    def quantiles(self, terms: Terms, pairs: np.ndarray, levels: np.ndarray) -> np.ndarray:
        values, rows = np.empty((len(pairs), len(levels))), self._well_drawn(pairs)
        values[~rows] = self.guide.quantiles(self._guide_terms(terms), pairs[~rows], levels)
        for block, draws in self._blocks(pairs, rows):
            draws.sort(axis=1)
            absent = np.sum(draws == 0, axis=1, keepdims=True)
            place = absent + levels * (draws.shape[1] - absent)
            place = np.minimum(place.astype(np.int64), draws.shape[1] - 1)
            values[block] = np.take_along_axis(draws, place, axis=1)
        return values

    def cdf(self, terms: Terms, pairs: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        values, rows = np.empty((len(pairs), len(strengths))), self._well_drawn(pairs)
        values[~rows] = self.guide.cdf(self._guide_terms(terms), pairs[~rows], strengths)
        for block, draws in self._blocks(pairs, rows):
            present = np.maximum(np.count_nonzero(draws, axis=1), 1)
            for k, strength in enumerate(strengths):
                values[block, k] = 1 - np.count_nonzero(draws > strength, axis=1) / present
        return values

    def density(self, terms: Terms, pair: int, strengths: np.ndarray) -> np.ndarray:
        """A Gaussian kernel estimate, reflected at zero."""
        draws = self.trace(pair)
        if draws is None or np.count_nonzero(draws) < _ENOUGH:
            return self.guide.density(self._guide_terms(terms), pair, strengths)
        draws = draws[draws > 0]
        width = max(draws.std() * len(draws) ** -0.2, 1e-12)
        mass, edges = np.histogram(draws.astype(np.float64), 100)
        centres = (edges[1:] + edges[:-1]) / 2
        distance = (strengths[:, None] - np.concatenate([centres, -centres])) / width
        heights = np.exp(-0.5 * distance**2) * np.tile(mass, 2)
        return heights.sum(axis=1) / (len(draws) * width * np.sqrt(2 * np.pi))

    def log_likelihood(self, terms: Terms, pair: int, strengths: np.ndarray) -> np.ndarray:
        if terms.data.form != LOGISTIC:
            return self.guide.log_likelihood(terms, pair, strengths)
        return super().log_likelihood(terms, pair, strengths)

    def summary(self) -> dict[str, float | None]:
        return {"ess_median": convergence.median_ess(self.draws)}

    @staticmethod
    def _guide_terms(terms: Terms) -> Terms:
        """The logistic form has no belief propagation, so its guide is the prior."""
        return terms.without_events() if terms.data.form == LOGISTIC else terms

    def _columns(self, pairs: np.ndarray) -> np.ndarray:
        column = np.searchsorted(self.tracked, pairs)
        return np.where(np.append(self.tracked, -1)[column] == pairs, column, -1)

    def _well_drawn(self, pairs: np.ndarray) -> np.ndarray:
        expected = self.exists[pairs] * self.log_posterior.size
        return (self._columns(pairs) >= 0) & (expected >= _ENOUGH)

    def _blocks(
        self, pairs: np.ndarray, rows: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The chosen rows, a block at a time, with their draws as [pair, draw]."""
        chosen = np.flatnonzero(rows)
        for first in range(0, len(chosen), _BLOCK):
            block = chosen[first : first + _BLOCK]
            draws = np.take(self.draws, self._columns(pairs[block]), axis=2)
            yield block, np.ascontiguousarray(draws.reshape(-1, len(block)).T)


class Draws:
    """Append-only, so that snapshots can share the arrays. When they fill, they are thinned."""

    def __init__(self, likeliness: np.ndarray) -> None:
        pairs = len(likeliness)
        room = next((r for r in _ROOMS if CHAINS * r * pairs <= _BUDGET), _ROOMS[-1])
        self.tracked = np.sort(np.argsort(-likeliness, kind="stable")[: _BUDGET // (CHAINS * room)])
        self.sums = np.zeros((CHAINS, pairs, 3))
        self.sweeps, self._thinning = 0, 1
        self._draws = np.empty((CHAINS, room, len(self.tracked)), np.float32)
        self._log_posterior = np.empty((CHAINS, room))

    @property
    def _kept(self) -> int:
        return -(-self.sweeps // self._thinning)

    @property
    def draws(self) -> np.ndarray:
        return self._draws[:, : self._kept]

    @property
    def log_posterior(self) -> np.ndarray:
        return self._log_posterior[:, : self._kept]

    def make_room(self) -> int:
        """The number of sweeps that can be recorded now, which is at least one."""
        room = self._draws.shape[1]
        if self.sweeps == room * self._thinning:
            old = self._draws, self._log_posterior
            self._draws, self._log_posterior = np.empty_like(old[0]), np.empty_like(old[1])
            self._draws[:, : room // 2] = old[0][:, ::2]
            self._log_posterior[:, : room // 2] = old[1][:, ::2]
            self._thinning *= 2
        return room * self._thinning - self.sweeps

    @property
    def room(self) -> tuple[np.ndarray, np.ndarray, int]:
        """The whole arrays of draws and of the log posterior, to write in, and their thinning."""
        return self._draws, self._log_posterior, self._thinning

    def record(self, chain: int) -> Record:
        arrays = self._draws[chain], self._log_posterior[chain]
        return Record(self.sums[chain], self.tracked, *arrays, self._thinning)

    def marginals(self, guide: BeliefMarginals, moves: np.ndarray) -> DrawMarginals:
        present, first, second = self.sums.sum(axis=0).T
        mean = first / np.maximum(present, 1)
        sd = np.sqrt(np.maximum(second / np.maximum(present, 1) - mean**2, 0))
        enough = present >= min(_ENOUGH, CHAINS * self.sweeps / 2)
        return DrawMarginals(
            exists=present / (CHAINS * self.sweeps),
            weight=np.where(enough, mean, guide.weight),
            weight_sd=np.where(enough, sd, guide.weight_sd),
            guide=guide,
            tracked=self.tracked,
            draws=self.draws,
            log_posterior=self.log_posterior,
            thinning=self._thinning,
            moves=moves,
        )
