"""From a posterior to pictures. The live views and the static plots both go through here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.plots.arrangement import Arrangement, arrange
from explorer.plots.chart import Picture
from explorer.plots.curves import weight_picture
from explorer.plots.cutoff import Choice
from explorer.plots.graph import NO_EDGES, Edges, graph_picture
from explorer.plots.layers import round_up

if TYPE_CHECKING:
    from explorer.data import Network
    from explorer.inference import Posterior
    from explorer.inference.inspection import Edge

# Past this many edges a node a drawing is a solid tangle, so it keeps only the heaviest few.
_TANGLE, _LEGIBLE = 16, 4


def node_groups(posterior: Posterior, truth: Network | None = None) -> np.ndarray | None:
    """The groups that the posterior inferred, or else the known ones."""
    if posterior.groups is not None or truth is None:
        return posterior.groups
    return truth.groups


def arrangement_of(
    posterior: Posterior, truth: Network | None = None, **options: Any
) -> Arrangement:
    """Lay out the true network if there is one, and otherwise the posterior's strongest edges."""
    count = len(posterior.nodes)
    if truth is not None:
        return arrange(count, truth.source, truth.target, **options)
    edges = Edges(*posterior.strongest(min(_TANGLE * count, 100_000)))
    if posterior.is_point:
        likely = int(np.count_nonzero(edges.weight > 0))
    else:
        likely = max(int(np.count_nonzero(edges.probability >= 0.5)), count)
    if likely == _TANGLE * count:
        edges, likely = edges.take(np.argsort(-edges.probability * edges.weight)), 3 * count
    return arrange(count, edges.source[:likely], edges.target[:likely], **options)


def network_picture(
    posterior: Posterior,
    choice: Choice,
    arrangement: Arrangement,
    *,
    names: Sequence[str] | None = None,
    most: int = 6_000,
    node: int | None = None,
    **options: Any,
) -> Picture:
    """A `graph_picture` of the strongest `most` chosen edges, and all of the selected node's."""
    edges, shown = choice.edges, arrangement.shown
    edges = edges.take(shown[edges.source] & shown[edges.target])
    haze, count = choice.haze, int(shown.sum())
    if len(edges.source) > _TANGLE * count:
        edges = edges.take(np.argsort(-edges.probability * edges.weight, kind="stable"))
        haze, most = NO_EDGES, min(most, _LEGIBLE * count)
    own = (edges.source == node) | (edges.target == node)
    certainty = None
    if posterior.membership is not None:
        certainty = np.clip(2 * posterior.membership.max(axis=1) - 1, 0.12, 1)
    return graph_picture(
        names or posterior.nodes,
        arrangement.positions,
        edges.take(own | (np.arange(len(own)) < most)),
        haze=haze,
        certainty=certainty,
        node=node,
        is_point=posterior.is_point,
        **options,
    )


def true_weight(truth: Network | None, source: int, target: int) -> float | None:
    """An edge's true weight: 0 if it is absent, NaN if it has none, None with no truth."""
    if truth is None:
        return None
    found = np.flatnonzero((truth.source == source) & (truth.target == target))
    if not len(found):
        return 0.0
    return np.nan if truth.weight is None else float(truth.weight[found[0]])


def edge_picture(edge: Edge, truth: float | None = None, is_point: bool = False) -> Picture:
    """Prior × likelihood = posterior for one pair, with its true weight if that is known."""
    spiked = edge.prior_spike > 0
    # The axis ends a little past where the prior and the posterior do, at a round number.
    mass = np.cumsum(edge.prior)
    needed = [
        edge.weights[max(np.searchsorted(mass, 0.98 * mass[-1]), 15)],
        edge.weight,
        truth or 0,
    ]
    kept = edge.weights <= round_up(1.1 * np.nanmax([*needed, 0 if is_point else edge.high]))
    return weight_picture(
        edge.weights[kept],
        prior=edge.prior[kept],
        likelihood=edge.likelihood[kept],
        posterior=None if is_point else edge.posterior[kept],
        absent=(edge.prior_spike, edge.posterior_spike) if spiked else (None, None),
        interval=None if is_point else (edge.low, edge.high),
        estimate=edge.weight,
        truth=truth if truth and np.isfinite(truth) else None,
    )


def prior_picture(posterior: Posterior) -> Picture:
    """The prior of an ordinary pair, with whatever has been learned of it."""
    weights, density, spike = posterior.prior_curve()
    return weight_picture(weights, prior=density, absent=(spike or None, None))
