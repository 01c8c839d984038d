"""What a heatmap of a posterior can show."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from explorer.inference.columns import LAYERS as POSTERIOR_LAYERS
from explorer.inference.columns import Layer
from explorer.plots.heatmap import CELLS, Scale, Window

if TYPE_CHECKING:
    from explorer.data import Network
    from explorer.inference import Posterior


LAYERS = {
    **POSTERIOR_LAYERS,
    "error": Layer("Error", "Red: believed but false. Blue: true but missed."),
}
# The other layers' scales follow their values.
_SCALES = {
    "probability": Scale("probability"),
    "uncertainty": Scale("bits", "doubt"),
    "error": Scale("error", "diverging", -1, 1),
}
_DOUBTS = ("sd", "entropy")
_OF_A_POINT = ("weight", "error", "expected_weight")


def available_layers(posterior: Posterior, truth: Network | None = None) -> tuple[str, ...]:
    names = _OF_A_POINT if posterior.is_point else LAYERS
    return tuple(name for name in names if name != "error" or truth is not None)


def layer_values(
    posterior: Posterior,
    name: str,
    order: np.ndarray,
    window: Window | None = None,
    truth: Network | None = None,
    rough: bool = False,
) -> tuple[np.ndarray, Scale]:
    """A layer's values in a window, pooled if it is large, and a scale that suits them.

    `rough` pools by a quicker approximation, for a picture that the next frame replaces.
    """
    window = window or Window(0, len(order), 0, len(order))
    sources, targets = order[window.top : window.bottom], order[window.left : window.right]
    if name == "error" and truth is not None:
        return _error(posterior, truth, sources, targets), _SCALES[name]
    if window.pooled:
        values = posterior.pooled(name, sources, targets, CELLS, rough)
    else:
        values = posterior.layer(name, sources, targets)
    if name in _SCALES:
        return values, _SCALES[name]
    high = round_up(float(np.nan_to_num(values, posinf=0).max(initial=0)))
    return values, Scale(name.replace("_", " "), "doubt" if name in _DOUBTS else "belief", 0, high)


def round_up(value: float) -> float:
    """The next of 1, 2, 4, 6 and 8 times a power of ten, so that a scale seldom changes."""
    if not value > 0:
        return 1.0
    power = 10 ** np.floor(np.log10(value))
    return float(
        f"{power * next(step for step in (1, 2, 4, 6, 8, 10, 20) if power * step >= value):.3g}"
    )


def _error(
    posterior: Posterior, truth: Network, sources: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Probability less truth; where pairs are pooled, the error that is furthest from zero."""
    count = len(posterior.nodes)
    shape = min(len(sources), CELLS), min(len(targets), CELLS)
    row, column = np.full((2, count), -1)
    row[sources] = np.arange(len(sources)) * shape[0] // len(sources)
    column[targets] = np.arange(len(targets)) * shape[1] // len(targets)
    if shape == (len(sources), len(targets)):
        errors = np.nan_to_num(posterior.layer("probability", sources, targets))
        inside = (row[truth.source] >= 0) & (column[truth.target] >= 0)
        errors[row[truth.source[inside]], column[truth.target[inside]]] -= 1
        return errors
    source, target, probability, _ = posterior.strongest(max(20 * count, 2 * len(truth.source)))
    keys = np.r_[
        source.astype(np.int64) * count + target,
        truth.source.astype(np.int64) * count + truth.target,
    ]
    pairs, which = np.unique(keys, return_inverse=True)
    error = np.bincount(which, np.r_[probability, -np.ones(len(truth.source))])
    worst_last = np.argsort(np.abs(error))
    rows, columns = row[pairs[worst_last] // count], column[pairs[worst_last] % count]
    inside = (rows >= 0) & (columns >= 0)
    errors = np.zeros(shape)
    errors[rows[inside], columns[inside]] = error[worst_last][inside]
    return errors
