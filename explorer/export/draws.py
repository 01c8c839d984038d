"""The chains' draws as netCDF, laid out as ArviZ expects."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import numpy as np

from explorer.errors import InputError
from explorer.export.targets import Target, writing

if TYPE_CHECKING:
    from explorer.inference import Posterior


def why_no_draws(posterior: Posterior) -> str | None:
    """Why a result has no draws to write, if it has none."""
    from explorer.inference.sampling.draws import DrawMarginals

    if isinstance(posterior.marginals, DrawMarginals):
        return None
    if posterior.settings.method.key == "mcmc":
        return "The chains have not started yet."
    return f"Only mcmc makes draws, and the method is {posterior.settings.method.key}."


def write_draws(posterior: Posterior, path: Target) -> None:
    """Write MCMC's draws, for `arviz.from_netcdf` or `xarray.open_datatree`.

    The group `posterior` holds `weight` by chain, draw and edge, which is zero in a draw without
    the edge; `sample_stats` holds the log posterior `lp`. The edges are the pairs that occur in
    an event or, where those are too many to keep, the likeliest of them.
    """
    import xarray as xr

    from explorer.inference.sampling.draws import DrawMarginals

    marginals, data = posterior.marginals, posterior.problem.data
    if not isinstance(marginals, DrawMarginals):
        raise InputError(why_no_draws(posterior))
    names = np.array([name.replace("\0", "\\0") for name in posterior.nodes], object)
    source, target = (names[end[marginals.tracked]] for end in (data.source, data.target))
    chains, draws = marginals.log_posterior.shape
    axes = {"chain": np.arange(chains), "draw": np.arange(draws)}
    edges = {"source": source, "target": target, "edge": source + " -> " + target}
    weight = posterior.problem.units.weight(marginals.draws)
    about = {"inference_library": "cascade-explorer", "thinning": marginals.thinning}
    groups = {
        "posterior": xr.Dataset(
            {"weight": (("chain", "draw", "edge"), weight)},
            axes | {name: ("edge", labels) for name, labels in edges.items()},
            about | {"summary": json.dumps(posterior.summary())},
        ),
        "sample_stats": xr.Dataset({"lp": (tuple(axes), marginals.log_posterior)}, axes, about),
    }
    packed = {"/posterior": {"weight": {"zlib": True, "complevel": 1}}} if weight.size else None
    with writing(path, "draws") as scratch:
        xr.DataTree.from_dict(groups).to_netcdf(scratch, engine="h5netcdf", encoding=packed)
