"""The Spread tab: one graph, and four things to do with it."""

from __future__ import annotations

from typing import Any

import numpy as np
import panel as pn
from bokeh.events import Tap

from explorer.app.lab.controls import filling, switch
from explorer.app.lab.following import Activity
from explorer.app.lessons.presenting import Keys
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.spread.experimenting import Experimenting
from explorer.app.spread.mode import TAB, Mode, Shading
from explorer.app.spread.planning import Planning
from explorer.app.spread.replaying import Replaying
from explorer.app.spread.supposing import Supposing
from explorer.app.style import card, grid, plot, row, stack, tool
from explorer.app.text import Text
from explorer.plots.chart import Picture
from explorer.plots.cutoff import choose_edges
from explorer.plots.graph import Edges
from explorer.plots.spread.graph import ShadedGraph, shaded_picture

_MODES = {mode.title: mode for mode in (Replaying, Supposing, Planning, Experimenting)}


class Spread:
    """A mode is built when it is first chosen, and works only while it is shown."""

    def __init__(self, session: Session) -> None:
        self._session, self._activity = session, Activity()
        self._modes: dict[str, Mode] = {}
        self._edges: tuple[Any, Edges] | None = None
        self._chart = ShadedGraph(session.theme)
        self._title, self._key = Text("", "title line"), Text("", "note")
        self._controls, self._side = stack(height=44, styles={"justify-content": "end"}), filling()
        self._switch = switch("What to see", {title: title for title in _MODES})
        unzoom = tool("zoom_out_map", "Show the whole graph.", self._chart.unzoom)
        graph = card(self._title, self._key, plot(self._chart), self._controls, tools=(unzoom,))
        self.view = stack(
            row(self._switch, pn.Spacer(sizing_mode="stretch_width"), self._activity.view),
            grid(graph, self._side, areas=["a b"], columns="minmax(0, 1.6fr) minmax(0, 1fr)"),
            gap=6,
            sizing_mode="stretch_both",
            styles={"min-height": "540px"},
        )
        on = ["posterior", "node", "arrangement", "cutoff", "theme"]
        self._redraw = session.draw(self._paint, self._prepare, on, every=0.3)
        self._chart.on_resize(self._redraw)
        self._chart.figure.on_event(Tap, self._tap)
        self._switch.param.watch(self._choose, "value")
        session.param.watch(lambda _: self._chart.unzoom(), "dataset")
        session.keys[TAB] = Keys(
            lambda: self._mode.toggle(), lambda: self._mode.move(1), lambda: self._mode.move(-1)
        )
        self._choose()

    def _choose(self, *_: object) -> None:
        session, title = self._session, self._switch.value
        if title not in self._modes:
            before, session.building = session.building, TAB
            try:
                self._modes[title] = _MODES[title](session, self._activity, self._redraw)
            finally:
                session.building = before
            self._side.append(filling(self._modes[title].side))
            self._controls.append(self._modes[title].controls)
        self._mode = self._modes[title]
        with pn.io.hold():
            for mode, side in zip(self._modes.values(), self._side, strict=True):
                mode.active = mode.controls.visible = side.visible = mode is self._mode
        self._redraw()

    def _tap(self, tap: Any) -> None:
        if isinstance(node := self._chart.hit(tap.x, tap.y), int):
            self._mode.click(node)

    def _prepare(self, scene: Scene) -> tuple[Scene, Mode, Shading, Picture]:
        mode = self._mode
        shading = mode.shading(scene)
        chosen = shading.posterior or scene.posterior, scene.cutoff
        if self._edges is None or self._edges[0] != chosen:
            self._edges = chosen, choose_edges(*chosen).edges
        picture = shaded_picture(
            scene.names,
            scene.arrangement.positions if shading.positions is None else shading.positions,
            self._edges[1],
            np.full(len(scene.names), np.nan) if shading.values is None else shading.values,
            shading.scale,
            size=self._chart.size(),
            **shading.extras,
        )
        return scene, mode, shading, picture

    def _paint(self, prepared: tuple[Scene, Mode, Shading, Picture]) -> None:
        scene, mode, shading, picture = prepared
        drawn, count = len(picture["nodes"]["node"]), len(scene.names)
        part = f"Showing {drawn:,} of {count:,} nodes · " if drawn < count else ""
        self._title.text, self._key.text = shading.title, part + shading.key
        self._chart.scale = shading.scale
        self._chart.set_theme(scene.theme)
        self._chart.set_names(scene.names)
        self._chart.show(picture)
        mode.paint(scene, shading)


def spread(session: Session) -> pn.Column:
    return Spread(session).view
