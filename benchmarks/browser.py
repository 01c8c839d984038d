"""How the app feels in headless Chromium: frame rates, delays, server CPU and memory.

    python -m benchmarks.browser PROBLEMS [start small medium large tabs memory] [--minutes 10]

PROBLEMS holds blocks100, social1k and blocks10k as NAME.cascades.csv and NAME.truth.csv. Run the
app once before, so that only `start` compiles anything, and run nothing else meanwhile.
"""

import argparse
import asyncio
import os
import re
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import expect

from benchmarks.visitors import Visitor
from tests.browser.driver import App, Server, launch, running_server

# Times in the page, from an input event to the second animation frame after a condition holds.
_WATCH = """
([event, condition]) => {
  const holds = new Function(`return ${condition}`)
  window.delay = new Promise((resolve) => addEventListener(event, ({timeStamp}) => {
    const check = () => holds()
      ? requestAnimationFrame(() => resolve(performance.now() - timeStamp))
      : requestAnimationFrame(check)
    check()
  }, {once: true, capture: true}))
}"""
_COMMAND = "from explorer.cli import main; main(['serve', '--port', '0', '--no-browser'])"
_STRUCTURE = "reciprocity,triangles,degrees,blocks"
_CELLS = "[...Bokeh.documents[0].all_models].find((model) => model.name == 'cells').data_source"
_PAINTED = "document.documentElement.dataset.frame"
_PICTURE = f"{_CELLS}.data.dw.length"


def serve_problem(folder: str, name: str) -> None:
    """The server's side. It logs its threads' names, so that their CPU time can be told apart."""
    from explorer.app import serve
    from explorer.data import Dataset, read_cascades, read_network

    def name_threads() -> None:
        while True:
            print(*(f"[{t.native_id} {t.name}]" for t in threading.enumerate()), flush=True)
            time.sleep(1)

    cascades = read_cascades(Path(folder, f"{name}.cascades.csv"))
    truth = read_network(Path(folder, f"{name}.truth.csv")).on(cascades.nodes)
    threading.Thread(target=name_threads, daemon=True).start()
    serve(Dataset(name, cascades, truth), port=0, show=False)


@contextmanager
def problem(browser: Any, folder: Path, name: str) -> Iterator[tuple[App, Server]]:
    code = f"from benchmarks.browser import *; serve_problem({str(folder)!r}, {name!r})"
    with running_server(code) as server:
        app = App(browser, server.url)
        yield app, server
        app.close()


def report(what: str, value: float, unit: str, target: str = "") -> None:
    measured = f"{value:,.{int(abs(value) < 100)}f} {unit}".strip()
    print(f"| {what} | {measured} | {target} |", flush=True)


def cpu_seconds(server: Server, *prefixes: str) -> float:
    names = {int(id): name for id, name in re.findall(r"\[(\d+) ([^]]+)]", server.log())}
    threads = psutil.Process(server.pid).threads()
    return sum(
        t.user_time + t.system_time for t in threads if names.get(t.id, "").startswith(prefixes)
    )


def megabytes(server: Server) -> float:
    return psutil.Process(server.pid).memory_info().rss / 1e6


def streaming(app: App, server: Server, label: str, target: str, cpu_target: str = "") -> None:
    """Count the frames that bring a new heatmap while cascades stream in."""
    page = app.page
    app.button("Replay").click()
    page.wait_for_timeout(1500)
    page.evaluate(f"""{{
      const cells = {_CELLS}, seen = window.seen = new Set()
      cells.properties.data.change.connect(() => seen.add(document.documentElement.dataset.frame))
    }}""")
    parts = {
        "drawing": ("MainThread", "tab-draw"),
        "of which the event loop": ("MainThread",),
        "fitting": ("tab-fit", "kernel"),
    }
    before = {part: cpu_seconds(server, *names) for part, names in parts.items()}
    first, began = app.frames(), time.monotonic()
    page.wait_for_timeout(7500)
    fresh, frames = page.evaluate("seen.size"), app.frames() - first
    seconds = time.monotonic() - began
    spent = {part: cpu_seconds(server, *names) - before[part] for part, names in parts.items()}
    report(
        f"{label}: painted frames a second, each with a new heatmap", fresh / seconds, "", target
    )
    for part, goal in zip(parts, (cpu_target, "", ""), strict=True):
        report(f"{label}: server CPU a frame, {part}", 1000 * spent[part] / frames, "ms", goal)


def pause_delay(app: App) -> float:
    """From the click until the status, which travels with the last picture, says "paused"."""
    delays = []
    app.status.evaluate("(status) => { window.state = status }")
    app.button("Replay").click()
    for place in range(5):
        if place:
            app.button("Run").click()
        app.page.wait_for_timeout(1200)
        app.page.evaluate(_WATCH, ["click", "state.textContent.startsWith('paused')"])
        app.button("Pause").click()
        delays.append(app.page.evaluate("delay"))
    return statistics.median(delays)


def prior_delay(app: App) -> float:
    """From a key press on the density slider until the heatmap is painted with other values."""
    delays = []
    app.slider("Cascades seen").press("End")
    for key in ("PageDown", "PageDown", "PageUp", "PageUp", "PageUp"):
        app.page.wait_for_timeout(800)
        app.converged().page.evaluate(f"window.cells = {_CELLS}; window.before = cells.data; 0")
        app.page.evaluate(_WATCH, ["keydown", "cells.data !== before"])
        app.slider("Density").press(key)
        delays.append(app.page.evaluate("delay"))
    return statistics.median(delays)


def blank_tab(browser: Any) -> App:
    """A tab with an empty cache, whose requests are not held up to be checked."""
    app = App(browser, "")
    app.context.unroute_all()
    return app


def moment(app: App, condition: str) -> float:
    """When a condition first holds. Searching the page for elements would slow its loading."""
    app.page.wait_for_function(condition, polling=50, timeout=120_000)
    return time.monotonic()


def start(browser: Any, _options: argparse.Namespace) -> None:
    app, began = blank_tab(browser), time.monotonic()
    with running_server(_COMMAND) as server:
        report("command to link", time.monotonic() - began, "s")
        app.page.goto(server.url, wait_until="commit")
        report("command to first painted page", moment(app, _PAINTED) - began, "s", "≤ 5")
        report("command to first picture", moment(app, _PICTURE) - began, "s")
        app.close()
    app, began = blank_tab(browser), time.monotonic()
    with (
        tempfile.TemporaryDirectory() as empty,
        running_server(_COMMAND, os.environ | {"NUMBA_CACHE_DIR": empty}) as server,
    ):
        app.page.goto(server.url + "starting", wait_until="commit")
        report("very first run: command to “Starting…”", time.monotonic() - began, "s")
        appeared = moment(app, _PAINTED)
        report("very first run: command to first painted page", appeared - began, "s")
        for words in ("compiling", r"cascade \d\d|converged"):
            expect(app.status).to_contain_text(re.compile(words), timeout=120_000)
        waited = time.monotonic() - appeared
        report("very first run: “compiling”, until the demo moves", waited, "s", "≤ 20")
        app.close()


def small(browser: Any, options: argparse.Namespace) -> None:
    with problem(browser, options.problems, "blocks100") as (app, server):
        streaming(app.open().converged(), server, "100 nodes", "≥ 10", "≤ 8")
        report("100 nodes: Pause", pause_delay(app), "ms", "≤ 250")
        report("100 nodes: prior change to repaint", prior_delay(app), "ms", "≤ 300")
        app.open(f"?structure={_STRUCTURE}").converged()
        streaming(app, server, "100 nodes, four structure priors", "≥ 10")


def medium(browser: Any, options: argparse.Namespace) -> None:
    with problem(browser, options.problems, "social1k") as (app, server):
        streaming(app.open().converged(), server, "1,000 nodes", "≥ 6")
        report("1,000 nodes: Pause", pause_delay(app), "ms", "≤ 250")


def large(browser: Any, options: argparse.Namespace) -> None:
    with running_server() as server:
        app = App(browser, server.url).open("?demo=karate").converged()
        app.button("Upload").click()
        app.upload(
            "Open cascades", "large.csv", (options.problems / "blocks10k.cascades.csv").read_bytes()
        )
        app.button("Fit these cascades").click(timeout=120_000)
        began = time.monotonic()
        shown = moment(app, f"{_CELLS}.data.dw[0] == 10000")
        report("10,000 nodes: data read to first picture", shown - began, "s", "≤ 3")
        app.converged()
        report("10,000 nodes: data read to convergence", time.monotonic() - began, "s")
        report("10,000 nodes: server memory", megabytes(server), "MB")
        app.close()


async def crowd(
    url: str, count: int, arrived: threading.Event, seconds: float
) -> list[list[float]]:
    """For each visitor: when the watch began, when each heatmap came, and when it ended."""
    visitors = [Visitor() for _ in range(count)]
    try:
        for visitor in visitors:
            await visitor.arrive(url)
    finally:
        arrived.set()
    began = time.monotonic()
    await asyncio.wait([asyncio.create_task(v.watch()) for v in visitors], timeout=seconds)
    return [[began, *visitor.pictures, time.monotonic()] for visitor in visitors]


def tabs(browser: Any, _options: argparse.Namespace) -> None:
    """One tab is Chromium's. Twenty of those would measure the browser and not the server."""
    label, seconds, arrived = "20 tabs, 19 of them without a browser", 9, threading.Event()
    with running_server() as server, ThreadPoolExecutor(1) as pool:
        app = App(browser, server.url).open().finish()
        app.slider("Speed").press("Home")
        began = time.monotonic()
        others = pool.submit(asyncio.run, crowd(server.url, 19, arrived, seconds))
        arrived.wait()
        report(f"{label}: opening each", (time.monotonic() - began) / 19, "s")
        app.button("Replay").dispatch_event("click")
        first, began = app.frames(), time.monotonic()
        times = others.result()
        rate = (app.frames() - first) / (time.monotonic() - began)
        report("20 tabs: frames a second in Chromium", rate, "", "> 0")
        fewest = min(len(moments) - 2 for moments in times)
        report("20 tabs: frames a second in the slowest other", fewest / seconds, "", "> 0")
        gaps = [after - before for moments in times for before, after in pairwise(moments[1:])]
        report("20 tabs: longest wait between frames", max(gaps), "s")
        report("20 tabs: server memory", megabytes(server), "MB")
        app.close()


def memory(browser: Any, options: argparse.Namespace) -> None:
    with running_server() as server:
        app = App(browser, server.url).open("?demo=karate").converged()
        sizes, end = [], time.monotonic() + 60 * options.minutes
        while time.monotonic() < end:
            app.button("Replay").click()
            app.page.wait_for_timeout(9000)
            sizes.append(megabytes(server))
        report(
            f"memory growth in {options.minutes:g} minutes of streaming",
            sizes[-1] - sizes[1],
            "MB",
            "≈ 0",
        )
        app.close()


def main() -> None:
    parts = {part.__name__: part for part in (start, small, medium, large, tabs, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    print("| work | measured | target |\n| --- | --- | --- |")
    with launch() as browser:
        for name in options.parts:
            parts[name](browser, options)


if __name__ == "__main__":
    main()
