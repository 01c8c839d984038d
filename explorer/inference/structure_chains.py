"""What MCMC's chains hold beside their strengths under a structure prior: graphs and groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.inference import structure_sweeps
from explorer.inference.beliefs import BeliefMarginals, solve_unseen
from explorer.inference.dyad_moves import Dyads
from explorer.inference.moves import Chain
from explorer.inference.problem import Problem
from explorer.inference.structure_learning import limited_ratio
from explorer.inference.structure_sweeps import Labels
from explorer.priors.structure.dyads import mark_pairs
from explorer.priors.structure.graphs import empty_graph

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
        state, data, nodes = problem.structure, problem.data, len(problem.nodes)
        self._dyads = _lay_out(problem, guide)
        cost = np.zeros((nodes * (len(state.shares) > 1),) * 2, np.float32)
        structure_sweeps.write_costs(self._dyads.odds, cost)
        self._graphs, self._labels = [], []
        for chain, rng in zip(chains, rngs, strict=True):
            below = state.membership.cumsum(axis=1)[:, :-1]
            graph = empty_graph(np.sum(below < rng.random((nodes, 1)), axis=1))
            labels = Labels(cost, np.log(state.shares), *np.zeros((2, *state.membership.shape)))
            on = chain.strength > 0
            structure_sweeps.begin(graph, labels, data.source[on], data.target[on])
            self._graphs.append(graph)
            self._labels.append(labels)
        self._counts = np.zeros((len(chains), nodes, nodes), np.uint32)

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
        state, draws = self._problem.structure, sweeps * len(self._chains)
        assert state is not None
        state = replace(state, sampled=self._counts.sum(axis=0, dtype=np.float32) / draws)
        if len(state.shares) > 1:
            state = replace(state, membership=sum(labels.sums for labels in self._labels) / draws)
        return replace(self._problem, structure=state)


def _lay_out(problem: Problem, guide: BeliefMarginals) -> Dyads:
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
    return Dyads(problem.structure.odds(mark_pairs(problem.facts, nodes)), candidate, ratio, hazard)
