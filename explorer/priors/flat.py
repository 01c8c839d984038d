"""The flat prior."""

from explorer.models.reduced import Units
from explorer.priors.base import SmoothPrior, Values
from explorer.priors.slab import Slab, make_slab


class Flat(SmoothPrior):
    """Uniform on the weight. It is improper where weights have no upper bound."""

    key = "flat"
    title = "Flat"
    summary = "Every weight is equally likely; its mode is the maximum likelihood estimate."
    needs_bounded = True

    def slab(self, values: Values, units: Units) -> Slab:
        return make_slab(units.bounded, units.typical, 0.0, rate=float(units.bounded))
