"""Run, Pause, Step, Reset, and the stream of cascades: what to fit next, and when."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

import param

from explorer.app.fitting import COMPILER, Fitter, Frame, Request
from explorer.app.text import counted

if TYPE_CHECKING:
    from explorer.app.session import Session

SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, "max": math.inf}
STREAM_SECONDS = 10.0
_SWEEP_SECONDS = 0.08  # between frames at 1×; also the longest that one step works
_REST_SECONDS = 0.35  # a slider that is still for this long has come to rest
_REFIT_SHARE = 0.35  # of a stream's time, where taking in more cascades is slower than a frame
_QUIET_SECONDS = 1.5  # a cold run that takes longer than this is shown as it goes


class Player(param.Parameterized):
    """Decides each step on the event loop, and has the tab's `fit` thread take it.

    While cascades stream in or a slider moves, each frame is a warm refit. Once things are still,
    a cold run replaces it, so that what stays on screen is reproducible from the seed.
    """

    playing = param.Boolean(default=False)
    streaming = param.Boolean(default=False)
    speed = param.Number(default=1.0)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.fitter = Fitter()
        self.request: Request | None = None
        self._session = session
        self._busy = False
        self._restart = False
        self._steps = 0
        self._settle_at: float | None = None
        self._streamed = 0.0
        self._stepped_at = 0.0

    def begin(self, request: Request, stream: bool = False, play: bool = True) -> None:
        """Start cold: on the whole request, or on no cascades and streaming them in."""
        self.request = request._replace(seen=0) if stream else request
        self._restart, self._steps, self._settle_at, self._streamed = True, 0, None, 0.0
        self.param.update(streaming=stream, playing=play)
        self._session.frames.wake()

    def refit(self, request: Request) -> None:
        """Follow a change from the current state."""
        if self.request is not None and request.seen != self.request.seen:
            self.streaming = False
        self.request = request
        self._settle_at = time.monotonic() + _REST_SECONDS
        self.playing = self.playing or not self.streaming
        self._session.frames.wake()

    def adopt(self, frame: Frame) -> None:
        """Show a finished result that was fitted elsewhere."""
        self.begin(frame.request, play=False)
        self._restart = False
        self._session.frames.submit(
            "fit", partial(setattr, self.fitter, "run", None), lambda _: None
        )
        self._session.show(frame)

    def run(self) -> None:
        """Go on; or, after the end, start again cold."""
        if self.request is not None and self._finished():
            self.begin(self.request, stream=self.request.seen == 0)
        self.playing = self.request is not None
        self._session.frames.wake()

    def pause(self) -> None:
        self.playing = False
        self._session.frames.wake()

    def toggle(self) -> None:
        self.pause() if self.playing else self.run()

    def step(self) -> None:
        """Pause, and take one more cascade if they are streaming, or else one sweep."""
        if self.request is not None and self._finished():
            self.reset()
        self._steps += 1
        self.pause()

    def reset(self) -> None:
        """Pause at the start: before the first cascade, or else before the first sweep."""
        if self.request is not None:
            self.begin(self.request, stream=self.streaming or self.request.seen == 0, play=False)

    def replay(self) -> None:
        """Stream the cascades in from the first."""
        if self.request is not None:
            self.begin(self.request, stream=True)

    def tick(self) -> None:
        if not self._busy and (step := self._next_step()) is not None:
            self._busy, self._stepped_at = True, time.monotonic()
            self._session.frames.submit("fit", step, partial(self._receive, self.request))
        self._session.status = self._status()

    def _finished(self) -> bool:
        frame = self._session.frame
        current = frame is not None and frame.request == self.request and not self._restart
        return current and frame.cold and frame.done and not self.streaming

    def _next_step(self) -> Callable[[], Frame | None] | None:
        request, frame, frames = self.request, self._session.frame, self._session.frames
        if request is None:
            return None
        if self._restart or (frame is None and self.playing):
            self._restart = False
            return partial(self.fitter.begin, request)
        if frame is None:
            return None
        if request != frame.request:
            return partial(self.fitter.refit, request)
        if self.streaming and (self.playing or self._steps):
            return self._stream(request, frame)
        if self._steps:
            self._steps -= 1
            if not frame.cold:
                return partial(self.fitter.settle, request, 0, True)
            return partial(self.fitter.advance, request, 1, 0)
        if not self.playing:
            return None
        now = time.monotonic()
        if not frame.cold:
            self._settle_at = self._settle_at or now
            if now < self._settle_at:
                frames.wake(self._settle_at - now)
                return None if frame.done else partial(self.fitter.advance, request, None, 0.03)
            show = now > self._settle_at + _QUIET_SECONDS
            return partial(self.fitter.settle, request, _SWEEP_SECONDS, show)
        if frame.done:
            self.playing = False
            return None
        if math.isinf(self.speed):
            return partial(self.fitter.advance, request, None, _SWEEP_SECONDS)
        if (wait := self._stepped_at + _SWEEP_SECONDS / min(self.speed, 1) - now) > 0:
            frames.wake(wait)
            return None
        if not frames.caught_up and now < self._stepped_at + 2 * _SWEEP_SECONDS:
            return None
        # The first sweeps are seen one by one; the pace then grows, so a thousand take seconds.
        sweeps = round(max(self.speed, 1) * max(1, frame.sweep * min(self.speed, 1) / 15))
        return partial(self.fitter.advance, request, sweeps, _SWEEP_SECONDS)

    def _stream(self, request: Request, frame: Frame) -> Callable[[], Frame] | None:
        total, frames = len(request.dataset.cascades), self._session.frames
        if self._steps:
            self._steps -= 1
            seen = request.seen + max(1, total // 200)
            self._streamed = math.sqrt(seen / total)
        elif not frames.caught_up:
            return None
        else:
            now = time.monotonic()
            self._streamed += self.speed * min(now - self._stepped_at, 0.5) / STREAM_SECONDS
            self._stepped_at = now
            # The first cascades teach the most, so they come the most slowly.
            seen = math.ceil(total * min(self._streamed, 1) ** 2 - 1e-9)
            # Sweeps are far quicker than refits, so on large data they keep the picture moving.
            began, cost = self.fitter.refitted
            resting = cost > _SWEEP_SECONDS and now < began + cost / _REFIT_SHARE
            if resting and seen < total and not frame.done:
                return partial(self.fitter.advance, request, 1, 0)
            if seen <= request.seen:
                frames.wake(0.03)
                return None
        self.request = request._replace(seen=min(seen, total))
        if seen >= total:
            self.streaming, self._settle_at = False, None
        return partial(self.fitter.refit, self.request)

    def _receive(self, request: Request | None, future: Future) -> None:
        self._busy = False
        if future.exception() is not None:
            if request == self.request:
                self._fall_back()
                future.result()
        elif (frame := future.result()) is not None and not self._restart:
            shown = self._session.frame
            adopted = shown is not None and shown.request is self.request is not request
            if not (adopted and self._finished()):
                self._session.show(frame)

    def _fall_back(self) -> None:
        """Return to what is on screen, which the failed request must not take away."""
        frame = self._session.frame
        self._restart, self._steps = False, 0
        self.param.update(playing=False, streaming=False)
        if frame is not None:
            self.request = frame.request
            self._session.settings = frame.request.settings

    def _status(self) -> tuple[str, str]:
        frame, request = self._session.frame, self.request
        waiting = self._busy and time.monotonic() > self._stepped_at + 0.2
        if COMPILER.busy and (waiting or frame is None):
            return "compiling, on first use only…", "busy"
        if frame is None or request is None:
            loading = self._busy or self._session.loading.running
            return ("loading…", "busy") if loading else ("nothing fitted", "warn")
        if frame.request.dataset is not request.dataset:
            return "preparing the data…", "busy"
        seen, total = frame.request.seen, len(request.dataset.cascades)
        if self.streaming:
            words = f"cascade {seen:,} of {total:,}"
            return (
                (f"streaming · {words}", "busy") if self.playing else (f"paused · {words}", "warn")
            )
        if self._finished():
            if seen == 0:
                return "the prior · no cascades seen", "warn"
            part = "" if seen == total else f" · first {counted(seen, 'cascade')}"
            return frame.posterior.status + part, "good" if frame.posterior.converged else "warn"
        if not self.playing:
            return f"paused · not converged · sweep {frame.sweep:,}", "warn"
        if frame.request != request or not frame.cold or frame.done:
            return "refitting…", "busy"
        return frame.posterior.status.replace("not started", "starting…"), "busy"
