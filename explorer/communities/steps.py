"""Pace the path of a search so that it can be watched."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

_WANTED_STEPS = 30
_MOST_STEPS = 40


def paced(path: list[np.ndarray]) -> Iterator[tuple[np.ndarray, str]]:
    """Labellings with lasting group numbers, each with a phrase for what changed.

    A long path is thinned, most of all towards its end. A short one has its larger changes shown
    a few nodes at a time.
    """
    if len(path) > _MOST_STEPS:
        kept = np.geomspace(_MOST_STEPS, len(path) - 1 + _MOST_STEPS, _MOST_STEPS) - _MOST_STEPS
        path = [path[k] for k in np.unique(kept.round().astype(int))]
    states = [path[0]]
    for labels in path[1:]:
        states.append(_renumbered(labels, states[-1]))
    changed = [np.flatnonzero(before != after) for before, after in pairwise(states)]
    spare, moves = max(_WANTED_STEPS - len(changed), 0), sum(map(len, changed))

    yield states[0], "All nodes start in one group"
    for (before, after), nodes in zip(pairwise(states), changed, strict=True):
        shown = before
        for batch in np.array_split(nodes, min(1 + spare * len(nodes) // moves, len(nodes))):
            previous, shown = shown, shown.copy()
            shown[batch] = after[batch]
            yield shown, _phrase(before, previous, shown)


def _renumbered(labels: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """Give each group the number that most of its nodes had, or else the lowest free one."""
    width = previous.max() + 1
    cells, overlap = np.unique_counts(labels * width + previous)
    number = np.full(labels.max() + 1, -1)
    taken = np.zeros(width + len(number), bool)
    for group, old in zip(
        *np.divmod(cells[np.argsort(-overlap, kind="stable")], width), strict=True
    ):
        if number[group] < 0 and not taken[old]:
            number[group], taken[old] = old, True
    taken[previous] = True
    number[number < 0] = np.flatnonzero(~taken)[: np.count_nonzero(number < 0)]
    return number[labels]


def _phrase(start: np.ndarray, before: np.ndarray, after: np.ndarray) -> str:
    """What turned `before` into `after`, within a change that began at `start`."""
    moved = after[before != after]
    nodes = "1 node" if len(moved) == 1 else f"{len(moved):,} nodes"
    old, new = len(np.unique(before)), len(np.unique(after))
    all_to_new_group = not np.isin(moved, start).any() and len(np.unique(moved)) == 1
    if new == old:
        return f"Moved {nodes} {'to the new group' if all_to_new_group else 'between groups'}"
    if new < old:
        return f"Merged {old} groups into {new}"
    if all_to_new_group:
        return f"Split {nodes} off into a new group"
    return f"Divided {'1 group' if old == 1 else f'{old} groups'} into {new}"
