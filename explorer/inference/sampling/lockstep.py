"""All four chains at once, one to a lane, under a prior with no spike.

There every pair is updated in every sweep and no swap is needed, so the chains take the same
path through the code. Each holds its strength as a level of the pair's proposal, and proposes
that level moved by a quarter to three quarters of the way round the unit circle. The move is
symmetric, so the acceptance ratio is that of an independent proposal; but it lands far from
where it started, and successive draws are better than independent.
"""

from typing import Any, NamedTuple

import numpy as np

from explorer.inference.problem import Terms
from explorer.inference.sampling import proposal as proposals
from explorer.inference.sampling.draws import CHAINS, Draws
from explorer.inference.sampling.proposal import Proposal
from explorer.models.reduced import STEP, Reduced
from explorer.numerics import lanes
from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import exp, if_below, log, store
from explorer.numerics.threads import each_span
from explorer.priors.slab import log_density, to_weight

_load = lanes.loader(CHAINS)
# The rows of a candidate, and of an event; as in `moves.Chain`.
_PLACE, _STRENGTH, _WEIGHT, _LEVEL, _OFFERED, _SUM, _SQUARES, _PAIR_ROWS = range(8)
_TOTAL, _TERM, _TRIAL_TOTAL, _TRIAL_TERM, _EVENT_ROWS = range(5)
_LEAST_TERM = 1e-30
_FACTORS = 8  # terms or their ratios that can be multiplied with no overflow
_REFRESH = 100  # sweeps between recomputing the totals, against rounding drift


class Rows(NamedTuple):
    """Both have a column for each chain."""

    pairs: np.ndarray
    events: np.ndarray


class Lockstep:
    """Its random numbers depend on the sweep, the pair and the chain alone."""

    def __init__(self, terms: Terms, proposal: Proposal, seed: int) -> None:
        self._terms, self._proposal, self._sweep = terms, proposal, 0
        self._key = int(np.random.default_rng(seed).integers(2**63))
        self._pairs = np.zeros((len(proposal.offer), _PAIR_ROWS, CHAINS))
        self._events = np.zeros((len(terms.data.count), _EVENT_ROWS, CHAINS))
        self.moves = np.zeros((3, 2), np.int64)

    def sweep(self, draws: Draws, sweeps: int) -> None:
        """Make and record the next sweeps of every chain."""
        if not draws.sweeps:
            self._pairs[:, _SUM:], self.moves[:] = 0.0, 0
        rows = Rows(self._pairs.reshape(-1, CHAINS), self._events.reshape(-1, CHAINS))
        given = self._terms, self._proposal, rows, self._key, self._sweep, sweeps
        stored, log_posterior, thinning = draws.room
        record = draws.tracked, stored, draws.sweeps, thinning
        parts = each_span(lambda a, b: _sweeps(*given, *record, a, b), self._terms.data.cost * 4)
        made = np.arange(draws.sweeps, draws.sweeps + sweeps)
        kept = made % thinning == 0
        log_posterior[:, made[kept] // thinning] = np.sum([p[0] for p in parts], axis=0)[kept].T
        allowed = self._proposal.offer > 0
        self.moves[0] += CHAINS * sweeps * allowed.sum(), sum(accepted for _, accepted in parts)
        draws.sums[:, :, 0] = allowed * (draws.sweeps + sweeps)
        draws.sums[:, :, 1:] = self._pairs[:, _SUM:].transpose(2, 0, 1)
        self._sweep += sweeps


@inner
def _term(data: Reduced, total: Any) -> Any:
    return lanes.maximum(lanes.saturate(total) if data.form == STEP else total, _LEAST_TERM)


@inner
def _multiply(logs: Any, product: Any, factors: int, factor: Any, count: int) -> tuple:
    """e^logs × product, times factor^count."""
    if count > 1:
        return logs + count * log(factor), product, factors
    if factors == _FACTORS:
        return logs + log(product), factor, 1
    return logs, product * factor, factors + 1


@inner
def _keep(array: np.ndarray, row: int, new: Any, coin: Any, odds: Any) -> Any:
    """Write the new value in the chains that accept."""
    value = if_below(coin, odds, new, _load(array, row))
    store(array, row, value)
    return value


@inner
def _update(terms: Terms, proposal: Proposal, rows: Rows, pair: int, key: int, sweep: int) -> Any:
    """One Metropolis-Hastings step in each chain; in the first sweep, a draw from the proposal."""
    data, pairs, events, row = terms.data, rows.pairs, rows.events, pair * _PAIR_ROWS
    old = _load(pairs, row + _STRENGTH)
    turn, coin = lanes.uniforms(old, key, sweep * len(proposal.offer) + pair)
    place = _load(pairs, row + _PLACE) + (0.25 + 0.5 * turn if sweep else turn)
    place -= lanes.truncate(place)
    strength, offered = proposals.draw(proposal, pair, place)
    weight = to_weight(terms.slab, strength)
    log_weight = log(weight) if terms.slab.power else weight
    level = log_density(terms.slab, pair, strength, weight, log_weight)
    level -= data.exposure[pair] * strength

    logs, product, factors = level - _load(pairs, row + _LEVEL), 0.0 * old + 1.0, 0
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        at = data.event[entry] * _EVENT_ROWS
        total = _load(events, at + _TOTAL) + data.mass[entry] * (strength - old)
        term = _term(data, total)
        store(events, at + _TRIAL_TOTAL, total)
        store(events, at + _TRIAL_TERM, term)
        ratio, count = term / _load(events, at + _TERM), data.count[data.event[entry]]
        logs, product, factors = _multiply(logs, product, factors, ratio, count)
    odds = exp(logs) * product * _load(pairs, row + _OFFERED) if sweep else offered
    coin *= offered

    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        at = data.event[entry] * _EVENT_ROWS
        _keep(events, at + _TOTAL, _load(events, at + _TRIAL_TOTAL), coin, odds)
        _keep(events, at + _TERM, _load(events, at + _TRIAL_TERM), coin, odds)
    _keep(pairs, row + _PLACE, place, coin, odds)
    _keep(pairs, row + _STRENGTH, strength, coin, odds)
    _keep(pairs, row + _LEVEL, level, coin, odds)
    _keep(pairs, row + _OFFERED, offered, coin, odds)
    weight = _keep(pairs, row + _WEIGHT, weight, coin, odds)
    store(pairs, row + _SUM, _load(pairs, row + _SUM) + weight)
    store(pairs, row + _SQUARES, _load(pairs, row + _SQUARES) + weight * weight)
    return if_below(coin, odds, 1.0, 0.0)


@inner
def _refresh(terms: Terms, rows: Rows, target: int) -> None:
    data, events = terms.data, rows.events
    for event in range(data.event_start[target], data.event_start[target + 1]):
        at = event * _EVENT_ROWS + _TOTAL
        store(events, at, 0.0 * _load(events, at) + terms.background[target])
    for pair in range(data.pair_start[target], data.pair_start[target + 1]):
        strength = _load(rows.pairs, pair * _PAIR_ROWS + _STRENGTH)
        for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
            at = data.event[entry] * _EVENT_ROWS + _TOTAL
            store(events, at, _load(events, at) + data.mass[entry] * strength)
    for event in range(data.event_start[target], data.event_start[target + 1]):
        at = event * _EVENT_ROWS
        store(events, at + _TERM, _term(data, _load(events, at + _TOTAL)))


@kernel
def _sweeps(
    terms: Terms,
    proposal: Proposal,
    rows: Rows,
    key: int,
    made: int,
    sweeps: int,
    tracked: np.ndarray,
    draws: np.ndarray,
    recorded: int,
    thinning: int,
    first: int,
    last: int,
) -> tuple[np.ndarray, int]:
    """All the sweeps of one target and then of the next, so that its state stays in the cache.

    Returns these targets' part of the log posterior by [sweep, chain], and the accepted moves.
    """
    data, log_posterior = terms.data, np.zeros((sweeps + 1, CHAINS))
    accepted = zero = _load(log_posterior, sweeps)
    stop = 0
    for target in range(first, last):
        begin, end = data.pair_start[target], data.pair_start[target + 1]
        while stop < len(tracked) and tracked[stop] < begin:
            stop += 1
        start = stop
        while stop < len(tracked) and tracked[stop] < end:
            stop += 1
        for k in range(sweeps):
            if (made + k) % _REFRESH == 0:
                _refresh(terms, rows, target)
            logs, product, factors = _load(log_posterior, k), zero + 1.0, 0
            for pair in range(begin, end):
                if proposal.offer[pair]:
                    accepted += _update(terms, proposal, rows, pair, key, made + k)
                    logs += _load(rows.pairs, pair * _PAIR_ROWS + _LEVEL)
            if (recorded + k) % thinning:
                continue
            for event in range(data.event_start[target], data.event_start[target + 1]):
                term = _load(rows.events, event * _EVENT_ROWS + _TERM)
                logs, product, factors = _multiply(logs, product, factors, term, data.count[event])
            store(log_posterior, k, logs + log(product))
            row = (recorded + k) // thinning
            for column in range(start, stop):
                strength = _load(rows.pairs, tracked[column] * _PAIR_ROWS + _STRENGTH)
                for chain in range(CHAINS):
                    draws[chain, row, column] = lanes.lane(strength, chain)
    return log_posterior[:sweeps], int(lanes.add_up(accepted))
