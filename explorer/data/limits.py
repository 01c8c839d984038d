"""The largest inputs accepted. Each is checked before the memory for it is taken."""

from typing import NamedTuple

from explorer.errors import InputError


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, count: float, subject: str) -> None:
        """Refuse `count` if it is over the limit; `subject` names what was counted."""
        if count > self.most:
            raise InputError(f"{subject} is too large: the limit is {self.most:,} {self.what}.")


FILE_BYTES = Limit(200_000_000, "bytes in a file")
UNPACKED_BYTES = Limit(400_000_000, "bytes once unpacked")
GRAPH_BYTES = Limit(50_000_000, "bytes in a GraphML, GEXF or GML file")
LINES = Limit(12_000_000, "lines")
CELLS = Limit(40_000_000, "cells in a table")
COLUMNS = Limit(20_000, "columns")
NAME_LENGTH = Limit(1_000, "characters in a name")
NODES = Limit(200_000, "nodes")
EDGES = Limit(5_000_000, "edges")
EVENTS = Limit(10_000_000, "events")
GENERATED_NODES = Limit(20_000, "nodes in a generated network")
GENERATED_EDGES = Limit(1_000_000, "edges in a generated network")
SIMULATED_CASCADES = Limit(1_000_000, "simulated cascades")
