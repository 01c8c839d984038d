"""Blocks: each node is in one group, and an edge within a group gains γ in its log-odds."""

import math

import param

from explorer.priors.structure.base import Term, strength

MOST_GROUPS = 64

BLOCKS = Term(
    key="blocks",
    title="Groups",
    summary="Nodes fall into groups, and edges are likelier within a group.",
    strength=strength(
        "Pull of a group",
        "What sharing a group adds to an edge's log-odds; at 0 groups do not matter.",
        (0, 8),
        least=0,
    ),
    showcase=3.5,
    sd=3.0,
)

GROUPS = param.Integer(
    None,
    bounds=(1, MOST_GROUPS),
    softbounds=(1, 20),
    label="Number of groups",
    doc="How many groups there are. Inferred unless you fix it.",
)


def showcase_groups(nodes: int) -> int:
    """The number of groups before there are any data."""
    return min(max(round(math.sqrt(nodes) / 2.5), 2), 10, max(nodes, 1))
