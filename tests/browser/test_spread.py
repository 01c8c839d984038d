import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def click_node(app, node):
    nodes = app.mark("nodes")
    place = nodes["node"].index(node)
    app.page.mouse.click(*app.point("nodes", nodes["x"][place], nodes["y"][place]))


def values(app):
    return np.array(app.mark("nodes")["value"], float)


def test_replay_what_if_suggest_and_experiment(visit):
    app = visit("?demo=karate&tab=Spread")
    page = app.page
    expect(page.get_by_text(re.compile(r"Cascade \d+, at time"))).to_be_visible(timeout=120_000)
    expect(app.slider("Step of the cascade")).to_have_attribute("max", "7")
    app.button("Forward one step of the cascade").click()
    expect(app.button("Play")).to_have_text(re.compile("Play"))
    app.slider("Step of the cascade").press("End")
    expect(page.get_by_text("22 of 22")).to_be_visible()
    app.until(lambda: np.isfinite(values(app)).sum() == 22)
    assert any("%" in text for text in app.mark("shares")["text"])
    assert app.mark("past")["source"] and app.mark("latest")["source"]

    app.button("What if?").click()
    expect(page.get_by_text("What if it starts at 33?")).to_be_visible()
    assert app.mark("names")["text"][0] == "33" and app.mark("dots")["x"]
    click_node(app, 16)
    expect(page.get_by_text("What if it starts at 16?")).to_be_visible()
    app.until(lambda: values(app)[16] == 1 and values(app)[33] < 0.5)
    assert np.isclose(sum(app.mark("sizes")["top"]), 1)

    app.button("Next source").click()
    expect(page.get_by_text("rings: the first on the list")).to_be_visible(timeout=120_000)
    with page.expect_download() as download:
        app.button("Download").click()
    table = pd.read_csv(download.value.path())
    assert list(table) == ["node", "gain"] and table.node[0] == values(app).argmax()

    app.button("Experiments").click()
    expect(page.get_by_text("Nothing is known of this network yet.")).to_be_visible()
    click_node(app, 33)
    expect(page.get_by_text("The cascade from 33 reached")).to_be_visible()
    app.button("Let it choose").click()
    app.until(lambda: app.mark("own")["x"][-1] >= 21)
    app.button("Let it choose").click()
    bits = app.mark("own")["y"]
    assert bits[-1] < bits[1] < bits[0]
    app.button("Race").click()
    app.until(lambda: all(app.mark(p, 1)["x"] for p in ("information", "entropy", "uniform_band")))
    app.button("Race").click()
    expect(page.get_by_text(re.compile(r"over \d seeds?\."))).to_be_visible()
    assert page.evaluate("document.scrollingElement.scrollHeight") <= 768
