import holoviews as hv
import numpy as np
import pandas as pd

from explorer.analysis.replay import BACKGROUND, START, Causes
from explorer.plots.graph import Edges
from explorer.plots.heatmap import Scale
from explorer.plots.spread import plot_race
from explorer.plots.spread.graph import shaded_picture
from explorer.plots.spread.outcomes import race_picture, sizes_picture
from explorer.plots.spread.rows import causes_picture, ranking_picture, time_text

RACE = pd.DataFrame(
    [
        ("uniform", 0, 0, 1.0),
        ("uniform", 1, 0, 1.0),
        ("uniform", 0, 9, 0.1),
        ("uniform", 1, 9, 0.3),
    ],
    columns=["policy", "seed", "cascades", "error"],
)


def test_nodes_without_a_value_stay_empty_and_hidden_ones_are_left_out():
    positions = np.array([[0, 0], [1, 0], [0, 1], [np.nan, np.nan]])
    edges = Edges(np.array([0, 0]), np.array([1, 3]), np.array([0.25, 1]), np.ones(2))
    values = np.array([0, 2, np.nan, 1])
    picture = shaded_picture(
        "abcd", positions, edges, values, Scale("", high=2), ringed=[1, 3], latest=edges
    )
    low, high, empty = picture["nodes"]["shade"]
    assert empty == 0 < low < high == 1
    assert picture["rings"]["x"].tolist() == [1] and picture["latest"]["alpha"].tolist() == [0.5]


def test_a_row_is_shared_among_its_causes_by_their_probability():
    rows = [(0, 0, START, 1), (1, 1, 0, 0.75), (1, 1, BACKGROUND, 0.25), (2, 2, 1, 1)]
    causes = Causes(*map(np.array, zip(*rows, strict=True)))
    picture = causes_picture(["Ann", "Bo", "Cy"], causes, now=1, rows=5)
    assert picture["names"]["text"] == ["Ann", "Bo"]
    assert picture["bars"]["tip"][1:] == ["Bo ← Ann · 75%", "Bo ← background · 25%"]
    widths = np.subtract(picture["bars"]["right"], picture["bars"]["left"])
    np.testing.assert_allclose(widths / widths[0], [1, 0.75, 0.25])
    assert causes_picture(["Ann", "Bo", "Cy"], causes, now=2, rows=1)["names"]["text"] == ["Cy"]


def test_times_far_from_zero_stay_apart():
    causes = Causes(np.array([1.7e9, 1.7e9 + 12.345]), *np.zeros((3, 2)))
    assert [time_text(time, causes) for time in causes.time] == ["1700000000", "1700000012.35"]


def test_a_rankings_bars_start_at_zero():
    bars = ranking_picture(["a", "b"], np.array([4.0, 3]), ["4", "3"])["bars"]
    widths = bars["right"] - bars["left"]
    np.testing.assert_allclose(widths / widths[0], [1, 0.75])


def test_many_sizes_are_binned_without_loss():
    bars = sizes_picture(np.arange(1, 201))["sizes"]
    np.testing.assert_allclose(bars["top"], np.full(50, 0.02))
    assert (bars["tip"][0], bars["tip"][-1]) == ("1–4", "197–200")


def test_a_race_shows_the_mean_and_the_range_over_seeds():
    picture = race_picture(RACE, "error")
    np.testing.assert_allclose(10 ** picture["uniform"]["y"], [1, 0.2])
    np.testing.assert_allclose(10 ** picture["uniform_band"]["y"], [1, 0.1, 0.3, 1])
    figure = hv.render(plot_race(RACE))
    assert figure.select_one({"name": "uniform"}).data_source.data["x"].tolist() == [0, 9]
