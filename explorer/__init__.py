"""Infer the hidden network behind cascades, with its uncertainty.

>>> import explorer
>>> explorer.fit("demo:karate").edges().head()
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explorer.analysis.checks import check_prior as check_prior
    from explorer.analysis.comparison import compare as compare
    from explorer.analysis.heldout import held_out_score as held_out_score
    from explorer.analysis.prior_layers import prior_layers as prior_layers
    from explorer.analysis.reach import influence as influence
    from explorer.analysis.reach import what_if as what_if
    from explorer.analysis.replay import replay as replay
    from explorer.analysis.sources import suggest as suggest
    from explorer.analysis.sweep import sweep_prior as sweep_prior
    from explorer.api import explore as explore
    from explorer.api import find_communities as find_communities
    from explorer.api import fit as fit
    from explorer.api import open_study as open_study
    from explorer.api import simulate as simulate
    from explorer.data.edges import read_network as read_network
    from explorer.data.reading import read_cascades as read_cascades
    from explorer.errors import InputError as InputError
    from explorer.result import Result as Result

# Imported on first use, so that `import explorer` and `--help` load neither Numba nor a UI.
_HOMES = {
    "InputError": "errors",
    "Result": "result",
    "check_prior": "analysis.checks",
    "compare": "analysis.comparison",
    "explore": "api",
    "find_communities": "api",
    "fit": "api",
    "held_out_score": "analysis.heldout",
    "influence": "analysis.reach",
    "open_study": "api",
    "prior_layers": "analysis.prior_layers",
    "read_cascades": "data.reading",
    "read_network": "data.edges",
    "replay": "analysis.replay",
    "simulate": "api",
    "suggest": "analysis.sources",
    "sweep_prior": "analysis.sweep",
    "what_if": "analysis.reach",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
