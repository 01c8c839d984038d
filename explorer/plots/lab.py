"""The Prior lab's and Compare's plots, for notebooks and reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

import holoviews as hv

from explorer.analysis.prior_layers import PRIOR_LAYERS
from explorer.options import look_up
from explorer.plots.bands import TITLES, BandChart, StripChart, band_picture, strips_picture
from explorer.plots.contrasts import (
    compared_layers,
    comparison_values,
    flips_picture,
    prior_layer_values,
)
from explorer.plots.cutoff import Cutoff, choose_edges
from explorer.plots.gallery import GalleryChart, gallery_picture
from explorer.plots.graph import GraphChart
from explorer.plots.heatmap import HeatmapChart, Scale, heatmap_picture
from explorer.plots.results import arrangement_of, network_picture
from explorer.plots.static import titled
from explorer.plots.sweep import PANELS, SweepChart
from explorer.plots.theme import LIGHT, Theme

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from explorer.analysis.checks import PriorCheck
    from explorer.analysis.comparison import Comparison
    from explorer.analysis.prior_layers import PriorLayers
    from explorer.inference import Posterior


def plot_gallery(posterior: Posterior, seed: int = 0, *, theme: Theme = LIGHT) -> hv.Overlay:
    """Networks drawn from the result's whole prior, and one from its posterior."""
    picture = gallery_picture(posterior, seed)
    return titled(GalleryChart(theme), picture, "Networks from the prior", height=640)


def plot_check(check: PriorCheck, *, theme: Theme = LIGHT) -> hv.Layout:
    """The simulated bands of `check_prior`, with the observed values on top."""
    plots = [
        titled(BandChart(name, theme), band_picture(check, name), title)
        for name, title in TITLES.items()
    ]
    title = "Prior (grey), posterior (blue), observed (orange)"
    return _layout([*plots, titled(StripChart(theme), strips_picture(check), title)])


def plot_prior_layer(layers: PriorLayers, name: str = "kl", *, theme: Theme = LIGHT) -> hv.Overlay:
    """One layer of `prior_layers` as a heatmap: "kl", "sensitivity" or "conflict"."""
    title, posterior = look_up(PRIOR_LAYERS, name, "layer").title, layers.posterior
    order = arrangement_of(posterior).order("group", posterior.groups)
    return _heatmap(posterior, order, *prior_layer_values(layers, name, order), title, theme)


def plot_sweep(table: pd.DataFrame, *, theme: Theme = LIGHT) -> hv.Layout:
    """A table from `sweep_prior`. The dashed line is at the value that the result had."""
    plots = []
    for column in (column for column in PANELS if column in table):
        chart = SweepChart(column, theme)
        chart.x_label = table.attrs["setting"]
        chart.show_table(table)
        plots.append(titled(chart, {}, "", height=260))
    return _layout(plots)


def plot_comparison(
    comparison: Comparison, layer: str | None = None, *, theme: Theme = LIGHT
) -> hv.Layout:
    """A, B and their difference, as heatmaps and as graphs with the nodes in the same places."""
    usable = compared_layers(comparison)
    layer = look_up({name: name for name in usable}, layer or usable[0], "layer")
    a, arrangement = comparison.a, arrangement_of(comparison.a)
    order = arrangement.order("group", a.groups)
    plots = [
        _heatmap(a, order, values, scale, title, theme)
        for title, (values, scale) in zip(
            ("A", "B", "B − A"), comparison_values(comparison, layer, order), strict=True
        )
    ]
    choices = [choose_edges(result, Cutoff()) for result in (a, comparison.b)]
    pictures = {
        "A": network_picture(a, choices[0], arrangement),
        "B": network_picture(comparison.b, choices[1], arrangement),
        "Only in A (blue), only in B (red)": flips_picture(
            comparison, a.nodes, arrangement.positions, choices[0].edges
        ),
    }
    for title, picture in pictures.items():
        chart = GraphChart(theme)
        chart.set_names(a.nodes)
        plots.append(titled(chart, picture, title))
    return _layout(plots)


def _heatmap(
    posterior: Posterior,
    order: np.ndarray,
    values: np.ndarray,
    scale: Scale,
    title: str,
    theme: Theme,
) -> hv.Overlay:
    chart = HeatmapChart(theme)
    chart.describe([posterior.nodes[node] for node in order], scale)
    return titled(chart, heatmap_picture(values, scale, order), title)


def _layout(plots: list[hv.Overlay]) -> hv.Layout:
    return hv.Layout(plots).cols(3).opts(shared_axes=False, toolbar=None, backend="bokeh")
