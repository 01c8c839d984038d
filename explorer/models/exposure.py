"""Exposure that did not activate: X_ij, for the candidates and for every other pair.

X_ij is source i's total over all cascades, less a correction in each cascade that j joined. So
one target's exposures cost only its co-occurrences, and no n × n array is kept.

The posterior of a pair that is in no event depends on its exposure alone. Those *unseen* pairs
are therefore counted on a ladder of exposures, 32 rungs to the octave, and whatever is known at
the rungs is interpolated.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from explorer.models.delays import Delays, integral, mass
from explorer.models.reduced import Reduced
from explorer.models.timeline import Timeline
from explorer.numerics.jit import inner, kernel

_RUNG_BITS = 47  # a float's low bits, which leave five of its mantissa to number the rungs
_ONE = int(np.float64(1.0).view(np.int64))


class Exposures(NamedTuple):
    """Column 0 of each array is an exposure; column 1 its derivative by the log delay scale."""

    timeline: Timeline
    delays: Delays
    full: np.ndarray  # by event: what it exposes a node to that never activates
    total: np.ndarray  # by source
    unit: float  # the ladder's first octave spans the exposures from 0 to this


def sum_exposures(timeline: Timeline, delays: Delays, typical_strength: float) -> Exposures:
    full, total = np.empty((len(timeline.node), 2)), np.zeros((len(timeline.node_start) - 1, 2))
    exposures = Exposures(timeline, delays, full, total, ladder_unit(typical_strength))
    _add_up(exposures)
    return exposures


def ladder_unit(typical_strength: float) -> float:
    """A power of two, so that small whole exposures fall exactly on rungs."""
    return 2.0 ** math.floor(-math.log2(typical_strength))


def ladder(exposure: np.ndarray, unit: float) -> np.ndarray:
    """The exposure at each rung, from zero to beyond the largest of those given."""
    top = np.float64(1.0 + exposure.max(initial=0.0) / unit)
    rungs = np.arange(((top.view(np.int64) - _ONE) >> _RUNG_BITS) + 3)
    return (((rungs << _RUNG_BITS) + _ONE).view(np.float64) - 1.0) * unit


@inner
def rung(exposure: float, unit: float) -> tuple[int, float]:
    """The rung at or below an exposure, and how far it is towards the next."""
    bits: Any = np.float64(1.0 + exposure / unit).view(np.int64) - _ONE
    return bits >> _RUNG_BITS, (bits & (2**_RUNG_BITS - 1)) / 2.0**_RUNG_BITS


@kernel
def _add_up(exposures: Exposures) -> None:
    timeline = exposures.timeline
    for event in range(len(timeline.node)):
        left = timeline.watched[timeline.cascade[event]] - timeline.elapsed[event]
        value, slope = integral(exposures.delays, left)
        exposures.full[event, 0], exposures.full[event, 1] = value, slope
        exposures.total[timeline.node[event], 0] += value
        exposures.total[timeline.node[event], 1] += slope


@inner
def _correct(
    exposures: Exposures, target: int, column: np.ndarray, mark: np.ndarray, met: np.ndarray
) -> int:
    """Write the target's exposure to each source that it met, and list those in `met`."""
    timeline, count = exposures.timeline, 0
    for k in range(timeline.node_start[target], timeline.node_start[target + 1]):
        event = timeline.by_node[k]
        survived = timeline.elapsed[event] - exposures.delays.step
        cascade = timeline.cascade[event]
        for other in range(timeline.start[cascade], timeline.start[cascade + 1]):
            source = timeline.node[other]
            if mark[source] != target:
                mark[source], met[count] = target, source
                column[source, 0] = exposures.total[source, 0]
                column[source, 1] = exposures.total[source, 1]
                count += 1
            value, slope = integral(exposures.delays, survived - timeline.elapsed[other])
            column[source, 0] += value - exposures.full[other, 0]
            column[source, 1] += slope - exposures.full[other, 1]
    return count


@inner
def _tally(unseen: np.ndarray, exposure: float, slope: float, copies: float, unit: float) -> None:
    below, above = rung(max(exposure, 0.0), unit)
    unseen[below, 0] += copies * (1.0 - above)
    unseen[below + 1, 0] += copies * above
    unseen[below, 1] += copies * slope * (1.0 - above)
    unseen[below + 1, 1] += copies * slope * above


@kernel
def expose(
    exposures: Exposures,
    data: Reduced,
    delay: np.ndarray,
    first: int,
    last: int,
    slopes: np.ndarray,
    rungs: int,
) -> np.ndarray:
    """Fill in some targets' exposures and masses.

    Returns, for each rung, the number of unseen pairs and the sum of their slopes.
    """
    nodes, total = len(exposures.total), exposures.total
    column, met = np.empty((nodes, 2)), np.empty(nodes, np.int64)
    mark, apart = np.full(nodes, -1), np.zeros(nodes)
    unseen = np.zeros((rungs, 2))
    for target in range(first, last):
        count = _correct(exposures, target, column, mark, met)
        if mark[target] != target:
            apart[target] += 1
        mark[target] = -1
        for pair in range(data.pair_start[target], data.pair_start[target + 1]):
            source = data.source[pair]
            if mark[source] != target:
                column[source, 0], column[source, 1] = total[source, 0], total[source, 1]
                apart[source] += 1
            mark[source] = -1
            data.exposure[pair] = max(column[source, 0], 0.0)
            if len(slopes):
                slopes[pair] = column[source, 1]
        for k in range(count):
            source = met[k]
            apart[source] += 1
            if mark[source] == target:
                _tally(unseen, column[source, 0], column[source, 1], 1.0, exposures.unit)
    for source in range(nodes):
        strangers = last - first - apart[source]
        _tally(unseen, total[source, 0], total[source, 1], strangers, exposures.unit)
    entries = data.entry_start[data.pair_start[first]], data.entry_start[data.pair_start[last]]
    for entry in range(entries[0], entries[1]):
        data.mass[entry], slope = mass(exposures.delays, np.float64(delay[entry]))
        if len(data.mass_slope):
            data.mass_slope[entry] = slope
    return unseen


@kernel
def expose_pairs(exposures: Exposures, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The exposures of pairs that are sorted by target."""
    nodes = len(exposures.total)
    column, met, mark = np.empty((nodes, 2)), np.empty(nodes, np.int64), np.full(nodes, -1)
    values = np.empty(len(source))
    for k in range(len(source)):
        if k == 0 or target[k] != target[k - 1]:
            _correct(exposures, target[k], column, mark, met)
        known = column if mark[source[k]] == target[k] else exposures.total
        values[k] = max(known[source[k], 0], 0.0)
    return values


@kernel
def interpolate(
    exposures: Exposures,
    data: Reduced,
    at_candidates: np.ndarray,
    at_rungs: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write a quantity's value for every chosen pair into out[target, source]."""
    nodes = len(exposures.total)
    column, met, mark = np.empty((nodes, 2)), np.empty(nodes, np.int64), np.full(nodes, -1)
    usual, values = np.empty(nodes), np.empty(nodes)
    for source in range(nodes):
        usual[source] = _between(at_rungs, exposures.total[source, 0], exposures.unit)
    for row in range(len(targets)):
        target = targets[row]
        for source in range(nodes):
            values[source] = usual[source]
        for k in range(_correct(exposures, target, column, mark, met)):
            values[met[k]] = _between(at_rungs, column[met[k], 0], exposures.unit)
            mark[met[k]] = -1
        for pair in range(data.pair_start[target], data.pair_start[target + 1]):
            values[data.source[pair]] = at_candidates[pair]
        values[target] = 0.0
        for k in range(len(sources)):
            out[row, k] = values[sources[k]]


@inner
def _between(at_rungs: np.ndarray, exposure: float, unit: float) -> float:
    below, above = rung(max(exposure, 0.0), unit)
    return at_rungs[below] + above * (at_rungs[below + 1] - at_rungs[below])
