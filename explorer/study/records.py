"""Dataclasses and namedtuples as plain trees, and back.

A tree names no module. On the way back the declared types say what to build, so a file can only
ever make the classes that the code already expects at that place.
"""

import dataclasses
from collections.abc import Iterator, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.data.nodes import NodeTable
from explorer.inference.method import Marginals

_KIND = "$kind"
_LATE_IMPORTS = {"Cascades": Cascades, "Network": Network, "NodeTable": NodeTable}
_SCALARS = {bool: (bool,), int: (int,), float: (int, float), str: (str,)}


class Outdated(ValueError):
    """A part of a study was written by a version of the engine that held other things."""


def field_names(kind: Any) -> tuple[str, ...]:
    """A dataclass's or a namedtuple's fields; none for any other type."""
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind) if field.init)
    return getattr(kind, "_fields", ())


@cache
def hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, localns=_LATE_IMPORTS)


def to_tree(value: Any) -> Any:
    """JSON values and arrays that hold all of `value`."""
    if names := field_names(type(value)):
        tag = {_KIND: type(value).__name__} if isinstance(value, Marginals) else {}
        return tag | {name: to_tree(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: to_tree(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [item if isinstance(item, str) else to_tree(item) for item in value]
    return value


def from_tree(hint: Any, tree: Any, place: str) -> Any:
    """A value of the type `hint`; `place` names it in the error if the tree is not one."""
    outer, inner = get_origin(hint) or hint, get_args(hint)
    if outer in (Union, UnionType):
        if tree is None and NoneType in inner:
            return None
        return from_tree(inner[0], tree, place)
    if hint is Any:
        return tree
    if type(tree) in _SCALARS.get(outer, ()):
        outer(tree)  # a whole number may be too large for a float
        return tree
    if outer is np.ndarray and isinstance(tree, np.ndarray):
        return tree
    if field_names(outer) and isinstance(tree, dict):
        return _record(outer, tree, place)
    if outer in (dict, Mapping) and isinstance(tree, dict):
        return {key: from_tree(inner[1], item, place) for key, item in tree.items()}
    if outer in (tuple, list) and isinstance(tree, list):
        if inner[0] is str and all(type(item) is str for item in tree):  # names, by the million
            return outer(tree)
        kinds = inner if outer is tuple and inner[-1] is not ... else inner[:1] * len(tree)
        return outer(from_tree(*pair, place) for pair in zip(kinds, tree, strict=True))
    raise ValueError(f"{place} has the wrong type.")


def _record(kind: Any, tree: dict[str, Any], place: str) -> Any:
    if issubclass(kind, Marginals):
        kinds = {member.__name__: member for member in _family(kind)}
        if tree[_KIND] not in kinds:
            raise Outdated(f"{place} is of an unknown kind.")
        kind = kinds[tree[_KIND]]
    types = hints(kind)
    values = {
        name: from_tree(types[name], tree[name], f"{place}.{name}")
        for name in field_names(kind)
        if name in tree
    }
    try:
        return kind(**values)
    except TypeError as error:
        raise Outdated(f"{place} lacks a part.") from error


def _family(kind: Any) -> Iterator[type]:
    yield kind
    for child in kind.__subclasses__():
        yield from _family(child)


def leaves(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    """Every array and plain value in a record, each with its dotted name."""
    if names := field_names(type(value)):
        for name in names:
            yield from leaves(getattr(value, name), f"{place}.{name}")
    elif isinstance(value, Mapping):
        for key in sorted(value):
            yield from leaves(value[key], f"{place}.{key}")
    elif isinstance(value, tuple | list):
        for index, item in enumerate(value):
            yield from leaves(item, f"{place}.{index}")
    else:
        yield place, value
