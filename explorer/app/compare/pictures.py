"""A, B and their difference: three heatmaps, or three graphs, that zoom and select together."""

from __future__ import annotations

from functools import lru_cache, partial
from typing import Any

from bokeh.events import Tap

from explorer.analysis.checks import fitted_values
from explorer.analysis.comparison import Comparison
from explorer.analysis.sweep import edge_count
from explorer.app.lab.controls import filling, scene_heatmap, select_on_tap, switch
from explorer.app.lab.following import Follower
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card, picker, plot, row
from explorer.app.text import Text
from explorer.app.widgets import Control
from explorer.inference import Posterior
from explorer.plots.chart import Picture
from explorer.plots.contrasts import COMPARED, compared_layers, comparison_values, flips_picture
from explorer.plots.cutoff import Cutoff, choose_edges
from explorer.plots.graph import GraphChart
from explorer.plots.heatmap import HeatmapChart
from explorer.plots.layers import LAYERS
from explorer.plots.results import network_picture

_MOST_EDGES = 2_000
_TITLES = ("A", "B", "B − A")


class Pictures:
    """`sides.outcome` is the comparison to show. The graphs are built when first asked for."""

    def __init__(self, session: Session, sides: Follower) -> None:
        self._session, self._sides, self._layer = session, sides, "probability"
        self._heatmaps = [HeatmapChart(session.theme) for _ in _TITLES]
        self._graphs: list[GraphChart] = []
        self._choice = lru_cache(2)(partial(choose_edges, cutoff=Cutoff()))
        self._kind = switch("Show as", {"Heatmaps": False, "Graphs": True})
        self._kind.param.watch(self._switch, "value")
        options = {LAYERS[name].title: name for name in COMPARED}
        self._select = Control(picker("Layer to compare", options, width=140), self._choose)
        self.controls = self._kind, self._select.widget
        self._names = [Text("", "note line") for _ in _TITLES]
        self._notes = [Text("", "note line") for _ in _TITLES]
        self._places = [filling(plot(chart)) for chart in self._heatmaps]
        self.cards = [
            card(row(Text(title, "title", width=8 * len(title) + 4), name, gap=8), place, note)
            for title, name, place, note in zip(
                _TITLES, self._names, self._places, self._notes, strict=True
            )
        ]
        on = ["dataset", "node", "edge", "arrangement", "order_by", "theme"]
        self._redraw = session.draw(
            self._paint, self._prepare, [*on, sides.param.outcome, sides.param.state]
        )
        for chart in self._heatmaps[1:]:
            chart.link(self._heatmaps[0])
        for chart in self._heatmaps:
            select_on_tap(session, chart)
        self._heatmaps[0].on_zoom(self._redraw)
        self._heatmaps[0].on_resize(self._redraw)

    def _choose(self, layer: str) -> None:
        self._layer = layer
        self._redraw()

    def _switch(self, event: Any) -> None:
        if not self._graphs:
            self._graphs = [GraphChart(self._session.theme) for _ in _TITLES]
            first = self._graphs[0].figure
            for chart, place in zip(self._graphs, self._places, strict=True):
                chart.figure.update(x_range=first.x_range, y_range=first.y_range)
                chart.figure.on_event(Tap, partial(self._tap, chart))
                place.append(plot(chart))
            self._graphs[0].on_resize(self._redraw)
        for heatmap, graph in self._places:
            heatmap.visible, graph.visible = not event.new, event.new
        self._select.widget.visible = not event.new
        self._redraw()

    def _tap(self, chart: GraphChart, tap: Any) -> None:
        self._session.select(chart.hit(tap.x, tap.y))

    def _prepare(self, scene: Scene) -> tuple[Any, ...]:
        comparison, as_graphs = self._sides.outcome, bool(self._kind.value and self._graphs)
        charts: list[Any] = self._graphs if as_graphs else self._heatmaps
        if comparison is None or comparison.a.nodes != scene.posterior.nodes:
            return scene, None, charts, [{mark: {} for mark in c.picture} for c in charts], []
        if as_graphs:
            return scene, comparison, charts, self._graph_pictures(scene, comparison), []
        window = charts[0].window(len(scene.order))
        layers = comparison_values(comparison, self._usable(comparison), scene.order, window)
        pictures = [scene_heatmap(scene, values, scale, window) for values, scale in layers]
        return scene, comparison, charts, pictures, [scale for _, scale in layers]

    def _usable(self, comparison: Comparison) -> str:
        usable = compared_layers(comparison)
        return self._layer if self._layer in usable else usable[0]

    def _graph_pictures(self, scene: Scene, comparison: Comparison) -> list[Picture]:
        common: dict[str, Any] = {
            "node": scene.node,
            "edge": scene.edge,
            "size": self._graphs[0].size(),
        }
        pictures = [
            network_picture(
                side,
                self._choice(side),
                scene.arrangement,
                names=scene.names,
                groups=scene.groups,
                most=_MOST_EDGES,
                **common,
            )
            for side in (comparison.a, comparison.b)
        ]
        kept, positions = self._choice(comparison.a).edges, scene.arrangement.positions
        return [*pictures, flips_picture(comparison, scene.names, positions, kept, **common)]

    def _paint(self, prepared: tuple[Any, ...]) -> None:
        scene, comparison, charts, pictures, scales = prepared
        for chart, scale in zip(charts, scales, strict=False):
            chart.describe(scene.ordered_names, scale)
        for chart, picture in zip(charts, pictures, strict=True):
            if charts is self._graphs:
                chart.set_names(scene.names)
            chart.set_theme(scene.theme)
            chart.show(picture)
        if comparison is None:
            return
        options = {LAYERS[name].title: name for name in compared_layers(comparison)}
        self._select.put(self._select.widget, options=options, value=self._usable(comparison))
        for k, side in enumerate((comparison.a, comparison.b)):
            self._names[k].text = f"{('pinned', 'on screen')[k]} · {_choices(side)}"
            fitted = " · prior fitted to these data" if fitted_values(side) else ""
            edges = "edges" if side.is_point else "edges expected"
            self._notes[k].text = f"{edge_count(side):,.0f} {edges}{fitted}" + (
                "" if side.converged else " · not converged"
            )
        if self._sides.state != "done":
            self._notes[1].text = self._sides.remark
        is_graph = charts is self._graphs
        self._notes[2].text = (
            "Blue: an edge only in A. Red: only in B."
            if is_graph
            else "Blue: higher in A. Red: higher in B."
        )


def _choices(result: Posterior) -> str:
    settings = result.settings
    return f"{result.model.key}, {settings.prior.key}, {settings.method.key}"
