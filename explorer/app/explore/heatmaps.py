"""A heatmap card, whose title chooses the layer."""

from __future__ import annotations

from typing import Any

import numpy as np
from bokeh.events import Tap

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card, picker, plot, tool
from explorer.app.text import Text
from explorer.app.widgets import Control
from explorer.plots.chart import Picture
from explorer.plots.heatmap import HeatmapChart, Scale, heatmap_picture
from explorer.plots.layers import LAYERS, available_layers, layer_values

_CLOSE_UP = 12


class HeatmapCard:
    """One layer of the posterior. A card made `beside` another zooms and hovers with it."""

    def __init__(self, session: Session, layer: str, beside: HeatmapCard | None = None) -> None:
        self._session = session
        self._layer = layer
        self._fallbacks = ("weight",) if beside is None else ("error", "expected_weight")
        self._order = np.zeros(0, int)
        self._rough = False
        self.chart = HeatmapChart(session.theme)
        options = {entry.title: name for name, entry in LAYERS.items()}
        select = picker(
            "Heatmap layer", options, title=True, value=layer, sizing_mode="stretch_width"
        )
        self._select = Control(select, self._choose)
        self._note = Text("", "note line")
        zoom = tool(
            "zoom_in", "Zoom to the selection, or back out. The wheel zooms too.", self._zoom
        )
        self.view = card(select, plot(self.chart), self._note, tools=(zoom,))
        if beside is not None:
            self.chart.link(beside.chart)
        self._redraw = session.draw(
            self._paint,
            self._prepare,
            on=["posterior", "node", "edge", "arrangement", "order_by", "theme"],
        )
        session.frames.tickers.append(self._refine)
        self.chart.on_resize(self._redraw)
        self.chart.on_zoom(self._redraw)
        self.chart.figure.on_event(Tap, self._tap)

    def _refine(self) -> None:
        """Replace a rough picture once a pause has been answered."""
        session = self._session
        if self._rough and not session.player.playing and session.frames.caught_up:
            self._rough = False
            self._redraw()

    def _choose(self, layer: str) -> None:
        self._layer = layer
        self._redraw()

    def _tap(self, tap: Any) -> None:
        count = len(self._order)
        if 0 <= tap.x < count and 0 <= tap.y < count:
            source, target = int(self._order[int(tap.y)]), int(self._order[int(tap.x)])
            self._session.select(source if source == target else (source, target))

    def _zoom(self) -> None:
        session, count = self._session, len(self._order)
        if count:
            ends = session.edge or (session.node, session.node)
            row, column = (int(np.argmax(self._order == end)) for end in ends)
            self.chart.toggle_zoom(row, column, min(_CLOSE_UP, max(count // 3, 1)))

    def _prepare(self, scene: Scene) -> tuple[Scene, str, Scale, Picture, str]:
        posterior, truth = scene.posterior, scene.dataset.truth
        usable = available_layers(posterior, truth)
        layer = next(name for name in (self._layer, *self._fallbacks) if name in usable)
        window = self.chart.window(len(scene.order))
        moving = scene.result is None and (self._session.player.playing or self._rough)
        values, scale = layer_values(posterior, layer, scene.order, window, truth, rough=moving)
        self._rough = moving and window.pooled
        picture = heatmap_picture(
            values,
            scale,
            scene.order,
            window=window,
            groups=scene.groups if scene.order_by == "group" else None,
            node=scene.node,
            edge=scene.edge,
        )
        note = LAYERS[layer].meaning
        if layer == "probability":
            note = f"{posterior.probability_meaning.capitalize()}."
        elif posterior.is_point and layer != "error":
            note = "A point estimate, with no uncertainty."
        if window.pooled:
            note = "Each cell is the largest of many. Zoom in for pairs."
        return scene, layer, scale, picture, note

    def _paint(self, prepared: tuple[Scene, str, Scale, Picture, str]) -> None:
        scene, layer, scale, picture, self._note.text = prepared
        self._order = scene.order
        usable = available_layers(scene.posterior, scene.dataset.truth)
        reasons = {"error": " (needs a true network)"}
        options = {
            entry.title
            + ("" if name in usable else reasons.get(name, " (not of a point estimate)")): name
            for name, entry in LAYERS.items()
        }
        disabled = [name for name in LAYERS if name not in usable]
        self._select.put(
            self._select.widget, options=options, value=layer, disabled_options=disabled
        )
        self.chart.set_theme(scene.theme)
        self.chart.describe(scene.ordered_names, scale)
        self.chart.show(picture)
