import networkx as nx
import numpy as np
import pandas as pd
import pytest

import explorer


def test_every_public_name_resolves():
    assert all(callable(getattr(explorer, name)) for name in explorer.__all__)


def test_a_graph_with_any_labels_goes_round():
    graph = nx.DiGraph([("Ann", 7), (7, ("x", 1)), (("x", 1), "Ann")])
    nx.set_edge_attributes(graph, 0.6, "weight")
    found = explorer.fit(explorer.simulate(graph, 300)).to_networkx()
    assert set(found.edges) == {(str(a), str(b)) for a, b in graph.edges}
    assert [w for _, _, w in found.edges(data="weight")] == pytest.approx([0.6] * 3, abs=0.1)


def test_a_data_frame_is_read_with_options():
    frame = pd.DataFrame({"a": [1, 1, 2, 2], "b": list("xyxy"), "c": [0, 1, 0, -1]})
    roles = {"data.cascade_column": "a", "data.node_column": "b", "data.time_column": "c"}
    result = explorer.fit(frame, options=roles | {"data.never": -1})
    assert result.summary()["events"] == 3
    assert result.edges().iloc[0][["source", "target"]].tolist() == ["x", "y"]


def test_the_accessors_agree_on_every_pair():
    """Candidates and pairs in no event take different routes in each of them."""
    result = explorer.fit("demo:communities-scarce")
    edges, index = result.edges(0), {name: k for k, name in enumerate(result.nodes)}
    source, target = edges.source.map(index).to_numpy(), edges.target.map(index).to_numpy()
    for column, layer in [("probability", "probability"), ("weight_sd", "sd")]:
        assert result.layer(layer)[source, target] == pytest.approx(edges[column], abs=1e-6)
    for row in range(0, len(edges), 700):
        edge, listed = result.edge(source[row], target[row]), edges.iloc[row]
        assert (edge.probability, edge.weight, edge.low, edge.high) == pytest.approx(
            listed[["probability", "weight", "weight_low", "weight_high"]].tolist(), abs=1e-3
        )
        product = edge.prior * edge.likelihood
        assert edge.posterior == pytest.approx(
            product / np.trapezoid(product, edge.weights), rel=0.02, abs=1e-9
        )
    everyone = np.arange(100)
    assert result.pooled("uncertainty", everyone, everyone, 25) == pytest.approx(
        result.layer("uncertainty").reshape(25, 4, 25, 4).max(axis=(1, 3))
    )


def test_progress_is_reported_to_the_end():
    seen = []
    result = explorer.fit("demo:karate", on_progress=seen.append)
    assert [p.sweep for p in seen] == list(range(1, len(seen) + 1))
    assert [p.converged for p in seen] == [False] * (len(seen) - 1) + [True]
    assert result.log_evidence == seen[-1].metrics["log evidence"]
