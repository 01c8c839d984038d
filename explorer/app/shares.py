"""Sharing one server: who is let in, how much each tab may hold, and that tabs stay apart."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import panel as pn
import psutil
from tornado.ioloop import IOLoop
from tornado.web import OutputTransform

from explorer.data import limits
from explorer.errors import InputError

USUAL_TABS = 60
_SPARE_BYTES = 500_000_000  # a new tab is not let in to take the last of the memory
_COLLECT_SECONDS = (2, 6)
_FULL = (
    "<h2>Cascade Explorer is full</h2>"
    "<p>This server has no room for another tab. Close one that you no longer need, or wait a "
    "moment, and load this page again.</p>"
)


class Door:
    """Counts the open tabs, and turns new ones away when a shared server is full.

    CASCADE_EXPLORER_SHARED (1 or 0) overrides `shared`, and CASCADE_EXPLORER_TABS sets the count.
    """

    def __init__(self, shared: bool) -> None:
        self.shared = bool(_setting("SHARED", int(shared)))
        self.most_tabs = _setting("TABS", USUAL_TABS)
        self.tabs = 0
        self._collections: list[object] = []

    @property
    def is_full(self) -> bool:
        if not (self.shared and self.tabs):
            return False
        return self.tabs >= self.most_tabs or psutil.virtual_memory().available < _SPARE_BYTES

    def admit(self, build: Callable[[], Any]) -> Any:
        """The page that `build` makes for a new tab, or one that says there is no room."""
        if self.is_full:
            return pn.pane.HTML(_FULL, margin=40)
        page = build()
        self.tabs += 1
        pn.state.on_session_destroyed(self._leave)
        return page

    def _leave(self, _context: Any) -> None:
        self.tabs -= 1
        # A page is full of cycles, which an idle server would never collect; and what finalizers
        # let go of in one collection is freed only by the next.
        loop = IOLoop.current()
        for timer in self._collections:
            loop.remove_timeout(timer)
        self._collections = [loop.call_later(delay, gc.collect) for delay in _COLLECT_SECONDS]

    @contextmanager
    def limits(self) -> Iterator[None]:
        """While a shared server runs, the lower limits hold."""
        if self.shared:
            limits.SHARING.set()
        try:
            yield
        finally:
            limits.SHARING.clear()


def _setting(name: str, usual: int) -> int:
    text = os.environ.get(f"CASCADE_EXPLORER_{name}") or str(usual)
    if not text.isdecimal():
        raise InputError(f"CASCADE_EXPLORER_{name} must be a whole number, not {text!r}.")
    return int(text)


class _OwnSession(OutputTransform):
    """Tornado makes one of these for each request, before the request is handled."""

    def __init__(self, request: Any) -> None:
        for name in ("bokeh-session-id", "bokeh-token"):
            request.arguments.pop(name, None)


def keep_sessions_private(server: Any) -> None:
    """Give every page load a session of its own.

    Bokeh lets an address name its session, so whoever sent such a link would see all that its
    follower then uploaded.
    """
    server._tornado.add_transform(_OwnSession)
