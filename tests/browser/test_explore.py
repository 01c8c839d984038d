"""The Explore screen, used as a newcomer would use it."""

import re

import numpy as np
from playwright.sync_api import expect

from explorer.data import load_demo
from explorer.inference import Run

MARKUP = "<img src=x onerror=window.ran=1>"
PICTURE = "![](picture.png)"


def heatmap(app, place=0):
    return np.array(app.mark("cells", place)["image"][0]).ravel() / 65_535


def test_the_opening_demo_from_stream_to_inspector(visit):
    app = visit()
    page = app.page
    expect(app.status).to_contain_text("streaming")
    app.button("Pause").click()
    expect(app.status).to_contain_text("paused")
    seen = int(re.search(r"cascade (\d+)", app.status.inner_text()).group(1))
    app.button("Step").click()
    expect(app.status).to_have_text(f"paused · cascade {seen + 1} of 200")
    app.button("Run").click()
    app.finish()

    # What stays on screen is the API's result, and watching it fixed no learned value.
    posterior = Run(load_demo("karate").cascades).finish()
    app.choose("Order of", "Sort by name")
    exact = posterior.layer("probability").ravel()
    app.until(lambda: np.allclose(heatmap(app), exact, atol=1e-4))
    expect(app.slider("Density")).to_have_accessible_name(re.compile("learned"))
    bottom = page.get_by_text("nobody else could be").bounding_box()
    assert bottom["y"] + bottom["height"] < 768

    # A cell, an arrow and the search all select.
    app.until(lambda: "0 → 2" in app.hover("cells", 2.5, 0.5))
    page.mouse.click(*app.point("cells", 2.5, 0.5))
    expect(page.get_by_role("heading", name="0 → 2")).to_be_visible()
    expect(page.get_by_text(f"{posterior.edge(0, 2).low:.2f}–")).to_be_visible()
    assert len(app.mark("picked")["x0"]) == 1
    app.select("Find a node").fill("33")
    app.select("Find a node").press("Enter")
    app.until(lambda: app.mark("bands", 1)["top"][:1] == [33])
    nodes = app.mark("nodes")
    page.mouse.click(*app.point("nodes", nodes["x"][5], nodes["y"][5]))
    app.until(lambda: app.mark("bands")["top"][:1] == [5])

    # A prior slider refits; zoom and the nodes' places survive it, and the theme's change.
    app.button("Zoom to the selection").first.click()
    app.until(lambda: app.mark("cells")["dw"] == [11])
    before = heatmap(app)
    app.slider("Density").press("End")
    app.until(lambda: heatmap(app).sum() > before.sum() + 1)
    app.button("Toggle theme").click()
    expect(page.locator("header")).to_have_css("background-color", "rgb(20, 27, 41)")
    app.converged()
    assert app.mark("cells", 1)["dw"] == [11] and app.mark("nodes")["x"] == nodes["x"]

    app.select("Model").click()
    expect(page.get_by_role("menuitem", name=re.compile("Logistic: .+"))).to_be_disabled()


def test_own_data_bad_data_and_a_simulation(visit):
    app = visit("?demo=karate").converged()
    page = app.page
    app.button("Upload").click()
    app.upload("Open cascades", "bad.csv", "cascade,node,time\n1,a,0\n1,b,soon\n2,a,0\n2,b,1\n")
    expect(page.get_by_text(re.compile("bad.csv.*soon")).first).to_be_visible()
    page.keyboard.press("Escape")
    assert len(app.mark("nodes")["x"]) == 34

    rows = "".join(f"{k},{MARKUP},0\n{k},{PICTURE},1\n" for k in range(20))
    app.upload("Open cascades", f"{MARKUP}.csv", f"cascade,node,time\n{rows}")
    app.button("Fit these cascades").click()
    expect(page.get_by_role("heading", name=f"{MARKUP} → {PICTURE}")).to_be_visible()
    app.until(lambda: MARKUP in app.hover("cells", 1.5, 0.5))
    assert page.evaluate("window.ran") is None and page.locator("img[src=x]").count() == 0

    app.button("Simulate").click()
    app.button("Simulate and fit").click()
    app.until(lambda: app.mark("cells")["dw"] == [60])
    expect(page.get_by_text("average precision", exact=True)).to_be_visible()
