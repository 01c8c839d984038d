"""Networks drawn from a posterior, and cascades simulated on them as the data were observed."""

import math
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from scipy.special import ndtr

from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.inference.columns import Columns
from explorer.inference.sampling.draws import DrawMarginals
from explorer.models.delays import NEXT_STEP
from explorer.models.timeline import elapsed_times
from explorer.numerics.jit import kernel

MOST_EDGES = 5_000_000  # in one drawn network
_BATCH_EDGES = 2_000_000  # drawn in one pass over the pairs
_BLOCK = 4_000_000  # pairs whose probabilities are held at once
# The root of a weight is nearly linear in its normal score, so a few quantiles describe it.
_SCORES = np.linspace(-3.5, 3.5, 15)


def expected_edges(posterior: Posterior) -> float:
    """The mean number of edges in a drawn network."""
    unseen = posterior.problem.reduction.unseen * posterior.rungs.exists
    return float(posterior.candidates.exists.sum() + unseen.sum())


def draw_networks(posterior: Posterior, count: int, rng: np.random.Generator) -> Iterator[Network]:
    """Yield `count` weighted networks from the posterior, pairs that are in no event included.

    A sampler's stored draws are used where it has them. Otherwise pairs are drawn independently
    from their marginals. A point estimate yields its one network every time.
    """
    if posterior.is_point:
        source, target, _, weight = posterior.pairs()
        yield from [_network(posterior, source, target, weight)] * count
        return
    if (edges := expected_edges(posterior)) > MOST_EDGES:
        raise InputError(
            f"A network drawn from this posterior has about {edges:,.0f} edges, and simulating "
            f"takes {MOST_EDGES:,} at most. Use a sparse prior."
        )
    batch = max(1, int(_BATCH_EDGES / (edges + 1)))
    tracked, stored = stored_draws(posterior, count, rng)
    data = posterior.problem.data
    sources, targets = data.source[tracked], data.target[tracked]
    rows = iter(stored)
    for first in range(0, count, batch):
        for others in _independent(posterior, min(batch, count - first), tracked, rng):
            present = np.flatnonzero(strength := next(rows))
            weight = posterior.problem.units.weight(strength[present].astype(np.float64))
            joint = sources[present], targets[present], weight
            yield _network(posterior, *map(np.append, others, joint))


def stored_draws(
    posterior: Posterior, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates that a sampler tracked, and `count` draws of their θ as [draw, tracked]."""
    marginals = posterior.marginals
    if not isinstance(marginals, DrawMarginals):
        return np.empty(0, np.int64), np.empty((count, 0))
    chains, kept, _ = marginals.draws.shape
    chosen = np.resize(rng.permutation(chains * kept), count)
    return marginals.tracked, marginals.draws[chosen // kept, chosen % kept]


def _network(
    posterior: Posterior, source: np.ndarray, target: np.ndarray, weight: np.ndarray
) -> Network:
    order = np.argsort(source.astype(np.int64) * len(posterior.nodes) + target)
    ends = source[order].astype(np.int32), target[order].astype(np.int32)
    return Network(posterior.nodes, *ends, weight[order].astype(np.float64))


def _independent(
    posterior: Posterior, count: int, omitted: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The sources, targets and weights of `count` draws from the marginals, less `omitted`."""
    nodes = len(posterior.nodes)
    draws, keys = [], []
    for first, chance in by_target(posterior, lambda columns: columns.exists):
        draw, cell = _flip(np.ascontiguousarray(chance, np.float32).ravel(), count, rng)
        draws.append(draw)
        keys.append(cell + nodes * first)
    draw, key = np.concatenate(draws), np.concatenate(keys)
    if len(omitted):
        kept = ~np.isin(posterior.problem.data.find(key % nodes, key // nodes), omitted)
        draw, key = draw[kept], key[kept]
    pairs, pair = np.unique(key, return_inverse=True)
    target, source = np.divmod(pairs, nodes)
    knots = np.sqrt(posterior.quantiles(source, target, ndtr(_SCORES)))
    place = np.interp(rng.standard_normal(len(pair)), _SCORES, np.arange(len(_SCORES)))
    below = np.minimum(place.astype(np.int64), len(_SCORES) - 2)
    low, high = knots[pair, below], knots[pair, below + 1]
    weight = (low + (place - below) * (high - low)) ** 2
    ends = np.cumsum(np.bincount(draw, minlength=count))[:-1]
    for chosen in np.split(np.argsort(draw, kind="stable"), ends):
        yield source[pair[chosen]], target[pair[chosen]], weight[chosen]


@kernel
def _flip(chance: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Flip each cell's coin `count` times, and list the flips and cells that come up heads.

    One exponential draw skips all the tails before the next head, however many cells they span.
    """
    flips, cells = [0] * 0, [0] * 0
    wait = rng.standard_exponential()
    for cell in range(len(chance)):
        p = min(np.float64(chance[cell]), 1 - 1e-15)
        hazard = p + p * p / 2 if p < 1e-3 else -math.log1p(-p)
        flip = 0
        while wait < hazard * (count - flip):
            flip = min(flip + int(wait / hazard), count - 1)
            flips.append(flip)
            cells.append(cell)
            flip, wait = flip + 1, rng.standard_exponential()
        wait -= hazard * (count - flip)
    return np.array(flips), np.array(cells)


def by_target(
    posterior: Posterior, quantity: Callable[[Columns], np.ndarray]
) -> Iterator[tuple[int, np.ndarray]]:
    """A quantity of all pairs, a block at a time: its first target, and [target, source]."""
    nodes = len(posterior.nodes)
    quantity = cache(quantity)
    for part in np.array_split(np.arange(nodes), nodes**2 // _BLOCK + 1):
        yield int(part[0]), posterior.dense(quantity, None, part).T


def _ran_out(posterior: Posterior) -> bool:
    """Whether the data's cascades were watched until they died out, not until a set time."""
    problem = posterior.problem
    delays, cascades = problem.reduction.delays, problem.cascades
    if delays.shape != NEXT_STEP or problem.model.end is not None:
        return False
    assert cascades.ends is not None
    return np.array_equal(cascades.ends, problem.model.usual_ends(cascades, delays.step))


def usual_watch(posterior: Posterior) -> float | None:
    """For how long the median cascade was watched; None if cascades ran until they died out."""
    problem, cascades = posterior.problem, posterior.problem.cascades
    if _ran_out(posterior):
        return None
    if not len(cascades):
        return problem.model.end or problem.model.simulated_end(np.array([problem.units.typical]))
    assert cascades.ends is not None
    return float(np.median(cascades.ends - cascades.time[cascades.start[:-1]]))


def starts_at(posterior: Posterior, sources: np.ndarray) -> Cascades:
    """Cascades about to begin at time zero: one at each node listed, or at each row of nodes."""
    rows = np.asarray(sources, np.int32)
    count, width = len(rows), rows.shape[1] if rows.ndim == 2 else 1
    watch = usual_watch(posterior)
    return Cascades(
        posterior.nodes,
        tuple(map(str, range(count))),
        np.arange(count + 1) * width,
        rows.flatten(),
        np.zeros(rows.size),
        None if watch is None else np.full(count, float(watch)),
    )


def simulate_like(
    posterior: Posterior,
    network: Network,
    starts: Cascades,
    rng: np.random.Generator,
    *,
    background: bool = True,
) -> Cascades:
    """Simulate under the posterior's model, with its learned delays and background.

    Parameters
    ----------
    starts
        Each new cascade begins with the earliest events of one of these, and is watched until
        its end, or else until the data's last end. Where the data's cascades ran until they died
        out, so do these, and the result has no ends.
    background
        Whether nodes also activate by themselves. Under the logistic model they always do.
    """
    problem = posterior.problem
    ends = starts.ends
    if _ran_out(posterior):
        ends = None
    elif ends is None and problem.cascades.ends is not None and len(problem.cascades):
        ends = np.maximum(problem.cascades.ends.max(), starts.time[starts.start[:-1]])
    first = elapsed_times(starts) == 0
    start = np.concatenate([[0], np.cumsum(first)])[starts.start]
    starts = Cascades(
        starts.nodes, starts.names, start, starts.node[first], starts.time[first], ends
    )
    rates = problem.background * (background or not problem.model.hazards_add)
    return problem.model.spread(network, starts, problem.reduction.delays, rates, rng)
