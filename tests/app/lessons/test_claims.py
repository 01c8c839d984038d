"""Each step's answer, checked against what its widget shows once the student has done the task."""

from functools import cache
from math import comb

import numpy as np
import pytest
from scipy import stats

from explorer.analysis.suspects import spread
from explorer.app.lessons.course import read_course
from explorer.app.lessons.widgets.village import NAMES, VILLAGE
from explorer.communities import score_partition
from explorer.plots.theme import LIGHT

SIZE = (500, 400)
course = cache(read_course)


def step(lesson, number, answer):
    """The widget that a step opens with; `answer` is the choice that it marks as right."""
    found = course()[lesson - 1].steps[number - 1]
    assert found.choices[found.right] == answer
    return found.widget


def pressed(widget, button, times=1):
    for _ in range(times):
        widget = widget.changed(**getattr(widget, button)())
    return widget


def to_the_end(widget):
    while changes := widget.played():
        widget = widget.changed(**changes)
    return widget


def number(text):
    return float(text.split()[0].rstrip("%").replace("−", "-"))


def test_bayes_rule():
    widget = step(1, 1, "Half as wide")
    assert widget.width() == "1.00"
    for x in (2, 5, 9):
        widget = widget.changed(**widget.clicked("curves", None, (x, 0.3)))
    assert (widget.width(), widget.map()) == ("0.50", "5.50")

    widget = step(1, 2, "At 4")
    assert widget.map() == "5.00"
    assert widget.changed(**widget.dragged("curves", (3, 0.4), (1, 0.4))).map() == "4.00"
    assert step(1, 3, "At 6").changed(guess=6).slope() == "0.0"
    flat = step(1, 4, "The sample mean").changed(flat=True)
    assert flat.map() == flat.sample_mean() == "7.00"
    end = to_the_end(step(1, 5, "About 0.1 kg"))
    assert end.count() == "40"
    assert number(end.sample_mean()) - number(end.map()) == pytest.approx(0.1, abs=0.035)


def test_one_edge():
    assert pressed(step(2, 1, "0.67"), "follow").mean() == "0.67"
    widget = step(2, 2, "About 0.15")
    assert (widget.width(), to_the_end(widget).width()) == ("0.29", "0.15")

    sworn = step(2, 3, "0.75").changed(a=27)
    assert sworn.mean() == "0.75"
    assert (sworn.edge.low, sworn.edge.high) == pytest.approx(
        stats.beta(30, 10).interval(0.9), 0.01
    )

    silent = pressed(step(2, 4, "100%"), "ignore", 8)
    assert (silent.probability(), pressed(silent, "follow").probability()) == ("10%", "100%")


def test_from_cascades_to_a_network():
    widget = step(3, 1, "75%")
    assert widget.times.items() >= {0: 0, 1: 1, 2: 1, 3: 2}.items()
    assert VILLAGE.weight[VILLAGE.target == NAMES.index("D")].tolist() == [0.5, 0.5]

    first = pressed(step(3, 3, "That an edge exists"), "one_more").posterior.layer("probability")
    assert first[0, 1:3] == pytest.approx(1)
    assert first[~np.eye(8, dtype=bool)].min() > 0.1

    before = step(3, 4, "Yes")
    after = pressed(before, "one_more")
    assert (before.pair(), after.pair()) == ("B → D: 20%, 0.72 bits", "B → D: 58%, 0.98 bits")
    assert number(after.bits()) < number(before.bits())

    widget = step(3, 5, "Someone whom rumours seldom reach")
    assert NAMES[widget.posterior.layer("uncertainty").sum(axis=1).argmax()] == "H"
    assert widget.changed(source="H").row().startswith("H: active in 2,")
    assert NAMES.index("H") not in VILLAGE.target


def test_two_suspects():
    widget = step(4, 1, "A line")
    assert number(widget.changed(together=400).sd()) > 0.8 * number(widget.sd())

    walks = [to_the_end(step(4, 2, "No")).changed(step_size=size) for size in (0.01, 0.2, 2)]
    tiny, good, huge = (walk.path.accepted.mean() for walk in walks)
    assert tiny > 0.95 and 0.4 < good < 0.6 and huge < 0.05
    crawled, covered, _ = (number(walk.covered()) for walk in walks)
    assert crawled < 40 and covered > 95

    thin = step(4, 3, "too small").changed(together=400)
    assert number(thin.sd()) / number(thin.fitted_sd()) == pytest.approx(4, abs=0.5)

    tied = step(4, 4, "Yes")
    apart = tied.changed(alone=400)
    bo = [spread(w.suspects.exact.sum(axis=0)) for w in (tied, apart)]
    assert bo[1] < bo[0] / 2
    assert number(apart.fitted_sd()) == pytest.approx(number(apart.sd()), abs=0.011)

    many = step(4, 5, "None of the 600").changed(unknowns=100)
    assert many.accepted() == "0 of 600"
    assert many.changed(step_size=0.2 / 50**0.5).path.accepted.any()


def test_communities():
    assert len(step(5, 1, "10 billion").planted.groups) == 16
    bell = [1]
    for n in range(16):
        bell.append(sum(comb(n, k) * bell[k] for k in range(n + 1)))
    assert f"{bell[16]:,}" in course()[4].steps[0].answer

    wrong = step(5, 2, "over 100,000")
    best = wrong.changed(moves=[4]).partition.log_posterior
    assert 12 < best - wrong.partition.log_posterior < 13
    assert all(wrong.changed(moves=[4, k]).partition.log_posterior < best for k in range(1, 17))

    cuts = [step(5, 3, "The likelihood").changed(pieces=k) for k in range(1, 17)]
    assert cuts[-1].likelihood() == "0.0"
    assert max(cuts, key=lambda cut: cut.partition.log_posterior).count() == "2"

    start = step(5, 4, "No")
    assert (start.count(), to_the_end(start).count()) == ("1", "4")
    assert pressed(start, "one_move").partition.log_posterior < start.partition.log_posterior
    for labels in np.eye(32, dtype=int):
        alone = score_partition(start.planted.network, labels, degree_corrected=False)
        assert alone.log_posterior < start.partition.log_posterior

    widget = step(5, 5, "One")
    assert [widget.changed(structure=s).count() for s in (0, 0.4, 0.65)] == ["1", "1", "4"]


def test_a_wrong_prior():
    right = step(6, 1, "mostly false")
    dense = right.changed(density=0.7)
    added = number(dense.drawn()) - number(right.drawn())
    assert number(dense.false()) - number(right.false()) > 0.75 * added

    widget = step(6, 2, "About 28")
    sizes = [number(widget.changed(density=d).imagined()) for d in (0.5, 0.25, 0.14)]
    assert sizes == pytest.approx([34, 28, number(widget.observed())], abs=1.5)

    sure = step(6, 3, "Mostly")
    assert number(sure.coverage()) < 5 and number(sure.changed(shape=1).coverage()) > 80

    dense = step(6, 4, "About 7")
    chart = dense.parts("plot")["evidence"].chart(LIGHT)
    dense.evidence(SIZE).describe(chart)
    peak = dense.changed(**dense.clicked("evidence", chart, (chart.picture["best"]["x"][0], 0)))
    assert peak.density == pytest.approx(0.14, abs=0.005)
    assert (dense.false(), peak.false()) == ("31", "7")
    assert number(peak.held_out()) > number(dense.held_out())


def test_the_next_experiment():
    bits = step(7, 1, "The first five").changed(choices=[1] * 10).curves["you"]
    assert bits[0] - bits[5] > 5 * (bits[5] - bits[10])

    silent = step(7, 2, "Yes")
    assert silent.activity[silent.gains.argmax()] == 0
    assert silent.changed(choices=[*silent.choices, 12]).activity.sum() == silent.activity.sum() + 2
    assert number(silent.changed(choices=[*silent.choices, 12]).taught()) > 1

    margins = []
    for luck in range(8):
        game = step(7, 3, "People whom nobody tells anything").changed(choices=[1, 2, 3], luck=luck)
        for _ in range(7):
            game = game.changed(choices=[*game.choices, game.activity.argmin() + 1])
        margins.append(number(game.yours()) - number(game.policy()))
    assert min(margins) < 0 and abs(np.mean(margins)) < 3

    assert number(to_the_end(step(7, 4, "About 12")).needed()) == pytest.approx(12, abs=2)
