"""Compare: the pinned result A, the current result B, and which is better."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import panel as pn

from explorer.analysis.comparison import Comparison, Verdict, compare
from explorer.analysis.heldout import HeldOut, held_out_score
from explorer.analysis.refits import Report
from explorer.app.compare.pictures import Pictures
from explorer.app.compare.pinning import pin_button
from explorer.app.lab.controls import button, pair_name
from explorer.app.lab.following import Activity, Follower, settled
from explorer.app.lab.remarks import Remarks, line
from explorer.app.listing import Listing, Row
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card, grid, row, stack
from explorer.app.text import Text, counted, number
from explorer.inference import Posterior

_LISTED = 100
_KEY = "Higher is better. Held out: the log probability of a cascade that a fit has not seen."
_INVITATION = "B is the result on screen. Change the prior, model or method, and it follows."


class Compare:
    def __init__(self, session: Session) -> None:
        self._session, self._tab, activity = session, session.building, Activity()
        self._scored: WeakKeyDictionary[Posterior, HeldOut] = WeakKeyDictionary()
        self._sides = activity.add(Follower(session, _side_by_side, self._results))
        self._scores = activity.add(Follower(session, self._compare, self._results, lane="check"))
        pictures = Pictures(session, self._sides)
        self._settings = Remarks(columns="auto 1fr 1fr")
        self._flips = Listing(session.select)
        self._flips_title = Text("", "title line")
        self._verdicts = Remarks(columns="auto 1fr 1fr")
        self._back = button("Back to A", "fit A's settings again.", self._restore, icon="undo")
        self.view = stack(
            row(
                pin_button(session),
                self._back,
                pn.Spacer(width=10),
                *pictures.controls,
                pn.HSpacer(),
                activity.view,
                height=38,
            ),
            grid(
                *pictures.cards,
                card("Settings that differ", self._settings),
                card("Which is better?", self._verdicts, Text(_KEY, "note")),
                card(self._flips_title, self._flips),
                areas=["a b c", "d e f"],
                rows="1.5fr 1fr",
            ),
            gap=4,
            sizing_mode="stretch_both",
            styles={"min-height": "560px"},
        )
        session.draw(
            self._list,
            self._prepare,
            ["dataset", "edge", self._sides.param.outcome, self._sides.param.state],
        )
        session.draw(
            self._judge,
            on=[self._scores.param.outcome, self._scores.param.state, self._sides.param.outcome],
        )

    def _results(self) -> tuple[Posterior, Posterior] | None:
        """A and B. With no A, or one of other nodes, the result on screen is pinned."""
        session = self._session
        if (result := settled(session)) is None:
            return None
        if session.pinned is None or session.pinned.nodes != result.nodes:
            if session.tab != self._tab:
                return None
            if session.pinned is not None:
                session.tell("These data have other nodes, so their result is now pinned as A.")
            session.pinned = result
        return session.pinned, result

    def _compare(self, a: Posterior, b: Posterior, report: Report) -> Comparison:
        return compare(a, b, report=report, score=self._score)

    def _score(self, result: Posterior, seed: int, report: Report, ends: Any) -> HeldOut:
        """A is cross-validated once, however many results are held against it."""
        if ends is not None:
            return held_out_score(result, seed, report, ends)
        if result not in self._scored:
            self._scored[result] = held_out_score(result, seed, report)
        return self._scored[result]

    def _restore(self) -> None:
        if self._session.pinned is not None:
            self._session.change(self._session.pinned.settings)

    def _prepare(self, scene: Scene) -> tuple[Any, ...]:
        comparison = self._sides.outcome
        if comparison is None or comparison.a.nodes != scene.posterior.nodes:
            return [line(self._sides.remark, kind="quiet whole")], "Edges that flipped", []
        settings = [line(*cells) for cells in comparison.differences().itertuples(index=False)]
        head = line("", "A", "B", kind="quiet")
        settings = [head, *settings] if settings else [line(_INVITATION, kind="hint whole")]
        source, target, *sides = (column[:_LISTED] for column in comparison.flips)
        pairs = list(zip(source.tolist(), target.tolist(), strict=True))
        texts = [
            [("edge" if p else "none") if result.is_point else f"{p:.2f}" for p in side]
            for result, side in zip((comparison.a, comparison.b), sides, strict=True)
        ]
        flips = [
            Row(pair, (pair_name(scene, *pair), a, b))
            for pair, a, b in zip(pairs, *texts, strict=True)
        ]
        count = len(comparison.flips[0])
        part = f" (the first {_LISTED})" * (count > _LISTED)
        return settings, f"{counted(count, 'edge')} flipped{part}", flips

    def _list(self, prepared: tuple[Any, ...]) -> None:
        self._settings.rows, self._flips_title.text, flips = prepared
        self._flips.show(("probability", "A", "B"), flips, self._session.edge)
        comparison = self._sides.outcome
        self._back.disabled = comparison is None or comparison.a is comparison.b

    def _judge(self, _scene: Scene) -> None:
        scores = self._scores
        if (
            comparison := scores.outcome if scores.state == "done" else self._sides.outcome
        ) is None:
            self._verdicts.rows = []
            return
        rows = [line("", "A", "B", kind="quiet numbers")]
        if scores.state == "done":
            rows += _score_rows("Held-out score", comparison.prediction)
        else:
            rows += [line("Held-out score", kind="strong"), line(scores.remark, kind="quiet whole")]
        self._verdicts.rows = rows + _score_rows("Log evidence", comparison.evidence)


def _side_by_side(a: Posterior, b: Posterior, report: Report) -> Comparison:
    comparison = Comparison(a, b)
    report(0.5, f"{counted(len(comparison.flips[0]), 'edge')} flipped")
    return comparison


def _score_rows(title: str, verdict: Verdict) -> list[dict[str, Any]]:
    def figure(value: float, error: float) -> str:
        if not np.isfinite(value):
            return "−∞" if value == -np.inf else "–"
        text = number(value) if np.isfinite(error) else f"{value:,.1f}"
        return text.replace("-", "−") + (f" ± {error:.2g}" if np.isfinite(error) else "")

    figures = figure(verdict.a, verdict.errors[0]), figure(verdict.b, verdict.errors[1])
    kind = "passed" if verdict.better else "quiet"
    return [
        line(title, *figures, kind="strong numbers"),
        line(verdict.text, kind=f"{kind} whole"),
    ]


def compare_tab(session: Session) -> pn.Column:
    return Compare(session).view
