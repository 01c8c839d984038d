"""Long work, kept off the event loop, with progress and a way to cancel."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import panel as pn
import panel_material_ui as pmui

from explorer.app.text import Text

if TYPE_CHECKING:
    from explorer.app.session import Session


class Cancelled(Exception):
    """Raised inside a job's work, by `Reporter`, once nobody wants its result."""


@dataclass(eq=False)
class Reporter:
    """Handed to a job's work. Call it often: that is also where a cancelled job stops."""

    text: str
    abandoned: Callable[[Reporter], bool]
    share: float | None = None

    def __call__(self, share: float | None = None, text: str | None = None) -> None:
        """Report the share done, from 0 to 1, and perhaps what is being done."""
        if self.abandoned(self):
            raise Cancelled
        self.share, self.text = share, text or self.text


class Job:
    """One kind of background work, of which only the latest request counts.

    Put `job.view` in a layout for a progress bar with a Cancel button, shown while it runs.

    Parameters
    ----------
    lane
        The thread of this browser tab that it runs on. Jobs in one lane take turns.
    """

    def __init__(self, session: Session, text: str = "Working…", lane: str = "jobs") -> None:
        self._frames, self._text, self._lane = session.frames, text, lane
        self._current: Reporter | None = None

    @property
    def running(self) -> bool:
        return self._current is not None

    def start(
        self,
        work: Callable[[Reporter], Any],
        done: Callable[[Any], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        """Cancel any earlier request, run `work(report)` in a thread, then call `done(result)`.

        `work` must not touch widgets or plots; `done` runs in the frame loop and may. An error
        goes to `failed` if that is given, and otherwise to the user as a message.
        """
        report = self._current = Reporter(self._text, self._abandoned)

        def begin() -> Any:
            report()
            return work(report)

        def finish(future: Future) -> None:
            if report is not self._current:
                return
            self._current = None
            error = future.exception()
            if failed is not None and isinstance(error, Exception):
                failed(error)
            else:
                done(future.result())

        self._frames.submit(self._lane, begin, finish)
        self._frames.wake()

    def cancel(self) -> None:
        self._current = None
        self._frames.wake()

    def _abandoned(self, report: Reporter) -> bool:
        return self._frames.closed or report is not self._current

    @cached_property
    def view(self) -> pn.Row:
        words = Text(self._text, "note line")
        bar = pmui.LinearProgress(
            variant="indeterminate", sizing_mode="stretch_width", margin=(3, 0, 0, 0)
        )
        stop = pmui.Button(label="Cancel", variant="text", size="small", margin=(0, 0, 0, 8))
        stop.on_click(lambda _: self.cancel())
        column = pn.Column(words, bar, sizing_mode="stretch_width", align="center")
        row = pn.Row(column, stop, sizing_mode="stretch_width", visible=False, margin=(4, 0))

        def follow() -> None:
            report = self._current
            if row.visible != (report is not None):
                row.visible = report is not None
            if report is not None:
                words.text = report.text
                bar.param.update(
                    variant="indeterminate" if report.share is None else "determinate",
                    value=round(100 * (report.share or 0)),
                )

        self._frames.tickers.append(follow)
        return row
