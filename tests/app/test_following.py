import threading
from unittest.mock import Mock

import pytest

from explorer.app.lab.deciding import SweepCard
from explorer.app.lab.following import Activity, Follower, of_result
from explorer.app.spread.experimenting import Experimenting
from explorer.data import load_demo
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


def test_an_outcome_never_outlives_its_data(fitted, drive):
    follower = Follower(fitted, lambda result, report: result, lambda: of_result(fitted))
    drive(lambda: follower.outcome)
    fitted.load(other := load_demo("florentine"))
    drive(lambda: fitted.dataset is other)
    assert follower.outcome is None


def test_a_click_never_adopts_from_the_sweep_of_another_parameter(fitted, drive):
    lab = Mock(session=fitted, activity=Activity())
    card = SweepCard(lab)
    chart = card._charts[0]
    drive(lambda: len(chart.picture["line"]["x"]))
    card._select.widget.value = "prior.mean"
    card._adopt(chart, Mock(x=0.1))
    lab.adopt.assert_not_called()
    drive(lambda: card._charts[-1].x_label.startswith("prior.mean"))
    card._adopt(chart, Mock(x=0.1))
    assert list(lab.adopt.call_args.args[0]) == ["prior.mean"]


def test_an_experiment_that_has_begun_outlasts_a_change_of_settings(fitted, drive):
    fitted.building = fitted.tab = "Spread"
    mode = Experimenting(fitted, Activity(), lambda *_: None)
    drive(lambda: mode._turn)
    mode.click(33)
    drive(lambda: mode._turn.state.count == 1)
    fitted.change({"prior.density": 0.3})
    drive(lambda: fitted.result and fitted.result.settings.prior.density == 0.3)
    assert mode._turn.state.count == 1
    mode._restart()
    drive(lambda: mode._turn)
    assert (mode._turn.state.count, mode._turn.state.fit.settings.prior.density) == (0, 0.3)
