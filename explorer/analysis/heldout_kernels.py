"""The expected likelihood of a cascade when pairs are independent.

In one cascade a pair enters only its target's term, so the expectation factorises. With
A = Π E[e^(−Xθ)] over the sources that exposed the target, and Ẽ the mean tilted by e^(−Xθ):

    never active:  A·e^(−ε·watched)
    step form:     A·e^(−ε·steps survived)·(1 − e^−ε Π Ẽ[e^(−mass·θ)])
    rate form:     A·e^(−ε·time survived)·(ε + Σ mass·Ẽ[θ])
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.models.delays import NEXT_STEP, Delays, integral, mass
from explorer.models.timeline import Timeline
from explorer.numerics.jit import inner, kernel

_DRAWS = 256


class Beliefs(NamedTuple):
    pairs: np.ndarray  # [target, source, :]: the chance of an edge, then the quadrature's strengths
    masses: np.ndarray  # of the quadrature
    row: np.ndarray  # by event: its node's place among the sources


@inner
def _tilted(
    beliefs: Beliefs, column: int, row: int, exposure: float, dose: float, stepwise: bool
) -> tuple[float, float]:
    """E[e^(−exposure·θ)], and the tilted mean of 1 − e^(−dose·θ), or of dose·θ."""
    exists = min(np.float64(beliefs.pairs[column, row, 0]), 1.0)
    survival, reach = 1.0 - exists, 0.0
    for k in range(len(beliefs.masses)):
        strength = beliefs.pairs[column, row, k + 1]
        part = exists * beliefs.masses[k] * (math.exp(-exposure * strength) if exposure else 1.0)
        survival += part
        if dose:
            reach += part * (-math.expm1(-dose * strength) if stepwise else dose * strength)
    survival = max(survival, 1e-300)
    return survival, reach / survival


@inner
def _activation(timeline: Timeline, cascade: int, target: int) -> float:
    for event in range(timeline.start[cascade], timeline.start[cascade + 1]):
        if timeline.node[event] == target:
            return timeline.elapsed[event]
    return math.inf


@kernel
def hazards(
    timeline: Timeline,
    delays: Delays,
    background: np.ndarray,
    beliefs: Beliefs,
    targets: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """These targets' part of each cascade's log predictive."""
    scores, stepwise = np.zeros(len(timeline.watched)), delays.step > 0
    for column, target in enumerate(targets):
        for cascade in range(len(scores)):
            when = _activation(timeline, cascade, target)
            if when == 0:
                continue
            survived = timeline.watched[cascade] if when == math.inf else when - delays.step
            score = -background[target] * (survived / delays.step if stepwise else survived)
            hazard = background[target]
            for event in range(timeline.start[cascade], timeline.start[cascade + 1]):
                since = timeline.elapsed[event]
                if since >= when:
                    break
                dose = 0.0
                if when < math.inf:
                    dose = mass(delays, when - since)[0]
                    if delays.shape == NEXT_STEP and survived - since > 0.5 * delays.step:
                        dose = 0.0
                exposure = integral(delays, survived - since)[0]
                survival, reach = _tilted(
                    beliefs, column, beliefs.row[event], exposure, dose, stepwise
                )
                score += math.log(survival)
                hazard += -math.log1p(-min(reach, 1 - 1e-15)) if stepwise else reach
            if when < math.inf:
                score += np.log(-math.expm1(-hazard) if stepwise else hazard)
            scores[cascade] += score
    return scores


@kernel
def logistic(
    timeline: Timeline,
    delays: Delays,
    intercept: np.ndarray,
    beliefs: Beliefs,
    targets: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """As `hazards`. A step's mean of σ(intercept + Σ θ) has no closed form, so it is sampled."""
    scores = np.zeros(len(timeline.watched))
    odds, against = np.empty((beliefs.pairs.shape[1], _DRAWS)), np.empty(_DRAWS)
    below = np.cumsum(beliefs.masses)
    for column, target in enumerate(targets):
        for row in range(len(odds)):  # e^−θ, stratified and then shuffled
            offset, exists = rng.random(), beliefs.pairs[column, row, 0]
            for draw in range(_DRAWS):
                level, k, other = (draw + offset) / _DRAWS, 0, int(rng.random() * (draw + 1))
                while k < len(below) and level >= exists * below[k]:
                    k += 1
                odds[row, draw] = odds[row, other]
                odds[row, other] = (
                    1.0 if k == len(below) else math.exp(-beliefs.pairs[column, row, k + 1])
                )
        alone = 1 / (1 + math.exp(-intercept[target]))
        for cascade in range(len(scores)):
            when = _activation(timeline, cascade, target) / delays.step
            event, last = timeline.start[cascade], timeline.start[cascade + 1]
            for step in range(1, round(min(when, timeline.watched[cascade] / delays.step)) + 1):
                chance, first = alone, event
                while event < last and timeline.elapsed[event] / delays.step < step - 0.5:
                    event += 1
                if event > first:
                    chance, against[:] = 0.0, math.exp(-intercept[target])
                    for parent in range(first, event):
                        for draw in range(_DRAWS):
                            against[draw] *= odds[beliefs.row[parent], draw]
                    for draw in range(_DRAWS):
                        chance += 1 / (_DRAWS * (1 + against[draw]))
                scores[cascade] += np.log(chance if step > when - 0.5 else max(1 - chance, 1e-16))
    return scores
