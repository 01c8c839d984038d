"""What people call their columns."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Each role's words, from the surest to the loosest, separated by |.
_ROLES = {
    "cascade": "cascade | policy meme hashtag item story url tweet post message innovation rumor "
    "rumour outbreak episode contagion product thread article law disease virus news video photo "
    "cid trial run simulation sim | topic event content infection tag",
    "node": "node vertex | user state statenam country actor agent person individual site account "
    "author host member city county farm firm blog uid patient adopter username screenname "
    "| region unit",
    "time": "time timestamp datetime date t ts when | year yr day step timestep period month week "
    "hour round tick generation onset createdat created | delay",
    "end": "endofobservation observationend observeduntil watcheduntil | end until endtime enddate",
    "reached": "adopted adopt adoption infected activated event",
    "source": "source src from sender parent tail | node1 u i a ego origin user1 state1 v1",
    "target": "target dst to receiver recipient child head dest destination "
    "| node2 v j b alter user2 state2 v2",
    "weight": "weight | rate strength w alpha theta value probability p",
    "label": "label | name title",
    "group": "group | community cluster block club class category | region party type",
    "x": "x | lon lng long longitude",
    "y": "y | lat latitude",
    "mean": "mean | priormean mu",
    "sd": "sd | priorsd std stdev sigma",
    "status": "status",
    "direction": "type",
    "id": "id name",
}
_RANKS = {
    role: {word: rank for rank, words in enumerate(tiers.split("|")) for word in words.split()}
    for role, tiers in _ROLES.items()
}
_FILLERS = {"id", "ids", "name", "names", "code", "no", "number", "index", "key", "at", "of"}
PARTIAL = 10  # added to the rank of a name that only contains the word
EVENT_ROLES = ("time", "cascade", "node")


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    name = re.sub(r"\(.*|\[.*", "", unicodedata.normalize("NFKC", name[:100]))  # units
    return tuple(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def rank(name: str, role: str) -> int | None:
    """How surely a column with this name has the role: 0 is surest, and None is not at all."""
    words, ranks = _words(name), _RANKS[role]
    plain = "".join(word for word in words if word not in _FILLERS)
    for whole in ("".join(words), plain, re.sub("(id|name|s)$", "", plain)):
        if whole in ranks:
            return ranks[whole]
    if role not in (*EVENT_ROLES, "source", "target"):
        return None
    partial = [ranks[word] for word in words if word in ranks and len(word) > 1]
    return PARTIAL + min(partial) if partial else None


def plainly(name: str, role: str) -> bool:
    """Whether the whole name, and not just a word in it, names the role."""
    return rank(name, role) in range(PARTIAL)


def best(header: Sequence[str], role: str, taken: Iterable[int | None] = ()) -> list[int]:
    """The columns, other than those taken, whose names fit the role best."""
    ranks = {k: rank(header[k], role) for k in set(range(len(header))).difference(taken)}
    surest = min((r for r in ranks.values() if r is not None), default=-1)
    return sorted(k for k, r in ranks.items() if r == surest)


def first(header: Sequence[str], role: str, taken: Iterable[int | None] = ()) -> int | None:
    """The leftmost of the columns that fit the role best, if any fits."""
    return next(iter(best(header, role, taken)), None)


def roles_named(cells: Sequence[str], roles: Sequence[str]) -> int:
    """How many of the roles a row of cells names, with a cell for each."""
    taken: list[int | None] = []
    for role in roles:
        taken.append(first(cells, role, taken))
    return len(taken) - taken.count(None)
