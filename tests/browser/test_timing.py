"""The page stays true to the server when the browser or the connection is slow.

Each test holds one step back, so that a race which is usually rare is certain.
"""

import re

from playwright.sync_api import expect


def test_a_sign_stands_until_the_app_is_there(app):
    waiting = []
    app.page.route("**/panel-material-ui.bundle.js*", lambda route: waiting.append(route))
    app.page.goto(app.url + "starting", wait_until="commit")
    app.until(lambda: waiting)
    expect(app.page.get_by_text("Starting…")).to_be_visible()
    app.page.unroute_all()
    app.first_picture()
    expect(app.page.get_by_text("Starting…")).to_have_count(0)
    assert app.page.url == app.url


def test_a_tab_that_is_slow_to_build_misses_no_update(app):
    app.page.evaluate("""() => {
      const {prototype} = Bokeh.require("models/plots/plot_canvas").PlotView
      const {lazy_initialize} = prototype
      prototype.lazy_initialize = async function () {
        await new Promise((resolve) => setTimeout(resolve, 500))
        return lazy_initialize.call(this)
      }
    }""")
    app.tab("Diagnostics")
    expect(app.select("Figure to trace")).to_have_text(re.compile("change", re.IGNORECASE))
    expect(app.page.locator(".title.status")).to_have_text("Belief propagation: converged")


def test_a_slider_that_is_slow_to_mount_misses_no_update(app):
    app.page.evaluate("""() => {
      const {prototype} = Bokeh.Panel.ReactComponent
      const {watch} = prototype
      const gate = new Promise((resolve) => { window.release = resolve })
      prototype.watch = function (...given) {
        gate.then(() => watch.apply(this, given))
      }
    }""")
    app.tab("Spread")
    expect(app.page.get_by_text("7 of 7")).to_be_visible(timeout=120_000)
    app.page.evaluate("release()")
    expect(app.slider("Step of the cascade")).to_have_value("7")


def test_a_moving_slider_stays_where_it_is_put(visit):
    app = visit()
    slider = app.slider("Cascades seen")
    app.page.evaluate("""() => {
      const {prototype} = Bokeh.require("document/document").Document
      const {apply_json_patch} = prototype
      let moves = 0, gate = Promise.resolve()
      prototype.apply_json_patch = function (...patch) {
        const counts = patch[0].events.some((event) => /^[1-9].* of 200 /.test(event.new))
        if (counts && ++moves == 2) gate = new Promise((resolve) => { window.release = resolve })
        gate = gate.then(() => apply_json_patch.apply(this, patch))
      }
    }""")
    app.page.wait_for_function("window.release !== undefined")
    slider.press("End")
    app.page.evaluate("release()")
    expect(app.page.get_by_text("200 of 200 cascades")).to_be_visible()
    expect(slider).to_have_value("200")
