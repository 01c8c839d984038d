"""A grid of text cells that remembers its lines: what every tabular format is turned into."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.data import limits
from explorer.data.options import Ambiguous
from explorer.errors import InputError

MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_TIME_LIKE = rf"(?i)[-+−]?[.,]?\d[-+\d\s\pZ.,:/'’etzqapm]*(utc)?|(.*[^a-z])?({MONTH})[a-z]*\W.*\d.*"
_MISSING = r"(?i)|#?n/?a|n\.a\.|<na>|na[nt]|null|none|never|missing|\+?inf(inity)?|∞|[-–—.?]+|\\N"


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as indices into their distinct texts, so that each text is cleaned and parsed once.

    Attributes
    ----------
    texts, cells
        The distinct texts, of which the first is the blank, and a rows × columns array of indices.
    lines
        Each row's line in the file, or its row in the sheet.
    header
        The columns' names; empty until `headed` has found them, and if there are none.
    separator
        What separates a text file's cells; blank where cells have types of their own.
    widths
        How many cells each line of a text file had, blank ones included.
    doubtful_points
        Whether 1.234 may well be over a thousand here.
    """

    name: str
    texts: pd.Series
    cells: np.ndarray
    lines: np.ndarray
    header: tuple[str, ...] = ()
    separator: str = ""
    notes: tuple[str, ...] = ()
    widths: np.ndarray | None = None
    doubtful_points: bool = False

    @classmethod
    def of(cls, name: str, texts: Any, cells: np.ndarray, lines: Any, **rest: Any) -> Table:
        """Build from raw texts, in which index −1 is a blank; empty rows are left out."""
        raw = pa.chunked_array([[""], pa.array(texts, pa.large_string())], pa.large_string())
        clean = pd.Series(raw, dtype="str")
        foreign = ~clean.str.isascii()
        if foreign.any():
            clean[foreign] = clean[foreign].str.normalize("NFC").str.strip("\ufeff\u200b")
        codes, distinct = pd.factorize(clean.str.strip())
        cells = codes.astype(np.int32)[cells + 1]
        table = cls(name, pd.Series(distinct), cells, np.asarray(lines), **rest)
        return table.rows(cells.any(axis=1))

    @classmethod
    def ragged(cls, name: str, flat: Any, widths: np.ndarray, lines: Any, **rest: Any) -> Table:
        """Build from an Arrow array of all cells, row after row, and the number in each row."""
        width = int(widths.max(initial=0))
        check_shape(name, len(widths), width)
        encoded = pc.dictionary_encode(flat)
        cells = np.full((len(widths), width), -1, np.int32)
        cells[np.arange(width) < widths[:, None]] = encoded.indices.to_numpy()
        # In a text file, an apostrophe keeps a name such as =1+1 from being a formula.
        texts = pc.replace_substring_regex(encoded.dictionary, r"^'('*\s*[-=+@])", r"\1")
        return cls.of(name, texts, cells, lines, widths=widths, **rest)

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """A distinct name for every column, for users to choose by."""
        names = self.header or ("",) * self.width
        uses = Counter(names)
        return tuple(
            name if name and uses[name] == 1 else f"{name} column {k + 1}".strip()
            for k, name in enumerate(names)
        )

    @cached_property
    def missing(self) -> np.ndarray:
        """For each text, whether it is a usual way to write 'no value'."""
        return self.matches(_MISSING)

    @cached_property
    def time_like(self) -> np.ndarray:
        """For each text, whether it looks like a number or a date."""
        return self.matches(_TIME_LIKE)

    def matches(self, pattern: str) -> np.ndarray:
        """For each text, whether the whole of it matches; RE2 takes linear time on any text."""
        whole = pc.match_substring_regex(pa.array(self.texts), f"^(?:{pattern})$")
        return np.asarray(whole, bool)

    def time_columns(self) -> np.ndarray:
        """For each column, whether at least half of the values that it has look like times."""
        return 2 * self.time_like[self.cells].sum(0) >= (~self.missing)[self.cells].sum(0)

    def rows(self, chosen: Any) -> Table:
        widths = None if self.widths is None else self.widths[chosen]
        return replace(self, cells=self.cells[chosen], lines=self.lines[chosen], widths=widths)

    def first_row_as_header(self) -> Table:
        return replace(self.rows(slice(1, None)), header=tuple(self.text(self.cells[0])))

    def header_as_first_row(self) -> Table:
        top = len(self.texts) + np.arange(self.width)
        cells, lines = np.vstack([top, self.cells]), np.append(self.lines[0] - 1, self.lines)
        texts = [*self.texts, *self.header]
        return Table.of(self.name, texts, cells, lines, separator=self.separator)

    def noting(self, note: str) -> Table:
        return replace(self, notes=(*self.notes, note))

    def text(self, codes: np.ndarray) -> list[str]:
        return self.texts.take(codes).tolist()

    def place(self, row: int) -> str:
        return f"{self.name}, {'line' if self.separator else 'row'} {self.lines[row]}"

    def fail(self, row: int, cause: str) -> NoReturn:
        raise InputError(f"{self.place(row)}: {cause}")

    def find(self, name: str, option: str) -> int:
        """The column with this name, in any letter case, or with this number."""
        for same in (str, str.casefold):
            names = [same(column) for column in self.columns]
            if same(name) in names:
                return names.index(same(name))
        if name in map(str, range(1, self.width + 1)):
            return int(name) - 1
        raise Ambiguous(option, f"{self.name} has no column {quoted(name)}.", self.columns)

    def names(self, columns: int | list[int], what: str) -> tuple[list[str], np.ndarray]:
        """The distinct names in one or more columns, and each cell's index into them."""
        cells = self.cells[:, columns]
        if not cells.all():
            self.fail(np.argwhere(cells == 0)[0, 0], f"the {what} is blank.")
        codes, distinct = pd.factorize(cells.ravel())
        if what == "node":
            limits.NODES.check(len(distinct), self.name)
        limits.NAME_LENGTH.check(
            self.texts.str.len().to_numpy()[distinct].max(initial=0), self.name
        )
        names = self.text(distinct)
        if all(re.fullmatch(r"\d+\.0", name) for name in names):  # ids that pandas held as floats
            names = [name[:-2] for name in names]
        return names, codes.reshape(cells.shape)

    def preview(self, rows: int = 8, columns: int = 12) -> pd.DataFrame:
        """The top left corner, indexed by line."""
        corner = [[text[:80] for text in self.text(row)] for row in self.cells[:rows, :columns]]
        return pd.DataFrame(corner, self.lines[:rows], list(self.columns[:columns]), dtype="str")


def check_shape(name: str, rows: int, columns: int) -> None:
    limits.COLUMNS.check(columns, name)
    limits.CELLS.check(rows * columns, name)


def quoted(text: str) -> str:
    """A user's text, cut short enough for a message."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
