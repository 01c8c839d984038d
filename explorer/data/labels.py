"""Names of nodes and cascades, in one order whatever the order of a file's rows."""

import re
from collections.abc import Iterable

_DIGITS = re.compile(r"([0-9]+)")


def _natural_key(name: str) -> tuple[list[str | tuple[int, str]], str]:
    parts = _DIGITS.split(name.casefold())
    numbers = [part.lstrip("0") for part in parts]
    return [(len(numbers[k]), numbers[k]) if k % 2 else part for k, part in enumerate(parts)], name


def natural_order(names: Iterable[str]) -> tuple[str, ...]:
    """The distinct names, sorted as people would: `n2` before `n10`."""
    distinct = set(names)
    joined = "".join(distinct)
    if (
        joined.isascii()
        and joined.isdecimal()
        and 0 < min(map(len, distinct)) <= max(map(len, distinct)) < 100
    ):
        return tuple(sorted(sorted(distinct), key=int))  # the same order, ten times as fast
    return tuple(sorted(distinct, key=_natural_key))
