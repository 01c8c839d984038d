"""The log predictive score of cascades that a fit has not seen."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import ndtr

from explorer.analysis import heldout_kernels
from explorer.analysis.refits import Report, finish, own_settings, run_without, silent, within
from explorer.data.cascades import Cascades
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.inference.columns import Columns
from explorer.models.timeline import lay_out

FEWEST_CASCADES = 5
_FOLDS = 5
_MOST_WORK = 30_000_000  # held-out events × nodes
_MANY_EVENTS = 30_000  # with more, one fit gives a precise enough score
_BLOCK = 1_000_000  # pairs that are held at once
_NEVER_DRAWN = 1e-4  # the probability of an edge that a sampler reports as exactly zero
# Gauss-Hermite nodes on the normal score of a weight's level, in which its quantile is smooth.
_SCORES, _MASSES = hermegauss(5)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The log probability, in nats, of each scored cascade given its sources and the others.

    In continuous time it is a log density. A cascade that was given no chance scores −∞.
    """

    cascades: np.ndarray  # the indices of those that were scored
    scores: np.ndarray
    folds: int

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return standard_error(self.scores)

    def __repr__(self) -> str:
        return (
            f"<{self.mean:.3f} ± {self.error:.3f} nats a cascade, on {len(self.scores):,} held out>"
        )


def standard_error(values: np.ndarray) -> float:
    if not np.isfinite(values).all():
        return np.nan
    return float(values.std(ddof=1) / np.sqrt(len(values)))


def held_out_score(
    posterior: Posterior, seed: int = 0, report: Report = silent, ends: np.ndarray | None = None
) -> HeldOut:
    """Cross-validate a result's settings: all that it learned is learned again in each fold.

    Five folds cover all cascades. Large data get one fold, of as many cascades as is affordable.
    The folds depend on the data and the seed alone, so two results' scores pair up.

    Parameters
    ----------
    ends
        Score each cascade as watched until this time, and not until the model's own end.
    """
    cascades = posterior.problem.cascades
    if len(cascades) < FEWEST_CASCADES:
        raise InputError(f"Holding cascades out takes at least {FEWEST_CASCADES} of them.")
    scored = cascades if ends is None else replace(cascades, ends=ends)
    folds, scores = _folds(cascades, np.random.default_rng(seed)), []
    for k, held in enumerate(folds):
        part = within(report, k / len(folds), (k + 1) / len(folds))
        run = run_without(cascades, held, own_settings(posterior))
        fitted = finish(run, part, 0, f"Fitting without fold {k + 1} of {len(folds)}…")
        scores.append(log_predictive(fitted, scored.select(held), within(part, 0.6, 1)))
    order = np.argsort(np.concatenate(folds))
    return HeldOut(np.concatenate(folds)[order], np.concatenate(scores)[order], len(folds))


def _folds(cascades: Cascades, rng: np.random.Generator) -> list[np.ndarray]:
    folds = np.array_split(rng.permutation(len(cascades)), _FOLDS)
    affordable = _MOST_WORK / len(cascades.nodes)
    if len(cascades.node) > min(affordable, _MANY_EVENTS):
        count = np.searchsorted(np.cumsum(cascades.sizes[folds[0]]), affordable)
        folds = [folds[0][: max(count, FEWEST_CASCADES)]]
    return [np.sort(fold) for fold in folds]


def log_predictive(posterior: Posterior, cascades: Cascades, report: Report = silent) -> np.ndarray:
    """log E[likelihood] of each cascade, over networks whose pairs follow their marginals.

    The cascades are on the posterior's nodes and clock, and know their ends.
    """
    problem = posterior.problem
    delays, nodes = problem.reduction.delays, len(posterior.nodes)
    timeline = lay_out(cascades, delays.step)
    sources, row = np.unique(cascades.node, return_inverse=True)
    rule = cache(lambda columns: _rule(columns, posterior))
    score = heldout_kernels.hazards if problem.model.hazards_add else heldout_kernels.logistic
    total, rng = np.zeros(len(cascades)), np.random.default_rng(0)
    for targets in np.array_split(np.arange(nodes), nodes * len(sources) // _BLOCK + 1):
        report(targets[0] / nodes, "Scoring the held-out cascades…")
        layers = [
            posterior.dense(lambda columns, k=k: rule(columns)[:, k], sources, targets).T  # type: ignore[misc]
            for k in range(1 + len(_SCORES))
        ]
        beliefs = heldout_kernels.Beliefs(np.stack(layers, axis=-1), _MASSES / _MASSES.sum(), row)
        total += score(timeline, delays, problem.background, beliefs, targets, rng)
    return total


def _rule(columns: Columns, posterior: Posterior) -> np.ndarray:
    """Each pair's chance of an edge, and then its strength at each node of the quadrature."""
    exists = columns.exists
    if posterior.is_point:
        strengths = np.tile(columns.units.strength(columns.weight)[:, None], len(_SCORES))
    else:
        exists = np.where((exists == 0) & (columns.chance > 0), _NEVER_DRAWN, exists)
        strengths = columns.marginals.quantiles(columns.terms, columns.everyone, ndtr(_SCORES))
    return np.column_stack([exists, np.nan_to_num(strengths)])
