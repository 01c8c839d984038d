"""A hint: the prior gains a factor e^h for each edge that is in a graph which the user gives."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from explorer.priors.structure.base import Term, strength

HINT = Term(
    key="hint",
    title="Hint",
    summary="Edges are likelier along a network that you know, such as borders or friendships.",
    strength=strength(
        "Hint's effect",
        "What being in the hint adds to an edge's log-odds; 0 is no effect.",
        (-4, 8),
        least=-25,
    ),
    showcase=3.0,
    sd=3.0,
)


def effect_interval(
    effect: float,
    log_likelihood: Callable[[np.ndarray], np.ndarray],
    score: np.ndarray,
    scatter: np.ndarray,
    precision: np.ndarray,
) -> tuple[float, float]:
    """The central 90% interval of h, on a grid: it is lopsided if hinted pairs are all edges.

    h is the gap between the log-odds of the hinted pairs and those of the rest. The likelihood of
    the first is given, by h with all else held; the second's is that of a Poisson count. Both are
    flattened by as much as the other learned strengths widen h's standard error.

    Parameters
    ----------
    score, scatter, precision
        The evidence's gradient, the sum of squares of its dyads' gradients, and the prior's
        precision, over the free coefficients: the intercept first and h last.
    """
    information, ends = scatter + np.diag(precision + 1e-9), np.ix_([0, -1], [0, -1])
    variance, alone = (np.linalg.inv(part)[-1, -1] for part in (information, information[ends]))
    seen = max(scatter[0, 0] - 2 * scatter[0, -1] + scatter[-1, -1], 0.0)
    expected = max(seen - score[0] + score[-1], 1e-3)
    effects = effect + np.sqrt(variance) * np.linspace(-5, 5, 61)
    rest = effects[:, None] - effects  # how far the rest move, by [the hinted pairs' move, h]
    logs = log_likelihood(effects)[:, None] + seen * rest - expected * np.expm1(rest)
    mass = softmax(alone / variance * logs - 0.5 * precision[-1] * effects**2).sum(axis=0)
    low, high = np.interp([0.05, 0.95], np.cumsum(mass) - mass / 2, effects)
    return float(low), float(high)
