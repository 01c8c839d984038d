"""Does it expect data like mine? The predictive checks, and what they found."""

from __future__ import annotations

from typing import TYPE_CHECKING

import panel as pn

from explorer.analysis.findings import Finding
from explorer.app.lab.remarks import Remarks, line
from explorer.app.scene import Scene
from explorer.app.style import card, grid, plot
from explorer.app.text import Text
from explorer.plots.bands import TITLES, BandChart, StripChart, band_picture, strips_picture
from explorer.plots.chart import Chart, Picture

if TYPE_CHECKING:
    from explorer.app.lab.screen import Lab


def expecting(lab: Lab) -> pn.Column:
    return Checks(lab).view


class Checks:
    def __init__(self, lab: Lab) -> None:
        self._lab, theme = lab, lab.session.theme
        self._charts: list[Chart] = [
            *(BandChart(name, theme) for name in TITLES),
            StripChart(theme),
        ]
        self._findings: tuple[Finding, ...] = ()
        self._list = Remarks(self._mend, columns="1fr auto")
        size, duration, strips = map(plot, self._charts)
        self.view = grid(
            card(
                TITLES["size"],
                size,
                Text("Bands hold 50% and 90% of the simulations.", "note line"),
            ),
            card(
                TITLES["duration"],
                duration,
                Text("The orange line should run inside them.", "note line"),
            ),
            card(
                "Cascades and network",
                strips,
                Text(
                    "Grey: prior. Blue: posterior. Orange: observed.\nBars hold 90%.",
                    "note",
                ),
            ),
            card("What the checks found", self._list),
            areas=["a b c", "d d c"],
            columns="1fr 1fr 0.82fr",
            rows="1.3fr 1fr",
        )
        on = ["theme", lab.check.param.outcome, lab.check.param.state]
        lab.session.draw(self._paint, self._prepare, on)

    def _mend(self, index: int) -> None:
        if index < len(self._findings) and (remedy := self._findings[index].remedy):
            self._lab.adopt(remedy.options)

    def _prepare(self, scene: Scene) -> tuple[Scene, list[Picture]]:
        if (check := self._lab.check.outcome) is None:
            return scene, [{name: {} for name in chart.picture} for chart in self._charts]
        return scene, [*(band_picture(check, name) for name in TITLES), strips_picture(check)]

    def _paint(self, prepared: tuple[Scene, list[Picture]]) -> None:
        for chart, picture in zip(self._charts, prepared[1], strict=True):
            chart.set_theme(prepared[0].theme)
            chart.show(picture)
        follower = self._lab.check
        if follower.state != "done":
            self._findings, self._list.rows = (), [line(follower.remark, kind="quiet whole")]
            return
        check = follower.outcome
        self._findings = check.findings
        rows = [
            line(
                str(f), kind="warning" if f.serious else "hint", action=f.remedy and f.remedy.title
            )
            for f in check.findings
        ]
        if not check.warnings and check.prior is not None:
            text = "Cascades simulated from this prior could pass for yours."
            rows.append(line(text, kind="passed"))
        self._list.rows = rows + [line(note, kind="quiet whole") for note in check.notes]
