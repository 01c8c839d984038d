"""Fit a result's data again: under other settings, or with some cascades held out."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.data.cascades import Cascades
from explorer.errors import InputError
from explorer.inference import Posterior, Run, Settings

# Called often with the share done and what is being done. It cancels the work by raising.
Report = Callable[[float, str], object]


def silent(share: float, text: str) -> None:
    """The report of a caller that shows no progress."""


def within(report: Report, begin: float, end: float) -> Report:
    """The report for a part of the work, which spans these shares of the whole."""
    return lambda share, text: report(begin + share * (end - begin), text)


def own_settings(posterior: Posterior) -> Settings:
    """The result's settings with its model named, so that a part of the data gets the same."""
    return replace(posterior.settings, model=posterior.model)


def quick_settings(posterior: Posterior) -> Settings:
    """The result's settings under belief propagation, wherever that can stand in."""
    own = own_settings(posterior)
    try:
        quick = own.changed({"method": "bp"})
        quick.model_for(posterior.problem.cascades)
    except InputError:
        return own
    return quick


def lacks_evidence(posterior: Posterior) -> bool:
    """Whether the prior has structure under which the evidence is unknown."""
    structure = posterior.problem.structure
    return structure is not None and not structure.has_evidence


def workable(settings: Settings, options: Mapping[str, Any], cascades: Cascades) -> dict[str, Any]:
    """The options, with another method if the one in these settings cannot work with them."""
    for more in ({}, {"method": "bp"}, {"method": "mcmc"}):
        with suppress(InputError):
            settings.changed({**options, **more}).model_for(cascades)
            return {**options, **more}
    return dict(options)


def finish(run: Run, report: Report, share: float, text: str) -> Posterior:
    """Run to the end, with a chance to cancel after every stride."""
    report(share, text)
    for _ in run:
        report(share, text)
    return run.posterior()


def refit(
    posterior: Posterior, options: Mapping[str, Any], report: Report, share: float, text: str
) -> Posterior:
    """A quick fit of the same data with some options changed."""
    settings = quick_settings(posterior).changed(options)
    return finish(Run(posterior.problem.cascades, settings), report, share, text)


def run_without(cascades: Cascades, held: np.ndarray, settings: Settings) -> Run:
    """A run on all but the cascades with these indices, on the clock and in the units of all."""
    order = np.argsort(np.isin(np.arange(len(cascades)), held), kind="stable")
    return Run(take(cascades, order), settings, seen=len(cascades) - len(held))


def take(cascades: Cascades, order: np.ndarray) -> Cascades:
    """The cascades with these indices, in this order and as often as they are listed."""
    sizes = cascades.sizes[order]
    start = np.concatenate([[0], np.cumsum(sizes)])
    events = np.arange(start[-1]) + np.repeat(cascades.start[order] - start[:-1], sizes)
    return Cascades(
        cascades.nodes,
        tuple(map(cascades.names.__getitem__, order.tolist())),
        start,
        cascades.node[events],
        cascades.time[events],
        None if cascades.ends is None else cascades.ends[order],
    )
