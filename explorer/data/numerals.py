"""Numbers as people write them: with decimal commas, and marks between thousands."""

from typing import NoReturn

import numpy as np
import pandas as pd

from explorer.data.options import Ambiguous
from explorer.data.table import Table, quoted
from explorer.errors import InputError


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{thousands} '’][0-9]{{3}})+)"
    return rf"[-+]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?"


_STYLES = {"point": (".", ","), "comma": (",", ".")}
NUMBER = f"({_pattern('.', ',')})|({_pattern(',', '.')})"


def plain(texts: pd.Series) -> pd.Series:
    """The texts with ordinary digits, spaces and minus signs."""
    if texts.str.isascii().all():
        return texts
    return texts.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)


def present(table: Table, cells: np.ndarray) -> pd.Series:
    """The distinct values among the cells, indexed by code, without those that mean 'no value'."""
    used = np.zeros(len(table.texts), bool)
    used[cells] = True
    return plain(table.texts[used & ~table.missing])


def first_place(table: Table, cells: np.ndarray, codes: pd.Index) -> tuple[str, str]:
    """Where one of these texts first occurs among the cells, and which it is."""
    at = tuple(np.argwhere(np.isin(cells, codes))[0])
    return table.place(at[0]), quoted(table.texts[cells[at]])


def refuse(table: Table, cells: np.ndarray, codes: pd.Index, cause: str) -> NoReturn:
    place, text = first_place(table, cells, codes)
    raise InputError(f"{place}: {text} {cause}")


def as_numbers(texts: pd.Series, style: str) -> pd.Series:
    """The texts as numbers with a decimal point or comma; NaN where they are not."""
    decimal, thousands = _STYLES[style]
    fitting = texts[texts.str.fullmatch(_pattern(decimal, thousands))]
    digits = fitting.str.replace(f"[{thousands} '’+]", "", regex=True).str.replace(decimal, ".")
    values = digits.astype("float64[pyarrow]").astype(float)
    return values[np.isfinite(values)].reindex(texts.index)


def parse_numbers(
    table: Table, cells: np.ndarray, texts: pd.Series, style: str, cause: str = "is not a number."
) -> pd.Series:
    """The values of `texts`, which come from `cells` and share one decimal mark."""
    if style == "auto":
        style = "point"
        if table.doubtful_points or texts.str.contains(",", regex=False).any():
            point, comma = as_numbers(texts, "point"), as_numbers(texts, "comma")
            if comma.count() > point.count():
                style = "comma"
            elif comma.count() == len(texts) and (point != comma).any():
                place, text = first_place(table, cells, texts.index[point != comma])
                question = (
                    f"{place}: is the decimal mark of numbers like {text} a point or a comma?"
                )
                raise Ambiguous("decimal", question, _STYLES)
    values = as_numbers(texts, style)
    if values.hasnans:
        refuse(table, cells, texts.index[values.isna()], cause)
    return values


def numbers_in(table: Table, columns: int | list[int] | slice, style: str = "auto") -> np.ndarray:
    """The numbers in some columns, with NaN where there is no value."""
    cells = table.cells[:, columns]
    values = parse_numbers(table, cells, present(table, cells), style)
    return values.reindex(table.texts.index).to_numpy()[cells]
