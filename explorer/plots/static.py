"""Plots of a result, for notebooks and reports. They are the app's charts, filled in once."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import holoviews as hv

from explorer.errors import InputError
from explorer.options import look_up
from explorer.plots.arrangement import Arrangement
from explorer.plots.chart import Chart, Picture, shorten
from explorer.plots.curves import WeightChart
from explorer.plots.cutoff import Cutoff, choose_edges
from explorer.plots.graph import GraphChart
from explorer.plots.heatmap import HeatmapChart, heatmap_picture
from explorer.plots.layers import LAYERS, available_layers, layer_values
from explorer.plots.progress import ProgressChart, Series, history_series, progress_picture
from explorer.plots.results import (
    arrangement_of,
    edge_picture,
    network_picture,
    node_groups,
    prior_picture,
    true_weight,
)
from explorer.plots.theme import LIGHT, Theme

if TYPE_CHECKING:
    from explorer.data import Network
    from explorer.inference import Posterior

_WIDTH, _HEIGHT = 460, 420


def overview(posterior: Posterior, truth: Network | None = None, theme: Theme = LIGHT) -> hv.Layout:
    """The network, two heatmaps and the run's progress. The network's title says how it ended."""
    truth = truth and truth.on(posterior.nodes)
    common: dict[str, Any] = {"arrangement": arrangement_of(posterior, truth), "theme": theme}
    layers = ["weight"] if posterior.is_point else ["probability", "uncertainty"]
    plots = [
        plot_network(posterior, truth, **common),
        plot_progress(posterior, theme=theme),
        *(plot_heatmap(posterior, layer, truth, **common) for layer in layers),
    ]
    return hv.Layout(plots).cols(2).opts(shared_axes=False, toolbar=None, backend="bokeh")


def plot_network(
    posterior: Posterior,
    truth: Network | None = None,
    *,
    cutoff: Cutoff = Cutoff(),  # noqa: B008  # immutable
    arrangement: Arrangement | None = None,
    theme: Theme = LIGHT,
) -> hv.Overlay:
    """The edges that pass a cut-off. A true network only places and colours the nodes."""
    truth = truth and truth.on(posterior.nodes)
    arrangement = arrangement or arrangement_of(posterior, truth)
    chart = GraphChart(theme)
    chart.set_names(posterior.nodes)
    choice = choose_edges(posterior, cutoff)
    picture = network_picture(
        posterior,
        choice,
        arrangement,
        groups=node_groups(posterior, truth),
        size=(_WIDTH, _HEIGHT - 30),
    )
    shown = arrangement.shown
    part = "" if shown.all() else f" ({shown.sum():,} of {len(shown):,} nodes)"
    if shown.all() and (drawn := len(picture["edges"]["source"])) < len(choice.edges.source):
        part = f" ({drawn:,} of {len(choice.edges.source):,} edges)"
    return titled(chart, picture, f"Network{part}: {posterior.status}")


def plot_heatmap(
    posterior: Posterior,
    layer: str = "probability",
    truth: Network | None = None,
    *,
    order: str = "group",
    arrangement: Arrangement | None = None,
    theme: Theme = LIGHT,
) -> hv.Overlay:
    """One of `LAYERS`, sorted by "group", "degree" or "name"; pooled above 200 nodes."""
    truth = truth and truth.on(posterior.nodes)
    title = look_up(LAYERS, layer, "layer").title
    if layer not in (usable := available_layers(posterior, truth)):
        raise InputError(f"This result has no {layer} layer. It has: {', '.join(usable)}.")
    groups = node_groups(posterior, truth) if order == "group" else None
    nodes = (arrangement or arrangement_of(posterior, truth)).order(order, groups)
    values, scale = layer_values(posterior, layer, nodes, truth=truth)
    chart = HeatmapChart(theme)
    chart.describe([posterior.nodes[node] for node in nodes], scale)
    return titled(chart, heatmap_picture(values, scale, nodes, groups=groups), title)


def plot_edge(
    posterior: Posterior,
    source: object,
    target: object,
    truth: Network | None = None,
    *,
    theme: Theme = LIGHT,
) -> hv.Overlay:
    """Prior × likelihood = posterior for the edge between two nodes, given by name."""
    names = str(source), str(target)
    pair = posterior.index(names[0]), posterior.index(names[1])
    weight = true_weight(truth and truth.on(posterior.nodes), *pair)
    picture = edge_picture(posterior.edge(*pair), weight, posterior.is_point)
    title = " → ".join(shorten(name, 24) for name in names)
    return titled(WeightChart(theme), picture, title, height=260)


def plot_prior(posterior: Posterior, *, theme: Theme = LIGHT) -> hv.Overlay:
    """The prior of an ordinary pair, with whatever was learned of it."""
    return titled(WeightChart(theme), prior_picture(posterior), "Prior", height=260)


def plot_progress(
    posterior: Posterior, metric: str | None = None, *, theme: Theme = LIGHT
) -> hv.Overlay:
    """One of the run's metrics by sweep; by default its first."""
    series = {one.name: one for one in history_series(posterior.history)}
    blank = Series("progress", "sweep", (), ())
    shown = look_up(series, metric, "metric") if metric else next(iter(series.values()), blank)
    chart = ProgressChart(theme)
    chart.describe(shown)
    return titled(chart, progress_picture(shown), shown.title)


def titled(chart: Chart, picture: Picture, title: str, height: int = _HEIGHT) -> hv.Overlay:
    chart.show(picture)
    # HoloViews reads braces in a title as fields, and Bokeh reads $$ and \( as TeX.
    plain = title.replace("{", "{{").replace("}", "}}")
    plain = plain.replace("$", "$\u200b").replace("\\", "\\\u200b")
    return chart.view(title=plain, width=_WIDTH, height=height)
