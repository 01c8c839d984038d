"""CSV and its relatives: cells separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.data import limits, vocabulary
from explorer.data.table import Table
from explorer.errors import InputError

# "#metoo" is a name; a comment has a space after its mark.
_PREAMBLE = re.compile(r"(?:(?:[#%]+(?:[ ].*)?|%.*|```\w*|\"?sep=.\"?|[ \t]*)\n)*+")


def read_delimited(name: str, text: str) -> Table:
    """The cells of a text, whose separator is found from its first lines."""
    limits.LINES.check(text.count("\n"), name)
    text, skipped = _without_comments(text)
    separator = _separator(text)
    if separator == " ":
        text = text.replace("\t", " ")
    else:
        limits.CELLS.check(text.count(separator), name)
    flat, widths, lines = (_split_quoted if '"' in text else _split_plain)(
        name, text, separator, skipped
    )
    return Table.ragged(
        name, flat, widths, lines, separator=separator, doubtful_points=separator == ";"
    )


def _without_comments(text: str) -> tuple[str, int]:
    """The text from its first line of substance, and how many lines came before that."""
    above = preamble.group() if (preamble := _PREAMBLE.match(text)) else ""
    text, skipped = text[len(above) :].rstrip("\n").removesuffix("\n```"), above.count("\n")
    # NumPy and SNAP write the header as a last comment.
    header = above[:-1].rpartition("\n")[2].lstrip("#% ")
    cells = re.split(r"[,;\t ]+", header[:200])
    roles = (*vocabulary.EVENT_ROLES, "source", "target", "weight")
    if vocabulary.roles_named(cells, roles) >= max(2, len(cells) - 1) and ":" not in header:
        return f"{header}\n{text}", skipped - 1
    return text, skipped


def _separator(text: str) -> str:
    """The mark that splits most of the first lines into one same number of cells."""
    unquoted = re.sub(r'"[^"]*"', "x", text[:1_000_000])
    lines = list(islice(filter(str.strip, unquoted.split("\n")), 60))

    def agreeing(mark: str | None) -> int:
        widths = Counter(len(line.split(mark)) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    mark = max("\t;|,", key=agreeing)
    if 2 * agreeing(mark) < len(lines) == agreeing(None) or agreeing(None) > 3 * agreeing(mark):
        return " "
    return mark if agreeing(mark) else ","


Split = tuple[pa.Array, np.ndarray, np.ndarray]  # all cells, each row's width, each row's line


def _split_plain(name: str, text: str, separator: str, skipped: int) -> Split:
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    if separator == " ":
        limits.CELLS.check(text.count(" ") - text.count("  "), name)
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        rows = pc.split_pattern(lines, separator)
    return rows.flatten(), np.diff(rows.offsets), skipped + 1 + np.arange(len(rows))


def _split_quoted(name: str, text: str, separator: str, skipped: int) -> Split:
    limits.CELLS.check(text.count(separator), name)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    pieces, ends = [pa.array([], pa.large_string())], [0]
    widths: list[int] = []
    try:
        while True:  # in batches, since Python's strings take ten times the room of Arrow's
            batch = []
            for row in islice(reader, 2000):
                batch.append(row)
                ends.append(reader.line_num)
            if not batch:
                break
            widths += map(len, batch)
            pieces.append(pa.array(list(chain.from_iterable(batch)), pa.large_string()))
    except csv.Error as error:
        raise InputError(
            f"{name}, line {skipped + ends[-1] + 1}: a quotation mark is not closed at the end "
            f"of its cell, or the cell is too long ({error})."
        ) from error
    return pa.concat_arrays(pieces), np.array(widths, np.int64), skipped + 1 + np.array(ends[:-1])
