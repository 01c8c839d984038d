"""The small network that several widgets share, and their pictures of a posterior."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from explorer.app.lessons.widget import BAYES_KEY, Drawn, Size
from explorer.data import Network
from explorer.inference import Posterior, Settings
from explorer.inference.inspection import Edge
from explorer.plots.chart import Columns, Picture
from explorer.plots.curves import weight_picture
from explorer.plots.cutoff import Cutoff, choose_edges
from explorer.plots.graph import NO_EDGES, graph_picture
from explorer.plots.heatmap import heatmap_picture
from explorer.plots.layers import layer_values

NAMES = tuple("ABCDEFGH")
PLACES = 0.97 * np.array(
    [
        (-0.95, 0.3),
        (-0.5, 0.9),
        (-0.5, -0.3),
        (-0.03, 0.3),
        (0.5, 0.9),
        (0.5, -0.3),
        (0.95, 0.3),
        (0, -0.9),
    ]
)
_WEIGHTS = {
    "AB": 0.6, "AC": 0.6, "BD": 0.5, "CD": 0.5, "CA": 0.5, "DE": 0.6,
    "DF": 0.5, "EG": 0.6, "FG": 0.4, "GF": 0.4, "EB": 0.4, "HC": 0.6,
}  # fmt: skip


def lettered(names: Sequence[str], pairs: Iterable[str], weights: Any = None) -> Network:
    """A network whose edges are spelled as "AB" for A → B."""
    source, target = np.array([[names.index(name) for name in pair] for pair in pairs]).T
    return Network.from_codes(names, source, target, weights)


VILLAGE = lettered(NAMES, _WEIGHTS, np.array([*_WEIGHTS.values()]))
# Fixed, so that a pair about which nothing was seen stays exactly where the prior put it.
SETTINGS = Settings.from_options(
    {"model": "ic", "prior.density": 0.2, "prior.mean": 0.5, "prior.shape": 3}
)


def believed(
    title: str,
    posterior: Posterior,
    places: np.ndarray,
    size: Size,
    haze: bool = True,
    **options: Any,
) -> Drawn:
    """The posterior's network, as the Explore tab draws it."""
    choice = choose_edges(posterior, Cutoff())
    names = posterior.nodes
    picture = graph_picture(
        names, places, choice.edges, haze=choice.haze if haze else NO_EDGES, size=size, **options
    )
    key = (("likelier than not", "accent"), ("possible", "muted"))[: 1 + haze]
    return Drawn(title, picture, key, lambda chart: chart.set_names(names))


def ring_around(picture: Picture, node: int) -> Columns:
    """A graph's selection ring, without the dimming of other edges that a selection brings."""
    x, y, size = (picture["nodes"][key][[node]] for key in ("x", "y", "size"))
    return {"x": x, "y": y, "size": size + 7}


def heatmap(title: str, posterior: Posterior, layer: str, **selection: Any) -> Drawn:
    order = np.arange(len(posterior.nodes))
    values, scale = layer_values(posterior, layer, order)
    picture = heatmap_picture(values, scale, order, **selection)
    picture["bands"] = {}  # on so few cells they would pass for values
    return Drawn(title, picture, describe=lambda chart: chart.describe(posterior.nodes, scale))


def inspected(title: str, edge: Edge, truth: float | None, spikes: bool = False) -> Drawn:
    """The edge inspector's picture, on an axis that stays put and with its key in the caption."""
    picture = weight_picture(
        edge.weights,
        prior=edge.prior,
        likelihood=edge.likelihood,
        posterior=edge.posterior,
        absent=(edge.prior_spike, edge.posterior_spike) if spikes else (None, None),
        interval=(edge.low, edge.high),
        estimate=edge.weight,
        truth=truth,
    )
    picture["words"] = (
        {"x": [-0.125], "y": [1.1], "text": ["no edge"], "role": [0]} if spikes else {}
    )
    return Drawn(title, picture, BAYES_KEY + (("truth", "good"),) * (truth is not None))
