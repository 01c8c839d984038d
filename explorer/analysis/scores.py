"""How well a posterior ranks the edges of a known network."""

import numpy as np

from explorer.data.network import Network
from explorer.inference import Posterior

_MOST_DENSE = 2000  # nodes; beyond, only the candidates and the true edges are ranked


def ranked_scores(posterior: Posterior, truth: Network) -> tuple[np.ndarray, np.ndarray]:
    """The scores of the true edges and of the other pairs: probabilities, or a point's weights."""
    truth = truth if truth.nodes == posterior.nodes else truth.on(posterior.nodes)
    name = "weight" if posterior.is_point else "probability"
    if len(posterior.nodes) <= _MOST_DENSE:
        scores = posterior.layer(name)
        false = ~np.eye(len(scores), dtype=bool)
        false[truth.source, truth.target] = False
        return scores[truth.source, truth.target], scores[false]
    false = np.ones(len(posterior.problem.data.source) + 1, bool)
    false[posterior.problem.data.find(truth.source, truth.target)] = False
    true = posterior.at(lambda columns: getattr(columns, name), truth.source, truth.target)
    return true, getattr(posterior.candidates, name)[false[:-1]]


def precision_recall(posterior: Posterior, truth: Network) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall when the cut is at each true edge's score, from the highest down."""
    true, false = ranked_scores(posterior, truth)
    true = np.sort(true)
    false = np.sort(false[false >= true.min(initial=np.inf)])
    hits = len(true) - np.searchsorted(true, true)
    misses = len(false) - np.searchsorted(false, true)
    return (hits / (hits + misses))[::-1], (hits / max(len(true), 1))[::-1]


def average_precision(posterior: Posterior, truth: Network) -> float:
    """The mean of the precision at each true edge; NaN if there is none."""
    precision, _ = precision_recall(posterior, truth)
    return float(precision.mean()) if len(precision) else np.nan


def precision_at_count(posterior: Posterior, truth: Network) -> float:
    """The share of true edges among as many of the best-ranked pairs. Ties count pro rata."""
    true, false = ranked_scores(posterior, truth)
    if not len(true):
        return np.nan
    scores = np.concatenate([true, false])
    cut = np.partition(scores, -len(true))[-len(true)]
    places = len(true) - np.sum(scores > cut)
    return float(
        (np.sum(true > cut) + places * np.sum(true == cut) / np.sum(scores == cut)) / len(true)
    )
