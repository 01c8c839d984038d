"""Structure priors by their definitions, and the posterior over all graphs on a few nodes."""

from itertools import product

import numpy as np
from scipy import stats
from scipy.special import logsumexp

from tests.reference.likelihood import log_likelihood


def all_graphs(nodes):
    """As [graph, source, target]."""
    pairs = ~np.eye(nodes, dtype=bool)
    graphs = np.zeros((2 ** pairs.sum(), nodes, nodes), int)
    graphs[:, pairs] = list(product((0, 1), repeat=pairs.sum()))
    return graphs


def triangle_statistic(graphs):
    back = np.swapaxes(graphs, -1, -2)
    paths = [first @ second for first in (graphs, back) for second in (graphs, back)]
    return sum((graphs * (1 - 0.5**count)).sum(axis=(-1, -2)) for count in paths)


def log_prior(graphs, state, hinted):
    """Of each graph, with the groups summed out. Without triangles it is normalised."""
    nodes, strength = len(hinted), lambda name: state.values.get(name, 0.0)
    plain = state.intercept + state.effects[:, :1] + state.effects[:, 1] + strength("hint") * hinted
    mutual = (graphs * np.swapaxes(graphs, 1, 2)).sum(axis=(1, 2)) / 2
    lift = 0.0 if state.plain_intercept is None else state.plain_intercept - state.intercept
    by_labels = []
    for labels in map(np.array, product(range(len(state.shares)), repeat=nodes)):
        log_odds = plain + strength("blocks") * (labels[:, None] == labels)
        logs = (graphs * log_odds).sum(axis=(1, 2)) + strength("reciprocity") * mutual
        normaliser = logsumexp(logs + lift * graphs.sum(axis=(1, 2)))
        by_labels.append(logs - normaliser + np.log(state.shares[labels]).sum())
    return logsumexp(by_labels, axis=0) + strength("triangles") * triangle_statistic(graphs)


def log_likelihoods(graphs, cascades, mean, shape, points=16):
    """Of independent cascades on each graph, with Beta weights integrated out."""
    nodes = len(cascades.nodes)
    x, w = np.polynomial.legendre.leggauss(points)
    weight = (x + 1) / 2
    log_slab = np.log(stats.beta(shape, shape * (1 - mean) / mean).pdf(weight) * w / 2)
    total = np.zeros(len(graphs))
    for target in range(nodes):
        for column in np.unique(graphs[:, :, target], axis=0):
            parents = np.flatnonzero(column)
            axes = dict(zip(parents, np.ix_(*[np.arange(points)] * len(parents)), strict=True))
            theta = [-np.log1p(-weight[axes[i]]) if i in axes else 0.0 for i in range(nodes)]
            joint = log_likelihood(cascades, target, theta, 0.0, "ic", step=1.0)
            joint = joint + sum(log_slab[axis] for axis in axes.values())
            total[(graphs[:, :, target] == column).all(axis=1)] += logsumexp(joint)
    return total


def marginals(graphs, logs):
    return np.einsum("g,gij->ij", np.exp(logs - logsumexp(logs)), graphs)
