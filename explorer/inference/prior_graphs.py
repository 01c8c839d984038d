"""Graphs drawn from a whole prior, at the values that a fit has in force."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.data import limits
from explorer.inference.dyad_kernels import Context
from explorer.inference.posterior import Posterior
from explorer.inference.problem import Problem
from explorer.inference.structure_learning import calibrated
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
    Triangles are closed by moving links, so they leave the number of edges as it was drawn.
    Under a prior with no spike, every pair that is not forbidden is an edge.
    """
    problem = fit.problem if isinstance(fit, Posterior) else fit
    nodes, state = len(problem.nodes), problem.structure
    limits.EDGES.check(problem.density * problem.open_pairs, "A network drawn from this prior")
    if state is None:
        return _independent(problem, rng)
    labels = rng.choice(len(state.shares), nodes, p=state.shares)
    effects = state.values.get("degrees", 0.0) * rng.standard_normal((nodes, 2))
    marks, unused = mark_pairs(problem.facts, nodes), np.zeros((0, 0), np.float32)
    context = Context(unused, unused, (labels[:, None] == labels).astype(np.float32))
    odds = calibrated(replace(state, effects=effects), marks, context, problem).odds(marks)
    graph = graphs.empty_graph(labels)
    links = _draw_dyads(odds._replace(closure=0.0), graph, rng)
    if odds.closure and len(links):
        _move_links(odds, graph, links, min(len(links) * max(nodes, 50), _MOST_MOVES), rng)
    bits = np.unpackbits(graph.bits[graphs.OUT].astype("<i8").view(np.uint8), 1, bitorder="little")
    source, target = np.array(np.nonzero(bits), np.int32)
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
    """Fill an empty graph with independent dyads, and list those that are linked."""
    links = [0] * 0
    for i in range(len(graph.labels)):
        for j in range(i + 1, len(graph.labels)):
            forward, back = graphs.lone_odds(odds, graph, i, j), graphs.lone_odds(odds, graph, j, i)
            _, ij, ji, both = table(odds, forward, back, odds.marks[i, j])
            uniform = rng.random()
            if uniform < ij + both + ji:
                links.extend((i, j))
                if uniform < ij + both:
                    graphs.flip(graph, i, j)
                if uniform >= ij:
                    graphs.flip(graph, j, i)
    return np.array(links).reshape(-1, 2)


@kernel
def _move_links(
    odds: Odds, graph: Graph, links: np.ndarray, moves: int, rng: np.random.Generator
) -> None:
    """Metropolis steps, each of which offers a link's edges to two nodes that have none."""
    nodes = len(graph.labels)
    for _ in range(moves):
        link = int(rng.random() * len(links))
        i, j = links[link, 0], links[link, 1]
        k, m = int(rng.random() * nodes), int(rng.random() * nodes)
        if k == m or graphs.has(graph, k, m) or graphs.has(graph, m, k):
            continue
        forward, back = graphs.has(graph, i, j), graphs.has(graph, j, i)
        edges = (i, j, forward), (j, i, back), (k, m, forward), (m, k, back)
        ratio = 0.0
        for source, target, moved in edges:
            if moved:
                ratio += graphs.toggle(odds, graph, source, target)
                ratio -= 1e300 * graphs.is_certain(odds, source, target)
        if ratio > -700.0 and rng.random() < exp(min(ratio, 0.0)):
            links[link, 0], links[link, 1] = k, m
            continue
        for source, target, moved in edges:
            if moved:
                graphs.flip(graph, source, target)
