"""The steps of one search as a film: play, pause, step, and where each node is just now."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import param

from explorer.analysis.grouping import Grouping, follow_search
from explorer.app.communities.sources import Source
from explorer.app.session import Session
from explorer.plots.communities.gathering import Gathering
from explorer.plots.communities.partition import drawn_edges
from explorer.plots.graph import Edges

_STEP_SECONDS, _OPENING_SECONDS = 0.24, 1.2
_GLIDE_SECONDS = 0.13  # in which a node goes 63% of its way
_MOST_GLIDING = 2000  # nodes; more take too long to paint, and so jump


@dataclass(frozen=True, eq=False)
class Film:
    """A search with all that is needed to draw it; `places(step)` are its nodes' positions."""

    source: Source
    grouping: Grouping
    edges: Edges
    edge_count: int
    spring: np.ndarray | None
    places: Callable[[int], np.ndarray]

    @classmethod
    def of(cls, source: Source, **options: bool | None) -> Film:
        grouping = follow_search(source.network, **options)  # type: ignore[arg-type]
        gathering = Gathering.of(source.network, grouping.partition.labels)
        places = cache(lambda step: gathering.positions(grouping.snapshots[step].colours))
        edges = drawn_edges(source.network, grouping.partition.directed)
        return cls(source, grouping, *edges, gathering.spring, places)

    @property
    def last(self) -> int:
        return len(self.grouping.snapshots) - 1


class Playback(param.Parameterized):
    """Moves on only while its tab is in front, and no faster than the browser paints."""

    shot = param.Parameter(doc="The film and the step that are shown, or None.")
    playing = param.Boolean()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._tab, self._due = session, session.building, 0.0
        self.painted: tuple[Film, int] | None = None  # set by the view
        session.frames.tickers.append(self._tick)

    def load(self, film: Film, play: bool) -> None:
        """Play a film from its start, or else show its end."""
        self._due = time.monotonic() + _OPENING_SECONDS
        play = play and film.last > 0
        self.param.update(shot=(film, 0 if play else film.last), playing=play)

    def toggle(self) -> None:
        if self.shot is not None and not self.playing and self.shot[1] == self.shot[0].last:
            self.load(self.shot[0], play=True)
        elif self.shot is not None:
            self.playing = not self.playing

    def go(self, step: int) -> None:
        if self.shot is not None:
            film = self.shot[0]
            self.param.update(shot=(film, min(max(step, 0), film.last)), playing=False)

    def move(self, steps: int) -> None:
        if self.shot is not None:
            self.go(self.shot[1] + steps)

    def _tick(self) -> None:
        if not self.playing or self._tab not in (None, self._session.tab):
            return
        now = time.monotonic()
        if now >= self._due and self.painted == self.shot:
            film, step = self.shot
            self._due = now + _STEP_SECONDS
            self.param.update(shot=(film, step + 1), playing=step + 1 < film.last)
        self._session.frames.wake(max(self._due - now, 0.03))


class Glide:
    """Eases nodes from where they were last drawn towards their places."""

    def __init__(self) -> None:
        self._at: np.ndarray | None = None
        self._when = 0.0
        self.moving = False

    def towards(self, places: np.ndarray) -> np.ndarray:
        now, before = time.monotonic(), self._at
        seconds = min(now - self._when, 0.25) if self.moving else 0.04
        self._at, self._when, self.moving = places, now, False
        if before is not None and len(before) == len(places) <= _MOST_GLIDING:
            left = (before - places) * np.exp(-seconds / _GLIDE_SECONDS)
            if np.abs(left).max() > 0.004:
                self._at, self.moving = places + left, True
        return self._at
