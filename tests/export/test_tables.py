import csv
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.data import Cascades, NodeTable, load_demo, read_cascades, read_network
from explorer.errors import InputError
from explorer.export import check_target, write_cascades, write_table

FORMULAS = ["=1+1", "+cmd|x", "-2+3", "@alice", "'=quoted", '=HYPERLINK("x";"y")']
HARMLESS = ["-1", "007", "NA", "O'Hara", "a,b", "a;=1", "<b>é&", "x\x01y", "1e5"]


@pytest.fixture(scope="module")
def result():
    demo = load_demo("florentine")
    names = tuple(FORMULAS + HARMLESS)
    places = np.arange(30.0).reshape(15, 2)
    table = NodeTable(names, tuple(f"={k}" for k in range(15)), ("g",) * 15, places)
    cascades = replace(demo.cascades.select(slice(80)), nodes=names)
    return explorer.fit(replace(demo, cascades=cascades, truth=None, node_table=table, origin=None))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet"])
def test_cascades_and_their_ends_come_back_exactly(suffix, tmp_path):
    rng = np.random.default_rng(0)
    events = [(c, node, rng.random()) for c in ("=a", "-3") for node in FORMULAS + HARMLESS]
    cascades = Cascades.from_events(events).until(np.array([1.5, 2.25]))
    write_cascades(cascades, tmp_path / f"c{suffix}")
    back = read_cascades(tmp_path / f"c{suffix}")
    assert (back.nodes, back.names) == (cascades.nodes, cascades.names)
    for part in ("node", "time", "ends"):
        assert np.array_equal(getattr(back, part), getattr(cascades, part))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text("=+-@' \t\r\n\",;1a.", max_size=5), min_size=1, max_size=6))
def test_no_cell_is_a_formula_and_no_text_is_lost(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "formulas.csv"
    write_table(pd.DataFrame({"=name": texts, "value": -0.5}), path)
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    assert [row[1] for row in rows[1:]] == ["-0.5"] * len(texts)
    for (cell, _), text in zip(rows, ["=name", *texts], strict=True):
        assert cell in (text, f"'{text}")
        if cell.lstrip().startswith(tuple("=+-@")):
            float(cell)


def test_the_edge_table_loses_no_digit_and_reads_back_as_a_network(result, tmp_path):
    result.write_edges(tmp_path / "e.parquet", 0)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "e.parquet"), result.edges(0))
    result.write_edges(tmp_path / "e.csv", 0)
    numbers = pd.read_csv(tmp_path / "e.csv").iloc[:, 2:]
    assert np.array_equal(numbers, result.edges(0).iloc[:, 2:])
    assert set(read_network(tmp_path / "e.csv").nodes) == set(result.nodes)


def test_the_node_table_adds_up_the_edge_table(result):
    nodes, edges = result.node_table().set_index("node"), result.edges(0)
    for end, side in (("source", "out"), ("target", "in")):
        sums = edges.groupby(end)[["probability", "expected_weight"]].sum().loc[nodes.index]
        assert np.allclose(nodes[[f"{side}_degree", f"{side}_weight"]], sums, atol=1e-3)
    assert (nodes.started.sum(), nodes.cascades.sum()) == (80, len(result.dataset.cascades.node))


@pytest.mark.parametrize(
    ("suffix", "read"), [(".gexf", nx.read_gexf), (".graphml", nx.read_graphml)]
)
def test_graph_files_are_valid_and_hold_every_node_and_attribute(result, suffix, read, tmp_path):
    result.write_edges(tmp_path / f"g{suffix}", 0.5)
    graph, edges = read(tmp_path / f"g{suffix}"), result.edges(0.5).replace("x\x01y", r"x\u0001y")
    assert graph.is_directed() and len(graph) == 15 and graph.size() == len(edges) > 10
    for edge in edges.itertuples():
        saved = graph.edges[edge.source, edge.target]
        assert (saved["weight"], saved["probability"]) == (edge.weight, edge.probability)
    node = graph.nodes["+cmd|x"]
    place = node["viz"]["position"] if suffix == ".gexf" else node
    assert (node["label"], node["group"], place["x"], place["y"]) == ("=1", "g", 2, 3)


def test_an_unusable_path_is_refused_in_plain_words(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    causes = {"none/a.csv": "no folder", "a.xlsx": "must end in .csv", "folder.csv": "is a folder"}
    for name, cause in (causes | {"x" * 300 + ".csv": "cannot be written"}).items():
        with pytest.raises(InputError, match=cause):
            check_target(tmp_path / name)


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("earlier work")
    with pytest.raises(ValueError, match="nsupported"):
        write_table(pd.DataFrame({"lists": [[1], [2]]}), path)
    assert path.read_text() == "earlier work" and list(tmp_path.iterdir()) == [path]
