from dataclasses import replace

import numpy as np
import pytest

from explorer.analysis.grouping import follow_search
from explorer.communities import search
from explorer.data import generate_network

PLANTED = generate_network("communities", size=90, degree=10, groups=3, mixing=0.05, seed=3)


def test_the_steps_are_the_searchs_own_and_end_in_the_numbers_of_the_table():
    grouping = follow_search(PLANTED)
    assert np.array_equal(grouping.partition.colours, grouping.partition.table().community)
    for shot, original in zip(grouping.snapshots, search(PLANTED), strict=True):
        together = original.labels[:, None] == original.labels
        assert np.array_equal(shot.colours[:, None] == shot.colours, together)
    table = grouping.table()
    assert table.groups.iloc[[0, -1]].tolist() == [1, 3]
    assert table.nmi.iloc[[0, -1]].tolist() == pytest.approx([0, 1])
    assert grouping.known.log_posterior == pytest.approx(table.log_posterior.iloc[-1])


def test_nodes_of_unknown_group_are_left_out_of_the_agreement():
    groups = np.where(np.arange(90) % 2, PLANTED.groups, -1)
    grouping = follow_search(replace(PLANTED, groups=groups))
    assert grouping.known is None and grouping.agreement() == pytest.approx(1)
    assert np.isnan(follow_search(replace(PLANTED, groups=None)).agreement())
