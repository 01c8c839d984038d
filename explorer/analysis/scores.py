"""How a posterior fares against a known network: its ranking, probabilities and intervals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import betaincinv

from explorer.data.network import Network
from explorer.errors import InputError
from explorer.inference import Posterior

if TYPE_CHECKING:
    import pandas as pd

LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_MOST_DENSE = 2000  # nodes; beyond, a sample stands for the false pairs that are in no event
_SAMPLE = 20_000


class Scores(NamedTuple):
    """Of the true edges and of the other pairs: probabilities, or a point estimate's weights."""

    true: np.ndarray
    false: np.ndarray
    copies: np.ndarray  # how many pairs each false score stands for


def ranked_scores(posterior: Posterior, truth: Network) -> Scores:
    """The score of every ordered pair."""
    truth, count = truth.on(posterior.nodes), len(posterior.nodes)
    name = "weight" if posterior.is_point else "probability"
    if count <= _MOST_DENSE:
        scores = posterior.layer(name)
        false = ~np.eye(count, dtype=bool)
        false[truth.source, truth.target] = False
        copies = np.broadcast_to(1.0, int(false.sum()))
        return Scores(scores[truth.source, truth.target], scores[false], copies)

    data = posterior.problem.data
    others = np.ones(len(data.source) + 1, bool)
    others[data.find(truth.source, truth.target)] = False
    seen = getattr(posterior.candidates, name)[others[:-1]]
    source, target = np.random.default_rng(0).integers(count, size=(2, _SAMPLE))
    is_true = np.isin(source * count + target, truth.source.astype(np.int64) * count + truth.target)
    kept = (source != target) & ~is_true & (data.find(source, target) < 0)
    pairs = np.r_[truth.source, source[kept]], np.r_[truth.target, target[kept]]
    listed = posterior.at(lambda columns: getattr(columns, name), *pairs)
    true, sampled = np.split(listed, [len(truth.source)])
    share = (count * (count - 1) - len(true) - len(seen)) / max(len(sampled), 1)
    return Scores(true, np.r_[seen, sampled], np.repeat([1.0, share], [len(seen), len(sampled)]))


def precision_recall(posterior: Posterior, truth: Network) -> pd.DataFrame:
    """The columns `score`, `precision` and `recall`, cutting at each true edge from the best."""
    import pandas as pd

    score, precision, recall = _curve(ranked_scores(posterior, truth))
    return pd.DataFrame({"score": score, "precision": precision, "recall": recall})


def average_precision(posterior: Posterior, truth: Network) -> float:
    """The mean of the precision at each true edge; NaN if there is none."""
    _, precision, _ = _curve(ranked_scores(posterior, truth))
    return float(precision.mean()) if len(precision) else np.nan


def precision_at_count(posterior: Posterior, truth: Network) -> float:
    """The share of true edges among as many of the best-ranked pairs. Ties count pro rata."""
    true, false, copies = ranked_scores(posterior, truth)
    if not len(true):
        return np.nan
    contends = false >= true.min()
    scores = np.r_[true, false[contends]]
    tie = np.unique_inverse(-scores).inverse_indices
    pairs = np.bincount(tie, np.r_[np.ones(len(true)), copies[contends]])
    places = np.clip(len(true) - (np.cumsum(pairs) - pairs), 0, pairs)
    return float(np.mean((places / pairs)[tie[: len(true)]]))


def reliability(posterior: Posterior, truth: Network, bins: int = 10) -> pd.DataFrame:
    """Whether pairs are edges as often as their probability says.

    Returns
    -------
    DataFrame
        A row for each of `bins` equal ranges of probability that holds a pair: the number of
        `pairs`, their mean `probability`, the share `observed` to be edges, and that share's 90%
        interval from `low` to `high`.
    """
    import pandas as pd

    if posterior.is_point:
        raise InputError("A point estimate has no probabilities to check.")
    if bins < 1:
        raise InputError(f"There must be at least 1 bin, not {bins}.")
    true, false, copies = ranked_scores(posterior, truth)
    scores, copies = np.r_[true, false], np.r_[np.ones(len(true)), copies]
    place = np.minimum(scores * bins, bins - 1).astype(np.int64)
    pairs, mass = np.bincount(place, copies, bins), np.bincount(place, copies * scores, bins)
    edges = np.bincount(place[: len(true)], minlength=bins)
    pairs, mass, edges = pairs[pairs > 0], mass[pairs > 0], edges[pairs > 0]
    table = {"pairs": np.rint(pairs).astype(np.int64), "probability": mass / pairs}
    return pd.DataFrame(table | _observed(edges, pairs))


def interval_coverage(
    posterior: Posterior, truth: Network, levels: Sequence[float] = LEVELS
) -> pd.DataFrame:
    """Whether the true edges' weights lie in their central intervals as often as they should.

    Returns
    -------
    DataFrame
        A row for each `level`: the number of `edges`, the share `observed` inside the interval,
        and that share's 90% interval from `low` to `high`.
    """
    import pandas as pd

    truth, level = truth.on(posterior.nodes), np.asarray(levels, float)
    if posterior.is_point:
        raise InputError("A point estimate has no intervals to check.")
    if truth.weight is None or not len(truth.weight):
        raise InputError("The true network has no weights in this model's units.")
    if posterior.problem.units.bounded and truth.weight.max() > 1:
        raise InputError("The true weights go above 1, so they are not this model's chances.")
    if not np.all((level > 0) & (level < 1)):
        raise InputError("Each level must lie between 0 and 1.")
    ends = posterior.quantiles(truth.source, truth.target, np.r_[1 - level, 1 + level] / 2)
    low, high = np.split(ends.T, 2)
    inside = np.sum((low <= truth.weight) & (truth.weight <= high), axis=1)
    edges = np.full(len(level), len(truth.weight))
    return pd.DataFrame({"level": level, "edges": edges} | _observed(inside, edges))


def _curve(scores: Scores) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    true = np.sort(scores.true)
    contends = scores.false >= true.min(initial=np.inf)
    beaten = np.searchsorted(true, scores.false[contends], "right")
    misses = np.cumsum(np.bincount(beaten, scores.copies[contends], len(true) + 1)[:0:-1])
    hits = (len(true) - np.searchsorted(true, true))[::-1]
    return true[::-1], hits / (hits + misses), hits / max(len(true), 1)


def _observed(hits: np.ndarray, trials: np.ndarray) -> dict[str, np.ndarray]:
    """A share, with Clopper and Pearson's interval."""
    misses = trials - hits
    return {
        "observed": hits / trials,
        "low": np.where(hits > 0, betaincinv(np.maximum(hits, 1), misses + 1, 0.05), 0.0),
        "high": np.where(misses > 0, betaincinv(hits + 1, np.maximum(misses, 1), 0.95), 1.0),
    }
