"""The steps of a fit that one frame shows. All of this runs on a tab's `fit` thread."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from numba.core import event

from explorer.analysis.scores import average_precision
from explorer.data import Dataset
from explorer.inference import Posterior, Run, Settings

_REFIT_SECONDS = 0.02
_SCORING_SHARE = 0.1
_MOST_SCORED_AT_START = 2_000  # nodes; past this a score would hold up the first picture


class Request(NamedTuple):
    """What to fit: the first `seen` cascades of a data set, under these settings."""

    dataset: Dataset
    settings: Settings
    seen: int


@dataclass(frozen=True, eq=False)
class Frame:
    """A moment of a run.

    Attributes
    ----------
    cold
        Whether the run started from nothing, and so gives the command line's result.
    figures
        What the app measured on the posterior, such as its average precision.
    """

    request: Request
    posterior: Posterior
    cold: bool = True
    figures: dict[str, float] = field(default_factory=dict)

    @property
    def sweep(self) -> int:
        return self.posterior.progress.sweep

    @property
    def done(self) -> bool:
        return self.posterior.progress.done


class Fitter:
    """Owns the current run."""

    def __init__(self) -> None:
        self.run: Run | None = None
        self.refitted = 0.0, 0.0  # when the last refit began, and the seconds that it took
        self._request: Request | None = None
        self._cold = True
        self._score_after = 0.0

    def begin(self, request: Request) -> Frame:
        """Start cold, and show the state before the first sweep."""
        self._start(request, cold=True)
        return self._frame(scored=len(request.dataset.cascades.nodes) <= _MOST_SCORED_AT_START)

    def refit(self, request: Request) -> Frame:
        """Carry the current state over to a changed request, and take a few sweeps."""
        began = time.monotonic()
        self._start(request, cold=False)
        frame = self.advance(request, None, _REFIT_SECONDS)
        self.refitted = began, time.monotonic() - began
        return frame

    def settle(self, request: Request, seconds: float, show: bool) -> Frame | None:
        """Work on a cold run behind a warm picture; a frame comes when it ends, or if `show`."""
        if not (self._cold and self._request == request and self.run is not None):
            self._start(request, cold=True)
        return self._frame() if self._sweep(None, seconds) or show else None

    def advance(self, request: Request, sweeps: int | None, seconds: float) -> Frame:
        """Take this many sweeps (None for no limit), or as many as fit into `seconds`."""
        if self.run is None or self._request != request:
            self._start(request, cold=True)
        self._sweep(sweeps, seconds)
        return self._frame()

    def _start(self, request: Request, cold: bool) -> None:
        same_data = self._request is not None and self._request.dataset is request.dataset
        warm = self.run if same_data and not cold else None
        self.run = Run(request.dataset.cascades, request.settings, seen=request.seen, warm=warm)
        self._request, self._cold = request, cold

    def _done(self) -> bool:
        return self.run is not None and self.run.progress.done

    def _sweep(self, sweeps: int | None, seconds: float) -> bool:
        assert self.run is not None
        deadline, taken = time.monotonic() + seconds, 0
        while not self._done() and taken != sweeps:
            stride = self.run.stride if sweeps is None else min(self.run.stride, sweeps - taken)
            self.run.advance(stride)
            taken += stride
            if time.monotonic() > deadline:
                break
        return self._done()

    def _frame(self, scored: bool = True) -> Frame:
        assert self.run is not None and self._request is not None
        posterior, done = self.run.posterior(), self._done()
        figures = {}
        began = time.monotonic()
        # On large networks a score costs more than a sweep, so not every frame gets one.
        if (done and self._cold) or (scored and began >= self._score_after):
            figures = measure(posterior, self._request.dataset)
            self._score_after = began + min((time.monotonic() - began) / _SCORING_SHARE, 3)
        return Frame(self._request, posterior, self._cold, figures)


def measure(posterior: Posterior, dataset: Dataset) -> dict[str, float]:
    """The figures that the progress plot follows beside the method's own."""
    figures = {}
    if dataset.truth is not None and len(dataset.truth.source):
        figures["average precision"] = average_precision(posterior, dataset.truth)
    return figures


class _CompilerWatch(event.Listener):
    """Knows when Numba is compiling, as opposed to loading from its cache."""

    def __init__(self) -> None:
        self._depth = 0
        self._ended = -float("inf")

    def on_start(self, _event: event.Event) -> None:
        self._depth += 1

    def on_end(self, _event: event.Event) -> None:
        self._depth -= 1
        self._ended = time.monotonic()

    @property
    def busy(self) -> bool:
        return self._depth > 0 or time.monotonic() < self._ended + 0.3


COMPILER = _CompilerWatch()
event.register("numba:compile", COMPILER)
