import base64
import io
import json
import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

import explorer

MARKUP = "<img src=x onerror=window.hit=1></script><script>window.hit=1</script>![](//x/y)"
FORMULA = "=1+1"
LINK = "?simulate=communities&simulate.count=60&simulate.network.size=16&prior.density=0.2&fdr=0.1"


def download(app, button, folder):
    with app.page.expect_download() as started:
        app.button(button).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def query(app):
    return {key: values[0] for key, values in parse_qs(urlsplit(app.page.url).query).items()}


def asks_before_leaving(app):
    return app.page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def messy_file():
    """Ambiguous dates, a column of topics, and markup in a name and in a heading."""
    nodes = [MARKUP, FORMULA, "007", "NA"]
    rows = [
        (f"c{c}", nodes[(c + k) % 4], f"0{k + 1}/02/2020", "AB"[c % 2])
        for c in range(12)
        for k in range(2 + c % 3)
    ]
    return pd.DataFrame(rows, columns=["cascade", "node", "date", MARKUP]).to_csv(index=False)


def test_a_link_its_exports_and_its_study_all_give_the_screen_back(visit, tmp_path):
    app = visit(LINK).converged()
    app.until(lambda: query(app).get("simulate.seed") == "0")
    assert query(app).items() >= {"prior.density": "0.2", "fdr": "0.1"}.items()
    expect(app.page.get_by_text("Nodes: 16")).to_be_visible()
    expect(app.page.get_by_text("Cascades: 60")).to_be_visible()

    assert not asks_before_leaving(app)
    study = download(app, "Save", tmp_path)
    app.button("Export").click()
    edges = pd.read_parquet(download(app, "Edges as Parquet", tmp_path))
    exec(app.page.locator(".copyable pre").first.text_content(), script := {})
    pd.testing.assert_frame_equal(script["edges"], edges)
    pd.testing.assert_frame_equal(explorer.open_study(study).edges(), edges)
    graph = explorer.read_network(download(app, "Network as GEXF", tmp_path))
    app.until(lambda: len(app.mark("edges")["source"]) == len(graph.source))
    drawn = app.mark("edges")["source"]
    expect(app.button("Draws as netCDF")).to_be_disabled()
    picture = Image.open(download(app, "Network as PNG", tmp_path))
    assert picture.width > 1000 and picture.getextrema()[0][0] < 100 < picture.getpixel((1, 1))[0]
    drawing = ElementTree.parse(download(app, "Network as SVG", tmp_path))
    assert len(drawing.findall(".//{*}path")) > len(drawn)

    # Another tab cannot join this one by naming its session, and a bad link costs nothing.
    token = re.search(r'"token":\s*"([^".]+)', app.page.content()).group(1)
    session = json.load(io.BytesIO(base64.urlsafe_b64decode(token + "==")))["session_id"]
    other = visit(f"?bokeh-session-id={session}&demo=karate&prior.density=7")
    app.close()
    expect(other.notice).to_contain_text("This link cannot be followed. prior.density must be")
    expect(other.page.get_by_text("of 200 cascades")).to_be_visible()
    other.upload("Open", "cut.study", study.read_bytes()[:500])
    expect(other.notice).to_contain_text("cut.study is not a study")
    other.upload("Open", "kept.study", study.read_bytes())
    expect(other.page.get_by_text("60 of 60 cascades")).to_be_visible()
    other.until(lambda: other.mark("edges")["source"] == drawn)
    other.until(lambda: query(other).get("prior.density") == "0.2")


def test_an_import_asks_what_is_unclear_and_names_stay_text(visit, browser, tmp_path):
    app = visit("?demo=florentine").converged()
    dialog, fit = app.page.get_by_role("dialog"), app.button("Fit these cascades")
    app.upload("Open", "bad.csv", "cascade,node,time\n1,a,0\n1,b,soon\n2,a,0\n2,b,1\n")
    expect(dialog).to_contain_text("bad.csv, line 3")
    expect(fit).to_be_disabled()
    app.page.keyboard.press("Escape")
    expect(app.page.get_by_text("300 of 300 cascades")).to_be_visible()

    app.upload("Open", "<img src=x onerror=window.hit=1>.csv", messy_file())
    expect(app.select("Answer")).to_be_visible()
    app.choose("Answer", "Day first")
    expect(fit).to_be_enabled()
    expect(dialog.get_by_role("cell", name=MARKUP).first).to_be_visible()
    expect(dialog.get_by_text("Model: independent cascade, because")).to_be_visible()
    app.until(lambda: app.mark("sizes")["top"] == [0, 4, 4, 4])
    app.slider("Sizes shown").last.press("ArrowLeft")
    expect(
        dialog.get_by_text("of the 8 cascades of these sizes. The fit uses all 12")
    ).to_be_visible()
    app.choose("Keep cascades by", "<img")
    dialog.get_by_role("checkbox", name="A", exact=True).click()
    expect(dialog.get_by_text("The fit uses all 6")).to_be_visible()
    dialog.get_by_role("textbox", name=re.compile("^Cut at")).fill("2020-02-03")
    app.page.keyboard.press("Enter")
    expect(dialog.get_by_text("events after the end")).to_be_visible()
    app.upload("Add a node table", "n.csv", f"node,group\n007,{MARKUP}\nsilent,b\n")
    expect(dialog.get_by_text("nodes in no cascade")).to_be_visible()
    fit.click()
    expect(app.page.get_by_text("6 of 6 cascades")).to_be_visible()
    app.converged().until(lambda: not query(app))
    app.until(lambda: asks_before_leaving(app))
    download(app, "Save", tmp_path)
    app.until(lambda: not asks_before_leaving(app))

    app.tab("Tables")
    app.page.get_by_role("textbox", name="Search").fill(f"<img -> {FORMULA}")
    expect(app.page.get_by_text("1 pair", exact=True)).to_be_visible()
    app.page.get_by_role("cell", name=MARKUP).click()
    expect(app.page.get_by_role("tab", name="Explore")).to_have_attribute("aria-selected", "true")

    app.button("Export").click()
    table = download(app, "Edges as CSV", tmp_path)
    assert re.fullmatch(r"[\w-]+\.csv", table.name)
    assert set(pd.read_csv(table, dtype=str).source) >= {MARKUP, f"'{FORMULA}"}
    report = download(app, "Report as HTML", tmp_path)
    assert app.page.evaluate("window.hit") is None
    app.close()

    with browser.new_context(offline=True) as context:
        page, problems = context.new_page(), []
        page.on("request", lambda r: r.url.startswith(("blob:", "data:")) or problems.append(r.url))
        page.on("pageerror", problems.append)
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        page.goto(report.as_uri())
        expect(page.locator(".plot .bk-Figure")).to_have_count(5)
        page.get_by_role("searchbox", name="Search the nodes").fill("<img")
        expect(page.locator("[data-table=Nodes] tbody tr")).to_have_count(2)
        expect(page.get_by_role("heading", level=1)).to_contain_text("<img src=x")
        assert page.evaluate("window.hit") is None and problems == [report.as_uri()]


def test_the_server_hands_out_no_file_of_its_own(server, tmp_path):
    (private := tmp_path / "private.js").write_text("for nobody's eyes")
    climb = "../" * 20 + private.as_posix().lstrip("/")
    component = "/components/explorer.app.text/Text/_stylesheets/"
    for folder in ("/", "/static/", "/static/extensions/panel/", component):
        for path in (climb, climb.replace(".", "%2e"), private.as_posix()):
            with closing(HTTPConnection(urlsplit(server.url).netloc)) as connection:
                connection.request("GET", folder + path)
                reply = connection.getresponse()
                assert reply.status >= 400 and b"nobody's eyes" not in reply.read()
