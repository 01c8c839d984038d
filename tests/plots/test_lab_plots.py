import holoviews as hv
import numpy as np
import pytest
from bokeh.models import GlyphRenderer

import explorer
from explorer.analysis.checks import check_prior
from explorer.analysis.comparison import Comparison
from explorer.analysis.presets import WRONG_PRIORS
from explorer.analysis.prior_layers import prior_layers
from explorer.analysis.sweep import sweep_prior
from explorer.plots import contrasts, lab
from explorer.plots.heatmap import Window
from explorer.plots.prior_editor import editor_picture
from explorer.plots.sweep import SweepChart


@pytest.fixture(scope="module")
def learned():
    return explorer.fit("demo:karate")


@pytest.fixture(scope="module")
def dense():
    return explorer.fit("demo:karate", options=WRONG_PRIORS["too-dense"].options)


def marks(plot, name):
    found = hv.render(plot).select({"type": GlyphRenderer, "name": name})
    return [renderer.data_source.data for renderer in found]


def test_the_gallery_shows_five_prior_networks_and_one_found(dense):
    (captions,) = marks(lab.plot_gallery(dense), "captions")
    edges = [int(text.split()[2]) for text in captions["text"]]
    assert len(edges) == 5 and np.mean(edges) == pytest.approx(561, abs=30)


def test_the_figures_in_conflict_are_marked(dense):
    (clashes,) = marks(lab.plot_check(check_prior(dense)), "clashes")
    assert "mean size · conflict" in clashes["text"]


def test_a_layer_and_a_sweep_can_be_plotted(dense):
    (cells,) = marks(lab.plot_prior_layer(prior_layers(dense), "conflict"), "cells")
    assert cells["image"][0].shape == (34, 34) and cells["image"][0].any()
    table = sweep_prior(dense, "prior.density", [0.01, 0.14, 0.5], ("0", "1"))
    best = [mark for mark in marks(lab.plot_sweep(table), "best") if len(mark["x"])]
    assert [mark["x"][0] for mark in best] == [0.14]


def test_a_click_on_the_sweep_finds_the_value_under_it(dense):
    chart = SweepChart("edges")
    chart.show_table(sweep_prior(dense, "prior.density", [0.001, 0.1, 0.9]))
    assert [chart.value_at(x) for x in (-2, -1.02, 5)] == [0.01, 0.1, 0.9]


def test_the_difference_graph_has_the_flipped_edges(learned, dense):
    comparison = Comparison(learned, dense)
    counts = [len(edges["source"]) for edges in marks(lab.plot_comparison(comparison), "edges")]
    assert len(comparison.flipped()) in counts and len(counts) == 3


@pytest.mark.parametrize("most_dense", [10**6, 0])
def test_a_pooled_difference_keeps_each_cells_largest_change(
    learned, dense, monkeypatch, most_dense
):
    monkeypatch.setattr(contrasts, "CELLS", 17)
    monkeypatch.setattr(contrasts, "_MOST_DENSE", most_dense)
    monkeypatch.setattr(Window, "pooled", True)
    order = np.arange(34)[::-1]
    pooled, _ = contrasts.comparison_values(Comparison(dense, learned), "probability", order)[2]
    change = (learned.layer("probability") - dense.layer("probability"))[::-1, ::-1]
    cells = change.reshape(17, 2, 17, 2).swapaxes(1, 2).reshape(17, 17, 4)
    furthest = np.take_along_axis(cells, np.abs(cells).argmax(axis=2)[..., None], 2)[..., 0]
    assert pooled == pytest.approx(furthest, abs=1e-5)


def test_the_points_to_drag_lie_on_the_curve(learned):
    picture = editor_picture(learned)
    on_curve = np.interp(picture["points"]["x"], picture["curve"]["x"], picture["curve"]["y"])
    assert picture["points"]["y"] == pytest.approx(on_curve)
    drawn = explorer.fit("demo:karate", prior="drawn", options={"prior.heights": [1, 4, 2]})
    assert editor_picture(drawn)["points"]["y"] == pytest.approx([0.25, 1, 0.5])
