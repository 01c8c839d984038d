"""The independent cascade model."""

import numpy as np

from explorer.data.cascades import Cascades
from explorer.models.base import Model, background_setting
from explorer.models.delays import NEXT_STEP, Delays


class IndependentCascade(Model):
    """j activates at step t with probability 1 − exp(−ε_j − Σ θ_ij), over the i active at t − 1.

    Kempe, Kleinberg and Tardos (2003), "Maximizing the spread of influence through a social
    network".
    """

    key = "ic"
    title = "Independent cascade"
    summary = "A node has one chance, in the next step, to pass the cascade to each other node."

    background = background_setting(0.0, "per step")

    def delays(self, cascades: Cascades) -> Delays:
        return Delays(NEXT_STEP, 1.0, self.required_step(cascades))

    def simulated_delays(self) -> Delays:
        return Delays(NEXT_STEP, 1.0, 1.0)

    def usual_ends(self, cascades: Cascades, step: float) -> np.ndarray:
        """Each cascade ran to its end: through one step in which nothing happened."""
        return cascades.time[cascades.start[1:] - 1] + step
