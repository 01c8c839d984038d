"""One inference problem: data under a model, with a prior at its current values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.data.cascades import Cascades
from explorer.errors import InputError
from explorer.models import Model
from explorer.models.reduced import Reduced, Units, without_events
from explorer.models.reduction import Reduction
from explorer.priors import Prior
from explorer.priors.base import Values
from explorer.priors.gaussian import Gaussian, gaussian_slab
from explorer.priors.knowledge import Facts, Knowledge
from explorer.priors.slab import Slab
from explorer.priors.structure import Structured


class Terms(NamedTuple):
    """All that a kernel needs to evaluate the posterior density."""

    data: Reduced
    slab: Slab
    chance: np.ndarray  # that an edge exists, under the prior: one for all, or one per candidate
    background: np.ndarray  # ε by node; the intercept in the logistic form

    def without_events(self) -> Terms:
        return self._replace(data=without_events(self.data.exposure), background=np.zeros(1))


@dataclass(frozen=True, eq=False)
class Problem:
    """Immutable: learning a value makes a new problem.

    Attributes
    ----------
    cascades
        The cascades in use, each with the end of its observation.
    values
        The prior's parameters by name, whether fixed, default or learned.
    facts
        What the user knows about single pairs. Those with a prior of their own are candidates.
    structure
        The structure prior, if there is one.
    """

    cascades: Cascades
    model: Model
    prior: Prior
    reduction: Reduction
    values: Values
    background: np.ndarray
    facts: Facts
    structure: Structured | None = None

    @classmethod
    def pose(
        cls,
        cascades: Cascades,
        model: Model,
        prior: Prior,
        seen: int | None = None,
        knowledge: Knowledge | None = None,
    ) -> Problem:
        """The problem of the first `seen` cascades. The clock and the units come from all."""
        facts = (knowledge or Knowledge()).among(cascades.nodes)
        cascades = model.watch(cascades)
        delays, units = model.delays(cascades), model.units(cascades)
        if seen is not None and seen < len(cascades):
            cascades = cascades.select(slice(seen))
        reduction = model.reduce(cascades, delays, units, facts.singled_out)
        return cls.on(cascades, model, prior, reduction, facts)

    @classmethod
    def on(
        cls, cascades: Cascades, model: Model, prior: Prior, reduction: Reduction, facts: Facts
    ) -> Problem:
        """The problem of cascades that are already reduced, at the starting values."""
        data, nodes = reduction.data, len(cascades.nodes)
        background = model.fixed_background()
        if background is None:
            background = _first_background(data, model)
        elif background == 0 and model.hazards_add:
            _check_explained(cascades, data, model)
            _check_allowed(cascades, data, facts.forbidden)
        values = prior.start(reduction.units, nodes)
        by_node = np.full(nodes, float(background))
        return cls(cascades, model, prior, reduction, values, by_node, facts)

    def with_prior(self, prior: Prior) -> Problem:
        """The same data and the model's learned values, under another prior."""
        return replace(self, prior=prior, values=prior.start(self.units, len(self.nodes)))

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.cascades.nodes

    @property
    def data(self) -> Reduced:
        return self.reduction.data

    @property
    def units(self) -> Units:
        return self.reduction.units

    @property
    def learns_background(self) -> bool:
        return self.model.fixed_background() is None

    @property
    def learns_scale(self) -> bool:
        return self.reduction.delays.has_scale and self.model.scale is None

    @cached_property
    def slab(self) -> Slab:
        """The slab of a pair that has no prior of its own."""
        return self.prior.slab(self.values, self.units)

    @property
    def density(self) -> float:
        return self.values["density"] if self.prior.has_spike else 1.0

    @property
    def open_pairs(self) -> int:
        """The number of pairs that are neither known nor forbidden."""
        nodes = len(self.nodes)
        return nodes * (nodes - 1) - len(self.facts.known) - len(self.facts.forbidden)

    @property
    def chances(self) -> np.ndarray | None:
        """Every pair's prior chance as [source, target], if structure makes them differ."""
        return None if self.structure is None else self.structure.chance

    @cached_property
    def terms(self) -> Terms:
        """Of the candidates."""
        return Terms(self.data, self._own_slabs(), self._own_chances(), self.background)

    def _own_chances(self) -> np.ndarray:
        data, facts = self.data, self.facts
        certain = len(facts.known) + len(facts.forbidden)
        if self.chances is not None and len(data.source):
            chance = self.chances[data.source, data.target].astype(np.float64)
        else:
            chance = np.full(len(data.source) if certain else 1, self.density)
        if certain:
            chance[data.find(*facts.known.T)] = 1.0
            chance[data.find(*facts.forbidden.T)] = 0.0
        return chance

    def _own_slabs(self) -> Slab:
        if not (len(self.facts.gaussian) and isinstance(self.prior, Gaussian)):
            return self.slab
        usual, own = [self.values["mean"], self.values["sd"]], self.facts.mean_and_sd
        numbers = np.tile(np.array(usual, np.float64), (len(self.data.source), 1))
        numbers[self.data.find(*self.facts.gaussian.T)] = np.where(np.isnan(own), usual, own)
        return gaussian_slab(numbers[:, 0], numbers[:, 1], self.units)

    def unseen_terms(self, exposure: np.ndarray | None = None) -> Terms:
        """Of pairs that are in no event: one at each exposure, by default at each rung."""
        data = without_events(self.reduction.rungs if exposure is None else exposure)
        return Terms(data, self.slab, np.array([self.density]), np.zeros(1))


def _first_background(data: Reduced, model: Model) -> float:
    events = data.count.sum()
    if model.hazards_add:  # as if a tenth of the events had no parent
        return (0.1 * events + 1) / data.at_risk.sum() if data.at_risk.any() else 0.0
    return float(np.log((0.3 * events + 1) / (data.misses.sum() + 100)))


def _check_explained(cascades: Cascades, data: Reduced, model: Model) -> None:
    orphans = np.ones(len(data.count), bool)
    orphans[data.event] = False
    if orphans.any():
        node = cascades.nodes[data.event_target[orphans][0]]
        raise InputError(
            f"Under the {model.key} model, {data.count[orphans].sum():,} of these events are "
            f"impossible: no node became active one step before them (one is of {node!r}). "
            "Use the delayed model, or set model.background=learn."
        )


def _check_allowed(cascades: Cascades, data: Reduced, forbidden: np.ndarray) -> None:
    if not len(forbidden):
        return
    banned = np.isin(data.entry_pair, data.find(*forbidden.T))
    orphans = np.bincount(data.event[~banned], minlength=len(data.count)) == 0
    if orphans.any():
        pair = data.entry_pair[np.argmax(orphans[data.event])]
        source, target = cascades.nodes[data.source[pair]], cascades.nodes[data.target[pair]]
        raise InputError(
            f"The edge {source!r} → {target!r} cannot be forbidden: nothing else could then have "
            f"caused an event of {target!r}. Allow that edge, or set model.background=learn so "
            "that nodes may activate by themselves."
        )
