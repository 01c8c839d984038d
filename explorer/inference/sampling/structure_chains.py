"""What MCMC's chains hold beside their strengths under a structure prior: graphs and groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.inference.problem import Problem
from explorer.inference.propagation.beliefs import BeliefMarginals, solve_unseen
from explorer.inference.propagation.dyad_kernels import groups_only
from explorer.inference.propagation.group_kernels import write_same
from explorer.inference.propagation.structure_learning import calibrated, limited_ratio
from explorer.inference.sampling import structure_sweeps
from explorer.inference.sampling.dyad_moves import Dyads
from explorer.inference.sampling.moves import Chain
from explorer.inference.sampling.structure_sweeps import Labels
from explorer.priors.structure.dyads import mark_pairs
from explorer.priors.structure.graphs import OUT, empty_graph

_MOST_OFFER = 0.95  # a link that the guide is sure of is still offered its end
_STRAY_OFFERS = 2.0  # links offered to each node in a sweep, whatever the guide says


class StructureChains:
    """The strengths, the node effects, and the groups' number and shares stay as learned."""

    def __init__(
        self,
        problem: Problem,
        guide: BeliefMarginals,
        chains: Sequence[Chain],
        rngs: Sequence[np.random.Generator],
    ) -> None:
        assert problem.structure is not None
        self._problem, self._chains, self._rngs = problem, chains, rngs
        self._state = problem.structure
        state, data, nodes = problem.structure, problem.data, len(problem.nodes)
        self._dyads, exists = _lay_out(problem, guide)
        self._edges = float(exists.sum(dtype=np.float64))
        self._variance = float(np.sum(exists * (1 - exists), dtype=np.float64))
        cost = self._group_costs() if len(state.shares) > 1 else np.zeros((0, 0), np.float32)
        self._graphs, self._labels = [], []
        for chain, rng in zip(chains, rngs, strict=True):
            below = state.membership.cumsum(axis=1)[:, :-1]
            self._graphs.append(empty_graph(np.sum(below < rng.random((nodes, 1)), axis=1)))
            on = chain.strength > 0
            structure_sweeps.add_edges(self._graphs[-1], data.source[on], data.target[on])
            by_group = np.zeros((2, *state.membership.shape))
            self._labels.append(Labels(cost, np.log(state.shares), *by_group))
            structure_sweeps.sum_costs(self._graphs[-1], self._labels[-1])
        self._counts = np.zeros((len(chains), nodes, nodes), np.uint32)

    @property
    def retunes(self) -> bool:
        return self._dyads.odds.closure != 0

    def retune(self, gain: float) -> None:
        """Move the intercept, so that the chains hold as many edges as the guide expects.

        Triangles leave the prior's normaliser unknown. The guide's mean field then sets the
        intercept too high for the exact prior, which would be far denser than its `density`.
        """
        edges = np.mean([np.bitwise_count(g.bits[OUT].view(np.uint64)).sum() for g in self._graphs])
        step = np.clip(0.5 * (self._edges - edges) / (self._variance + 10), -0.5, 0.5)
        self._state = replace(self._state, intercept=self._state.intercept + gain * float(step))
        self._dyads = self._dyads._replace(odds=self._state.odds(self._dyads.odds.marks))

    def _group_costs(self) -> np.ndarray:
        """What sharing a group adds to each dyad's log normaliser.

        At the intercept that triangles have lowered it would be too little, and all nodes would
        crowd into one group.
        """
        state, marks = self._state, self._dyads.odds.marks
        cost = np.zeros(marks.shape, np.float32)
        if self.retunes:
            write_same(state.membership, cost, 0, len(cost))
            state = calibrated(state, marks, groups_only(cost), self._problem)
            self._state = replace(self._state, plain_intercept=state.intercept)
        structure_sweeps.write_costs(state.odds(marks), cost)
        return cost

    def sweep(self, index: int, given: tuple, *run: Any) -> None:
        """`given` and `run` are the kernel's arguments before and after those kept here."""
        own = self._chains[index], self._graphs[index], self._labels[index], self._counts[index]
        structure_sweeps.sweeps(*given, self._dyads, *own, *run, self._rngs[index])

    def forget(self) -> None:
        """Leave the sweeps so far out of the averages."""
        self._counts[:] = 0
        for labels in self._labels:
            labels.sums[:] = 0

    def averaged(self, sweeps: int) -> Problem:
        """The problem, with what the chains have found of groups and of pairs in no event."""
        state, draws = self._state, sweeps * len(self._chains)
        state = replace(state, sampled=self._counts.sum(axis=0, dtype=np.float32) / draws)
        if len(state.shares) > 1:
            sums = np.sum([labels.sums for labels in self._labels], axis=0)
            state = replace(state, membership=sums / draws)
        return replace(self._problem, structure=state)


def _lay_out(problem: Problem, guide: BeliefMarginals) -> tuple[Dyads, np.ndarray]:
    """What the chains share, and every pair's probability according to the guide."""
    assert problem.structure is not None
    data, nodes = problem.data, len(problem.nodes)
    candidate = np.full((nodes, nodes), -1, np.int32)
    candidate[data.source, data.target] = np.arange(len(data.source))
    log_ratios = guide.log_ratio, solve_unseen(problem.unseen_terms()).beliefs.log_ratio
    ratio = np.ascontiguousarray(problem.reduction.dense(*map(limited_ratio, log_ratios)))

    chance = problem.density if problem.chances is None else problem.chances
    exists = chance * ratio / (chance * ratio + (1 - chance))
    exists[data.source, data.target] = guide.exists
    offer = np.minimum(exists + exists.T + _STRAY_OFFERS / nodes, _MOST_OFFER)
    hazard = np.cumsum(-np.log1p(-np.triu(offer, 1)), axis=1, dtype=np.float64)
    odds = problem.structure.odds(mark_pairs(problem.facts, nodes))
    return Dyads(odds, candidate, ratio, hazard), exists
