import math
from dataclasses import replace

import numba
import numpy as np
import pytest

from explorer.app import player as player_module
from explorer.data import Cascades, Dataset
from explorer.inference import Run, Settings


def ended(session):
    return lambda: session.result is not None and not session.player.playing


def assert_is_the_cold_result(session, cascades, options=None, seen=None):
    cold = Run(cascades, Settings.from_options(options), seen=seen).finish()
    assert session.status[0].startswith(cold.status)
    np.testing.assert_array_equal(session.result.layer("probability"), cold.layer("probability"))


def test_a_stream_ends_in_the_result_of_a_plain_fit(session, drive, karate, monkeypatch):
    monkeypatch.setattr(player_module, "STREAM_SECONDS", 0.6)
    seen, kinds = [], set()
    session.param.watch(lambda event: seen.append(event.new.request.seen), "frame")
    session.param.watch(lambda event: session.result or kinds.add(event.new[1]), "status")
    session.load(karate, stream=True)
    drive(ended(session))
    assert seen == sorted(seen) and seen[0] == 0 and seen[-1] == 200 and len(set(seen)) > 2
    assert "good" not in kinds
    assert_is_the_cold_result(session, karate.cascades)
    scores = session.traces["average precision", "cascades"]
    assert scores[0] < 0.2 and scores[200] > 0.95


def test_moving_sliders_refits_warm_and_then_settles_cold(session, drive, karate):
    session.player.speed = math.inf
    session.load(karate)
    drive(ended(session))
    session.change({"prior.density": 0.4})
    session.see(50)
    drive(lambda: session.frame.request.seen == 50)
    assert not session.frame.cold and session.result is None and session.status[1] != "good"
    drive(ended(session))
    assert_is_the_cold_result(session, karate.cascades, {"prior.density": 0.4}, seen=50)
    assert "first 50 cascades" in session.status[0]


def test_reset_step_and_run_reproduce_the_run(session, drive, karate):
    session.player.speed = math.inf
    session.load(karate)
    drive(ended(session))
    session.player.reset()
    drive(lambda: session.frame.sweep == 0)
    session.player.step()
    session.player.step()
    drive(lambda: session.frame.sweep == 2)
    assert session.status == ("paused · not converged · sweep 2", "warn")
    session.player.run()
    drive(ended(session))
    assert_is_the_cold_result(session, karate.cascades)


def test_a_step_in_a_stream_adds_one_cascade(session, drive, karate):
    session.load(karate, stream=True)
    session.player.step()
    drive(lambda: session.frame is not None and session.frame.request.seen > 0)
    assert session.status == ("paused · cascade 1 of 200", "warn")


def test_a_run_that_used_up_its_budget_does_not_look_converged(session, drive, karate):
    session.load(karate, Settings.from_options({"method.sweeps": 2}))
    drive(ended(session))
    assert session.status[1] == "warn" and not session.result.converged


@pytest.mark.parametrize(
    ("options", "words"),
    [({"seed": "x"}, "seed"), ({"model": "logistic"}, "logistic"), ({"prior.mean": 5}, "0.99")],
)
def test_bad_settings_are_told_and_leave_the_result(session, drive, karate, options, words):
    session.player.speed = math.inf
    session.load(karate)
    drive(ended(session))
    result, settings = session.result, session.settings
    session.change(options)
    drive(lambda: session.notice.message)
    assert words in session.notice.message["text"]
    assert session.result is result and session.settings == settings


def test_data_that_cannot_be_fitted_leave_the_old_on_screen(session, drive, karate):
    session.player.speed = math.inf
    session.load(karate, Settings.from_options({"model.end": 50}))
    drive(ended(session))
    late = Cascades.from_events([("c", "a", 100), ("c", "b", 101)])
    session.load(Dataset("late", late))
    drive(lambda: session.notice.message)
    assert "before the first event" in session.notice.message["text"]
    assert session.dataset is karate and session.status[1] == "good"


def test_a_result_from_elsewhere_is_shown_without_fitting(session, drive, karate):
    posterior = Run(karate.cascades).finish()
    session.load(karate, posterior=posterior)
    drive(lambda: session.status[1] == "good")
    assert session.result is posterior and session.player.fitter.run is None


def test_without_a_truth_the_layout_comes_from_the_posterior(session, drive, karate):
    session.player.speed = math.inf
    session.load(replace(karate, truth=None))
    drive(lambda: ended(session)() and session.placer.still)
    positions, truth = session.arrangement.positions, karate.truth
    linked = np.linalg.norm(positions[truth.source] - positions[truth.target], axis=1)
    everyone = np.linalg.norm(positions[:, None] - positions, axis=2)
    assert linked.mean() < 0.6 * everyone.mean()


def test_the_status_says_so_while_a_kernel_compiles(session, drive):
    session.loading.start(lambda _: numba.njit(lambda x: x + 1)(1), lambda _: None)
    drive(lambda: "compiling" in session.status[0])
    drive(lambda: "compiling" not in session.status[0])
