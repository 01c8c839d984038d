"""Each model's likelihood as a plain loop over its definition."""

import numpy as np


def passed(shape, scale, delay):
    """K: the integral of the delay kernel."""
    delay = max(delay, 0.0)
    if shape == "exponential":
        return 1 - np.exp(-delay / scale)
    if shape == "rayleigh":
        return 1 - np.exp(-(delay**2) / (2 * scale**2))
    return delay


def kernel(shape, scale, delay):
    if shape == "exponential":
        return np.exp(-delay / scale) / scale
    if shape == "rayleigh":
        return delay / scale**2 * np.exp(-(delay**2) / (2 * scale**2))
    return 1.0


def log_likelihood(cascades, target, theta, background, shape, scale=1.0, step=0.0):
    """Of what happened to one node in cascades with ends. `theta[i]` is θ from node i, and may
    be an array. `shape` is ic, logistic, si, exponential or rayleigh.
    """
    total = 0.0
    for c, end in enumerate(cascades.ends):
        events = slice(cascades.start[c], cascades.start[c + 1])
        times = dict(zip(cascades.node[events].tolist(), cascades.time[events], strict=True))
        begin, own = min(times.values()), times.pop(target, np.inf)
        if own == begin:
            continue
        if step:
            for now in np.arange(begin + step, min(own, end) + step / 2, step):
                chance = _chance(times, now, theta, background, shape, scale, step)
                with np.errstate(divide="ignore"):
                    total = total + np.log(chance if np.isclose(now, own) else 1 - chance)
            continue
        stop = min(own, end)
        total = total - background * (stop - begin)
        total = total - sum(theta[i] * passed(shape, scale, stop - t) for i, t in times.items())
        if own <= end:
            hazard = sum(
                theta[i] * kernel(shape, scale, own - t) for i, t in times.items() if t < own
            )
            with np.errstate(divide="ignore"):
                total = total + np.log(background + hazard)
    return total


def _chance(times, now, theta, background, shape, scale, step):
    if shape in ("ic", "logistic"):
        z = background + sum(theta[i] for i, t in times.items() if np.isclose(t, now - step))
        return 1 - np.exp(-z) if shape == "ic" else 1 / (1 + np.exp(-z))
    z = background + sum(
        theta[i] * (passed(shape, scale, now - t) - passed(shape, scale, now - t - step))
        for i, t in times.items()
    )
    return 1 - np.exp(-z)
