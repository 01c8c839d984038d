"""The truncated Gaussian prior."""

from typing import Any

import numpy as np
import param
from scipy.special import log_ndtr

from explorer.models.reduced import Units
from explorer.priors.base import SmoothPrior, Values
from explorer.priors.slab import Slab, make_slab


class Gaussian(SmoothPrior):
    """θ ~ Normal(mean, sd²), cut off at zero."""

    key = "gaussian"
    title = "Gaussian"
    summary = "Every pair has a strength, from a Gaussian that is cut off at zero."

    mean = param.Number(
        0.0,
        bounds=(-1e6, 1e6),
        softbounds=(-1, 1),
        step=0.01,
        label="Mean",
        doc="The mean of the strength θ, before the cut at zero.",
    )
    sd = param.Number(
        None,
        bounds=(1e-12, 1e6),
        softbounds=(0.01, 3),
        label="Standard deviation",
        doc="The spread of the strength θ; by default 0.2, scaled to the data where weights "
        "are not probabilities.",
    )

    def start(self, units: Units, nodes: int) -> Values:
        return super().start(units, nodes) | {
            "mean": self.mean,
            "sd": self.sd or 0.2 * units.typical,
        }

    def slab(self, values: Values, units: Units) -> Slab:
        return gaussian_slab(values["mean"], values["sd"], units)


def gaussian_slab(mean: Any, sd: Any, units: Units) -> Slab:
    """From one mean and sd for all pairs, or from an array of each by candidate."""
    constant = -np.log(sd * np.sqrt(2 * np.pi)) - log_ndtr(mean / sd)
    centre = np.mean(np.maximum(mean, 0) + sd / (1 + np.maximum(-mean / sd, 0)))
    return make_slab(units.bounded, centre, constant, mean=mean, precision=1 / np.square(sd))
