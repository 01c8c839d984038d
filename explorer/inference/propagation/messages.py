"""The messages of belief propagation between candidates and events.

Both forms of the likelihood are linear in one function of each parent's strength, its *reach*:
1 − e^(−mass·θ) in the step form and mass·θ in the rate form. So an entry's message to its event is
one number, the mean reach under the cavity, and the event's message back is rest + gain·reach:

    step:  gain = e^−ε Π (1 − message) over the other parents,   rest = 1 − gain
    rate:  gain = 1,   rest = ε + Σ message over the other parents

Each event keeps that product or sum over all its parents as its `total`.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from explorer.models.reduced import STEP, Reduced
from explorer.numerics.jit import inner
from explorer.numerics.lanes import exp, log, saturate

LEAST_REST = 1e-30  # a lone parent's message is zero at the spike, and is divided by
_MOST_REACH = 1.0 - 1e-9


class Messages(NamedTuple):
    """What determines every belief."""

    message: np.ndarray  # by entry
    total: np.ndarray  # by event
    low: np.ndarray  # each candidate's window of √θ; empty where high is zero
    high: np.ndarray


class Update(NamedTuple):
    """What updating one candidate yields. Means are given that the edge exists."""

    exists: float
    log_ratio: float  # of the likelihoods, slab against spike
    weight: float
    weight_sd: float
    strength: float
    log_weight: float
    log_evidence: float  # log Z_pair − Σ log Z_entry
    scale_score: float


@inner
def cavity(form: int, total: float, message: float) -> tuple[float, float]:
    """An event's (rest, gain) for one of its parents."""
    if form == STEP:
        gain = min(total / (1.0 - message), 1.0)
        return max(1.0 - gain, LEAST_REST), gain
    return max(total - message, LEAST_REST), 1.0


@inner
def reach_of(form: int, dose: Any) -> Any:
    return saturate(dose) if form == STEP else dose


@inner
def deliver(
    data: Reduced, state: Messages, entry: int, rest: float, gain: float, new: float, keep: float
) -> None:
    """Replace an entry's message, keeping a share of the old one, and mend its event's total."""
    message = keep * state.message[entry] + (1.0 - keep) * new
    if data.form == STEP:
        message = min(message, _MOST_REACH)
        state.total[data.event[entry]] = gain * (1.0 - message)
    else:
        state.total[data.event[entry]] = rest + message
    state.message[entry] = message


@inner
def gather(data: Reduced, state: Messages, target: int, background: float) -> None:
    """Recompute a target's totals, for a new background and against rounding drift."""
    alone = math.exp(-background) if data.form == STEP else background
    for event in range(data.event_start[target], data.event_start[target + 1]):
        state.total[event] = alone
    first, last = data.pair_start[target], data.pair_start[target + 1]
    for entry in range(data.entry_start[first], data.entry_start[last]):
        if data.form == STEP:
            state.total[data.event[entry]] *= 1.0 - state.message[entry]
        else:
            state.total[data.event[entry]] += state.message[entry]


@inner
def weigh(chance: float, log_slab: float, log_spike: float) -> tuple[float, float, float]:
    """The probabilities that the edge exists and that it does not, and log Z of the pair."""
    if chance >= 1.0:
        return 1.0, 0.0, log_slab
    if chance <= 0.0:
        return 0.0, 1.0, log_spike
    lesser = exp(-abs(log_slab - log_spike))
    on = chance * (1.0 if log_slab > log_spike else lesser)
    off = (1.0 - chance) * (lesser if log_slab > log_spike else 1.0)
    return on / (on + off), off / (on + off), max(log_slab, log_spike) + log(on + off)
