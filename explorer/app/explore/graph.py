"""The network card, with its cut-off."""

from __future__ import annotations

from typing import Any

import numpy as np
import panel_material_ui as pmui
from bokeh.events import Tap

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import HIDDEN_LABEL, card, picker, plot, row, tool
from explorer.app.text import Text, counted
from explorer.app.widgets import Control
from explorer.plots.chart import Picture
from explorer.plots.cutoff import Choice, Cutoff, choose_edges
from explorer.plots.graph import GraphChart
from explorer.plots.results import network_picture

_RULES = {"Probability at least": "probability", "False discoveries at most": "fdr"}
_LEVELS = {"probability": (0.5, 0.99), "fdr": (0.05, 0.5)}  # the default and the highest
_MOST_MOVING, _MOST_STILL = 1_500, 6_000


class GraphCard:
    """The posterior network. Clicks select, the wheel zooms and dragging pans."""

    def __init__(self, session: Session, title: str = "Network") -> None:
        self._session = session
        self.chart = GraphChart(session.theme)
        self._chosen: tuple[Any, Cutoff, Choice] | None = None
        self._count, self._key = Text("", "line"), Text("", "note line")
        self._rule = Control(picker("Cut-off rule", _RULES, width=172), self._switch_rule)
        slider = pmui.FloatSlider(
            label="Cut-off",
            start=0.01,
            end=0.99,
            step=0.01,
            size="small",
            show_value=False,
            sizing_mode="stretch_width",
            margin=0,
            stylesheets=HIDDEN_LABEL,
        )
        self._level = Control(slider, self._move_level)
        self._level_text = Text(width=34)
        tools = (
            tool("hub", "Lay the nodes out again, by the current posterior.", self._rearrange),
            tool("zoom_out_map", "Show the whole graph.", self.chart.unzoom),
        )
        self.view = card(
            row(Text(title, "title", width=9 * len(title)), self._count, gap=8),
            plot(self.chart),
            self._key,
            row(self._rule.view, slider, self._level_text, height=28),
            tools=tools,
        )
        redraw = session.draw(
            self._paint,
            self._prepare,
            on=["posterior", "node", "edge", "arrangement", "cutoff", "theme"],
        )
        self.chart.on_resize(redraw)
        self.chart.figure.on_event(Tap, lambda tap: session.select(self.chart.hit(tap.x, tap.y)))
        session.param.watch(lambda _: self.chart.unzoom(), "dataset")
        session.param.watch(self._show_cutoff, "cutoff")
        self._show_cutoff()

    def _rearrange(self) -> None:
        if self._session.frame is not None:
            self._session.placer.rearrange(self._session.node)

    def _switch_rule(self, rule: str) -> None:
        self._session.cutoff = Cutoff(rule, _LEVELS[rule][0])

    def _move_level(self, level: float) -> None:
        self._session.cutoff = self._session.cutoff._replace(level=level)

    def _show_cutoff(self, *_: object) -> None:
        rule, level = self._session.cutoff
        self._rule.show(rule)
        self._level.put(self._level.widget, value=level, end=_LEVELS[rule][1])
        self._level_text.text = f"{level:.0%}" if rule == "fdr" else f"{level:.2f}"

    def _prepare(self, scene: Scene) -> tuple[Scene, Picture, str, str]:
        posterior = scene.posterior
        if self._chosen is None or self._chosen[:2] != (posterior, scene.cutoff):
            self._chosen = posterior, scene.cutoff, choose_edges(posterior, scene.cutoff)
        choice = self._chosen[2]
        picture = network_picture(
            posterior,
            choice,
            scene.arrangement,
            names=scene.names,
            groups=scene.groups,
            most=_MOST_MOVING if scene.result is None else _MOST_STILL,
            node=scene.node,
            edge=scene.edge,
            size=self.chart.size(),
        )
        return scene, picture, _summary(scene, choice), _key(scene, choice, picture)

    def _paint(self, prepared: tuple[Scene, Picture, str, str]) -> None:
        scene, picture, self._count.text, self._key.text = prepared
        self.chart.set_theme(scene.theme)
        self.chart.set_names(scene.names)
        self.chart.show(picture)
        for control in (self._rule, self._level):
            control.put(control.widget, disabled=scene.posterior.is_point)


def _summary(scene: Scene, choice: Choice) -> str:
    edges = counted(len(choice.edges.source), "edge")
    if scene.posterior.is_point:
        return f"{edges} in the point estimate"
    false = choice.expected_false
    expected = f"{false:.1f}" if false < 10 else f"{false:,.0f}"
    return f"{'' if choice.complete else 'over '}{edges}, {expected} expected to be false"


def _key(scene: Scene, choice: Choice, picture: Picture) -> str:
    shown, drawn = scene.arrangement.shown, len(picture["edges"]["source"])
    if not shown.all():
        centre = scene.arrangement.centre
        around = "" if centre is None else f", around {scene.names[centre]}"
        return f"Showing {np.sum(shown):,} of {len(shown):,} nodes{around}. Find a node to move."
    if drawn < len(choice.edges.source):
        return f"Showing the strongest {drawn:,} edges. Click a node for all of its own."
    parts = (
        ["width: weight"] if scene.posterior.is_point else ["opacity: probability", "width: weight"]
    )
    if scene.groups is not None:
        parts.append(f"colour: {'known' if scene.posterior.groups is None else 'inferred'} group")
    if len(choice.haze.source):
        parts.append("grey: below cut-off")
    return " · ".join(parts)
