"""From any source to its tables."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from explorer.data import vocabulary
from explorer.data.delimited import read_delimited
from explorer.data.frames import from_frame, read_typed
from explorer.data.options import Ambiguous
from explorer.data.source import decode, load
from explorer.data.table import Table, quoted
from explorer.errors import InputError


def open_source(source: Any, encoding: str = "") -> tuple[str, str | dict[str, Table]]:
    """The name of a source, and either its text or, by title, the tables that it holds."""
    if isinstance(source, pd.DataFrame):
        return "The DataFrame", {"": from_frame("The DataFrame", source)}
    file = load(source)
    tables = read_typed(file)
    return file.name, decode(file, encoding) if tables is None else tables


def choose_table(
    name: str, content: str | dict[str, Table], roles: Sequence[str], sheet: str = ""
) -> Table:
    """The sheet asked for, the only one, or the only one whose header names all the roles."""
    tables = {"": read_delimited(name, content)} if isinstance(content, str) else content
    if sheet and "" not in tables:
        for title, table in tables.items():
            if title.casefold() == sheet.casefold():
                return table
        raise Ambiguous("sheet", f"{name} has no table {quoted(sheet)}.", tables)
    if not tables:
        raise InputError(f"{name} holds no table.")
    fitting = list(tables.values())
    if len(fitting) > 1:
        fitting = having(
            tables, roles, lambda t: vocabulary.roles_named(t.header, roles) == len(roles)
        )
    if len(fitting) != 1:
        raise Ambiguous("sheet", f"{name} holds several tables. Which one is to be read?", tables)
    return fitting[0]


def having(
    tables: dict[str, Table], roles: Sequence[str], test: Callable[[Table], bool]
) -> list[Table]:
    """The tables that pass a test once their headers are found; a sheet of notes has none."""
    found = []
    for table in tables.values():
        with suppress(InputError):
            if test(headed := table.headed(roles)):
                found.append(headed)
    return found


def open_table(source: Any, roles: Sequence[str], sheet: str = "", encoding: str = "") -> Table:
    """The table in a source, with its header found."""
    return choose_table(*open_source(source, encoding), roles, sheet).headed(roles)
