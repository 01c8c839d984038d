"""The Communities tab: its opening film, a user's own file, and the data set's networks."""

import csv
import re

import networkx as nx
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=window.ran=1>"


def test_from_the_opening_film_to_a_download(visit):
    app = visit("?demo=karate&tab=Communities").finish()
    page = app.page
    title = page.get_by_role("heading", name=re.compile("most probable|Searching|undivided"))
    expect(title).to_contain_text("found: 5 groups", timeout=120_000)
    assert len(set(app.mark("nodes")["colour"])) == 5 and len(app.mark("blocks")["row"]) == 25
    expect(page.get_by_text("(NMI)")).to_be_visible()
    last = page.get_by_text(re.compile(r"step \d+ of")).bounding_box()
    assert last["y"] + last["height"] < 768

    app.slider("Step of the search").press("Home")
    expect(title).to_have_text("The network, undivided")
    app.button("Forward one step").click()
    expect(title).to_have_text("Searching: 2 groups so far")
    app.until(lambda: app.mark("posterior")["x"] == [0, 1])
    app.button("Play the search").click()
    app.until(lambda: len(app.mark("posterior")["x"]) > 2)
    app.button("Pause the search").click()
    expect(app.button("Play the search")).to_be_visible()

    # A file that cannot be read leaves the screen as it was.
    app.upload("Open a network", "empty.csv", "source,target\n")
    expect(app.notice).to_contain_text("empty.csv")
    expect(app.select("Network to divide")).to_have_text("Planted communities")

    graph = nx.relabel_nodes(nx.ring_of_cliques(3, 8), {0: MARKUP, 1: "=1+1"})
    edges = "source,target\n" + "".join(f"{a},{b}\n" for a, b in graph.edges)
    app.upload("Open a network", "club.csv", edges)
    expect(page.get_by_text("club.csv · 24 nodes · 87 directed edges")).to_be_visible()
    app.choose("Edges", "Undirected")
    expect(page.get_by_text("87 undirected edges")).to_be_visible()
    expect(title).to_contain_text("found: 3 groups")
    with page.expect_download() as download:
        app.button("Download").click()
    with download.value.path().open(encoding="utf-8") as file:
        group = {row["node"]: row["community"] for row in csv.DictReader(file)}
    assert len(group) == 24 and group[MARKUP] == group["'=1+1"] == group["7"] != group["8"]
    assert page.evaluate("window.ran") is None

    app.choose("Network to divide", "This data set's true")
    expect(title).to_contain_text("found: 1 group")
    app.choose("Block model", "Plain")
    expect(page.get_by_text("34 nodes · 78 undirected edges · plain model")).to_be_visible()
    app.choose("Network to divide", "This data set's inferred")
    expect(page.get_by_text("at Explore's cut-off")).to_be_visible()
