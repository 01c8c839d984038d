"""Names that differ only in how they were typed, such as Ohio and OHIO."""

import re
import unicodedata

import numpy as np
import pandas as pd

from explorer.data.options import Ambiguous
from explorer.data.table import quoted


def _folded(name: str) -> str:
    words = unicodedata.normalize("NFKC", name).casefold().split()
    return re.sub(r"(?<=\d)\.0$|\.$", "", " ".join(words))


def unify(
    file: str, names: list[str], codes: np.ndarray, partners: np.ndarray, choice: str
) -> tuple[list[str], np.ndarray]:
    """The names and each event's code, with look-alikes merged under their commonest spelling.

    Look-alikes with a partner in common (two nodes in one cascade, or two cascades with one node)
    show that spelling tells names apart in this file. Without such a sign the user is asked.
    """
    if choice == "keep" or "".join(names).isdecimal():
        return names, codes
    key, distinct = pd.factorize(np.array([_folded(name) for name in names], object))
    if len(distinct) == len(names):
        return names, codes
    if choice == "auto":
        seen = pd.DataFrame({"code": codes, "key": key[codes], "partner": partners})
        if seen.drop_duplicates().duplicated(["key", "partner"]).any():
            return names, codes
        one, other = (
            quoted(names[k]) for k in np.flatnonzero(key == np.bincount(key).argmax())[:2]
        )
        question = f"{file}: are names such as {one} and {other} one name (merge) or two (keep)?"
        raise Ambiguous("spelling", question, ["merge", "keep"])
    commonest: dict[int, str] = {}
    for k in np.argsort(-np.bincount(codes, minlength=len(names)), kind="stable"):
        commonest.setdefault(key[k], names[k])
    return [commonest[k] for k in range(len(distinct))], key[codes]
