"""Sweeps of one chain under a prior of independent pairs, and the bookkeeping of any chain."""

from typing import NamedTuple

import numpy as np

from explorer.inference.problem import Terms
from explorer.inference.sampling import moves
from explorer.inference.sampling import proposal as proposals
from explorer.inference.sampling.moves import Chain, Rivals
from explorer.inference.sampling.proposal import Proposal
from explorer.models.reduced import LOGISTIC
from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import log
from explorer.priors.slab import of_pair


class Record(NamedTuple):
    """Where one chain's sweeps are written."""

    sums: np.ndarray  # [candidate, (sweeps with an edge, Σ weight, Σ weight²)]
    tracked: np.ndarray  # the candidates whose draws are kept
    draws: np.ndarray  # float32 θ, as [kept sweep, tracked candidate]
    log_posterior: np.ndarray  # by kept sweep
    thinning: int


@kernel
def begin(
    terms: Terms, proposal: Proposal, chain: Chain, boldness: float, rng: np.random.Generator
) -> None:
    """Draw a start that explains all events; above one, `boldness` makes it denser."""
    data = terms.data
    causes = np.zeros(len(data.count), np.int64)
    for second_pass in (False, True):
        for pair in np.argsort(-proposal.offer, kind="mergesort"):
            entries, offer = (
                range(data.entry_start[pair], data.entry_start[pair + 1]),
                proposal.offer[pair],
            )
            needed = False
            if second_pass and data.form != LOGISTIC and offer > 0 and chain.strength[pair] == 0:
                for entry in entries:
                    needed |= causes[data.event[entry]] == 0
            if needed or (not second_pass and rng.random() < offer ** (1 / boldness)):
                chain.strength[pair] = proposals.draw(proposal, pair, rng.random())[0]
                for entry in entries:
                    causes[data.event[entry]] += 1


@kernel
def refresh(terms: Terms, proposal: Proposal, chain: Chain) -> None:
    """Recompute every cached value from the strengths."""
    data = terms.data
    for target in range(len(data.at_risk)):
        for event in range(data.event_start[target], data.event_start[target + 1]):
            chain.total[event] = terms.background[target]
    for pair, strength in enumerate(chain.strength):
        chain.weight[pair], chain.level[pair] = moves.level_at(terms, pair, strength)
        chain.offered[pair] = proposals.density(proposal, pair, strength)
        if strength:
            for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
                chain.total[data.event[entry]] += data.mass[entry] * strength
    for event, total in enumerate(chain.total):
        chain.term[event] = moves.term_at(data, event, total)


@inner
def write(terms: Terms, chain: Chain, record: Record, sweep: int, log_prior: float) -> None:
    """Add the chain's state to the sums and, if this sweep is kept, to the draws.

    `log_prior` is that of which edges exist; the log posterior is up to a constant.
    """
    data, logs, product = terms.data, log_prior, 1.0
    for pair in range(len(chain.strength)):
        if chain.strength[pair]:
            weight = chain.weight[pair]
            record.sums[pair, 0] += 1.0
            record.sums[pair, 1] += weight
            record.sums[pair, 2] += weight * weight
            logs += chain.level[pair]
    if sweep % record.thinning:
        return
    for event in range(len(chain.term)):
        if data.form == LOGISTIC:
            logs += chain.term[event]
        elif data.count[event] > 1:
            logs += data.count[event] * log(chain.term[event])
        else:
            product *= chain.term[event]
            if not 1e-100 < product < 1e100:
                logs, product = logs + log(product), 1.0
    row = sweep // record.thinning
    record.log_posterior[row] = logs + log(product)
    for k in range(len(record.tracked)):
        record.draws[row, k] = chain.strength[record.tracked[k]]


@kernel
def sweeps(
    terms: Terms,
    proposal: Proposal,
    rivals: Rivals,
    log_odds: np.ndarray,
    chain: Chain,
    record: Record,
    first: int,
    last: int,
    tuning: float | None,
    rng: np.random.Generator,
) -> None:
    """Update every pair, try the swaps and record, in each sweep.

    `tuning` is the rate at which a random walk adapts its steps. None asks for informed
    proposals instead.
    """
    for sweep in range(first, last):
        for pair in range(len(chain.strength)):
            if tuning is None:
                moves.informed_update(terms, proposal, chain, pair, of_pair(log_odds, pair), rng)
            else:
                moves.walk_update(terms, chain, pair, of_pair(log_odds, pair), tuning, rng)
        for pair in rivals.pairs:
            rival = moves.choose_rival(terms.data, rivals, pair, rng)
            ours, theirs = chain.strength[pair], chain.strength[rival]
            if (ours > 0) != (theirs > 0):
                ratio = moves.switch(of_pair(log_odds, pair), ours, theirs)
                ratio += moves.switch(of_pair(log_odds, rival), theirs, ours)
                if ratio > -np.inf:
                    moves.swap(terms, proposal, chain, pair, rival, ratio, rng)
        log_prior = 0.0
        if len(log_odds) > 1 or np.isfinite(of_pair(log_odds, 0)):
            for pair in range(len(chain.strength)):
                if chain.strength[pair] and of_pair(log_odds, pair) < np.inf:
                    log_prior += of_pair(log_odds, pair)
        write(terms, chain, record, sweep, log_prior)
