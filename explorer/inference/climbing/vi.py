"""Variational inference by stochastic gradients of the ELBO."""

import math

import numpy as np
import param

from explorer.inference.climbing import vi_kernels
from explorer.inference.climbing.ascent import Ascent, Climb, tolerance_setting
from explorer.inference.climbing.mean_field import (
    RESOLUTION,
    Factors,
    MeanField,
    MeanFieldMethod,
    settle,
)
from explorer.inference.problem import Problem

_STEP, _COOLING = 0.7, 50.0  # the first step, and the passes over the data in which it falls by √2
_LEAST_STRETCH, _STRETCH_SHARE = 8, 0.4  # in passes, and as a share of the run so far


class VI(MeanFieldMethod):
    key = "vi"
    title = "Stochastic VI"
    summary = "Fits a Gaussian to each weight by climbing the ELBO with sampled gradients."

    batches = param.Integer(
        1,
        bounds=(1, 100),
        softbounds=(1, 20),
        label="Minibatches",
        doc="The cascades' events are dealt into this many batches, and each sweep looks at one. "
        "More batches are noisier and need more sweeps.",
    )
    tolerance = tolerance_setting(
        0.1, "every weight's averages over two stretches of sweeps agree within this many sds"
    )

    def ascent(self, problem: Problem, seed: int) -> Ascent:
        return StochasticFit(problem, self, seed)


class StochasticFit(MeanField):
    """The steps never stop jittering, so they are averaged over ever longer stretches of sweeps.

    A target has settled when two stretches in a row agree, and it then takes their average.
    """

    def __init__(self, problem: Problem, method: VI, seed: int) -> None:
        super().__init__(problem, method)
        self._rng, self._target = np.random.default_rng(seed), problem.data.target
        self._moving = self.factors.shift, self.factors.precision, self._terms.background
        data = problem.data  # an intercept is known no better than its node's activations allow
        self._information = 1.0 + np.bincount(data.event_target, data.count, len(self._cost))
        self._earlier: list[np.ndarray] = []
        self._begin_stretch()

    def _begin_stretch(self) -> None:
        self._sums = [np.zeros_like(values) for values in self._moving]
        batches = self._method.batches
        passes = max(_LEAST_STRETCH, round(_STRETCH_SHARE * self._sweep / batches))
        self._stretch = range(self._sweep, self._sweep + passes * batches)

    def _update(self) -> None:
        batches = self._method.batches
        step = _STEP / (batches * math.sqrt(1 + self._sweep / (batches * _COOLING)))
        pattern = self._rng.integers(vi_kernels.PATTERNS, size=len(self._target), dtype=np.uint8)
        noise = vi_kernels.Noise(vi_kernels.offset_table(), pattern)
        climb = self._batch()
        self._each_target(vi_kernels.sweep, climb, self.factors, noise, self._information, step)
        for total, values in zip(self._sums, self._moving, strict=True):
            total += values
        if self._sweep == self._stretch.stop:
            self._compare([total / len(self._stretch) for total in self._sums])
            self._begin_stretch()

    def _batch(self) -> Climb:
        """The next batch's counts, scaled up. Each pass deals every merged event out afresh."""
        climb, batches = self._climb, self._method.batches
        if batches == 1:
            return climb
        to_come = batches - (self._sweep - 1) % batches
        if to_come == batches:
            self._undealt = np.array([climb.hits, climb.misses], np.int64)
        dealt = self._rng.binomial(self._undealt, 1 / to_come)
        self._undealt -= dealt
        hits, misses = dealt * float(batches)
        return climb._replace(hits=hits, misses=misses)

    def _compare(self, latest: list[np.ndarray]) -> None:
        earlier, self._earlier = self._earlier, latest
        if not earlier:
            return
        judged = np.zeros(len(self._cost), bool)
        judged[self._unsettled()] = True
        pairs = np.flatnonzero(judged[self._target])
        old, new = (Factors.of(part[0][pairs], part[1][pairs]) for part in (earlier, latest))
        moved = np.maximum(np.abs(new.mean - old.mean), np.abs(new.sd - old.sd))
        change = self._climb.change
        change[judged] = (np.abs(latest[2] - earlier[2]) * np.sqrt(self._information))[judged]
        np.maximum.at(change, self._target[pairs], moved / (new.sd + RESOLUTION * new.mean))

        settled = judged & (change <= self._method.tolerance)
        owners = settled[self._target], settled[self._target], settled
        for values, first, second, own in zip(self._moving, earlier, latest, owners, strict=True):
            values[own] = 0.4 * first[own] + 0.6 * second[own]
        settle(self.factors)
