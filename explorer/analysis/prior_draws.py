"""Networks drawn from a whole prior, at the values that a result has in force."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from explorer.data.network import Network
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.inference.beliefs import solve_unseen
from explorer.inference.problem import Problem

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
    for _ in range(count):
        source, target, groups = _draw_graph(problem, rng)
        weight = np.interp(rng.standard_normal(len(source)), _SCORES, knots)
        yield Network(posterior.nodes, source, target, weight, groups)


def _draw_graph(
    problem: Problem, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    nodes = len(problem.nodes)
    pairs = nodes * (nodes - 1)
    chosen = rng.choice(pairs, rng.binomial(pairs, problem.density), replace=False, shuffle=False)
    source, other = np.divmod(np.sort(chosen), max(nodes - 1, 1))
    return source.astype(np.int32), (other + (other >= source)).astype(np.int32), None


def edges_of(network: Network, posterior: Posterior) -> Network:
    """What counts as an edge in a drawn network: with no spike, a weight above the cut-off."""
    assert network.weight is not None
    if (cutoff := posterior.problem.values.get("cutoff")) is None:
        return network
    kept = network.weight > cutoff
    return Network(network.nodes, network.source[kept], network.target[kept], network.weight[kept])
