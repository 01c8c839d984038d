"""The Numba options of every kernel.

Kernels are serial and release the GIL; `explorer.numerics.threads` spreads them over cores.
Numba's own `parallel=True` aborts the process when two browser tabs call it at once.
"""

from collections.abc import Callable
from typing import Any

import numba

# Not "nnan" or "ninf": the kernels rely on infinities and on NaN comparing false.
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"contract", "nsz"}}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function on first use, and keep the result on disk."""
    return numba.njit(**_OPTIONS)(function)


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function for a hot loop: inlined, allocating nothing, counting no references.

    Counting references to a namedtuple's arrays costs more than most of these functions do.
    """
    return numba.njit(**_OPTIONS, forceinline=True, _nrt=False)(function)
