"""Cascades and networks: a reader per format, generated networks and the demos.

The names are imported on first use, so that `explorer.data.options` costs only `param`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explorer.data.cascades import Cascades as Cascades
    from explorer.data.clock import Clock as Clock
    from explorer.data.demos import DEMOS as DEMOS
    from explorer.data.demos import Dataset as Dataset
    from explorer.data.demos import load_demo as load_demo
    from explorer.data.edges import read_network as read_network
    from explorer.data.edges import read_pair_table as read_pair_table
    from explorer.data.generate import NETWORKS as NETWORKS
    from explorer.data.generate import generate_network as generate_network
    from explorer.data.network import Network as Network
    from explorer.data.nodes import NodeTable as NodeTable
    from explorer.data.nodes import read_nodes as read_nodes
    from explorer.data.options import Ambiguous as Ambiguous
    from explorer.data.options import ReadOptions as ReadOptions
    from explorer.data.reading import Reading as Reading
    from explorer.data.reading import inspect_cascades as inspect_cascades
    from explorer.data.reading import read_cascades as read_cascades
    from explorer.data.reading import read_dataset as read_dataset
    from explorer.data.source import Upload as Upload

_EXPORTS = {
    "cascades": ["Cascades"],
    "clock": ["Clock"],
    "demos": ["DEMOS", "Dataset", "load_demo"],
    "edges": ["read_network", "read_pair_table"],
    "generate": ["NETWORKS", "generate_network"],
    "network": ["Network"],
    "nodes": ["NodeTable", "read_nodes"],
    "options": ["Ambiguous", "ReadOptions"],
    "reading": ["Reading", "inspect_cascades", "read_cascades", "read_dataset"],
    "source": ["Upload"],
}


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
