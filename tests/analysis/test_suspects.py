import numpy as np
import pytest

from explorer.analysis.suspects import AXIS, Suspects, spread


def test_the_exact_posterior_is_the_formula():
    ann, bo = np.meshgrid(AXIS, AXIS, indexing="ij")
    both, alone = 1 - np.exp(-ann - bo), 1 - np.exp(-ann)
    density = both**14 * (1 - both) ** 6 * alone**5 * (1 - alone) ** 5
    density *= np.exp(-(ann**2 + bo**2) / 2)
    exact = Suspects(together=20, alone=10).exact
    assert exact / exact.sum() == pytest.approx(density / density.sum(), rel=1e-6)


@pytest.mark.parametrize(("copies", "step"), [(1, 0.4), (3, 0.2)])
def test_the_walk_samples_it(copies, step):
    suspects = Suspects(together=20, alone=10)
    places = suspects.walk(step, 20_000, copies).places
    for k, marginal in enumerate((suspects.exact.sum(axis=1), suspects.exact.sum(axis=0))):
        assert places[:, k].mean() == pytest.approx(np.average(AXIS, weights=marginal), abs=0.04)
        assert places[:, k].std() == pytest.approx(spread(marginal), rel=0.1)


def test_a_rejected_step_stays_and_an_accepted_one_moves():
    places, proposals, accepted = Suspects(100).walk(0.2, 200)
    assert 0 < accepted.sum() < 200
    assert np.array_equal(places[1:], np.where(accepted[:, None], proposals, places[:-1]))


def test_the_engine_finds_the_peak_of_the_exact_posterior():
    suspects = Suspects(together=100, alone=40)
    peak = AXIS[list(np.unravel_index(suspects.exact.argmax(), suspects.exact.shape))]
    assert suspects.mode == pytest.approx(peak, abs=0.015)
