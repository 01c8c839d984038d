"""The right-hand column: the sampler's moves or the check against MCMC, and edges to look at."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pandas as pd
import panel_material_ui as pmui
from bokeh.events import Tap

from explorer.analysis.diagnostics import acceptance_rates
from explorer.analysis.mcmc_check import McmcCheck
from explorer.app.diagnostics.findings import Findings
from explorer.app.listing import Listing, Row
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card, picker, plot, stack
from explorer.app.text import Facts, Text
from explorer.app.widgets import Control
from explorer.inference.sampling.draws import DrawMarginals
from explorer.plots.chart import Picture, shorten
from explorer.plots.diagnostics.agreement import AgreementChart, agreement_picture

_QUANTITIES = {"probability": "probability", "weight": "weight", "sd": "weight_sd"}
_KINDS = {"agrees": "good", "close": "body", "differs": "warn", "inconclusive": "bad"}
_MOVES = {
    "update": "An update redraws one pair.",
    "flip": "A flip makes or removes an edge.",
    "swap": "A swap trades two rival parents, and is seldom accepted.",
}
_INVITATION = "This method approximates. MCMC samples the exact posterior under the same settings."
_MOST_ROWS = 100


class MovesCard:
    """Acceptance rates, shown under MCMC."""

    def __init__(self, session: Session) -> None:
        self._facts, self._note = Facts(), Text("", "note")
        self.view = card("Moves accepted", self._facts, self._note, sizing_mode="stretch_width")
        session.draw(self._paint, self._prepare, every=0.3)

    def _prepare(self, scene: Scene) -> tuple[Scene, dict[str, float]]:
        if not isinstance(scene.posterior.marginals, DrawMarginals):
            return scene, {}
        return scene, acceptance_rates(scene.posterior).set_index("move").rate.to_dict()

    def _paint(self, prepared: tuple[Scene, dict[str, float]]) -> None:
        scene, rates = prepared
        self.view.visible = scene.settings.method.key == "mcmc"
        self._facts.items = [(f"{move}s", f"{rate:.1%}") for move, rate in rates.items()]
        self._note.text = " ".join(_MOVES[move] for move in rates) or "No move has been tried."


class CheckCard:
    """Starts the check against MCMC, and overlays the two results. Shown for variational runs."""

    def __init__(self, session: Session, findings: Findings) -> None:
        self._session, self._findings = session, findings
        self._quantity = "probability"
        self.chart = AgreementChart(session.theme)
        self._plot = stack(plot(self.chart, height=200), visible=False)
        self._words = Text(_INVITATION, "note")
        self._button = pmui.Button(
            label="Check against MCMC",
            icon="fact_check",
            size="small",
            sizing_mode="stretch_width",
            margin=(4, 0, 2, 0),
            disabled=session.result is None,
        )
        self._button.on_click(lambda _: findings.start_check())
        self._select = picker("Quantity to compare", _QUANTITIES, width=112, visible=False)
        self._chosen = Control(self._select, self._choose)
        body = self._words, self._button, findings.job.view, self._plot
        self.view = card("Against MCMC", *body, tools=(self._select,), sizing_mode="stretch_width")
        on: list[Any] = ["posterior", "result", "inspected", "theme"]
        on += [findings.param.check, findings.param.checking]
        self._redraw = session.draw(self._paint, self._prepare, on)
        self.chart.figure.on_event(Tap, self._tapped)

    def _choose(self, quantity: str) -> None:
        self._quantity = quantity
        self._redraw()

    def _tapped(self, tap: Any) -> None:
        if (pair := self.chart.hit(tap.x, tap.y)) is not None:
            self._session.select(pair)

    def _prepare(self, scene: Scene) -> tuple[Scene, McmcCheck | None, Picture]:
        check = _check_of(scene, self._findings)
        return scene, check, agreement_picture(check, self._quantity, scene.inspected)

    def _paint(self, prepared: tuple[Scene, McmcCheck | None, Picture]) -> None:
        scene, check, picture = prepared
        why, checking = self._findings.obstacle(), self._findings.checking is not None
        self.view.visible = scene.settings.method.key != "mcmc"
        self._plot.visible = self._select.visible = check is not None
        self._button.param.update(
            label="Check against MCMC" if check is None else "Check with longer chains",
            visible=not checking and (check is None or check.state == "inconclusive"),
            disabled=why is not None,
        )
        if check is None:
            self._words.param.update(text=why or _INVITATION, kind="note")
            return
        self._words.param.update(text=check.verdict, kind=_KINDS[check.state])
        self.chart.y_label = scene.settings.method.title
        self.chart.set_theme(scene.theme)
        self.chart.set_names(scene.names)
        self.chart.show(picture)


class EdgesCard:
    """The edges that mix worst, differ from MCMC or are least certain. A click selects one."""

    def __init__(self, session: Session, findings: Findings) -> None:
        self._findings = findings
        self._title, self._note = Text("Edges", "title line"), Text("", "note")
        self._listing = Listing(session.select)
        self.view = card(self._title, self._note, self._listing)
        on: list[Any] = ["inspected", findings.param.diagnosed, findings.param.check]
        session.draw(self._paint, self._prepare, on)

    def _prepare(self, scene: Scene) -> tuple[Scene, str, str, list[str], list[Row]]:
        check = _check_of(scene, self._findings)
        if check is not None and len(table := check.differences()):
            rows = [_difference(scene, pair, row) for pair, row in _rows(table)]
            note = "Probabilities, unless named; ◆ marks a wide gap."
            if len(table) > len(rows):
                note += f" The first {len(rows)} of {len(table):,}."
            unsure = "" if check.exact.converged else "may "
            return scene, f"Edges that {unsure}differ", note, ["edge", "this run", "MCMC"], rows

        then, diagnosis = self._findings.diagnosed or (None, None)
        if then is None or diagnosis is None or then.dataset is not scene.dataset:
            return scene, "Edges", "", [], []
        worst = list(_rows(diagnosis.worst_edges))
        if "rhat" in diagnosis.worst_edges:
            title, columns = "Worst-mixing edges", ["R-hat", "ESS"]
            note = (
                "R-hat nears 1 as chains agree; ESS is how many independent draws they are worth."
            )
            rows = [_row(scene, p, [r.rhat, f"{r.ess:,.0f}"], not r.passed) for p, r in worst]
        elif then.posterior.is_point:
            title, columns, note = (
                "Weakest edges",
                ["weight"],
                "The first to go under a firmer prior.",
            )
            rows = [_row(scene, p, [r.weight]) for p, r in worst]
        else:
            title, columns = "Least certain edges", ["prob.", "weight"]
            note = "Where more data would matter most. Click one."
            rows = [_row(scene, p, [r.probability, r.weight]) for p, r in worst]
        return scene, title, note if rows else "None to list.", ["edge", *columns], rows

    def _paint(self, prepared: tuple[Scene, str, str, list[str], list[Row]]) -> None:
        scene, self._title.text, self._note.text, columns, rows = prepared
        self._listing.show(columns, rows, scene.inspected)


def _check_of(scene: Scene, findings: Findings) -> McmcCheck | None:
    check = findings.check
    return check if check is not None and check.approximate is scene.posterior else None


def _rows(table: pd.DataFrame) -> Iterator[tuple[tuple[int, int], Any]]:
    for (source, target), row in table.head(_MOST_ROWS).iterrows():
        yield (int(source), int(target)), row


def _row(
    scene: Scene, pair: tuple[int, int], values: list[Any], warn: bool = False, remark: str = ""
) -> Row:
    name = " → ".join(shorten(scene.names[node], 40) for node in pair) + remark
    cells = [value if isinstance(value, str) else _figure(value) for value in values]
    return Row(pair, [name, *cells], "warn" if warn else "")


def _difference(scene: Scene, pair: tuple[int, int], row: Any) -> Row:
    values = [row[row.differs], row[f"{row.differs}_mcmc"]]
    remark = {"weight": ", weight", "weight_sd": ", sd"}.get(row.differs, "")
    return _row(scene, pair, values, row.large, remark)


def _figure(value: float) -> str:
    return f"{value:.3f}" if 0.001 <= value < 100 or value == 0 else f"{value:.1g}"
