"""One pool of threads for all kernels."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Less work than this, in entries, takes about as long as handing it to a thread.
_WORTH_A_THREAD = 20_000
_MOST_SPANS = 16


def thread_count() -> int:
    """CASCADE_EXPLORER_THREADS if it is set, otherwise the number of cores."""
    return max(1, int(os.environ.get("CASCADE_EXPLORER_THREADS") or os.cpu_count() or 1))


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, thread_name_prefix="kernel")


def each(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """Apply `work` to the items side by side. `work` must not call `each` itself."""
    threads = thread_count()
    if threads == 1 or len(items) < 2:
        return [work(item) for item in items]
    return list(_pool(threads).map(work, items))


def each_span(work: Callable[[int, int], Outcome], cumulative_cost: np.ndarray) -> list[Outcome]:
    """Call `work(first, last)` on ranges of about equal cost that cover all items.

    `cumulative_cost` starts at zero and has one more element than there are items. The ranges
    depend on it alone, so sums over them are the same for every number of threads.
    """
    total, items = cumulative_cost[-1], len(cumulative_cost) - 1
    count = int(min(total // _WORTH_A_THREAD, _MOST_SPANS))
    if count < 2:
        return [work(0, items)]
    cuts = np.searchsorted(cumulative_cost, np.arange(1, count) * (total / count))
    return each(lambda span: work(*span), list(pairwise(sorted({0, *cuts.tolist(), items}))))
