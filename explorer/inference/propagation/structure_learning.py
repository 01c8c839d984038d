"""A structure prior under belief propagation: learn its values, and give each pair its chance."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from explorer.inference.problem import Problem
from explorer.inference.propagation import dyad_kernels, groups
from explorer.inference.propagation.bp_kernels import Beliefs
from explorer.inference.propagation.dyad_kernels import FEATURES, LEAST_EXCESS, Context, Sums
from explorer.inference.propagation.group_kernels import Evidence, write_same
from explorer.inference.propagation.unseen import exposure_matrix
from explorer.numerics.threads import each_span
from explorer.priors.structure import ALL_TERMS, Structure, Structured
from explorer.priors.structure.degrees import fit_effects
from explorer.priors.structure.dyads import mark_pairs
from explorer.priors.structure.hint import effect_interval
from explorer.priors.structure.triangles import Neighbours, expect_changes

Outcome = TypeVar("Outcome")

LOG_RATIO_LIMIT = 60.0  # L must fit a float32, and a product of two a float64
_TOLERANCE = 0.005  # a change of a strength that no longer matters
_LONGEST_MOVE = 1.5
_MOST_PATHS = 30_000_000  # of two links, followed in one sweep
_SEARCHES = (2, 6, 14)  # the steps at which the number of groups is sought
_GROUP_SWEEPS = 5
_GROUP_STEPS = 25  # after which the groups are held: ill-defined ones would wander for ever
_KEEP = 0.3  # of the last expected triangles, against oscillation


def each_rows(work: Callable[[int, int], Outcome], nodes: int) -> list[Outcome]:
    """Spread a pass over the dyads i < j among threads, by ranges of i."""
    rows = np.arange(nodes + 1)
    return each_span(work, (rows * (2 * nodes - 1 - rows)) // 8)


def calibrated(
    state: Structured, marks: np.ndarray, context: Context, problem: Problem
) -> Structured:
    """At the intercept for which the problem's density is the prior's share of the open pairs."""
    known, wanted = len(problem.facts.known), problem.density * problem.open_pairs
    low, high = -math.inf, math.inf
    for _ in range(60 if wanted else 0):
        odds = state.odds(marks)
        parts = each_rows(partial(dyad_kernels.count_edges, odds, context), len(marks))
        edges, slope = np.sum(parts, axis=0) - [known, 0]
        error = math.log(wanted / max(edges, 1e-300))
        low, high = (state.intercept, high) if error > 0 else (low, state.intercept)
        intercept = state.intercept + np.clip(error * edges / max(slope, 1e-300), -4, 4)
        if not low <= intercept <= high:
            intercept = (low + high) / 2
        state = replace(state, intercept=float(intercept))
        if abs(error) < 0.01:  # the step just taken leaves about its square
            break
    return state


def carried_over(old: Structured, new: Structured) -> Structured:
    """A starting state, moved to what an earlier fit on the same nodes learned."""
    values = new.values | {name: old.values[name] for name in new.learned if name in old.values}
    new = replace(new, values=values, intercept=old.intercept, chance=old.chance)
    if "degrees" in values:
        new = replace(new, effects=old.effects)
    if values.get("groups") == len(old.shares):
        new = replace(new, membership=old.membership, shares=old.shares)
    return new


class StructureLearner:
    """Each sweep calls `observe` with the beliefs about edges, and then `step`."""

    def __init__(self, problem: Problem, tolerance: float) -> None:
        assert problem.structure is not None
        nodes, terms = len(problem.nodes), problem.structure.values
        self._tolerance, self._steps = tolerance, 0
        self._marks = mark_pairs(problem.facts, nodes)
        self._hinted = np.unique(np.sort(problem.facts.hint, axis=1), axis=0)
        used = True, "triangles" in terms, "blocks" in terms
        self._context = Context(*(np.zeros((nodes * on,) * 2, np.float32) for on in used))
        self._rates = np.ones(2)
        self._rng = np.random.default_rng(0)
        self._reduction: object = None
        self._searched = False

    def observe(self, problem: Problem, candidates: Beliefs, rungs: Beliefs) -> Beliefs:
        """Take in every pair's L; return the rungs' beliefs with their pairs' mean probability."""
        reduction, data, ratio = problem.reduction, problem.data, self._context.ratio
        if reduction is not self._reduction:
            self._reduction, self._exposure = reduction, exposure_matrix(reduction)
            self._candidates = data.source, data.target
        given = self._exposure, reduction.exposures.unit, limited_ratio(rungs.log_ratio)
        chance = self._chance(problem)
        edges = each_span(
            partial(dyad_kernels.fill_unseen, *given, chance, ratio),
            np.arange(len(ratio) + 1) * (len(ratio) // 8),
        )
        ratio[self._candidates] = limited_ratio(candidates.log_ratio)
        return rungs._replace(exists=np.sum(edges, axis=0) / np.maximum(reduction.unseen, 1e-9))

    def step(self, problem: Problem) -> Problem:
        """The problem at better values and chances; the same object once they have settled."""
        if not self._steps and problem.chances is not None:
            # A warm start may get only a sweep or two, so it goes straight to learning.
            problem, self._steps = self._step(problem), _SEARCHES[0]
        return self._step(problem)

    def _step(self, problem: Problem) -> Problem:
        """The first step only lays out the context, since the strengths' scores depend on it."""
        old = state = problem.structure
        assert old is not None and state is not None
        has_data = len(problem.data.count) > 0
        if not self._steps:
            self._write_same(state.membership)
            state = calibrated(state, self._marks, self._context, problem)
        sums, dyads = self._tally(state, problem)
        if has_data and self._steps:
            state = self._learn_strengths(state, sums)
            if "degrees" in state.values:
                state = _learn_degrees(state, sums)
        if "triangles" in state.values:
            graph = _neighbours(dyads, len(self._marks), _least_edge(problem))
            keep = _KEEP if self._steps > 1 else 0.0
            expect_changes(graph, float(old.values["triangles"]), self._context.change, keep)
        if "blocks" in state.values and has_data and self._steps < _GROUP_STEPS:
            state = self._learn_groups(state, sums, dyads)
        state = calibrated(state, self._marks, self._context, problem)
        self._steps += 1

        before, chance = self._chance(problem), np.empty(self._marks.shape, np.float32)
        given = state.odds(self._marks), self._context, before, chance
        change = max(each_rows(partial(dyad_kernels.write_chances, *given), len(chance)))
        moved = max(abs(state.values[name] - value) for name, value in old.values.items())
        moved = max(moved, abs(state.intercept - old.intercept))
        unsure = self._steps < 2 or ("blocks" in state.values and has_data and not self._searched)
        if change <= self._tolerance and moved <= _TOLERANCE and not unsure:
            return problem
        return replace(problem, structure=replace(state, chance=chance))

    def log_evidence(self, problem: Problem) -> float:
        """What the dyads add to the candidates' Bethe evidence, which counts their chances."""
        assert problem.structure is not None
        given = problem.structure.odds(self._marks), self._context
        dyads = each_rows(partial(dyad_kernels.log_evidence, *given), len(self._marks))
        chance, ratio = problem.terms.chance, self._context.ratio[self._candidates]
        return float(sum(dyads) - np.log(1 - chance + chance * ratio).sum())

    def _chance(self, problem: Problem) -> np.ndarray:
        assert problem.structure is not None
        if problem.structure.chance is None:
            return np.full(self._marks.shape, problem.density, np.float32)
        return problem.structure.chance

    def _tally(self, state: Structured, problem: Problem) -> tuple[Sums, np.ndarray]:
        odds, nodes = state.odds(self._marks), len(self._marks)
        given = float(np.sum(state.shares**2)), _least_edge(problem), "hint" in state.learned

        def some(first: int, last: int) -> tuple[Sums, np.ndarray]:
            sums = dyad_kernels.new_sums(nodes)
            return sums, dyad_kernels.tally(odds, self._context, sums, *given, first, last)

        sums, dyads = zip(*each_rows(some, nodes), strict=True)
        return Sums(*(np.sum(parts, axis=0) for parts in zip(*sums, strict=True))), np.concatenate(
            dyads
        )

    def _learn_strengths(self, state: Structured, sums: Sums) -> Structured:
        """Newton's step, along the directions that keep the prior's density as it is."""
        names = [name for name in FEATURES if name in state.learned]
        if len(state.shares) == 1 and "blocks" in names:
            names.remove("blocks")
            state = replace(state, values=state.values | {"blocks": 0.0})
        if not names:
            return state
        free = [FEATURES.index(name) for name in names]
        now = np.array([state.values[name] for name in names])
        precision = np.array([ALL_TERMS[name].sd ** -2 for name in names])
        directions = np.eye(len(FEATURES))[free]
        directions[:, 0] = -sums.leverage[free] / max(sums.leverage[0], 1e-300)
        curvature = directions @ sums.information @ directions.T + np.diag(precision)
        step = np.linalg.solve(curvature, directions @ sums.score - precision * now)
        step /= max(1.0, np.abs(step).max() / _LONGEST_MOVE)
        new = np.clip(now + step, *np.array([Structure.param[name].bounds for name in names]).T)
        if "hint" in names:
            given, axes = (state.odds(self._marks), self._context, self._hinted), [0, *free]
            interval = effect_interval(
                state.values["hint"],
                partial(dyad_kernels.weigh_hint, *given),
                sums.score[axes],
                sums.scatter[np.ix_(axes, axes)],
                np.append(0.0, precision),
            )
            state = replace(state, hint_interval=interval)
        return replace(
            state,
            values=state.values | dict(zip(names, new.tolist(), strict=True)),
            intercept=state.intercept + float(directions[:, 0] @ (new - now)),
        )

    def _learn_groups(self, state: Structured, sums: Sums, dyads: np.ndarray) -> Structured:
        contrast = 0.0 if "blocks" in state.learned else sums.links[1] / max(sums.links[0], 1e-300)
        evidence, owner = _link_evidence(dyads, sums.deficit, contrast)
        grouping = groups.Grouping(state.membership, state.shares, self._rates)
        if not self._steps:  # rates that suit the groups, before the groups follow the rates
            grouping = grouping._replace(rates=np.array([0.25, 0.25 + 0.75 * grouping.size]))
        if self._steps in _SEARCHES:
            count = None if "groups" in state.learned else grouping.size
            grouping, self._searched = groups.search(evidence, grouping, count, self._rng), True
        else:
            grouping = groups.settle(evidence, grouping, _GROUP_SWEEPS)
        self._rates = grouping.rates
        self._write_same(grouping.membership)
        self._context.same[owner, evidence.other] = grouping.same
        values = state.values | {"groups": grouping.size}
        return replace(state, values=values, membership=grouping.membership, shares=grouping.shares)

    def _write_same(self, membership: np.ndarray) -> None:
        same = self._context.same
        each_rows(partial(write_same, membership, same), len(same))


def limited_ratio(log_ratio: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(log_ratio, -LOG_RATIO_LIMIT, LOG_RATIO_LIMIT))


def _least_edge(problem: Problem) -> float:
    """The probability below which an edge closes no triangle."""
    return min(max(problem.density, 0.01), 0.1)


def _learn_degrees(state: Structured, sums: Sums) -> Structured:
    # The part of the score that asks for more edges everywhere is the density's business.
    score = sums.node_score - sums.node_edges * (
        sums.score[0] / max(sums.node_edges[:, 0].sum(), 1e-300)
    )
    spread = None if "degrees" in state.learned else state.values["degrees"]
    effects, spread = fit_effects(state.effects, score, sums.node_information, spread)
    move = np.clip(effects - state.effects, -_LONGEST_MOVE, _LONGEST_MOVE)
    return replace(state, effects=state.effects + move, values=state.values | {"degrees": spread})


def _fade(values: np.ndarray, least: float) -> np.ndarray:
    """From 0 at the cut to 1 at twice the cut: a hard cut would keep a run from converging."""
    return np.clip(values / least - 1, 0, 1)


def _both_ends(dyads: np.ndarray, nodes: int) -> tuple[np.ndarray, ...]:
    """Entries for both ends of some dyads, by node: their start, owner, other end and place in
    the list of the dyads' first ends followed by their second."""
    ends = dyads[:, :2].astype(np.int64)
    owner, other = ends.T.ravel(), ends.T[::-1].ravel()
    order = np.argsort(owner * nodes + other)
    return np.searchsorted(owner[order], np.arange(nodes + 1)), owner[order], other[order], order


def _neighbours(dyads: np.ndarray, nodes: int, least: float) -> Neighbours:
    while True:
        dyads = dyads[dyads[:, 2:4].max(axis=1) > least]
        if np.sum(np.bincount(dyads[:, :2].ravel().astype(np.int64)) ** 2) <= _MOST_PATHS:
            break
        least *= 1.5
    start, _, other, order = _both_ends(dyads, nodes)
    edge = dyads[:, 2:4] * _fade(dyads[:, 2:4], least)
    return Neighbours(start, other, np.minimum(np.concatenate([edge, edge[:, ::-1]])[order], 1.0))


def _link_evidence(
    dyads: np.ndarray, deficit: np.ndarray, contrast: float
) -> tuple[Evidence, np.ndarray]:
    """The evidence about groups, and each of its entries' own node."""
    dyads = dyads[dyads[:, 4] > LEAST_EXCESS]
    excess = dyads[:, 4] * _fade(dyads[:, 4], LEAST_EXCESS)
    start, owner, other, order = _both_ends(dyads, len(deficit))
    twin = np.roll(np.argsort(order), len(dyads))[order]
    # Scaled so that without groups the evidence for links balances that against them.
    weight = deficit + 1e-6
    weight *= math.sqrt(2 * excess.sum() / max(weight.sum() ** 2 - np.sum(weight**2), 1e-300))
    return Evidence(start, other, twin, np.tile(excess, 2)[order], weight, float(contrast)), owner
