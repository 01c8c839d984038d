"""Formats whose cells have types: DataFrames, Parquet and R data files."""

import datetime
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from explorer.data import limits
from explorer.data.source import Upload
from explorer.data.table import Table, check_shape


def _text(value: Any) -> str:
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if (
        isinstance(value, float | np.floating)
        and float(value).is_integer()
        and abs(float(value)) < 1e18
    ):
        return str(int(value))  # spreadsheets, and columns with gaps, hold the name 7 as 7.0
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value)


def from_cells(name: str, frame: pd.DataFrame, **rest: Any) -> Table:
    """The cells as text, without regard to the frame's own labels."""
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
    return from_cells(name, frame, header=tuple(header))


def read_parquet(file: Upload) -> dict[str, Table]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    about = pq.read_metadata(pa.BufferReader(file.content))
    groups = [about.row_group(k) for k in range(about.num_row_groups)]
    check_shape(file.name, sum(group.num_rows for group in groups), about.num_columns)
    limits.UNPACKED_BYTES.check(sum(group.total_byte_size for group in groups), file.name)
    flat = [field.name for field in about.schema.to_arrow_schema() if not field.type.num_fields]
    # As dictionaries, so that a long text that is repeated is held once.
    parquet = pq.ParquetFile(pa.BufferReader(file.content), read_dictionary=flat)
    return {"": from_frame(file.name, parquet.read(flat).to_pandas(integer_object_nulls=True))}


def _r_dates(unit: Any, counts: Any, attributes: dict[str, Any]) -> pd.DatetimeIndex:
    """Days or seconds since 1970, in their own time zone, so that its midnights are dates."""
    moments = pd.to_datetime(np.ma.filled(counts.astype(float), np.nan), unit=unit, utc=True)
    return moments.tz_convert(str(attributes.get("tzone", [""])[0]) or None)


def read_r(file: Upload) -> dict[str, Table]:
    from rdata.conversion import DEFAULT_CLASS_MAP, convert
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    expanded = 0

    def bounded(expand: Callable[[Any], Any], state: Any) -> Any:
        nonlocal expanded
        expanded += state.value[0]  # R stores 1:n as its length and its start
        limits.CELLS.check(expanded, file.name)
        return expand(state)

    sequences = {
        kind: partial(bounded, expand) if kind.startswith(b"compact") else expand
        for kind, expand in DEFAULT_ALTREP_MAP.items()
    }
    classes: dict[Any, Any] = {"Date": partial(_r_dates, "D"), "POSIXct": partial(_r_dates, "s")}
    with warnings.catch_warnings(action="ignore"):  # one for each R class with no Python twin
        parsed = parse_data(file.content, altrep_constructor_dict=sequences)
        found = convert(parsed, {**DEFAULT_CLASS_MAP, **classes})
    objects = found if isinstance(found, dict) else {"": found}
    tables = {}
    for title, value in objects.items():
        frame = value.to_pandas() if hasattr(value, "dims") and value.ndim == 2 else value
        if isinstance(frame, pd.DataFrame):
            name = f"{file.name}, {title}" if len(objects) > 1 else file.name
            tables[str(title)] = from_frame(name, frame.rename_axis(index=None))
    return tables
