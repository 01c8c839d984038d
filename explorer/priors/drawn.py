"""A slab that the user draws."""

import numpy as np
import param

from explorer.errors import InputError
from explorer.models.reduced import Units
from explorer.priors.base import SpikePrior, Values
from explorer.priors.slab import Slab, make_slab

_FLOOR = 1e-4  # of the tallest point: no weight is impossible, however strong the evidence


class Drawn(SpikePrior):
    """A spike at zero, and a density of weights that is straight between evenly spaced points."""

    key = "drawn"
    title = "Drawn"
    summary = "Most pairs are not edges; you draw the curve that the weights of the rest follow."
    needs_bounded = True

    heights = param.List(
        [0.2, 0.8, 1.0, 0.8, 0.5, 0.3, 0.15, 0.08, 0.04, 0.02, 0.01],
        bounds=(2, 11),
        label="Curve",
        doc="The curve's heights at evenly spaced weights from 0 to 1; only their ratios matter.",
    )

    def densities(self) -> np.ndarray:
        """The heights, scaled so that the area under the curve is one."""
        heights = np.array(self.heights, np.float64)
        if heights.min() < 0 or heights.max() == 0:
            raise InputError("prior.heights must be zero or more, and not all zero.")
        heights = np.maximum(heights / heights.max(), _FLOOR)
        return heights / np.trapezoid(heights, dx=1 / (len(heights) - 1))

    def slab(self, values: Values, units: Units) -> Slab:
        heights = self.densities()
        knots = np.linspace(0, 1, len(heights))
        bends = np.diff(np.diff(heights) / np.diff(knots), prepend=0.0)
        curve = np.column_stack([[heights[0], *knots[1:-1]], bends])
        return make_slab(True, 0.5, 0.0, rate=1.0, curve=curve)
