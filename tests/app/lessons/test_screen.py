import pytest

from explorer.app.lessons import screen
from explorer.app.lessons.course import FOLDER_VARIABLE
from explorer.app.lessons.presenting import TAB
from explorer.app.session import Session


@pytest.fixture
def follow(monkeypatch):
    """Open the tab from a link; gives the session, the reader and the stage."""

    def follow(**link):
        monkeypatch.setattr(screen, "asked_for", lambda key: link.get(key, ""))
        session = Session()
        _, reader, stage = screen.lessons(session)
        return session, reader, stage

    return follow


def test_a_faulty_lesson_shows_its_fault_and_can_be_left(follow, tmp_path, monkeypatch):
    (tmp_path / "mine.md").write_text("# Mine\n\n## A step\n", encoding="utf-8")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    session, reader, stage = follow(lesson="mine")
    assert reader.page["fault"].startswith("mine.md, line 3: a step needs")
    assert not stage.visible
    session.keys[TAB].back()
    assert (reader.page["title"], stage.visible) == ("Luck or skill?", True)


@pytest.mark.parametrize("link", [{"lesson": "../x"}, {"lesson": "one-edge", "step": "99"}])
def test_a_link_to_nowhere_says_so(follow, link):
    session, reader, _ = follow(**link)
    assert reader.page["place"] == (0, 0)
    assert "not here" in session.notice.message["text"]
