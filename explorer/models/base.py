"""What a cascade model provides: it simulates cascades, and reduces them to arrays."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import param

from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.errors import InputError
from explorer.models import simulation
from explorer.models.candidates import find_candidates
from explorer.models.delays import Delays
from explorer.models.reduced import Units
from explorer.models.reduction import Reduction
from explorer.models.timeline import grid_step, lay_out
from explorer.options import Options


class Model(Options):
    """A model in which hazards add. A subclass says how they depend on the delay."""

    section = "model"
    bounded: ClassVar[bool] = True  # weights are probabilities
    hazards_add: ClassVar[bool] = True  # the likelihood has the step or the rate form

    end = param.Number(
        None,
        label="End of observation",
        doc="The time at which observation ended; later events are left out.",
        precedence=-1,
    )

    def delays(self, cascades: Cascades) -> Delays:
        """The delay kernel for these data, with a first guess at its scale."""
        raise NotImplementedError

    def simulated_delays(self) -> Delays:
        raise NotImplementedError

    def simulated_end(self, strength: np.ndarray) -> float | None:
        """How long to watch a simulation when the user has not said; None is to its end."""
        return None

    def units(self, cascades: Cascades) -> Units:
        return Units(self.bounded)

    def fixed_background(self) -> float | None:
        """The ε of every node, or None if it is learned for each."""
        return self.background

    def simulated_background(self) -> float:
        return self.fixed_background() or 0.0

    def usual_ends(self, cascades: Cascades, step: float) -> np.ndarray:
        return np.full(len(cascades), cascades.time.max(initial=-np.inf))

    def watch(self, cascades: Cascades) -> Cascades:
        """The cascades as observed, each with its end."""
        if self.end is not None:
            if len(cascades) and self.end < cascades.time.min():
                raise InputError(f"model.end is {self.end:g}, before the first event.")
            return cascades.until(self.end)
        if cascades.ends is not None:
            return cascades
        return replace(cascades, ends=self.usual_ends(cascades, self.delays(cascades).step))

    def reduce(
        self, cascades: Cascades, delays: Delays, units: Units, extra: np.ndarray
    ) -> Reduction:
        """Reduce watched cascades; the (source, target) rows of `extra` become candidates too."""
        timeline = lay_out(cascades, delays.step)
        return Reduction.weigh(*find_candidates(timeline, delays, extra), timeline, delays, units)

    def spread(
        self,
        network: Network,
        starts: Cascades,
        delays: Delays,
        background: np.ndarray,
        rng: np.random.Generator,
    ) -> Cascades:
        """Simulate on a weighted network from the events of `starts`, until its ends if any."""
        assert network.weight is not None
        edges = simulation.OutEdges(
            np.searchsorted(network.source, np.arange(len(network.nodes) + 1)),
            network.target.astype(np.int32),
            Units(self.bounded).strength(network.weight.astype(np.float64)),
        )
        ends = np.inf if starts.ends is None else starts.ends
        watched = ends - starts.time[starts.start[:-1]]
        events = self.simulator(edges, delays, background, starts.start, starts.node, watched, rng)
        return simulation.collect(starts, *events)

    simulator = staticmethod(simulation.spread)

    def required_step(self, cascades: Cascades) -> float:
        if not (step := grid_step(cascades)):
            raise InputError(
                f"The {self.key} model needs times in whole steps, and these are continuous. "
                "Use the delayed or the si model."
            )
        return step


def background_setting(default: float | None, doc: str) -> param.Number:
    return param.Number(
        default,
        allow_None=True,
        bounds=(0, 1e6),
        softbounds=(0, 0.05),
        step=0.0005,
        label="Background rate",
        doc=f"How often a node activates by itself, {doc}.",
        precedence=-1,
    )


def step_setting() -> param.Number:
    return param.Number(
        None,
        bounds=(0, 1e12),
        softbounds=(0, 5),
        step=0.1,
        label="Time step",
        doc="The grid that times are recorded on, or 0 for continuous time. Found from the data.",
        precedence=-1,
    )


def chosen_step(step: float | None, cascades: Cascades) -> float:
    """The user's time step if the data lie on it, otherwise the data's own."""
    found = grid_step(cascades)
    if step and not (found and abs(found / step - round(found / step)) < 1e-6 < found / step):
        raise InputError(f"model.step is {step:g}, but the delays are not multiples of that.")
    return found if step is None else float(step)
