"""Metropolis-Hastings moves on whole dyads, under a structure prior.

Under strong reciprocity an edge cannot come or go without its reverse, so these moves change both.
The two have different targets, and so no event in common. A pair that is in no event has no
strength in the chain: that is integrated out, which leaves its likelihood ratio L.
"""

from typing import NamedTuple

import numpy as np

from explorer.inference.problem import Terms
from explorer.inference.sampling import moves
from explorer.inference.sampling import proposal as proposals
from explorer.inference.sampling.moves import FLIP, Chain
from explorer.inference.sampling.proposal import Proposal
from explorer.numerics.jit import inner
from explorer.numerics.lanes import exp, log
from explorer.priors.structure import graphs
from explorer.priors.structure.dyads import Odds, table
from explorer.priors.structure.graphs import Graph

_LEAST_SHARE = 0.02  # of the proposals to link a dyad, for each way to do so


class Dyads(NamedTuple):
    """What the chains share."""

    odds: Odds
    candidate: np.ndarray  # int32 [source, target]; −1 for a pair that is in no event
    ratio: np.ndarray  # L as [source, target]; for a candidate, the guide's estimate
    hazard: np.ndarray  # running sums along the rows, of −log P(a dyad i < j is offered no link)


class Trial(NamedTuple):
    """An edge's birth or death, whose events' new totals wait in the chain."""

    pair: int | np.int64
    strength: float
    weight: float
    level: float
    log_ratio: float  # of the likelihood and the slab, less the proposal's density


@inner
def _try(
    terms: Terms,
    proposal: Proposal,
    dyads: Dyads,
    chain: Chain,
    graph: Graph,
    i: int,
    j: int,
    changes: bool,
    rng: np.random.Generator,
) -> Trial:
    if not changes:
        return Trial(-1, 0.0, 0.0, 0.0, 0.0)
    pair, dies = np.int64(dyads.candidate[i, j]), graphs.has(graph, i, j)
    if pair < 0:
        log_ratio = log(np.float64(dyads.ratio[i, j]))
        return Trial(-1, 0.0, 0.0, 0.0, -log_ratio if dies else log_ratio)
    data, old, offer = terms.data, chain.strength[pair], proposal.offer[pair]
    if dies:
        strength, product = 0.0, proposals.density(proposal, pair, old) / offer
    else:
        strength, offered = proposals.draw(proposal, pair, rng.random())
        product = offer / offered
    weight, level = moves.level_at(terms, pair, strength)
    logs = level - chain.level[pair]
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        shift = data.mass[entry] * (strength - old)
        logs, product = moves.try_event(data, chain, data.event[entry], shift, logs, product)
    return Trial(pair, strength, weight, level, logs + log(max(product, 1e-300)))


@inner
def _keep(terms: Terms, proposal: Proposal, chain: Chain, trial: Trial) -> None:
    pair = trial.pair
    if pair >= 0:
        chain.strength[pair], chain.weight[pair] = trial.strength, trial.weight
        chain.level[pair] = trial.level
        chain.offered[pair] = proposals.density(proposal, pair, trial.strength)
        moves.keep_shift(terms.data, chain, pair)


@inner
def _offers(dyads: Dyads, prior: tuple, i: int, j: int) -> tuple[float, float, float, float]:
    """The chance of proposing each state. It does not depend on the dyad's own."""
    forward, back = np.float64(dyads.ratio[i, j]), np.float64(dyads.ratio[j, i])
    ij, ji, both = prior[1] * forward, prior[2] * back, prior[3] * forward * back
    least = _LEAST_SHARE * (ij + ji + both) + 1e-300
    none = exp(dyads.hazard[i, j - 1] - dyads.hazard[i, j])
    scale = (1.0 - none) / (ij + ji + both + 3.0 * least)
    return none, (ij + least) * scale, (ji + least) * scale, (both + least) * scale


@inner
def redraw(
    terms: Terms,
    proposal: Proposal,
    dyads: Dyads,
    chain: Chain,
    graph: Graph,
    i: int,
    j: int,
    link: bool,
    rng: np.random.Generator,
) -> None:
    """Propose a state for the dyad i < j: some kind of link if `link`, otherwise no edge."""
    odds = dyads.odds
    forward, back = graphs.lone_odds(odds, graph, i, j), graphs.lone_odds(odds, graph, j, i)
    prior = table(odds, forward, back, odds.marks[i, j])
    offers = _offers(dyads, prior, i, j)
    old, new = graphs.has(graph, i, j) + 2 * graphs.has(graph, j, i), 0
    if link:
        uniform = rng.random() * (offers[1] + offers[2] + offers[3])
        new = 1 + (uniform >= offers[1]) + (uniform >= offers[1] + offers[2])
    if new == old or prior[new] == 0.0:
        return
    changes = (old ^ new) & 1 != 0, (old ^ new) & 2 != 0
    first = _try(terms, proposal, dyads, chain, graph, i, j, changes[0], rng)
    second = _try(terms, proposal, dyads, chain, graph, j, i, changes[1], rng)
    logs = min(max(first.log_ratio + second.log_ratio, -700.0), 700.0)
    chain.moves[FLIP, 0] += 1
    if rng.random() * prior[old] * offers[new] < exp(logs) * prior[new] * offers[old]:
        chain.moves[FLIP, 1] += 1
        _keep(terms, proposal, chain, first)
        _keep(terms, proposal, chain, second)
        if changes[0]:
            graphs.flip(graph, i, j)
        if changes[1]:
            graphs.flip(graph, j, i)


@inner
def exchange(
    terms: Terms,
    proposal: Proposal,
    dyads: Dyads,
    chain: Chain,
    graph: Graph,
    pair: int,
    rival: int,
    target: int,
    rng: np.random.Generator,
) -> None:
    """Swap two parents' strengths and, half of the time, which of them has an edge back."""
    odds, i, k = dyads.odds, np.int64(terms.data.source[pair]), np.int64(terms.data.source[rival])
    if graphs.has(graph, i, target) == graphs.has(graph, k, target):
        return
    back = graphs.has(graph, target, i) != graphs.has(graph, target, k) and rng.random() < 0.5
    edges = (i, target, True), (k, target, True), (target, i, back), (target, k, back)
    for a, b, moved in edges:
        if moved and graphs.is_certain(odds, a, b):
            return
    first = _try(terms, proposal, dyads, chain, graph, target, i, back, rng)
    second = _try(terms, proposal, dyads, chain, graph, target, k, back, rng)
    ratio = first.log_ratio + second.log_ratio
    for a, b, moved in edges:
        if moved:
            ratio += graphs.toggle(odds, graph, a, b)
    if moves.swap(terms, proposal, chain, pair, rival, ratio, rng):
        _keep(terms, proposal, chain, first)
        _keep(terms, proposal, chain, second)
        return
    for a, b, moved in edges:
        if moved:
            graphs.flip(graph, a, b)
