"""What the Spread tab's modes have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import panel_material_ui as pmui
import param
from bokeh.events import Tap

from explorer.app.explore.screen import find_node
from explorer.app.lab.following import Activity, Follower, settled
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import plot
from explorer.app.widgets import Control
from explorer.data import Dataset
from explorer.inference import Posterior
from explorer.plots.heatmap import Scale
from explorer.plots.spread.rows import RowChart

TAB = "Spread"


@dataclass(frozen=True)
class Shading:
    """What a mode wants on the graph. `extras` are further arguments of `shaded_picture`."""

    title: str
    key: str
    scale: Scale
    values: np.ndarray | None = None
    posterior: Posterior | None = None  # whose edges are drawn, if not the one on screen
    positions: np.ndarray | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    state: Any = None  # what it was made from, so that the side shows the same moment


def gain_scale(gain: np.ndarray | None) -> Scale:
    """From the least gain to the greatest, but never so narrow that noise looks like a choice."""
    high = 1.0 if gain is None else float(gain.max()) or 1.0
    low = 0.0 if gain is None else min(float(gain.min()), 0.75 * high)
    return Scale("expected information, in bits", "doubt", low, high)


class Mode(param.Parameterized):
    """One use of the graph, with its `controls` under the graph and its cards at the `side`."""

    title: ClassVar[str]
    active = param.Boolean(default=True)
    controls: Any
    side: Any

    def __init__(self, session: Session, activity: Activity, redraw: Callable[..., None]) -> None:
        super().__init__()
        self.session, self.redraw, self._activity = session, redraw, activity

    def shading(self, scene: Scene) -> Shading:
        """Called off the event loop."""
        raise NotImplementedError

    def paint(self, scene: Scene, shading: Shading) -> None:
        """Bring the controls and the side up to date."""
        raise NotImplementedError

    def click(self, node: int) -> None:
        """The user clicked a node, on the graph or in a list."""

    def toggle(self) -> None:
        """Play or pause, if there is anything to play."""

    def move(self, steps: int) -> None:
        """Step forward or back."""

    @property
    def watched(self) -> bool:
        return self.active and self.session.tab == TAB

    def follow(self, work: Callable[..., Any], *asked: Any) -> Follower:
        """Keep `work(posterior, *values of asked, report)` up to date while this mode is shown.

        Its outcome is read with `answer`. Nothing is done while a value is None.
        """
        session = self.session

        def inputs() -> tuple | None:
            given = settled(session), *(getattr(self, parameter.name) for parameter in asked)
            wanted = all(value is not None for value in given)
            return (session.dataset, *given) if wanted else None

        def labelled(dataset: Dataset, *arguments: Any) -> tuple[Dataset, Any]:
            return dataset, work(*arguments)

        follower = Follower(session, labelled, inputs, lambda: self.active, lane="spread")
        follower.param.watch(self.redraw, ["outcome", "state"])
        return self._activity.add(follower)

    @staticmethod
    def answer(follower: Follower, scene: Scene) -> Any:
        """The follower's outcome, unless it is about other data."""
        dataset, outcome = follower.outcome or (None, None)
        return outcome if dataset is scene.dataset else None


class Rows:
    """A `RowChart` of nodes, which can be clicked."""

    def __init__(self, mode: Mode) -> None:
        self.chart = RowChart(mode.session.theme)
        self.view = plot(self.chart)
        self.nodes: Sequence[int] | np.ndarray = ()
        self.chart.on_resize(mode.redraw)

        def click(tap: Any) -> None:
            if 0 <= tap.y < len(self.nodes):
                mode.click(int(self.nodes[int(tap.y)]))

        self.chart.figure.on_event(Tap, click)

    def clear(self, scene: Scene) -> float:
        """Get ready for a new picture, and return its width."""
        self.nodes = ()
        self.chart.set_theme(scene.theme)
        return self.chart.fit()

    def blank(self) -> None:
        self.chart.show({mark: {} for mark in self.chart.picture})


class Finder(Control):
    """A box in which to type one of many names; `found` gets its index."""

    def __init__(self, session: Session, label: str, found: Callable[[int], None]) -> None:
        box = pmui.AutocompleteInput(
            label=label,
            case_sensitive=False,
            search_strategy="includes",
            lazy_search=True,
            restrict=False,
            size="small",
            width=160,
            margin=0,
        )
        self._names: tuple[str, ...] = ()

        def find(text: str | None) -> None:
            if text and (index := find_node(self._names, text)) is not None:
                found(index)
            elif text:
                session.tell(f"None has “{text}” in its name.")

        super().__init__(box, find)

    def offer(self, names: tuple[str, ...]) -> None:
        if names is not self._names:
            self._names = names
            least = 0 if len(names) <= 1_000 else len(str(len(names))) - 2
            self.put(self.widget, options=list(names), min_characters=least)
