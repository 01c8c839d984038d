"""The result against the true network, where that is known."""

from __future__ import annotations

from typing import Any

import numpy as np

from explorer.analysis import scores
from explorer.app.diagnostics.findings import follow
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card, grid, plot, stack
from explorer.app.text import Text
from explorer.errors import InputError
from explorer.plots.chart import Picture
from explorer.plots.diagnostics.truth import (
    CalibrationChart,
    PrecisionRecallChart,
    calibration_picture,
    precision_recall_picture,
)

_TITLES = ("Precision and recall", "Reliability", "Interval coverage")


def has_truth(scene: Scene) -> bool:
    return scene.dataset.truth is not None and len(scene.dataset.truth.source) > 0


class TruthCards:
    def __init__(self, session: Session) -> None:
        theme = session.theme
        self._charts = [PrecisionRecallChart(theme)]
        self._charts += [CalibrationChart(of, theme) for of in ("reliability", "coverage")]  # type: ignore[misc]
        self._notes = [Text("", "note", styles={"min-height": "2.2rem"}) for _ in _TITLES]
        self._found: list[tuple[str, Picture]] = []
        self._plots = [
            stack(plot(chart), sizing_mode="stretch_both", styles={"min-height": "0"})
            for chart in self._charts
        ]
        cards = map(card, _TITLES, self._notes, self._plots)
        self.view = grid(*cards, areas=["a b c"], columns="repeat(3, minmax(0, 1fr))")
        self._redraw = session.draw(self._paint, on=["theme"])
        follow(session, _score, self._keep)

    def _keep(self, _scene: Scene, found: list[tuple[str, Picture]]) -> None:
        self._found = found
        self._redraw()

    def _paint(self, scene: Scene) -> None:
        parts = zip(self._charts, self._plots, self._notes, self._found, strict=False)
        for chart, place, note, (words, picture) in parts:
            note.text, place.visible = words, any(picture.values())
            chart.set_theme(scene.theme)
            chart.show(picture)


def _score(scene: Scene) -> list[tuple[str, Picture]]:
    posterior, truth = scene.posterior, scene.truth
    if truth is None or not has_truth(scene):
        return []
    curve = scores.precision_recall(posterior, truth)
    words = (
        f"Average precision {curve.precision.mean():.3f}. At 1, every true edge outranks the rest."
    )
    found = [(words, precision_recall_picture(curve))]
    for score, describe in (
        (scores.reliability, _reliability),
        (scores.interval_coverage, _coverage),
    ):
        try:
            table = score(posterior, truth)
        except InputError as error:
            found.append((str(error), calibration_picture(None)))
        else:
            found.append((describe(table), calibration_picture(table)))
    return found


def _reliability(table: Any) -> str:
    likely = table[table.probability >= 0.5]
    if not len(likely):
        return "Honest probabilities lie on the diagonal."
    claimed, found = (likely.pairs @ likely[name] for name in ("probability", "observed"))
    return (
        f"Of {likely.pairs.sum():,} pairs at 0.5 or more, {claimed:,.0f} should be edges and "
        f"{found:,.0f} are."
    )


def _coverage(table: Any) -> str:
    row = table[np.isclose(table.level, 0.9)].iloc[0]
    judged = "too few" if row.high < 0.9 else "too many" if row.low > 0.9 else "about right"
    return f"90% intervals hold {row.observed:.0%} of the {row.edges:,.0f} true weights: {judged}."
