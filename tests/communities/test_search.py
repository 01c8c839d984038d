"""The search, against enumeration and planted groups, and the snapshots that it shows."""

import re
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from explorer.communities import (
    find_partition,
    normalised_mutual_information,
    score_partition,
    search,
)
from explorer.errors import InputError
from tests.reference import blockmodel as oracle
from tests.reference.blockmodel import assortative, network_of, planted


def from_networkx(graph):
    return network_of(len(graph), list(graph.edges()))


def assert_recovered(network, least_nmi):
    found = find_partition(network)
    assert found.group_count == network.groups.max() + 1
    assert normalised_mutual_information(found.labels, network.groups) >= least_nmi
    truth = score_partition(network, network.groups, degree_corrected=found.degree_corrected)
    assert found.log_posterior >= truth.log_posterior - 1e-6
    return found


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_tiny_graphs_match_enumeration(corrected, directed):
    counts = set()
    for seed, order in enumerate([4, 5, 6, 8, 7, 7, 7, 7, 7, 8]):
        edges = oracle.random_edges(order, directed, seed)
        best = max(
            oracle.log_posterior(edges, labels, corrected, directed)
            for labels in oracle.partitions(order)
        )
        network = network_of(order, edges, directed)
        found = find_partition(network, degree_corrected=corrected, directed=directed)
        labels = tuple(found.labels.tolist())
        assert oracle.log_posterior(edges, labels, corrected, directed) == pytest.approx(best)
        counts.add(found.group_count)
    assert len(counts) > 1  # not all the answers are trivial


@pytest.mark.parametrize("seed", range(5))
def test_ten_planted_groups(seed):
    found = assert_recovered(assortative(10, 100, 8, 2, seed), 0.98)
    assert not found.degree_corrected
    assert not found.directed


@pytest.mark.parametrize(
    ("sizes", "degrees", "directed"),
    [
        pytest.param([200, 200], [[0, 8], [8, 0]], False, id="bipartite"),
        pytest.param(
            [60] * 6, np.kron([[0, 1], [1, 0]], 9 * np.eye(3) + 0.5), False, id="two-mode"
        ),
        pytest.param([80] * 5, 5 * np.roll(np.eye(5), 1, axis=1) + 0.1, True, id="cycle"),
        pytest.param([80] * 3, 4 * np.roll(np.eye(3), 1, axis=1) + 2 * np.eye(3), True, id="flow"),
        pytest.param([300, 80, 20], 10 * np.eye(3) + 0.1, False, id="unequal"),
        pytest.param([40] * 40, 10 * np.eye(40) + 0.05, False, id="many"),
    ],
)
def test_other_structures(sizes, degrees, directed):
    found = assert_recovered(planted(sizes, degrees, seed=0, directed=directed), 0.97)
    assert found.directed == directed


@pytest.mark.parametrize("directed", [False, True])
def test_hubs_switch_on_degree_correction(directed):
    network = assortative(4, 200, 12, 2, seed=0, tail=2, directed=directed)
    assert assert_recovered(network, 0.95).degree_corrected
    assert find_partition(network, degree_corrected=False).group_count > 4


def test_groups_that_explain_the_degrees_need_no_correction():
    network = planted([150, 150], [[24, 1], [1, 8]], seed=0)
    assert not assert_recovered(network, 0.97).degree_corrected


@pytest.mark.parametrize(
    "network",
    [
        assortative(1, 1000, 10, 0, seed=0),
        assortative(1, 300, 2, 0, seed=0),
        assortative(1, 300, 5, 0, seed=0, directed=True),
        assortative(1, 60, 30, 0, seed=0),
        assortative(1, 1000, 8, 0, seed=0, tail=2),
        from_networkx(nx.barabasi_albert_graph(500, 3, seed=0)),
    ],
)
def test_a_random_graph_is_one_group(network):
    assert find_partition(network).group_count == 1


def test_small_cliques_are_resolved():
    found = find_partition(from_networkx(nx.ring_of_cliques(30, 5)))
    assert found.labels.tolist() == np.repeat(np.arange(30), 5).tolist()


@pytest.mark.parametrize("corrected", [False, True])
def test_no_move_of_one_node_beats_the_result(corrected):
    network = assortative(3, 15, 6, 1, seed=2)
    found = find_partition(network, degree_corrected=corrected)
    for node, group in np.ndindex(45, found.group_count + 1):
        labels = found.labels.copy()
        labels[node] = group
        moved = score_partition(network, labels, degree_corrected=corrected)
        assert moved.log_posterior <= found.log_posterior + 1e-6


@pytest.mark.parametrize("corrected", [None, False, True])
@pytest.mark.parametrize(("order", "edges"), [(1, []), (2, []), (2, [(0, 1)]), (50, [])])
def test_graphs_with_nothing_to_divide(order, edges, corrected):
    (only,) = search(network_of(order, edges), degree_corrected=corrected)
    assert only.labels.tolist() == [0] * order
    assert np.isfinite(only.log_posterior)
    assert only.densities.tolist() == [[len(edges)]]


@pytest.mark.parametrize("corrected", [None, False, True])
def test_isolated_nodes_leave_the_groups_alone(corrected):
    network = network_of(25, list(nx.barbell_graph(10, 0).edges()))
    labels = find_partition(network, degree_corrected=corrected).labels
    assert normalised_mutual_information(labels[:20], np.arange(20) // 10) == pytest.approx(1)
    assert len(set(labels[20:])) == 1


def test_mistakes_are_named():
    with pytest.raises(InputError, match="no nodes"):
        find_partition(network_of(0, []))
    with pytest.raises(InputError, match="seed"):
        find_partition(network_of(2, []), seed=-1)


def test_direction_can_be_ignored():
    edges = list(nx.barbell_graph(6, 0).edges())
    one_way = find_partition(network_of(12, edges, directed=True), directed=False)
    both_ways = find_partition(network_of(12, edges))
    assert one_way.labels.tolist() == both_ways.labels.tolist() == [0] * 6 + [1] * 6
    assert one_way.log_posterior == both_ways.log_posterior


@pytest.mark.parametrize(("groups", "size"), [(2, 30), (4, 25), (10, 50), (50, 20)])
def test_snapshots_lead_from_one_group_to_the_result(groups, size):
    network = assortative(groups, size, 9, 1, seed=0)
    snapshots = list(search(network, seed=3))
    assert 10 <= len(snapshots) <= 40
    assert snapshots[0].group_count == 1
    assert snapshots[-1].log_posterior == max(shot.log_posterior for shot in snapshots)
    assert snapshots[-1].labels.tolist() == find_partition(network, seed=3).labels.tolist()
    for before, after in pairwise(snapshots):
        assert after.log_posterior == score_partition(network, after.labels).log_posterior
        assert normalised_mutual_information(after.colours, after.labels) == pytest.approx(1)
        verb, number = re.match(r"(\w+) (\d+)", after.step).groups()
        change = np.sign(after.group_count - before.group_count)
        assert change == {"Split": 1, "Divided": 1, "Moved": 0, "Merged": -1}[verb]
        recoloured = np.count_nonzero(before.colours != after.colours)
        assert int(number) == (recoloured if verb in ("Split", "Moved") else before.group_count)
        assert recoloured > 0
