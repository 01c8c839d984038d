import itertools
import math

import pandas as pd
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


def test_an_edge_is_asked_for_by_names_or_indices_of_two_nodes():
    result = explorer.fit("demo:florentine")
    by_name = result.edge(result.nodes[3], result.nodes[1])
    assert by_name[:5] == result.edge(3, 1)[:5]
    for pair in [(2, 2), (0, 15), (-1, 0), ("Medici", "nobody")]:
        with pytest.raises(explorer.InputError):
            result.edge(*pair)


@pytest.mark.parametrize("method", ["bp", "vi", "map"])
def test_data_with_nothing_to_explain_say_so(method):
    tied = pd.DataFrame({"cascade": ["x", "x", "y"], "node": ["a", "b", "c"], "time": [1, 1, 2]})
    result = explorer.fit(tied, method=method)
    assert "No cascade goes on" in result.notes[0] and "no cascade goes on" in result.model_reason
