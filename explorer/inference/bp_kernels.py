"""Belief propagation between candidates and events.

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

from explorer.inference import quadrature
from explorer.inference.problem import Terms
from explorer.models.reduced import STEP, Reduced
from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import WIDTH, add_up, exp, fill, lane, largest, log, saturate
from explorer.priors.slab import log_density, of_pair, to_weight

_LEAST_REST = 1e-30  # a lone parent's message is zero at the spike, and is divided by
_MOST_REACH = 1.0 - 1e-9
_MOST_WINDOWS = 60
_LOG_RATIO_LIMIT = 600.0


class Messages(NamedTuple):
    """What determines every belief."""

    message: np.ndarray  # by entry
    total: np.ndarray  # by event
    low: np.ndarray  # each candidate's window of √θ; empty where high is zero
    high: np.ndarray


class Beliefs(NamedTuple):
    """By candidate, as of its last update. Means are given that the edge exists."""

    exists: np.ndarray
    log_ratio: np.ndarray  # of the likelihoods, slab against spike
    weight: np.ndarray
    weight_sd: np.ndarray
    strength: np.ndarray
    log_weight: np.ndarray


class Tallies(NamedTuple):
    """By target, as of its last sweep."""

    change: np.ndarray  # the largest move of a probability, or of a mean in tens of its sd
    log_evidence: np.ndarray
    unexplained: np.ndarray  # the expected number of events that the background caused
    transmissions: np.ndarray  # the expected number that parents caused
    scale_score: np.ndarray  # the events' part of d log evidence / d log delay scale


@inner
def _cavity(form: int, total: float, message: float) -> tuple[float, float]:
    """An event's (rest, gain) for one of its parents."""
    if form == STEP:
        gain = min(total / (1.0 - message), 1.0)
        return max(1.0 - gain, _LEAST_REST), gain
    return max(total - message, _LEAST_REST), 1.0


@inner
def _reach(form: int, dose: Any) -> Any:
    return saturate(dose) if form == STEP else dose


@inner
def _weight_mass(terms: Terms) -> float:
    """The mass at which the reach is the weight itself; −1 if there is none."""
    return 1.0 if (terms.data.form == STEP) == terms.slab.bounded else -1.0


@inner
def _likelihood(
    terms: Terms, state: Messages, pair: int, strength: Any, weight: Any
) -> tuple[Any, Any]:
    """e^(−exposure·θ) times the events' messages, as e^logs × product."""
    data = terms.data
    logs, product = (0.0 - data.exposure[pair]) * strength, fill(1.0)
    mass, reach = _weight_mass(terms), weight
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        if data.mass[entry] != mass:
            mass = data.mass[entry]
            reach = _reach(data.form, mass * strength)
        event = data.event[entry]
        rest, gain = _cavity(data.form, state.total[event], state.message[entry])
        factor, count = rest + gain * reach, data.count[event]
        if count > 3:
            logs += count * log(factor)
            continue
        product *= factor
        if count > 1:
            product *= factor if count == 2 else factor * factor
        if lane(product, 0) < 1e-140 or lane(product, WIDTH - 1) > 1e60:  # its two extremes
            logs += log(product)
            product = fill(1.0)
    return logs, product


@inner
def _belief(terms: Terms, state: Messages, pair: int) -> tuple:
    """A candidate's slab belief on a window that suits it, and log Z of its slab and its spike."""
    data, slab = terms.data, terms.slab
    low, high = state.low[pair], state.high[pair]
    if high == 0.0:
        entries = data.entry_start[pair + 1] - data.entry_start[pair]
        high = math.sqrt((14.0 + entries) / (data.exposure[pair] + 2.0 / slab.centre))
    windows = 1
    while True:
        root = quadrature.roots(low, high)
        strength = root * root
        weight = to_weight(slab, strength)
        log_weight = log(weight)
        logs, product = _likelihood(terms, state, pair, strength, weight)
        log_spike = lane(logs, 0) + log(lane(product, 0))
        logs += log_density(slab, pair, strength, weight, log_weight) + quadrature.log_weights()
        peak = largest(logs)
        belief = exp(logs - peak) * product * root
        area = add_up(belief)
        belief *= 1.0 / area
        mean = add_up(belief * root)
        gap = root - mean
        sd = math.sqrt(add_up(belief * gap * gap))
        better = quadrature.follow(low, high, mean, sd)
        if (better[0] == low and better[1] == high) or windows == _MOST_WINDOWS:
            log_slab = peak + log(area * (high - low))
            return belief, strength, weight, log_weight, log_slab, log_spike, low, high, mean, sd
        low, high = better
        windows += 1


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


@inner
def _send(
    terms: Terms, state: Messages, pair: int, belief: Any, strength: Any, weight: Any, keep: float
) -> float:
    """Update a candidate's messages and its events' totals; return its part of the scale score."""
    data, score = terms.data, 0.0
    mass, reach = _weight_mass(terms), weight
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        if data.mass[entry] != mass:
            mass = data.mass[entry]
            reach = _reach(data.form, mass * strength)
        event, old = data.event[entry], state.message[entry]
        rest, gain = _cavity(data.form, state.total[event], old)
        cavity = belief / (rest + gain * reach)
        share = add_up(cavity * reach)
        message = keep * old + (1.0 - keep) * share / add_up(cavity)
        if data.form == STEP:
            message = min(message, _MOST_REACH)
            state.total[event] = gain * (1.0 - message)
        else:
            state.total[event] = rest + message
        state.message[entry] = message
        if len(data.mass_slope):
            if data.form == STEP:
                share = gain * mass * add_up(cavity * strength * (1.0 - reach))
            score += data.count[event] * share * data.mass_slope[entry]
    return score


@inner
def _gather(data: Reduced, state: Messages, target: int, background: float) -> None:
    """Recompute a target's totals, for a new background and against rounding drift."""
    for event in range(data.event_start[target], data.event_start[target + 1]):
        state.total[event] = math.exp(-background) if data.form == STEP else background
    first, last = data.pair_start[target], data.pair_start[target + 1]
    for entry in range(data.entry_start[first], data.entry_start[last]):
        if data.form == STEP:
            state.total[data.event[entry]] *= 1.0 - state.message[entry]
        else:
            state.total[data.event[entry]] += state.message[entry]


@kernel
def sweep(
    terms: Terms,
    state: Messages,
    beliefs: Beliefs,
    tallies: Tallies,
    parents: np.ndarray,
    damping: np.ndarray,
    targets: np.ndarray,
) -> None:
    """Update each candidate of the targets once, in order.

    The log evidence is Bethe's: Σ log Z_pair + Σ (1 − parents) log Z_event − at_risk·ε.
    """
    data = terms.data
    for target in targets:
        background = terms.background[target]
        _gather(data, state, target, background)
        change = score = 0.0
        evidence = -data.at_risk[target] * background
        for pair in range(data.pair_start[target], data.pair_start[target + 1]):
            belief, strength, weight, log_weight, log_slab, log_spike, low, high, mean, sd = (
                _belief(terms, state, pair)
            )
            on, off, log_pair = weigh(of_pair(terms.chance, pair), log_slab, log_spike)
            whole = on * belief + off * quadrature.spike_lane()
            score += _send(terms, state, pair, whole, strength, weight, damping[target])
            evidence += log_pair

            mean_strength, mean_weight = mean * mean + sd * sd, add_up(belief * weight)
            shift = on * abs(mean_strength - beliefs.strength[pair]) / (20.0 * mean * sd + 1e-300)
            change = max(change, abs(on - beliefs.exists[pair]), min(shift, 1.0))
            gap = weight - mean_weight
            state.low[pair], state.high[pair] = low, high
            beliefs.exists[pair], beliefs.strength[pair] = on, mean_strength
            beliefs.log_ratio[pair] = min(
                max(log_slab - log_spike, -_LOG_RATIO_LIMIT), _LOG_RATIO_LIMIT
            )
            beliefs.weight[pair] = mean_weight
            beliefs.weight_sd[pair] = math.sqrt(add_up(belief * gap * gap))
            beliefs.log_weight[pair] = add_up(belief * log_weight)

        unexplained = events = 0.0
        for event in range(data.event_start[target], data.event_start[target + 1]):
            total, count = state.total[event], data.count[event]
            chance = max(1.0 - total if data.form == STEP else total, _LEAST_REST)
            evidence += count * (1 - parents[event]) * log(chance)
            unexplained += (
                count * (saturate(background) if data.form == STEP else background) / chance
            )
            events += count
        tallies.change[target], tallies.log_evidence[target] = change, evidence
        tallies.unexplained[target], tallies.scale_score[target] = unexplained, score
        tallies.transmissions[target] = max(events - unexplained, 0.0)


@kernel
def seed_messages(terms: Terms, state: Messages, strength: np.ndarray) -> None:
    """Set the messages as if each candidate had exactly the given strength."""
    data = terms.data
    for target in range(len(data.at_risk)):
        for pair in range(data.pair_start[target], data.pair_start[target + 1]):
            for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
                dose = data.mass[entry] * strength[pair]
                state.message[entry] = dose / (1.0 + dose) if data.form == STEP else dose
        _gather(data, state, target, terms.background[target])


@kernel
def distribution(
    terms: Terms,
    state: Messages,
    pairs: np.ndarray,
    points: np.ndarray,
    inverse: bool,
    out: np.ndarray,
) -> None:
    """Each pair's cdf at some strengths or, if `inverse`, its quantiles at some levels."""
    for row, pair in enumerate(pairs):
        belief, _, _, _, _, _, low, high, _, _ = _belief(terms, state, pair)
        for k, point in enumerate(points):
            if inverse:
                out[row, k] = (low + (high - low) * quadrature.position_of(belief, point)) ** 2
            else:
                out[row, k] = quadrature.cumulative(belief, (math.sqrt(point) - low) / (high - low))


@kernel
def log_likelihood(terms: Terms, state: Messages, pair: int, strengths: np.ndarray) -> np.ndarray:
    """The log of e^(−exposure·θ) times a candidate's messages, at any strengths."""
    data = terms.data
    values = -data.exposure[pair] * strengths
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        event = data.event[entry]
        rest, gain = _cavity(data.form, state.total[event], state.message[entry])
        for k, strength in enumerate(strengths):
            factor = rest + gain * _reach(data.form, data.mass[entry] * strength)
            values[k] += data.count[event] * log(factor)
    return values
