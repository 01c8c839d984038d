"""Node tables: labels, groups and coordinates, and nodes that no cascade reached."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.data import vocabulary
from explorer.data.cascades import positions
from explorer.data.labels import natural_order
from explorer.errors import InputError

_ROLES = ("node", "id", "label", "group", "x", "y")


@dataclass(frozen=True, eq=False)
class NodeTable:
    """What is known about each node; a field that the table lacks is None.

    Attributes
    ----------
    nodes, labels
        The names that cascades use, and the names to show.
    groups
        Each node's group, or "" if unknown.
    coordinates
        An x and a y for each node, or NaN if unknown.
    """

    nodes: tuple[str, ...]
    labels: tuple[str, ...] | None = None
    groups: tuple[str, ...] | None = None
    coordinates: np.ndarray | None = None

    @property
    def group_codes(self) -> np.ndarray | None:
        """Each node's group as its place among the groups in natural order, or −1 (int32)."""
        if self.groups is None:
            return None
        return positions(self.groups, natural_order(filter(None, self.groups)))

    def on(self, nodes: Sequence[str]) -> NodeTable:
        """The rows for `nodes`, in their order. A node that has none is its own label."""
        rows = positions(nodes, self.nodes)
        labels = groups = coordinates = None
        if self.labels is not None:
            found = np.array([*self.labels, ""], object)[rows]
            labels = tuple(label or node for label, node in zip(found, nodes, strict=True))
        if self.groups is not None:
            groups = tuple(np.array([*self.groups, ""], object)[rows])
        if self.coordinates is not None:
            coordinates = np.vstack([self.coordinates, [np.nan, np.nan]])[rows]
        return NodeTable(tuple(nodes), labels, groups, coordinates)


def read_nodes(source: Any, **options: Any) -> NodeTable:
    """Read a table with a row for each node, from a path, an `Upload` or a DataFrame.

    The columns are `node` (or else the first) and any of `label`, `group`, `x` and `y`, under
    their usual names. Of `ReadOptions`, `node_column`, `sheet`, `decimal` and `encoding` apply.
    """
    import pandas as pd

    from explorer.data.numerals import numbers_in
    from explorer.data.opening import open_table
    from explorer.data.options import ReadOptions
    from explorer.data.spelling import unify
    from explorer.data.table import quoted

    if isinstance(source, NodeTable):
        return source
    settings = ReadOptions.of(options)
    table = open_table(source, _ROLES, settings.sheet, settings.encoding)
    if table.header and not vocabulary.roles_named(table.header, _ROLES):
        if table.width == 1:
            table = table.header_as_first_row()
        elif not settings.node_column:
            raise InputError(f"{table.name} needs a header, such as node,label,group,x,y.")
    header = table.header
    if settings.node_column:
        key = table.find(settings.node_column, "node_column")
    else:
        keys = vocabulary.best(header, "node") + vocabulary.best(header, "id")
        exact = [k for k in keys if header[k].casefold() in ("node", "id")]
        distinct = [k for k in keys if len(np.unique(table.cells[:, k])) == len(table)]
        key = (exact or distinct or [0])[0]
    table = table.rows(np.sort(np.unique(table.cells, axis=0, return_index=True)[1]))
    nodes, codes = table.names(key, "node")
    if len(nodes) < len(table):
        row = int(np.argmax(codes != np.arange(len(table))))
        table.fail(row, f"node {quoted(nodes[codes[row]])} is listed again, with other values.")
    label, group, x, y = (vocabulary.first(header, role, [key]) for role in _ROLES[2:])
    coordinates = None
    if x is not None and y is not None:
        coordinates = numbers_in(table, [x, y], settings.decimal)
    labels = None if label is None else tuple(table.text(table.cells[:, label]))
    groups = None
    if group is not None:
        cells = table.cells[:, group]
        codes, distinct = pd.factorize(cells)
        spelled, codes, _ = unify(table.name, table.text(distinct), codes, codes, "merge")
        groups = tuple(spelled[code] for code in codes)
    return NodeTable(tuple(nodes), labels, groups, coordinates).on(natural_order(nodes))
