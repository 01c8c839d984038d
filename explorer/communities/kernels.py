"""Move nodes or groups, by the exact change in the log posterior of `model.BlockModel`."""

import math
from typing import NamedTuple

import numpy as np

from explorer.communities.graph import Units
from explorer.numerics.jit import inner, kernel

# Smaller gains are rounding error.
LEAST_GAIN = 1e-6


class Blocks(NamedTuple):
    """A partition with its counts. Groups may be empty, and the last four arrays are scratch."""

    directed: bool
    degree_corrected: bool
    order: int
    edge_total: int
    log_factorials: np.ndarray
    labels: np.ndarray
    edges: np.ndarray
    size: np.ndarray
    out_degree: np.ndarray
    in_degree: np.ndarray
    sent: np.ndarray
    received: np.ndarray
    touched: np.ndarray
    dilution: np.ndarray


@inner
def _log_factorial(table: np.ndarray, n: int) -> float:
    if n < len(table):
        return table[n]
    return (n + 0.5) * math.log(n) - n + 0.9189385332046728 + 1 / (12 * n)  # Stirling


@inner
def _log_choose(table: np.ndarray, n: int, k: int) -> float:
    if k == 0:
        return 0.0
    return _log_factorial(table, n) - _log_factorial(table, k) - _log_factorial(table, n - k)


@inner
def _cell(table: np.ndarray, degree_corrected: bool, edges: int, pairs: int) -> float:
    """One pair of groups' term in the log likelihood."""
    if degree_corrected:
        return _log_factorial(table, edges)
    return -_log_choose(table, pairs, edges)


@inner
def _dilution(blocks: Blocks, group: int, extra: int) -> float:
    """The plain likelihood's change between groups if `group` gained nodes with no edges."""
    table, size, change = blocks.log_factorials, blocks.size[group], 0.0
    for other in range(len(blocks.size)):
        if other != group:
            before, after = size * blocks.size[other], (size + extra) * blocks.size[other]
            edges = blocks.edges[group, other]
            change += _log_choose(table, before, edges) - _log_choose(table, after, edges)
            if blocks.directed:
                edges = blocks.edges[other, group]
                change += _log_choose(table, before, edges) - _log_choose(table, after, edges)
    return change


@inner
def _joining(
    blocks: Blocks, group: int, extra: int, own: int, touched: int, groups: int, inside: int
) -> float:
    """The log posterior, less a constant and the dilution, if the unit in hand joins `group`.

    The unit has `extra` nodes, `own` edges within it and edges to `touched` groups. The rest of
    the graph has `groups` groups with `inside` edges within them.
    """
    table, corrected, size = blocks.log_factorials, blocks.degree_corrected, blocks.size[group]
    ways = 1 if blocks.directed else 2
    value = _log_factorial(table, size + extra) - _log_factorial(table, size)
    sent, received = own * ways, own * (2 - ways)
    for other in blocks.touched[:touched]:
        sent += blocks.sent[other]
        received += blocks.received[other]
        if other != group:
            pairs = (size + extra) * blocks.size[other]
            edges = blocks.edges[group, other]
            value += _cell(table, corrected, edges + blocks.sent[other], pairs)
            value -= _cell(table, corrected, edges, pairs)
            if blocks.received[other]:
                edges = blocks.edges[other, group]
                value += _cell(table, corrected, edges + blocks.received[other], pairs)
                value -= _cell(table, corrected, edges, pairs)

    edges, added = blocks.edges[group, group], own + blocks.sent[group] + blocks.received[group]
    value += _cell(table, corrected, edges + added, (size + extra) * (size + extra - 1) // ways)
    value -= _cell(table, corrected, edges, size * (size - 1) // ways)
    groups += size == 0
    inside += added
    if corrected:
        for ends, more in (blocks.out_degree[group], sent), (blocks.in_degree[group], received):
            value += _log_factorial(table, ends) - _log_factorial(table, ends + more)
        value += added * math.log(2) * (ways - 1)

    value -= _log_choose(table, inside + groups - 1, inside)
    value += _log_factorial(table, groups) - _log_choose(table, blocks.order - 1, groups - 1)
    if groups > 1:
        outside = blocks.edge_total - inside
        value -= _log_choose(table, outside + groups * (groups - 1) // ways - 1, outside)
    else:
        value += math.log(blocks.edge_total + 1)
    return value


@inner
def _place(blocks: Blocks, group: int, extra: int, own: int, touched: int, sign: int) -> int:
    """Add the unit in hand to a group's counts, or take it away. Returns the change inside."""
    blocks.size[group] += sign * extra
    before = blocks.edges[group, group]
    blocks.edges[group, group] += sign * own
    blocks.out_degree[group] += sign * own * (1 if blocks.directed else 2)
    blocks.in_degree[group] += sign * own * blocks.directed
    for other in blocks.touched[:touched]:
        sent, received = sign * blocks.sent[other], sign * blocks.received[other]
        blocks.out_degree[group] += sent
        blocks.in_degree[group] += received
        blocks.edges[group, other] += sent
        blocks.edges[other, group] += received if blocks.directed or other == group else sent
    return blocks.edges[group, group] - before


@kernel
def move(
    units: Units, blocks: Blocks, movers: np.ndarray, choices: np.ndarray, slack: float
) -> tuple[float, int]:
    """Put each mover in turn in the best group of `choices`. Returns the gain and how many moved.

    A mover whose group is not among the choices must leave it, whatever that costs. Dilution takes
    a pass over all groups and hardly changes from node to node, so it is not worked out afresh for
    a choice that trails by more than `slack` with the last value.
    """
    groups = inside = moved = 0
    for group in range(len(blocks.size)):
        groups += blocks.size[group] > 0
        inside += blocks.edges[group, group]
        blocks.dilution[group] = 0.0
    gain = 0.0
    for unit in movers:
        touched = 0
        for entry in range(units.start[unit], units.start[unit + 1]):
            group = blocks.labels[units.other[entry]]
            if blocks.sent[group] + blocks.received[group] == 0:
                blocks.touched[touched] = group
                touched += 1
            blocks.sent[group] += units.sent[entry]
            blocks.received[group] += units.received[entry]
        home, extra, own = blocks.labels[unit], units.size[unit], units.inside[unit]
        inside += _place(blocks, home, extra, own, touched, -1)
        groups -= blocks.size[home] == 0

        may_stay = False
        for group in choices:
            may_stay |= group == home
        best, best_value, home_value = home, -np.inf, 0.0
        for turn in range(-1, len(choices)):
            group = home if turn < 0 else choices[turn]
            if turn >= 0 and group == home:
                continue
            value = _joining(blocks, group, extra, own, touched, groups, inside)
            if not blocks.degree_corrected and blocks.size[group]:
                if value + blocks.dilution[group] < best_value - slack:
                    continue
                blocks.dilution[group] = _dilution(blocks, group, extra)
                value += blocks.dilution[group]
            if turn < 0:
                home_value = value
            if value > best_value + LEAST_GAIN and (may_stay or turn >= 0):
                best, best_value = group, value

        gain += best_value - home_value
        moved += best != home
        blocks.labels[unit] = best
        groups += blocks.size[best] == 0
        inside += _place(blocks, best, extra, own, touched, 1)
        for group in blocks.touched[:touched]:
            blocks.sent[group] = blocks.received[group] = 0
    return gain, moved
