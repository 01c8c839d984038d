"""Structure priors and the user's own knowledge, in the sidebar and the inspector."""

import re

from playwright.sync_api import expect


def shows(app, pattern):
    expect(app.page.get_by_text(re.compile(pattern)).first).to_be_visible()


def test_switches_knowledge_and_new_data(app):
    page = app.page
    app.button("Structure and your own knowledge").click()
    for name in ("Reciprocity", "Groups"):
        page.get_by_text(name, exact=True).click()
        shows(app, "Reciprocity: [\\d.]+, learned")
    shows(app, "Number of groups: 2, learned")
    shows(app, "colour: inferred group")

    app.slider("Reciprocity").press("Home")
    shows(app, "Reciprocity: −4$")
    shows(app, "odds of the edge back by 0.018")

    app.upload("Add a hint", "hint.csv", "source,target\n0,1\n1,0\n0,Nobody\n")
    expect(app.notice).to_contain_text("do not have: 'Nobody'")
    app.upload("Add a hint", "hint.csv", "source,target\n0,1\n1,0\n")
    shows(app, "The hint has 2 edges. It multiplies their odds by .* \\(90% interval")

    app.button("Known").click()
    shows(app, "Edges: 1 known")
    app.button("Clear").click()
    expect(page.get_by_text("Edges: 1 known")).to_be_hidden()
    app.upload("Add facts", "facts.csv", "source,target,status\n0,33,forbidden\n")
    shows(app, "Edges: 1 forbidden")

    app.choose("Demo", "Four communities")
    expect(app.notice).to_contain_text("set aside")
    shows(app, "Number of groups: 4, learned")
