"""Where to start the next cascades, given the data on screen."""

from __future__ import annotations

from typing import Any

import numpy as np

from explorer import export
from explorer.analysis.information import expected_information
from explorer.analysis.sources import plan_table
from explorer.app.jobs import Job, Reporter
from explorer.app.lab.controls import button
from explorer.app.scene import Scene
from explorer.app.spread.mode import Mode, Rows, Shading, gain_scale
from explorer.app.style import card, row
from explorer.app.text import Text
from explorer.data.cascades import positions
from explorer.inference import Posterior
from explorer.plots.spread.rows import ranking_picture

_LISTED, _RINGED = 1000, 3
_TITLE = "Where would one more cascade teach most?"


def _plan(posterior: Posterior, report: Reporter) -> tuple[np.ndarray, Any]:
    report(None, "Simulating experiments…")
    information = expected_information(posterior, posterior.settings.seed, report=report)
    return information.gain, plan_table(posterior, information, _LISTED)


class Planning(Mode):
    title = "Next source"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._plan = self.follow(_plan)
        self._saving = Job(self.session, lane="files")
        self._download = button(
            "Download", "this list, with each node's gain, as CSV.", self._save, icon="download"
        )
        self._rows = Rows(self)
        why = "A good source reaches nodes whose edges are in doubt, and only a few at a time."
        self.controls = row(Text(why, "note"))
        note = Text("In bits. Each gain allows for what the cascades above it will teach.", "note")
        self.side = card("Start the next ones at", note, self._rows.view, tools=(self._download,))

    def click(self, node: int) -> None:
        self.session.select(None if node == self.session.node else node)

    def shading(self, scene: Scene) -> Shading:
        gain, table = self.answer(self._plan, scene) or (None, None)
        if table is None:
            return Shading(_TITLE, self._plan.remark, gain_scale(None))
        if scene.node is not None:
            ringed, key = [scene.node], "ring: the selected node"
        else:
            ringed = list(positions(table.node[:_RINGED], scene.posterior.nodes))
            drawn = scene.arrangement.shown[ringed].all()
            key = "rings: the first on the list" if drawn else "click a row to go there"
        key = f"colour: what a cascade would teach · {key}"
        return Shading(_TITLE, key, gain_scale(gain), gain, extras={"ringed": ringed})

    def paint(self, scene: Scene, shading: Shading) -> None:
        _, table = self.answer(self._plan, scene) or (None, None)
        width = self._rows.clear(scene)
        self._download.disabled = table is None
        if table is None:
            self._rows.blank()
            return
        top = table.head(self._rows.chart.rows)
        nodes = self._rows.nodes = positions(top.node, scene.posterior.nodes)
        names, words = [scene.names[node] for node in nodes], [f"{g:#.2g}" for g in top.gain]
        chosen = nodes == scene.node
        self._rows.chart.show(
            ranking_picture(names, top.gain.to_numpy(), words, chosen=chosen, width=width)
        )

    def _save(self) -> None:
        if answer := self.answer(self._plan, self.session.scene()):
            self.session.desk.deliver(
                self._saving,
                "next.csv",
                lambda path: export.write_table(answer[1], path),
                lambda name, _: self.session.tell(f"{name} is in your downloads.", "success"),
            )
