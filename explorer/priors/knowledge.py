"""What the user already knows about single pairs: by name, and as indices into one set of nodes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.data.cascades import positions
from explorer.errors import InputError

Pair = tuple[str, str]
Strength = tuple[str, str, float | None, float | None]

_STATUSES = ("known", "forbidden")
_NAMES_SHOWN = 5


class Facts(NamedTuple):
    """Knowledge as (source, target) rows of node indices."""

    hint: np.ndarray
    known: np.ndarray
    forbidden: np.ndarray
    gaussian: np.ndarray  # the pairs that have a mean or an sd of their own
    mean_and_sd: np.ndarray  # a row for each of those; NaN where it is not given

    @property
    def singled_out(self) -> np.ndarray:
        """The pairs whose prior is their own, and which must therefore be candidates."""
        return np.concatenate([self.known, self.forbidden, self.gaussian])


@dataclass(frozen=True, repr=False)
class Knowledge:
    """Directed pairs of node names. Build it with `of`.

    Attributes
    ----------
    hint
        Pairs that may be likelier to be edges; how much likelier is learned.
    known, forbidden
        Pairs that certainly are edges, and pairs that certainly are not.
    strengths
        (source, target, mean, sd) for the Gaussian prior; None leaves the prior's own value.
    """

    hint: tuple[Pair, ...] = ()
    known: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()
    strengths: tuple[Strength, ...] = ()

    def __post_init__(self) -> None:
        for source, target in sorted(set(self.known) & set(self.forbidden)):
            raise InputError(f"The edge {source!r} → {target!r} is both known and forbidden.")
        own = (row[:2] for row in self.strengths)
        for source, target in (*self.hint, *self.known, *self.forbidden, *own):
            if source == target:
                raise InputError(f"An edge cannot lead from {source!r} to itself.")

    @classmethod
    def of(
        cls, hint: Any = None, known: Any = None, forbidden: Any = None, pairs: Any = None
    ) -> Knowledge:
        """Read knowledge from files or objects.

        Parameters
        ----------
        hint, known, forbidden
            Each a list of (source, target) names, or anything that `read_network` reads.
        pairs
            A table of source, target and any of mean, sd and status (known or forbidden), as
            `read_pair_table` reads.
        """
        listed = {"known": _read_edges(known), "forbidden": _read_edges(forbidden)}
        strengths: list[Strength] = []
        if pairs is not None:
            from explorer.data import read_pair_table

            table = read_pair_table(pairs)[["source", "target", "mean", "sd", "status"]]
            for source, target, mean, sd, status in table.itertuples(index=False):
                if status:
                    listed[status].append((source, target))
                mean, sd = (None if math.isnan(value) else float(value) for value in (mean, sd))
                if (mean, sd) != (None, None):
                    strengths.append((source, target, mean, sd))
        hinted = _read_edges(hint)
        if hint is not None and not hinted:
            raise InputError("The hint has no edges.")
        edges = (_tidy(part) for part in (hinted, listed["known"], listed["forbidden"]))
        return cls(*edges, strengths=tuple(sorted(strengths, key=lambda row: row[:2])))  # type: ignore[misc,arg-type]

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Knowledge:
        """The inverse of `to_plain`."""
        return cls(**{f.name: tuple(map(tuple, plain.get(f.name, ()))) for f in fields(cls)})

    def to_plain(self) -> dict[str, list[list[Any]]]:
        """Lists of names and numbers, ready for JSON."""
        return {f.name: [list(row) for row in getattr(self, f.name)] for f in fields(self)}

    def __bool__(self) -> bool:
        return bool(self.hint or self.known or self.forbidden or self.strengths)

    def __repr__(self) -> str:
        return f"<knowledge: {self}>"

    def __str__(self) -> str:
        parts = f"{len(self.hint):,} hinted" * bool(self.hint), self.edge_counts()
        return ", ".join(filter(None, parts)) or "none"

    def edge_counts(self) -> str:
        """All but the hint, in a few words; empty if there is nothing."""
        parts = self.known, self.forbidden, self.strengths
        words = zip(parts, (*_STATUSES, "with a mean or sd"), strict=True)
        return ", ".join(f"{len(pairs):,} {word}" for pairs, word in words if pairs)

    def status(self, source: str, target: str) -> str:
        """Whether the pair is "known" or "forbidden"; otherwise empty."""
        return next((name for name in _STATUSES if (source, target) in getattr(self, name)), "")

    def marked(self, source: str, target: str, status: str) -> Knowledge:
        """With one pair "known", "forbidden" or, for an empty status, neither."""
        if status not in (*_STATUSES, ""):
            raise InputError(f"An edge's status is known, forbidden or blank, not {status!r}.")
        lists = {name: set(getattr(self, name)) - {(source, target)} for name in _STATUSES}
        if status:
            lists[status].add((source, target))
        return replace(self, known=_tidy(lists["known"]), forbidden=_tidy(lists["forbidden"]))

    def updated(self, new: Knowledge) -> Knowledge:
        """With more knowledge, which wins where both speak of a pair. A hint replaces a hint."""
        strengths = {row[:2]: row for row in (*self.strengths, *new.strengths)}
        return Knowledge(
            hint=new.hint or self.hint,
            known=_tidy({*self.known, *new.known} - set(new.forbidden)),
            forbidden=_tidy({*self.forbidden, *new.forbidden} - set(new.known)),
            strengths=tuple(strengths[pair] for pair in sorted(strengths)),
        )

    def among(self, nodes: Sequence[str]) -> Facts:
        """As indices into `nodes`, which must hold every name."""
        numbers = np.array([row[2:] for row in self.strengths], np.float64).reshape(-1, 2)
        return Facts(
            _indices(self.hint, nodes, "The hint names"),
            _indices(self.known, nodes, "The known edges name"),
            _indices(self.forbidden, nodes, "The forbidden edges name"),
            _indices(self.strengths, nodes, "The means and sds of edges name"),
            numbers,
        )


def _read_edges(edges: Any) -> list[Pair]:
    if edges is None:
        return []
    from explorer.data import Upload, read_network

    if isinstance(edges, list | tuple | set | frozenset) and not isinstance(edges, Upload):
        for pair in edges:
            if not isinstance(pair, list | tuple) or len(pair) != 2:
                raise InputError(f"Give each edge as a pair (source, target), not as {pair!r}.")
        return [(str(source), str(target)) for source, target in edges]
    network = read_network(edges)
    names = np.array(network.nodes, object)
    return list(zip(names[network.source], names[network.target], strict=True))


def _tidy(pairs: Iterable[Pair]) -> tuple[Pair, ...]:
    return tuple(sorted(set(pairs)))


def _indices(rows: Sequence[Sequence[Any]], nodes: Sequence[str], subject: str) -> np.ndarray:
    names = [name for row in rows for name in row[:2]]
    found = positions(names, nodes) if names else np.empty(0)
    if strangers := sorted({names[k] for k in np.flatnonzero(found < 0)}):
        shown = ", ".join(repr(name[:60]) for name in strangers[:_NAMES_SHOWN])
        more = f" and {len(strangers) - _NAMES_SHOWN:,} more" * (len(strangers) > _NAMES_SHOWN)
        raise InputError(
            f"{subject} nodes that these cascades do not have: {shown}{more}. "
            f"Their nodes have names such as {', '.join(repr(name[:60]) for name in nodes[:2])}."
        )
    return found.astype(np.int64).reshape(-1, 2)
