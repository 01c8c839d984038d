"""Simulate cascades under any model with a delay kernel."""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np

from explorer.data import limits
from explorer.data.cascades import Cascades
from explorer.models.delays import NEXT_STEP, Delays, inverse
from explorer.numerics.jit import kernel

MOST_EVENTS = limits.EVENTS.most


class OutEdges(NamedTuple):
    start: np.ndarray  # source i has the edges start[i]:start[i + 1]
    target: np.ndarray
    strength: np.ndarray


def collect(starts: Cascades, sizes: np.ndarray, node: np.ndarray, elapsed: np.ndarray) -> Cascades:
    """A simulator's output as cascades, with the names, first times and ends of `starts`."""
    limits.EVENTS.check(len(node), "The simulation")
    time = elapsed + np.repeat(starts.time[starts.start[:-1]], sizes)
    start = np.concatenate([[0], np.cumsum(sizes)])
    return Cascades(starts.nodes, starts.names, start, node.astype(np.int32), time, starts.ends)


@kernel
def spread(
    edges: OutEdges,
    delays: Delays,
    background: np.ndarray,
    source_start: np.ndarray,
    sources: np.ndarray,
    watched: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cascade's size, and its events' nodes and times in order.

    An edge fires when its integrated hazard θ·K reaches an exponential draw, and a node activates
    at the earliest firing: Dijkstra's algorithm. On a grid, times are counted in whole steps.
    """
    unit = delays.step if delays.step else 1.0
    spontaneous: Any = np.flatnonzero(background)
    active = np.full(len(background), -1)
    sizes = np.zeros(len(watched), np.int64)
    nodes, times = [0] * 0, [0.0] * 0
    for cascade in range(len(watched)):
        end = watched[cascade] / unit + (1e-3 if delays.step else 0.0)
        queue: list[Any] = [(0.0, 0)] * 0
        for k in range(source_start[cascade], source_start[cascade + 1]):
            heapq.heappush(queue, (0.0, np.int64(sources[k])))
        for node in spontaneous:
            wait = rng.standard_exponential() / background[node]
            time = np.ceil(wait) if delays.step else wait
            if time <= end:
                heapq.heappush(queue, (time, node))
        latest = 0.0
        while queue:
            now, node = heapq.heappop(queue)
            if delays.shape == NEXT_STEP and end == math.inf and now > latest + 1:
                break  # with no stated end, a step without an activation ends the cascade
            if active[node] == cascade:
                continue
            active[node], latest = cascade, now
            nodes.append(node)
            times.append(now * unit)
            sizes[cascade] += 1
            for edge in range(edges.start[node], edges.start[node + 1]):
                if active[edges.target[edge]] != cascade:
                    level = rng.standard_exponential() / edges.strength[edge]
                    wait = inverse(delays, level) / unit
                    time = now + (np.ceil(wait) if delays.step else wait)
                    if time <= end and time < math.inf:
                        heapq.heappush(queue, (time, np.int64(edges.target[edge])))
        if len(nodes) > MOST_EVENTS:
            break
    return sizes, np.array(nodes), np.array(times)
