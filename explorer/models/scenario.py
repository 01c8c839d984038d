"""A simulated data set: a network, weights on it, and cascades."""

from collections.abc import Mapping
from typing import Any

import param

from explorer.data.demos import Dataset, Origin
from explorer.data.generate import NETWORKS, generate_network
from explorer.data.network import Network
from explorer.models import MODELS, simulate, usual_weights
from explorer.options import Options, by_section, checked_seed, counted, look_up


class Shape(Options):
    """Of a generated network."""

    section = "network"
    key = "generated"

    size = param.Integer(
        60, bounds=(2, 20_000), softbounds=(10, 10_000), label="Nodes", doc="The network's size."
    )
    degree = param.Number(
        4, bounds=(0.5, 20), step=0.5, label="Links a node", doc="The mean number of edges out."
    )
    groups = param.Integer(
        4, bounds=(2, 1000), softbounds=(2, 12), label="Groups", doc="The planted communities."
    )


def simulate_dataset(
    network: str | Network,
    count: int,
    model: str = "ic",
    seed: int = 0,
    weights: tuple[float, float] | None = None,
    options: Mapping[str, Any] | None = None,
    title: str = "Your network",
) -> Dataset:
    """Simulate cascades on a network, or on one generated from its key in `NETWORKS`.

    Parameters
    ----------
    weights
        The range to draw weights from, uniformly. By default a network keeps its own, or gets
        the model's usual ones.
    options
        `network.size`, `network.degree`, `network.groups` and the model's, such as `model.scale`.
    """
    seed, values = checked_seed(seed), by_section(options or {}, ("network", "model"))
    kind, shape = look_up(MODELS, model, "model"), Shape.of(values["network"])
    origin = None
    if isinstance(network, str):
        given = {"count": count, "model": model, "seed": seed, "weights": weights}
        origin = Origin("simulation", network, given | {"options": dict(options or {})})
        title = look_up(NETWORKS, network, "network").title
        network = generate_network(network, shape.size, shape.degree, shape.groups, seed)
    if weights is not None or network.weight is None:
        network = network.with_weights(*(weights or usual_weights(model)), seed)
    cascades = simulate(network, count, model, seed, **values["model"])
    description = (
        f"{counted(len(cascades), 'simulated cascade')} ({kind.title.lower()}) "
        f"on {counted(len(network.nodes), 'node')} and {counted(len(network.source), 'edge')}."
    )
    return Dataset(f"{title}, simulated", cascades, network, None, description, origin=origin)
