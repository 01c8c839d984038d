"""A posterior's edges and nodes, as tables and as graph files."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.data.limits import Limit
from explorer.export.tables import write_table
from explorer.export.targets import GRAPH_SUFFIXES, Target, check_target, writing

if TYPE_CHECKING:
    import pandas as pd

    from explorer.data import NodeTable
    from explorer.inference import Posterior

GRAPH_EDGES = Limit(
    500_000, "edges in GraphML or GEXF; raise the least probability, or use .csv", 100_000
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def node_frame(posterior: Posterior, known: NodeTable | None = None) -> pd.DataFrame:
    """A row for each node, with whatever a node table says of it.

    `cascades` counts those that reached the node and `started` those in which nobody was earlier.
    `in_degree` and `out_degree` are sums of edge probabilities, and `in_weight` and `out_weight`
    of expected weights. Under a prior with groups there is a `community` and its probability.
    """
    import pandas as pd

    cascades, count = posterior.problem.cascades, len(posterior.nodes)
    table: dict[str, Any] = {"node": pd.array(posterior.nodes, dtype="str")}
    if known is not None:
        known = known.on(posterior.nodes)
        x, y = (None, None) if known.coordinates is None else known.coordinates.T
        given = {"label": known.labels, "group": known.groups, "x": x, "y": y}
        table |= {name: column for name, column in given.items() if column is not None}
    first = cascades.time == np.repeat(cascades.time[cascades.start[:-1]], cascades.sizes)
    table["cascades"] = np.bincount(cascades.node, minlength=count)
    table["started"] = np.bincount(cascades.node[first], minlength=count)
    for name, layer in (("degree", "probability"), ("weight", "expected_weight")):
        table[f"in_{name}"], table[f"out_{name}"] = _margins(posterior, layer)
    if posterior.groups is not None and posterior.membership is not None:
        table["community"] = posterior.groups
        table["community_probability"] = posterior.membership.max(axis=1)
    return pd.DataFrame(table)


def _margins(posterior: Posterior, layer: str) -> tuple[np.ndarray, np.ndarray]:
    """A layer's sums over sources and over targets, a block of targets at a time."""
    count = len(posterior.nodes)
    incoming, outgoing = np.zeros(count), np.zeros(count)
    for part in np.array_split(np.arange(count), count**2 // 16_000_000 + 1):
        block = posterior.layer(layer, None, part)
        incoming[part] = block.sum(axis=0, dtype=np.float64)
        outgoing += block.sum(axis=1, dtype=np.float64)
    return incoming, outgoing


def write_nodes(posterior: Posterior, path: Target, known: NodeTable | None = None) -> None:
    """Write `node_frame` as .csv, .tsv or .parquet."""
    check_target(path)
    write_table(node_frame(posterior, known), path)


def write_edges(
    posterior: Posterior,
    path: Target,
    min_probability: float = 0.01,
    known: NodeTable | None = None,
) -> None:
    """Write the edge table as .csv, .tsv or .parquet, or the graph as .graphml or .gexf.

    A graph file has every node, with the columns of `node_frame` as its attributes.
    """
    suffix = check_target(path, "edges").suffix.lower()
    if suffix not in GRAPH_SUFFIXES:
        write_table(posterior.edges(min_probability), path)
        return
    GRAPH_EDGES.check(len(posterior.pairs(min_probability).source), "The graph")
    with writing(path, "edges") as scratch:
        _write_graph(
            posterior.to_networkx(min_probability), node_frame(posterior, known), scratch, suffix
        )


def _write_graph(graph: Any, nodes: pd.DataFrame, path: Path, suffix: str) -> None:
    import networkx as nx

    for row in nodes.to_dict("records"):
        name = row.pop("node")
        known = {key: _for_xml(value) for key, value in row.items() if value == value}  # not NaN
        attributes = graph.nodes[name]
        attributes |= {"label": _for_xml(name)} | known
        if suffix == ".gexf" and {"x", "y"} <= known.keys():
            place = {"x": attributes.pop("x"), "y": attributes.pop("y"), "z": 0.0}
            attributes["viz"] = {"position": place}
    if any(map(_NOT_XML.search, graph)):
        graph = nx.relabel_nodes(graph, _for_xml)
    if suffix == ".gexf":
        nx.write_gexf(graph, path)
    else:
        nx.write_graphml_xml(graph, path, named_key_ids=True)


def _for_xml(value: Any) -> Any:
    """XML cannot hold most control characters, even escaped, so they are spelled out."""
    if not isinstance(value, str):
        return value
    return _NOT_XML.sub(lambda found: f"\\u{ord(found.group()):04x}", value)
