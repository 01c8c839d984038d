"""The demos. The download is tried only against a local server, with a file made here."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest
import rdata

from explorer.data import demos, load_demo, read_cascades, read_network
from explorer.errors import InputError
from tests.reference.events import edges_of, events_of


@pytest.mark.parametrize(
    ("name", "cascades", "nodes", "groups"),
    [
        ("karate", 200, 34, 2),
        ("communities", 500, 100, 4),
        ("communities-scarce", 100, 100, 4),
        ("florentine", 300, 15, 0),
    ],
)
def test_simulated_demos(name, cascades, nodes, groups):
    demo = load_demo(name)
    assert (len(demo.cascades), len(demo.cascades.nodes)) == (cascades, nodes)
    assert demo.truth.nodes == demo.node_table.nodes == demo.cascades.nodes
    assert len(set(demo.node_table.groups or ())) == groups
    assert "simulated" in demo.description
    assert events_of(read_cascades(f"demo:{name}")) == events_of(demo.cascades)
    assert edges_of(read_network(f"demo:{name}")) == edges_of(demo.truth)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that stands in for the policies, on a local server."""
    file = tmp_path / "served.RData"
    events = {
        "statenam": ["A", "B", "A"],
        "policy": ["p", "p", "q"],
        "adopt_year": [1990, 1991, 1995],
    }
    about = {"policy": ["p", "q"], "majortopic": ["Health", "Labor"]}
    policies = pd.DataFrame(events, dtype=object).astype({"adopt_year": int})
    metadata = pd.DataFrame(about, dtype=object)
    rdata.write_rda(file, {"policies": policies, "policies_metadata": metadata})
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(demos, "POLICIES_URL", f"http://127.0.0.1:{server.server_port}/{file.name}")
    monkeypatch.setattr(demos, "POLICIES_SHA256", hashlib.sha256(file.read_bytes()).hexdigest())
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    yield file
    server.shutdown()
    server.server_close()


def test_the_policies_are_downloaded_once_and_credited(served):
    demo = load_demo("policies")
    assert events_of(demo.cascades) == {("p", "A", 1990), ("p", "B", 1991), ("q", "A", 1995)}
    assert demo.truth is None
    assert "doi:10.7910/DVN/CVYSR7" in demo.credit
    served.unlink()
    assert read_cascades("demo:policies", where="majortopic=Labor").names == ("q",)


def test_a_failed_download_gets_a_plain_message(served):
    served.unlink()
    with pytest.raises(InputError, match="could not be downloaded"):
        load_demo("policies")


def test_a_changed_download_is_discarded(served):
    served.write_bytes(b"something else")
    with pytest.raises(InputError, match="checksum"):
        load_demo("policies")
    assert not list((served.parent / "cache").iterdir())
