"""Check a variational result against MCMC on the very same problem."""

from __future__ import annotations

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from explorer.analysis.diagnostics import objection_of, pair_table
from explorer.analysis.refits import Report, own_settings, silent
from explorer.errors import InputError
from explorer.inference import Posterior, Settings
from explorer.inference.method import Fit, Progress
from explorer.inference.propagation.beliefs import BeliefMarginals
from explorer.inference.propagation.bp import BeliefFit, BeliefPropagation
from explorer.inference.sampling.draws import CHAINS, DrawMarginals
from explorer.inference.sampling.mcmc import Sampler
from explorer.numerics.stopwatch import working_seconds
from explorer.options import Options, counted

Part = TypeVar("Part", bound=Options)

QUANTITIES = {"probability": "probability", "weight": "weight", "weight_sd": "sd"}
_FALSE_ALARM = 0.01  # the chance that an exact result has any edge listed
_BATCHES = 10  # of each chain
_LEAST_DRAWS = 400  # in which an edge exists, for its weight to be compared
_BLOCK = 2000  # pairs whose draws are held as float64
_LARGE = {"probability": 0.1, "weight": 0.5, "weight_sd": 0.25}  # the last two in MCMC's sds


@dataclass(frozen=True, eq=False)
class McmcCheck:
    """A variational result beside the `exact` one, which holds MCMC's draws."""

    approximate: Posterior
    exact: Posterior
    _table: pd.DataFrame

    def table(self) -> pd.DataFrame:
        """Every pair whose draws were kept, the largest disagreement first.

        `probability`, `weight` and `weight_sd` each come with `_mcmc` and `_error`, the Monte
        Carlo standard error; NaN where the edge was drawn too seldom. `differs` names the quantity
        that is furthest off, of those beyond that error, and `large` says whether it matters.
        """
        return self._table.copy()

    def differences(self) -> pd.DataFrame:
        """The rows of `table` that differ beyond Monte Carlo error."""
        return self._table[self._table.differs != ""]

    @property
    def state(self) -> str:
        """One of "agrees", "close", "differs" and, if MCMC did not converge, "inconclusive"."""
        if not self.exact.converged:
            return "inconclusive"
        differences = self.differences()
        return "differs" if differences.large.any() else "close" if len(differences) else "agrees"

    @property
    def verdict(self) -> str:
        """The outcome in plain words."""
        differences, pairs = self.differences(), counted(len(self._table), "pair")
        if self.state == "inconclusive":
            return (
                f"MCMC did not converge ({objection_of(self.exact)}), so this check "
                "proves nothing: a difference may be the sampler's fault."
            )
        if self.state == "agrees":
            return f"MCMC agrees on all {pairs}, within Monte Carlo error."
        found = f"MCMC differs beyond Monte Carlo error on {len(differences):,} of {pairs}"
        if self.state == "close":
            return f"{found}, but only slightly."
        widely = "" if differences.large.all() else f", widely on {differences.large.sum():,}"
        return f"{found}{widely}. Trust MCMC for those."

    def __repr__(self) -> str:
        return f"<{self.verdict}>"


def check_obstacle(posterior: Posterior) -> str | None:
    """Why this result cannot be checked against MCMC, if it cannot."""
    if posterior.settings.method.key == "mcmc":
        return "This result is from MCMC already."
    if posterior.is_point:
        return "A mode is not meant to match the posterior's means, so MCMC cannot check it."
    return None


def check_against_mcmc(
    posterior: Posterior, *, sweeps: int | None = None, seed: int = 0, report: Report = silent
) -> McmcCheck:
    """Sample the exact posterior at the values that a variational fit learned, and compare.

    Parameters
    ----------
    sweeps
        Each chain's budget, if not MCMC's usual one.
    report
        Called often with the share done and a phrase; it cancels the work by raising.
    """
    if why := check_obstacle(posterior):
        raise InputError(why)
    options = {"method": "mcmc", "method.min_sweeps": 1000, "seed": seed}
    options |= {} if sweeps is None else {"method.sweeps": sweeps}
    exact = _sample(posterior, own_settings(posterior).changed(options), report)
    report(1.0, "Comparing…")
    return McmcCheck(posterior, exact, _compare(posterior, exact))


def _sample(posterior: Posterior, settings: Settings, report: Report) -> Posterior:
    """A run of its own would learn the values again, and perhaps end at others."""
    began, problem = working_seconds(), posterior.problem
    model, prior = _fixed(problem.model, posterior), _fixed(problem.prior, posterior)
    problem = replace(problem, model=model, prior=prior)
    method = settings.method
    report(0.0, "MCMC: preparing")
    if isinstance(posterior.marginals, BeliefMarginals):
        sampler: Fit = Sampler(problem, method, settings.seed, posterior.marginals)
    else:
        guide = None
        if (first := method.guide(problem)) is not None:
            guide = BeliefFit(first, BeliefPropagation())
            while not guide.advance(1).done:
                report(0.0, "MCMC: preparing")
        sampler = method.start(problem, settings.seed, guide, None)
    history: list[Progress] = []
    while not (history and history[-1].done):
        history.append(sampler.advance(sampler.stride))
        report(min(history[-1].sweep / method.sweeps, 1) ** 0.5, f"MCMC: {history[-1].status}")
    return replace(
        posterior,
        problem=sampler.problem,
        marginals=sampler.marginals(),
        settings=replace(settings, model=model, prior=prior),
        progress=history[-1],
        history=tuple(history),
        cpu_seconds=working_seconds() - began,
    )


def _fixed(part: Part, posterior: Posterior) -> Part:
    """With nothing left to learn. The values in force are the problem's, such as ε by node."""
    values = {}
    for name, declared in part.declared().items():
        if (full := f"{part.section}.{name}") in posterior.learned:
            values[name] = np.clip(posterior.values[full], *(declared.bounds or (None, None)))
    return part.changed(**values)


def _compare(approximate: Posterior, exact: Posterior) -> pd.DataFrame:
    draws, data = exact.marginals, exact.problem.data
    assert isinstance(draws, DrawMarginals)
    source, target = data.source[draws.tracked], data.target[draws.tracked]
    errors = _standard_errors(exact, draws)
    tests = max(int(np.sum(~np.isnan(errors))), 1)
    limit = stdtrit(CHAINS * _BATCHES - 1, 1 - _FALSE_ALARM / (2 * tests))

    columns: dict[str, np.ndarray] = {}
    sizes, beyond = [], []
    for (name, attribute), error in zip(QUANTITIES.items(), errors, strict=True):
        mine = approximate.at(attrgetter(attribute), source, target)
        theirs = getattr(exact.candidates, attribute)[draws.tracked]
        if name == "probability":
            # Where the chains never changed their mind the batches show no error, yet there is one.
            spread = np.maximum(mine * (1 - mine), theirs * (1 - theirs))
            size = draws.log_posterior.size
            error = np.fmax(error, np.sqrt(np.maximum(spread, 0) / size + 1 / size**2))
        else:
            theirs = np.where(np.isnan(error), np.nan, theirs)
        unit = 1.0 if name == "probability" else exact.candidates.sd[draws.tracked] + 1e-300
        gap = np.nan_to_num(np.abs(mine - theirs))
        sizes.append(gap / (unit * _LARGE[name]))
        beyond.append(gap > limit * error)
        columns |= {name: mine, f"{name}_mcmc": theirs, f"{name}_error": error}

    real = np.where(beyond, sizes, 0.0)
    worst = real.max(axis=0)
    differs = np.where(worst > 0, np.array(list(QUANTITIES))[real.argmax(axis=0)], "")
    table = pair_table(exact, source, target, **columns, differs=differs, large=worst > 1)
    return table.iloc[np.lexsort((-sizes[0], -worst))]


def _standard_errors(exact: Posterior, draws: DrawMarginals) -> np.ndarray:
    """By batch means and the delta method, as [quantity, tracked pair]."""
    length, units = draws.draws.shape[1] // _BATCHES, exact.problem.units
    errors = np.full((len(QUANTITIES), len(draws.tracked)), np.nan)
    for first in range(0, len(draws.tracked) if length else 0, _BLOCK):
        block = slice(first, first + _BLOCK)
        strength = draws.draws[:, : length * _BATCHES, block].astype(np.float64)
        weight = units.weight(strength).reshape(CHAINS * _BATCHES, length, -1)
        exists = weight > 0
        count = np.count_nonzero(exists, axis=(0, 1))
        share = np.where(count >= _LEAST_DRAWS, count / (CHAINS * _BATCHES * length), np.nan)
        offset = exists * (weight - weight.sum(axis=(0, 1)) / np.maximum(count, 1))
        variance = np.sum(offset**2, axis=(0, 1)) / np.maximum(count, 1) + 1e-300
        influences = (
            weight > (exact.candidates.cutoff or 0),
            offset / share,
            (offset**2 - exists * variance) / (2 * share * np.sqrt(variance)),
        )
        for error, influence in zip(errors, influences, strict=True):
            error[block] = influence.mean(axis=1).std(axis=0, ddof=1) / np.sqrt(len(weight))
    return errors
