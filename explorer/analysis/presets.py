"""Priors that are wrong on purpose, to see how the checks catch each kind of mistake."""

from typing import Any, NamedTuple


class Preset(NamedTuple):
    """`options` sets the whole prior, so it means the same whatever was set before."""

    title: str
    summary: str
    options: dict[str, Any]


# The default: every value is learned.
LEARNED: dict[str, Any] = {
    "prior": "sparse",
    "prior.density": None,
    "prior.mean": None,
    "prior.shape": None,
    "structure": "",
}

WRONG_PRIORS = {
    "too-dense": Preset(
        "Too dense",
        "Half of all pairs are edges, with weights around 0.25.",
        LEARNED | {"prior.density": 0.5, "prior.mean": 0.25, "prior.shape": 2.0},
    ),
    "too-confident": Preset(
        "Too confident",
        "Every weight is within 0.04 of 0.7.",
        LEARNED | {"prior.mean": 0.7, "prior.shape": 200.0},
    ),
    "false-structure": Preset(
        "Structure that is not there",
        "Ten tight groups, within which no edge is returned.",
        LEARNED
        | {"structure": "reciprocity,blocks", "structure.reciprocity": -4.0}
        | {"structure.blocks": 7.0, "structure.groups": 10},
    ),
}
