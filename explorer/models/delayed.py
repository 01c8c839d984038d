"""Transmission after a random delay."""

import numpy as np
import param

from explorer.data.cascades import Cascades
from explorer.models.base import Model, background_setting, chosen_step, step_setting
from explorer.models.delays import EXPONENTIAL, RAYLEIGH, Delays
from explorer.models.timeline import typical_delay

_SHAPES = {"exponential": EXPONENTIAL, "rayleigh": RAYLEIGH}


class Delayed(Model):
    """j activates with hazard ε_j + Σ θ_ij k(t − t_i), where k is a density of delays."""

    key = "delayed"
    title = "Delayed"
    summary = "A node may pass the cascade on after any delay, and its influence fades with time."

    delay = param.Selector(
        objects=list(_SHAPES),
        label="Delay shape",
        doc="Exponential influence is strongest at once; Rayleigh influence rises and then fades.",
    )
    scale = param.Number(
        None,
        bounds=(1e-12, 1e15),
        softbounds=(0.1, 100),
        label="Delay scale",
        doc="The mean of an exponential delay or the mode of a Rayleigh one, in units of time.",
    )
    background = background_setting(None, "per step or, in continuous time, per unit of time")
    step = step_setting()

    def delays(self, cascades: Cascades) -> Delays:
        scale = self.scale or typical_delay(cascades)
        return Delays(_SHAPES[self.delay], float(scale), chosen_step(self.step, cascades))

    def simulated_delays(self) -> Delays:
        return Delays(_SHAPES[self.delay], float(self.scale or 1), float(self.step or 0))

    def simulated_end(self, strength: np.ndarray) -> float | None:
        """With a background every node activates in the end, so observation has to stop."""
        return 10 * self.simulated_delays().scale if self.background else None
