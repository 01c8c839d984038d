"""The Diagnostics tab's charts, filled in once for notebooks and reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

import holoviews as hv

from explorer.analysis import scores
from explorer.analysis.diagnostics import diagnose, weight_trace
from explorer.analysis.mcmc_check import QUANTITIES, McmcCheck
from explorer.errors import InputError
from explorer.inference.sampling.draws import DrawMarginals
from explorer.options import look_up
from explorer.plots.axes import in_pairs
from explorer.plots.chart import shorten
from explorer.plots.diagnostics.agreement import AgreementChart, agreement_picture
from explorer.plots.diagnostics.traces import TraceChart, trace_picture
from explorer.plots.diagnostics.truth import (
    CalibrationChart,
    PrecisionRecallChart,
    calibration_picture,
    precision_recall_picture,
)
from explorer.plots.static import titled
from explorer.plots.theme import LIGHT, Theme

if TYPE_CHECKING:
    from explorer.data import Network
    from explorer.inference import Posterior


def plot_traces(posterior: Posterior, edges: int = 3, *, theme: Theme = LIGHT) -> hv.Layout:
    """The chains' log posterior, and their weights of the `edges` edges that mix worst."""
    if not isinstance(draws := posterior.marginals, DrawMarginals):
        raise InputError("This result has no chains to trace. Use the mcmc method.")
    traces = [(f"Log posterior: {posterior.status}", draws.log_posterior)]
    for pair in diagnose(posterior).worst_edges.index[:edges]:
        title = " → ".join(shorten(posterior.nodes[node], 24) for node in pair)
        traces.append((f"Weight of {title}", weight_trace(posterior, *pair)))  # type: ignore[arg-type]
    plots = [
        titled(TraceChart(theme), trace_picture(values, draws.thinning), title, 260)
        for title, values in traces
    ]
    return in_pairs(plots)


def plot_mcmc_check(
    check: McmcCheck, quantity: str = "probability", *, theme: Theme = LIGHT
) -> hv.Overlay:
    """Each pair's "probability", "weight" or "weight_sd" against MCMC's."""
    look_up(QUANTITIES, quantity, "quantity")
    chart = AgreementChart(theme)
    chart.y_label = check.approximate.settings.method.title
    chart.set_names(check.exact.nodes)
    warning = "" if check.exact.converged else ", which did not converge"
    return titled(chart, agreement_picture(check, quantity), f"{quantity} against MCMC{warning}")


def plot_scores(posterior: Posterior, truth: Network, *, theme: Theme = LIGHT) -> hv.Layout:
    """The precision-recall curve and, where they apply, reliability and interval coverage."""
    curve = precision_recall_picture(scores.precision_recall(posterior, truth))
    plots = [titled(PrecisionRecallChart(theme), curve, f"Ranking: {posterior.status}")]
    if not posterior.is_point:
        tables = {"reliability": scores.reliability(posterior, truth)}
        if truth.weight is not None:
            tables["coverage"] = scores.interval_coverage(posterior, truth)
        for name, table in tables.items():
            chart = CalibrationChart(name, theme)
            plots.append(titled(chart, calibration_picture(table), name.capitalize()))
    return in_pairs(plots)
