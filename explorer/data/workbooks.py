"""Excel workbooks."""

import io
import re
import zipfile
from typing import Any

import numpy as np
import pandas as pd

from explorer.data import limits
from explorer.data.frames import from_cells
from explorer.data.source import ZIP, Upload
from explorer.data.table import Table, check_shape
from explorer.errors import InputError

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,9})(\d{1,12})[^<>]{0,200}+(?<!/)>""")
_POINT_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_SHARED_TEXT = re.compile(rb""" t=["']s["'][^<>]{0,200}+><(?:\w+:)?v>(\d{1,12})""")


def read_workbook(file: Upload) -> dict[str, Table]:
    """The sheets that are not empty, by title."""
    from python_calamine import CalamineWorkbook

    if file.content.startswith(ZIP):
        _check_size(file)
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    tables, cells = {}, 0
    for title in book.sheet_names:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        cells += sheet.height * sheet.width
        limits.CELLS.check(cells, file.name)
        if sheet.start is not None:
            name = f"{file.name}, sheet {title}" if len(book.sheet_names) > 1 else file.name
            frame = _cells(sheet)
            typed_in = (value for value in frame.to_numpy().flat if isinstance(value, str))
            doubtful = any(map(_POINT_OR_THOUSANDS.fullmatch, typed_in))
            tables[title] = from_cells(name, frame, doubtful_points=doubtful)
            tables[title].lines[:] += sheet.start[0]
    return tables


def _cells(sheet: Any) -> pd.DataFrame:
    """A sheet's values. A cell merged down a column holds its value in every one of its rows."""
    from python_calamine import CellError

    # By default #DIV/0! is read as a blank, which would pass for 'never'.
    rows = sheet.to_python(preserve_errors=True)
    cells = np.array([[c.value if type(c) is CellError else c for c in r] for r in rows], object)
    top, left = sheet.start
    merged = sheet.merged_cell_ranges or ()
    limits.CELLS.check(sum(abs(last[0] - first[0]) for first, last in merged), "The sheet")
    for (first, column), (last, last_column) in merged:
        if (
            column == last_column
            and top <= first <= sheet.end[0]
            and left <= column <= sheet.end[1]
        ):
            cells[first - top : last - top + 1, column - left] = cells[first - top, column - left]
    return pd.DataFrame(cells, dtype=object)


def _check_size(file: Upload) -> None:
    """Refuse an .xlsx file that is past the limits.

    Calamine reads a sheet as a full rectangle with a copy of each text, so a small file can ask
    for all memory.
    """
    archive = zipfile.ZipFile(io.BytesIO(file.content))
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError(
            f"{file.name} is neither an .xlsx workbook nor a zip of one file. "
            "If it is another kind of spreadsheet, such as .ods or .xlsb, save it as .xlsx or CSV."
        )
    parts = {name: archive.read(name) for name in archive.namelist()}
    shared = re.split(rb"<(?:\w+:)?si\b", parts.get("xl/sharedStrings.xml", b""))[1:]
    for part in parts.values():
        check_shape(file.name, *_extent(part))
        used = (int(cell[1]) for cell in _SHARED_TEXT.finditer(part))
        limits.UNPACKED_BYTES.check(sum(len(shared[k]) for k in used), file.name)


def _extent(sheet: bytes) -> tuple[int, int]:
    """The last row and the last column that hold a value."""
    rows, columns = 0, set()
    for cell in _FILLED_CELL.finditer(sheet):
        rows = max(rows, int(cell[2]))
        columns.add(cell[1])
    last = max(columns, key=lambda letters: (len(letters), letters), default=b"")
    return rows, sum((letter - ord("@")) * 26**k for k, letter in enumerate(reversed(last)))
