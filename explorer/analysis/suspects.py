"""Two possible parents of one node: a posterior small enough to compute exactly, and to draw."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.data.cascades import Cascades
from explorer.inference import Posterior, Run, Settings
from explorer.inference.problem import Problem
from explorer.priors.slab import log_densities

REACH = 3.0
AXIS = (np.arange(240) + 0.5) * (REACH / 240)

_NODES = ("Ann", "Bo", "Cy")
_FOLLOWS_BOTH, _FOLLOWS_ANN = 0.7, 0.5
_PRIOR = {"model": "ic", "prior": "gaussian", "prior.sd": 1.0}


class Walk(NamedTuple):
    """Step k went from `places[k]` to `proposals[k]` if it was accepted, and otherwise stayed."""

    places: np.ndarray
    proposals: np.ndarray
    accepted: np.ndarray

    def first(self, steps: int) -> Walk:
        return Walk(self.places[: steps + 1], self.proposals[:steps], self.accepted[:steps])


@dataclass(frozen=True, eq=False)
class Suspects:
    """Cy follows 70% of the cascades that Ann and Bo start `together`, and half of Ann's `alone`.

    A point is the pair of strengths (Ann → Cy, Bo → Cy), each with the prior Normal⁺(0, 1).
    """

    together: int
    alone: int = 0

    @cached_property
    def cascades(self) -> Cascades:
        events = []
        for sources, count, share in (
            (_NODES[:2], self.together, _FOLLOWS_BOTH),
            (_NODES[:1], self.alone, _FOLLOWS_ANN),
        ):
            for k in range(count):
                name = f"{len(sources)}-{k}"
                events += [(name, source, 0) for source in sources]
                events += [(name, "Cy", 1)] * (k < round(share * count))
        return Cascades.from_events(events, _NODES)

    @cached_property
    def _problem(self) -> Problem:
        settings = Settings.from_options(_PRIOR)
        return Problem.pose(self.cascades, settings.model_for(self.cascades)[0], settings.prior)

    @cached_property
    def _masses(self) -> np.ndarray:
        """How much each suspect's strength adds to each event's total, as [suspect, event]."""
        data = self._problem.data
        masses = np.zeros((2, len(data.count)))
        masses[data.entry_pair, data.event] = data.mass
        return masses

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """The log posterior, up to a constant, at rows of two strengths."""
        data, strengths = self._problem.data, np.abs(points)
        prior = log_densities(self._problem.slab, 0, strengths.ravel()).reshape(-1, 2).sum(axis=1)
        events = data.log_terms(slice(None), strengths @ self._masses).sum(axis=1)
        return np.where(points.min(axis=1) < 0, -np.inf, prior + events - strengths @ data.exposure)

    @cached_property
    def exact(self) -> np.ndarray:
        """The posterior density on `AXIS`, as [Ann's strength, Bo's]."""
        points = np.stack(np.meshgrid(AXIS, AXIS, indexing="ij"), axis=-1).reshape(-1, 2)
        logs = self.log_density(points).reshape(len(AXIS), -1)
        density = np.exp(logs - logs.max())
        return density / (density.sum() * (AXIS[1] - AXIS[0]) ** 2)

    def fit(self, method: str) -> Posterior:
        return Run(self.cascades, Settings.from_options(_PRIOR | {"method": method})).finish()

    @cached_property
    def mean_field(self) -> np.ndarray:
        """The variational fit's two densities on `AXIS`; its joint density is their product."""
        fitted = self.fit("vi")
        return np.array([fitted.marginals.density(fitted.problem.terms, k, AXIS) for k in (0, 1)])

    @cached_property
    def mode(self) -> np.ndarray:
        return self._problem.units.strength(self.fit("map").marginals.weight)

    def walk(self, step: float, count: int, copies: int = 1, seed: int = 0) -> Walk:
        """Textbook Metropolis on independent copies of the puzzle; returns the first copy's path.

        Unlike `mcmc`, which moves one pair at a time, it moves all 2·copies strengths at once,
        and it keeps its rejected proposals. It starts in the posterior, so it needs no warm-up.
        """
        rng = np.random.default_rng(seed)
        chances = self.exact.ravel() / self.exact.sum()
        here = AXIS[
            np.column_stack(np.divmod(rng.choice(chances.size, copies, p=chances), len(AXIS)))
        ]
        height = self.log_density(here).sum()
        walk = Walk(np.empty((count + 1, 2)), np.empty((count, 2)), np.zeros(count, bool))
        walk.places[0] = here[0]
        for k in range(count):
            there = here + step * rng.standard_normal(here.shape)
            new_height = self.log_density(there).sum()
            if rng.exponential() > height - new_height:
                here, height, walk.accepted[k] = there, new_height, True
            walk.places[k + 1], walk.proposals[k] = here[0], there[0]
        return walk


def spread(density: np.ndarray) -> float:
    """The standard deviation of a density on `AXIS`."""
    return float(np.sqrt(np.cov(AXIS, aweights=density, ddof=0)))
