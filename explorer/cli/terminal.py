"""What the commands print. Tables go to standard output, and all else to standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def _printable(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def say(text: str) -> None:
    print(_printable(text), file=sys.stderr)


def show(table: pd.DataFrame) -> None:
    table = table.dropna(axis="columns", how="all") if len(table) else table
    text = table.to_string(index=False, float_format="{:.3g}".format) if len(table) else "(none)"
    print("\n".join(map(_printable, text.split("\n"))))


@contextmanager
def progress_bar(first: str) -> Iterator[Callable[[str], None]]:
    """A moving bar on a terminal, with a function that changes the words beside it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import console, progress

    words = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(20), progress.TimeElapsedColumn(), words
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(first, total=None)
        yield lambda text: bar.update(task, description=text)
