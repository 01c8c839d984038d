"""When nodes are laid out. They never jump: they stay put, or glide to their new places."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from explorer.app.jobs import Job
from explorer.plots.arrangement import Arrangement
from explorer.plots.results import arrangement_of

if TYPE_CHECKING:
    from explorer.app.session import Session

_GLIDE_SECONDS = 0.7
_EARLY_SWEEP = 3


class Placer:
    """Lays out a known network once; an unknown one early in its first run, and at its end."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._job = Job(session, lane="layout")
        self._stage = 0
        self._glide: tuple[Arrangement, Arrangement, float] | None = None
        session.param.watch(self._forget, "dataset")
        session.param.watch(self._follow_selection, ["node", "edge"])

    @property
    def still(self) -> bool:
        """Whether the nodes have come to rest."""
        return self._glide is None and not self._job.running

    def rearrange(
        self, centre: int | None = None, truth: bool = False, reorder: bool = True
    ) -> None:
        """Lay the nodes out by the current posterior, or by the true network."""
        session = self._session
        posterior, dataset, before = session.posterior, session.dataset, session.arrangement
        table = dataset.node_table
        options = {"centre": centre, "reorder": reorder, "coordinates": table and table.coordinates}
        known = dataset.truth if truth else None
        previous = before if before.degree.any() else None
        self._job.start(
            lambda _: arrangement_of(posterior, known, previous=previous, **options), self._move
        )

    def tick(self) -> None:
        session = self._session
        if (frame := session.frame) is None:
            return
        known = session.dataset.truth is not None
        whole = frame.request.seen == len(session.dataset.cascades)
        stage = 2 if known or (whole and frame.done) else int(whole and frame.sweep >= _EARLY_SWEEP)
        if stage > self._stage:
            self._stage = stage
            self.rearrange(session.arrangement.centre, truth=known)
        if self._glide is not None:
            before, after, began = self._glide
            share = min((time.monotonic() - began) / _GLIDE_SECONDS, 1)
            if share == 1:
                self._glide, session.arrangement = None, after
            elif session.frames.caught_up:
                session.arrangement = before.towards(after, share * share * (3 - 2 * share))

    def _move(self, after: Arrangement) -> None:
        self._glide = self._session.arrangement, after, time.monotonic()

    def _forget(self, _event: object) -> None:
        self._job.cancel()
        self._stage, self._glide = 0, None

    def _follow_selection(self, *_events: object) -> None:
        """Where only a part is drawn, move to the neighbourhood of what was selected."""
        session = self._session
        chosen = [i for i in session.edge or (session.node,) if i is not None]
        if chosen and session.frame and not session.arrangement.shown[chosen].all():
            self.rearrange(chosen[0], reorder=False)
