import itertools
import math

import pytest

import explorer


def test_an_edges_counts_are_those_of_a_plain_loop():
    data = explorer.simulate("communities", 80, options={"network.size": 12})
    cascades, result = data.cascades, explorer.fit(data)
    times = [
        dict(zip(cascades.node[first:last].tolist(), cascades.time[first:last], strict=True))
        for first, last in itertools.pairwise(cascades.start)
    ]
    for source, target in itertools.permutations(range(12), 2):
        joined = [when for when in times if source in when]
        chances = [when for when in joined if when.get(target, math.inf) > when[source]]
        followed = [when for when in chances if when.get(target) == when[source] + 1]
        alone = [when for when in followed if list(when.values()).count(when[source]) == 1]
        edge = result.edge(source, target)
        assert (edge.source_active, edge.followed) == (len(joined), len(followed))
        assert edge.only_parent == len(alone)
        assert edge.followed + edge.exposure == pytest.approx(len(chances))
