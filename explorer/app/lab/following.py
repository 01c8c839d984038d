"""Background work that is done again whenever what it depends on changes."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from explorer.app.jobs import Job
from explorer.app.session import Session
from explorer.app.style import stack
from explorer.errors import InputError
from explorer.inference import Posterior


def of_result(session: Session) -> tuple[Posterior] | None:
    """The inputs of a `Follower` whose work takes the result alone."""
    return None if (result := settled(session)) is None else (result,)


def settled(session: Session) -> Posterior | None:
    """The result; or, while the run is paused, the posterior on screen."""
    return session.result or (None if session.player.playing else session.posterior)


class Follower(param.Parameterized):
    """Keeps `outcome` up to date: it is `work(*inputs(), report)`, computed off the event loop.

    Parameters
    ----------
    inputs
        Returns the arguments of the work, or None while there are none. It is asked in every tick.
    wanted
        Whether the outcome would be seen, once the tab that is being built is in front.
    every
        The least time between two starts, in seconds.
    """

    outcome = param.Parameter(doc="Of the latest work that ended well; None after a failure.")
    state = param.Selector(objects=["waiting", "working", "done", "failed", "cancelled"])
    problem = param.String(doc="Why the work failed.")

    def __init__(
        self,
        session: Session,
        work: Callable[..., Any],
        inputs: Callable[[], tuple | None],
        wanted: Callable[[], bool] = lambda: True,
        lane: str = "lab",
        every: float = 0.0,
    ) -> None:
        super().__init__()
        self.job, tab = Job(session, lane=lane), session.building
        self._session, self._work, self._inputs = session, work, inputs
        self._wanted = lambda: session.tab == tab and wanted()
        self._asked: tuple | None = None
        self._every, self._due = every, 0.0
        session.frames.tickers.append(self._follow)
        session.param.watch(self._forget, "dataset")

    def again(self) -> None:
        """Start cancelled work afresh."""
        if self.state == "cancelled":
            self._asked = None
            self._session.frames.wake()

    def _forget(self, _event: object) -> None:
        """An outcome may stand in while its successor is made, but never for other data."""
        self._asked = None
        self.job.cancel()
        self.param.update(outcome=None, state="waiting")

    def _follow(self) -> None:
        if self.state == "working" and not self.job.running:
            self.param.update(outcome=None, state="cancelled")
        inputs = self._session.frame and self._inputs()
        if inputs == self._asked or time.monotonic() < self._due:
            return
        if inputs is None or not self._wanted():
            if self._asked is not None:
                self._asked, self.state = None, "waiting"
                self.job.cancel()
            return
        self._asked, self.state, self._due = inputs, "working", time.monotonic() + self._every
        self.job.start(
            lambda report: self._work(*inputs, report),
            lambda outcome: self.param.update(outcome=outcome, state="done"),
            self._fail,
        )

    def _fail(self, error: Exception) -> None:
        known = isinstance(error, InputError)
        if not known:
            self._session.frames.report(error)
        problem = str(error) if known else "This could not be worked out."
        self.param.update(outcome=None, state="failed", problem=problem)

    @property
    def remark(self) -> str:
        """What to say where the outcome is missing or stale."""
        remarks = {"waiting": "Waiting for the fit to end…", "working": "Working…", "done": ""}
        return (remarks | {"failed": self.problem, "cancelled": "Cancelled."})[self.state]


class Activity:
    """One place of fixed size for a tab's progress bars, and for resuming what was cancelled."""

    def __init__(self) -> None:
        self._followers: list[Follower] = []
        self._resume = pmui.Button(
            label="Resume",
            icon="play_arrow",
            variant="text",
            size="small",
            visible=False,
            align="end",
        )
        self._resume.on_click(self._again)
        self.view: pn.Column = stack(
            self._resume,
            gap=20,
            sizing_mode="fixed",
            width=250,
            height=38,
            styles={"overflow": "hidden"},
        )

    def add(self, follower: Follower) -> Follower:
        self._followers.append(follower)
        self.view.insert(len(self.view) - 1, follower.job.view)
        follower.param.watch(self._offer, "state")
        return follower

    def _again(self, _event: object) -> None:
        for follower in self._followers:
            follower.again()

    def _offer(self, _event: object) -> None:
        self._resume.visible = any(follower.state == "cancelled" for follower in self._followers)
