"""The exact posterior of a tiny network under the sparse prior, by brute force."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import logsumexp

from tests.reference.likelihood import log_likelihood


class Exact(NamedTuple):
    probability: np.ndarray  # [source, target]
    weight: np.ndarray
    sd: np.ndarray
    log_evidence: float


def integrate(cascades, density, mean, shape, points=24, *, delay, **model):
    """Beta(shape, ·) weights; for each target, a full grid over all its possible parents."""
    nodes = len(cascades.nodes)
    x, w = np.polynomial.legendre.leggauss(points)
    weight = np.append(0.0, (x + 1) / 2)
    slab = stats.beta(shape, shape * (1 - mean) / mean).pdf(weight[1:]) * w / 2
    log_prior = np.log(np.append(max(1 - density, 1e-300), density * slab))
    probability, first, second = np.zeros((3, nodes, nodes))
    evidence = 0.0
    for target in range(nodes):
        parents = [i for i in range(nodes) if i != target]
        axes = dict(zip(parents, np.ix_(*[np.arange(points + 1)] * len(parents)), strict=True))
        theta = {i: -np.log1p(-weight[axis]) for i, axis in axes.items()}
        joint = sum(log_prior[axis] for axis in axes.values())
        joint = joint + log_likelihood(cascades, target, theta, shape=delay, **model)
        evidence += logsumexp(joint)
        mass = np.exp(joint - logsumexp(joint))
        for i, axis in axes.items():
            probability[i, target] = np.sum(mass * (axis > 0))
            first[i, target] = np.sum(mass * weight[axis]) / probability[i, target]
            second[i, target] = np.sum(mass * weight[axis] ** 2) / probability[i, target]
    return Exact(probability, first, np.sqrt(second - first**2), evidence)
