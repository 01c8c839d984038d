"""The one stepping loop behind the app, the command line and the API."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from explorer.data.cascades import Cascades
from explorer.inference.method import Fit, Progress
from explorer.inference.posterior import Posterior
from explorer.inference.problem import Problem
from explorer.inference.propagation.bp import BeliefFit, BeliefPropagation
from explorer.inference.settings import Settings
from explorer.numerics.stopwatch import working_seconds
from explorer.options import counted


class Run:
    """A fit that its caller steps. How the sweeps are batched never changes the result.

    Parameters
    ----------
    seen
        Use only this many cascades, from the first; with 0 the posterior is the prior.
    warm
        An earlier run whose learned values and beliefs are the starting point.

    Examples
    --------
    >>> run = Run(cascades, Settings.from_options({"method": "mcmc"}))
    >>> for progress in run:
    ...     print(progress.status)
    >>> run.posterior().edges()
    """

    def __init__(
        self,
        cascades: Cascades,
        settings: Settings | None = None,
        seen: int | None = None,
        warm: Run | None = None,
    ) -> None:
        began = working_seconds()
        self.cascades, self.settings = cascades, settings or Settings.from_options()
        self.seen = len(cascades) if seen is None else min(seen, len(cascades))
        self.history: list[Progress] = []
        self.progress = Progress(0, "not started")
        model, self._model_reason = self.settings.model_for(cascades)
        prior, knowledge = self.settings.prior, self.settings.knowledge
        self._reduced = self.seen, repr(model), knowledge  # all that the reduction depends on
        if warm and warm.cascades is cascades and warm._reduced == self._reduced:
            old = warm._current.problem
            posed = Problem.on(old.cascades, model, prior, old.reduction, old.facts)
        else:
            posed = Problem.pose(cascades, model, prior, self.seen, knowledge)
        posed = self.settings.structured(posed)

        self._guide: BeliefFit | None = None
        self._fit: Fit | None = None
        if (problem := self.settings.method.guide(posed)) is not None:
            self._posed = posed
            self._guide = BeliefFit(problem, BeliefPropagation(), warm._guide if warm else None)
        else:
            self._fit = self.settings.method.start(
                posed, self.settings.seed, None, warm._fit if warm else None
            )
        self.cpu_seconds = working_seconds() - began

    @property
    def _current(self) -> Fit:
        current = self._fit or self._guide
        assert current is not None
        return current

    @property
    def stride(self) -> int:
        """The number of sweeps that is worth making in one call."""
        return self._current.stride

    def advance(self, sweeps: int = 1) -> Progress:
        """Make up to that many sweeps; none once the run is done."""
        if self.progress.done:
            return self.progress
        began = working_seconds()
        progress = self._current.advance(max(sweeps, 1))
        if self._fit is None:
            if progress.done:
                method, seed = self.settings.method, self.settings.seed
                self._fit = method.start(self._posed, seed, self._guide, None)
            status = f"preparing · {counted(progress.sweep, 'sweep')} of belief propagation"
            progress = replace(progress, sweep=0, status=status, metrics={})
            progress = replace(progress, done=False, converged=False)
        else:
            self.history.append(progress)
        self.progress = progress
        self.cpu_seconds += working_seconds() - began
        return progress

    def __iter__(self) -> Iterator[Progress]:
        while not self.progress.done:
            yield self.advance(self.stride)

    def finish(self) -> Posterior:
        """Run to the end."""
        for _ in self:
            pass
        return self.posterior()

    def posterior(self) -> Posterior:
        """A snapshot that later sweeps leave alone."""
        fit = self._current
        return Posterior(
            problem=fit.problem,
            marginals=fit.marginals(),
            settings=self.settings,
            model_reason=self._model_reason,
            progress=self.progress,
            history=tuple(self.history),
            cpu_seconds=self.cpu_seconds,
        )
