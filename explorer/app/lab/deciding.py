"""Where does it decide the answer? The prior's layers, and the sweep of one parameter."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import panel as pn
from bokeh.events import Tap

from explorer.analysis.prior_layers import PRIOR_LAYERS, prior_layers
from explorer.analysis.refits import Report
from explorer.analysis.sweep import as_option, sweep_prior, sweepable
from explorer.app.lab.controls import pair_name, scene_heatmap, select_on_tap
from explorer.app.lab.following import Follower, of_result, settled
from explorer.app.listing import Listing, Row
from explorer.app.scene import Scene
from explorer.app.style import card, grid, picker, plot
from explorer.app.text import Text, number
from explorer.app.widgets import Control
from explorer.inference import Posterior
from explorer.plots.contrasts import prior_layer_values
from explorer.plots.heatmap import HeatmapChart
from explorer.plots.sweep import PANELS, SweepChart

if TYPE_CHECKING:
    from explorer.app.lab.screen import Lab

_LISTED = 30


def deciding(lab: Lab) -> pn.Column:
    layers = LayerCards(lab)
    cards = layers.heatmap, layers.edges, SweepCard(lab).view
    return grid(*cards, areas=["a b c"], columns="1.9fr 0.85fr 1.45fr")


class LayerCards:
    """A layer as a heatmap, and its highest pairs as a list."""

    def __init__(self, lab: Lab) -> None:
        session = self._session = lab.session
        self._layers = lab.activity.add(
            Follower(
                session,
                prior_layers,
                partial(of_result, session),
                lambda: lab.shows(deciding),
            )
        )
        self._chart, self._note = HeatmapChart(session.theme), Text("", "note line")
        options = {layer.title: name for name, layer in PRIOR_LAYERS.items()}
        self._select = picker("Prior layer", options, title=True, sizing_mode="stretch_width")
        self._list = Listing(session.select)
        self.heatmap = card(self._select, plot(self._chart), self._note)
        self.edges = card(
            "Most affected edges", self._list, Text("Click one to follow it in the sweep.", "note")
        )
        on = ["dataset", "node", "edge", "inspected", "arrangement", "order_by", "theme"]
        own = [self._select.param.value, self._layers.param.outcome, self._layers.param.state]
        redraw = session.draw(self._paint, self._prepare, [*on, *own])
        self._chart.on_resize(redraw)
        self._chart.on_zoom(redraw)
        select_on_tap(session, self._chart)

    def _prepare(self, scene: Scene) -> tuple[Any, ...]:
        layers, name = self._layers.outcome, self._select.value
        if layers is None or layers.posterior.nodes != scene.posterior.nodes:
            return scene, self._chart.scale, {mark: {} for mark in self._chart.picture}, []
        window = self._chart.window(len(scene.order))
        values, scale = prior_layer_values(layers, name, scene.order, window)
        source, target, top = layers.top(name, _LISTED)
        spelling = "{:.0%}" if name == "sensitivity" else "{:.1f}"
        rows = [
            Row((i, j), (pair_name(scene, i, j), spelling.format(value)))
            for i, j, value in zip(source.tolist(), target.tolist(), top, strict=True)
        ]
        return scene, scale, scene_heatmap(scene, values, scale, window), rows

    def _paint(self, prepared: tuple[Any, ...]) -> None:
        scene, scale, picture, rows = prepared
        self._list.show(("edge", scale.label), rows, scene.inspected)
        self._chart.set_theme(scene.theme)
        self._chart.describe(scene.ordered_names, scale)
        self._chart.show(picture)
        self._note.text = self._layers.remark or PRIOR_LAYERS[self._select.value].meaning


class SweepCard:
    def __init__(self, lab: Lab) -> None:
        self._lab, session = lab, lab.session
        self._wanted = "prior.density"
        self._charts = [SweepChart(column, session.theme) for column in PANELS]
        for chart in self._charts:
            chart.figure.on_event(Tap, partial(self._adopt, chart))
        select = picker("Parameter to sweep", ["Sweep"], title=True, sizing_mode="stretch_width")
        self._select, self._note = Control(select, self._choose), Text("", "note line")
        self._sweep = lab.activity.add(
            Follower(session, _sweep, self._inputs, lambda: lab.shows(deciding))
        )
        self.view = card(select, *map(plot, self._charts), self._note)
        on = ["theme", self._sweep.param.outcome, self._sweep.param.state]
        self._redraw = session.draw(self._paint, on=on)

    def _inputs(self) -> tuple | None:
        if (result := settled(self._lab.session)) is None:
            return None
        return result, self._swept(result), self._lab.session.inspected

    def _swept(self, posterior: Posterior) -> str:
        names = list(sweepable(posterior))
        return self._wanted if self._wanted in names else names[-1]

    def _table(self, posterior: Posterior) -> pd.DataFrame | None:
        """The last sweep, if it is of the parameter that the title names."""
        table = self._sweep.outcome
        named = table is not None and table.attrs["setting"] == self._swept(posterior)
        return table if named else None

    def _choose(self, name: str) -> None:
        self._wanted = name
        self._redraw()

    def _adopt(self, chart: SweepChart, tap: Any) -> None:
        if (table := self._table(self._lab.session.posterior)) is not None:
            name = table.attrs["setting"]
            self._lab.adopt({name: as_option(name, chart.value_at(tap.x))})

    def _paint(self, scene: Scene) -> None:
        table, declared = self._table(scene.posterior), sweepable(scene.posterior)
        options = {f"Sweep: {parameter.label.lower()}": key for key, parameter in declared.items()}
        self._select.put(self._select.widget, options=options, value=self._swept(scene.posterior))
        for chart in self._charts:
            chart.set_theme(scene.theme)
            if table is None:
                chart.x_label = ""
                chart.show({mark: {} for mark in chart.picture})
                continue
            if chart is self._charts[-1]:
                chart.x_label = f"{table.attrs['setting']}, now {number(table.attrs['current'])}"
            chart.show_table(table)
        self._note.text = self._sweep.remark or "Click a curve to adopt that value."
        if table is not None and self._sweep.state == "done" and not table["converged"].all():
            self._note.text += " Hollow: not converged."


def _sweep(
    result: Posterior, name: str, pair: tuple[int, int] | None, report: Report
) -> pd.DataFrame:
    edge = None if pair is None else (result.nodes[pair[0]], result.nodes[pair[1]])
    return sweep_prior(result, name, edge=edge, report=report)
