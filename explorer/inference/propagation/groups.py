"""The nodes' groups, from the evidence about links, and the search for how many there are."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from explorer.inference.propagation.group_kernels import SHARE_COUNT, Evidence, propagate
from explorer.priors.structure.blocks import MOST_GROUPS

_FIRST_GROUPS = 8
_TRIAL_SWEEPS, _MERGE_SWEEPS = 40, 12
_LEAST_GAIN = 0.5  # in the score, for which the groups on show are given up


class Grouping(NamedTuple):
    membership: np.ndarray
    shares: np.ndarray
    rates: np.ndarray  # of links outside and inside groups, against a prior without groups
    score: float = -math.inf  # the log evidence, less what the groups cost
    same: np.ndarray = np.empty(0)  # by entry of the evidence

    @property
    def size(self) -> int:
        """The number of groups."""
        return len(self.shares)

    @property
    def tells_apart(self) -> bool:
        return bool(np.ptp(self.membership, axis=0).max() > 1e-6)


def settle(evidence: Evidence, start: Grouping, sweeps: int) -> Grouping:
    """Improve a grouping, keeping its number of groups."""
    membership, shares, rates = (np.array(part, order="C") for part in start[:3])
    log_evidence, same = propagate(evidence, membership, shares, rates, sweeps)
    # Occam's factors of the shares and of the rates' contrast, and a prior that halves with K.
    nodes, count = membership.shape
    each = 0.5 * math.log1p(nodes / (count * SHARE_COUNT)) + math.log(2)
    score = log_evidence - (count - 1) * each - (count > 1) * 0.5 * math.log(nodes)
    return Grouping(membership, shares, rates, score, same)


def search(
    evidence: Evidence, current: Grouping, count: int | None, rng: np.random.Generator
) -> Grouping:
    """The best grouping found, with `count` groups if that is given; `current` unless it loses.

    A trial starts with too many groups and merges them one by one. The first starts afresh, and
    the others split every group of the best so far, for as long as that gains.
    """
    nodes = len(current.membership)
    most = max(min(MOST_GROUPS, nodes // 3), count or 1)
    best = current = settle(evidence, current, _MERGE_SWEEPS)
    if count and count > 1 and not current.tells_apart:  # a tie that must be broken
        best = current._replace(score=-math.inf)
    start = np.ones((nodes, min(max(_FIRST_GROUPS, 2 * (count or 0)), most)))
    for attempt in range(MOST_GROUPS):
        start = start * rng.gamma(1.0, size=start.shape)
        found = _merge_down(evidence, _guess(start), count)
        if found.score > best.score + _LEAST_GAIN:
            best = found
        elif attempt:
            break
        largest = np.argsort(-best.shares, kind="stable")[: most - best.size]
        start = np.hstack([best.membership, best.membership[:, largest]]) + 0.01 / best.size
    return best if best is current else _recoloured(best, current)


def _guess(weights: np.ndarray) -> Grouping:
    """Clear-cut groups: from weak ones, belief propagation falls back to no groups at all."""
    groups = weights.shape[1]
    rates = np.array([0.25, 0.25 + 0.75 * groups])
    membership = weights / weights.sum(axis=1, keepdims=True)
    return Grouping(membership, np.full(groups, 1 / groups), rates)


def _merge_down(evidence: Evidence, start: Grouping, count: int | None) -> Grouping:
    nodes = len(start.membership)
    links = sparse.csr_array((evidence.excess, evidence.other, evidence.start), (nodes, nodes))
    best = grouping = settle(evidence, start, _TRIAL_SWEEPS)
    while grouping.size > (count or 1) and (count or grouping.size > best.size - 3):
        grouping = settle(evidence, _merged(grouping, links, evidence.weight), _MERGE_SWEEPS)
        if count or grouping.score > best.score:
            best = grouping
    if count is None:
        alone = settle(evidence, _guess(np.ones((nodes, 1))), 2)
        return max(alone, settle(evidence, best, _TRIAL_SWEEPS), key=lambda found: found.score)
    return best


def _merged(grouping: Grouping, links: sparse.csr_array, weight: np.ndarray) -> Grouping:
    """Join the two groups whose union loses least, were their members certain."""
    membership, (outside, inside) = grouping.membership, grouping.rates
    mass, size = np.einsum("n,nk->k", weight, membership), membership.sum(axis=0) + 1e-9
    gain = np.einsum("nk,nl->kl", membership, links @ membership) * math.log(inside / outside)
    gain -= (inside - outside) * np.outer(mass, mass)
    naming = size[:, None] * np.log1p(size / size[:, None])
    gain += naming + naming.T
    np.fill_diagonal(gain, -np.inf)
    kept, gone = sorted(np.unravel_index(np.argmax(gain), gain.shape))
    membership, shares = membership.copy(), grouping.shares.copy()
    membership[:, kept] += membership[:, gone]
    shares[kept] += shares[gone]
    return Grouping(np.delete(membership, gone, 1), np.delete(shares, gone), grouping.rates)


def _recoloured(new: Grouping, old: Grouping) -> Grouping:
    """Number the new groups as the old ones that they overlap most, or else in the nodes' order."""
    place = np.einsum("n,nk->k", np.linspace(0, 1, len(new.membership)), new.membership)
    place /= new.membership.sum(axis=0) + 1e-9
    overlap = 1e-3 * np.outer(np.arange(new.size), place)
    shared = min(old.size, new.size) * old.tells_apart
    overlap[:shared] += np.einsum("nk,nl->kl", old.membership[:, :shared], new.membership)
    order = linear_sum_assignment(overlap, maximize=True)[1]
    return new._replace(membership=new.membership[:, order], shares=new.shares[order])
