"""Names that differ only in how they were typed, such as Ohio and OHIO."""

import re
import unicodedata
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.data.options import Ambiguous
from explorer.data.table import quoted


class Unified(NamedTuple):
    names: list[str]
    codes: np.ndarray
    notes: tuple[str, ...] = ()


def folded(name: str) -> str:
    """What is left of a name without its letter case, spacing, width and final stop."""
    words = unicodedata.normalize("NFKC", name).casefold().split()
    return re.sub(r"(?<=\d)\.0$|(?<=[^.])\.$", "", " ".join(words))


def _mistyped(spellings: list[str]) -> bool:
    """Whether these look like one word typed in several ways, rather than codes like aB3, Ab3."""
    odd = [s for s in spellings if s not in (s.lower(), s.upper(), s.title(), s.capitalize())]
    return len(odd) < 2 and bool(re.search(r"[^\W\d_]{3}|^\d+$", folded(spellings[0])))


def unify(
    file: str, names: list[str], codes: np.ndarray, partners: np.ndarray, choice: str
) -> Unified:
    """The names and each mention's code, with look-alikes merged under their commonest spelling.

    Look-alikes with a partner in common (two nodes in one cascade, or two cascades with one node)
    show that spelling tells names apart in this file, and then nothing is merged.
    """
    if choice == "keep" or "".join(names).isdecimal():
        return Unified(names, codes)
    key, distinct = pd.factorize(np.array([folded(name) for name in names], object))
    if len(distinct) == len(names):
        return Unified(names, codes)
    uses = np.bincount(codes, minlength=len(names))
    spellings = defaultdict(list)
    for k in sorted(range(len(names)), key=lambda k: (-uses[k], *_oddness(names[k]))):
        spellings[key[k]].append(names[k])
    alike = sorted((group for group in spellings.values() if len(group) > 1), key=_mistyped)
    example = " and ".join(map(quoted, alike[0][:2]))
    if choice == "auto":
        seen = pd.DataFrame({"code": codes, "key": key[codes], "partner": partners})
        if seen.drop_duplicates().duplicated(["key", "partner"]).any():
            note = f"Names such as {example} occur side by side, so they were kept apart."
            return Unified(names, codes, (f"{note} The option data.spelling can merge them.",))
        if not _mistyped(alike[0]):
            question = f"{file}: are names such as {example} one name (merge) or two (keep)?"
            raise Ambiguous("spelling", question, ["merge", "keep"])
    note = (
        f"Names such as {example} were read as one. The option data.spelling can keep them apart."
    )
    return Unified([spellings[k][0] for k in range(len(distinct))], key[codes], (note,))


def _oddness(name: str) -> tuple[bool, bool, int, str]:
    return not unicodedata.is_normalized("NFKC", name), name.isupper(), len(name), name
