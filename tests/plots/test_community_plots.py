import holoviews as hv
import networkx as nx
import numpy as np
import pytest

from explorer.analysis.grouping import follow_search
from explorer.data import generate_network, read_network
from explorer.plots.communities import plot_communities
from explorer.plots.communities.blocks import MOST_BLOCKS, block_picture
from explorer.plots.communities.gathering import Gathering, fitted
from explorer.plots.communities.partition import GREY, MOST_EDGES, partition_picture
from explorer.plots.communities.score import score_picture


@pytest.mark.parametrize(("size", "groups"), [(120, 4), (1500, 12)])
def test_groups_gather_in_discs_that_do_not_overlap(size, groups):
    network = generate_network("communities", size, 8, groups)
    points = Gathering.of(network, network.groups).positions(network.groups)
    centres = np.array([points[network.groups == g].mean(axis=0) for g in range(groups)])
    assert np.array_equal(
        np.linalg.norm(points[:, None] - centres, axis=2).argmin(1), network.groups
    )
    positions = fitted(points, (600, 400))
    assert np.abs(positions).max() == pytest.approx(1)

    edges = partition_picture(network, network.groups, positions)["edges"]
    assert len(edges["source"]) == min(len(network.source) // 2, MOST_EDGES)
    between = network.groups[edges["source"]] != network.groups[edges["target"]]
    assert np.array_equal(edges["colour"] == GREY, between)


def test_each_block_is_labelled_with_the_groups_whose_edges_it_counts():
    network = generate_network("scale-free", 150, 6)
    grouping = follow_search(network, degree_corrected=False)
    shot = grouping.snapshots[len(grouping.snapshots) // 2]
    blocks, colours = block_picture(shot)["blocks"], shot.colours
    assert shot.directed and shot.group_count > 1
    for row, column, density in zip(
        blocks["row"], blocks["column"], blocks["density"], strict=True
    ):
        edges = np.sum((colours[network.source] == row) & (colours[network.target] == column))
        possible = np.sum(colours == row) * (np.sum(colours == column) - (row == column))
        assert density * possible == pytest.approx(edges)

    picture = score_picture(grouping.snapshots, 4)
    parts = [picture[part]["y"] for part in ("likelihood", "prior", "posterior")]
    assert len(parts[2]) == 5 and parts[0] + parts[1] == pytest.approx(parts[2])


@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.ring_of_cliques(60, 6)], ids=len)
def test_one_node_and_many_groups_are_drawn(graph):
    grouping = follow_search(read_network(graph))
    figure = hv.render(plot_communities(grouping), backend="bokeh")
    assert len(figure.select_one({"name": "nodes"}).data_source.data["x"]) == len(graph)
    blocks = figure.select_one({"name": "blocks"}).data_source.data["density"]
    assert len(blocks) == min(grouping.partition.group_count, MOST_BLOCKS) ** 2
