"""Update any candidate, by holding its belief on a quadrature grid."""

import math
from typing import Any

from explorer.inference.problem import Terms
from explorer.inference.propagation import quadrature
from explorer.inference.propagation.messages import (
    Messages,
    Update,
    cavity,
    deliver,
    reach_of,
    weigh,
)
from explorer.models.reduced import STEP
from explorer.numerics.jit import inner
from explorer.numerics.lanes import WIDTH, add_up, exp, fill, lane, largest, log
from explorer.priors.slab import log_density, of_pair, to_weight

_MOST_WINDOWS = 60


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
            reach = reach_of(data.form, mass * strength)
        event = data.event[entry]
        rest, gain = cavity(data.form, state.total[event], state.message[entry])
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
def slab_belief(terms: Terms, state: Messages, pair: int, stretch: float) -> tuple:
    """A candidate's belief given that the edge exists, on a window that suits it.

    Returns the belief, θ, the weight and its log as lanes; log Z of the slab and of the spike;
    and the window. A `stretch` above one then widens the window upwards, for high moments.
    """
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
        better = quadrature.follow(low, high, mean, math.sqrt(add_up(belief * gap * gap)))
        if windows == _MOST_WINDOWS or (better[0] == low and better[1] == high):
            if stretch == 1.0:
                log_slab = peak + log(area * (high - low))
                return belief, strength, weight, log_weight, log_slab, log_spike, low, high
            better, stretch, windows = (low, mean + stretch * (high - mean)), 1.0, _MOST_WINDOWS - 1
        low, high = better
        windows += 1


@inner
def update(terms: Terms, state: Messages, pair: int, keep: float) -> Update:
    data = terms.data
    belief, strength, weight, log_weight, log_slab, log_spike, low, high = slab_belief(
        terms, state, pair, 1.0
    )
    state.low[pair], state.high[pair] = low, high
    on, off, evidence = weigh(of_pair(terms.chance, pair), log_slab, log_spike)
    whole = on * belief + off * quadrature.spike_lane()

    score, product = 0.0, 1.0
    mass, reach = _weight_mass(terms), weight
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        if data.mass[entry] != mass:
            mass = data.mass[entry]
            reach = reach_of(data.form, mass * strength)
        event = data.event[entry]
        rest, gain = cavity(data.form, state.total[event], state.message[entry])
        without = whole / (rest + gain * reach)
        share, area, count = add_up(without * reach), add_up(without), data.count[event]
        deliver(data, state, entry, rest, gain, share / area, keep)
        if count == 1 and 1e-200 < product < 1e200:  # the area is 1 / Z_entry
            product *= area
        else:
            evidence, product = evidence + count * log(area) + log(product), 1.0
        if len(data.mass_slope):
            if data.form == STEP:
                share = gain * mass * add_up(without * strength * (1.0 - reach))
            score += count * share * data.mass_slope[entry]

    mean = add_up(belief * weight)
    gap = weight - mean
    sd = math.sqrt(add_up(belief * gap * gap))
    means = add_up(belief * strength), add_up(belief * log_weight)
    return Update(on, log_slab - log_spike, mean, sd, *means, evidence + log(product), score)
