"""Find or score the communities of a network."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from explorer.communities.climb import MOST_GROUPS, Climb
from explorer.communities.graph import Graph
from explorer.communities.model import BlockModel, degrees_vary
from explorer.communities.partition import Partition
from explorer.communities.steps import paced
from explorer.data.network import Network
from explorer.errors import InputError


def search(
    network: Network,
    *,
    degree_corrected: bool | None = None,
    directed: bool | None = None,
    seed: int = 0,
) -> Iterator[Partition]:
    """Snapshots of the way from one group to the most probable partition found.

    The search runs when the first snapshot is asked for; the others, at most 40 in all, follow at
    once. Each says in `step` what changed, and all are scored under the same model.

    Parameters
    ----------
    network
        Only its edges count, not their weights or its known groups.
    degree_corrected
        Whether nodes of one group may differ in expected degree. By default they may if there is
        strong evidence that they do.
    directed
        By default, whether any edge lacks its reverse. False joins nodes linked either way.
    seed
        The same seed gives the same snapshots.
    """
    model, path = _climbed(Graph.of(network, directed), degree_corrected, seed)
    for colours, step in paced(path):
        yield Partition.of(network.nodes, model, colours, step)


def find_partition(
    network: Network,
    *,
    degree_corrected: bool | None = None,
    directed: bool | None = None,
    seed: int = 0,
) -> Partition:
    """The most probable partition found: the last snapshot of `search`."""
    *_, last = search(network, degree_corrected=degree_corrected, directed=directed, seed=seed)
    return last


def score_partition(
    network: Network,
    labels: ArrayLike,
    *,
    degree_corrected: bool | None = None,
    directed: bool | None = None,
) -> Partition:
    """Score any division of the nodes.

    Parameters
    ----------
    network, degree_corrected, directed
        As in `search`. The default model depends on the network alone, so scores compare with each
        other and with those of a search with the default seed. Choosing it can take a search:
        to score many labellings, pass on the `degree_corrected` of the first result.
    labels
        A number or a name for each node's group, in the order of `network.nodes`.
    """
    graph = Graph.of(network, directed)
    if np.shape(labels) != (graph.order,):
        raise InputError(f"Give one label for each of the network's {graph.order:,} nodes.")
    if any(label is None or label != label for label in np.asarray(labels, object)):
        raise InputError("Some nodes have no label. Give every node a group.")
    given = np.asarray(labels)
    names, colours = np.unique_inverse(given)
    if len(names) > MOST_GROUPS:
        raise InputError(f"The labels make {len(names):,} groups; the limit is {MOST_GROUPS:,}.")
    if names.dtype.kind in "iu" and names[0] >= 0 and names[-1] < 2**31:
        colours = given
    if degree_corrected is None:
        degree_corrected = _corrected_path(graph, seed=0) is not None
    return Partition.of(network.nodes, BlockModel(graph, bool(degree_corrected)), colours)


def _climbed(
    graph: Graph, degree_corrected: bool | None, seed: int
) -> tuple[BlockModel, list[np.ndarray]]:
    if seed < 0:
        raise InputError(f"The seed must be zero or more, not {seed}.")
    if degree_corrected is None and (path := _corrected_path(graph, seed)):
        return BlockModel(graph, True), path
    model = BlockModel(graph, bool(degree_corrected))
    return model, list(Climb(model, seed))


def _corrected_path(graph: Graph, seed: int) -> list[np.ndarray] | None:
    """The degree-corrected search, unless the groups account for the degrees without it."""
    if not degrees_vary(graph, np.zeros(graph.order, np.int64)):
        return None
    path = list(Climb(BlockModel(graph, True), seed))
    return path if degrees_vary(graph, path[-1]) else None
