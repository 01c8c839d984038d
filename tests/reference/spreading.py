"""Who caused an event, how far a cascade goes and what a trial tells, all by brute force."""

from itertools import product

import numpy as np
from scipy import stats
from scipy.special import entr

from tests.reference.likelihood import kernel, log_likelihood, passed


def causes(cascades, cascade, target, prior, shape, background=0.0, scale=1.0, step=0.0, points=40):
    """{parent or None: its mean share of the hazard}, over a grid of all edges into the target.

    `prior` is the density, and the Beta slab's mean and shape.
    """
    density, mean, a = prior
    weights = stats.beta(a, a * (1 - mean) / mean).ppf((np.arange(points) + 0.5) / points)
    values = np.append(0, -np.log1p(-weights))
    masses = np.append(1 - density, np.full(points, density / points))
    others = [node for node in range(len(cascades.nodes)) if node != target]
    theta = dict(zip(others, np.meshgrid(*[values] * len(others)), strict=True))
    joint = np.prod(np.meshgrid(*[masses] * len(others)), axis=0)
    joint = joint * np.exp(log_likelihood(cascades, target, theta, background, shape, scale, step))

    events = slice(cascades.start[cascade], cascades.start[cascade + 1])
    times = dict(zip(cascades.node[events].tolist(), cascades.time[events], strict=True))
    hazards = {None: background}
    for node, time in times.items():
        if (delay := times[target] - time) <= 0:
            continue
        if shape == "ic":
            hazards[node] = theta[node] * (delay == step)
        elif step:
            mass = passed(shape, scale, delay) - passed(shape, scale, delay - step)
            hazards[node] = theta[node] * mass
        else:
            hazards[node] = theta[node] * kernel(shape, scale, delay)
    total = np.maximum(sum(hazards.values()), 1e-300)
    return {node: np.sum(joint * hazard / total) / joint.sum() for node, hazard in hazards.items()}


def outcomes(chance, sources):
    """(probability, set of nodes reached) for each set of edges that could fire, given a matrix."""
    pairs = list(zip(*np.nonzero(chance), strict=True))
    for fired in product((False, True), repeat=len(pairs)):
        live = [pair for pair, fires in zip(pairs, fired, strict=True) if fires]
        reached = set(sources)
        for _ in chance:
            reached |= {j for i, j in live if i in reached}
        yield np.prod([chance[p] if p in live else 1 - chance[p] for p in pairs]), reached


def blurred_information(weights, masses, noise, rival=0.0):
    """Bits shared by a weight plus Gaussian noise and a trial, which a rival may also win."""
    seen = np.linspace(-6 * noise, 1 + 6 * noise, 600)
    joint = masses * stats.norm.pdf(seen[:, None], weights, noise)
    joint /= joint.sum()
    success = np.sum(joint * (1 - (1 - weights) * (1 - rival)), axis=1)
    table = np.array([success, joint.sum(axis=1) - success])
    nats = entr(table.sum(axis=0)).sum() + entr(table.sum(axis=1)).sum() - entr(table).sum()
    return nats / np.log(2)
