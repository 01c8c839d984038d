"""Reparametrised gradients of the ELBO, from 32 draws of every strength at once.

A truncated Gaussian is fixed by its mean and its `spread`, sd / mean, which runs from 0 (a narrow
Gaussian) to 1 (an exponential). The draw at level u is θ = mean·(1 + offset(spread, u)), and the
offsets are tabulated, so a draw and both its derivatives cost two rows of a table.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from explorer.inference.climbing.ascent import Climb, move_intercept
from explorer.inference.climbing.links import derivatives, log_term
from explorer.inference.climbing.mean_field import Factors, aim, divergence, move
from explorer.inference.climbing.truncated import standard_quantiles
from explorer.inference.problem import Terms
from explorer.models.reduced import Reduced
from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import WIDTH, add_up, fill, load, store

PATTERNS = 256  # and as many levels
_CELLS = 32  # of spread


class Noise(NamedTuple):
    offsets: np.ndarray  # `offset_table()`
    pattern: np.ndarray  # uint8 by candidate, drawn afresh for each sweep


@cache
def offset_table() -> np.ndarray:
    """The offsets as [pattern and knot of spread, lane].

    A pattern holds one level from each 32nd of the distribution, which takes most of the noise
    out. Over the patterns each lane meets each level once, so pairs' draws are independent.
    """
    rng, depth = np.random.default_rng(0), PATTERNS // WIDTH
    squares, within = [], rng.permutation(WIDTH)
    for square in range(depth):
        latin = np.add.outer(np.arange(WIDTH), rng.permutation(WIDTH)) % WIDTH
        stratum = rng.permutation(WIDTH)[latin]
        squares.append(stratum * depth + (within[stratum] + square) % depth)

    grid = np.sinh(np.linspace(4.5, -7.0, 2000))
    q = Factors.of(grid, np.ones_like(grid))
    centres = np.interp(np.arange(1, _CELLS + 1) / _CELLS, q.sd / q.mean, grid)
    draws = standard_quantiles(centres, (np.arange(PATTERNS) + 0.5) / PATTERNS)
    offsets = np.pad(draws / draws.mean(axis=1, keepdims=True) - 1, ((1, 0), (0, 0)))
    return np.ascontiguousarray(offsets[:, np.concatenate(squares)].swapaxes(0, 1)).reshape(
        -1, WIDTH
    )


@inner
def _offsets(noise: Noise, q: Factors, pair: int) -> tuple[Any, Any]:
    """A pair's draws as θ / mean − 1, and their derivatives by its spread."""
    place = min(q.sd[pair] / q.mean[pair], 1.0) * _CELLS
    cell = min(int(place), _CELLS - 1) if place > 0.0 else 0
    row = np.int64(noise.pattern[pair]) * (_CELLS + 1) + cell
    low = load(noise.offsets, row)
    rise = load(noise.offsets, row + 1) - low
    return low + (place - cell) * rise, rise * _CELLS


@inner
def _in_batch(climb: Climb, event: int) -> bool:
    return climb.hits[event] + climb.misses[event] > 0.0


@inner
def _add(
    data: Reduced, climb: Climb, totals: np.ndarray, first: int, pair: int, strength: Any
) -> None:
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        if _in_batch(climb, data.event[entry]):
            row = data.event[entry] - first
            store(totals, row, load(totals, row) + data.mass[entry] * strength)


@inner
def _tally(
    terms: Terms, climb: Climb, q: Factors, noise: Noise, totals: np.ndarray, target: int
) -> None:
    """Draw the totals of a target's events, and estimate its part of the ELBO from them."""
    data, first = terms.data, terms.data.event_start[target]
    for event in range(first, data.event_start[target + 1]):
        store(totals, event - first, fill(terms.background[target]))
    exposed, kl, logs = 0.0, 0.0, fill(0.0)
    for pair in range(data.pair_start[target], data.pair_start[target + 1]):
        if climb.allowed[pair]:
            draws = q.mean[pair] * (1.0 + _offsets(noise, q, pair)[0])
            _add(data, climb, totals, first, pair, draws)
            exposed += data.exposure[pair] * q.mean[pair]
            kl += divergence(terms.slab, q, pair)
    for event in range(first, data.event_start[target + 1]):
        if _in_batch(climb, event):
            total = load(totals, event - first)
            logs += log_term(data.form, climb.hits[event], climb.misses[event], total)
    climb.likelihood[target], climb.penalty[target] = add_up(logs) / WIDTH - exposed, kl


@inner
def _update(
    data: Reduced,
    climb: Climb,
    q: Factors,
    noise: Noise,
    totals: np.ndarray,
    first: int,
    pair: int,
    step: float,
) -> None:
    force = fill(0.0)  # d events' terms / dθ at each draw
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        event = data.event[entry]
        if _in_batch(climb, event):
            total = load(totals, event - first)
            slopes = derivatives(data.form, climb.hits[event], climb.misses[event], total)[0]
            force += data.mass[entry] * slopes
    mean = q.mean[pair]
    offset, by_spread = _offsets(noise, q, pair)
    by_mean = 1.0 + offset
    # The natural gradient is the quadratic whose two gradients, on the same draws, equal these.
    gradient = add_up(by_mean * force), add_up(by_spread * force)
    a, b = add_up(by_mean), add_up(by_mean * offset)
    c, d = add_up(by_spread), add_up(by_spread * offset)
    slope = (d * gradient[0] - b * gradient[1]) / (a * d - b * c)
    curvature = (c * gradient[0] - a * gradient[1]) / ((a * d - b * c) * mean)
    if curvature < -climb.precision[pair]:  # noise: no factor has a negative precision
        curvature = -climb.precision[pair]
        slope = (gradient[0] + curvature * mean * b) / a
    shift, precision = aim(climb, q, pair, slope, curvature)
    move(data.form, q, pair, shift, precision, step)
    draws = q.mean[pair] * (1.0 + _offsets(noise, q, pair)[0])
    _add(data, climb, totals, first, pair, draws - mean * by_mean)


@kernel
def sweep(
    terms: Terms,
    climb: Climb,
    q: Factors,
    noise: Noise,
    information: np.ndarray,
    step: float,
    targets: np.ndarray,
) -> None:
    """Tally the targets' ELBO, and then update their candidates in turn and their intercepts.

    `information` is a running mean of each intercept's curvature. A batch's own would bias the
    step, since it is large just when the batch's slope is.
    """
    data, most = terms.data, 0
    for target in targets:
        most = max(most, data.event_start[target + 1] - data.event_start[target])
    totals = np.empty((most, WIDTH))
    for target in targets:
        first = data.event_start[target]
        _tally(terms, climb, q, noise, totals, target)
        for pair in range(data.pair_start[target], data.pair_start[target + 1]):
            if climb.allowed[pair]:
                _update(data, climb, q, noise, totals, first, pair, step)
        if len(climb.usual_intercept):
            slope = curvature = 0.0
            for event in range(first, data.event_start[target + 1]):
                if _in_batch(climb, event):
                    total = load(totals, event - first)
                    both = derivatives(data.form, climb.hits[event], climb.misses[event], total)
                    slope += add_up(both[0]) / WIDTH
                    curvature += add_up(both[1]) / WIDTH
            move_intercept(terms, climb, target, slope, information[target], step)
            information[target] += step * (curvature - information[target])
