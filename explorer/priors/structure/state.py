"""A structure prior at its current values."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from explorer.priors.structure.dyads import Odds


@dataclass(frozen=True, eq=False)
class Structured:
    """Immutable, and so are its arrays.

    Attributes
    ----------
    values, learned
        The strength of each term that is on and, with blocks, the number of `groups`; and the
        names of those that the data decide.
    effects
        Each node's sender and receiver effect, as [node, 2].
    membership, shares
        The probability of each group as [node, group], and its prior probability.
    chance
        Each pair's prior chance of being an edge, given the evidence about all other pairs, as
        float32 [source, target]. Until the first sweep it is None, and the density stands for it.
    sampled
        Under MCMC, the share of sweeps in which each pair that is in no event was an edge.
    plain_intercept
        Under MCMC with triangles and groups, the intercept that would give the density without
        triangles. The prior's normaliser for each choice of groups is taken there.
    hint_interval
        The central 90% interval of the hint's effect, if that is learned.
    """

    values: dict[str, float]
    learned: tuple[str, ...]
    intercept: float
    effects: np.ndarray
    membership: np.ndarray
    shares: np.ndarray
    chance: np.ndarray | None = None
    sampled: np.ndarray | None = None
    plain_intercept: float | None = None
    hint_interval: tuple[float, float] | None = None

    @property
    def has_evidence(self) -> bool:
        """Whether dyads are independent, with few parameters, so that the log evidence holds."""
        return self.values.keys() <= {"reciprocity", "hint"}

    def odds(self, marks: np.ndarray) -> Odds:
        return Odds(
            send=np.exp(self.intercept + self.effects[:, 0]),
            receive=np.exp(self.effects[:, 1]),
            mutual=math.exp(self.values.get("reciprocity", 0.0)),
            inside=math.exp(self.values.get("blocks", 0.0)),
            hinted=math.exp(self.values.get("hint", 0.0)),
            closure=float(self.values.get("triangles", 0.0)),
            marks=marks,
        )
