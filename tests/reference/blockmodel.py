"""The stochastic block model in exact fractions, straight from its formulas; and planted graphs."""

from fractions import Fraction
from itertools import combinations, permutations
from math import comb, factorial, log, prod

import numpy as np

from explorer.data.network import Network


def partitions(order):
    """Every partition of `order` nodes, once each."""
    if order == 1:
        return [(0,)]
    return [(*rest, group) for rest in partitions(order - 1) for group in range(max(rest) + 2)]


def shares(total, cells):
    return comb(total + cells - 1, total)


def partition_prior(labels):
    order, groups = len(labels), max(labels) + 1
    arrangements = factorial(order) // prod(factorial(labels.count(r)) for r in range(groups))
    return Fraction(factorial(groups), order * comb(order - 1, groups - 1) * arrangements)


def likelihood_and_prior(edges, labels, degree_corrected, directed):
    """`edges` lists an undirected edge once, and `labels` is a tuple with no gaps."""
    order, groups = len(labels), max(labels) + 1
    pairs_of = permutations if directed else combinations

    def cells(pairs):
        ends = [(labels[i], labels[j]) for i, j in pairs]
        return ends if directed else [tuple(sorted(pair)) for pair in ends]

    present, possible = cells(edges), cells(pairs_of(range(order), 2))
    inside = sum(r == s for r, s in present)
    prior = partition_prior(labels) / shares(inside, groups)
    if groups > 1:
        between = len(list(pairs_of(range(groups), 2)))
        prior /= (len(edges) + 1) * shares(len(edges) - inside, between)
    if not degree_corrected:
        graphs = prod(comb(possible.count(cell), present.count(cell)) for cell in set(present))
        return Fraction(1, graphs), prior

    likelihood = Fraction(prod(factorial(present.count(cell)) for cell in set(present)))
    sources, targets = [i for i, _ in edges], [j for _, j in edges]
    for ends in [sources, targets] if directed else [sources + targets]:
        likelihood *= prod(factorial(ends.count(i)) for i in range(order))
        likelihood /= prod(factorial(sum(labels[i] == r for i in ends)) for r in range(groups))
        prior /= shares(len(ends), order)
    return likelihood * (1 if directed else 2**inside), prior


def log_posterior(edges, labels, degree_corrected, directed):
    joint = prod(likelihood_and_prior(edges, labels, degree_corrected, directed))
    return log(joint.numerator) - log(joint.denominator)


def network_of(order, edges, directed=False, groups=None):
    edges = np.array(edges, np.int32).reshape(-1, 2)
    edges = np.unique(edges if directed else np.vstack([edges, edges[:, ::-1]]), axis=0)
    source, target = edges[edges[:, 0] != edges[:, 1]].T
    return Network(tuple(map(str, range(order))), source, target, groups=groups)


def random_edges(order, directed, seed):
    """The edges of a tiny graph whose hidden blocks are each nearly full or nearly empty."""
    rng = np.random.default_rng(seed)
    group, chance = rng.integers(3, size=order), rng.choice([0.03, 0.97], (3, 3))
    if seed % 2:
        group, chance = np.arange(order) % 2, np.eye(2) if seed % 4 == 1 else 0.97 - np.eye(2)
    pairs = (permutations if directed else combinations)(range(order), 2)
    return [(i, j) for i, j in pairs if rng.random() < chance[group[i], group[j]]]


def planted(sizes, degrees, seed, directed=False, tail=None):
    """A graph in which a node of group r has `degrees[r][s]` edges to group s, on average.

    With a `tail`, nodes' shares of those edges follow a Pareto distribution of that index.
    """
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    members = [np.flatnonzero(groups == r) for r in range(len(sizes))]
    share = np.ones(len(groups)) if tail is None else 1 + rng.pareto(tail, len(groups))
    edges = []
    for (r, s), degree in np.ndenumerate(degrees):
        if directed or r <= s:
            pairs = np.outer(share[members[r]], share[members[s]])
            if r == s:
                np.fill_diagonal(pairs, 0)
            linked = rng.random(pairs.shape) < pairs * (sizes[r] * degree / pairs.sum())
            i, j = np.nonzero(np.triu(linked) if r == s and not directed else linked)
            edges.append(np.column_stack([members[r][i], members[s][j]]))
    return network_of(len(groups), np.vstack(edges), directed, groups.astype(np.int32))


def assortative(groups, size, inside, outside, seed, **options):
    degrees = np.where(np.eye(groups), inside, outside / max(groups - 1, 1))
    return planted([size] * groups, degrees, seed, **options)
