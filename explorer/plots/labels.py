"""Keeping nodes' names off one another."""

from collections.abc import Sequence

import numpy as np

_LETTER, _LINE = 6.2, 13.0  # in pixels
_PASSES = 2


def label_sides(places: np.ndarray, lift: np.ndarray, words: Sequence[str]) -> np.ndarray:
    """For each name, 1 to put it below its node or −1 above, whichever covers less of the others.

    `places` are the nodes in pixels, with y upwards, and `lift` is how far off each name stands.
    """
    half = _LETTER / 2 * np.array([len(word) for word in words])
    x, y = places.T
    across = np.maximum(half[:, None] + half - np.abs(x[:, None] - x), 0)
    np.fill_diagonal(across, 0)
    sides = np.ones(len(words))
    for i in np.tile(np.arange(len(words)), _PASSES):
        gaps = np.abs((y - sides * lift) - (y[i] + lift[i] * np.array([[-1], [1]])))
        below, above = np.maximum(_LINE - gaps, 0) @ across[i]
        sides[i] = -1 if above < below else 1
    return sides
