"""Update a candidate that is in few events, from a table of moments and with no grid.

In the rate form, and in the step form where all masses are one, an event's message is linear in
one variable v: θ, or 1 − e^−θ. The messages' product is then a polynomial in v, and all else in
the belief depends on the exposure alone. So moments on the ladder of exposures give every
integral. Most candidates of a large network are of this kind, and this is five times as quick.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from explorer.inference.problem import Terms
from explorer.inference.propagation.bp_grid import slab_belief
from explorer.inference.propagation.messages import Messages, Update, cavity, deliver, reach_of
from explorer.models.exposure import rung
from explorer.models.reduced import Reduced
from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import WIDTH, add_up, exp, lane, load, log
from explorer.priors.slab import of_pair

MOST_EVENTS = 4
# Where the means of v^k, and of four quantities times v^k, begin in a row; and log Z.
_PLAIN, _WEIGHT, _SQUARE, _STRENGTH, _LOG_WEIGHT, _LOG_AREA = 0, 6, 11, 16, 21, 26
_STRETCH = 1.7

Polynomial = tuple[float, float, float, float, float]


class Moments(NamedTuple):
    table: np.ndarray  # a row of WIDTH for each rung; no rows if no candidate may use them
    unit: float  # of the ladder


@kernel
def tabulate(rungs: Terms, state: Messages, form: int) -> np.ndarray:
    """The moments of slab × e^(−exposure·θ), for pairs that are in no event."""
    table = np.zeros((len(rungs.data.exposure), WIDTH))
    for row in range(len(table)):
        belief, strength, weight, log_weight, log_slab, _, _, _ = slab_belief(
            rungs, state, row, _STRETCH
        )
        table[row, _LOG_AREA] = log_slab
        variable = reach_of(form, strength)
        for power in range(MOST_EVENTS + 1):
            table[row, _PLAIN + power] = add_up(belief)
            table[row, _WEIGHT + power] = add_up(belief * weight)
            table[row, _SQUARE + power] = add_up(belief * weight * weight)
            table[row, _STRENGTH + power] = add_up(belief * strength)
            table[row, _LOG_WEIGHT + power] = add_up(belief * log_weight)
            belief *= variable
        table[row, _PLAIN + MOST_EVENTS + 1] = add_up(belief)
    return table


@inner
def suits(data: Reduced, moments: Moments, pair: int) -> bool:
    first, last = data.entry_start[pair], data.entry_start[pair + 1]
    if last - first > MOST_EVENTS or not len(moments.table):
        return False
    events = 0
    for entry in range(first, last):
        events += data.count[data.event[entry]]
    return events <= MOST_EVENTS


@inner
def _times(c: Polynomial, rest: float, slope: float) -> Polynomial:
    """c × (rest + slope·v)"""
    return (
        rest * c[0],
        rest * c[1] + slope * c[0],
        rest * c[2] + slope * c[1],
        rest * c[3] + slope * c[2],
        rest * c[4] + slope * c[3],
    )


@inner
def _mean(row: Any, at: int, c: Polynomial) -> float:
    low = c[0] * lane(row, at) + c[1] * lane(row, at + 1) + c[2] * lane(row, at + 2)
    return low + (c[3] * lane(row, at + 3) + c[4] * lane(row, at + 4))


@inner
def update(terms: Terms, state: Messages, moments: Moments, pair: int, keep: float) -> Update:
    data, chance = terms.data, of_pair(terms.chance, pair)
    below, above = rung(data.exposure[pair], moments.unit)
    row = (1.0 - above) * load(moments.table, below) + above * load(moments.table, below + 1)
    log_scale = lane(row, _LOG_AREA) if chance == 1.0 else 0.0  # taken out against underflow
    on, off = chance * exp(lane(row, _LOG_AREA) - log_scale), 1.0 - chance
    first, last = data.entry_start[pair], data.entry_start[pair + 1]

    # An event's message does not depend on this pair's own, so each can be sent at once.
    whole, overlaps, score = (1.0, 0.0, 0.0, 0.0, 0.0), 1.0, 0.0
    for entry in range(first, last):
        event, others = data.event[entry], whole
        rest, gain = cavity(data.form, state.total[event], state.message[entry])
        slope = gain * data.mass[entry]
        for _ in range(data.count[event] - 1):
            others = _times(others, rest, slope)
        whole = _times(others, rest, slope)
        for later in range(entry + 1, last):
            theirs = cavity(data.form, state.total[data.event[later]], state.message[later])
            for _ in range(data.count[data.event[later]]):
                others = _times(others, theirs[0], theirs[1] * data.mass[later])
        area = on * _mean(row, _PLAIN, others) + off * others[0]
        message = data.mass[entry] * on * _mean(row, _PLAIN + 1, others) / area
        deliver(data, state, entry, rest, gain, message, keep)
        for _ in range(data.count[event]):
            overlaps *= rest + gain * message
        if len(data.mass_slope):
            score += data.count[event] * message / (rest + message) * data.mass_slope[entry]

    slab = _mean(row, _PLAIN, whole)
    area, scale = on * slab + off * whole[0], 1.0 / slab
    weight = _mean(row, _WEIGHT, whole) * scale
    return Update(
        on * slab / area,
        lane(row, _LOG_AREA) + log(slab / whole[0]),
        weight,
        math.sqrt(max(_mean(row, _SQUARE, whole) * scale - weight * weight, 0.0)),
        _mean(row, _STRENGTH, whole) * scale,
        _mean(row, _LOG_WEIGHT, whole) * scale,
        log_scale + log(area / overlaps),
        score,
    )
