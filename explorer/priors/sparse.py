"""The spike-and-slab prior."""

import math

import numpy as np
import param
from scipy.special import digamma, zeta

from explorer.errors import InputError
from explorer.models.reduced import Units
from explorer.priors.base import EdgeSums, SpikePrior, Values
from explorer.priors.slab import Slab, make_slab

# Normal priors on log a and log(a / b). Without them the slab collapses onto a point.
_CENTRE, _SD = np.array([math.log(2), -1.1]), np.array([0.5, 1.5])
_SHAPES = (0.5, 1000.0)
_WIDEST_RATIO = 12.0  # in the log, either way


class Sparse(SpikePrior):
    """A spike at zero, and a slab: Beta(a, b) on a probability, Gamma(a, rate b) on a rate."""

    key = "sparse"
    title = "Sparse"
    summary = "Most pairs are not edges; the rest have weights around a typical value."

    mean = param.Number(
        None,
        bounds=(1e-12, 1e6),
        softbounds=(0.02, 0.95),
        step=0.01,
        label="Mean weight",
        doc="The mean weight of an edge that exists. Learned unless you fix it.",
    )
    shape = param.Number(
        None,
        bounds=_SHAPES,
        softbounds=(0.5, 200),
        label="Shape",
        doc="How alike the weights are: near 1 they vary widely, at 100 hardly at all. "
        "Learned unless you fix it.",
    )

    def start(self, units: Units, nodes: int) -> Values:
        if units.bounded and (self.mean or 0) > 0.99:
            raise InputError("Weights are probabilities here, so prior.mean can be 0.99 at most.")
        mean = self.mean or _mean(math.exp(_CENTRE[1]) * units.typical, units)
        return super().start(units, nodes) | {"mean": mean, "shape": self.shape or 2.0}

    def slab(self, values: Values, units: Units) -> Slab:
        a, ratio = values["shape"], _ratio(values["mean"], units)
        b = a / ratio
        constant = math.lgamma(a + b) - math.lgamma(b) if units.bounded else a * math.log(b)
        return make_slab(units.bounded, ratio, constant - math.lgamma(a), power=a - 1, rate=b)

    def learned(self) -> tuple[str, ...]:
        free = (name for name in ("mean", "shape") if getattr(self, name) is None)
        return (*super().learned(), *free)

    def learn(self, values: Values, sums: EdgeSums, units: Units, nodes: int) -> Values:
        """Fisher scoring on x = (log a, log(a / b)), of which the user may have fixed either."""
        free = np.array([self.shape is None, self.mean is None])
        centre = _CENTRE + np.array([0.0, math.log(units.typical)])
        low = np.array([math.log(_SHAPES[0]), centre[1] - _WIDEST_RATIO])
        high = np.array([math.log(_SHAPES[1]), centre[1] + _WIDEST_RATIO])
        x = np.log([values["shape"], _ratio(values["mean"], units)])
        for _ in range(2):
            a, b = math.exp(x[0]), math.exp(x[0] - x[1])
            score, information = _score(a, b, sums, units)
            jacobian = np.array([[a, 0.0], [b, -b]])
            gradient = (score @ jacobian - (x - centre) / _SD**2) * free
            curvature = jacobian.T @ information @ jacobian * np.outer(free, free)
            step = np.linalg.solve(curvature + np.diag(_SD**-2), gradient)
            x = np.where(free, np.clip(x + step / max(1.0, np.abs(step).max()), low, high), x)
        fitted = {"shape": math.exp(x[0]), "mean": _mean(math.exp(x[1]), units)}
        fitted = {name: value for name, value in fitted.items() if getattr(self, name) is None}
        return super().learn(values, sums, units, nodes) | fitted


def _ratio(mean: float, units: Units) -> float:
    """a / b"""
    return mean / (1 - mean) if units.bounded else mean


def _mean(ratio: float, units: Units) -> float:
    return ratio / (1 + ratio) if units.bounded else ratio


def _score(a: float, b: float, sums: EdgeSums, units: Units) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of the edges' expected log slab by (a, b), and minus its Hessian."""
    if units.bounded:
        first, second = digamma([a, b, a + b]), zeta(2, [a, b, a + b])
        gradient, hessian = first[2] - first[:2], np.diag(second[:2]) - second[2]
    else:
        gradient = np.array([math.log(b) - digamma(a), a / b])
        hessian = np.array([[zeta(2, a), -1 / b], [-1 / b, a / b**2]])
    return sums.edges * gradient + [sums.log_weight, -sums.strength], sums.edges * hessian
