"""Where to start the next cascades, given the data on screen."""

from __future__ import annotations

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import panel_material_ui as pmui

from explorer import export
from explorer.analysis.information import expected_information
from explorer.analysis.sources import plan_table
from explorer.app.jobs import Reporter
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
        self._download = pmui.FileDownload(
            callback=self._table,
            filename="next.csv",
            label="Download",
            description="Download: this list, with each node's gain, as CSV.",
            size="small",
            variant="text",
            margin=0,
        )
        self._rows = Rows(self)
        why = "A good source reaches nodes whose edges are in doubt, and reaches them one by one."
        self.controls = row(Text(why, "note"))
        note = Text("In bits. Each gain allows for what the cascades above it will teach.", "note")
        self.side = card("Start the next ones at", note, self._rows.view, tools=(self._download,))

    def click(self, node: int) -> None:
        self.session.select(None if node == self.session.node else node)

    def shading(self, scene: Scene) -> Shading:
        gain, table = self.answer(self._plan, scene) or (None, None)
        if table is None:
            return Shading(_TITLE, self._plan.remark, gain_scale(None))
        ringed, key = [scene.node], "ring: the selected node"
        if scene.node is None:
            ringed = list(positions(table.node[:_RINGED], scene.posterior.nodes))
            key = "rings: the first on the list"
        key = f"colour: what a cascade from there is expected to teach · {key}"
        return Shading(_TITLE, key, gain_scale(gain), gain, extras={"ringed": ringed})

    def paint(self, scene: Scene) -> None:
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

    def _table(self) -> io.BytesIO:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "next.csv")
            export.write_table(self.answer(self._plan, self.session.scene())[1], path)
            return io.BytesIO(path.read_bytes())
