import numba
import numpy as np
import pytest

from explorer.numerics import lanes


@numba.njit
def evaluate(rows):
    out = np.empty((len(rows), lanes.WIDTH, 6))
    for row in range(len(rows)):
        x = lanes.load(rows, row)
        wide = lanes.exp(0.0 - x), lanes.saturate(x), lanes.log(x)
        for k in range(lanes.WIDTH):
            for f in range(3):
                out[row, k, f] = lanes.lane(wide[f], k)
            out[row, k, 3] = lanes.saturate(rows[row, k])
            out[row, k, 4], out[row, k, 5] = lanes.add_up(x), lanes.largest(x)
    return out


def test_lanes_agree_with_numpy():
    x = np.random.default_rng(0).permutation(np.geomspace(1e-200, 600, 200 * lanes.WIDTH))
    x = np.concatenate([x, np.linspace(0.01, 50, 20 * lanes.WIDTH)]).reshape(-1, lanes.WIDTH)
    across = np.ones_like(x)
    expected = np.exp(-x), -np.expm1(-x), np.log(x), -np.expm1(-x)
    expected += across * x.sum(axis=1)[:, None], across * x.max(axis=1)[:, None]
    assert evaluate(x) == pytest.approx(np.stack(expected, axis=2), rel=2e-12, abs=0)
