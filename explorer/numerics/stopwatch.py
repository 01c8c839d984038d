"""CPU time that leaves out compiling, and whatever else is marked as aside."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


class _Aside(event.Listener):
    """The process's CPU seconds under Numba's compiler lock or in `aside`."""

    def __init__(self) -> None:
        self.seconds, self._depth, self._since = 0.0, 0, 0.0
        self._lock = threading.Lock()

    def on_start(self, _: Any) -> None:
        with self._lock:
            self._depth += 1
            if self._depth == 1:
                self._since = time.process_time()

    def on_end(self, _: Any) -> None:
        with self._lock:
            self._depth -= 1
            if self._depth == 0:
                self.seconds += time.process_time() - self._since


_ASIDE = _Aside()
event.register("numba:compiler_lock", _ASIDE)


def working_seconds() -> float:
    """A clock of the process's CPU time, over all threads, that stands still during asides."""
    return time.process_time() - _ASIDE.seconds


@contextmanager
def aside() -> Iterator[None]:
    _ASIDE.on_start(None)
    try:
        yield
    finally:
        _ASIDE.on_end(None)
