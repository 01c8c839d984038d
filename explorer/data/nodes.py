"""Node tables."""

from __future__ import annotations
from dataclasses import dataclass
from typing import Any
import numpy as np
from explorer.data.source import frame


@dataclass(frozen=True, eq=False)
class NodeTable:
    nodes: tuple[str, ...]
    labels: tuple[str, ...] | None = None
    groups: tuple[str, ...] | None = None
    coordinates: np.ndarray | None = None


def read_nodes(source: Any) -> NodeTable:
    table = frame(source)
    return NodeTable(tuple(table.iloc[:, 0]), groups=tuple(table.iloc[:, 1]))
