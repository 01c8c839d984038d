"""Refit across the range of one prior parameter."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from explorer.analysis.refits import Report, finish, lacks_evidence, quick_settings, silent
from explorer.analysis.statements import rounded
from explorer.data.cascades import positions
from explorer.errors import InputError
from explorer.inference import Posterior, Run
from explorer.inference.columns import INTERVAL

_POINTS, _COSTLY_POINTS = 13, 9
# Far from a good value, triangles, degrees and groups creep for hundreds of sweeps after the edges
# have settled.
_COSTLY_SWEEPS = 16


def sweepable(posterior: Posterior) -> dict[str, Any]:
    """The declarations of the prior's numerical parameters, by the names that set them."""
    parts = posterior.problem.prior, posterior.settings.structure
    declared = {
        f"{part.section}.{name}": p for part in parts for name, p in part.declared().items()
    }
    return {name: p for name, p in declared.items() if name in posterior.values}


def sweep_values(posterior: Posterior, name: str) -> np.ndarray:
    """Values across a parameter's range, with the one in force. A positive one moves by ratios."""
    declared, units = _declaration(posterior, name), posterior.problem.units
    (low, high), current = declared.softbounds, posterior.values[name]
    in_weight_units = name in ("prior.mean", "prior.sd", "prior.cutoff")
    if in_weight_units:
        low, high = low * units.typical, high * units.typical
    if name == "prior.density":
        low = 0.1 / max(len(posterior.nodes), 10)
    low, high = min(low, current), max(high, current)
    points = _COSTLY_POINTS if lacks_evidence(posterior) else _POINTS
    if name == "prior.mean" and posterior.problem.prior.has_spike and units.bounded:
        values = expit(np.linspace(logit(low), logit(high), points))
    else:
        values = (np.geomspace if low > 0 else np.linspace)(low, high, points)
    if name == "structure.groups":
        values = np.minimum(np.rint(values), len(posterior.nodes))
    values[np.abs(values - current).argmin()] = current
    return np.unique([rounded(round(value, 12)) for value in values])


def sweep_rows(
    posterior: Posterior,
    name: str,
    values: Iterable[float] | None = None,
    edge: tuple[int, int] | None = None,
    report: Report = silent,
) -> Iterator[dict[str, float]]:
    """Yield the rows of `sweep_prior` as they are fitted; `edge` is a pair of node indices."""
    _declaration(posterior, name)
    values = list(sweep_values(posterior, name) if values is None else values)
    settings, run = quick_settings(posterior), None
    if lacks_evidence(posterior):
        settings = settings.changed({"method.sweeps": _COSTLY_SWEEPS})
    for k, value in enumerate(values):
        run = None if settings.all_terms else run  # learned structure would cling to the last fit
        run = Run(
            posterior.problem.cascades, settings.changed({name: as_option(name, value)}), warm=run
        )
        fitted = finish(run, report, k / len(values), f"Fitting at {name} = {value:.3g}…")
        evidence = fitted.log_evidence
        row = {
            "value": float(value),
            "log_evidence": np.nan if evidence is None else evidence,
            "edges": edge_count(fitted),
            "converged": fitted.converged,
        }
        if edge is not None:
            source, target = np.array(edge)[:, None]
            row["probability"] = float(fitted.at(lambda c: c.probability, source, target)[0])
            row["weight"] = float(fitted.at(lambda c: c.weight, source, target)[0])
            row["weight_low"], row["weight_high"] = fitted.quantiles(source, target, INTERVAL)[0]
        yield row


def sweep_prior(
    posterior: Posterior,
    name: str,
    values: Iterable[float] | None = None,
    edge: tuple[object, object] | None = None,
    report: Report = silent,
) -> pd.DataFrame:
    """Fix one prior parameter at each value in turn, and fit the result's data again.

    What the result learned is learned again each time, so the rows' evidence can be compared.
    The fits use belief propagation wherever it applies. Under triangles, degrees or groups there
    is no evidence, and each fit stops after 16 sweeps.

    Parameters
    ----------
    name
        Such as "prior.density".
    values
        By default, about a dozen across the parameter's range.
    edge
        The names of a source and a target.

    Returns
    -------
    One row a value: `value`, `log_evidence`, `edges` (their expected number), `converged`; and
    the edge's `probability`, `weight`, `weight_low` and `weight_high`.
    """
    pair = None
    if edge is not None:
        source, target = positions(map(str, edge), posterior.nodes).tolist()
        if min(source, target) < 0 or source == target:
            raise InputError(f"The edge must be the names of two of the nodes, not {edge!r}.")
        pair = source, target
    table = pd.DataFrame(sweep_rows(posterior, name, values, pair, report))
    table.attrs.update(
        setting=name, current=posterior.values[name], edge=edge and tuple(map(str, edge))
    )
    return table


def as_option(name: str, value: float) -> float:
    """A point on a sweep's axis as its parameter takes it."""
    return round(value) if name == "structure.groups" else float(value)


def edge_count(posterior: Posterior) -> float:
    """The expected number of edges, among all pairs."""
    unseen = posterior.problem.reduction.unseen * posterior.rungs.probability
    return float(posterior.candidates.probability.sum() + unseen.sum())


def _declaration(posterior: Posterior, name: str) -> Any:
    declared = sweepable(posterior)
    if name not in declared:
        raise InputError(f"{name!r} cannot be swept. Choose from: {', '.join(declared)}.")
    return declared[name]
