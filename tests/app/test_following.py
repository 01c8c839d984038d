import threading

import pytest

from explorer.app.lab.following import Follower, of_result
from explorer.errors import InputError


@pytest.fixture
def fitted(session, drive, karate):
    session.building = session.tab
    session.load(karate)
    drive(lambda: session.result)
    return session


def test_the_outcome_follows_the_result_only_while_it_is_seen(fitted, drive):
    follower = Follower(fitted, lambda result, report: result, lambda: of_result(fitted))
    drive(lambda: follower.outcome is fitted.result)
    first, tab, fitted.tab = fitted.result, fitted.tab, "Another"
    fitted.change({"prior.density": 0.3})
    drive(lambda: fitted.result not in (None, first))
    assert (follower.state, follower.outcome) == ("waiting", first)
    fitted.tab = tab
    drive(lambda: follower.outcome is fitted.result)


def test_cancelled_work_stops_and_can_be_resumed(fitted, drive):
    released, stopped = threading.Event(), threading.Event()

    def work(result, report):
        try:
            while not released.wait(0.002):
                report(0.5, "Half way")
        finally:
            stopped.set()
        return "finished"

    follower = Follower(fitted, work, lambda: of_result(fitted))
    drive(lambda: follower.job.running and follower.job._current.share)
    follower.job.cancel()
    drive(lambda: stopped.is_set() and follower.state == "cancelled")
    assert follower.outcome is None
    released.set()
    follower.again()
    drive(lambda: follower.outcome == "finished")


def test_work_that_cannot_be_done_says_why_in_its_place(fitted, drive):
    def work(result, report):
        raise InputError("Not with these data.")

    follower = Follower(fitted, work, lambda: of_result(fitted))
    drive(lambda: follower.state == "failed")
    assert follower.remark == "Not with these data." and not fitted.notice.message
