"""The exponential prior."""

import math

import param

from explorer.models.reduced import Units
from explorer.priors.base import SmoothPrior, Values
from explorer.priors.slab import Slab, make_slab


class Exponential(SmoothPrior):
    """θ ~ Exponential with the given mean. Its mode is the lasso with penalty 1 / mean."""

    key = "exponential"
    title = "Exponential"
    summary = "Every pair has a strength, and small ones are likeliest; its mode is the lasso."

    mean = param.Number(
        None,
        bounds=(1e-12, 1e6),
        softbounds=(0.002, 2),
        label="Mean strength",
        doc="The mean of the strength θ; by default 0.1, scaled to the data where weights are "
        "not probabilities.",
    )

    def start(self, units: Units, nodes: int) -> Values:
        return super().start(units, nodes) | {"mean": self.mean or 0.1 * units.typical}

    def slab(self, values: Values, units: Units) -> Slab:
        mean = values["mean"]
        return make_slab(units.bounded, mean, -math.log(mean), rate=1 / mean)
