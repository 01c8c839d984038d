"""Graph files that NetworkX reads: GraphML, GEXF and GML."""

import io
import re
from typing import Any

from explorer.data import limits
from explorer.data.source import parsing
from explorer.errors import InputError


def read_graph(name: str, text: str) -> Any:
    """The NetworkX graph in a text, or None if it is in none of these formats."""
    head = text[:5000].lstrip()
    if head.startswith("<") and (root := re.search("<(graphml|gexf)", head)):
        kind = "GraphML" if root[1] == "graphml" else "GEXF"
    elif re.search(r"(?m)^\s*graph\s*\[", head):
        kind = "GML"
    else:
        return None
    import networkx

    limits.GRAPH_BYTES.check(len(text), name)
    if "<!ENTITY" in text:
        raise InputError(f"{name} declares XML entities, which a graph file has no need of.")
    with parsing(name, kind):
        if kind == "GML":
            graph = networkx.parse_gml(text, label="id")
        else:
            read = networkx.read_graphml if kind == "GraphML" else networkx.read_gexf
            graph = read(io.StringIO(text.lstrip()))
    # Where ids merely count the nodes, as in GML, igraph and Gephi, the names are the labels.
    ids = {str(node).removeprefix("n") for node in graph}
    if kind == "GML" or any(ids == {str(k + first) for k in range(len(ids))} for first in (0, 1)):
        for attribute in ("name", "label"):
            labels = {node: str(v) for node, v in graph.nodes(data=attribute) if v is not None}
            if len(set(labels.values())) == len(graph):
                return networkx.relabel_nodes(graph, labels)
    return graph
