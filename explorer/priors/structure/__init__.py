"""Priors that know what networks look like. They change which edges exist, not their weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import logit

from explorer.errors import InputError
from explorer.options import Options, look_up
from explorer.priors.structure.blocks import BLOCKS, GROUPS, showcase_groups
from explorer.priors.structure.degrees import DEGREES
from explorer.priors.structure.hint import HINT
from explorer.priors.structure.reciprocity import RECIPROCITY
from explorer.priors.structure.state import Structured
from explorer.priors.structure.triangles import TRIANGLES

__all__ = ["ALL_TERMS", "MOST_NODES", "TERMS", "Structure", "Structured", "read_terms", "term_of"]

TERMS = {term.key: term for term in (RECIPROCITY, TRIANGLES, DEGREES, BLOCKS)}
ALL_TERMS = TERMS | {HINT.key: HINT}  # a hint is on whenever the user gives one

MOST_NODES = 5000  # every pair has a chance of its own, in several n × n arrays


class Structure(Options):
    """The strengths of the terms."""

    section = "structure"
    key = "prior's"

    reciprocity = RECIPROCITY.strength
    triangles = TRIANGLES.strength
    degrees = DEGREES.strength
    blocks = BLOCKS.strength
    groups = GROUPS
    hint = HINT.strength

    def check(self, terms: Sequence[str], nodes: int) -> None:
        """Refuse a strength whose term is off, and data that are too large for the terms."""
        for name in self.chosen():
            if (term := term_of(name)) not in terms:
                cure = "Give a hint" if term == HINT.key else f"Add {term} to structure"
                raise InputError(f"structure.{name} is set, but that prior is off. {cure}.")
        if terms and nodes > MOST_NODES:
            raise InputError(
                f"Structure priors and hints work on up to {MOST_NODES:,} nodes, and these data "
                f"have {nodes:,}. Switch them off; known and forbidden edges work at any size."
            )
        if (self.groups or 1) > nodes:
            raise InputError(f"{nodes:,} nodes cannot fall into {self.groups} groups.")

    def start(
        self, terms: Sequence[str], nodes: int, density: float, has_data: bool
    ) -> Structured | None:
        """Learning starts from no structure; with nothing to learn from, a visible one stands."""
        if not terms:
            return None
        first = {name: 0.0 if has_data else ALL_TERMS[name].showcase for name in terms}
        if BLOCKS.key in terms:
            first["groups"] = 1 if has_data else showcase_groups(nodes)
        fixed = self.chosen()
        values = first | {name: fixed[name] for name in first.keys() & fixed.keys()}
        groups = int(values.get("groups", 1))
        return Structured(
            values=values,
            learned=tuple(name for name in values if name not in fixed),
            intercept=float(logit(density)),
            effects=np.zeros((nodes, 2)),
            membership=np.full((nodes, groups), 1 / groups),
            shares=np.full(groups, 1 / groups),
        )


def term_of(name: str) -> str:
    """The term that a parameter of `Structure` belongs to."""
    return BLOCKS.key if name == "groups" else name


def read_terms(value: Any) -> tuple[str, ...]:
    """The switches in a list, or in text with commas, in the order of `TERMS`."""
    if not isinstance(value, str | list | tuple | set | frozenset | None):
        raise InputError(f"structure must list some of: {', '.join(TERMS)}; not {value!r}.")
    parts = value.split(",") if isinstance(value, str) else value or ()
    names = {str(part).strip() for part in parts} - {"", "none"}
    if HINT.key in names:
        raise InputError("A hint is not a switch of structure: it is on when you give its graph.")
    for name in sorted(names):
        look_up(TERMS, name, "structure prior")
    return tuple(name for name in TERMS if name in names)
