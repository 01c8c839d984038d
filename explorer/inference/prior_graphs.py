"""Graphs drawn from a whole prior, at the values that a fit has in force."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.data import limits
from explorer.inference.posterior import Posterior
from explorer.inference.problem import Problem
from explorer.inference.propagation.dyad_kernels import groups_only
from explorer.inference.propagation.structure_learning import calibrated
from explorer.numerics.jit import kernel
from explorer.numerics.lanes import exp
from explorer.priors.structure import graphs
from explorer.priors.structure.dyads import Odds, mark_pairs, table
from explorer.priors.structure.graphs import Graph

_MOST_MOVES = 10_000_000


class DrawnGraph(NamedTuple):
    """Edges sorted by source and then target, and each node's group if the prior has groups."""

    source: np.ndarray
    target: np.ndarray
    groups: np.ndarray | None


def sample_graph(fit: Posterior | Problem, rng: np.random.Generator) -> DrawnGraph:
    """Draw which edges exist from the prior, with its structure and what the user knows.

    The nodes' groups and degree effects are drawn afresh: only the strengths come from the fit.
    Triangles are closed by moving edges, so that their number stays as the density gave it.
    Under a prior with no spike, every pair that is not forbidden is an edge.
    """
    problem = fit.problem if isinstance(fit, Posterior) else fit
    nodes, state = len(problem.nodes), problem.structure
    limits.EDGES.check(problem.density * problem.open_pairs, "A network drawn from this prior")
    if state is None:
        return _independent(problem, rng)
    labels = rng.choice(len(state.shares), nodes, p=state.shares)
    effects = state.values.get("degrees", 0.0) * rng.standard_normal((nodes, 2))
    marks = mark_pairs(problem.facts, nodes)
    context = groups_only((labels[:, None] == labels).astype(np.float32))
    odds = calibrated(replace(state, effects=effects), marks, context, problem).odds(marks)
    graph = graphs.empty_graph(labels)
    edges = _draw_dyads(odds._replace(closure=0.0), graph, rng)
    if odds.closure and len(edges):
        _move_edges(odds, graph, edges, min(len(edges) * max(nodes, 50), _MOST_MOVES), rng)
    source, target = np.array(edges[np.lexsort(edges.T[::-1])].T, np.int32, order="C")
    return DrawnGraph(source, target, labels.astype(np.int32) if "blocks" in state.values else None)


def _independent(problem: Problem, rng: np.random.Generator) -> DrawnGraph:
    nodes, facts = len(problem.nodes), problem.facts
    pairs = nodes * (nodes - 1)
    chosen = rng.choice(pairs, rng.binomial(pairs, problem.density), replace=False, shuffle=False)
    source, other = np.divmod(chosen, max(nodes - 1, 1))
    keys = np.union1d(source * nodes + other + (other >= source), facts.known @ [nodes, 1])
    keys = np.setdiff1d(keys, facts.forbidden @ [nodes, 1], assume_unique=True)
    source, target = np.array(np.divmod(keys, max(nodes, 1)), np.int32)
    return DrawnGraph(source, target, None)


@kernel
def _draw_dyads(odds: Odds, graph: Graph, rng: np.random.Generator) -> np.ndarray:
    """Fill an empty graph with independent dyads, and list its edges."""
    edges = [0] * 0
    for i in range(len(graph.labels)):
        for j in range(i + 1, len(graph.labels)):
            forward, back = graphs.lone_odds(odds, graph, i, j), graphs.lone_odds(odds, graph, j, i)
            _, ij, ji, both = table(odds, forward, back, odds.marks[i, j])
            uniform = rng.random()
            if uniform < ij + both:
                graphs.flip(graph, i, j)
                edges.extend((i, j))
            if ij <= uniform < ij + both + ji:
                graphs.flip(graph, j, i)
                edges.extend((j, i))
    return np.array(edges).reshape(-1, 2)


@kernel
def _move_edges(
    odds: Odds, graph: Graph, edges: np.ndarray, moves: int, rng: np.random.Generator
) -> None:
    """Metropolis steps that move an edge to another pair, every other one with its reverse."""
    nodes = len(graph.labels)
    for move in range(moves):
        edge, both = int(rng.random() * len(edges)), move % 2 == 1
        i, j = edges[edge, 0], edges[edge, 1]
        k, m = int(rng.random() * nodes), int(rng.random() * nodes)
        if k == m or graphs.has(graph, k, m):
            continue
        if both and (graphs.has(graph, m, k) or not graphs.has(graph, j, i)):
            continue
        pairs, ratio = ((i, j, True), (j, i, both), (k, m, True), (m, k, both)), 0.0
        for source, target, moved in pairs:
            if moved:
                ratio += graphs.toggle(odds, graph, source, target)
                ratio -= 1e300 * graphs.is_certain(odds, source, target)
        if ratio > -700.0 and rng.random() < exp(min(ratio, 0.0)):
            for other in range(len(edges) * both):
                if edges[other, 0] == j and edges[other, 1] == i:
                    edges[other, 0], edges[other, 1] = m, k
            edges[edge, 0], edges[edge, 1] = k, m
            continue
        for source, target, moved in pairs:
            if moved:
                graphs.flip(graph, source, target)
