"""Who activated whom in an observed cascade.

Given the network, an event is parent i's doing with probability h_i / (ε + Σ h), where h_i is
that parent's hazard. The posterior probability is the mean of that share over the posterior.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss

from explorer.analysis.draws import stored_draws
from explorer.analysis.hazards import as_hazards, hazard_of
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.models.candidates import first_parents
from explorer.models.delays import Delays, mass
from explorer.models.timeline import lay_out
from explorer.numerics.jit import kernel

if TYPE_CHECKING:
    import pandas as pd

START, BACKGROUND = -2, -1  # in place of a parent
_SUSPECTS = (
    12  # parents of one event whose weights are integrated over; the rest are at their means
)
_POINTS, _MOST_ROUNDS, _DRAWS = 16, 60, 1000
_TINY = 1e-6  # at so small a total hazard, the step form is the rate form


class Causes(NamedTuple):
    """A row for each event of one cascade and each of its possible causes, the likeliest first."""

    time: np.ndarray
    node: np.ndarray
    parent: np.ndarray  # a node, START or BACKGROUND
    probability: np.ndarray


def replay(posterior: Posterior, cascade: object, min_probability: float = 0.001) -> pd.DataFrame:
    """The posterior probability of who activated whom in the cascade of this name.

    Returns
    -------
    Columns `time`, `node`, `cause` ("start", "parent" or "background"), `parent` (missing unless
    that is the cause) and `probability`, which sums to one over each node's causes.
    """
    import pandas as pd

    names = posterior.problem.cascades.names
    if str(cascade) not in names:
        raise InputError(f"There is no cascade called {str(cascade)!r} among those fitted.")
    time, node, parent, probability = causes(posterior, names.index(str(cascade)), min_probability)
    nodes = pd.array(posterior.nodes, dtype="str")
    cause = np.select([parent == START, parent == BACKGROUND], ["start", "background"], "parent")
    table = {"time": time, "node": nodes.take(node), "cause": cause}
    table["parent"] = nodes.take(np.maximum(parent, -1), allow_fill=True)
    return pd.DataFrame(table | {"probability": probability})


def causes(posterior: Posterior, cascade: int, min_probability: float = 0.001) -> Causes:
    """`replay` as arrays, for a cascade and nodes given by their indices."""
    problem = posterior.problem
    one = problem.cascades.select(np.array([cascade]))
    delays, background = as_hazards(problem)
    timeline = lay_out(one, delays.step)
    first = first_parents(timeline, delays)
    counts = timeline.tie_start - first
    events = np.arange(len(counts))
    event = np.repeat(events, counts)
    earlier = np.arange(len(event)) + np.repeat(first + counts - np.cumsum(counts), counts)
    masses = _masses(delays, timeline.elapsed[event] - timeline.elapsed[earlier])
    parent = one.node[earlier]
    share = _shares(posterior, one.node, event, parent, masses, background[one.node])

    rest = np.maximum(1 - np.bincount(event, share, len(events)), 0)
    parent = np.append(parent, np.where(timeline.elapsed == 0, START, BACKGROUND))
    event, share = np.append(event, events), np.append(share, rest)
    kept = np.flatnonzero(share >= max(min_probability, 1e-9))
    kept = kept[np.lexsort((-share[kept], event[kept]))]
    return Causes(one.time[event[kept]], one.node[event[kept]], parent[kept], share[kept])


@kernel
def _masses(delays: Delays, delay: np.ndarray) -> np.ndarray:
    return np.array([mass(delays, one)[0] for one in delay])


def _shares(
    posterior: Posterior,
    nodes: np.ndarray,
    event: np.ndarray,
    parent: np.ndarray,
    masses: np.ndarray,
    background: np.ndarray,
) -> np.ndarray:
    """Each parent's share of its event. `nodes` and `background` are by event."""
    problem, columns = posterior.problem, posterior.candidates
    pair = problem.data.find(parent, nodes[event])

    def hazards(strength: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        intercept = problem.background[nodes[event[rows]], None]
        return masses[rows, None] * hazard_of(problem, strength, intercept)

    typical = hazards(problem.units.strength(columns.weight[pair, None]), slice(None))[:, 0]
    mean = columns.exists[pair] * typical
    total = np.maximum(background + np.bincount(event, mean, len(nodes)), 1e-300)
    if posterior.is_point or not len(event):
        return mean / total[event]

    order = np.lexsort((-mean, event))
    place = np.arange(len(order)) - np.searchsorted(event, event)
    main, place = order[place < _SUSPECTS], place[place < _SUSPECTS]
    minor = mean.copy()
    minor[main] = 0
    steady = background + np.bincount(event, minor, len(nodes))

    tracked, stored = stored_draws(posterior, _DRAWS, np.random.default_rng(0))
    if np.isin(pair[main], tracked).all():
        drawn = hazards(stored[:, np.searchsorted(tracked, pair[main])].T.astype(float), main)
        totals = np.tile(steady[:, None], _DRAWS)
        np.add.at(totals, event[main], drawn)
        share = np.mean(drawn / np.maximum(totals[event[main]], 1e-300), axis=1)
    else:
        levels = (np.arange(_POINTS) + 0.5) / _POINTS
        strength = posterior.marginals.quantiles(problem.terms, pair[main], levels)
        hazard = np.zeros((len(nodes), place.max() + 1, _POINTS + 1))
        chance = np.zeros_like(hazard)
        hazard[event[main], place, 1:] = hazards(strength, main)
        chance[event[main], place, 1:] = columns.exists[pair[main], None] / _POINTS
        chance[..., 0] = np.maximum(1 - chance.sum(axis=2), 0)
        scale = np.ones(len(nodes)) if problem.reduction.delays.step else _TINY / total
        hazard *= scale[:, None, None]
        share = _from_marginals(hazard, chance, steady * scale)[event[main], place]

    left = np.maximum(1 - np.bincount(event[main], share, len(nodes)), 0)
    shares = left[event] * minor / np.maximum(steady[event], 1e-300)
    shares[main] = share
    return shares


def _from_marginals(hazard: np.ndarray, chance: np.ndarray, steady: np.ndarray) -> np.ndarray:
    """Shares as [event, parent], from the parents' marginals as [event, parent, point].

    An event makes its parents dependent: one of them, or the steady hazard, must have acted. So
    the joint is taken to be (1 − e^−z) Π cavities, and the cavities are fitted to the marginals.
    """

    def log_survival(cavity: np.ndarray, hazard: np.ndarray) -> np.ndarray:
        return np.log1p(np.maximum(np.sum(cavity * np.expm1(-hazard), axis=-1), -1 + 1e-16))

    cavity = chance.copy()
    logs = log_survival(cavity, hazard)
    for _ in range(_MOST_ROUNDS):
        before = logs.copy()
        for k in range(hazard.shape[1]):
            others = np.delete(logs, k, axis=1).sum(axis=1) - steady
            message = -np.expm1(others[:, None] - hazard[:, k])
            ratio = np.divide(chance[:, k], message, np.zeros_like(message), where=message > 1e-200)
            cavity[:, k] = ratio / np.maximum(ratio.sum(axis=1, keepdims=True), 1e-300)
            logs[:, k] = log_survival(cavity[:, k], hazard[:, k])
        if np.all(np.abs(logs - before) <= -1e-3 * logs.sum(axis=1, keepdims=True)):
            break

    # The first to fire, at a time u within the step: ∫ E[h_i e^(−u h_i)] Π_others E[e^(−u h)] du.
    first, background = np.zeros(logs.shape), np.zeros(len(steady))
    for point, weight in zip(*leggauss(12), strict=True):
        u = (point + 1) / 2
        logs = log_survival(cavity, u * hazard)
        quiet = weight * np.exp(logs.sum(axis=1) - u * steady)
        rate = np.sum(cavity * hazard * np.exp(-u * hazard - logs[..., None]), axis=2)
        first += quiet[:, None] * rate
        background += quiet * steady
    return first / np.maximum(first.sum(axis=1) + background, 1e-300)[:, None]
