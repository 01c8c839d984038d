"""Every model as competing hazards, which is how blame and information are shared among parents."""

import numpy as np

from explorer.inference.problem import Problem
from explorer.models.delays import NEXT_STEP, Delays


def as_hazards(problem: Problem) -> tuple[Delays, np.ndarray]:
    """The delay kernel and each node's background rate.

    A logistic node fails to activate with probability exp(−softplus(z)), so that is its hazard.
    """
    delays = problem.reduction.delays
    if problem.model.hazards_add:
        return delays, problem.background
    return delays._replace(shape=NEXT_STEP), np.logaddexp(0, problem.background)


def hazard_of(problem: Problem, strength: np.ndarray, intercept: np.ndarray | float) -> np.ndarray:
    """What an edge adds to its target's hazard: θ, or under the logistic model θ's lone effect."""
    if problem.model.hazards_add:
        return strength
    return np.logaddexp(0, intercept + strength) - np.logaddexp(0, intercept)
