"""Input past a limit is refused before the memory for it is taken."""

import gzip
import io

import openpyxl
import pandas as pd
import pytest

from explorer.data import Upload, generate_network, limits, read_cascades
from explorer.errors import InputError

TEXT = b"cascade,node,time\n" + b"".join(b"a,%d,1\n" % k for k in range(2000))


@pytest.mark.parametrize(
    "limit", ["FILE_BYTES", "UNPACKED_BYTES", "LINES", "CELLS", "NODES", "EVENTS"]
)
def test_each_limit_is_enforced(limit, monkeypatch, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(TEXT))
    monkeypatch.setattr(limits, limit, limits.Limit(1000, "things"))
    with pytest.raises(InputError, match=r"a.gz is too large: the limit is 1,000 things"):
        read_cascades(tmp_path / "a.gz")


def saved(cells):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
    book.save(content)
    return Upload("a.xlsx", content.getvalue())


def test_a_stray_cell_in_the_far_corner_of_a_sheet():
    with pytest.raises(InputError, match="too large"):
        read_cascades(saved({"A1": "cascade", "XFD1048576": 1}))


def test_a_long_text_that_many_cells_share(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.Limit(500_000, "bytes"))
    with pytest.raises(InputError, match="too large"):
        read_cascades(saved({f"A{k}": "x" * 30_000 for k in range(1, 30)}))


def test_parquet_is_measured_by_its_metadata(monkeypatch):
    content = pd.DataFrame({"cascade": 1, "node": 1, "time": [0] * 1000}).to_parquet()
    monkeypatch.setattr(limits, "CELLS", limits.Limit(1000, "cells"))
    monkeypatch.delattr("pyarrow.parquet.ParquetFile.read")
    with pytest.raises(InputError, match="too large"):
        read_cascades(Upload("a", content))


@pytest.mark.parametrize(
    "arguments",
    [{"size": 10**12}, {"size": 20_000, "degree": 10**4}, {"size": -1}, {"degree": float("nan")}],
)
def test_generated_networks(arguments):
    with pytest.raises(InputError):
        generate_network("random", **arguments)
