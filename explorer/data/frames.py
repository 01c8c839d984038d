"""Formats whose cells have types: DataFrames, Parquet, workbooks and R data files."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from explorer.data import limits
from explorer.data.source import ZIP, Upload, parsing
from explorer.data.table import Table, check_shape
from explorer.errors import InputError

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_R = (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"RDB2\n", b"RDB3\n", b"X\n\0\0\0")


def read_typed(file: Upload) -> dict[str, Table] | None:
    """The tables in a binary file by name, or None if it is none of these formats."""
    if file.content.startswith(b"PAR1"):
        with parsing(file.name, "Parquet"):
            return {"": from_frame(file.name, _parquet(file))}
    if file.content.startswith((ZIP, _OLD_EXCEL)):
        with parsing(file.name, "a workbook"):
            return _sheets(file)
    if file.content.startswith(_R):
        with parsing(file.name, "R data"):
            return _r_frames(file)
    return None


def _text(value: Any) -> str:
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(value) < 1e18:
        return str(int(value))  # spreadsheets, and columns with gaps, hold the name 7 as 7.0
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value)


def _encoded(name: str, frame: pd.DataFrame, **rest: Any) -> Table:
    check_shape(name, *frame.shape)
    cells = np.empty(frame.shape, np.int32)
    texts: list[str] = []
    for k, (_, column) in enumerate(frame.items()):
        codes, values = pd.factorize(column.map(_text, "ignore") if column.dtype == "O" else column)
        cells[:, k] = np.where(codes < 0, -1, codes + len(texts))
        texts += map(_text, values.tolist())
    return Table.of(name, texts, cells, 1 + np.arange(len(frame)), **rest)


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    """A DataFrame's cells. An index that is named, or is not row numbers, is a column too."""
    numbered = pd.api.types.is_integer_dtype(frame.index) and frame.index.name is None
    header = [_text(c[-1] if isinstance(c, tuple) else c).strip() for c in frame.columns]
    # In a grid of numbers with numbered columns, the index is all that names the rows.
    if not numbered or (len(header) > 3 and all(map(str.isdecimal, header))):
        header = [_text(level or "") for level in frame.index.names] + header
        frame = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(allow_duplicates=True)
    return _encoded(name, frame, header=tuple(header))


def _parquet(file: Upload) -> pd.DataFrame:
    import pyarrow as pa
    import pyarrow.parquet as pq

    about = pq.read_metadata(pa.BufferReader(file.content))
    groups = [about.row_group(k) for k in range(about.num_row_groups)]
    check_shape(file.name, sum(group.num_rows for group in groups), about.num_columns)
    limits.UNPACKED_BYTES.check(sum(group.total_byte_size for group in groups), file.name)
    flat = [field.name for field in about.schema.to_arrow_schema() if not field.type.num_fields]
    # As dictionaries, so that a long text that is repeated is held once.
    parquet = pq.ParquetFile(pa.BufferReader(file.content), read_dictionary=flat)
    return parquet.read(flat).to_pandas(integer_object_nulls=True)


def _sheets(file: Upload) -> dict[str, Table]:
    from python_calamine import CalamineWorkbook

    if file.content.startswith(ZIP):
        _check_extent(file)
    book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    tables, cells = {}, 0
    for title in book.sheet_names:
        sheet = book.get_sheet_by_name(title)
        cells += sheet.height * sheet.width
        limits.CELLS.check(cells, file.name)
        if sheet.height:
            name = f"{file.name}, sheet {title}" if len(book.sheet_names) > 1 else file.name
            table = _encoded(name, pd.DataFrame(sheet.to_python(), dtype=object))
            table.lines[:] += sheet.start[0] if sheet.start else 0
            tables[title] = table
    return tables


def _check_extent(file: Upload) -> None:
    """A sheet is read as a full rectangle, so one stray cell far away could take all memory."""
    archive = zipfile.ZipFile(io.BytesIO(file.content))
    if not {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
        raise InputError(f"{file.name} is not an .xlsx or .ods workbook, or a zip of one file.")
    for entry in archive.infolist():
        rows = columns = 0
        for cell in re.finditer(
            rb"""\sr=["']([A-Za-z]+)(\d+)[^<>]*+(?<!/)>""", archive.read(entry)
        ):
            letters = int(cell[1], 36)  # ordered as the columns are
            rows, columns = max(rows, int(cell[2])), max(columns, letters)
        digits = np.base_repr(columns, 36)[::-1] if columns else ""
        check_shape(file.name, rows, sum((int(d, 36) - 9) * 26**k for k, d in enumerate(digits)))


def _r_frames(file: Upload) -> dict[str, Table]:
    from rdata.conversion import DEFAULT_CLASS_MAP, convert
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    expanded = 0

    def bounded(expand: Callable[[Any], Any], state: Any) -> Any:
        nonlocal expanded
        expanded += state.value[0]  # R stores 1:n as its length and its start
        limits.CELLS.check(expanded, file.name)
        return expand(state)

    def dates(unit: Any) -> Callable[[Any, Any], Any]:
        return lambda days, _: pd.to_datetime(np.ma.filled(days.astype(float), np.nan), unit=unit)

    sequences = {
        kind: partial(bounded, expand) if kind.startswith(b"compact") else expand
        for kind, expand in DEFAULT_ALTREP_MAP.items()
    }
    classes = {**DEFAULT_CLASS_MAP, "Date": dates("D"), "POSIXct": dates("s")}
    with warnings.catch_warnings(action="ignore"):  # one for each R class with no Python twin
        found = convert(parse_data(file.content, altrep_constructor_dict=sequences), classes)
    objects = found if isinstance(found, dict) else {"": found}
    tables = {}
    for title, value in objects.items():
        frame = value.to_pandas() if hasattr(value, "dims") and value.ndim == 2 else value
        if isinstance(frame, pd.DataFrame):
            name = f"{file.name}, {title}" if len(objects) > 1 else file.name
            tables[str(title)] = from_frame(name, frame.rename_axis(index=None))
    return tables
