"""Reading and generating networks."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from explorer.data import NETWORKS, Upload, generate_network, read_network, read_pair_table
from explorer.errors import InputError
from tests.reference.events import edges_of, text_file

EDGES = {("007", "NA"): 0.5, ("NA", "Zoë"): 0.25, ("Zoë", "NA"): 2.0}
GRAPH = nx.DiGraph([(*pair, {"weight": weight}) for pair, weight in EDGES.items()])
ROWS = "007,NA,0.5\nNA,Zoë,0.25\nZoë,NA,2\n"
MATRIX = nx.to_pandas_adjacency(GRAPH)


def written(write):
    content = io.BytesIO()
    write(GRAPH, content)
    return Upload("graph", content.getvalue())


SOURCES = {
    "header": text_file("source,target,weight\n" + ROWS),
    "no header": text_file(ROWS),
    "loops and repeats": text_file(ROWS + "NA,NA,1\n007,NA,9\n"),
    "snap": text_file("# A graph\n# FromNodeId\tToNodeId\tweight\n" + ROWS.replace(",", "\t")),
    "other order": text_file("Weight;To;From\n0,5;NA;007\n0,25;Zoë;NA\n2;NA;Zoë\n"),
    "netinf": text_file("1,007\n2,NA\n3,Zoë\n\n1,2,0.5\n2,3,0.25\n3,2,2\n"),
    "matrix": text_file(MATRIX.to_csv()),
    "shuffled matrix": text_file("Ties\n" + MATRIX.iloc[:, ::-1].to_csv(index_label="node")),
    "matrix without row names": text_file(MATRIX.to_csv(index=False)),
    "matrix frame": MATRIX,
    "edge frame": nx.to_pandas_edgelist(GRAPH),
    "graph": GRAPH,
    "networkx edge list": written(nx.write_edgelist),
    "graphml": written(nx.write_graphml),
    "gexf": written(nx.write_gexf),
    "gml": written(nx.write_gml),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_every_format_gives_the_same_network(source):
    assert edges_of(read_network(source)) == EDGES


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("0 1\n1 2\n", ["01", "12"]),
        ("0,1\n1,0\n2,0\n", ["01", "10", "20"]),
        ("0,1\n1,2\n2,0\n\n0,2\n", ["01", "02", "12", "20"]),
        ("a,b\nb,c\n", ["ab", "bc"]),
        ("0,1,0\n0,0,1\n0,0,0\n", ["01", "12"]),
        (",0,1\n0,0,1\n1,0,0\n", ["01"]),
        ("Source,Target,Type\na,b,Undirected\nb,c,Directed\n", ["ab", "ba", "bc"]),
    ],
)
def test_networks_without_weights(text, pairs):
    assert edges_of(read_network(text_file(text))) == dict.fromkeys(map(tuple, pairs))


def test_undirected_lists_each_edge_both_ways():
    assert edges_of(read_network(GRAPH, undirected=True)) == EDGES | {("NA", "007"): 0.5}


def test_to_networkx():
    assert nx.utils.graphs_equal(read_network(GRAPH).to_networkx(), GRAPH)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ann,Bo\nCy,Di\n", "could be a header or an edge"),
        ("source,target,weight\na,b,-1\n", "line 2: the weight"),
        ("source,target\na,b\nc\n", "line 3: the node is blank"),
        ("cascade,node,time\n1,2,3\n", "holds cascades"),
        ("<graphml><graph>", "cannot be read as GraphML"),
        ('<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities"),
    ],
)
def test_bad_networks(text, message):
    with pytest.raises(InputError, match=message):
        read_network(text_file(text))


def test_pair_tables():
    pairs = read_pair_table(text_file("From;To;Mean;Status\n007;NA;0,5;\nNA;007;;Forbidden\n"))
    expected = {
        "source": ["007", "NA"],
        "target": ["NA", "007"],
        "mean": [0.5, np.nan],
        "sd": np.nan,
        "status": ["", "forbidden"],
    }
    pd.testing.assert_frame_equal(pairs, pd.DataFrame(expected))
    for row in ("a,c,0,", "a,c,1,maybe", "a,a,1,", "a,b,2,"):
        with pytest.raises(InputError, match="line 3"):
            read_pair_table(text_file(f"source,target,sd,status\na,b,1,\n{row}\n"))


@pytest.mark.parametrize("kind", NETWORKS)
def test_generated_networks_are_simple_sorted_and_seeded(kind):
    network = generate_network(kind, size=300, degree=6, seed=1)
    pairs = list(zip(network.source, network.target, strict=True))
    assert pairs == sorted(set(pairs))
    assert (network.source != network.target).all()
    assert edges_of(network) == edges_of(generate_network(kind, size=300, degree=6, seed=1))
    if "degree" in NETWORKS[kind].uses:
        assert len(pairs) / 300 == pytest.approx(6, rel=0.1)
        assert edges_of(network) != edges_of(generate_network(kind, size=300, degree=6, seed=2))
    if NETWORKS[kind].sized:
        assert len(generate_network(kind, size=2, groups=1).nodes) == 2


def test_communities_keep_most_ties_inside():
    network = generate_network("communities", size=2000, degree=5.5, groups=4)
    inside = network.groups[network.source] == network.groups[network.target]
    assert np.bincount(network.groups).tolist() == [500] * 4
    assert (inside.sum() / 2000, (~inside).sum() / 2000) == pytest.approx((5, 0.5), rel=0.15)


def test_each_direction_has_its_own_weight():
    weights = edges_of(generate_network("karate").with_weights(0.1, 0.5, seed=0))
    assert len(set(weights.values())) == 2 * nx.karate_club_graph().number_of_edges()
    assert 0.1 <= min(weights.values()) < 0.12 < 0.48 < max(weights.values()) <= 0.5
