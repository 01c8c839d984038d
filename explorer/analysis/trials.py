"""What one trial of a pair is worth.

When node i activates it makes a *trial* on every node j that is still susceptible. If its chance
of success has mean m and variance V, the outcome is expected to take ΔV = V² / (m (1 − m)) off
that variance. The chance counts as seen through Gaussian noise of sd σ, or else a hub's third
decimals would be worth as much as finding an edge. The mutual information is then close to

    −½ log₂(1 − ΔV / (V + σ²))

and a rival that succeeds at odds r leaves the share m / (m + r) of it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from explorer.analysis.draws import by_target
from explorer.analysis.hazards import as_hazards, hazard_of
from explorer.inference import Posterior
from explorer.inference.problem import Problem
from explorer.models.delays import CONSTANT, NEXT_STEP

_ALL_PAIRS, _ROW = 200, 48  # above so many nodes, only so many candidates of a source are followed
RESOLUTION = 0.6  # σ, as a share of a typical edge's chance
# The least prior chance for the reverse of an edge. Real ties are often mutual, and a plan that
# trusts a prior which says otherwise never goes back to look.
RECIPROCITY = 0.4


class Trials(NamedTuple):
    """Pairs by source, and what one trial of each is worth."""

    start: np.ndarray
    target: np.ndarray
    bits: np.ndarray  # with no rival
    tolerance: np.ndarray  # the odds of a rival's success that halve those bits
    hazard: np.ndarray  # the posterior mean
    other_bits: np.ndarray  # by source, of all its pairs that are not listed
    own_bits: np.ndarray  # by source, of all its pairs
    fading: np.ndarray  # by source: the share of its worth that a trial loses, per bit learned
    background: np.ndarray  # by target, as a hazard in one trial
    length: float  # of a trial, as an exposure
    memory: float  # the time over which an active node stays a rival


def value_trials(posterior: Posterior, reciprocity: float) -> Trials:
    problem, count = posterior.problem, len(posterior.nodes)
    blur = RESOLUTION * float(_chance(problem, np.array(problem.slab.centre)))
    source, target = _followed(posterior)
    exists, weight, sd, prior = (
        posterior.at(quantity, source, target)
        for quantity in (
            lambda columns: columns.exists,
            lambda columns: columns.weight,
            lambda columns: columns.sd,
            lambda columns: columns.chance,
        )
    )
    chance = _three_points(problem, weight, sd)

    delays, background = as_hazards(problem)
    length = _trial_length(problem)
    duration = {NEXT_STEP: delays.step, CONSTANT: length}.get(delays.shape, 2 * delays.scale)
    background = background * duration / (delays.step or 1)

    def against_background(exists: np.ndarray, weight: np.ndarray, sd: np.ndarray) -> np.ndarray:
        mass, points = _masses(exists), _three_points(problem, weight, sd)
        mean = np.sum(mass * points, axis=0) + 1e-12
        return _bits(mass, points, blur) * mean / (mean + background.mean())

    other = np.zeros(count)
    if count > _ALL_PAIRS:
        for _, block in by_target(
            posterior, lambda c: against_background(c.exists, c.weight, c.sd)
        ):
            other += block.sum(axis=0, dtype=float)
        other -= np.bincount(source, against_background(exists, weight, sd), count)
        other = np.maximum(other, 0)

    prior = np.clip(prior, 1e-12, 1 - 1e-12)
    reverse = posterior.at(lambda columns: columns.exists, target, source)
    raised = prior + reverse * np.maximum(reciprocity - prior, 0)
    present, absent = exists * raised / prior, (1 - exists) * (1 - raised) / (1 - prior)
    mass = _masses(present / (present + absent))

    bits = _bits(mass, chance, blur)
    second = sum(
        joint.sum(axis=0) * _bits(joint / np.maximum(joint.sum(axis=0), 1e-300), chance, blur)
        for joint in (mass * chance, mass * (1 - chance))
    )
    listed = np.bincount(source, bits, count)
    loss = np.bincount(source, np.maximum(bits - second, 0), count) / np.maximum(listed, 1e-12)
    return Trials(
        start=np.searchsorted(source, np.arange(count + 1)),
        target=target.astype(np.int32),
        bits=bits,
        tolerance=np.sum(mass * chance, axis=0) + 1e-12,
        hazard=-np.log1p(-np.minimum(exists * chance[1:].mean(axis=0), 1 - 1e-9)),
        other_bits=other,
        own_bits=listed + other,
        fading=loss / np.maximum(listed + other, 1e-12),
        background=background,
        length=length,
        memory={NEXT_STEP: 0.0, CONSTANT: math.inf}.get(delays.shape, delays.scale),
    )


def _followed(posterior: Posterior) -> tuple[np.ndarray, np.ndarray]:
    """By source: all pairs, or each source's strongest candidates and the likely ones' reverses."""
    count, data, columns = len(posterior.nodes), posterior.problem.data, posterior.candidates
    if count <= _ALL_PAIRS:
        source, target = np.nonzero(~np.eye(count, dtype=bool))
        return source, target
    order = np.lexsort((-columns.exists * columns.weight, data.source))
    place = np.arange(len(order)) - np.searchsorted(data.source[order], data.source[order])
    chosen = order[place < _ROW]
    source, target = data.source[chosen].astype(np.int64), data.target[chosen].astype(np.int64)
    reverses = (target * count + source)[columns.probability[chosen] > 0.1]
    return np.divmod(np.union1d(source * count + target, reverses), count)


def _trial_length(problem: Problem) -> float:
    """A node that is contagious for ever makes many short trials; any other makes one."""
    delays = problem.reduction.delays
    return (delays.step or 0.25 / problem.units.typical) if delays.shape == CONSTANT else 1.0


def _chance(problem: Problem, strength: np.ndarray) -> np.ndarray:
    """That a lone trial succeeds."""
    hazard = hazard_of(problem, strength, problem.background.mean())
    return -np.expm1(-hazard * _trial_length(problem))


def _three_points(problem: Problem, weight: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """A trial's chance with no edge, and with a weight one sd either side of its mean."""
    sd = np.minimum(sd, np.minimum(weight, 1 - weight) if problem.units.bounded else weight)
    return _chance(problem, problem.units.strength(np.array([0 * sd, weight - sd, weight + sd])))


def _masses(exists: np.ndarray) -> np.ndarray:
    return np.array([1 - exists, exists / 2, exists / 2])


def _bits(mass: np.ndarray, chance: np.ndarray, blur: float) -> np.ndarray:
    mean = np.sum(mass * chance, axis=0)
    variance = np.sum(mass * (chance - mean) ** 2, axis=0)
    explained = variance**2 / np.maximum(mean * (1 - mean), 1e-300)
    return -0.5 * np.log1p(-explained / (variance + blur**2)) / math.log(2)
