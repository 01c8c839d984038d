import re

import pytest
from playwright.sync_api import expect


def text(app, words):
    return app.page.get_by_text(words).filter(visible=True).first


def drawn(app, mark, column="x", place=0):
    """A mark's columns, once its chart is on the page and has some."""

    def filled():
        shown = app.page.evaluate(
            """(mark) => [...Bokeh.index.all_views()].filter((view) =>
            view.model.type == "Figure" && view.el.checkVisibility() &&
            view.model.renderers.some((renderer) => renderer.name == mark)).length""",
            mark,
        )
        return shown > place and len((data := app.mark(mark, place))[column]) and data

    return app.until(filled, 120)


def try_prior(app, title):
    app.button("Try a wrong prior").click()
    app.page.get_by_role("menuitem", name=re.compile(f"^{title}")).click()


def test_a_prior_is_stated_drawn_caught_and_mended(visit):
    app = visit("?demo=karate").converged()
    app.tab("Prior lab")
    expect(text(app, "No conflict")).to_be_visible(timeout=120_000)
    expect(text(app, "fitted to these data")).to_be_visible()
    assert len(drawn(app, "dots")["x"]) == 6 * 34

    statement = app.page.get_by_role("textbox", name="Say what you believe")
    statement.fill("at most 3 links a node")
    statement.press("Enter")
    expect(text(app, "not a statement")).to_be_visible()
    statement.fill("90% of weights lie between 0.1 and 0.4")
    statement.press("Enter")
    expect(text(app, "0.1 to 0.4")).to_be_visible()

    app.converged()
    mouse = app.page.mouse
    mouse.move(*app.point("points", 0.8, 0))
    mouse.down()
    app.page.wait_for_timeout(500)  # people hesitate before they drag
    mouse.move(*app.point("points", 0.83, 0.5), steps=4)
    mouse.up()
    heights = app.page.get_by_role("textbox", name="Heights of the points")
    expect(app.select("Prior")).to_have_text("Drawn")
    expect(heights).to_have_value(re.compile(","))
    assert float(heights.input_value().split(",")[8]) == pytest.approx(0.5, abs=0.03)

    try_prior(app, "Too confident")
    expect(text(app, re.compile("⚠.*prior.mean"))).to_be_visible()
    try_prior(app, "Structure that is not there")
    expect(text(app, re.compile("⚠.*structure"))).to_be_visible(timeout=120_000)
    try_prior(app, "Too dense")
    expect(text(app, re.compile("⚠.*about 33 nodes; yours average 11"))).to_be_visible()
    app.page.get_by_role("button", name="warning").click()
    assert "mean size · conflict" in drawn(app, "clashes")["text"]

    text(app, "Where does it decide").click()
    best = drawn(app, "best")
    app.page.mouse.click(*app.point("best", best["x"][0], best["y"][0]))
    expect(text(app, f"Density: {10 ** best['x'][0]:.3g}")).to_be_visible()
    expect(text(app, re.compile("⚠.*puts weights around 0.25"))).to_be_visible()
    edge = app.page.get_by_role("button", name="→").first
    name = edge.locator("span").first.inner_text()
    edge.click()
    app.until(lambda: app.mark("key", 2)["text"] == [f"{name}: probability"])

    text(app, "Does it expect").click()
    app.button("Learn it").first.click()
    expect(text(app, "No conflict")).to_be_visible()


def test_two_results_are_compared_and_unlike_scores_are_not_ranked(visit):
    app = visit("?demo=communities-scarce").converged()
    app.tab("Compare")
    expect(text(app, "B is the result on screen")).to_be_visible()
    app.slider("Density").press("End")
    expect(text(app, "A predicts better")).to_be_visible(timeout=120_000)
    expect(text(app, "Not ranked: A learned 3 values")).to_be_visible()
    expect(text(app, "(fitted)")).to_be_visible()

    app.page.get_by_role("button", name="→").first.click()
    cells = [drawn(app, "cell", "left", place) for place in range(3)]
    assert cells[0] == cells[1] == cells[2]
    text(app, "Graphs").click()
    assert len(drawn(app, "edges", "source", 2)["source"]) > 100

    app.button("Back to A").click()
    expect(text(app, re.compile("^0 edges flipped"))).to_be_visible()
