"""The scores and the kernel's increments, against the formulas in exact fractions."""

from itertools import combinations, permutations
from math import log

import numpy as np
import pytest

from explorer.communities import normalised_mutual_information, score_partition
from explorer.communities.climb import Climb
from explorer.communities.graph import Graph
from explorer.communities.kernels import move
from explorer.communities.model import BlockModel
from explorer.errors import InputError
from tests.reference import blockmodel as oracle

variants = pytest.mark.parametrize(
    ("corrected", "directed"), [(False, False), (False, True), (True, False), (True, True)]
)
PATH = oracle.network_of(4, [(0, 1), (1, 2), (2, 3)])


def test_the_oracles_prior_over_partitions_sums_to_one():
    assert sum(map(oracle.partition_prior, oracle.partitions(6))) == 1


@variants
def test_the_oracle_spends_no_more_than_all_its_probability(corrected, directed):
    pairs = list((permutations if directed else combinations)(range(4), 2))
    total = sum(
        np.prod(oracle.likelihood_and_prior(edges, labels, corrected, directed))
        for edges in combinations(pairs, 2)
        for labels in oracle.partitions(4)
    )
    assert 0 < total <= 1


@variants
def test_every_partition_scores_as_the_formula_says(corrected, directed):
    edges = oracle.random_edges(5, directed, seed=1)
    network = oracle.network_of(5, edges, directed)
    for labels in oracle.partitions(5):
        scored = score_partition(network, labels, degree_corrected=corrected, directed=directed)
        likelihood, prior = oracle.likelihood_and_prior(edges, labels, corrected, directed)
        assert scored.log_likelihood == pytest.approx(log(likelihood), abs=1e-9)
        assert scored.log_prior == pytest.approx(log(prior), abs=1e-9)
        assert scored.log_posterior == pytest.approx(log(likelihood * prior), abs=1e-9)


@variants
@pytest.mark.parametrize("order", [6, 1200])  # the larger runs past the table of factorials
@pytest.mark.parametrize("merging", [False, True])
def test_a_move_gains_what_the_score_changes_by(corrected, directed, order, merging):
    rng = np.random.default_rng(0)
    network = oracle.assortative(2, order // 2, 2, 1, seed=0, directed=directed)
    model = BlockModel(Graph.of(network, directed), corrected)
    labels = np.arange(order) % 3
    blocks = Climb(model, seed=0)._blocks(labels, spare=1)
    units, unit_of = model.graph.nodes, np.arange(order)
    if merging:
        units, unit_of = model.graph.units(labels), labels
        blocks = blocks._replace(labels=np.arange(3))
    value = model.log_posterior(labels)
    for _ in range(60):
        mover, group = rng.integers(len(blocks.labels), size=1), rng.integers(4, size=1)
        value += move(units, blocks, mover, group, np.inf)[0]
        assert blocks.labels[mover] == group
        now = np.unique_inverse(blocks.labels[unit_of]).inverse_indices
        assert value == pytest.approx(model.log_posterior(now), abs=1e-6)


def test_groups_are_numbered_by_size_with_densities_to_match():
    network = oracle.network_of(5, [(0, 1), (0, 2), (1, 2), (2, 3), (3, 2), (3, 4)], directed=True)
    scored = score_partition(network, ["x", "x", "y", "y", "y"])
    assert scored.labels.tolist() == [1, 1, 0, 0, 0]
    assert scored.sizes.tolist() == [3, 2]
    np.testing.assert_allclose(scored.densities, [[3 / 6, 0], [2 / 6, 1 / 2]])
    assert scored.table().to_dict("list") == {"node": list("01234"), "community": [1, 1, 0, 0, 0]}


def test_undirected_densities_count_each_pair_once():
    scored = score_partition(PATH, [7, 7, 2, 2])
    np.testing.assert_allclose(scored.densities, [[1, 1 / 4], [1 / 4, 1]])
    assert scored.labels.tolist() == [0, 0, 1, 1]
    assert scored.colours.tolist() == [7, 7, 2, 2]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "each of the network's 4 nodes"),
        ([0, 1, np.nan, 1], "no label"),
        (["a", None, "b", "b"], "no label"),
        (["a", np.nan, "b", "b"], "no label"),
    ],
)
def test_unusable_labels_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        score_partition(PATH, labels)


def test_too_many_groups_are_refused():
    with pytest.raises(InputError, match="the limit is 2,000"):
        score_partition(oracle.network_of(2001, []), np.arange(2001))


def test_normalised_mutual_information():
    nmi = normalised_mutual_information
    assert nmi([0, 0, 1, 2], ["b", "b", "c", "a"]) == pytest.approx(1)
    assert nmi([0, 0, 1, 1], [0, 1, 0, 1]) == pytest.approx(0)
    assert nmi([0, 0, 1, 1], [0, 0, 1, 2]) == pytest.approx(2 * 1 / (1 + 1.5))  # in bits
    assert nmi([0, 0], [5, 5]) == 1
    assert nmi([0, 0], [0, 1]) == 0
    with pytest.raises(InputError, match="same nodes"):
        nmi([0, 1], [0])
