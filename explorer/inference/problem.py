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
from explorer.priors.slab import Slab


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
    """

    cascades: Cascades
    model: Model
    prior: Prior
    reduction: Reduction
    values: Values
    background: np.ndarray

    @classmethod
    def pose(
        cls, cascades: Cascades, model: Model, prior: Prior, seen: int | None = None
    ) -> Problem:
        """The problem of the first `seen` cascades. The clock and the units come from all."""
        cascades = model.watch(cascades)
        delays, units = model.delays(cascades), model.units(cascades)
        if seen is not None and seen < len(cascades):
            cascades = cascades.select(slice(seen))
        reduction = model.reduce(cascades, delays, units, np.empty((0, 2), np.int64))
        return cls.on(cascades, model, prior, reduction)

    @classmethod
    def on(cls, cascades: Cascades, model: Model, prior: Prior, reduction: Reduction) -> Problem:
        """The problem of cascades that are already reduced, at the starting values."""
        data, nodes = reduction.data, len(cascades.nodes)
        background = model.fixed_background()
        if background is None:
            background = _first_background(data, model)
        elif background == 0 and model.hazards_add:
            _check_explained(cascades, data, model)
        values = prior.start(reduction.units, nodes)
        return cls(cascades, model, prior, reduction, values, np.full(nodes, float(background)))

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

    @cached_property
    def terms(self) -> Terms:
        """Of the candidates."""
        return Terms(self.data, self.slab, np.array([self.density]), self.background)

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
    orphans = np.bincount(data.event, minlength=len(data.count)) == 0
    if orphans.any():
        node = cascades.nodes[data.event_target[orphans][0]]
        raise InputError(
            f"Under the {model.key} model, {data.count[orphans].sum():,} of these events are "
            f"impossible: no node became active one step before them (one is of {node!r}). "
            "Use the delayed model, or set model.background=learn."
        )
