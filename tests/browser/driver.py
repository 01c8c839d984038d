"""The app as a user meets it, for the browser tests and the browser benchmark."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
SERVE = "from explorer.app import serve; serve(port=0, show=False)"
PATIENCE_MS = 120_000  # the first page of a fresh checkout waits for the compiler

# The visible plot that has a mark of this name; `place` picks among several.
_PLOT = """
const plots = [...Bokeh.index.all_views()].filter((view) =>
  view.model.type == "Figure" && view.el.checkVisibility() &&
  view.model.renderers.some((renderer) => renderer.name == mark))
const plot = plots[place]
"""


def find_browser():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def launch():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        try:
            yield browser
        finally:
            browser.close()


class Server(NamedTuple):
    url: str
    pid: int
    output: Path

    def log(self):
        return self.output.read_text(encoding="utf-8")


@contextmanager
def running_server(code=SERVE, env=None):
    """Run Python code that serves the app, and read its link from what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "server.log")
        with output.open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-c", code], stdout=log, stderr=log, env=env
            )
        try:
            deadline = time.monotonic() + PATIENCE_MS / 1000
            while not (link := re.search(r"http://\S+/ ", output.read_text(encoding="utf-8"))):
                assert process.poll() is None and time.monotonic() < deadline, output.read_text()
                time.sleep(0.1)
            yield Server(link.group().strip(), process.pid, output)
        finally:
            process.terminate()
            process.wait()


class App:
    """One browser tab. `page` is Playwright's; `problems` lists errors and outside requests."""

    def __init__(self, browser, url, viewport=(1366, 768), **context):
        size = dict(zip(("width", "height"), viewport, strict=True))
        self.url, self.problems = url, []
        self.context = browser.new_context(viewport=size, **context)
        self.page = self.context.new_page()
        self.page.set_default_timeout(30_000)
        expect.set_options(timeout=30_000)
        self.page.on("pageerror", lambda error: self.problems.append(f"error: {error}"))
        self.page.on("console", self._check_console)
        self.context.route(lambda link: not self._is_own(link), self._refuse)

    def _is_own(self, link):
        return link.startswith((self.url, "data:", "blob:"))

    def _refuse(self, route):
        self.problems.append(f"outside request: {route.request.url}")
        route.abort()

    def _check_console(self, message):
        if message.type == "error":
            self.problems.append(f"console: {message.text}")

    def open(self, path=""):
        """Go to the app, and wait for its first picture."""
        self.page.goto(self.url + path, timeout=PATIENCE_MS)
        return self.first_picture()

    def first_picture(self):
        self.status.wait_for(timeout=PATIENCE_MS)
        expect(self.status).not_to_contain_text(
            re.compile("loading|compiling"), timeout=PATIENCE_MS
        )
        return self

    def close(self):
        self.context.close()

    @property
    def status(self):
        return self.page.locator("header .status")

    @property
    def notice(self):
        return self.page.locator(".message")

    def frames(self):
        """How many frames the page has painted."""
        return self.page.evaluate("Number(document.documentElement.dataset.frame)")

    def finish(self):
        """Turn the speed up, and wait for the run to converge."""
        self.slider("Speed").press("End")
        return self.converged()

    def converged(self):
        expect(self.status).to_have_class(re.compile("good"), timeout=PATIENCE_MS)
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=re.compile(f"^{re.escape(name)}"))

    def slider(self, name):
        return self.page.get_by_role("slider", name=re.compile(f"^{re.escape(name)}"))

    def select(self, label):
        return self.page.get_by_role("combobox", name=re.compile(f"^{re.escape(label)}"))

    def choose(self, label, option, place=0):
        """Pick the option whose text starts with `option` in the select with this label."""
        self.select(label).nth(place).click()
        self.page.get_by_role("menuitem", name=re.compile(f"^{re.escape(option)}")).first.click()

    def tab(self, title):
        self.page.get_by_role("tab", name=title).click()

    def upload(self, button, name, content):
        """Give a file to the upload button whose label starts with `button`."""
        buffer = content.encode() if isinstance(content, str) else content
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": buffer})

    def mark(self, mark, place=0):
        """The columns of a chart's mark, as the browser holds them."""
        code = """
        const {data} = plot.model.renderers.find((renderer) => renderer.name == mark).data_source
        const plain = (value) => typeof value == "object" ? Array.from(value, plain) : value
        const columns = data instanceof Map ? [...data] : Object.entries(data)
        return Object.fromEntries(columns.map(([name, column]) => [name, plain(column)]))"""
        return self.page.evaluate(f"([mark, place]) => {{{_PLOT}{code}}}", [mark, place])

    def point(self, mark, x, y, place=0):
        """Where data coordinates of the chart with this mark are on the page."""
        code = """
        const {left, top} = plot.canvas_view.el.getBoundingClientRect()
        return [left + plot.frame.x_scale.compute(x), top + plot.frame.y_scale.compute(y)]"""
        return self.page.evaluate(
            f"([mark, place, x, y]) => {{{_PLOT}{code}}}", [mark, place, x, y]
        )

    def hover(self, mark, x, y):
        """The text of the tooltip at these data coordinates."""
        tooltips = self.page.locator(".bk-tooltip-content")

        def look():
            left, top = self.point(mark, x, y)
            self.page.mouse.move(left + 1, top)
            self.page.mouse.move(left, top)
            return "".join(tooltips.all_inner_texts())

        return self.until(look)

    def until(self, condition, seconds=30):
        """Wait for a function to return something true, and return that."""
        deadline = time.monotonic() + seconds
        while not (outcome := condition()):
            assert time.monotonic() < deadline, "the page never got there"
            self.page.wait_for_timeout(50)
        return outcome
