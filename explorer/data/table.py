"""A grid of text cells that remembers its lines: what every tabular format is turned into."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.data import limits, vocabulary
from explorer.data.options import Ambiguous
from explorer.errors import InputError

MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_TIME_LIKE = rf"(?i)[-+−]?[.,]?\d[-+\d\s\pZ.,:/'’etzqapm]*(utc)?|(.*[^a-z])?({MONTH})[a-z]*\W.*\d.*"
_MISSING = r"(?i)|#?n/?a|n\.a\.|<na>|na[nt]|null|none|never|missing|\+?inf(inity)?|∞|[-–—.?]+|\\N"
_TOTAL = r"(?i)(grand )?(totals?|sum):?"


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
    """

    name: str
    texts: pd.Series
    cells: np.ndarray
    lines: np.ndarray
    header: tuple[str, ...] = ()
    separator: str = ""
    notes: tuple[str, ...] = ()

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
        return cls.of(name, encoded.dictionary, cells, lines, **rest)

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
        return replace(self, cells=self.cells[chosen], lines=self.lines[chosen])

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
        return self.text(distinct), codes.reshape(cells.shape)

    def preview(self, rows: int = 8, columns: int = 12) -> pd.DataFrame:
        """The top left corner, indexed by line."""
        corner = [[text[:80] for text in self.text(row)] for row in self.cells[:rows, :columns]]
        return pd.DataFrame(corner, self.lines[:rows], list(self.columns[:columns]), dtype="str")

    def headed(self, roles: Sequence[str]) -> Table:
        """The data alone: without titles above and totals below, and with the header split off.

        The header is the first row that names most of the `roles`, or else the first full row.
        """
        table = self
        if not self.header and len(self):
            top = self.cells[:40]
            named = [vocabulary.roles_named(self.text(row[:40]), roles) for row in top]
            filled = (top != 0).sum(1)
            full = int(np.median(filled[len(top) // 2 :]))
            blank_corner = (top[:, 0] == 0) & (filled == full - 1) & (filled > 1)
            start = int(np.argmax((filled >= full) | blank_corner))
            # R leaves the name of the row labels out, so its header is one cell short.
            short = start and filled[start - 1] == full - 1 > 1 and top[start - 1, full - 1] == 0
            if short and len(np.unique(self.cells[start:, 0])) == len(self) - start:
                start -= int(self._names_row(start - 1, named[start - 1]))
            wordy = ~self.time_like[top].any(1) & (2 * filled >= full)
            likeliest = int(np.argmax(np.where(wordy, named, 0)[: start + 3]))
            if wordy[likeliest] and named[likeliest] >= max(2, named[start] + 1):
                start = likeliest
            table = self.rows(slice(start, None))._with_header()
        return table._without_margins()

    def _names_row(self, row: int, named: int) -> bool:
        """Whether a row that is one cell short is the header, and the one below it data."""
        return named >= 2 or bool((self.time_like | self.missing)[self.cells[row + 1, 1:]].all())

    def _with_header(self) -> Table:
        top, body = self.cells[0], self.rows(slice(1, None))
        header = self.text(top)
        last = int(np.flatnonzero(top)[-1])
        beyond = body.cells[:, last + 1 :].any(1)
        if last + 1 < self.width and beyond.any():
            if top[0] and body.cells[:, last + 1].any() and pd.Index(body.cells[:, 0]).is_unique:
                header = ["", *header[:-1]]
            elif self.separator:
                body.fail(
                    int(beyond.argmax()),
                    f"there are more cells than the {last + 1} on line {self.lines[0]}. "
                    f"Put quotes around a value that contains {quoted(self.separator)}.",
                )
        used = np.array([bool(name) for name in header]) | body.cells.any(0)
        header = [name for name, keep in zip(header, used, strict=True) if keep]
        if header[0] == "" or not self._starts_with_data():
            return replace(body, cells=body.cells[:, used], header=tuple(header))
        return replace(self, cells=self.cells[:, used])

    def _starts_with_data(self) -> bool:
        """Whether the first row holds numbers just where the rows below it do."""
        top, below = self.cells[0], self.rows(slice(1, 200))
        numeric, known = self.time_like[top], ~self.missing[top]
        return bool(numeric.any() and (numeric == below.time_columns())[known].all())

    def _without_margins(self) -> Table:
        table = self
        if len(table) > 1 and table.width > 2:
            top = table.cells[0]
            if top[0] == 0 and (top == 0).sum() > 1 and not table.time_like[top].any():
                table = table.rows(slice(1, None))  # units, under the header
        if len(table) > 1:
            label, *rest = table.cells[-1][table.cells[-1] != 0]
            sums = (table.time_like | table.missing)[rest].all()
            if sums and table.matches(_TOTAL)[label] and (table.cells == label).sum() == 1:
                note = f"{table.place(-1)} was left out as a row of totals."
                table = table.rows(slice(-1)).noting(note)
        if not len(table):
            raise InputError(f"{self.name} has no rows of data.")
        return table


def check_shape(name: str, rows: int, columns: int) -> None:
    limits.COLUMNS.check(columns, name)
    limits.CELLS.check(rows * columns, name)


def quoted(text: str) -> str:
    """A user's text, cut short enough for a message."""
    return repr(text if len(text) <= 60 else text[:60] + "…")
