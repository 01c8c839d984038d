"""Speed up a slow fixed-point iteration x ← x + step(x). Each object proposes a longer move,
and remembers it only if told that it was taken.
"""

import numpy as np

LONGEST_MOVE = 0.7  # of a value on the log scale, unless the plain step is longer
_PATIENCE, _FADE = 45, 0.8


def _faded(gain: float, taken: int) -> float:
    """Where long moves keep wandering, their gain fades until the plain iteration is left."""
    return max(gain * _FADE ** max(taken - _PATIENCE, 0), 1.0)


class Anderson:
    """For a few coupled values: a secant step from the last few moves, which follows a ridge.

    Walker and Ni (2011), "Anderson acceleration for fixed-point iterations".
    """

    _MEMORY, _RIDGE, _MOST_GAIN, _PLAIN_STEPS = 3, 1e-3, 60.0, 2

    def __init__(self) -> None:
        self._past: list[np.ndarray] = []  # rows (x, step)
        self._proposed: list[np.ndarray] = []
        self._taken = 0

    def propose(self, x: np.ndarray, step: np.ndarray) -> np.ndarray:
        now = np.array([x, step])
        self._proposed = [now]
        if self._taken < self._PLAIN_STEPS:
            return step
        points = [*self._past[-self._MEMORY :], now]
        changes = np.diff(points, axis=0)
        changes /= np.linalg.norm(changes[:, 1], axis=1)[:, None, None] + 1e-12
        gram = changes[:, 1] @ changes[:, 1].T + self._RIDGE * np.eye(len(changes))
        move = step - np.linalg.solve(gram, changes[:, 1] @ step) @ changes.sum(axis=1)
        if not move @ step > 0:  # the secants mislead: start afresh
            return step
        self._proposed, size = points, np.abs(step).max()
        longest = min(max(LONGEST_MOVE, size), _faded(self._MOST_GAIN, self._taken) * size)
        return move * min(1.0, longest / np.abs(move).max())

    def take(self) -> None:
        self._past, self._taken = self._proposed, self._taken + 1


class Overrelaxation:
    """For many separate values: one that keeps moving the same way takes ever longer strides."""

    _GROWTH, _MOST_STRIDE = 1.6, 30.0

    def __init__(self, size: int) -> None:
        self._last = self._proposed = np.zeros(size), np.ones(size)
        self._taken = 0

    def propose(self, step: np.ndarray) -> np.ndarray:
        last, stride = self._last
        stride = np.where(step * last > 0, stride * self._GROWTH, stride / 3)
        self._proposed = step, np.clip(stride, 1, _faded(self._MOST_STRIDE, self._taken))
        longest = np.maximum(np.abs(step), LONGEST_MOVE)
        return np.clip(step * self._proposed[1], -longest, longest)

    def take(self) -> None:
        self._last, self._taken = self._proposed, self._taken + 1
