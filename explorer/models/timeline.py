"""Cascades on a clock: the grid that times lie on, and how long each cascade was watched."""

from typing import NamedTuple

import numpy as np

from explorer.data.cascades import Cascades

# On a finer grid the rate form is as good as the step form, and cheaper.
MOST_STEPS = 1000


class Timeline(NamedTuple):
    """Events as in `Cascades`, timed from the start of their cascade and indexed by node."""

    start: np.ndarray
    node: np.ndarray
    cascade: np.ndarray
    elapsed: np.ndarray
    watched: np.ndarray  # by cascade
    tie_start: np.ndarray  # the first event of the same cascade at the same time
    node_start: np.ndarray  # node j has the events by_node[node_start[j]:node_start[j + 1]]
    by_node: np.ndarray


def elapsed_times(cascades: Cascades) -> np.ndarray:
    """Each event's time since its cascade began."""
    return cascades.time - np.repeat(cascades.time[cascades.start[:-1]], cascades.sizes)


def gaps(cascades: Cascades) -> np.ndarray:
    """Each event's time since the event before it in its cascade; zero for the first."""
    return np.maximum(np.diff(elapsed_times(cascades), prepend=0.0), 0.0)


def grid_step(cascades: Cascades) -> float:
    """The step of the coarse grid that all delays lie on, or zero if there is none."""
    delays = np.unique(elapsed_times(cascades))[1:]
    if not len(delays):
        return 1.0
    noise = 1e-6 * delays[-1]
    step = float(delays[-1])
    # Euclid's algorithm over all delays at once: a remainder is itself a multiple of the step.
    while delays[-1] / step < 100 * MOST_STEPS:
        remainders = np.abs(delays - step * np.round(delays / step))
        if remainders.max() <= noise:
            on_grid = delays[delays > noise]
            too_fine = np.round(delays[-1] / step) > MOST_STEPS and np.median(on_grid) > 50 * step
            return 0.0 if too_fine else float(f"{step:.12g}")
        step = float(remainders[remainders > noise].min())
        if abs((steps := delays[-1] / step) - np.round(steps)) < 1e-3:  # times were rounded
            step = float(delays[-1] / np.round(steps))
    return 0.0


def typical_delay(cascades: Cascades) -> float:
    """A first guess at the time from parent to child, between its two obvious bounds."""
    since_start, since_last = elapsed_times(cascades), gaps(cascades)
    if not since_last.any():
        return 1.0
    return float(
        np.sqrt(np.median(since_start[since_start > 0]) * np.mean(since_last[since_last > 0]))
    )


def lay_out(cascades: Cascades, step: float) -> Timeline:
    """Index cascades whose ends are known."""
    assert cascades.ends is not None
    elapsed = elapsed_times(cascades)
    watched = cascades.ends - cascades.time[cascades.start[:-1]]
    if step:
        elapsed = np.round(elapsed / step) * step
        watched = np.floor(watched / step + 1e-3) * step
    opens_tie = np.diff(elapsed, prepend=-1.0) != 0
    opens_tie[cascades.start[:-1]] = True
    tie_start = np.maximum.accumulate(np.where(opens_tie, np.arange(len(elapsed)), 0))
    events = np.bincount(cascades.node, minlength=len(cascades.nodes))
    narrow = cascades.node.astype(np.min_scalar_type(len(cascades.nodes)))  # sorts by radix
    return Timeline(
        start=cascades.start,
        node=cascades.node,
        cascade=cascades.cascade,
        elapsed=elapsed,
        watched=watched,
        tie_start=tie_start,
        node_start=np.concatenate([[0], np.cumsum(events)]),
        by_node=np.argsort(narrow, kind="stable"),
    )
