import pytest

from explorer.app.keeping.tables import find_edges, find_nodes
from explorer.data import load_demo
from explorer.export.results import node_frame


@pytest.fixture
def scene(session, drive):
    session.load(load_demo("florentine"))
    drive(lambda: session.result is not None)
    return session.scene()


def test_searches_find_the_rows_of_the_full_tables(scene):
    full = scene.posterior.edges(0)
    searches = {
        "": full.probability >= 0.01,
        " medici": (full.source == "Medici") | (full.target == "Medici"),
        "zzi -> Medici": full.source.str.contains("zzi") & (full.target == "Medici"),
        "→ Pazzi": full.target == "Pazzi",
        "(": full.source == "(",
    }
    for text, rows in searches.items():
        found = find_edges(scene, text)
        assert sorted(zip(found.table.source, found.table.target, strict=True)) == sorted(
            zip(full.source[rows], full.target[rows], strict=True)
        )
        assert [scene.names[k] for k in found.targets[:, 0]] == list(found.table.source)
        assert found.table.probability.round(6).is_monotonic_decreasing
    nodes = find_nodes(scene, node_frame(scene.posterior), "AZZ")
    assert list(nodes.table.node) == [scene.names[nodes.targets[0, 0]]] == ["Pazzi"]
