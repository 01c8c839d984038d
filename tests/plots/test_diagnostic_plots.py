import holoviews as hv
import numpy as np
import pytest
from bokeh.models import Title

from explorer.analysis import scores
from explorer.analysis.mcmc_check import check_against_mcmc
from explorer.data import load_demo
from explorer.errors import InputError
from explorer.inference import Run
from explorer.plots.diagnostics import plot_mcmc_check, plot_scores, plot_traces
from explorer.plots.diagnostics.traces import trace_picture


def columns(figure, mark):
    return next(iter(figure.select({"name": mark}))).data_source.data


def test_a_trace_is_placed_by_sweep_and_its_mean_uses_every_draw():
    values = np.random.default_rng(0).normal(size=(4, 1000))
    picture = trace_picture(values, thinning=2)
    draw = (picture["draws2"]["x"].astype(int) - 1) // 2
    assert np.array_equal(picture["draws2"]["y"], values[2, draw])
    assert picture["mean2"]["y"] == pytest.approx([values[2, : k + 1].mean() for k in draw])


def test_the_static_plots_show_the_tables_and_own_up_to_a_short_run():
    demo = load_demo("karate")
    posterior = Run(demo.cascades, seen=40).finish()
    curve = columns(hv.render(plot_scores(posterior, demo.truth), backend="bokeh"), "curve")
    area = np.trapezoid(curve["y"], curve["x"])
    assert area == pytest.approx(scores.average_precision(posterior, demo.truth))

    check = check_against_mcmc(posterior, sweeps=30)
    figure = hv.render(plot_mcmc_check(check), backend="bokeh")
    assert "did not converge" in figure.title.text
    assert len(columns(figure, "differing")["x"]) == len(check.differences())
    titles = hv.render(plot_traces(check.exact, 1), backend="bokeh").select({"type": Title})
    assert any("not converged" in title.text for title in titles)
    with pytest.raises(InputError, match="no chains"):
        plot_traces(posterior)
