"""What the tab knows of the run on screen. It is all too slow for a frame, so it lags a little."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import param

from explorer.analysis.diagnostics import diagnose
from explorer.analysis.mcmc_check import check_against_mcmc, check_obstacle
from explorer.app.jobs import Job
from explorer.app.scene import Scene
from explorer.app.session import Session

_LONGER = 4  # times the sweeps, after an MCMC that did not converge
_MOST_SWEEPS = 1_000_000


def follow(
    session: Session, work: Callable[[Scene], Any], done: Callable[[Scene, Any], object]
) -> None:
    """Do `work` on the latest posterior whenever the last work has ended, outside the frames."""
    busy = missed = False

    def start(scene: Scene) -> None:
        nonlocal busy, missed
        missed = busy
        if not busy:
            busy = True
            session.frames.submit("diagnose", lambda: work(scene), lambda f: finish(scene, f))

    def finish(scene: Scene, future: Future) -> None:
        nonlocal busy
        busy = False
        if missed:
            redraw()
        done(scene, future.result())

    redraw = session.draw(start, every=0.4)


class Findings(param.Parameterized):
    diagnosed = param.Parameter(doc="A recent scene and its `Diagnosis`, or None.")
    check = param.Parameter(doc="The `McmcCheck` of the posterior on screen, or None.")
    checking = param.Parameter(doc="The posterior that is being checked, or None.")

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.job = Job(session, "MCMC: preparing", lane="check")
        follow(
            session,
            lambda scene: diagnose(scene.posterior),
            lambda *found: setattr(self, "diagnosed", found),
        )
        session.param.watch(self._forget, "posterior")
        session.frames.tickers.append(self._notice_the_end)

    def obstacle(self) -> str | None:
        """Why the check cannot start now, if it cannot."""
        session = self._session
        if why := check_obstacle(session.posterior):
            return why
        if session.result is None or not session.frame.request.seen:
            return "The check is ready once the run has ended."
        return None

    def start_check(self) -> None:
        if self.obstacle():
            return
        posterior, sweeps = self._session.result, None
        if self.check is not None and not self.check.exact.converged:
            sweeps = min(_LONGER * self.check.exact.settings.method.sweeps, _MOST_SWEEPS)
        self.job.start(
            lambda report: check_against_mcmc(
                posterior, sweeps=sweeps, seed=posterior.settings.seed, report=report
            ),
            self._keep,
        )
        self.checking = posterior

    def _keep(self, check: Any) -> None:
        self.check = check
        if len(differences := check.differences()):
            source, target = differences.index[0]
            self._session.select((int(source), int(target)))

    def _forget(self, _event: object) -> None:
        self.job.cancel()
        self.check = None

    def _notice_the_end(self) -> None:
        if self.checking is not None and not self.job.running:
            self.checking = None
