import holoviews as hv
import numpy as np
import pytest

from explorer import plots
from explorer.data import Cascades, generate_network, load_demo
from explorer.errors import InputError
from explorer.inference import Run, Settings
from explorer.models import simulate
from explorer.plots import arrangement as arrangement_module
from explorer.plots import heatmap as heatmap_module
from explorer.plots import layers as layers_module
from explorer.plots.arrangement import arrange
from explorer.plots.cutoff import Cutoff, choose_edges
from explorer.plots.graph import Edges, GraphChart, graph_picture
from explorer.plots.layers import layer_values


@pytest.fixture(scope="module")
def karate():
    return load_demo("karate")


@pytest.fixture(scope="module")
def posterior(karate):
    return Run(karate.cascades, seen=40).finish()


@pytest.fixture(autouse=True)
def no_failed_hooks(caplog):
    """HoloViews only logs an error in a hook."""
    logger = hv.param.parameterized.get_logger()
    logger.addHandler(caplog.handler)
    yield
    logger.removeHandler(caplog.handler)
    assert not caplog.get_records("call")


def columns(figure, mark):
    return figure.select_one({"name": mark}).data_source.data


def test_the_network_draws_exactly_the_edges_above_the_cutoff(posterior):
    figure = hv.render(plots.plot_network(posterior, cutoff=Cutoff("probability", 0.7)))
    drawn = columns(figure, "edges")
    expected = np.argwhere(posterior.layer("probability") >= 0.7).tolist()
    assert sorted(np.column_stack([drawn["source"], drawn["target"]]).tolist()) == expected
    assert posterior.status in figure.title.text


def test_the_fdr_cutoff_keeps_as_many_edges_as_the_rate_allows(posterior):
    chances = np.sort(posterior.layer("probability").ravel())[::-1].astype(float)
    most = max(k for k in range(1, len(chances)) if np.mean(1 - chances[:k]) <= 0.1)
    choice = choose_edges(posterior, Cutoff("fdr", 0.1))
    assert len(choice.edges.source) == most
    assert choice.expected_false == pytest.approx(np.sum(1 - chances[:most]), rel=1e-4)


def test_a_heatmap_has_sources_as_rows(posterior):
    figure = hv.render(plots.plot_heatmap(posterior, order="name"))
    image = columns(figure, "cells")["image"][0]
    np.testing.assert_allclose(image / 65_535, posterior.layer("probability"), atol=1e-5)
    assert (figure.yaxis.axis_label, figure.xaxis.axis_label) == ("from", "to")


def test_pooling_keeps_the_worst_error_of_each_cell(posterior, karate, monkeypatch):
    order = np.arange(34)[::-1]
    exact = posterior.layer("probability").astype(float)
    exact[karate.truth.source, karate.truth.target] -= 1
    exact = exact[order][:, order]
    errors, _ = layer_values(posterior, "error", order, truth=karate.truth)
    np.testing.assert_allclose(errors, exact, atol=1e-6)
    for module in (heatmap_module, layers_module):
        monkeypatch.setattr(module, "CELLS", 17)
    pooled, _ = layer_values(posterior, "error", order, truth=karate.truth)
    worst = np.abs(exact).reshape(17, 2, 17, 2).max(axis=(1, 3))
    np.testing.assert_allclose(np.abs(pooled), worst, atol=0.02)


def test_a_point_estimate_is_never_shown_as_a_probability(karate):
    point = Run(karate.cascades, Settings.from_options({"method": "map"})).finish()
    with pytest.raises(InputError, match="no probability layer"):
        plots.plot_heatmap(point)
    assert np.isnan(columns(hv.render(plots.overview(point)), "edges")["probability"]).all()
    assert not len(columns(hv.render(plots.plot_edge(point, 0, 1)), "posterior")["x"])


def test_the_edge_plot_marks_the_interval_and_the_truth(posterior, karate):
    figure = hv.render(plots.plot_edge(posterior, 0, 1, karate.truth))
    edge, interval = posterior.edge(0, 1), columns(figure, "interval")
    assert (interval["x0"][0], interval["x1"][0]) == (edge.low, edge.high)
    assert columns(figure, "truth")["x0"] == [karate.truth.weight[0]]


def test_names_with_braces_or_dollars_stay_text_in_titles():
    cascades = Cascades.from_events([(1, "{label}", 0), (1, "$$x$$", 1)])
    figure = hv.render(plots.plot_edge(Run(cascades).finish(), "{label}", "$$x$$"))
    assert figure.title.text.replace("\u200b", "") == "{label} → $$x$$"
    assert "$$" not in figure.title.text


def test_a_single_node_can_be_plotted():
    lonely = Run(Cascades.from_events([(1, "a", 0)])).finish()
    assert len(columns(hv.render(plots.overview(lonely)), "nodes")["x"]) == 1


def test_a_live_chart_is_patched_and_finds_what_was_clicked():
    chart = GraphChart()
    source = chart.figure.select_one({"name": "edges"}).data_source
    edges = Edges(np.array([0, 1]), np.array([1, 0]), np.ones(2), np.ones(2))
    chart.show(graph_picture(["a", "b"], np.array([[-1.0, 0], [1, 0]]), edges))
    assert list(source.data["source"]) == [0, 1]
    assert [chart.hit(*at) for at in [(1, 0), (0, -0.01), (0, 0.01), (0, 0.5)]] == [
        1,
        (0, 1),
        (1, 0),
        None,
    ]


def test_a_large_network_shows_a_neighbourhood(monkeypatch):
    monkeypatch.setattr(arrangement_module, "WHOLE_GRAPH_NODES", 50)
    monkeypatch.setattr(arrangement_module, "PART_NODES", 20)
    network = generate_network("small-world", 200)
    placed = arrange(200, network.source, network.target, centre=150)
    assert placed.shown.sum() == 20 and placed.shown[network.target[network.source == 150]].all()
    assert np.nanmax(np.abs(placed.positions)) == pytest.approx(1)


def test_heatmaps_of_real_data_put_communities_together():
    network = generate_network("communities", 40, 6, groups=2).with_weights(0.1, 0.3)
    found = Run(simulate(network, 400)).finish()
    order = plots.static.arrangement_of(found).order("group")
    assert np.count_nonzero(np.diff(network.groups[order])) <= 3
