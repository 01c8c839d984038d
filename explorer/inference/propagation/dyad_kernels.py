"""Belief propagation's passes over all dyads under a structure prior.

A dyad's prior is a mixture of two tables over its four states, one for nodes in different groups
and one for nodes in the same. Its posterior is that times each edge's likelihood ratio L.
Each kernel takes the dyads i < j of some rows i.
"""

from typing import NamedTuple

import numpy as np

from explorer.models.exposure import rung
from explorer.numerics.jit import inner, kernel
from explorer.numerics.lanes import log
from explorer.priors.structure.dyads import BACK, FORBIDDEN, HINTED, KNOWN, Odds, edge_odds, table

FEATURES = ("intercept", "reciprocity", "triangles", "blocks", "hint")
_SIZE = len(FEATURES)
LEAST_EXCESS = 0.01

Table = tuple[float, float, float, float]


class Context(NamedTuple):
    """What the rest of the graph says of each dyad (float32). Unused matrices are empty."""

    ratio: np.ndarray  # L as [source, target]
    change: np.ndarray  # the expected Δs of the triangle statistic, as [source, target]
    same: np.ndarray  # above the diagonal: the chance of one group, less this dyad's evidence


def groups_only(same: np.ndarray) -> Context:
    """A context with no evidence and no triangles, which is enough to count the prior's edges."""
    unused = np.zeros((0, 0), np.float32)
    return Context(unused, unused, same)


class Sums(NamedTuple):
    """Sums over dyads, by the entries of FEATURES or by node and (sender, receiver)."""

    score: np.ndarray
    information: np.ndarray
    leverage: np.ndarray  # d(the prior's expected number of edges) / d coefficient
    scatter: np.ndarray  # of the dyads' scores, if there is a hint
    node_score: np.ndarray
    node_information: np.ndarray
    node_edges: np.ndarray  # expected under the prior
    deficit: np.ndarray  # by node: the links that the prior expected and the data ruled out
    links: np.ndarray  # the prior's expected links if no nodes, and if all, shared a group


def new_sums(nodes: int) -> Sums:
    square = _SIZE, _SIZE
    shapes: tuple = _SIZE, square, _SIZE, square, (nodes, 2), (nodes, 2, 2), (nodes, 2), nodes, 2
    return Sums(*(np.zeros(shape) for shape in shapes))


@kernel
def fill_unseen(
    exposure: np.ndarray,
    unit: float,
    at_rungs: np.ndarray,
    chance: np.ndarray,
    ratio: np.ndarray,
    first: int,
    last: int,
) -> np.ndarray:
    """Write L where the exposure is not negative; return those pairs' expected edges by rung."""
    edges = np.zeros(len(at_rungs))
    for i in range(first, last):
        for j in range(len(ratio)):
            if exposure[i, j] >= 0.0:
                below, above = rung(np.float64(exposure[i, j]), unit)
                ratio[i, j] = at_rungs[below] + above * (at_rungs[below + 1] - at_rungs[below])
                exists = _exists(chance[i, j], ratio[i, j])
                edges[below] += exists * (1.0 - above)
                edges[below + 1] += exists * above
    return edges


@inner
def _exists(chance: float, ratio: float) -> float:
    on = np.float64(chance) * ratio
    return on / (on + (1.0 - chance))


@inner
def _tables(odds: Odds, context: Context, i: int, j: int) -> tuple:
    """The tables for different groups and for the same, the chance of the same, and both Δs."""
    ij = ji = same = 0.0
    if len(context.change):
        ij, ji = context.change[i, j], context.change[j, i]
    mark = odds.marks[i, j]
    forward, back = edge_odds(odds, i, j, mark, ij), edge_odds(odds, j, i, mark >> BACK, ji)
    apart = together = table(odds, forward, back, mark)
    if len(context.same):
        together = table(odds, forward * odds.inside, back * odds.inside, mark)
        same = context.same[i, j]
    return apart, together, same, (ij, ji)


@inner
def _edges(prior: Table) -> float:
    return prior[1] + prior[2] + 2.0 * prior[3]


@inner
def _evidence(prior: Table, forward: float, back: float) -> float:
    return prior[0] + prior[1] * forward + (prior[2] + prior[3] * forward) * back


@kernel
def count_edges(odds: Odds, context: Context, first: int, last: int) -> np.ndarray:
    """The prior's expected number of edges, and its derivative by the intercept."""
    mean = slope = 0.0
    for i in range(first, last):
        for j in range(i + 1, len(odds.send)):
            apart, together, same, _ = _tables(odds, context, i, j)
            for prior, share in ((apart, 1.0 - same), (together, same)):
                edges = _edges(prior)
                mean += share * edges
                slope += share * (edges + 2.0 * prior[3] - edges * edges)
    return np.array([mean, slope])


@kernel
def write_chances(
    odds: Odds, context: Context, old: np.ndarray, new: np.ndarray, first: int, last: int
) -> float:
    """Each edge's prior chance given its reverse's evidence; return the largest change that the
    new chances make to a posterior probability."""
    change = 0.0
    for i in range(first, last):
        new[i, i] = 0.0
        for j in range(i + 1, len(new)):
            apart, together, same, _ = _tables(odds, context, i, j)
            none = apart[0] + same * (together[0] - apart[0])
            ij = apart[1] + same * (together[1] - apart[1])
            ji = apart[2] + same * (together[2] - apart[2])
            both = apart[3] + same * (together[3] - apart[3])
            forward, back = np.float64(context.ratio[i, j]), np.float64(context.ratio[j, i])
            new[i, j] = _open_chance(ij + both * back, none + ji * back)
            new[j, i] = _open_chance(ji + both * forward, none + ij * forward)
            change = max(
                change,
                abs(_exists(new[i, j], forward) - _exists(old[i, j], forward)),
                abs(_exists(new[j, i], back) - _exists(old[j, i], back)),
            )
    return change


@inner
def _open_chance(on: float, off: float) -> float:
    """Rounding must not make an edge certain or impossible: only knowledge does."""
    return min(max(on / (on + off), 1e-15), 1.0 - 1e-7)


@kernel
def log_evidence(odds: Odds, context: Context, first: int, last: int) -> float:
    """Σ log Z of the dyads, against the empty graph."""
    total, product = 0.0, 1.0
    for i in range(first, last):
        for j in range(i + 1, len(odds.send)):
            prior = _tables(odds, context, i, j)[0]
            product *= _evidence(prior, np.float64(context.ratio[i, j]), context.ratio[j, i])
            if not 1e-100 < product < 1e100:
                total, product = total + log(product), 1.0
    return total + log(product)


@kernel
def weigh_hint(odds: Odds, context: Context, dyads: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """Σ log Z of some dyads i < j, at each of several effects of the hint."""
    totals = np.zeros(len(effects))
    for k, hinted in enumerate(np.exp(effects)):
        given = Odds(
            odds.send, odds.receive, odds.mutual, odds.inside, hinted, odds.closure, odds.marks
        )
        for row in range(len(dyads)):
            i, j = dyads[row, 0], dyads[row, 1]
            apart, together, same, _ = _tables(given, context, i, j)
            ratios = np.float64(context.ratio[i, j]), np.float64(context.ratio[j, i])
            totals[k] += log(
                (1 - same) * _evidence(apart, *ratios) + same * _evidence(together, *ratios)
            )
    return totals


@inner
def _add_state(
    sums: Sums, score: np.ndarray, features: tuple, surprise: float, spread: float, leverage: float
) -> None:
    for a in range(_SIZE):
        score[a] += surprise * features[a]
        sums.leverage[a] += leverage * features[a]
        for b in range(_SIZE):
            sums.information[a, b] += spread * features[a] * features[b]


@inner
def _features(state: int, inside: int, changes: tuple[float, float], mark: int) -> tuple:
    """Of the state i→j alone (0), j→i alone (1) or both (2), in the order of FEATURES."""
    edges = 2.0 if state == 2 else 1.0
    hinted = (state != 1) * (mark & HINTED) + (state != 0) * (mark >> BACK & HINTED)
    change = (state != 1) * changes[0] + (state != 0) * changes[1]
    return edges, edges - 1.0, change, edges * inside, np.float64(hinted)


@kernel
def tally(
    odds: Odds,
    context: Context,
    sums: Sums,
    usual_same: float,
    least_edge: float,
    scatters: bool,
    first: int,
    last: int,
) -> np.ndarray:
    """Add to the sums, and list the dyads that may be linked.

    The score is that of the dyads' evidence: each state's posterior less its prior, its
    *surprise*, times its features. Half the absolute surprise stands for the information. It is
    exact in expectation when the data settle every edge, and zero where they say nothing.

    Returns
    -------
    Rows (i, j, P(i→j), P(j→i), excess). Scaling the prior chance of a link by c scales
    the dyad's evidence by 1 + (c − 1)·excess.
    """
    listed = [0.0] * 0
    plain = np.zeros((2, 3, 3))  # dyads whose features are all alike are added at the end
    score = np.zeros(_SIZE)
    for i in range(first, last):
        for j in range(i + 1, len(odds.send)):
            apart, together, same, changes = _tables(odds, context, i, j)
            mark = odds.marks[i, j]
            forward, back = np.float64(context.ratio[i, j]), np.float64(context.ratio[j, i])
            ratios = forward, back, forward * back
            evidences = _evidence(apart, forward, back), _evidence(together, forward, back)
            scale = 1.0 / ((1.0 - same) * evidences[0] + same * evidences[1])
            ij = ji = size_ij = size_ji = size_both = exists_ij = exists_ji = 0.0
            for inside in range(2 if same > 0.0 else 1):
                prior, share = (together, same) if inside else (apart, 1.0 - same)
                mean = _edges(prior)
                for state in range(3):
                    mass, count = share * prior[state + 1], 2.0 if state == 2 else 1.0
                    posterior = mass * ratios[state] * scale
                    surprise = posterior - mass * evidences[inside] * scale
                    spread, leverage = 0.5 * abs(surprise), mass * (count - mean)
                    if changes[0] > 0.0 or mark or scatters:
                        features = _features(state, inside, changes, mark)
                        _add_state(sums, score, features, surprise, spread, leverage)
                    else:
                        plain[inside, state, 0] += surprise
                        plain[inside, state, 1] += spread
                        plain[inside, state, 2] += leverage
                    if state != 1:
                        ij, size_ij = ij + surprise, size_ij + spread
                        exists_ij += posterior
                    if state != 0:
                        ji, size_ji = ji + surprise, size_ji + spread
                        exists_ji += posterior
                    size_both += spread * (state == 2)
                _add_pair(sums.node_edges, i, j, share * (prior[1] + prior[3]))
                _add_pair(sums.node_edges, j, i, share * (prior[2] + prior[3]))
            _add_pair(sums.node_score, i, j, ij)
            _add_pair(sums.node_score, j, i, ji)
            for node, sent, received in ((i, size_ij, size_ji), (j, size_ji, size_ij)):
                sums.node_information[node, 0, 0] += sent
                sums.node_information[node, 1, 1] += received
                sums.node_information[node, 0, 1] += size_both
                sums.node_information[node, 1, 0] += size_both
            if scatters:
                for a in range(_SIZE):
                    for b in range(_SIZE):
                        sums.scatter[a, b] += score[a] * score[b]
                for a in range(_SIZE):
                    sums.score[a] += score[a]
                    score[a] = 0.0

            sums.links[0] += 1.0 - apart[0]
            sums.links[1] += 1.0 - together[0]
            excess = 1.0 - 1.0 / ((1.0 - usual_same) * evidences[0] + usual_same * evidences[1])
            if mark & (KNOWN | KNOWN << BACK):
                excess = 1.0
            elif mark & FORBIDDEN and mark >> BACK & FORBIDDEN:
                excess = 0.0
            if excess < 0.0:
                sums.deficit[i] += min(-excess, 1.0)
                sums.deficit[j] += min(-excess, 1.0)
            if max(exists_ij, exists_ji) > least_edge or excess > LEAST_EXCESS:
                listed.extend((np.float64(i), np.float64(j), exists_ij, exists_ji, excess))
    for inside in range(2):
        for state in range(3):
            surprise, spread, leverage = plain[inside, state]
            features = _features(state, inside, (0.0, 0.0), 0)
            _add_state(sums, score, features, surprise, spread, leverage)
    for a in range(_SIZE):
        sums.score[a] += score[a]
    return np.array(listed).reshape(-1, 5)


@inner
def _add_pair(by_node: np.ndarray, source: int, target: int, amount: float) -> None:
    by_node[source, 0] += amount
    by_node[target, 1] += amount
