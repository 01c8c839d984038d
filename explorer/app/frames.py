"""The frame loop of one browser tab.

Views are prepared in a thread and painted on the event loop, all in one message. The next
frame is sent only when the browser has acknowledged the last, so the latest state wins and a slow
browser never builds up a queue.
"""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import panel as pn
import param
from panel.io.state import set_curdoc

from explorer.app.text import Light
from explorer.errors import InputError
from explorer.files import app_asset

log = logging.getLogger("explorer")

_IDLE_SECONDS = 0.25
_PATIENCE_SECONDS = 0.25
_LOST_SECONDS = 3.0
_SHORTEST_FRAME = 1 / 30
_BRISK_SECONDS = 0.06  # a browser that takes longer over a frame gets the side views less often
_MOST_SLOWING = 3.0


class Beat(Light):
    """Numbers the frames; the browser copies `sent` to `seen` once a frame is painted."""

    sent = param.Integer(default=1)
    seen = param.Integer(default=0)

    _esm = "".join(app_asset(name) for name in ("mend.js", "beat.js"))
    _priority_changes = ["seen"]  # noqa: RUF012
    _busy__ignore = ["seen"]  # noqa: RUF012


@dataclass(eq=False)
class Drawing:
    """Something on the page that the frame loop keeps up to date; see `Session.draw`."""

    prepare: Callable[[Any], Any] | None
    paint: Callable[[Any], None]
    wanted: Callable[[], bool]
    every: float = 0.0
    stale: bool = True
    due: float = 0.0  # until then it waits, and for a little longer it only joins others' frames


class FrameLoop:
    """Runs `tick` whenever there may be something to do.

    Parameters
    ----------
    snapshot
        Returns the immutable state that drawings are prepared from.
    complain
        Shows an error message.
    """

    def __init__(self, snapshot: Callable[[], Any], complain: Callable[[str], None]) -> None:
        self.beat = Beat(width=0, height=0, margin=0)
        self.drawings: list[Drawing] = []
        self.tickers: list[Callable[[], None]] = []
        self.closed = False
        self._snapshot, self._complain = snapshot, complain
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._running: list[tuple[Future, Callable[[Future], None]]] = []
        self._preparing = False
        self._prepared: list[tuple[Drawing, Any]] = []
        self._sent_at = time.monotonic()
        self._slowing = 1.0
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread: int | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._document: Any = None
        self._queued = False
        self.beat.param.watch(self._acknowledged, "seen")

    def start(self) -> None:
        """Begin ticking on the running event loop. Without one, the caller calls `tick`."""
        self._document = pn.state.curdoc
        with suppress(RuntimeError):
            self._loop, self._thread = asyncio.get_running_loop(), threading.get_ident()
        self.wake()

    def close(self) -> None:
        """Stop, and let go of the threads and of everything that they hold."""
        self.closed = True
        for lane in self._lanes.values():
            lane.shutdown(wait=False, cancel_futures=True)
        for held in (self.drawings, self.tickers, self._running, self._prepared):
            held.clear()
        self._document = None

    @property
    def caught_up(self) -> bool:
        """Whether every change so far has been sent to the browser."""
        return not (self._preparing or self._prepared or self._stale(_PATIENCE_SECONDS))

    def submit(self, lane: str, work: Callable[[], Any], done: Callable[[Future], None]) -> None:
        """Run `work` on one of this tab's threads, then `done(future)` in the frame loop."""
        if self.closed:
            return
        if lane not in self._lanes:
            self._lanes[lane] = ThreadPoolExecutor(1, thread_name_prefix=f"tab-{lane}")
        future = self._lanes[lane].submit(work)
        self._running.append((future, done))
        future.add_done_callback(lambda _: self.wake())

    def wake(self, after: float = 0) -> None:
        """Ask for a tick, now or within `after` seconds. Any thread may."""
        if self._loop is None or self.closed:
            return
        if threading.get_ident() == self._thread:  # which spares a trip through the loop's socket
            self._schedule(after)
        else:
            with suppress(RuntimeError):  # the server has stopped
                self._loop.call_soon_threadsafe(self._schedule, after)

    def report(self, error: BaseException) -> None:
        """Tell the user what went wrong: their mistake in its own words, ours with an apology."""
        if isinstance(error, InputError):
            self._complain(str(error))
        elif isinstance(error, MemoryError):
            self._complain("That needs more memory than this computer has free.")
        else:
            log.error("The app hit an error.", exc_info=error)
            self._complain(
                f"Something went wrong ({type(error).__name__}). What is on screen is kept; "
                "the details are in the server's log."
            )

    def tick(self) -> None:
        """Take in finished work, paint if the browser is ready, and start more work."""
        self._queued = False
        if self.closed:
            return
        with pn.io.hold():
            for entry in [entry for entry in self._running if entry[0].done()]:
                self._running.remove(entry)
                self._guarded(entry[1], entry[0])
            self._paint()
            for ticker in list(self.tickers):
                self._guarded(ticker)
            self._prepare()
        self.wake(_IDLE_SECONDS)

    def _guarded(self, action: Callable[..., None], *arguments: Any) -> None:
        try:
            action(*arguments)
        except Exception as error:
            self.report(error)

    def _stale(self, overdue: float = 0.0) -> list[Drawing]:
        now = time.monotonic() - overdue
        return [d for d in self.drawings if d.stale and d.due <= now and d.wanted()]

    def _prepare(self) -> None:
        if self._preparing or self._prepared or not self._stale(_PATIENCE_SECONDS):
            return
        scene, stale = self._snapshot(), self._stale()
        for drawing in stale:
            drawing.stale, drawing.due = False, time.monotonic() + drawing.every * self._slowing

        def prepare_all() -> list[tuple[Drawing, Any]]:
            return [(drawing, _attempt(drawing.prepare, scene)) for drawing in stale]

        def keep(future: Future) -> None:
            self._preparing, self._prepared = False, future.result()

        self._preparing = True
        self.submit("draw", prepare_all, keep)

    def _paint(self) -> None:
        waited = time.monotonic() - self._sent_at
        if self.beat.seen < self.beat.sent:
            if waited > _LOST_SECONDS:  # ask again, which costs a few bytes and not a frame
                self._send()
        elif self._prepared and waited < _SHORTEST_FRAME:
            self.wake(_SHORTEST_FRAME - waited)
        elif self._prepared:
            prepared, self._prepared = self._prepared, []
            for drawing, outcome in prepared:
                if isinstance(outcome, Exception):
                    self.report(outcome)
                else:
                    self._guarded(drawing.paint, outcome)
            self._send()

    def _send(self) -> None:
        self._sent_at = time.monotonic()
        self.beat.sent += 1

    def _acknowledged(self, _event: Any) -> None:
        slowing = min(max((time.monotonic() - self._sent_at) / _BRISK_SECONDS, 1), _MOST_SLOWING)
        self._slowing += 0.3 * (slowing - self._slowing)
        self.wake()

    def _schedule(self, after: float) -> None:
        assert self._loop is not None
        when = self._loop.time() + after
        if self._queued or (self._timer is not None and self._timer.when() <= when):
            return
        if self._timer is not None:
            self._timer.cancel()
        self._timer = self._loop.call_at(when, self._fire)

    def _fire(self) -> None:
        self._timer = None
        if self.closed:
            return
        if getattr(self._document, "session_context", None) is None:  # no server
            self.tick()
        else:
            self._queued = True
            self._document.add_next_tick_callback(self._tick_in_document)

    def _tick_in_document(self) -> None:
        with set_curdoc(self._document):
            self.tick()


def _attempt(prepare: Callable[[Any], Any] | None, scene: Any) -> Any:
    """One broken view must not blank the others."""
    try:
        return scene if prepare is None else prepare(scene)
    except Exception as error:
        return error
