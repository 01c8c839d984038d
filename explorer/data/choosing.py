"""Choosing cascades by the value of a column."""

from collections.abc import Iterable

import numpy as np

from explorer.data import vocabulary
from explorer.data.labels import natural_order
from explorer.data.table import Table, quoted
from explorer.errors import InputError

Traits = dict[str, dict[str, str]]  # column → cascade → value
_MOST_VALUES = 200


def traits_in(table: Table, key: int, columns: Iterable[int]) -> Traits:
    """The columns that have one value for each cascade named in column `key`.

    Any other column would pick events out of cascades, and so bias the fit.
    """
    traits = {}
    for column in columns:
        given = table.cells[:, [key, column]][table.cells[:, column] != 0]
        value = np.zeros(len(table.texts), np.int32)
        value[given[:, 0]] = given[:, 1]
        if len(given) and (value[given[:, 0]] == given[:, 1]).all():
            keys = np.flatnonzero(value)
            pairs = zip(table.text(keys), table.text(value[keys]), strict=True)
            traits[table.columns[column]] = dict(pairs)
    return traits


def traits_beside(table: Table, key_name: str) -> Traits:
    """The traits in a table that has a row for each cascade."""
    names = [name.casefold() for name in table.columns]
    named = names.index(key_name.casefold()) if key_name.casefold() in names else None
    key = named if named is not None else vocabulary.first(table.header, "cascade") or 0
    return traits_in(table, key, set(range(table.width)) - {key})


def offered(traits: Traits) -> dict[str, tuple[str, ...]]:
    """The values of the traits that have few enough to choose among."""
    values = {column: set(by_cascade.values()) for column, by_cascade in traits.items()}
    return {c: natural_order(v) for c, v in values.items() if 1 < len(v) <= _MOST_VALUES}


def chosen(file: str, names: Iterable[str], traits: Traits, where: str) -> np.ndarray:
    """Which of the cascades meet `column=value` or `column=value|value`, in any letter case."""
    folded = where.casefold()
    for column, by_cascade in traits.items():
        head, rest = folded[: len(column.casefold())], folded[len(column.casefold()) :].lstrip()
        if head == column.casefold() and rest.startswith("="):
            wanted = {value.strip() for value in (rest[1:], *rest[1:].split("|"))}
            keep = np.array([by_cascade.get(name, "").casefold() in wanted for name in names])
            if not keep.any():
                some = ", ".join(map(quoted, natural_order(by_cascade.values())[:12]))
                raise InputError(f"{file}: no cascade has {quoted(where)}. Values include {some}.")
            return keep
    raise InputError(
        f"{file}: data.where is {quoted(where)}, but must be COLUMN=VALUE, for a column with one "
        f"value in each cascade: {', '.join(map(quoted, traits))}."
    )
