"""What if a cascade starts here? And where would one go furthest?"""

from __future__ import annotations

from typing import Any

import numpy as np
import param

from explorer.analysis.reach import WhatIf, influence, what_if
from explorer.app.jobs import Reporter
from explorer.app.lab.controls import button
from explorer.app.scene import Scene
from explorer.app.spread.mode import Finder, Mode, Rows, Shading
from explorer.app.style import card, grid, plot, row
from explorer.app.text import Facts, Text, counted, number
from explorer.data.cascades import positions
from explorer.inference import Posterior
from explorer.plots.chart import shorten
from explorer.plots.heatmap import Scale
from explorer.plots.spread.outcomes import SizeChart, sizes_picture
from explorer.plots.spread.rows import ranking_picture

_SCALE = Scale("chance of being reached")
_KEYS = {
    True: "Click any node to start there instead.",
    False: "Click more nodes to start there too, and again to drop them.",
}


def _simulate(posterior: Posterior, sources: tuple[int, ...], report: Reporter) -> WhatIf | None:
    report(None, "Simulating cascades…")
    names = [posterior.nodes[node] for node in sources]
    return what_if(posterior, names, posterior.settings.seed, report) if names else None


def _rank(posterior: Posterior, report: Reporter) -> Any:
    report(None, "Ranking the nodes…")
    table = influence(posterior, posterior.settings.seed, report)
    return table.assign(node=positions(table.node, posterior.nodes))


class Supposing(Mode):
    title = "What if?"
    sources = param.Parameter(doc="Node indices; None until the user or the ranking has chosen.")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._example = False  # whether the source was chosen for the user, who then replaces it
        self._outcome = self.follow(_simulate, self.param.sources)
        self._ranking = self.follow(_rank)
        self._finder = Finder(self.session, "Start at a node", self.click)
        self._words = Text("", "note line")
        clear = button("Clear", "start from no node.", lambda: setattr(self, "sources", ()))
        self.controls = row(self._finder.view, clear, self._words)
        self._sizes, self._facts = SizeChart(self.session.theme), Facts()
        self._rows, self._note = Rows(self), Text("", "note line")
        self.side = grid(
            card("How far would it go?", self._facts, plot(self._sizes)),
            card("Most influential nodes", self._note, self._rows.view),
            areas=["a", "b"],
            columns="minmax(0, 1fr)",
            rows="minmax(0, 1fr) minmax(0, 1.15fr)",
        )
        self.param.watch(self.redraw, "sources")
        self.session.param.watch(lambda _: setattr(self, "sources", None), "dataset")

    def click(self, node: int) -> None:
        kept = set() if self._example else set(self.sources or ())
        self.sources, self._example = tuple(sorted(kept ^ {node})), False
        self._finder.show("")
        if not self.session.arrangement.shown[node]:
            self.session.select(node)

    def shading(self, scene: Scene) -> Shading:
        sources, outcome = self.sources or (), self.answer(self._outcome, scene)
        sources = [node for node in sources if node < len(scene.names)]
        if not sources:
            return Shading("What if it starts here?", "Click a node.", _SCALE)
        named = ", ".join(shorten(scene.names[node], 18) for node in sources[:3])
        more = f" and {len(sources) - 3} more" if len(sources) > 3 else ""
        key = _KEYS[self._example] if outcome else self._outcome.remark
        values = outcome and outcome.reached
        title = f"What if it starts at {named}{more}?"
        return Shading(title, key, _SCALE, values, extras={"ringed": sources})

    def paint(self, scene: Scene, shading: Shading) -> None:
        self._finder.offer(scene.names)
        self._sizes.set_theme(scene.theme)
        self._paint_ranking(scene)
        outcome = self.answer(self._outcome, scene) if self.sources else None
        if outcome is None:
            self._facts.items, self._words.text = [], ""
            self._sizes.show({"sizes": {}, "mean": {}})
            return
        size = outcome.size
        low, high = np.quantile(size, [0.05, 0.95], method="inverted_cdf")
        self._facts.items = [
            ("mean size", number(size.mean())),
            ("nine times in ten", f"{low:,}–{high:,}"),
            ("goes nowhere", f"{np.mean(size == len(outcome.sources)):.0%}"),
        ]
        on = "the point estimate" if scene.posterior.is_point else "posterior draws"
        self._words.text = f"{counted(len(size), 'cascade')} simulated on {on}"
        self._sizes.show(sizes_picture(size))

    def _paint_ranking(self, scene: Scene) -> None:
        table, width = self.answer(self._ranking, scene), self._rows.clear(scene)
        if table is None:
            self._note.text = self._ranking.remark
            self._rows.blank()
            return
        if self.sources is None:
            self.click(int(table.node[0]) if scene.node is None else scene.node)
            self._example = scene.node is None
        top = table.head(self._rows.chart.rows)
        nodes, reach = top.node.to_numpy(), top.reach.to_numpy()
        low, high = (top[end].fillna(top.reach).to_numpy() for end in ("reach_low", "reach_high"))
        digits = 2 if reach[0] < 10 else 1 if reach[0] < 100 else 0
        words = [f"{value:,.{digits}f}" for value in reach]
        note = "Mean size of a cascade from there"
        if top.reach_low.notna().all():
            words = [
                f"{w} ({a:,.{digits}f}–{b:,.{digits}f})"
                for w, a, b in zip(words, low, high, strict=True)
            ]
            note += ", with a 90% interval"
        if len(table) < len(scene.names):
            note = f"Of the top {len(table):,} senders: {note.lower()}"
        self._note.text, self._rows.nodes = note, nodes
        names, chosen = [scene.names[node] for node in nodes], np.isin(nodes, self.sources)
        self._rows.chart.show(
            ranking_picture(names, reach, words, interval=(low, high), chosen=chosen, width=width)
        )
