"""Results in, HoloViews out. Nothing here knows Panel."""

from explorer.plots.cutoff import Cutoff
from explorer.plots.layers import LAYERS
from explorer.plots.static import (
    overview,
    plot_edge,
    plot_heatmap,
    plot_network,
    plot_prior,
    plot_progress,
)
from explorer.plots.theme import DARK, LIGHT

__all__ = [
    "DARK",
    "LAYERS",
    "LIGHT",
    "Cutoff",
    "overview",
    "plot_edge",
    "plot_heatmap",
    "plot_network",
    "plot_prior",
    "plot_progress",
]
