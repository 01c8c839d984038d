"""The largest inputs accepted. Each is checked before the memory for it is taken."""

import threading
from typing import NamedTuple

from explorer.errors import InputError

# Set while this process serves other computers, whose tabs must all fit into its memory.
SHARING = threading.Event()


class Limit(NamedTuple):
    most: int
    what: str
    shared: int | None = None  # the most for one tab of a shared server, where that is less

    @property
    def allowed(self) -> int:
        return self.shared if self.shared and SHARING.is_set() else self.most

    @property
    def where(self) -> str:
        return " on a shared server" if self.allowed < self.most else ""

    def check(self, count: float, subject: str) -> None:
        """Refuse `count` if it is over the limit; `subject` names what was counted."""
        if count > self.allowed:
            raise InputError(
                f"{subject} is too large: the limit{self.where} is {self.allowed:,} {self.what}."
            )


FILE_BYTES = Limit(200_000_000, "bytes in a file", 30_000_000)
UNPACKED_BYTES = Limit(400_000_000, "bytes once unpacked", 150_000_000)
GRAPH_BYTES = Limit(50_000_000, "bytes in a GraphML, GEXF or GML file", 5_000_000)
LINES = Limit(12_000_000, "lines", 1_000_000)
CELLS = Limit(40_000_000, "cells in a table", 4_000_000)
COLUMNS = Limit(20_000, "columns")
NAME_LENGTH = Limit(1_000, "characters in a name")
NODES = Limit(200_000, "nodes", 2_000)
EDGES = Limit(5_000_000, "edges", 200_000)
EVENTS = Limit(10_000_000, "events", 500_000)
ENTRIES = Limit(60_000_000, "pairings of an event with a possible parent", 2_000_000)
GENERATED_NODES = Limit(20_000, "nodes in a generated network", 2_000)
GENERATED_EDGES = Limit(1_000_000, "edges in a generated network", 100_000)
SIMULATED_CASCADES = Limit(1_000_000, "simulated cascades", 50_000)
