"""Where the prior decides the answer, pair by pair."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy.special import logsumexp, ndtr, rel_entr

from explorer.analysis.refits import Report, silent
from explorer.analysis.sweep import edge_count
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.inference.columns import Columns, Layer
from explorer.models.reduced import STEP
from explorer.numerics.jit import kernel
from explorer.numerics.lanes import log
from explorer.options import look_up
from explorer.priors.slab import Slab, log_density, to_weight

PRIOR_LAYERS = {
    "kl": Layer("What the data taught", "KL from the pair's prior to its posterior, in bits."),
    "sensitivity": Layer(
        "Sensitivity to the prior",
        "The share of the posterior that moves between a laxer and a firmer prior.",
    ),
    "conflict": Layer(
        "Prior-data conflict",
        "The bits by which a noncommittal prior foretells this pair's data better.",
    ),
}

POWERS = (0.8, 1.25)  # to which the prior is raised, to hold it less and more firmly
_MOST_BITS = 40.0
_SCORES = np.linspace(-2.7, 2.7, 13)  # the posterior is cut into bins at these normal scores
_MASSES = np.diff(ndtr(_SCORES))
_GRID = np.sin((np.arange(24) + 0.5) * np.pi / 48) ** 2  # finer at the ends, as likelihoods are
_CHUNK = 20_000  # entries and pairs that are worked on at once


@dataclass(frozen=True, eq=False)
class PriorLayers:
    """The layers of `PRIOR_LAYERS` for every ordered pair; made by `prior_layers`."""

    posterior: Posterior
    candidates: dict[str, np.ndarray]
    of_unseen: Callable[[Columns], dict[str, np.ndarray]]

    def of(self, name: str, columns: Columns) -> np.ndarray:
        """A layer as a quantity for the posterior's `dense` and `at`."""
        in_events = columns is self.posterior.candidates
        return (self.candidates if in_events else self.of_unseen(columns))[name]

    def layer(
        self, name: str, sources: np.ndarray | None = None, targets: np.ndarray | None = None
    ) -> np.ndarray:
        """As [source, target], for the chosen nodes or all."""
        look_up(PRIOR_LAYERS, name, "layer")
        return self.posterior.dense(lambda columns: self.of(name, columns), sources, targets)

    def top(self, name: str, count: int = 10) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The sources, targets and values of the highest pairs, among those in some event."""
        values, data = look_up(self.candidates, name, "layer"), self.posterior.problem.data
        best = np.argsort(-values, kind="stable")[:count]
        best = best[values[best] > 0]
        return data.source[best], self._targets[best], values[best]

    def most_affected(self, name: str, count: int = 10) -> pd.DataFrame:
        """The pairs of `top` by name, with their probability and weight."""
        source, target, values = self.top(name, count)
        nodes = np.array(self.posterior.nodes, object)
        return pd.DataFrame(
            {
                "source": nodes[source],
                "target": nodes[target],
                name: values,
                "probability": self.posterior.at(lambda c: c.probability, source, target),
                "weight": self.posterior.at(lambda c: c.weight, source, target),
            }
        )

    @cached_property
    def _targets(self) -> np.ndarray:
        return self.posterior.problem.data.target


def prior_layers(posterior: Posterior, report: Report = silent) -> PriorLayers:
    """What the data taught about each pair, how much it leans on the prior, and where they clash.

    - `kl` is KL(posterior ‖ prior), spike and slab together.
    - `sensitivity` is the total variation between the pair's posteriors under its prior raised to
      the powers 0.8 and 1.25 (a power of 0 is even odds on an edge, and a flat weight).
    - `conflict` is log2 of the Bayes factor, if above zero, for a prior with the posterior's own
      density and a flat weight. Under a right prior it passes k bits once in 2^k at most.

    Each holds the other pairs where they are.
    """
    if posterior.is_point:
        raise InputError("A point estimate has no distribution to set against the prior.")
    nodes = len(posterior.nodes)
    density = float(np.clip(edge_count(posterior) / max(nodes * (nodes - 1), 1), 1e-9, 1 - 1e-9))
    return PriorLayers(
        posterior,
        _layers(posterior.candidates, density, report),
        cache(lambda columns: _layers(columns, density, silent)),
    )


def _layers(columns: Columns, density: float, report: Report) -> dict[str, np.ndarray]:
    data, pairs = columns.terms.data, columns.everyone
    push = _mean_push(columns)
    totals = (
        np.bincount(data.event, push, len(data.count)) + columns.terms.background[data.event_target]
    )
    layers = {name: np.zeros(len(pairs)) for name in PRIOR_LAYERS}
    cuts = np.flatnonzero(np.diff((data.entry_start[:-1] + pairs) // _CHUNK)) + 1
    for part in np.split(pairs, cuts) if len(pairs) else ():
        report(part[0] / len(pairs), "Setting each pair's posterior against its prior…")
        chance = columns.chance[part]
        knots = np.nan_to_num(columns.marginals.quantiles(columns.terms, part, ndtr(_SCORES)))
        knots = np.maximum(knots, 1e-12 * columns.units.typical)
        layers["kl"][part], layers["sensitivity"][part] = _shift(columns, part, chance, knots)
        layers["conflict"][part] = _conflict(columns, part, chance, knots, density, push, totals)
    return layers


def _log_prior(columns: Columns, pairs: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """The slab's log density per unit of weight, as [pair, strength]."""
    stretch = strengths if columns.units.bounded else 0.0
    return _log_slab(columns.terms.slab, pairs, strengths) + stretch


@kernel
def _log_slab(slab: Slab, pairs: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    values = np.empty(strengths.shape)
    for row, pair in enumerate(pairs):
        for k in range(strengths.shape[1]):
            weight = to_weight(slab, strengths[row, k])
            values[row, k] = log_density(slab, pair, strengths[row, k], weight, log(weight))
    return values


def _shift(
    columns: Columns, pairs: np.ndarray, chance: np.ndarray, knots: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """KL and sensitivity, on bins that follow each pair's posterior."""
    units, exists = columns.units, np.clip(columns.exists[pairs], 0, 1)
    roots = np.sqrt(knots)  # the slab is smooth in √θ, even where it has a pole at zero
    middle = ((roots[:, 1:] + roots[:, :-1]) / 2) ** 2
    at_knots, at_middle = (
        _log_slab(columns.terms.slab, pairs, x) + np.log(4 * x) / 2 for x in (knots, middle)
    )
    simpson = np.logaddexp(np.logaddexp(at_knots[:, 1:], at_knots[:, :-1]), at_middle + np.log(4))
    log_bin = simpson + np.log(np.maximum(np.diff(roots), 1e-9 * roots[:, 1:]) / 6)
    masses = _MASSES / _MASSES.sum()
    slab_kl = np.maximum((np.log(_MASSES) - log_bin) @ masses, 0)
    chance = np.clip(chance, 1e-15, 1 - 1e-15)
    kl = rel_entr(exists, chance) + rel_entr(1 - exists, 1 - chance) + exists * slab_kl

    mass = np.column_stack([1 - exists, exists[:, None] * masses])
    on = _log_prior(columns, pairs, middle) + np.log(chance * units.top)[:, None]
    height = np.column_stack([np.log1p(-chance), on])
    height = np.where(mass > 0, height, -np.inf)
    height = np.maximum(height - height.max(axis=1, keepdims=True), -300)
    laxer, firmer = (mass * np.exp((power - 1) * height) for power in POWERS)
    moved = laxer / laxer.sum(axis=1, keepdims=True) - firmer / firmer.sum(axis=1, keepdims=True)
    return np.clip(kl / np.log(2), 0, _MOST_BITS), np.abs(moved).sum(axis=1) / 2


def _mean_push(columns: Columns) -> np.ndarray:
    """What each entry adds to its event's total, on average."""
    data, units = columns.terms.data, columns.units
    weight = np.nan_to_num(columns.weight)
    if data.form == STEP and units.bounded:
        strength = units.strength(columns.exists * weight)
    else:
        strength = columns.exists * units.strength(weight)
    return data.mass * strength[data.entry_pair]


def _conflict(
    columns: Columns,
    pairs: np.ndarray,
    chance: np.ndarray,
    knots: np.ndarray,
    density: float,
    push: np.ndarray,
    totals: np.ndarray,
) -> np.ndarray:
    """Both priors are integrated on one grid: the posterior's knots among weights of every size."""
    data, units = columns.terms.data, columns.units
    top = np.maximum(units.top, units.weight(knots[:, -1:]) * (1 if units.bounded else 1.5))
    weights = np.sort(np.hstack([units.weight(knots), top * _GRID]), axis=1)
    borders = np.hstack([0 * top, (weights[:, 1:] + weights[:, :-1]) / 2, top])
    strengths = np.hstack([0 * top, units.strength(weights)])  # the spike comes first

    start = data.entry_start[pairs[0] : pairs[-1] + 2]
    entries, owner = slice(start[0], start[-1]), np.repeat(pairs - pairs[0], np.diff(start))
    events = data.event[entries]
    rest = totals[events] - push[entries]
    terms = data.log_terms(events, rest + strengths[owner].T * data.mass[entries])
    running = np.cumsum(np.pad(terms, ((0, 0), (1, 0))), axis=1)
    likelihood = np.diff(running[:, start - start[0]]).T - data.exposure[pairs, None] * strengths

    with np.errstate(divide="ignore"):
        spike, slab = likelihood[:, 0], likelihood[:, 1:] + np.log(np.diff(borders))
        own = logsumexp(slab + _log_prior(columns, pairs, strengths[:, 1:].copy()), axis=1)
        flat = logsumexp(slab, axis=1) - np.log(top[:, 0])
        own = np.logaddexp(own + np.log(chance), spike + np.log1p(-chance))
    flat = np.logaddexp(flat + np.log(density), spike + np.log1p(-density))
    return np.clip((flat - own) / np.log(2), 0, _MOST_BITS)
