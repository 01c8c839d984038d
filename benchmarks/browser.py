"""How the app feels in headless Chromium: frame rates, delays, server CPU and memory.

    python -m benchmarks.browser PROBLEMS [small medium large tabs memory] [--minutes 10]

PROBLEMS holds blocks100, social1k and blocks10k as NAME.cascades.csv and NAME.truth.csv. Run the
app once before, so that nothing is compiled here, and run nothing else meanwhile.
"""

import argparse
import re
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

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
_CELLS = "[...Bokeh.documents[0].all_models].find((model) => model.name == 'cells').data_source"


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
    print(f"{what:<58}{value:>9,.1f} {unit:<5}{target}", flush=True)


def cpu_seconds(server: Server, *prefixes: str) -> float:
    names = {int(id): name for id, name in re.findall(r"\[(\d+) ([^]]+)]", server.log())}
    threads = psutil.Process(server.pid).threads()
    return sum(
        t.user_time + t.system_time for t in threads if names.get(t.id, "").startswith(prefixes)
    )


def megabytes(server: Server) -> float:
    return psutil.Process(server.pid).memory_info().rss / 1e6


def streaming(app: App, server: Server, label: str, target: str) -> None:
    """Count the frames that bring a new heatmap while cascades stream in."""
    page = app.page
    app.button("Replay").click()
    page.wait_for_timeout(2000)
    page.evaluate(f"window.count = 0; {_CELLS}.properties.data.change.connect(() => count++)")
    parts = {
        "painting": ["MainThread"],
        "preparing": ["tab-draw"],
        "fitting": ["tab-fit", "kernel"],
    }
    before = {part: cpu_seconds(server, *names) for part, names in parts.items()}
    first, began = app.frames(), time.monotonic()
    page.wait_for_timeout(6000)
    seconds, frames, fresh = time.monotonic() - began, app.frames() - first, page.evaluate("count")
    report(f"{label}: painted frames a second", frames / seconds, "", target)
    report(f"{label}: of those, with a new heatmap", fresh / seconds, "")
    for part, names in parts.items():
        spent = cpu_seconds(server, *names) - before[part]
        report(f"{label}: server CPU a frame, {part}", 1000 * spent / frames, "ms")


def pause_delay(app: App) -> float:
    """From the click until the status, which travels with the last picture, says "paused"."""
    delays = []
    app.status.evaluate("(status) => { window.state = status }")
    for _ in range(5):
        app.button("Replay").click()
        app.page.wait_for_timeout(2500)
        app.page.evaluate(_WATCH, ["click", "state.textContent.startsWith('paused')"])
        app.button("Pause").click()
        delays.append(app.page.evaluate("delay"))
    return statistics.median(delays)


def prior_delay(app: App) -> float:
    """From a key press on the density slider until the heatmap is painted with other values."""
    delays = []
    app.slider("Cascades seen").press("End")
    for key in ("PageDown", "PageDown", "PageUp", "PageUp", "PageUp"):
        app.page.wait_for_timeout(1500)
        app.converged().page.evaluate(f"window.cells = {_CELLS}; window.before = cells.data; 0")
        app.page.evaluate(_WATCH, ["keydown", "cells.data !== before"])
        app.slider("Density").press(key)
        delays.append(app.page.evaluate("delay"))
    return statistics.median(delays)


def small(browser: Any, options: argparse.Namespace) -> None:
    began = time.monotonic()
    with running_server() as server:
        report("command to link", time.monotonic() - began, "s")
        for visitor in ("first", "next"):
            app, began = App(browser, server.url), time.monotonic()
            app.open().close()
            report(
                f"link to first picture, {visitor} visitor", time.monotonic() - began, "s", "≤ 5"
            )
    with problem(browser, options.problems, "blocks100") as (app, server):
        streaming(app.open().converged(), server, "100 nodes", "≥ 10")
        report("100 nodes: Pause", pause_delay(app), "ms", "≤ 250")
        report("100 nodes: prior change to repaint", prior_delay(app), "ms", "≤ 300")


def medium(browser: Any, options: argparse.Namespace) -> None:
    with problem(browser, options.problems, "social1k") as (app, server):
        streaming(app.open().converged(), server, "1,000 nodes", "≥ 6")
        report("1,000 nodes: Pause", pause_delay(app), "ms", "≤ 250")


def large(browser: Any, options: argparse.Namespace) -> None:
    with running_server() as server:
        app = App(browser, server.url).open().finish()
        app.button("Upload").click()
        app.upload(
            "Open cascades", "large.csv", (options.problems / "blocks10k.cascades.csv").read_bytes()
        )
        app.button("Fit these cascades").click(timeout=120_000)
        app.until(lambda: "preparing the data" in app.status.inner_text(), 120)
        began = time.monotonic()
        app.until(lambda: "preparing the data" not in app.status.inner_text(), 120)
        report("10,000 nodes: data read to first picture", time.monotonic() - began, "s", "≤ 3")
        app.converged()
        report("10,000 nodes: data read to convergence", time.monotonic() - began, "s")
        report("10,000 nodes: server memory", megabytes(server), "MB")
        app.close()


def tabs(browser: Any, _options: argparse.Namespace) -> None:
    with running_server() as server:
        apps = [App(browser, server.url).open() for _ in range(20)]
        for app in apps:
            app.slider("Speed").press("Home")
            app.button("Replay").dispatch_event("click")
        first, began = [app.frames() for app in apps], time.monotonic()
        time.sleep(10)
        counts = [app.frames() - before for app, before in zip(apps, first, strict=True)]
        report(
            "20 tabs: frames a second in the slowest",
            min(counts) / (time.monotonic() - began),
            "",
            "> 0",
        )
        report("20 tabs: server memory", megabytes(server), "MB")
        for app in apps:
            app.close()
        time.sleep(30)
        report(
            "20 tabs: threads left once they are closed",
            psutil.Process(server.pid).num_threads(),
            "",
        )


def memory(browser: Any, options: argparse.Namespace) -> None:
    with running_server() as server:
        app = App(browser, server.url).open().converged()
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
    parts = {part.__name__: part for part in (small, medium, large, tabs, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    with launch() as browser:
        for name in options.parts:
            parts[name](browser, options)


if __name__ == "__main__":
    main()
