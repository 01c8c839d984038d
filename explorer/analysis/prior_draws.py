"""Networks drawn from a whole prior, at the values that a result has in force."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from explorer.data.network import Network
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.inference.prior_graphs import sample_graph
from explorer.inference.problem import Problem
from explorer.inference.propagation.beliefs import solve_unseen

MOST_EDGES = 2_000_000  # in one drawn network
_SCORES = np.linspace(-3.8, 3.8, 77)


def prior_quantiles(problem: Problem, levels: np.ndarray) -> np.ndarray:
    """Of an ordinary pair's weight under the prior, given that its edge exists."""
    if problem.prior.needs_bounded and not problem.units.bounded:
        raise InputError(
            f"The {problem.prior.key} prior is not a distribution when weights have no upper "
            "limit, so nothing can be drawn from it."
        )
    terms = problem.unseen_terms(np.zeros(1))
    marginals = solve_unseen(terms).marginals(copy=False)
    return problem.units.weight(marginals.quantiles(terms, np.zeros(1, int), levels)[0])


def prior_edges(problem: Problem) -> float:
    """The mean number of pairs with a weight in a network from the prior."""
    return problem.density * len(problem.nodes) * (len(problem.nodes) - 1)


def draw_prior_networks(
    posterior: Posterior, count: int, rng: np.random.Generator
) -> Iterator[Network]:
    """Yield weighted networks from the result's prior, with its learned values and its structure.

    Under a prior with no spike, every pair has a weight.
    """
    problem, nodes = posterior.problem, len(posterior.nodes)
    if (edges := prior_edges(problem)) > MOST_EDGES:
        raise InputError(
            f"This prior gives each node about {edges / nodes:,.0f} links: too many to draw."
        )
    knots = prior_quantiles(problem, ndtr(_SCORES))
    singled_out, own_knots = _own_priors(problem)
    for _ in range(count):
        source, target, groups = sample_graph(problem, rng)
        weight = np.interp(rng.standard_normal(len(source)), _SCORES, knots)
        if len(singled_out):
            keys = source.astype(np.int64) * nodes + target
            _, edge, pair = np.intersect1d(keys, singled_out, return_indices=True)
            weight[edge] = own_knots[pair, rng.integers(own_knots.shape[1], size=len(pair))]
        yield Network(posterior.nodes, source, target, weight, groups)


def _own_priors(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """The pairs with a mean and sd of their own, as keys, and equally likely weights of each."""
    pairs = problem.facts.gaussian
    if not len(pairs):
        return np.zeros(0), np.zeros(0)
    terms = problem.terms.without_events()
    terms = terms._replace(data=terms.data._replace(exposure=0 * terms.data.exposure))
    marginals = solve_unseen(terms).marginals(copy=False)
    strengths = marginals.quantiles(terms, problem.data.find(*pairs.T), (np.arange(64) + 0.5) / 64)
    return pairs @ [len(problem.nodes), 1], problem.units.weight(strengths)


def edges_of(network: Network, posterior: Posterior) -> Network:
    """What counts as an edge in a drawn network: with no spike, a weight above the cut-off."""
    assert network.weight is not None
    if (cutoff := posterior.problem.values.get("cutoff")) is None:
        return network
    kept = network.weight > cutoff
    return Network(network.nodes, network.source[kept], network.target[kept], network.weight[kept])
