"""Retake the README's pictures of the real app: python -m benchmarks.screenshots"""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from explorer.files import ASSETS
from tests.browser.driver import App, launch, running_server

FOLDER = ASSETS / "screenshots"
_SIZE = 1024, 576
_FRAME_SECONDS = 0.3
_HOLD_MS = 2500


def film(app: App) -> None:
    """The opening, from its first picture to convergence, in real time."""
    shots: list[tuple[float, str]] = []
    tools = app.context.new_cdp_session(app.page)

    def keep(shot: dict[str, Any]) -> None:
        shots.append((shot["metadata"]["timestamp"], shot["data"]))
        tools.send("Page.screencastFrameAck", {"sessionId": shot["sessionId"]})

    tools.on("Page.screencastFrame", keep)
    app.open()
    tools.send("Page.startScreencast", {"format": "png"})
    app.converged().page.wait_for_timeout(1000)
    tools.send("Page.stopScreencast")
    times = np.array([time for time, _ in shots])
    moments = np.arange(times[0], times[-1] + _FRAME_SECONDS, _FRAME_SECONDS)
    pictures = [
        Image.open(io.BytesIO(base64.b64decode(shots[place][1])))
        .convert("RGB")
        .resize(_SIZE, Image.Resampling.LANCZOS)
        for place in np.searchsorted(times, moments, "right") - 1
    ]
    # With one palette and no dithering, what stands still is stored once.
    samples = Image.fromarray(np.vstack([pictures[place] for place in (2, 6, 12, -1)]))
    palette = samples.quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in pictures)
    durations = [1000 * _FRAME_SECONDS] * len(rest) + [_HOLD_MS]
    first.save(
        FOLDER / "explore.gif", save_all=True, append_images=rest, duration=durations, loop=0
    )


def stills(app: App) -> None:
    for theme in ("light", "dark"):
        app.page.wait_for_timeout(1500)
        app.page.screenshot(path=FOLDER / f"explore-{theme}.png")
        app.button("Toggle theme").dispatch_event("click")


if __name__ == "__main__":
    with launch() as browser, running_server() as server:
        film(app := App(browser, server.url))
        stills(app)
