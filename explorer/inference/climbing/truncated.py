"""The Gaussian cut off at zero: q(θ) ∝ exp(shift·θ − precision·θ² / 2) for θ ≥ 0.

In these natural parameters a prior, an exposure and a quadratic likelihood simply add, and the
exponential distribution is the limit of no precision.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from explorer.inference.method import Marginals
from explorer.inference.problem import Terms
from explorer.numerics.jit import inner, kernel

_DEEPEST = 1000.0  # sds by which the centre may lie below zero: there q is exponential to 1e-6
_TAIL, _TAIL_TERMS = 8.0, 12  # from this many sds a continued fraction replaces erfc
_NARROW = 1e-3  # an sd of θ below which the weight is linear in it
_ROOT_TAU = math.sqrt(2 * math.pi)


@inner
def _standardise(shift: float, precision: float) -> tuple[float, float]:
    """μ / σ and σ of the Gaussian before the cut."""
    root = max(math.sqrt(precision), -shift / _DEEPEST, 1e-100)
    return shift / root, 1.0 / root


@inner
def _standard(centre: float) -> tuple[float, float, float, float]:
    """The mean, variance, entropy and log ∫ exp(centre·y − y² / 2) of Normal(centre, 1) above 0."""
    if centre < -_TAIL:
        rest = 0.0
        for k in range(_TAIL_TERMS, 1, -1):
            rest = k / (rest - centre)
        mean = 1.0 / (rest - centre)
        log_area = -math.log(mean - centre)
        return mean, mean * (rest - mean), log_area + 0.5 * (1.0 - centre * mean), log_area
    area = 0.5 * _ROOT_TAU * math.erfc(-centre / math.sqrt(2.0))
    at_zero, log_area = math.exp(-0.5 * centre * centre) / area, math.log(area)
    mean, entropy = centre + at_zero, log_area + 0.5 * (1.0 - centre * at_zero)
    return mean, 1.0 - at_zero * mean, entropy, log_area + 0.5 * centre * centre


@kernel
def moments(shift: float, precision: float) -> tuple[float, float, float]:
    """The mean, sd and entropy of θ."""
    centre, scale = _standardise(shift, precision)
    mean, variance, entropy, _ = _standard(centre)
    return scale * mean, scale * math.sqrt(variance), entropy + math.log(scale)


@kernel
def _log_survival(centre: float, scale: float) -> float:
    """log E[e^−θ]"""
    if centre - scale > _TAIL:  # the cut plays no part, and the areas below would cancel
        return scale * (0.5 * scale - centre)
    return _standard(centre - scale)[3] - _standard(centre)[3]


@kernel
def _describe(shift: np.ndarray, precision: np.ndarray, bounded: bool, out: np.ndarray) -> None:
    """Fill the rows of `out` with the weight's mean and sd, μ / σ and σ."""
    for pair in range(len(shift)):
        centre, scale = _standardise(shift[pair], precision[pair])
        mean, sd, _ = moments(shift[pair], precision[pair])
        if bounded and sd < _NARROW:
            mean, sd = -math.expm1(-mean), sd * math.exp(-mean)
        elif bounded:
            once, twice = _log_survival(centre, scale), _log_survival(centre, 2.0 * scale)
            variance = -math.exp(twice) * math.expm1(min(2.0 * once - twice, 0.0))
            mean, sd = -math.expm1(once), math.sqrt(variance)
        out[0, pair], out[1, pair], out[2, pair], out[3, pair] = mean, sd, centre, scale


def standard_quantiles(centre: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Of Normal(centre, 1) above zero, as [centre, level]."""
    centre = centre[:, None]
    return np.maximum(centre - ndtri_exp(np.log1p(-levels) + log_ndtr(centre)), 0.0)


@dataclass(frozen=True, eq=False)
class TruncatedMarginals(Marginals):
    centre: np.ndarray  # μ / σ
    scale: np.ndarray  # σ

    @classmethod
    def of(
        cls, shift: np.ndarray, precision: np.ndarray, allowed: np.ndarray, bounded: bool
    ) -> "TruncatedMarginals":
        rows = np.empty((4, len(shift)))
        _describe(shift, precision, bounded, rows)
        return cls(allowed.astype(np.float64), *(rows[:2] * allowed), *rows[2:])

    def quantiles(self, terms: Terms, pairs: np.ndarray, levels: np.ndarray) -> np.ndarray:
        scale = self.exists[pairs] * self.scale[pairs]
        return scale[:, None] * standard_quantiles(self.centre[pairs], levels)

    def cdf(self, terms: Terms, pairs: np.ndarray, strengths: np.ndarray) -> np.ndarray:
        centre, scale = self.centre[pairs, None], self.scale[pairs, None]
        return -np.expm1(np.minimum(log_ndtr(centre - strengths / scale) - log_ndtr(centre), 0.0))

    def density(self, terms: Terms, pair: int, strengths: np.ndarray) -> np.ndarray:
        centre, scale = self.centre[pair], self.scale[pair]
        logs = -0.5 * (strengths / scale - centre) ** 2 - log_ndtr(centre)
        return self.exists[pair] * np.exp(logs) / (scale * _ROOT_TAU)
