"""An immutable picture of a tab's state, from which views are prepared off the event loop."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer.app.fitting import Frame
from explorer.data import Dataset, Network
from explorer.inference import Posterior, Settings
from explorer.models import MODELS
from explorer.plots.arrangement import Arrangement
from explorer.plots.cutoff import Cutoff
from explorer.plots.results import node_groups
from explorer.plots.theme import Theme


@dataclass(frozen=True, eq=False)
class Scene:
    """The parameters of `Session` that have these names, at one moment.

    `settings` and `seen` are those that `posterior` was fitted with.
    """

    frame: Frame
    result: Posterior | None
    node: int | None
    edge: tuple[int, int] | None
    inspected: tuple[int, int] | None
    theme: Theme
    arrangement: Arrangement
    order_by: str
    cutoff: Cutoff
    traces: dict[tuple[str, str], dict[int, float]]

    @property
    def dataset(self) -> Dataset:
        return self.frame.request.dataset

    @property
    def settings(self) -> Settings:
        return self.frame.request.settings

    @property
    def seen(self) -> int:
        return self.frame.request.seen

    @property
    def posterior(self) -> Posterior:
        return self.frame.posterior

    @property
    def names(self) -> tuple[str, ...]:
        """What to call the nodes: the node table's labels, if there are any."""
        table = self.dataset.node_table
        return (table and table.labels) or self.dataset.cascades.nodes

    @cached_property
    def truth(self) -> Network | None:
        """The true network, less its weights if they were simulated in another model's units."""
        truth, origin = self.dataset.truth, self.dataset.origin
        if truth is None or origin is None or origin.kind == "file":
            return truth
        fitted = self.posterior.model
        made = MODELS.get(str(origin.arguments.get("model", "ic")), fitted)  # demos have chances
        same = made.key == fitted.key or (made.bounded and fitted.bounded)
        return truth if same else replace(truth, weight=None)

    @cached_property
    def groups(self) -> np.ndarray | None:
        """Each node's group: inferred if the prior has blocks, or else as known."""
        table = self.dataset.node_table
        known = None if table is None or table.groups is None else table.group_codes
        groups = node_groups(self.posterior, self.dataset.truth)
        return known if groups is None else groups

    @cached_property
    def order(self) -> np.ndarray:
        """The node at each position along a heatmap's axes."""
        return self.arrangement.order(self.order_by, self.groups)

    @cached_property
    def ordered_names(self) -> tuple[str, ...]:
        return tuple(map(self.names.__getitem__, self.order.tolist()))
