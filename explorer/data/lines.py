"""Formats with a cascade on each line: NetInf and InfoPath, two plain forms, and CasFlow."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from explorer.data import limits
from explorer.data.table import Table, quoted
from explorer.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
Line = tuple[str, list[tuple[str, str]]]  # the cascade's name, if it has one, and (node, time)s


def _netinf(line: str) -> Line:
    name, marked, rest = line.partition(";")
    if not marked or "," in name:
        name, rest = "", line
    cells = [cell.strip() for cell in rest.replace(";", ",").rstrip(", ").split(",")]
    return name, list(zip(cells[::2], cells[1::2], strict=True))


def _lines(line: str) -> Line:
    events = []
    for chunk in filter(str.strip, line.split(",")):
        first, *others, time = chunk.split()
        events += [(node, time) for node in (first, *others)]
    return "", events


def _forest(line: str) -> Line:
    return "", [(node, time) for node, time in (chunk.split(",") for chunk in line.split())]


def _casflow(line: str) -> Line:
    name, _, start, _, paths = line.split("\t")
    # Times are kept on one clock, so that the file's last time ends every cascade's observation.
    zero = float(start) if _NUMBER.fullmatch(start) else np.datetime64(start, "D").astype(float)
    steps = (path.rsplit(":", 1) for path in paths.split())
    return name, [(path.split("/")[-1], repr(float(zero) + float(delay))) for path, delay in steps]


# How to split a line, what one looks like, and a mark that a mere table's first line would lack.
FORMATS: dict[str, tuple[Callable[[str], Line], str, str]] = {
    "casflow": (_casflow, "id⇥root⇥start⇥count⇥root:0 root/user:delay", r"\t"),
    "netinf": (_netinf, "cascade;node,time,node,time", r"^[^,;]+;[^;,]*,[^;,]*,"),
    "forest": (_forest, "node,time node,time", r"\d\s+\S+,"),
    "lines": (_lines, "node time,node time,", r"\d,"),
}


def _numbered(text: str) -> Iterable[tuple[int, str]]:
    return ((n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip())


def _fits(split: Callable[[str], Line], line: str) -> bool:
    try:
        events = split(line)[1]
    except ValueError:
        return False
    return bool(events) and all(_NUMBER.fullmatch(time) for _, time in events)


def node_section(text: str) -> tuple[dict[str, str], str] | None:
    """NetInf's opening `id,name` lines as a mapping, and the text with those lines made blank."""
    gap = re.compile(r"\n[ \t]*\n").search(text, len(text) - len(text.lstrip()))
    if gap is None or (count := text.count("\n", 0, gap.start())) > limits.NODES.most:
        return None
    rows = [line.partition(",") for _, line in _numbered(text[: gap.start()])]
    names = {key.strip(): name.strip() for key, comma, name in rows if comma}
    if len(names) < len(rows) or not all(key.lstrip("-").isdecimal() for key in names):
        return None
    if len(set(names.values()) - {""}) < len(names):
        names = {key: key for key in names}
    return names, "\n" * count + text[gap.start() :]


def detect(text: str) -> str | None:
    """The format that most of the first lines fit, if any does."""
    section = node_section(text)
    body = section[1].lstrip() if section else text
    head = [line for _, line in islice(_numbered(body[:300_000]), 20)]
    if section and head and 2 * sum(_fits(_netinf, line) for line in head) >= len(head):
        return "netinf"
    for name, (split, _, mark) in FORMATS.items():
        fitting = [line for line in head if _fits(split, line)]
        most = 2 * len(fitting) > len(head) and fitting[0] == head[0]  # a header would not fit
        if most and any(re.search(mark, line[:500]) for line in fitting):
            return name
    return None


def read_lines(name: str, text: str, form: str) -> tuple[Table, list[str]]:
    """The events as a long table, and the nodes that the file declares."""
    limits.LINES.check(text.count("\n"), name)
    limits.CELLS.check(sum(map(text.count, ",; ")), name)
    split, example, _ = FORMATS[form]
    declared, text = (form == "netinf" and node_section(text)) or ({}, text)
    codes: dict[str, int] = {}
    cells: list[int] = []
    lines: list[int] = []
    for count, (number, line) in enumerate(_numbered(text), 1):
        try:
            cascade, events = split(line)
            if declared:
                events = [(declared[node], time) for node, time in events]
        except KeyError as error:
            cause = f"node {quoted(error.args[0])} is not among those listed at the top."
            raise InputError(f"{name}, line {number}: {cause}") from error
        except ValueError as error:
            cause = f"{quoted(line)} is not of the form '{example}'."
            raise InputError(f"{name}, line {number}: {cause}") from error
        limits.EVENTS.check(len(lines) + len(events), name)
        for event in events:
            cells += [
                codes.setdefault(cell, len(codes)) for cell in (cascade or str(count), *event)
            ]
        lines += [number] * len(events)
    grid = np.array(cells, np.int32).reshape(-1, 3)
    table = Table.of(name, pa.array(list(codes), pa.large_string()), grid, lines, separator=",")
    if not len(table):
        raise InputError(f"{name} has no cascades.")
    return replace(table, header=("cascade", "node", "time")), list(declared.values())
