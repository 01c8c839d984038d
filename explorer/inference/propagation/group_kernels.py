"""Belief propagation over the nodes' groups, on links that are themselves uncertain.

Against a prior without groups, the chance of a link is scaled by c: `inside` within a group and
`outside` between two. The evidence is then scaled by

    Π over listed dyads (1 + (c − 1)·excess)  ×  Π over all dyads exp(−(c − 1)·w_i·w_j)

The first product gets cavity messages. The second is the many weak pieces of evidence against
links, and is a mean field.
"""

from typing import NamedTuple

import numpy as np

from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import exp, log

SHARE_COUNT = 5.0  # of the Dirichlet prior on the groups' shares
_TOLERANCE = 2e-4


class Evidence(NamedTuple):
    """Node i's entries are start[i]:start[i + 1]; a listed dyad has one at each end."""

    start: np.ndarray
    other: np.ndarray
    twin: np.ndarray  # the entry at the other end
    excess: np.ndarray
    weight: np.ndarray  # w by node
    contrast: float  # inside / outside if the user has fixed the term's strength; otherwise 0


@inner
def _dot(rows: np.ndarray, first: int, second: int) -> float:
    total = 0.0
    for k in range(rows.shape[1]):
        total += rows[first, k] * rows[second, k]
    return total


@kernel
def propagate(
    evidence: Evidence, membership: np.ndarray, shares: np.ndarray, rates: np.ndarray, sweeps: int
) -> tuple[float, np.ndarray]:
    """Update `membership`, `shares` and `rates` (outside, inside) in place, by EM.

    Returns Bethe's log evidence against no groups, and each entry's chance that its two nodes
    share a group when its own evidence is left out.
    """
    nodes, groups = membership.shape
    weight, entries = evidence.weight, len(evidence.other)
    sent, factors = np.empty((entries, groups)), np.empty((entries, groups))
    belief, mass, same = np.empty(groups), np.zeros(groups), np.empty(entries)
    for i in range(nodes):
        for k in range(groups):
            mass[k] += weight[i] * membership[i, k]
            for entry in range(evidence.start[i], evidence.start[i + 1]):
                sent[entry, k] = membership[i, k]
    total, log_evidence = mass.sum(), 0.0
    for _ in range(sweeps):
        outside, gap = rates[0], rates[1] - rates[0]
        change = log_evidence = selves = 0.0
        for i in range(nodes):
            peak = -np.inf
            for k in range(groups):
                mass[k] -= weight[i] * membership[i, k]
                belief[k] = -weight[i] * ((outside - 1.0) * (total - weight[i]) + gap * mass[k])
                peak = max(peak, belief[k])
            for k in range(groups):
                belief[k] = shares[k] * exp(max(belief[k] - peak, -300.0))
            log_evidence += peak
            for entry in range(evidence.start[i], evidence.start[i + 1]):
                excess, twin, size = evidence.excess[entry], evidence.twin[entry], 0.0
                for k in range(groups):
                    factors[entry, k] = 1.0 + excess * (outside - 1.0 + gap * sent[twin, k])
                    belief[k] *= factors[entry, k]
                    size += belief[k]
                if not 1e-50 < size < 1e50:
                    log_evidence += log(size)
                    belief /= size
            size = belief.sum()
            log_evidence += log(size)
            for k in range(groups):
                belief[k] /= size
                change = max(change, abs(belief[k] - membership[i, k]))
                membership[i, k] = belief[k]
                mass[k] += weight[i] * belief[k]
            selves += weight[i] ** 2 * _dot(membership, i, i)
            for entry in range(evidence.start[i], evidence.start[i + 1]):
                size = 0.0
                for k in range(groups):
                    sent[entry, k] = belief[k] / factors[entry, k]
                    size += sent[entry, k]
                for k in range(groups):
                    sent[entry, k] /= size

        # Every dyad has been counted at both of its nodes, and one copy must go.
        within = between = 0.0
        for entry in range(entries):
            twin = evidence.twin[entry]
            if twin > entry:
                same[entry] = same[twin] = _dot(sent, entry, twin)
                excess = evidence.excess[entry]
                dyad = 1.0 + excess * (outside - 1.0 + gap * same[entry])
                log_evidence -= log(dyad)
                within += excess * rates[1] * same[entry] / dyad
                between += excess * outside * (1.0 - same[entry]) / dyad
        everywhere = 0.5 * (total**2 - np.sum(weight**2))
        inside = 0.5 * (np.sum(mass**2) - selves)
        log_evidence += (outside - 1.0) * everywhere + gap * inside

        if evidence.contrast:
            expected = everywhere + (evidence.contrast - 1.0) * inside
            rates[0] = (within + between + 1.0) / (expected + 1.0)
            rates[1] = rates[0] * evidence.contrast
        else:
            rates[0] = (between + 1.0) / (everywhere - inside + 1.0)
            rates[1] = max((within + 1.0) / (inside + 1.0), rates[0])
        for k in range(groups):
            shares[k] = (membership[:, k].sum() + SHARE_COUNT) / (nodes + groups * SHARE_COUNT)
        if change < _TOLERANCE:
            break
    return log_evidence, same


@kernel
def write_same(membership: np.ndarray, same: np.ndarray, first: int, last: int) -> None:
    """The chance that two nodes share a group, above the diagonal of some rows."""
    by_group = np.ascontiguousarray(membership.T).astype(np.float32)
    for i in range(first, last):
        row = same[i, i + 1 :]
        row[:] = 0.0
        for k in range(len(by_group)):
            mine, theirs = by_group[k, i], by_group[k, i + 1 :]
            for j in range(len(row)):
                row[j] = min(row[j] + mine * theirs[j], np.float32(1.0))
