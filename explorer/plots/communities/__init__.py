"""The Communities tab's charts, filled in once for notebooks and reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

import holoviews as hv

from explorer.options import counted
from explorer.plots.axes import in_pairs
from explorer.plots.communities.blocks import BlockChart, block_picture
from explorer.plots.communities.gathering import Gathering, fitted
from explorer.plots.communities.partition import PartitionChart, partition_picture
from explorer.plots.communities.score import ScoreChart, score_picture
from explorer.plots.static import titled
from explorer.plots.theme import LIGHT, Theme

if TYPE_CHECKING:
    from explorer.analysis.grouping import Grouping

_SIZE = (460, 390)


def plot_communities(grouping: Grouping, *, theme: Theme = LIGHT) -> hv.Layout:
    """The partitioned network, its block densities, and the log posterior along the search."""
    network, found = grouping.network, grouping.partition
    positions = fitted(Gathering.of(network, found.labels).positions(found.colours), _SIZE)
    graph = PartitionChart(theme)
    graph.set_names(network.nodes)
    picture = partition_picture(
        network, found.colours, positions, directed=found.directed, size=_SIZE
    )
    score = score_picture(grouping.snapshots, known=grouping.known)
    plots = [
        titled(graph, picture, counted(found.group_count, "group")),
        titled(BlockChart(theme), block_picture(found), "Block densities"),
        titled(ScoreChart(theme), score, "Log posterior", 260),
    ]
    return in_pairs(plots)
