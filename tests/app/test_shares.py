import panel as pn
import pytest

import explorer
from explorer.app.keeping.chooser import FileButton
from explorer.app.shares import Door
from explorer.data import Cascades, limits
from explorer.errors import InputError


def test_a_shared_server_has_lower_limits_only_while_it_runs():
    crowd = Cascades.from_events((c, n, n + 0.5) for c in range(3) for n in range(1200))
    with Door(shared=True).limits():
        with pytest.raises(InputError, match="on a shared server is 2,000,000"):
            explorer.fit(crowd, model="si")
        with pytest.raises(InputError, match="on a shared server is 2,000 nodes"):
            explorer.simulate("communities", 5, options={"network.size": 2001})
    with Door(shared=False).limits():
        assert (
            len(explorer.simulate("communities", 5, options={"network.size": 2001}).cascades) == 5
        )


def test_a_full_server_turns_tabs_away_until_one_closes(monkeypatch):
    monkeypatch.setenv("CASCADE_EXPLORER_TABS", "1")
    closers = []
    monkeypatch.setattr(type(pn.state), "on_session_destroyed", lambda _, f: closers.append(f))
    door = Door(shared=True)
    assert door.admit(lambda: "page") == "page"
    assert "is full" in door.admit(lambda: "page").object
    closers.pop()(None)
    assert door.admit(lambda: "page") == "page"


def test_the_server_itself_bounds_an_upload():
    received = []
    button = FileButton(received.append)
    button._handle_msg({"name": "huge.csv", "size": limits.FILE_BYTES.most + 1})
    assert "too large" in button.refusal
    button._handle_msg({"name": "more.csv", "size": 4})
    button._handle_msg({"from": 0, "piece": b"12345"})
    assert "could not be read" in button.refusal and not received
    for message in (
        {"name": "a", "size": 4},
        {"from": 0, "piece": b"12"},
        {"from": 2, "piece": b"34"},
    ):
        button._handle_msg(message)
    assert received == [("a", b"1234")] and not button.refusal
