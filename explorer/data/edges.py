"""Networks from edge lists and adjacency matrices, and tables of prior knowledge about pairs."""

import re
from typing import Any

import numpy as np
import pandas as pd

from explorer.data import limits, vocabulary
from explorer.data.delimited import read_delimited
from explorer.data.demos import demo_name, load_demo
from explorer.data.graphs import read_graph
from explorer.data.headers import headed
from explorer.data.lines import node_section
from explorer.data.matrices import read_matrix
from explorer.data.network import Network
from explorer.data.numerals import numbers_in
from explorer.data.opening import choose_table, open_source, open_table
from explorer.data.options import ReadOptions
from explorer.data.source import parsing
from explorer.data.spelling import unify
from explorer.data.table import Table, quoted
from explorer.errors import InputError

_ENDS = ("source", "target")
_STATUSES = ("known", "forbidden", "")


def read_network(source: Any, *, undirected: bool = False, **options: Any) -> Network:
    """Read an edge list, an adjacency matrix, or a NetInf, GraphML, GML or GEXF file.

    Parameters
    ----------
    source
        A path, `"demo:NAME"`, an `Upload`, a DataFrame, a NetworkX graph or a `Network`.
    undirected
        List each edge both ways. A graph that says it is undirected always is.
    **options
        Of `ReadOptions`, `sheet`, `decimal`, `spelling` and `encoding` apply.
    """
    settings = ReadOptions.of(options)
    if (demo := demo_name(source)) is not None:
        source = load_demo(demo).truth
        if source is None:
            raise InputError(f"demo:{demo} is real data, and its network is not known.")
    if isinstance(source, Network):
        network = source
    elif hasattr(source, "is_multigraph"):
        network = _from_graph("The graph", source)
    else:
        network = _read(*open_source(source, settings.encoding), settings)
    return network.both_ways() if undirected else network


def _from_graph(name: str, graph: Any) -> Network:
    limits.NODES.check(len(graph), name)
    limits.EDGES.check(graph.number_of_edges(), name)
    with parsing(name, "a network"):
        network = Network.from_networkx(graph)
    if not network.nodes:
        raise InputError(f"{name} has no nodes.")
    if (
        network.weight is not None
        and not (np.isfinite(network.weight) & (network.weight >= 0)).all()
    ):
        raise InputError(f"{name} has a weight that is negative or not a number.")
    return network


def _read(name: str, content: str | dict[str, Table], options: ReadOptions) -> Network:
    if isinstance(content, str):
        if (graph := read_graph(name, content)) is not None:
            return _from_graph(name, graph)
        if (network := _netinf(name, content, options)) is not None:
            return network
        # NetworkX ends each line of an edge list with a dictionary.
        content = re.sub(r"(?m) \{(?:'weight': ([-+.\de]++))?[^{}\n]*+\}$", r" \1", content)
    table = choose_table(name, content, _ENDS, options.sheet)
    if (network := read_matrix(table, options)) is not None:
        return network
    return _edge_list(_with_pairs(headed(table, _ENDS)), options)


def _netinf(name: str, text: str, options: ReadOptions) -> Network | None:
    names, edges = node_section(text) or ({}, "")
    # In an edge list with an empty line, the "names" would be other nodes' ids.
    if not edges.strip() or any(key != value and value in names for key, value in names.items()):
        return None
    table = read_delimited(name, edges)
    if table.width < 2 or not set(table.text(table.cells[:, :2].ravel())) <= names.keys():
        return None
    network = _edge_list(table, options)
    nodes = [names[key] for key in network.nodes] + list(names.values())
    return Network.from_codes(nodes, network.source, network.target, network.weight)


def _with_pairs(table: Table) -> Table:
    """The table, once it is settled whether a first row of words is a header or an edge."""
    header = table.header
    if table.width - any(name.casefold() == "weight" for name in header) < 2:
        raise InputError(f"{table.name} needs two columns, for the source and the target.")
    if not header or not table.separator or table.time_columns().any():
        return table
    if set(header[:2]) & set(table.text(np.unique(table.cells[:, :2]))):
        return table.header_as_first_row()
    if not any(vocabulary.roles_named([n], (*_ENDS, "node")) and len(n) > 1 for n in header[:2]):
        raise InputError(
            f"{table.name}: the first line, {quoted(', '.join(header))}, could be a header or an "
            "edge. Make the first line 'source,target'."
        )
    return table


def _ends(table: Table) -> list[int]:
    source = vocabulary.first(table.header, "source")
    target = vocabulary.first(table.header, "target", [source])
    if source is not None and target is not None:
        return [source, target]
    if vocabulary.roles_named(table.header, vocabulary.EVENT_ROLES) == 3:
        raise InputError(f"{table.name} holds cascades, not a network's source and target columns.")
    numbered = table.width > 2 and table.header[:1] == ("",)  # R's and pandas' row numbers
    return [1, 2] if numbered else [0, 1]


def _edge_list(table: Table, options: ReadOptions) -> Network:
    limits.EDGES.check(len(table), table.name)
    ends = _ends(table)
    nodes, pairs = table.names(ends, "node")
    # Each end's partner is the node at the other end, together with the side that it is on.
    partners = (2 * pairs[:, ::-1] + [0, 1]).ravel()
    nodes, codes, _ = unify(table.name, nodes, pairs.ravel(), partners, options.spelling)
    pairs = codes.reshape(-1, 2)
    column = vocabulary.first(table.header, "weight", ends)
    if table.width == 3 and set(table.header) <= set("012") and table.time_columns()[2]:
        column = 2
    weight, rows = None, np.arange(len(table))
    if column is not None and not table.missing[table.cells[:, column]].all():
        weight = numbers_in(table, column, options.decimal)
        if not (weight >= 0).all():
            table.fail(int(np.argmin(weight >= 0)), "the weight is missing or negative.")
        rows = rows[weight > 0]
    both = rows[:0]
    if (kind := vocabulary.first(table.header, "direction", ends)) is not None:  # as Gephi writes
        both = rows[table.matches("(?i)undirected")[table.cells[rows, kind]]]
    source, target = np.concatenate([pairs[rows], pairs[both, ::-1]]).T
    weight = None if weight is None else weight[np.append(rows, both)]
    return Network.from_codes(nodes, source, target, weight)


def read_pair_table(source: Any, **options: Any) -> pd.DataFrame:
    """Read what is believed about single edges beforehand.

    Returns
    -------
    DataFrame
        `source`, `target`, `mean` and `sd` (NaN where not given) and `status` (`known`,
        `forbidden` or blank), with a row for each pair.
    """
    settings = ReadOptions.of(options)
    table = open_table(source, _ENDS, settings.sheet, settings.encoding)
    found = {role: vocabulary.first(table.header, role) for role in ("mean", "sd", "status")}
    if table.width < 3 or set(found.values()) == {None}:
        raise InputError(f"{table.name} needs the columns source, target, and mean, sd or status.")
    nodes, ends = table.names(_ends(table), "node")
    pairs = pd.DataFrame(np.array(nodes, object)[ends], columns=list(_ENDS), dtype="str")
    for role in ("mean", "sd"):
        column = found[role]
        pairs[role] = np.nan if column is None else numbers_in(table, column, settings.decimal)
    pairs["status"] = ""
    if found["status"] is not None:
        cells = table.cells[:, found["status"]]
        pairs["status"] = [text.casefold() for text in table.text(cells * ~table.missing[cells])]
    faults = {
        "the status must be known, forbidden or blank.": ~pairs["status"].isin(_STATUSES),
        "the sd must be above 0.": pairs["sd"] <= 0,
        "the source and the target are the same node.": pairs["source"] == pairs["target"],
        "this pair is listed again, with other values.": pairs.duplicated(list(_ENDS))
        & ~pairs.duplicated(),
    }
    for cause, faulty in faults.items():
        if faulty.any():
            table.fail(faulty.argmax(), cause)
    return pairs.drop_duplicates(ignore_index=True)
