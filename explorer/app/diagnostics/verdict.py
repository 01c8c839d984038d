"""The verdict: the run's state in plain words, and the figures behind it."""

from __future__ import annotations

from explorer.analysis.diagnostics import Criterion, state_of
from explorer.app.diagnostics.findings import Findings
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card
from explorer.app.text import Facts, Text, number


class VerdictCard:
    """Its state is the header's own, so that a lagging diagnosis can never overrule it."""

    def __init__(self, session: Session, findings: Findings) -> None:
        self._session, self._findings = session, findings
        self._state = Text("Waiting for a run", "title status busy")
        self._advice = Text(styles={"min-height": "2.4rem", "padding-top": "3px"})
        self._facts = Facts()
        self.view = card(self._state, self._advice, self._facts, sizing_mode="stretch_width")
        session.draw(self._paint, on=["posterior", "status", findings.param.diagnosed])

    def _paint(self, scene: Scene) -> None:
        posterior, (words, kind) = scene.posterior, self._session.status
        ended = scene.result is not None and kind != "busy"
        then, diagnosis = self._findings.diagnosed or (None, None)
        if then is None or (
            then.posterior is not posterior
            and (ended or then.frame.request != scene.frame.request or then.posterior.progress.done)
        ):
            diagnosis = None

        state, advice = "Not converged yet", "Looking at the run…"
        if diagnosis is not None:
            advice = diagnosis.advice
        if scene.seen == 0:
            state, advice = "No cascades seen", "This is the prior, so there is nothing to judge."
        elif ended and (kind == "good" or not posterior.converged):
            state, kind = state_of(posterior).capitalize(), "good" if kind == "good" else "bad"
        elif not scene.frame.cold or posterior.progress.done:
            state, diagnosis = "Still changing", None
            advice = "The data or the settings are on the move. The verdict comes when they rest."
        elif words.startswith("paused"):
            state = "Paused, not converged"
        title = posterior.settings.method.title
        self._state.param.update(text=f"{title}: {state.lower()}", kind=f"title status {kind}")
        self._advice.text = advice
        facts = [] if diagnosis is None else [*map(_fact, diagnosis.criteria)]
        if posterior.settings.method.key != "mcmc":
            metrics = posterior.progress.metrics.items()
            facts.append(("sweeps", f"{posterior.progress.sweep:,}"))
            facts += [(name, number(value)) for name, value in metrics if name != "change"]
        self._facts.items = facts


def _fact(criterion: Criterion) -> tuple[str, str]:
    name, value, limit, at_most = criterion
    shown = f"{value:.3f}" if "R-hat" in name else number(value)
    label = f"{name} ({'≤' if at_most else '≥'} {number(limit)})"
    return label, f"{shown} {'✓' if criterion.passed else '✗'}"
