"""Coordinate ascent on a target's log posterior, with a stride along each sweep's net move."""

import math
from typing import NamedTuple

import numpy as np

from explorer.inference.climbing.ascent import INTERCEPT_SD, Climb, move_intercept
from explorer.inference.climbing.links import derivatives, log_term
from explorer.inference.problem import Terms
from explorer.models.reduced import LOGISTIC, Reduced
from explorer.numerics.jit import inner, kernel
from explorer.priors.slab import of_pair

_ROUNDING = 1e-13  # a relative move that is only noise


class Search(NamedTuple):
    """Each event's derivatives are kept, so a strength that stays at zero costs only a sum."""

    strength: np.ndarray  # by candidate
    free: np.ndarray  # false where the strength is held
    moved: np.ndarray  # the strength's move in this sweep
    total: np.ndarray  # by event
    slope: np.ndarray
    curvature: np.ndarray
    total_moved: np.ndarray


@inner
def _shift_total(form: int, climb: Climb, search: Search, event: int, step: float) -> None:
    search.total[event] += step
    search.total_moved[event] += step
    search.slope[event], search.curvature[event] = derivatives(
        form, climb.hits[event], climb.misses[event], search.total[event]
    )


@inner
def _trusted(form: int, total: float, step: float) -> float:
    """How many times a total may make that step before Newton's quadratic stops being a guide.

    A step up a hazard always falls short of the best; any other may overshoot.
    """
    if form == LOGISTIC:
        return max(1.0, 0.5 * abs(total)) / abs(step)
    return -0.75 * total / step if step < 0.0 else math.inf


@inner
def _update(data: Reduced, climb: Climb, search: Search, pair: int) -> float:
    """Make one guarded Newton step; return how far the strength was from its best, in sds."""
    entries, strength = range(data.entry_start[pair], data.entry_start[pair + 1]), search.strength
    slope = climb.shift[pair] - climb.precision[pair] * strength[pair]
    curvature = climb.precision[pair] + 1e-300
    for entry in entries:
        slope += data.mass[entry] * search.slope[data.event[entry]]
        curvature += data.mass[entry] ** 2 * search.curvature[data.event[entry]]
    step = max(slope / curvature, -strength[pair])
    if abs(step) <= _ROUNDING * strength[pair]:
        return 0.0
    distance, share = math.sqrt(step * slope), 1.0
    for entry in entries:
        total = search.total[data.event[entry]]
        share = min(share, _trusted(data.form, total, data.mass[entry] * step))
    search.moved[pair] = share * step
    strength[pair] += share * step
    for entry in entries:
        _shift_total(data.form, climb, search, data.event[entry], data.mass[entry] * share * step)
    return distance


@inner
def _stride(data: Reduced, climb: Climb, search: Search, target: int) -> None:
    """Newton's step along the sweep's net move.

    Parents that mostly occur together make a narrow valley, down which single steps only creep.
    """
    pairs = range(data.pair_start[target], data.pair_start[target + 1])
    events = range(data.event_start[target], data.event_start[target + 1])
    slope, curvature, most = 0.0, 1e-300, math.inf
    for pair in pairs:
        moved, strength = search.moved[pair], search.strength[pair]
        slope += moved * (climb.shift[pair] - climb.precision[pair] * strength)
        curvature += moved * moved * climb.precision[pair]
        if moved < 0.0:
            most = min(most, -strength / moved)
    for event in events:
        moved = search.total_moved[event]
        slope += moved * search.slope[event]
        curvature += moved * moved * search.curvature[event]
        most = min(most, _trusted(data.form, search.total[event], moved))
    length = min(slope / curvature, most)
    if length > 0.0:
        for pair in pairs:
            strength = search.strength[pair] + length * search.moved[pair]
            search.strength[pair] = strength * (strength > _ROUNDING * search.strength[pair])
        for event in events:
            _shift_total(data.form, climb, search, event, length * search.total_moved[event])


@kernel
def sweep(terms: Terms, climb: Climb, search: Search, targets: np.ndarray) -> None:
    """Update the targets' free candidates in turn and their intercepts, and tally the objective."""
    data, slab, strength = terms.data, terms.slab, search.strength
    for target in targets:
        pairs = range(data.pair_start[target], data.pair_start[target + 1])
        events = range(data.event_start[target], data.event_start[target + 1])
        background = terms.background[target]
        for event in events:
            search.total[event], search.total_moved[event] = background, 0.0
        for pair in pairs:
            search.moved[pair] = 0.0
            if strength[pair] > 0.0:
                for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
                    search.total[data.event[entry]] += data.mass[entry] * strength[pair]
        for event in events:
            _shift_total(data.form, climb, search, event, 0.0)

        change = likelihood = penalty = slope = curvature = 0.0
        for pair in pairs:
            if search.free[pair]:
                change = max(change, _update(data, climb, search, pair))
        _stride(data, climb, search, target)

        for pair in pairs:
            if search.free[pair]:
                gap = strength[pair] - of_pair(slab.mean, pair)
                penalty += slab.rate * strength[pair] + 0.5 * of_pair(slab.precision, pair) * gap**2
                likelihood -= data.exposure[pair] * strength[pair]
        for event in events:
            hits, misses = climb.hits[event], climb.misses[event]
            likelihood += log_term(data.form, hits, misses, search.total[event])
            slope, curvature = slope + search.slope[event], curvature + search.curvature[event]
        if len(climb.usual_intercept):
            penalty += 0.5 * ((background - climb.usual_intercept[target]) / INTERCEPT_SD) ** 2
            change = max(change, move_intercept(terms, climb, target, slope, curvature, 1.0))
        climb.likelihood[target], climb.penalty[target] = likelihood, penalty
        climb.change[target] = change
