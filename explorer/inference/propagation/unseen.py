"""Pairs that are in no event, under a structure prior.

Such a pair's posterior follows from two numbers: its exposure, which shapes its weight, and its
probability. So a quantity is worked out on a grid of both and interpolated, exactly if it is
linear in the probability.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from explorer.inference.problem import Problem, Terms
from explorer.inference.propagation.beliefs import solve_unseen
from explorer.models.exposure import rung
from explorer.models.reduction import Reduction
from explorer.numerics.jit import kernel
from explorer.numerics.lanes import log
from explorer.numerics.threads import each_span

_WIDEST, _STEP = 9.0, 0.3  # of the grid's log-odds
_LOG_ODDS = np.concatenate([[-34.0], np.arange(-_WIDEST, _WIDEST + _STEP / 2, _STEP), [25.0]])
_LEVELS = np.concatenate([[0.0], expit(_LOG_ODDS[1:-1]), [1.0]])


def exposure_matrix(reduction: Reduction) -> np.ndarray:
    """As float32 [source, target]; −1 for a candidate, and for a node and itself."""
    none = np.full(len(reduction.data.source), -1.0)
    exposure = np.ascontiguousarray(reduction.dense(none, reduction.rungs))
    np.fill_diagonal(exposure, -1.0)
    return exposure


class Unseen:
    """The problem's structure must have its chances."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._rungs = problem, problem.reduction.rungs
        self._log_ratio = solve_unseen(problem.unseen_terms()).beliefs.log_ratio
        self._exposure = exposure_matrix(problem.reduction)

    @cached_property
    def exists(self) -> np.ndarray:
        """As [source, target]; zero for a candidate."""
        structure, reduction = self._problem.structure, self._problem.reduction
        assert structure is not None and structure.chance is not None
        if structure.sampled is not None:
            return structure.sampled
        on = reduction.dense(np.zeros(len(reduction.data.source)), np.exp(self._log_ratio))
        on = structure.chance * on
        return on / (on + (1 - structure.chance))

    def grid_terms(self) -> Terms:
        """A pair at each rung and each level of probability."""
        terms = self._problem.unseen_terms(np.repeat(self._rungs, len(_LEVELS)))
        return terms._replace(chance=_open(expit(_LOG_ODDS - self._log_ratio[:, None]).ravel()))

    def rung_terms(self) -> Terms:
        """A pair at each rung, as likely as the pairs that stand there are on average."""
        reduction = self._problem.reduction
        flat = self._exposure.ravel(), self.exists.ravel()
        edges = _by_rung(*flat, reduction.exposures.unit, len(self._rungs))
        mean = np.clip(edges / np.maximum(reduction.unseen, 1e-9), 0, 1)
        chance = _open(expit(logit(mean) - self._log_ratio))
        return self._problem.unseen_terms()._replace(chance=chance)

    def spread(self, on_grid: np.ndarray, index: tuple) -> np.ndarray:
        """A quantity at an index into [source, target], from its values for `grid_terms`."""
        exposure, exists = self._exposure[index].ravel(), self.exists[index]
        grid = np.array(on_grid, np.float64).reshape(len(self._rungs), len(_LEVELS))
        flat, out = exists.ravel(), np.empty(exists.size, np.float32)
        unit = self._problem.reduction.exposures.unit
        cuts = np.linspace(0, len(out), 17).astype(np.int64)

        def some(first: int, last: int) -> None:
            part = slice(cuts[first], cuts[last])
            _interpolate(exposure[part], flat[part], unit, grid, out[part])

        each_span(some, cuts // 8)
        return out.reshape(exists.shape)


def _open(chance: np.ndarray) -> np.ndarray:
    return np.clip(chance, 1e-300, 1 - 1e-15)


@kernel
def _by_rung(exposure: np.ndarray, exists: np.ndarray, unit: float, rungs: int) -> np.ndarray:
    edges = np.zeros(rungs)
    for pair in range(len(exposure)):
        if exposure[pair] >= 0.0:
            below, above = rung(np.float64(exposure[pair]), unit)
            edges[below] += exists[pair] * (1.0 - above)
            edges[below + 1] += exists[pair] * above
    return edges


@kernel
def _interpolate(
    exposure: np.ndarray, exists: np.ndarray, unit: float, grid: np.ndarray, out: np.ndarray
) -> None:
    for pair in range(len(exposure)):
        out[pair] = 0.0
        if exposure[pair] >= 0.0:
            row, up = rung(np.float64(exposure[pair]), unit)
            probability = np.float64(exists[pair])
            log_odds = log((probability + 1e-30) / (1.0 - probability + 1e-30))
            level = int(min(max((log_odds + _WIDEST) / _STEP + 1.0, 0.0), len(_LEVELS) - 2.0))
            right = (probability - _LEVELS[level]) / (_LEVELS[level + 1] - _LEVELS[level])
            low = grid[row, level] + up * (grid[row + 1, level] - grid[row, level])
            high = grid[row, level + 1] + up * (grid[row + 1, level + 1] - grid[row, level + 1])
            out[pair] = low + right * (high - low)
