"""Sweeps of one chain under a structure prior: weights, dyads, swaps and groups."""

from typing import NamedTuple

import numpy as np

from explorer.inference.problem import Terms
from explorer.inference.sampling import dyad_moves, mcmc_kernels, moves
from explorer.inference.sampling.dyad_moves import Dyads
from explorer.inference.sampling.mcmc_kernels import Record
from explorer.inference.sampling.moves import Chain, Rivals
from explorer.inference.sampling.proposal import Proposal
from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import exp, log
from explorer.priors.structure import graphs
from explorer.priors.structure.dyads import BACK, Odds, edge_odds, table
from explorer.priors.structure.graphs import Graph


class Labels(NamedTuple):
    """One chain's arrays for its groups; `cost` and `log_shares` are shared."""

    cost: np.ndarray  # what sharing a group adds to a dyad's log normaliser; empty for one group
    log_shares: np.ndarray
    crowding: np.ndarray  # [node, group]: its cost summed over the group's members
    sums: np.ndarray  # [node, group]: of the conditional probabilities over the sweeps


@kernel
def write_costs(odds: Odds, cost: np.ndarray) -> None:
    for i in range(len(cost)):
        for j in range(i + 1, len(cost)):
            mark = odds.marks[i, j]
            forward, back = (
                edge_odds(odds, i, j, mark, 0.0),
                edge_odds(odds, j, i, mark >> BACK, 0.0),
            )
            together = table(odds, forward * odds.inside, back * odds.inside, 0)
            cost[i, j] = cost[j, i] = log(table(odds, forward, back, 0)[0] / together[0])


@kernel
def add_edges(graph: Graph, source: np.ndarray, target: np.ndarray) -> None:
    for edge in range(len(source)):
        graphs.flip(graph, source[edge], target[edge])


@kernel
def sum_costs(graph: Graph, labels: Labels) -> None:
    for i in range(len(labels.cost)):
        for j in range(len(labels.cost)):
            labels.crowding[i, graph.labels[j]] += labels.cost[i, j]


@kernel
def _redraw_dyads(
    terms: Terms,
    proposal: Proposal,
    dyads: Dyads,
    chain: Chain,
    graph: Graph,
    rng: np.random.Generator,
) -> None:
    """Update every dyad, in a time that grows with the links and not with the pairs.

    A dyad that has no link and is offered none stays as it is. So only the others are visited,
    and those that are offered one are the arrivals of a Poisson process along each row.
    """
    nodes, offered = len(graph.labels), np.zeros(graph.bits.shape[2], np.int64)
    for i in range(nodes):
        row, j = dyads.hazard[i], i
        while True:
            arrival = row[j] + rng.standard_exponential()
            if arrival >= row[-1]:
                break
            j += np.searchsorted(row[j:], arrival, side="right")
            offered[j >> 6] |= 1 << (j & 63)
        for index in range(i >> 6, len(offered)):
            word = offered[index] | graphs.linked(graph, i, index)
            while word:
                j = graphs.first_node(index, word)
                word &= word - 1
                if j > i:
                    link = offered[index] >> (j & 63) & 1 != 0
                    dyad_moves.redraw(terms, proposal, dyads, chain, graph, i, j, link, rng)
            offered[index] = 0


@kernel
def _exchange_parents(
    terms: Terms,
    proposal: Proposal,
    rivals: Rivals,
    dyads: Dyads,
    chain: Chain,
    graph: Graph,
    rng: np.random.Generator,
) -> None:
    target = 0
    for pair in rivals.pairs:
        while terms.data.pair_start[target + 1] <= pair:
            target += 1
        rival = np.int64(moves.choose_rival(terms.data, rivals, pair, rng))
        dyad_moves.exchange(terms, proposal, dyads, chain, graph, pair, rival, target, rng)


@kernel
def _redraw_groups(odds: Odds, graph: Graph, labels: Labels, rng: np.random.Generator) -> None:
    """Gibbs sampling of each node's group."""
    pull, weights = log(odds.inside), np.empty(len(labels.log_shares))
    for i in range(len(labels.cost)):
        for group in range(len(weights)):
            weights[group] = labels.log_shares[group] - labels.crowding[i, group]
        for way in range(2):
            for index in range(graph.bits.shape[2]):
                word = graph.bits[way, i, index]
                while word:
                    weights[graph.labels[graphs.first_node(index, word)]] += pull
                    word &= word - 1
        peak = weights.max()
        for group in range(len(weights)):
            weights[group] = exp(max(weights[group] - peak, -700.0))
        total, uniform, old, new = weights.sum(), rng.random(), graph.labels[i], 0
        for group in range(len(weights)):
            labels.sums[i, group] += weights[group] / total
            new = group if uniform >= 0.0 else new
            uniform -= weights[group] / total
        if new != old:
            graph.labels[i] = new
            for j in range(len(labels.cost)):
                labels.crowding[j, old] -= labels.cost[i, j]
                labels.crowding[j, new] += labels.cost[i, j]


@inner
def _count(odds: Odds, graph: Graph, labels: Labels, counts: np.ndarray, scored: bool) -> float:
    """Count the edges that exist; if `scored`, return the log prior up to a constant."""
    log_prior, half_mutual, pull = 0.0, 0.5 * log(odds.mutual), log(odds.inside)
    for i in range(len(graph.labels)):
        if len(labels.cost):
            group = graph.labels[i]
            log_prior += labels.log_shares[group] - 0.5 * labels.crowding[i, group]
        for index in range(graph.bits.shape[2]):
            word = graph.bits[graphs.OUT, i, index]
            while word:
                j = graphs.first_node(index, word)
                word &= word - 1
                counts[i, j] += 1
                if scored:
                    log_prior += log(edge_odds(odds, i, j, odds.marks[i, j], 0.0))
                    log_prior += half_mutual * graphs.has(graph, j, i)
                    log_prior += pull * (graph.labels[i] == graph.labels[j])
                    if odds.closure:
                        log_prior += odds.closure * graphs.saturation(graph, i, j)
    return log_prior


@kernel
def sweeps(
    terms: Terms,
    proposal: Proposal,
    rivals: Rivals,
    dyads: Dyads,
    chain: Chain,
    graph: Graph,
    labels: Labels,
    counts: np.ndarray,
    record: Record,
    first: int,
    last: int,
    walks: bool,
    tuning: float,
    rng: np.random.Generator,
) -> None:
    for sweep in range(first, last):
        for pair in range(len(chain.strength)):
            # At infinite odds these moves change an edge's weight, and leave it in being.
            if chain.strength[pair] and walks:
                moves.walk_update(terms, chain, pair, np.inf, tuning, rng)
            elif chain.strength[pair]:
                moves.informed_update(terms, proposal, chain, pair, np.inf, rng)
        _redraw_dyads(terms, proposal, dyads, chain, graph, rng)
        _exchange_parents(terms, proposal, rivals, dyads, chain, graph, rng)
        _redraw_groups(dyads.odds, graph, labels, rng)
        log_prior = _count(dyads.odds, graph, labels, counts, sweep % record.thinning == 0)
        mcmc_kernels.write(terms, chain, record, sweep, log_prior)
