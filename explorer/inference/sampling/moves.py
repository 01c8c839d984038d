"""Metropolis-Hastings moves on one chain, against cached event totals.

A move is told the prior's log-odds of the edges that it may switch, so the same moves serve
independent pairs and priors with structure.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.inference.problem import Terms
from explorer.inference.sampling import proposal as proposals
from explorer.inference.sampling.proposal import Proposal
from explorer.models.reduced import LOGISTIC, STEP, Reduced
from explorer.numerics.jit import inner
from explorer.numerics.lanes import exp, log, saturate
from explorer.priors.slab import log_density, to_weight

UPDATE, FLIP, SWAP = 0, 1, 2
_LEAST_TERM = 1e-100  # stands for an event without a cause, whose probability is zero


class Chain(NamedTuple):
    strength: np.ndarray  # by candidate, and so are the next four
    weight: np.ndarray
    level: np.ndarray  # log slab − exposure·θ; zero at the spike
    offered: np.ndarray  # the informed proposal's density at θ
    step: np.ndarray  # of the random walk
    total: np.ndarray  # z by event
    term: np.ndarray  # by event: e^g(z) for one copy; in the logistic form, the whole log term
    trial: np.ndarray  # [event, (total, term)] of the move being weighed
    moves: np.ndarray  # [kind of move, (tried, accepted)]


class Rivals(NamedTuple):
    """Whom a swap may choose."""

    pairs: np.ndarray  # the candidates that start a swap in each sweep
    start: np.ndarray  # event e has the parents parent[start[e]:start[e + 1]]
    parent: np.ndarray


@inner
def term_at(data: Reduced, event: int, total: float) -> float:
    if data.form == LOGISTIC:
        softplus = max(total, 0.0) + log(1.0 + exp(-abs(total)))
        return data.count[event] * total - (data.count[event] + data.misses[event]) * softplus
    return max(saturate(total) if data.form == STEP else total, _LEAST_TERM)


@inner
def level_at(terms: Terms, pair: int, strength: float) -> tuple[float, float]:
    """A strength's weight and level."""
    if strength == 0.0:
        return 0.0, 0.0
    weight = to_weight(terms.slab, strength)
    log_weight = log(weight) if terms.slab.power else 0.0
    level = log_density(terms.slab, pair, strength, weight, log_weight)
    return weight, level - terms.data.exposure[pair] * strength


@inner
def try_event(
    data: Reduced, chain: Chain, event: int, shift: float, logs: float, product: float
) -> tuple[float, float]:
    """Multiply a likelihood ratio, held as e^logs × product, by that of one shifted total."""
    total = chain.total[event] + shift
    term = term_at(data, event, total)
    chain.trial[event, 0], chain.trial[event, 1] = total, term
    if data.form == LOGISTIC:
        return logs + term - chain.term[event], product
    if data.count[event] > 1:
        return logs + data.count[event] * log(term / chain.term[event]), product
    product *= term / chain.term[event]
    if 1e-100 < product < 1e100:
        return logs, product
    return logs + log(product), 1.0


@inner
def keep_shift(data: Reduced, chain: Chain, pair: int) -> None:
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        event = data.event[entry]
        chain.total[event], chain.term[event] = chain.trial[event, 0], chain.trial[event, 1]


@inner
def switch(log_odds: float, old: float, new: float) -> float:
    """The change in the log prior from the edge appearing or vanishing."""
    if (new > 0.0) == (old > 0.0):
        return 0.0
    return log_odds if new > 0.0 else -log_odds


@inner
def metropolis(
    terms: Terms,
    chain: Chain,
    kind: int,
    pair: int,
    strength: float,
    log_odds: float,
    hastings: float,
    rng: np.random.Generator,
) -> bool:
    """Accept or reject a new strength; `hastings` is q(old | new) / q(new | old)."""
    data, old = terms.data, chain.strength[pair]
    weight, level = level_at(terms, pair, strength)
    logs, product = level - chain.level[pair] + switch(log_odds, old, strength), 1.0
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        shift = data.mass[entry] * (strength - old)
        logs, product = try_event(data, chain, data.event[entry], shift, logs, product)
    chain.moves[kind, 0] += 1
    if not rng.random() < exp(logs) * product * hastings:
        return False
    chain.moves[kind, 1] += 1
    chain.strength[pair], chain.weight[pair], chain.level[pair] = strength, weight, level
    keep_shift(data, chain, pair)
    return True


@inner
def informed_update(
    terms: Terms,
    proposal: Proposal,
    chain: Chain,
    pair: int,
    log_odds: float,
    rng: np.random.Generator,
) -> None:
    """Propose from the pair's approximate marginal, whatever its present value."""
    uniform, offer = rng.random(), proposal.offer[pair]
    if uniform < offer:
        strength, offered = proposals.draw(proposal, pair, uniform / offer)
    elif chain.strength[pair] == 0.0:
        return
    else:
        strength, offered = 0.0, 1.0 - offer
    if metropolis(
        terms, chain, UPDATE, pair, strength, log_odds, chain.offered[pair] / offered, rng
    ):
        chain.offered[pair] = offered


@inner
def walk_update(
    terms: Terms,
    chain: Chain,
    pair: int,
    log_odds: float,
    tuning: float,
    rng: np.random.Generator,
) -> None:
    """The textbook step, reflected at zero; then, under a spike, a birth or a death."""
    for kind in (UPDATE, FLIP):
        old, hastings = chain.strength[pair], 1.0
        if kind == UPDATE:
            if old == 0.0:
                continue
            strength = abs(old + chain.step[pair] * rng.standard_normal())
        elif math.isinf(log_odds) or rng.random() < 0.25:  # or a free edge would just alternate
            continue
        else:
            mean = 1.0 / (1.0 / terms.slab.centre + 0.5 * terms.data.exposure[pair])
            strength = -mean * log(1.0 - rng.random()) if old == 0.0 else 0.0
            hastings = mean * exp(strength / mean) if old == 0.0 else exp(-old / mean) / mean
        accepted = metropolis(terms, chain, kind, pair, strength, log_odds, hastings, rng)
        if kind == UPDATE and tuning:
            chain.step[pair] *= exp(tuning * (accepted - 0.44))


@inner
def choose_rival(data: Reduced, rivals: Rivals, pair: int, rng: np.random.Generator) -> int:
    """A parent of one of the pair's events. The state plays no part, so a swap is symmetric."""
    entries = data.entry_start[pair + 1] - data.entry_start[pair]
    event = data.event[data.entry_start[pair] + int(rng.random() * entries)]
    parents = rivals.start[event + 1] - rivals.start[event]
    return rivals.parent[rivals.start[event] + int(rng.random() * parents)]


@inner
def swap(
    terms: Terms,
    proposal: Proposal,
    chain: Chain,
    pair: int,
    rival: int,
    log_prior_ratio: float,
    rng: np.random.Generator,
) -> bool:
    """Exchange two parents' strengths, given the change in the prior of which edges exist.

    It crosses in one move the valley between "a explains these events" and "b does".
    """
    data = terms.data
    if chain.strength[pair] > chain.strength[rival]:
        pair, rival = rival, pair
    weak, strong = chain.strength[pair], chain.strength[rival]
    raised, lowered = level_at(terms, pair, strong), level_at(terms, rival, weak)
    logs = log_prior_ratio + raised[1] + lowered[1] - chain.level[pair] - chain.level[rival]
    # Both lists of events are sorted, so a merge meets each event once.
    first, last = data.entry_start[pair], data.entry_start[pair + 1]
    second, end = data.entry_start[rival], data.entry_start[rival + 1]
    product = 1.0
    while first < last or second < end:
        ours = data.event[first] if first < last else len(data.count)
        theirs = data.event[second] if second < end else len(data.count)
        event, mass = min(ours, theirs), 0.0
        if ours == event:
            mass, first = data.mass[first], first + 1
        if theirs == event:
            mass, second = mass - data.mass[second], second + 1
        logs, product = try_event(data, chain, event, mass * (strong - weak), logs, product)
    chain.moves[SWAP, 0] += 1
    if not rng.random() < exp(logs) * product:
        return False
    chain.moves[SWAP, 1] += 1
    for moved, strength, (weight, level) in ((pair, strong, raised), (rival, weak, lowered)):
        chain.strength[moved], chain.weight[moved], chain.level[moved] = strength, weight, level
        chain.offered[moved] = proposals.density(proposal, moved, strength)
        keep_shift(data, chain, moved)
    return True
