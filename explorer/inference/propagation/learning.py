"""The outer loop: learn the prior's values, the background and the delay scale by EM."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from explorer.inference.problem import Problem
from explorer.inference.propagation.bp_kernels import Beliefs, Tallies
from explorer.models.reduced import STEP
from explorer.models.timeline import typical_delay
from explorer.numerics.acceleration import LONGEST_MOVE, Anderson, Overrelaxation
from explorer.priors.base import EdgeSums

TOLERANCE = 0.002  # a relative change of a learned value that no longer matters
_BACKGROUND_SHAPE = 1.0  # of the Gamma prior that draws each node's ε towards their mean
_SCALE_SD = 1.5  # of the Normal prior on the log scale, around its first guess


def edge_sums(problem: Problem, candidates: Beliefs, unseen: Beliefs) -> EdgeSums:
    """Expectations over all pairs, from those of the candidates and of the rungs."""
    exists = candidates.exists
    if len(problem.facts.known):  # a known edge is not in question
        exists = exists * (problem.terms.chance < 1)
    parts = (exists, candidates), (problem.reduction.unseen * unseen.exists, unseen)
    return EdgeSums(
        pairs=problem.open_pairs,
        edges=sum(edges.sum() for edges, _ in parts),
        strength=sum(_dot(edges, part.strength) for edges, part in parts),
        log_weight=sum(_dot(edges, part.log_weight) for edges, part in parts),
    )


class Learner:
    """Accelerated EM. Plain EM crawls here, since most pairs only repeat the prior back."""

    def __init__(self, problem: Problem) -> None:
        self._first_scale = typical_delay(problem.cascades) if problem.learns_scale else 1.0
        self._shared, self._backgrounds = Anderson(), Overrelaxation(len(problem.nodes))

    def step(
        self, problem: Problem, candidates: Beliefs, unseen: Beliefs, tallies: Tallies
    ) -> Problem:
        """The problem at better values; the same object once they have settled."""
        learned = self._step_shared(problem, candidates, unseen, tallies)
        if problem.learns_background and problem.data.at_risk.any():
            step = np.log(_background(problem, tallies) / problem.background)
            move, events = self._backgrounds.propose(step), tallies.unexplained
            # A rate that explains next to no events hardly matters.
            if learned is not problem or np.max(np.abs(move) * events / (events + 10)) > TOLERANCE:
                self._backgrounds.take()
                learned = replace(learned, background=problem.background * np.exp(move))
        return learned

    def _step_shared(
        self, problem: Problem, candidates: Beliefs, unseen: Beliefs, tallies: Tallies
    ) -> Problem:
        """Move the prior's values and the delay scale together, since they trade off."""
        best, reduction = {}, problem.reduction
        if problem.prior.learned():
            sums = edge_sums(problem, candidates, unseen)
            best = problem.prior.learn(problem.values, sums, problem.units, len(problem.nodes))
        shares = np.array([_is_share(problem, name) for name in best], bool)
        now = _unbound(np.array([problem.values[name] for name in best]), shares)
        step = _unbound(np.array([_within(problem, *item) for item in best.items()]), shares) - now
        if problem.learns_scale:
            now = np.append(now, math.log(reduction.delays.scale))
            step = np.append(step, self._scale_step(problem, candidates, unseen, tallies))
        move = self._shared.propose(now, step) if len(now) else step
        if not np.any(np.abs(move) > TOLERANCE):
            return problem
        self._shared.take()
        moved = (now + move)[: len(best)]
        proposed = zip(best, np.where(shares, expit(moved), np.exp(moved)).tolist(), strict=True)
        values = problem.values | {name: _within(problem, name, x) for name, x in proposed}
        # A new scale costs as much as a sweep, so a small move waits for the other values.
        if problem.learns_scale and abs(move[-1]) > np.abs(move).max() / 5:
            reduction = reduction.rescaled(math.exp(now[-1] + move[-1]))
        return replace(problem, values=values, reduction=reduction)

    def _scale_step(
        self, problem: Problem, candidates: Beliefs, unseen: Beliefs, tallies: Tallies
    ) -> float:
        """Newton's step for the log scale, as if it were known who caused each event."""
        reduction = problem.reduction
        score = (
            tallies.scale_score.sum()
            - _dot(candidates.exists, candidates.strength, reduction.exposure_slope)
            - _dot(unseen.exists, unseen.strength, reduction.unseen_slope)
            - math.log(reduction.delays.scale / self._first_scale) / _SCALE_SD**2
        )
        information = tallies.transmissions.sum() * reduction.delays.shape**2 + _SCALE_SD**-2
        return float(np.clip(score / information, -LONGEST_MOVE, LONGEST_MOVE))


def _background(problem: Problem, tallies: Tallies) -> np.ndarray:
    """Each node's rate of unexplained events, drawn towards the rate of all nodes."""
    data, events = problem.data, tallies.unexplained
    at_risk = data.at_risk
    if data.form == STEP:  # a step in which the node activated was at risk for a part of it
        happened = np.bincount(data.event_target, data.count, len(at_risk))
        at_risk = at_risk + happened - events / 2
    pooled = (events.sum() + 1) / at_risk.sum()
    return (events + _BACKGROUND_SHAPE) / (at_risk + _BACKGROUND_SHAPE / pooled)


def _is_share(problem: Problem, name: str) -> bool:
    """Whether a value lies between 0 and 1, and so moves on the logit scale, not the log."""
    return name == "density" or (name == "mean" and problem.units.bounded)


def _unbound(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.where(shares, logit(values * shares), np.log(values))


def _within(problem: Problem, name: str, value: float) -> float:
    low, high = problem.prior.param[name].bounds
    return min(max(value, low), 0.99 if _is_share(problem, name) else high)


def _dot(*vectors: np.ndarray) -> float:
    """Not through BLAS, whose threads would make the rounding depend on the core count."""
    return float(np.einsum(",".join("i" * len(vectors)), *vectors))
