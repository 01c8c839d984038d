import threading
import time

import pytest

from explorer.app import frames as frames_module
from explorer.app.jobs import Job
from explorer.errors import InputError


def for_a_moment():
    end = time.monotonic() + 0.15
    return lambda: time.monotonic() > end


def test_nothing_is_sent_until_the_last_frame_is_acknowledged(session, drive):
    painted = []
    session.draw(painted.append, lambda scene: scene.node, on=["node"], early=True)
    drive(lambda: painted)
    for node in range(20):
        session.select(node)
        session.frames.tick()
    drive(for_a_moment(), acknowledge=False)
    assert painted == [None]
    drive(lambda: painted[-1] == 19)
    assert len(painted) <= 3


def test_a_lost_acknowledgement_is_asked_for_again(session, drive, monkeypatch):
    monkeypatch.setattr(frames_module, "_LOST_SECONDS", 0.02)
    painted = []
    session.draw(painted.append, early=True)
    drive(lambda: session.frames.beat.sent > 2, acknowledge=False)
    assert not painted
    drive(lambda: painted)


def test_a_hidden_tab_catches_up_when_it_is_shown(session, drive):
    painted = []
    session.building = "Other"
    session.draw(painted.append, lambda scene: scene.node, on=["node"], early=True)
    session.select(3)
    drive(for_a_moment())
    assert not painted
    session.tab = "Other"
    drive(lambda: painted)
    assert painted == [3]


def test_a_broken_view_is_reported_and_the_others_are_painted(session, drive):
    painted = []
    session.draw(painted.append, lambda _: 1 / 0, early=True)
    session.draw(painted.append, lambda _: threading.current_thread().name, early=True)
    drive(lambda: painted)
    assert len(painted) == 1 and painted[0].startswith("tab-draw")
    assert "ZeroDivisionError" in session.notice.message["text"]


def endless(started, stopped):
    def work(report):
        try:
            while True:
                report(0.5, "half way")
                started.set()
                time.sleep(0.001)
        finally:
            stopped.set()

    return work


@pytest.mark.parametrize("ending", ["cancel", "replace", "close"])
def test_a_job_that_nobody_wants_stops_silently(session, drive, ending):
    started, stopped, results = threading.Event(), threading.Event(), []
    job = Job(session)
    view = job.view
    job.start(endless(started, stopped), results.append)
    drive(lambda: started.is_set() and view.visible)
    if ending == "replace":
        job.start(lambda _: "second", results.append)
        drive(lambda: results)
    else:
        (job.cancel if ending == "cancel" else session.close)()
    assert stopped.wait(30)
    drive(for_a_moment())
    assert results == ["second"] * (ending == "replace") and not session.notice.message


def test_a_users_mistake_in_a_job_is_told_in_its_own_words(session, drive):
    def work(_report):
        raise InputError("Line 3 has no time.")

    Job(session).start(work, print)
    drive(lambda: session.notice.message)
    assert session.notice.message["text"] == "Line 3 has no time."
