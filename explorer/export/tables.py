"""Tables as CSV, TSV or Parquet."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.export.targets import Target, writing

if TYPE_CHECKING:
    import pandas as pd

    from explorer.data import Cascades

# A spreadsheet runs a cell that starts like this, unless it is a plain number. Apostrophes that
# are there already count too, so that the reader can always take exactly one away.
_FORMULA = r"^'*\s*[-=+@]"
_NUMBER = r"^[-+]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_NEEDS_QUOTES = r'[,;|"\t\r\n]'


def write_table(frame: pd.DataFrame, path: Target) -> None:
    """Write a table without its index, as .csv, .tsv or .parquet by the path's suffix.

    In a text file, a name that a spreadsheet would run as a formula, such as `=1+1`, gets an
    apostrophe in front, which our readers remove. Parquet holds every name as it is.
    """
    import pyarrow as pa
    import pyarrow.parquet

    with writing(path, "table") as scratch:
        table = pa.Table.from_pandas(frame, preserve_index=False)
        suffix = Path(path).suffix.lower()
        if suffix == ".parquet":
            pyarrow.parquet.write_table(table, scratch)
        else:
            _write_delimited(table, scratch, "\t" if suffix == ".tsv" else ",")


def write_cascades(cascades: Cascades, path: Target) -> None:
    """Write the columns `cascade,node,time`, and `end` if the ends of observation are known."""
    import numpy as np
    import pandas as pd

    columns = {
        "cascade": pd.array(cascades.names, dtype="str").take(cascades.cascade),
        "node": pd.array(cascades.nodes, dtype="str").take(cascades.node),
        "time": cascades.time,
    }
    if cascades.ends is not None:
        columns["end"] = np.repeat(cascades.ends, cascades.sizes)
    write_table(pd.DataFrame(columns), path)


def _write_delimited(table: Any, path: Path, separator: str) -> None:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    def quoting(texts: list[Any]) -> str:
        needed = any(pc.any(pc.match_substring_regex(t, _NEEDS_QUOTES)).as_py() for t in texts)
        return "needed" if needed else "none"  # Arrow's "needed" quotes every text

    header = _as_text(pa.array(table.column_names, pa.string()))
    columns, texts = [], []
    for column in table.columns:
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            coded = pc.dictionary_encode(column.combine_chunks())  # each name is examined once
            texts.append(_as_text(coded.dictionary))
            column = pa.DictionaryArray.from_arrays(coded.indices, texts[-1])
        columns.append(column)
    options = pyarrow.csv.WriteOptions(
        delimiter=separator, quoting_style=quoting(texts), quoting_header=quoting([header])
    )
    pyarrow.csv.write_csv(pa.table(columns, header.to_pylist()), path, options)


def _as_text(texts: Any) -> Any:
    import pyarrow.compute as pc

    risky = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER)
    )
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
