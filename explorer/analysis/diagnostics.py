"""Whether a run can be trusted, in figures and in plain words.

Only the run decides that it has converged. This module explains that decision, with the same
functions and thresholds.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.inference.sampling import convergence
from explorer.inference.sampling.draws import DrawMarginals
from explorer.options import counted

MOVES = ("update", "flip", "swap")
_LISTED = 24
_RARELY, _NEARLY_ALWAYS = 0.15, 0.85  # acceptance rates at which a random walk's step is at fault

_MEANING = {
    "bp": "The beliefs have stopped changing. They approximate the posterior, and can be off "
    "where two parents nearly always act together.",
    "vi": "The ELBO has levelled off. Each weight has its own Gaussian, so weights that trade off "
    "against each other can look surer than they are.",
    "bohning": "The ELBO has levelled off. It rests on a quadratic approximation, with a separate "
    "Gaussian for each weight.",
    "map": "This is the single likeliest network. It says nothing of how sure each edge is.",
    "mcmc": "The four chains agree with each other and have enough independent draws. "
    "This is the exact posterior, given the learned settings.",
}


class Criterion(NamedTuple):
    """A figure, and the limit that it must stay within."""

    name: str
    value: float
    limit: float
    at_most: bool

    @property
    def passed(self) -> bool:
        return self.value <= self.limit if self.at_most else self.value >= self.limit


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """What `diagnose` found.

    Attributes
    ----------
    state
        "converged", "running" or "not converged".
    advice
        What that means, and what to do about it.
    criteria
        The figures behind the state.
    worst_edges
        Under MCMC, the edges that mix worst, with `source`, `target`, `probability`, `rhat`,
        `ess` and `passed`. Otherwise the least certain, with `probability` and `weight`; of a
        point estimate, the weakest. The index holds each pair's node indices.
    """

    state: str
    advice: str
    criteria: tuple[Criterion, ...]
    worst_edges: pd.DataFrame

    def table(self) -> pd.DataFrame:
        """The criteria, with the columns `name`, `value`, `limit` and `passed`."""
        rows = [(c.name, c.value, c.limit, c.passed) for c in self.criteria]
        return pd.DataFrame(rows, columns=["name", "value", "limit", "passed"])

    def __str__(self) -> str:
        return f"{self.state.capitalize()}. {self.advice}"


def state_of(posterior: Posterior) -> str:
    """The run's own word: "converged", "running" or "not converged"."""
    if posterior.converged:
        return "converged"
    return "not converged" if posterior.progress.done else "running"


def objection_of(posterior: Posterior) -> str:
    """What failed in an MCMC run that did not converge, as its status gives it."""
    return posterior.status.rpartition(", ")[2]


def diagnose(posterior: Posterior) -> Diagnosis:
    """Judge a result, or a snapshot of a run, of any method."""
    if isinstance(draws := posterior.marginals, DrawMarginals):
        criteria, worst = _mixing(posterior, draws)
    else:
        criteria, worst = _settling(posterior), _least_certain(posterior)
    return Diagnosis(state_of(posterior), _advice(posterior, criteria), criteria, worst)


def acceptance_rates(posterior: Posterior) -> pd.DataFrame:
    """The columns `move`, `tried`, `accepted` and `rate`, for the moves that the chains tried.

    An update proposes a new strength for one pair, a flip makes or removes an edge, and a swap
    exchanges the strengths of two possible parents of one event.
    """
    tried, accepted = _draws_of(posterior).moves[: len(MOVES)].T
    table = pd.DataFrame({"move": MOVES, "tried": tried, "accepted": accepted})[tried > 0]
    return table.assign(rate=table.accepted / table.tried).reset_index(drop=True)


def weight_trace(posterior: Posterior, source: int, target: int) -> np.ndarray | None:
    """A pair's weight as [chain, draw], zero where the edge is absent; None if none were kept."""
    pair = int(posterior.problem.data.find(np.array([source]), np.array([target]))[0])
    trace = None if pair < 0 else _draws_of(posterior).trace(pair)
    return None if trace is None else posterior.problem.units.weight(trace.astype(np.float64))


def pair_table(
    posterior: Posterior, source: np.ndarray, target: np.ndarray, **columns: np.ndarray
) -> pd.DataFrame:
    """Pairs by name, with these columns. The index holds their node indices."""
    names = pd.array(posterior.nodes, dtype="str")
    index = pd.MultiIndex.from_arrays([source, target], names=["i", "j"])
    return pd.DataFrame({"source": names[source], "target": names[target], **columns}, index)


def _draws_of(posterior: Posterior) -> DrawMarginals:
    if not isinstance(posterior.marginals, DrawMarginals):
        raise InputError("This result has no draws: only mcmc makes them, once it is sampling.")
    return posterior.marginals


def _mixing(
    posterior: Posterior, draws: DrawMarginals
) -> tuple[tuple[Criterion, ...], pd.DataFrame]:
    suspects = convergence.find_suspects(draws.draws, draws.exists[draws.tracked])
    whole_rhat, whole_ess = convergence.rhat_and_ess(draws.log_posterior[:, :, None])
    gap = np.ptp(np.count_nonzero(draws.draws, axis=1), axis=0) / draws.draws.shape[1]
    rhat, ess = np.r_[whole_rhat, suspects.rhat], np.r_[whole_ess, suspects.ess]
    criteria = [
        Criterion("worst R-hat", np.fmax.reduce(rhat), convergence.MOST_RHAT, True),
        Criterion("least ESS", np.fmin.reduce(ess), convergence.LEAST_ESS, False),
        Criterion("median ESS", suspects.median_ess, convergence.LEAST_MEDIAN_ESS, False),
    ]
    if posterior.problem.prior.has_spike:
        widest = gap.max(initial=0.0)
        criteria.append(
            Criterion("gap between chains", widest, convergence.MOST_DISAGREEMENT, True)
        )

    pairs, data = draws.tracked[suspects.columns], posterior.problem.data
    failed = (suspects.rhat > convergence.MOST_RHAT) | (suspects.ess < convergence.LEAST_ESS)
    failed |= gap[suspects.columns] > convergence.MOST_DISAGREEMENT
    worst = pair_table(
        posterior,
        data.source[pairs],
        data.target[pairs],
        probability=posterior.candidates.probability[pairs],
        rhat=suspects.rhat,
        ess=suspects.ess,
        passed=~failed,
    )
    known = tuple(criterion for criterion in criteria if not np.isnan(criterion.value))
    return known, worst.sort_values("passed", kind="stable")


def _settling(posterior: Posterior) -> tuple[Criterion, ...]:
    change = posterior.progress.metrics.get("change")
    tolerance = getattr(posterior.settings.method, "tolerance", None)
    if change is None or tolerance is None or not np.isfinite(change):
        return ()
    return (Criterion("largest change", change, tolerance, True),)


def _least_certain(posterior: Posterior) -> pd.DataFrame:
    columns, data = posterior.candidates, posterior.problem.data
    if posterior.is_point:
        pairs = np.flatnonzero(columns.weight > 0)
        sureness = columns.weight[pairs]
    else:
        pairs = np.flatnonzero(np.abs(columns.probability - 0.5) < 0.499)
        sureness = np.abs(columns.probability[pairs] - 0.5)
    pairs = pairs[np.argsort(sureness, kind="stable")[:_LISTED]]
    probability = columns.probability[pairs] * (np.nan if posterior.is_point else 1)
    ends = data.source[pairs], data.target[pairs]
    return pair_table(posterior, *ends, probability=probability, weight=columns.weight[pairs])


def _advice(posterior: Posterior, criteria: tuple[Criterion, ...]) -> str:
    method, progress = posterior.settings.method, posterior.progress
    if progress.converged:
        return _MEANING.get(method.key, "The answer has stopped changing.")
    if method.key != "mcmc":
        if not progress.done:
            return "The answer is still changing from sweep to sweep. Do not rely on it yet."
        settled = criteria and all(criterion.passed for criterion in criteria)
        what = "learned settings were" if settled else "answer was"
        return (
            f"The {what} still changing after {counted(progress.sweep, 'sweep')}, so do not "
            "rely on the result. Allow more sweeps (method.sweeps)."
        )
    if progress.status.startswith(("preparing", "warming", "not started")):
        return "The chains are still finding the posterior. These first draws will be discarded."
    failed = {criterion.name for criterion in criteria if not criterion.passed}
    if failed & {"worst R-hat", "gap between chains"}:
        trouble = "The chains disagree with each other"
    elif failed:
        trouble = "The chains have too few independent draws"
    elif progress.done:
        trouble = f"The run's check failed ({objection_of(posterior)})"
    else:
        return "Nothing looks wrong so far, but the run has not yet passed its own check."
    if not progress.done:
        return f"{trouble} so far. Do not rely on the answer yet."
    return f"{trouble}, so do not rely on the answer. {_remedy(posterior)}"


def _remedy(posterior: Posterior) -> str:
    rate = posterior.progress.metrics.get("acceptance", 0.5)
    method = posterior.settings.method
    walks = method.proposal == "random-walk" or not posterior.model.hazards_add
    if walks and method.step is not None and not _RARELY < rate < _NEARLY_ALWAYS:
        size = "large" if rate <= _RARELY else "small"
        return f"{rate:.0%} of steps are accepted: the step size is too {size}. Set it to auto."
    if walks and posterior.model.hazards_add:
        return "Allow more sweeps (method.sweeps), or use the auto proposal."
    return "Allow more sweeps (method.sweeps)."
