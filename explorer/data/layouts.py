"""Which cells of a table are cascades, nodes and times: long tables and wide ones."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from explorer.data import vocabulary
from explorer.data.options import Ambiguous, ReadOptions
from explorer.data.table import Table, quoted
from explorer.data.times import TIME_OF_DAY, parse_moments
from explorer.errors import InputError

_QUESTIONS = {
    "cascade": "which column says what spread (the cascade)?",
    "node": "which column says who or what it reached (the node)?",
    "time": "which column holds the time?",
}


@dataclass
class Events:
    """A table's events before any is dropped. A moment is NaN or NaT for never.

    `cascade` and `node` index `names` and `nodes`. `ends` has an entry for each event, and
    `about` lists the other columns, which may describe cascades.
    """

    names: list[str]
    nodes: list[str]
    cascade: np.ndarray
    node: np.ndarray
    moment: np.ndarray
    roles: dict[str, str]
    ends: np.ndarray | None = None
    about: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def is_wide(table: Table, options: ReadOptions) -> bool:
    """Whether the table is a grid of times with a name for each row, rather than events."""
    if options.time_column or (options.cascade_column and options.node_column):
        return False
    if options.orientation != "auto":
        return True
    header = table.header
    named = vocabulary.roles_named(header, vocabulary.EVENT_ROLES)
    # A wide table's columns, such as day_care and lottery_law, can contain the roles' words.
    plain = {r for r in vocabulary.EVENT_ROLES if any(vocabulary.plainly(n, r) for n in header)}
    if table.width <= 30 and (("time" in plain and named > 1) or (len(plain) > 1 and named == 3)):
        return False
    timed = table.time_columns()
    label = table.cells[:, _label_column(table, timed)]
    distinct = len(np.unique(label)) > 0.9 * len(table)
    return distinct and timed.sum() >= max(2 if header else 4, table.width / 2)


def _label_column(table: Table, timed: np.ndarray) -> int:
    header = table.header
    texts = np.flatnonzero(~timed).tolist()
    for k in (*texts, 0, 1, table.width - 1) if len(header) > 1 else ():
        roles = ("node", "cascade")
        if any(vocabulary.plainly(header[k], role) for role in roles) or (
            k in texts and vocabulary.roles_named([header[k]], roles)
        ):
            return k
    return max(texts, key=lambda k: len(np.unique(table.cells[:, k])), default=0)


def read_wide(table: Table, options: ReadOptions) -> Events:
    """A row for each node and a column for each cascade, or the other way round."""
    header, timed = table.header, table.time_columns()
    by_node = options.orientation == "node-rows" or (
        options.orientation == "auto" and bool(options.node_column)
    )
    option = "node_column" if by_node else "cascade_column"
    given = getattr(options, option)
    label = table.find(given, option) if given else _label_column(table, timed)
    if options.orientation == "auto" and not given:
        by_node = _rows_are_nodes(table, label)
    # R and pandas write row numbers under a blank name.
    margins = [k for k, n in enumerate(header) if re.fullmatch(r"(?i)|unnamed: 0|total", n)]
    timed[[label, *margins]] = False
    columns = np.flatnonzero(timed)
    if not len(columns):
        raise InputError(f"{table.name} has no columns of times.")
    row_role, column_role = ("node", "cascade") if by_node else ("cascade", "node")
    rows, row_codes = table.names(label, row_role)
    column_codes, distinct = pd.factorize(np.array(header, object)[columns])
    moments = parse_moments(table, table.cells[:, columns], options)
    row, column = np.nonzero(~np.isnan(moments))
    names = {row_role: rows, column_role: list(distinct)}
    codes = {row_role: row_codes[row], column_role: column_codes[column]}
    roles = {"orientation": f"{row_role}-rows", f"{row_role}_column": table.columns[label]}
    events = Events(
        names["cascade"],
        names["node"],
        codes["cascade"],
        codes["node"],
        moments[row, column],
        roles,
    )
    others = [k for k in np.flatnonzero(~timed).tolist() if k != label]
    events.about = [] if by_node else others
    if others:
        listed = ", ".join(quoted(table.columns[k]) for k in others[:5])
        events.notes.append(f"These columns were not read as times: {listed}.")
    return events


def _rows_are_nodes(table: Table, label: int) -> bool:
    def suggests(role: str, other: str) -> bool:
        across = [name.rstrip("0123456789") for k, name in enumerate(table.header) if k != label]
        return vocabulary.rank(table.header[label], role) is not None or all(
            vocabulary.rank(name, other) == 0 for name in across
        )

    nodes, cascades = suggests("node", "cascade"), suggests("cascade", "node")
    if nodes == cascades:
        example = quoted(table.texts[table.cells[0, label]])
        question = (
            f"{table.name} looks like a grid of times (if each row is one event, set data.format "
            f"to long). Is a row, such as {example}, a node or a cascade?"
        )
        raise Ambiguous("orientation", question, ["node-rows", "cascade-rows"])
    return nodes


def _long_roles(table: Table, options: ReadOptions) -> dict[str, int]:
    """The column for each role: as asked, by its name, or as the only one that is left."""
    if table.width < 3:
        found = ", ".join(map(quoted, table.columns))
        raise InputError(f"{table.name} needs columns for cascade, node and time, but has {found}.")
    asked = {role: getattr(options, f"{role}_column") for role in (*_QUESTIONS, "end")}
    roles = {role: table.find(name, f"{role}_column") for role, name in asked.items() if name}
    if len(set(roles.values())) < len(roles):
        raise InputError(f"{table.name}: one column cannot have two roles.")
    timed = table.rows(slice(1000)).time_columns() & table.cells.any(0)
    tied: dict[str, list[int]] = {}
    for role in vocabulary.EVENT_ROLES:
        if role not in roles:
            tied[role] = vocabulary.best(table.header, role, roles.values())
            if role == "time" and len(tied[role]) > 1:
                usable = [k for k in tied[role] if timed[k] and not _is_time_of_day(table, k)]
                tied[role] = usable or tied[role]
            if len(tied[role]) == 1:
                roles[role] = tied.pop(role)[0]
    for role, candidates in tied.items():
        left = [k for k in range(table.width) if k not in roles.values()]
        candidates = [k for k in candidates if k in left]
        likely = candidates or [k for k in left if timed[k] or role != "time"]
        # A column whose name suggests another role is not taken just because it is left.
        other = not candidates and vocabulary.roles_named(
            [table.columns[k] for k in likely], vocabulary.EVENT_ROLES
        )
        if len(likely) != 1 or other:
            choices = [table.columns[k] for k in sorted(left, key=lambda k: k not in likely)]
            raise Ambiguous(f"{role}_column", f"{table.name}: {_QUESTIONS[role]}", choices)
        roles[role] = likely[0]
    return roles


def _is_time_of_day(table: Table, column: int) -> bool:
    cells = table.cells[:, column]
    fits = table.matches(TIME_OF_DAY)
    return bool(fits[cells].any() and (fits | table.missing)[cells].all())


def read_long(table: Table, options: ReadOptions) -> Events:
    """A row for each event."""
    roles = _long_roles(table, options)
    names, cascade = table.names(roles["cascade"], "cascade")
    nodes, node = table.names(roles["node"], "node")
    end = roles.get("end", vocabulary.first(table.header, "end", roles.values()))
    if end is not None:
        # An `end` that varies within a cascade is the end of something else.
        cells = pd.Series(table.cells[:, end]).mask(table.missing[table.cells[:, end]])
        varies = cells.notna() & (cells != cells.groupby(cascade).transform("first"))
        if not varies.any() and ("end" in roles or table.time_columns()[end]):
            roles["end"] = end
        elif "end" in roles:
            table.fail(varies.argmax(), "this cascade already has another end of observation.")
    timed = [roles[role] for role in ("time", "end") if role in roles]
    moments = parse_moments(table, table.cells[:, timed], options)
    named = {f"{role}_column": table.columns[k] for role, k in roles.items()}
    events = Events(names, nodes, cascade, node, moments[:, 0], named)
    events.ends = moments[:, 1] if "end" in roles else None
    events.about = [k for k in range(table.width) if k not in roles.values()]
    for k in events.about if table.header else ():
        _apply_extra(table, k, events, options)
    return events


def _apply_extra(table: Table, column: int, events: Events, options: ReadOptions) -> None:
    """Use a column that changes what the times mean: a time of day, or a yes-or-no outcome."""
    name, cells = table.header[column], table.cells[:, column]
    dated = events.moment.dtype.kind == "M"
    if dated and vocabulary.rank(name, "time") is not None and _is_time_of_day(table, column):
        if (events.moment.astype("M8[D]") < events.moment).any():
            return
        seconds = np.nan_to_num(parse_moments(table, cells, options))
        events.moment = events.moment + (seconds * 1e6).round().astype("m8[us]")
        events.notes.append(f"The times of day in {quoted(name)} were added to the dates.")
    elif vocabulary.rank(name, "reached") is not None:
        yes = table.matches(r"(?i)1(\.0)?|true|yes")[cells]
        no = (table.matches(r"(?i)0(\.0)?|false|no") | table.missing)[cells]
        if (yes | no).all() and yes.any() and no.any():
            events.moment[no] = None
            events.notes.append(f"Only the rows where {quoted(name)} is 1 or true are events.")
