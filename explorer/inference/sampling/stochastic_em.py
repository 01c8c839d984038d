"""Learn from the chains' states during warm-up, where belief propagation cannot go first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from explorer.inference.problem import Problem
from explorer.inference.sampling.moves import Chain
from explorer.priors.base import EdgeSums

_INTERCEPT_SD = 2.0  # around the nodes' mean; it keeps a node that never activates finite


def learn_from_chains(problem: Problem, chains: Sequence[Chain], gain: float) -> Problem:
    """Move the prior's values and the logistic intercepts a fraction `gain` of an EM step."""
    data, values, intercept = problem.data, problem.values, problem.background
    if problem.prior.learned() and len(data.source):
        free = problem.terms.chance < 1  # a known edge is not in question
        strength = np.concatenate([chain.strength[free & (chain.strength > 0)] for chain in chains])
        sums = np.array([len(strength), strength.sum(), np.log(strength).sum()]) / len(chains)
        pairs = len(data.source) - len(problem.facts.known) - len(problem.facts.forbidden)
        best = problem.prior.learn(
            values, EdgeSums(pairs, *sums), problem.units, len(problem.nodes)
        )
        values = values | {n: values[n] * (v / values[n]) ** gain for n, v in best.items()}
    if problem.learns_background and len(data.count):
        chance = expit(np.stack([chain.total for chain in chains]))
        trials, target = data.count + data.misses, data.event_target
        score = np.bincount(target, data.count - trials * chance.mean(axis=0), len(intercept))
        spread = trials * np.mean(chance * (1 - chance), axis=0)
        score -= (intercept - intercept.mean()) / _INTERCEPT_SD**2
        information = np.bincount(target, spread, len(intercept)) + _INTERCEPT_SD**-2
        intercept = intercept + gain * np.clip(score / information, -1, 1)
    return replace(problem, values=values, background=intercept)
