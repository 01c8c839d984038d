"""Two ways to paint a frame of a graph, two heatmaps and a curve, as far as the websocket message.

The peer is HoloViews' documented way: a Pipe into DynamicMaps, with hv.Graph.
"""

from collections.abc import Callable

import holoviews as hv
import numpy as np
from bokeh.document import Document
from bokeh.layouts import row
from bokeh.protocol import Protocol

from explorer.inference import Posterior
from explorer.plots.cutoff import Cutoff, choose_edges
from explorer.plots.graph import GraphChart
from explorer.plots.heatmap import HeatmapChart, heatmap_picture
from explorer.plots.layers import layer_values
from explorer.plots.progress import ProgressChart, history_series, progress_picture
from explorer.plots.results import arrangement_of, network_picture

Painter = Callable[[Posterior], None]
LAYERS = ("probability", "uncertainty")


def _sending(document: Document, paint: Painter) -> Painter:
    events: list = []
    document.on_change(events.append)
    document.to_json()

    def frame(posterior: Posterior) -> None:
        paint(posterior)
        assert Protocol().create("PATCH-DOC", events).content_json
        events.clear()

    return frame


def patched(last: Posterior) -> Painter:
    arrangement, order = arrangement_of(last), np.arange(len(last.nodes))
    graph, curve, maps = GraphChart(), ProgressChart(), [HeatmapChart() for _ in LAYERS]
    document = Document()
    document.add_root(row(*(chart.figure for chart in (graph, curve, *maps))))

    def paint(posterior: Posterior) -> None:
        choice = choose_edges(posterior, Cutoff())
        graph.show(network_picture(posterior, choice, arrangement, size=(450, 550)))
        curve.show(progress_picture(history_series(posterior.history)[0]))
        for chart, layer in zip(maps, LAYERS, strict=True):
            chart.show(heatmap_picture(*layer_values(posterior, layer, order), order))

    return _sending(document, paint)


def dynamic_map(last: Posterior) -> Painter:
    positions, pipe = arrangement_of(last).positions, hv.streams.Pipe(last)
    nodes = hv.Nodes((*positions.T, np.arange(len(positions))))

    def graph(data: Posterior) -> hv.Graph:
        edges = hv.Graph((tuple(data.pairs(0.5)), nodes), vdims=["probability", "weight"])
        return edges.opts(edge_alpha="probability", edge_line_width=hv.dim("weight") * 8)

    views = [graph, lambda data: hv.Curve([p.metrics["change"] for p in data.history], "a", "b")]
    views += [lambda data, name=name: hv.Image(data.layer(name)) for name in LAYERS]
    layout, document = (
        hv.Layout([hv.DynamicMap(view, streams=[pipe]) for view in views]),
        Document(),
    )
    plot = hv.renderer("bokeh").get_plot(layout, document)
    document.add_root(plot.state)
    return _sending(document, lambda posterior, _kept=plot: pipe.send(posterior))
