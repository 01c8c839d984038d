"""Whether chains have mixed: rank-normalised R-hat and bulk effective sample size, by arviz-stats.

Those cost about a millisecond a pair, so a cheap screen of all pairs chooses the ones to examine.
"""

from typing import NamedTuple

import numpy as np

MOST_RHAT, LEAST_ESS, LEAST_MEDIAN_ESS = 1.05, 100.0, 400.0
LEAST_PROBABILITY = 0.05  # rarer edges are in too few draws to diagnose; chains must only agree
MOST_DISAGREEMENT = 0.3  # between two chains' probabilities of any edge
_LEAST_DRAWS, _BATCHES, _SUSPECTS, _MEDIAN_SAMPLE = 20, 10, 24, 500


class Suspects(NamedTuple):
    """The tracked candidates that mix worst, the worst first."""

    columns: np.ndarray  # into the draws' last axis
    rhat: np.ndarray
    ess: np.ndarray
    median_ess: float  # over all that were screened, by batch means


def rhat_and_ess(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of draws as [chain, draw, quantity]; NaN for too few draws or a constant quantity."""
    from arviz_stats.base import array_stats

    rhat, ess = np.full((2, draws.shape[2]), np.nan)
    if draws.shape[1] >= _LEAST_DRAWS and (varies := np.ptp(draws, axis=(0, 1)) > 0).any():
        series = np.moveaxis(draws[:, :, varies], 2, 0).astype(np.float64, order="C")
        with np.errstate(divide="ignore", invalid="ignore"):
            rhat[varies], ess[varies] = array_stats.rhat(series), array_stats.ess(series)
    return rhat, ess


def median_ess(draws: np.ndarray) -> float | None:
    """The median bulk ESS of the quantities that vary; if they are many, of an even sample."""
    from arviz_stats.base import array_stats

    if draws.shape[1] < _LEAST_DRAWS:
        return None
    varies = np.flatnonzero(np.ptp(draws, axis=1).min(axis=0) > 0)
    if not len(varies):
        return None
    sample = draws[:, :, varies[:: -(-len(varies) // _MEDIAN_SAMPLE)]]
    series = np.moveaxis(sample, 2, 0).astype(np.float64, order="C")
    return float(np.median(array_stats.ess(series)))


def find_suspects(draws: np.ndarray, probability: np.ndarray) -> Suspects:
    """Examine the pairs whose batch means scatter most, within and between chains."""
    chains, kept, _ = draws.shape
    columns = np.flatnonzero(probability >= LEAST_PROBABILITY)
    if kept < _LEAST_DRAWS or not len(columns):
        return Suspects(np.empty(0, int), np.empty(0), np.empty(0), np.nan)
    length = kept // _BATCHES
    means, squares = np.empty((2, chains, _BATCHES, len(columns)))
    for chain, batch in np.ndindex(chains, _BATCHES):
        part = draws[chain, batch * length : (batch + 1) * length][:, columns].astype(np.float64)
        means[chain, batch], squares[chain, batch] = part.mean(axis=0), part.var(axis=0)
    between = means.var(axis=(0, 1), ddof=1)
    ess = (
        chains
        * _BATCHES
        * (squares.mean(axis=(0, 1)) + between + 1e-300)
        / (between + 1e-300 / length)
    )
    worst = columns[np.argsort(ess, kind="stable")[:_SUSPECTS]]
    rhat, bulk = rhat_and_ess(draws[:, :, worst])
    order = np.argsort(bulk, kind="stable")
    return Suspects(worst[order], rhat[order], bulk[order], float(np.median(ess)))


def objection(
    draws: np.ndarray, probability: np.ndarray, log_posterior: np.ndarray, disagreement: float
) -> str | None:
    """The first diagnostic that fails, in a few words; None if all pass."""
    if draws.shape[1] < _LEAST_DRAWS:
        return "too few draws"
    if disagreement > MOST_DISAGREEMENT:
        return f"chains differ by {disagreement:.2f} on an edge"
    suspects = find_suspects(draws, probability)
    rhat, ess = rhat_and_ess(log_posterior[:, :, None])
    if (worst := np.nanmax([1.0, *rhat, *suspects.rhat])) > MOST_RHAT:
        return f"R-hat {worst:.2f}"
    if (least := np.nanmin([np.inf, *ess, *suspects.ess])) < LEAST_ESS:
        return f"least ESS {least:.0f}"
    if suspects.median_ess < LEAST_MEDIAN_ESS:
        return f"median ESS {suspects.median_ess:.0f}"
    return None
