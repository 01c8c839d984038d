"""Cascades from files."""

from __future__ import annotations
from dataclasses import dataclass, field
from typing import Any
import pandas as pd
from explorer.data.cascades import Cascades
from explorer.data.nodes import NodeTable
from explorer.data.source import frame


@dataclass(frozen=True, eq=False)
class Reading:
    cascades: Cascades
    name: str = ""
    format: str = "long"
    preview: pd.DataFrame = field(default_factory=pd.DataFrame)
    roles: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    clock: Any = None
    node_table: NodeTable | None = None


def inspect_cascades(source: Any, **options: Any) -> Reading:
    if isinstance(source, Cascades):
        return Reading(source)
    if isinstance(source, str) and source.startswith("demo:"):
        from explorer.data.demos import load_demo

        return Reading(load_demo(source).cascades)
    table = frame(source)
    (cascade, names), (node, nodes) = pd.factorize(table["cascade"]), pd.factorize(table["node"])
    time = table["time"].to_numpy(float)
    return Reading(
        Cascades.from_codes(list(nodes), list(names), cascade, node, time), preview=table.head(8)
    )


def read_cascades(source: Any, **options: Any) -> Cascades:
    return inspect_cascades(source, **options).cascades
