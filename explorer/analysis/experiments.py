"""Learn a simulated network by choosing where its cascades start.

Only `World` holds the true network. A policy is handed the posterior, and nothing else.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from explorer.analysis.draws import by_target
from explorer.analysis.sources import POLICIES, doubt
from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.errors import InputError
from explorer.inference import Posterior, Run, Settings
from explorer.models import simulate
from explorer.options import look_up


@dataclass(frozen=True, eq=False)
class World:
    """A weighted network to experiment on, and the model by which cascades cross it.

    The k-th cascade from a node depends on the seed alone, so all who play get the same luck.
    """

    truth: Network
    model: str = "ic"
    seed: int = 0
    model_settings: Mapping[str, Any] = field(default_factory=dict)

    def cascades(self, sources: np.ndarray, before: Cascades | None = None) -> Cascades:
        """Those of `before`, and then one from each source."""
        if before is None:
            before = simulate(self.truth, 0, self.model, **self.model_settings)
        used = np.bincount(before.node[before.start[:-1]], minlength=len(before.nodes))
        parts = [before]
        for source in sources:
            rng = np.random.default_rng([self.seed, 2, int(source), int(used[source])])
            parts.append(simulate(self.truth, 1, self.model, rng, source, **self.model_settings))
            used[source] += 1
        sizes = np.concatenate([part.sizes for part in parts])
        return Cascades(
            before.nodes,
            tuple(map(str, range(len(sizes)))),
            np.concatenate([[0], np.cumsum(sizes)]),
            np.concatenate([part.node for part in parts]),
            np.concatenate([part.time for part in parts]),
            None if before.ends is None else np.hstack([part.ends for part in parts]),  # type: ignore[misc]
        )

    def error(self, posterior: Posterior) -> float:
        """√(Σ (expected weight − true weight)² / Σ true weight²); guessing no edges scores 1."""
        source, target, weight = self.truth.source, self.truth.target, self.truth.weight
        assert weight is not None
        squares = 0.0
        for first, block in by_target(posterior, lambda columns: columns.exists * columns.weight):
            here = (first <= target) & (target < first + len(block))
            block[target[here] - first, source[here]] -= weight[here]
            squares += np.square(block, dtype=float).sum()
        return float(np.sqrt(squares / (np.square(weight).sum() or 1)))


@dataclass(frozen=True, eq=False)
class Experiment:
    """The cascades so far and what has been learned from them. Immutable: `run` gives the next."""

    world: World
    fit: Run
    posterior: Posterior

    @classmethod
    def begin(cls, world: World, settings: Settings | None = None) -> Experiment:
        """With no cascades. Unless the settings name a model, the world's is assumed."""
        settings = settings or Settings.from_options()
        if settings.model is None:
            settings = settings.changed({"model": world.model})
        fit = Run(world.cascades(np.empty(0, np.int64)), settings)
        return cls(world, fit, fit.finish())

    def run(self, sources: Sequence[int] | np.ndarray) -> Experiment:
        """Start one cascade at each of these node indices, and refit."""
        sources = np.asarray(sources, np.int64)
        if np.any((sources < 0) | (sources >= len(self.posterior.nodes))):
            raise InputError(f"A source is an index from 0 to {len(self.posterior.nodes) - 1}.")
        cascades = self.world.cascades(sources, self.fit.cascades)
        fit = Run(cascades, self.fit.settings, warm=self.fit)
        return replace(self, fit=fit, posterior=fit.finish())

    def choose(self, policy: str, count: int) -> np.ndarray:
        """Where a policy would start the next `count` cascades."""
        rng = np.random.default_rng([self.world.seed, 3, self.count])
        return look_up(POLICIES, policy, "policy").choose(self.posterior, count, rng)

    @property
    def count(self) -> int:
        return len(self.fit.cascades)

    @property
    def sources(self) -> np.ndarray:
        """Where each cascade started."""
        return self.fit.cascades.node[self.fit.cascades.start[:-1]]

    @cached_property
    def error(self) -> float:
        return self.world.error(self.posterior)

    @cached_property
    def uncertainty(self) -> float:
        """The entropy of which edges exist, summed over the pairs, in bits."""
        return float(doubt(self.posterior).sum())


def experiments(
    start: Experiment, policy: str = "information", count: int = 600, batch: int = 20
) -> Iterator[Experiment]:
    """Let a policy start `count` more cascades, and yield after each batch's refit."""
    if batch < 1:
        raise InputError(f"A batch must be 1 cascade or more, not {batch}.")
    state = start
    for done in range(0, count, batch):
        state = state.run(state.choose(policy, min(batch, count - done)))
        yield state


def cascades_needed(counts: np.ndarray, errors: np.ndarray, goal: float) -> float:
    """Where a curve of errors first falls to the goal, by interpolation; infinite if never."""
    if not len(below := np.flatnonzero(errors <= goal)):
        return np.inf
    around = [below[0], max(below[0] - 1, 0)]
    return float(np.interp(goal, errors[around], counts[around]))


def race(
    world: World,
    count: int = 600,
    batch: int = 20,
    seeds: Sequence[int] = range(5),
    policies: Sequence[str] = tuple(POLICIES),
    settings: Settings | None = None,
) -> Iterator[dict[str, Any]]:
    """Run every policy with every seed's luck, a seed at a time with its policies abreast.

    Yields rows of `policy`, `seed`, `cascades`, `error` and `uncertainty`, for `pandas.DataFrame`.
    """
    for seed in seeds:
        start = Experiment.begin(replace(world, seed=seed), settings)
        runs = [chain([start], experiments(start, policy, count, batch)) for policy in policies]
        for states in zip(*runs, strict=True):
            for policy, state in zip(policies, states, strict=True):
                scores = {"error": state.error, "uncertainty": state.uncertainty}
                yield {"policy": policy, "seed": seed, "cascades": state.count, **scores}
