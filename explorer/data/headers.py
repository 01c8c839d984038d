"""Where a table's header is, and which rows around it are not data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.data import limits, vocabulary
from explorer.data.numerals import as_numbers
from explorer.data.table import Table, quoted
from explorer.errors import InputError

_TOTAL = r"(?i)(grand )?(totals?|sum):?"


def headed(grid: Table, roles: Sequence[str]) -> Table:
    """The data alone: without titles above and totals below, and with the header split off.

    The header is the first row that names most of the `roles`, or else the first full row.
    """
    if not grid.header and len(grid):
        grid = _with_header(grid.rows(slice(_first_row(grid, roles), None)))
    limits.NAME_LENGTH.check(max(map(len, grid.header), default=0), grid.name)
    return _without_margins(grid)


def _first_row(grid: Table, roles: Sequence[str]) -> int:
    top = grid.cells[:40]
    named = [vocabulary.roles_named(grid.text(row[:40]), roles) for row in top]
    filled = (top != 0).sum(1)
    full = int(np.median(filled[len(top) // 2 :]))
    blank_corner = (top[:, 0] == 0) & (filled == full - 1) & (filled > 1)
    start = int(np.argmax((filled >= full) | blank_corner))
    # R leaves the name of the row labels out, so its header is one cell short.
    short = start and filled[start - 1] == full - 1 > 1 and top[start - 1, full - 1] == 0
    if short and (grid.time_like | grid.missing)[top[start, 1:]].all():
        start -= pd.Index(grid.cells[start:, 0]).is_unique
    wordy = ~grid.time_like[top].any(1) & (2 * filled >= full)
    likeliest = int(np.argmax(np.where(wordy, named, 0)[: start + 3]))
    if wordy[likeliest] and named[likeliest] >= max(2, named[start] + 1):
        return likeliest
    return start


def _with_header(grid: Table) -> Table:
    top, body = grid.cells[0], grid.rows(slice(1, None))
    header = grid.text(top)
    last = int(np.flatnonzero(top)[-1])
    beyond = body.cells[:, last + 1 :].any(1)
    if beyond.any():
        labelled = pd.Index(body.cells[:, 0]).is_unique and body.cells[:, last + 1].all()
        if top[0] and labelled and last + 2 == grid.width and grid.separator:
            header = ["", *header[:-1]]
        elif (
            grid.widths is not None
            and (beyond := beyond & (grid.widths[1:] > grid.widths[0])).any()
        ):
            body.fail(
                int(beyond.argmax()),
                f"there are more cells than the {grid.widths[0]} on line {grid.lines[0]}. "
                f"Put quotes around a value that contains {quoted(grid.separator)}.",
            )
    used = np.array([bool(name) for name in header]) | body.cells.any(0)
    header = [name for name, keep in zip(header, used, strict=True) if keep]
    if header[0] == "" or not _starts_with_data(grid):
        if not grid.time_like[top].any():  # files joined end to end repeat their header
            body = body.rows((body.cells != top).any(1))
        return replace(body, cells=body.cells[:, used], header=tuple(header))
    return replace(grid, cells=grid.cells[:, used])


def _starts_with_data(grid: Table) -> bool:
    """Whether the first row has numbers wherever the rows below do, and names no column."""
    top, below = grid.cells[0], grid.rows(slice(1, 200))
    numeric = grid.time_like[top]
    timed = below.time_columns() & (len(below) > 0)
    if not (numeric.any() and (numeric | grid.missing[top])[timed].all()):
        return False
    once = grid.text(top[~numeric & ~(below.cells == top).any(0)])
    return not any(vocabulary.plainly(n, role) for n in once for role in ("cascade", "node", "id"))


def _without_margins(table: Table) -> Table:
    if len(table) > 1 and table.width > 2:
        top = table.cells[0]
        over_times = table.rows(slice(1, 200)).time_columns()[top != 0].all()
        if top[0] == 0 and over_times and not table.time_like[top].any():
            table = table.rows(slice(1, None))  # units, under the header
    if len(table) > 1 and _ends_with_totals(table):
        note = f"{table.place(-1)} was left out as a row of totals."
        table = table.rows(slice(-1)).noting(note)
    if not len(table):
        raise InputError(f"{table.name} has no rows of data.")
    return table


def _ends_with_totals(table: Table) -> bool:
    last = table.cells[-1]
    label, *rest = last[last != 0]
    if not (table.matches(_TOTAL)[label] and (table.time_like | table.missing)[rest].all()):
        return False
    if (table.cells == label).sum() > 1:
        return False
    if not last.all() or vocabulary.roles_named(table.header, vocabulary.EVENT_ROLES) < 3:
        return True
    # It could be an event of a cascade or a node called Total, unless it adds up.
    values = as_numbers(table.texts, "point").to_numpy()[table.cells]
    adds_up = np.isclose(np.nansum(values[:-1], 0), values[-1])
    return len(table) > 2 and bool(adds_up.sum() == len(rest))
