"""One edge in full: prior × likelihood = posterior, and the counts behind it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.inference.columns import INTERVAL
from explorer.inference.problem import Problem
from explorer.inference.propagation.beliefs import solve_unseen
from explorer.priors.slab import log_densities

if TYPE_CHECKING:
    from explorer.inference.posterior import Posterior

POINTS = 160


class PriorCurve(NamedTuple):
    weights: np.ndarray
    density: np.ndarray  # of the weight, given that the edge exists
    spike: float  # the chance that it does not


class Edge(NamedTuple):
    """Curves are over `weights`, of which there are always `POINTS`."""

    source: str
    target: str
    probability: float
    weight: float
    sd: float
    low: float
    high: float
    source_active: int  # cascades that the source joined
    followed: int  # those in which it is a possible parent of the target
    only_parent: int  # those in which it is the only one
    exposure: float  # chances, or hazard time, that did not activate the target
    weights: np.ndarray
    prior: np.ndarray  # density, given that the edge exists
    likelihood: np.ndarray  # with its peak at one
    posterior: np.ndarray  # density, given that the edge exists; zeros for a point estimate
    prior_spike: float
    posterior_spike: float


def prior_curve(problem: Problem) -> PriorCurve:
    """The prior of an ordinary pair, in weight units."""
    top = problem.units.top
    if not problem.units.bounded and not problem.prior.needs_bounded:
        terms = problem.unseen_terms(np.zeros(1))
        prior = solve_unseen(terms).marginals(copy=False)
        top = prior.quantiles(terms, np.zeros(1, int), np.array([0.995]))[0, 0]
    weights = _axis(top)
    strengths = problem.units.strength(weights)
    density = np.exp(log_densities(problem.slab, 0, strengths)) * _stretch(problem, weights)
    return PriorCurve(weights, density, 1 - problem.density)


def inspect(posterior: Posterior, source: int, target: int) -> Edge:
    problem, data = posterior.problem, posterior.problem.data
    rivals = slice(data.pair_start[target], data.pair_start[target + 1])
    pair = int(rivals.start + np.searchsorted(data.source[rivals], source))
    columns, followed, only_parent = posterior.candidates, 0, 0
    if pair < rivals.stop and data.source[pair] == source:
        events = data.event[data.entry_start[pair] : data.entry_start[pair + 1]]
        first = data.event_start[target]
        theirs = data.event[data.entry_start[rivals.start] : data.entry_start[rivals.stop]]
        followed = data.count[events].sum()
        only_parent = data.count[events][np.bincount(theirs - first)[events - first] == 1].sum()
    else:
        exposure = problem.reduction.exposure_of(np.array([source]), np.array([target]))
        terms = problem.unseen_terms(exposure)
        if problem.chances is not None:
            terms = terms._replace(chance=np.array([problem.chances[source, target]], np.float64))
        columns, pair = posterior.columns(terms), 0
        if problem.structure is not None and problem.structure.sampled is not None:
            drawn = np.array([problem.structure.sampled[source, target]], np.float64)
            columns = posterior.columns(terms, replace(columns.marginals, exists=drawn))

    terms, marginals = columns.terms, columns.marginals
    low, high = columns.quantiles(np.array([pair]), INTERVAL)[0]
    weights = _axis(1.0 if problem.units.bounded else max(problem.units.top, 1.5 * high))
    strengths, stretch = problem.units.strength(weights), _stretch(problem, weights)
    likelihood = marginals.log_likelihood(terms, pair, strengths)
    return Edge(
        source=problem.nodes[source],
        target=problem.nodes[target],
        probability=float(columns.probability[pair]),
        weight=float(columns.weight[pair]),
        sd=float(columns.sd[pair]),
        low=float(low),
        high=float(high),
        source_active=int(np.diff(problem.reduction.exposures.timeline.node_start)[source]),
        followed=int(followed),
        only_parent=int(only_parent),
        exposure=float(terms.data.exposure[pair]),
        weights=weights,
        prior=np.exp(log_densities(terms.slab, pair, strengths)) * stretch,
        likelihood=np.exp(likelihood - likelihood.max()),
        posterior=marginals.density(terms, pair, strengths) * stretch,
        prior_spike=float(1 - terms.chance[min(pair, len(terms.chance) - 1)]),
        posterior_spike=float(1 - columns.exists[pair]),
    )


def _axis(top: float) -> np.ndarray:
    return (np.arange(POINTS) + 0.5) * (top / POINTS)


def _stretch(problem: Problem, weights: np.ndarray) -> np.ndarray:
    """dθ / d weight"""
    return 1 / (1 - weights) if problem.units.bounded else np.ones_like(weights)
