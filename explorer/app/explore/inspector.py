"""The edge inspector: one pair's prior × likelihood = posterior, its counts and the truth."""

from __future__ import annotations

import math
from typing import NamedTuple

from explorer.app import registry
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card, plot, tool
from explorer.app.text import Facts, Text, counted, number
from explorer.inference.inspection import Edge
from explorer.models import Model
from explorer.models.ic import IndependentCascade
from explorer.plots.chart import Picture, shorten
from explorer.plots.curves import WeightChart
from explorer.plots.results import edge_picture, true_weight


class Inspection(NamedTuple):
    scene: Scene
    title: str
    facts: list[tuple[str, str]]
    note: str
    picture: Picture


class InspectorCard:
    """Shows `session.inspected`: the selected pair or, until there is one, a telling example."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.chart = WeightChart(session.theme)
        self._title, self._facts, self._note = (
            Text("Edge", "title line"),
            Facts(),
            Text("", "note", height=30),
        )
        tools = [registry.make(entry, session) for entry in registry.INSPECTOR_TOOLS]
        tools.append(tool("swap_horiz", "Inspect the opposite direction.", self._reverse))
        self.view = card(self._title, self._facts, plot(self.chart), self._note, tools=tuple(tools))
        session.draw(self._paint, self._prepare, on=["posterior", "inspected", "theme"], every=0.3)

    def _reverse(self) -> None:
        if self._session.inspected is not None:
            self._session.select(self._session.inspected[::-1])

    def _prepare(self, scene: Scene) -> Inspection:
        if scene.inspected is None:
            return Inspection(
                scene,
                "Edge",
                [],
                "An edge needs two nodes.",
                {mark: {} for mark in self.chart.picture if mark != "words"},
            )
        source, target = scene.inspected
        edge = scene.posterior.edge(source, target)
        truth = true_weight(scene.truth, source, target)
        title = " → ".join(shorten(scene.names[node], 40) for node in scene.inspected)
        facts = _facts(edge, scene.posterior.is_point)
        if truth is not None:
            facts.append(
                ("truth", "edge" if math.isnan(truth) else f"{truth:.2f}" if truth else "none")
            )
        picture = edge_picture(edge, truth, scene.posterior.is_point)
        return Inspection(scene, title, facts, _counts(edge, scene.posterior.model), picture)

    def _paint(self, inspection: Inspection) -> None:
        scene, self._title.text, self._facts.items, self._note.text, picture = inspection
        self.chart.set_theme(scene.theme)
        self.chart.show(picture)


def _facts(edge: Edge, is_point: bool) -> list[tuple[str, str]]:
    if is_point:
        return [("point estimate of the weight", number(edge.weight))]
    chance = {"1.000": "> 0.999", "0.000": "< 0.001"}.get(text := f"{edge.probability:.3f}", text)
    digits = 2 if edge.high >= 0.1 else 3
    return [
        ("probability", chance),
        ("weight", f"{edge.weight:.{digits}f}"),
        ("90% interval", f"{edge.low:.{digits}f}–{edge.high:.{digits}f}"),
    ]


def _counts(edge: Edge, model: Model) -> str:
    among = counted(edge.source_active, "cascade")
    if isinstance(model, IndependentCascade):  # a target that is active already offers no chance
        among = counted(edge.followed + round(edge.exposure), "chance")
    return (
        f"Followed in {edge.followed:,} of the source's {among}; "
        f"in {edge.only_parent:,}, nobody else could be the cause."
    )
