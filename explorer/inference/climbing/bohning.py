"""Variational inference with a quadratic in place of each event's term.

The expectation of a quadratic needs only the mean m and the variance v of the event's total:
it is g(m) − curvature·v / 2. In the logistic form the curvature is Böhning's 1/4 a trial, which
gives a lower bound. In the others no constant bounds it, so it is that of g at m.

Böhning (1992), "Multinomial logistic regression algorithm".
"""

from dataclasses import dataclass

import numpy as np

from explorer.inference.climbing.ascent import Ascent, Climb, move_intercept, tolerance_setting
from explorer.inference.climbing.links import LEAST_TOTAL, derivatives, log_term
from explorer.inference.climbing.mean_field import (
    Factors,
    MeanField,
    MeanFieldMethod,
    aim,
    divergence,
    move,
)
from explorer.inference.climbing.truncated import TruncatedMarginals
from explorer.inference.problem import Problem, Terms
from explorer.models.reduced import LOGISTIC, STEP, Reduced
from explorer.numerics.jit import inner, kernel

_STEP, _PATIENCE = 0.8, 50  # the step shrinks after that many sweeps, in case it oscillates


class Bohning(MeanFieldMethod):
    key = "bohning"
    title = "Böhning"
    summary = "Fits a Gaussian to each weight without sampling, by a quadratic approximation."

    tolerance = tolerance_setting(0.002, "no weight moves by more than this many sds in a sweep")

    def ascent(self, problem: Problem, seed: int) -> Ascent:
        return BohningFit(problem, self)


@dataclass(frozen=True, eq=False)
class QuadraticMarginals(TruncatedMarginals):
    def notes(self, terms: Terms) -> tuple[str, ...]:
        if terms.data.form != LOGISTIC:
            return ()
        return (
            "Böhning's bound overstates the evidence where activations are rare, so these "
            "intervals are too narrow. The vi method's are closer to exact.",
        )


class BohningFit(MeanField):
    shown_as = QuadraticMarginals

    def __init__(self, problem: Problem, method: Bohning) -> None:
        super().__init__(problem, method)
        self._totals = np.empty((len(problem.data.count), 2))

    def _update(self) -> None:
        step = _STEP if self._sweep < _PATIENCE else _STEP / 2
        self._each_target(sweep, self._climb, self.factors, self._totals, step)


@inner
def expected_term(form: int, hits: float, misses: float, mean: float, variance: float) -> float:
    """The expectation of the quadratic that touches the event's term at its total's mean."""
    curvature = (hits + misses) / 4 if form == LOGISTIC else derivatives(form, hits, 0.0, mean)[1]
    return log_term(form, hits, misses, mean) - 0.5 * curvature * variance


@inner
def expected_derivatives(
    form: int, hits: float, misses: float, mean: float, variance: float
) -> tuple[float, float]:
    """The slope of `expected_term` by the mean, and the curvature of the event's own term."""
    slope, curvature = derivatives(form, hits, misses, mean)
    if form != LOGISTIC:  # half the third derivative, times the variance
        ratio = slope / hits + 0.5 if form == STEP else 1.0 / max(mean, LEAST_TOTAL)
        slope += max(variance, 0.0) * curvature * ratio
    return slope, curvature


@inner
def _add(data: Reduced, totals: np.ndarray, pair: int, mean: float, variance: float) -> None:
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        totals[data.event[entry], 0] += data.mass[entry] * mean
        totals[data.event[entry], 1] += data.mass[entry] ** 2 * variance


@inner
def _update(
    data: Reduced, climb: Climb, q: Factors, totals: np.ndarray, pair: int, step: float
) -> float:
    slope = curvature = bound = 0.0
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        event, mass = data.event[entry], data.mass[entry]
        hits, misses = climb.hits[event], climb.misses[event]
        first, second = expected_derivatives(
            data.form, hits, misses, totals[event, 0], totals[event, 1]
        )
        slope += mass * first
        curvature += mass * mass * second
        bound += mass * mass * (hits + misses) / 4
    mean, variance = q.mean[pair], q.sd[pair] ** 2
    shift, precision = aim(climb, q, pair, slope, bound if data.form == LOGISTIC else curvature)
    if data.form == LOGISTIC and abs(precision - q.precision[pair]) < 0.01 * precision:
        # The bound's own steps crawl where activations are rare. Newton's reach the same point.
        shift += (q.precision[pair] - precision) * mean
        gain = 1.0 / max(1.0 - (bound - curvature) * variance, 1e-3)
        shift = q.shift[pair] + gain * (shift - q.shift[pair])
        shift += (precision - q.precision[pair]) * mean
    change = move(data.form, q, pair, shift, precision, step)
    _add(data, totals, pair, q.mean[pair] - mean, q.sd[pair] ** 2 - variance)
    return change


@kernel
def sweep(
    terms: Terms, climb: Climb, q: Factors, totals: np.ndarray, step: float, targets: np.ndarray
) -> None:
    """Tally the targets' ELBO, and then update their candidates in turn and their intercepts."""
    data = terms.data
    for target in targets:
        pairs = range(data.pair_start[target], data.pair_start[target + 1])
        events = range(data.event_start[target], data.event_start[target + 1])
        likelihood = kl = change = slope = curvature = 0.0
        for event in events:
            totals[event, 0], totals[event, 1] = terms.background[target], 0.0
        for pair in pairs:
            if climb.allowed[pair]:
                _add(data, totals, pair, q.mean[pair], q.sd[pair] ** 2)
                likelihood -= data.exposure[pair] * q.mean[pair]
                kl += divergence(terms.slab, q, pair)
        for event in events:
            hits, misses = climb.hits[event], climb.misses[event]
            likelihood += expected_term(data.form, hits, misses, totals[event, 0], totals[event, 1])

        for pair in pairs:
            if climb.allowed[pair]:
                change = max(change, _update(data, climb, q, totals, pair, step))
        if len(climb.usual_intercept):
            for event in events:
                hits, misses = climb.hits[event], climb.misses[event]
                first, second = derivatives(data.form, hits, misses, totals[event, 0])
                slope, curvature = slope + first, curvature + second
            change = max(change, move_intercept(terms, climb, target, slope, curvature, 1.0))
        climb.likelihood[target], climb.penalty[target] = likelihood, kl
        climb.change[target] = change
