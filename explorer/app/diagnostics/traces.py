"""The run as a whole and the selected edge: traces under MCMC, and otherwise what stands in."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.diagnostics import weight_trace
from explorer.app.diagnostics.findings import Findings
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card, picker, plot, stack
from explorer.app.text import Text
from explorer.app.widgets import Control
from explorer.inference.sampling import convergence
from explorer.inference.sampling.draws import DrawMarginals
from explorer.plots.chart import Picture, shorten
from explorer.plots.diagnostics.agreement import OverlayChart, overlay_picture
from explorer.plots.diagnostics.traces import TraceChart, trace_picture
from explorer.plots.progress import ProgressChart, Series, history_series, progress_picture
from explorer.plots.results import true_weight

_MEANINGS = {
    "change": "The largest move of any edge in a sweep. It should fall to the tolerance.",
    "log evidence": "How well the model and the prior explain the data. It should level off.",
    "ELBO": "The expected log-likelihood less the KL. It should rise and level off.",
    "KL": "How far the data have moved the answer from the prior.",
    "likelihood": "The expected log-likelihood, which is the ELBO's other part.",
    "log posterior": "The objective that is climbed. It should rise and level off.",
}
_CHAINS = "log posterior"


class Shown(NamedTuple):
    scene: Scene
    title: str
    note: str
    kind: type
    picture: Picture


class _Slot:
    """A place for one of several kinds of chart, each built when it is first needed."""

    def __init__(self) -> None:
        self.view = stack(sizing_mode="stretch_both", styles={"min-height": "0"})
        self.note = Text("", "note line")
        self.chart = cache(lambda kind: kind())
        self._pane = cache(lambda kind: plot(self.chart(kind)))

    def show(self, shown: Shown) -> None:
        self.note.text = shown.note
        self.chart(shown.kind).set_theme(shown.scene.theme)
        self.chart(shown.kind).show(shown.picture)
        pane = self._pane(shown.kind)
        if pane not in self.view.objects:
            self.view.append(pane)
        for other in self.view.objects:
            other.visible = other is pane


class RunCard:
    """The chains' log posterior, or a figure of another method by sweep."""

    def __init__(self, session: Session) -> None:
        self._wanted = ""
        self._slot = _Slot()
        options = {Series(name, "sweep", (), ()).title: name for name in _MEANINGS}
        select = picker("Figure to trace", options, title=True, sizing_mode="stretch_width")
        self._select = Control(select, self._choose)
        self.view = card(select, self._slot.note, self._slot.view)
        self._redraw = session.draw(self._paint, self._prepare, ["posterior", "theme"], every=0.15)

    def _choose(self, name: str) -> None:
        self._wanted = name
        self._redraw()

    def _prepare(self, scene: Scene) -> tuple[Shown, list[str], Series | None]:
        posterior = scene.posterior
        if posterior.settings.method.key == "mcmc":
            draws, picture = posterior.marginals, trace_picture(None)
            if isinstance(draws, DrawMarginals):
                picture = trace_picture(draws.log_posterior, draws.thinning)
            note = "Faint: draws. Bold: means so far, which should meet."
            if posterior.status.startswith("warming"):
                note = "Warm-up: these draws will be discarded."
            return Shown(scene, _CHAINS, note, TraceChart, picture), [_CHAINS], None
        series = {s.name: s for s in history_series(posterior.history) if s.name in _MEANINGS}
        series = series or {"change": Series("change", "sweep", (), ())}
        one = series.get(self._wanted) or next(iter(series.values()))
        shown = Shown(scene, one.name, _MEANINGS[one.name], ProgressChart, progress_picture(one))
        return shown, [*series], one

    def _paint(self, prepared: tuple[Shown, list[str], Series | None]) -> None:
        shown, names, series = prepared
        absent = [name for name in _MEANINGS if name not in names]
        self._select.put(self._select.widget, value=shown.title, disabled_options=absent)
        if series is not None:
            self._slot.chart(ProgressChart).describe(series)
        self._slot.show(shown)


class EdgeCard:
    """The selected edge's weight: along each chain, or as a density beside MCMC's."""

    def __init__(self, session: Session, findings: Findings) -> None:
        self._findings, self._slot = findings, _Slot()
        self._title = Text("Edge", "title line")
        self.view = card(self._title, self._slot.note, self._slot.view)
        on: list[Any] = ["posterior", "inspected", "theme", findings.param.check]
        session.draw(self._paint, self._prepare, on, every=0.15)

    def _prepare(self, scene: Scene) -> Shown:
        if (pair := scene.inspected) is None:
            return Shown(scene, "Edge", "An edge needs two nodes.", TraceChart, trace_picture(None))
        title = "Weight of " + " → ".join(shorten(scene.names[node], 24) for node in pair)
        truth = true_weight(scene.truth, *pair)
        if scene.settings.method.key == "mcmc":
            note, picture = _traced(scene, pair, truth)
            return Shown(scene, title, note, TraceChart, picture)
        posterior, check = scene.posterior, self._findings.check
        edge, exact = posterior.edge(*pair), None
        note = f"Probability {edge.probability:.3f}"
        if posterior.is_point:
            note = f"The dot is the mode, {edge.weight:.3f}"
        elif check is not None and check.approximate is posterior:
            exact = check.exact.edge(*pair)
            warning = "" if check.exact.converged else ", which did not converge"
            note += f"; {exact.probability:.3f} by MCMC{warning}"
        note += "; in truth, no edge." if truth == 0 else "."
        picture = overlay_picture(edge, posterior.settings.method.title, exact, truth)
        return Shown(scene, title, note, OverlayChart, picture)

    def _paint(self, shown: Shown) -> None:
        self._title.text = shown.title
        self._slot.show(shown)


def _traced(scene: Scene, pair: tuple[int, int], truth: float | None) -> tuple[str, Picture]:
    draws = scene.posterior.marginals
    if not isinstance(draws, DrawMarginals):
        return "The chains have not started.", trace_picture(None)
    if (trace := weight_trace(scene.posterior, *pair)) is None:
        return "No draws are kept: nothing points to this edge.", trace_picture(None)
    (rhat,), (ess,) = convergence.rhat_and_ess(trace[:, :, None])
    parts = [] if np.isnan(rhat) else [f"R-hat {rhat:.3f}", f"ESS {ess:,.0f}"]
    if scene.posterior.problem.prior.has_spike:
        parts.append(f"absent (0) in {np.mean(trace == 0):.0%} of draws")
    return " · ".join(parts), trace_picture(trace, draws.thinning, truth)
