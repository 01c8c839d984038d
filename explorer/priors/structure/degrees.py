"""Degrees: the edge i→j gains a_i + b_j in its log-odds, with every a and b from Normal(0, σ²)."""

import numpy as np
from scipy.special import softmax

from explorer.priors.structure.base import Term, strength

DEGREES = Term(
    key="degrees",
    title="Degrees",
    summary="Some nodes send or receive many more edges than others.",
    strength=strength(
        "Spread of degrees",
        "The sd of what a node adds to the log-odds of its edges; at 0 all nodes are alike.",
        (0, 3),
        least=0,
    ),
    showcase=1.0,
    sd=1.0,
)

_SPREADS = np.linspace(0, 1.75, 100) ** 2


def fit_effects(
    effects: np.ndarray, score: np.ndarray, information: np.ndarray, spread: float | None
) -> tuple[np.ndarray, float]:
    """Newton's step for each node's (a, b), and σ if it is None.

    `score` is [node, 2] and `information` [node, 2, 2]. They make each node's likelihood a
    Gaussian, under which the effects integrate out, and σ is its posterior mean on a grid.
    """
    precision, axes = np.linalg.eigh(information)
    precision = np.maximum(precision, 0.0)
    pull = np.einsum("nab,na->nb", axes, score + np.einsum("nab,nb->na", information, effects))
    if spread is None:
        variance = _SPREADS[:, None] ** 2
        stretch = 1 + variance * precision.ravel()
        logs = 0.5 * np.sum(variance * pull.ravel() ** 2 / stretch - np.log(stretch), axis=1)
        logs += np.log(np.gradient(_SPREADS)) - 0.5 * (_SPREADS / DEGREES.sd) ** 2
        spread = float(np.sum(softmax(logs) * _SPREADS))
    best = np.einsum("nab,nb->na", axes, spread**2 * pull / (1 + spread**2 * precision))
    return best, spread
