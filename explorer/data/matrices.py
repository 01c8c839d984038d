"""Adjacency matrices: a row for each source and a column for each target."""

from dataclasses import replace

import numpy as np

from explorer.data import limits, vocabulary
from explorer.data.cascades import positions
from explorer.data.network import Network
from explorer.data.numerals import numbers_in
from explorer.data.options import ReadOptions
from explorer.data.table import Table


def read_matrix(table: Table, options: ReadOptions) -> Network | None:
    """The network, if the table is a square of numbers, with or without names along its sides."""
    if len(table) > table.width + 40:
        return None
    if not table.header:
        titles = int(np.argmax((table.cells != 0).sum(1) > 1)) if len(table) else 0
        table = table.rows(slice(titles, None))
        table = replace(table, cells=table.cells[:, table.cells.any(0)])
    if len(table) < 2:
        return None
    named = table if table.header else table.first_row_as_header()
    size, header = len(named), list(named.header)
    if named.width == size + 1 > 2:
        rows = named.text(named.cells[:, 0])
        across = header[:-1] if header[-1] == "" else header[1:]  # R's header is one cell short
        if len(set(rows)) == size and set(rows) == set(across) and not _an_edge(table):
            values = numbers_in(named, slice(1, None), options.decimal)
            return _network(named, rows, across, values)
    if not table.header and len(table) == table.width > 2:
        header, named = [str(k) for k in range(table.width)], table
    elif not (named.width == size == len(set(header))) or _an_edge(table):
        return None
    if not (named.time_like | named.missing)[named.cells].all():
        return None
    values = numbers_in(named, slice(None), options.decimal)
    # A short edge list is square too, but it has no zeros down its diagonal.
    has_ends = vocabulary.roles_named(header, ("source", "target")) == 2
    if has_ends and named.width == 2:
        return None
    if (has_ends or named.width <= 3) and np.nan_to_num(values.diagonal()).any():
        return None
    return _network(named, header, header, values)


def _an_edge(table: Table) -> bool:
    """Whether the first row could as well be an edge between numbered nodes."""
    return not table.header and table.width <= 3 and table.time_like[table.cells[0]].all()


def _network(table: Table, rows: list[str], across: list[str], values: np.ndarray) -> Network:
    if (values < 0).any():
        table.fail(np.argwhere(values < 0)[0, 0], "a weight is negative.")
    source, column = np.nonzero(values > 0)
    limits.EDGES.check(len(source), table.name)
    weight, target = values[source, column], positions(across, rows)[column]
    return Network.from_codes(rows, source, target, None if (weight == 1).all() else weight)
