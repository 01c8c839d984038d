"""A hint: the prior gains a factor e^h for each edge that is in a graph which the user gives."""

from explorer.priors.structure.base import Term, strength

HINT = Term(
    key="hint",
    title="Hint",
    summary="Edges are likelier along a network that you know, such as borders or friendships.",
    strength=strength(
        "Hint's effect",
        "What being in the hint adds to an edge's log-odds; 0 is no effect.",
        (-4, 8),
        least=-25,
    ),
    showcase=3.0,
    sd=3.0,
)
