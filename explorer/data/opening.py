"""From any source to its tables."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from explorer.data import vocabulary
from explorer.data.delimited import read_delimited
from explorer.data.frames import from_frame, read_parquet, read_r
from explorer.data.headers import headed
from explorer.data.options import Ambiguous
from explorer.data.source import ZIP, decode, load, parsing
from explorer.data.table import Table, quoted
from explorer.data.workbooks import read_workbook
from explorer.errors import InputError

# Files are told apart by their first bytes, never by their names.
_BINARY = {
    "Parquet": ((b"PAR1",), read_parquet),
    "a workbook": ((ZIP, b"\xd0\xcf\x11\xe0"), read_workbook),
    "R data": (
        (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"RDB2\n", b"RDB3\n", b"X\n\0\0\0"),
        read_r,
    ),
}


def open_source(source: Any, encoding: str = "") -> tuple[str, str | dict[str, Table]]:
    """The name of a source, and either its text or, by title, the tables that it holds."""
    if isinstance(source, pd.DataFrame):
        return "The DataFrame", {"": from_frame("The DataFrame", source)}
    file = load(source)
    for kind, (magic, read) in _BINARY.items():
        if file.content.startswith(magic):
            with parsing(file.name, kind):
                return file.name, read(file)
    return file.name, decode(file, encoding)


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
    titles = list(tables)
    if len(titles) > 1:
        found = usable(tables, roles)
        named = [t for t in found if vocabulary.roles_named(found[t].header, roles) == len(roles)]
        titles = named or list(found)
    if len(titles) != 1:
        raise Ambiguous("sheet", f"{name} holds several tables. Which one is to be read?", tables)
    return tables[titles[0]]


def usable(tables: dict[str, Table], roles: Sequence[str]) -> dict[str, Table]:
    """The tables that have rows and columns, unlike a sheet of notes, with their headers found."""
    found = {}
    for title, table in tables.items():
        with suppress(InputError):
            found[title] = headed(table, roles)
    return {title: table for title, table in found.items() if table.width > 1}


def open_table(source: Any, roles: Sequence[str], sheet: str = "", encoding: str = "") -> Table:
    """The table in a source, with its header found."""
    return headed(choose_table(*open_source(source, encoding), roles, sheet), roles)
