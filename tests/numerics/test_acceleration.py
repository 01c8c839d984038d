import numpy as np
import pytest

from explorer.numerics.acceleration import Anderson, Overrelaxation

GOAL = np.array([1.0, -0.5])


def test_anderson_follows_a_ridge_that_the_plain_iteration_crawls_along():
    rates = np.array([[0.26, -0.24], [-0.24, 0.26]])  # 0.5 across the ridge, and 0.02 along it
    x, mixer = np.zeros(2), Anderson()
    for _ in range(15):
        x = x + mixer.propose(x, rates @ (GOAL - x))
        mixer.take()
    assert x == pytest.approx(GOAL, abs=1e-3)


def test_long_strides_fade_to_the_plain_step():
    strides, step, moves = Overrelaxation(1), np.array([0.001]), []
    for _ in range(80):
        moves.append(strides.propose(step)[0])
        strides.take()
    assert (moves[20], moves[-1]) == pytest.approx((0.03, 0.001))
