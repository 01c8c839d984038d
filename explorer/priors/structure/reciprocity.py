"""Reciprocity: the prior gains a factor e^ρ for each two nodes that have edges both ways."""

from explorer.priors.structure.base import Term, strength

RECIPROCITY = Term(
    key="reciprocity",
    title="Reciprocity",
    summary="An edge makes the edge back likelier.",
    strength=strength(
        "Reciprocity",
        "What an edge adds to the log-odds of the edge back; 0 is chance.",
        (-4, 14),
        least=-25,
    ),
    showcase=5.0,
    sd=4.0,
)
