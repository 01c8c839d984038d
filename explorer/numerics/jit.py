"""The Numba options of every kernel.

Kernels are serial and release the GIL; `explorer.numerics.threads` spreads them over cores.
Numba's own `parallel=True` aborts the process when two browser tabs call it at once.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core.extending import _Intrinsic, is_jitted

# Not "nnan" or "ninf": the kernels rely on infinities and on NaN comparing false.
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"contract", "nsz"}}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function on first use, and keep the result on disk."""
    return _compiled(function, no_cfunc_wrapper=True)


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function for a hot loop: inlined, allocating nothing, counting no references.

    Counting references to a namedtuple's arrays costs more than most of these functions do.
    """
    return _compiled(function, no_cfunc_wrapper=True, forceinline=True, _nrt=False)


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    # Numba stamps its cache with the function's own file alone, so after an upgrade a kernel
    # could go on running a callee's old code.
    dispatcher._cache._cache_file._source_stamp = _stamp(function.__module__)
    return dispatcher


@cache
def _stamp(name: str) -> str:
    """A hash of a module, and of the compiled code, records and constants that it imports."""
    module = sys.modules[name]
    parts = [Path(module.__file__ or "").read_text(encoding="utf-8")]
    for value in list(vars(module).values()):
        if isinstance(value, int | float):
            parts.append(repr(value))
        elif isinstance(value, type) and issubclass(value, tuple):
            parts.append(repr(getattr(value, "_fields", ())))
        elif (home := _home(value, name.partition(".")[0])) not in (None, name):
            parts.append(_stamp(home))
    return hashlib.sha256("".join(parts).encode()).hexdigest()


def _home(value: Any, package: str) -> str | None:
    """The package's module that a compiled function is from, or that is one with some in it."""
    if isinstance(value, ModuleType) and value.__name__.startswith(f"{package}."):
        return value.__name__ if any(map(_is_compiled, vars(value).values())) else None
    return value.__module__ if _is_compiled(value) else None


def _is_compiled(value: Any) -> bool:
    return is_jitted(value) or isinstance(value, _Intrinsic)
