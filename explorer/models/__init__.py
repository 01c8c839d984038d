"""Cascade models: each simulates cascades, and reduces them to the arrays that methods use."""

from typing import Any

import numpy as np

from explorer.data import limits
from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.errors import InputError
from explorer.models.base import Model
from explorer.models.delayed import Delayed
from explorer.models.ic import IndependentCascade
from explorer.models.logistic import Logistic
from explorer.models.reduced import Units
from explorer.models.si import SusceptibleInfected
from explorer.models.timeline import gaps, grid_step
from explorer.options import counted, look_up

__all__ = ["MODELS", "Model", "choose_model", "simulate", "usual_weights"]

MODELS: dict[str, type[Model]] = {
    model.key: model for model in (IndependentCascade, Delayed, SusceptibleInfected, Logistic)
}


def choose_model(cascades: Cascades) -> tuple[str, str]:
    """The model that suits the data, and why."""
    if not (step := grid_step(cascades)):
        return "delayed", "times are continuous, so influence needs a delay"
    gap = gaps(cascades)
    if not gap.any():
        return "ic", "no cascade goes on after its first moment"
    if late := int(np.sum(gap > 1.5 * step)):
        resumed = f"cascades go on after a quiet step ({counted(late, 'time')})"
        return "delayed", f"{resumed}, so influence needs a delay"
    return "ic", "times are whole steps, and every later event has an event one step before it"


def usual_weights(model: str) -> tuple[float, float]:
    """A range of weights that gives cascades of moderate size on a sparse network."""
    return (2.5, 5.0) if model == Logistic.key else (0.1, 0.5)


def simulate(
    network: Network,
    count: int,
    model: str = "ic",
    seed: int | np.random.Generator = 0,
    sources: np.ndarray | None = None,
    **settings: Any,
) -> Cascades:
    """Simulate cascades on a weighted network, each from one node at time zero.

    Parameters
    ----------
    sources
        The index of each cascade's first node. By default they are drawn uniformly.
    settings
        The model's own, such as `background`, `scale` or `end`.
    """
    chosen = look_up(MODELS, model, "model").of(settings)
    weight = network.weight
    limits.SIMULATED_CASCADES.check(count, "The simulation")
    if count < 0:
        raise InputError("The number of cascades must be zero or more.")
    if weight is None or not network.nodes:
        raise InputError("Simulating needs a network with nodes, and a weight on every edge.")
    if not np.all((weight >= 0) & (weight <= (1 if chosen.bounded else 1e12))):
        meaning = "probabilities, from 0 to 1" if chosen.bounded else "zero or more"
        raise InputError(
            f"The {model} model's weights are {meaning}, and this network's run from "
            f"{weight.min():g} to {weight.max():g}. Rescale them, or give a range to draw from."
        )
    end = chosen.end
    if end is None:
        end = chosen.simulated_end(Units(chosen.bounded).strength(weight))
    elif not 0 <= end <= (np.inf if chosen.hazards_add else 1000):
        raise InputError("model.end must be zero or more, and at most 1,000 under logistic.")
    # A stream of its own, so that weights drawn with the same seed are independent of it.
    rng = seed if isinstance(seed, np.random.Generator) else np.random.default_rng([seed, 1])
    first = rng.integers(len(network.nodes), size=count) if sources is None else sources
    starts = Cascades(
        network.nodes,
        tuple(map(str, range(count))),
        np.arange(count + 1),
        np.broadcast_to(first, count).astype(np.int32),
        np.zeros(count),
        None if end is None else np.full(count, float(end)),
    )
    background = np.full(len(network.nodes), float(chosen.simulated_background()))
    return chosen.spread(network, starts, chosen.simulated_delays(), background, rng)
