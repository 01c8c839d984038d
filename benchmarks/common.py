"""What the benchmarks share: rows of a table, and clocks."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median

Row = dict[str, str]


def markdown(rows: list[Row]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def duration(seconds: float) -> str:
    return (
        f"{seconds * 1000:.2g} ms"
        if seconds < 0.0995
        else f"{seconds:,.{2 if seconds < 10 else 0}f} s"
    )


def timed(
    work: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.process_time
) -> float:
    """The median seconds of some work, after a first run that may compile."""
    work()
    seconds = []
    for _ in range(repeats):
        began = clock()
        work()
        seconds.append(clock() - began)
    return median(seconds)


@contextmanager
def threads(count: int) -> Iterator[None]:
    os.environ["CASCADE_EXPLORER_THREADS"] = str(count)
    try:
        yield
    finally:
        del os.environ["CASCADE_EXPLORER_THREADS"]
