"""The susceptible-infected model."""

import numpy as np

from explorer.data.cascades import Cascades
from explorer.models.base import Model, background_setting, chosen_step, step_setting
from explorer.models.delays import CONSTANT, Delays
from explorer.models.reduced import Units
from explorer.models.timeline import elapsed_times


class SusceptibleInfected(Model):
    """j activates with hazard ε_j + Σ θ_ij, over all active i. Weights are rates.

    NetRate's exponential model: Gomez-Rodriguez, Balduzzi and Schölkopf (2011), "Uncovering the
    temporal dynamics of diffusion networks".
    """

    key = "si"
    title = "Susceptible-infected"
    summary = "An active node stays contagious for ever; a weight is a rate per unit of time."
    bounded = False

    background = background_setting(None, "per step or, in continuous time, per unit of time")
    step = step_setting()

    def delays(self, cascades: Cascades) -> Delays:
        return Delays(CONSTANT, 1.0, chosen_step(self.step, cascades))

    def simulated_delays(self) -> Delays:
        return Delays(CONSTANT, 1.0, float(self.step or 0))

    def simulated_end(self, strength: np.ndarray) -> float | None:
        """About the mean wait along one edge; watched for ever, a cascade reaches everyone."""
        wait = 1 / strength.mean() if strength.any() else 1.0
        return max(float(f"{wait:.1g}"), 3 * (self.step or 0))

    def units(self, cascades: Cascades) -> Units:
        elapsed = elapsed_times(cascades)
        return Units(False, float(1 / elapsed[elapsed > 0].mean()) if elapsed.any() else 1.0)
