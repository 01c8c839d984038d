"""The quantities that are known about every pair, from the marginals of a set of pairs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from explorer.inference.method import Marginals
from explorer.inference.problem import Terms
from explorer.models.reduced import Units

INTERVAL = np.array([0.05, 0.95])
BINS = 20  # of weight, beside the spike, for the entropy of a whole posterior


class Layer(NamedTuple):
    title: str
    meaning: str


LAYERS = {
    "probability": Layer("Edge probability", "The chance that the edge exists."),
    "weight": Layer("Weight", "The mean weight, given that the edge exists."),
    "expected_weight": Layer("Expected weight", "The mean weight, counting no edge as zero."),
    "sd": Layer("Weight sd", "The sd of the weight, given that the edge exists."),
    "uncertainty": Layer("Uncertainty", "The entropy of whether the edge exists, in bits."),
    "entropy": Layer("Entropy", f"The entropy of no edge and {BINS} bins of weight, in bits."),
}


def binary_entropy(probability: np.ndarray) -> np.ndarray:
    return (entr(probability) + entr(1 - probability)) / np.log(2).astype(probability.dtype)


@dataclass(frozen=True, eq=False)
class Columns:
    """Computes each quantity on first use. There is one for the candidates, one for the rungs."""

    terms: Terms
    marginals: Marginals
    units: Units
    cutoff: float | None  # the weight above which a pair is an edge; None if there is a spike

    @property
    def everyone(self) -> np.ndarray:
        return np.arange(len(self.marginals.exists))

    @property
    def chance(self) -> np.ndarray:
        """That the edge exists, under the prior and given the evidence about other pairs."""
        return np.broadcast_to(self.terms.chance, len(self.exists))

    @property
    def exists(self) -> np.ndarray:
        return self.marginals.exists

    @cached_property
    def probability(self) -> np.ndarray:
        if self.cutoff is None or self.marginals.is_point:
            return self.exists
        cutoff = self.units.strength(np.array([self.cutoff]))
        return self.exists * (1 - self.marginals.cdf(self.terms, self.everyone, cutoff)[:, 0])

    @property
    def weight(self) -> np.ndarray:
        return self.marginals.weight

    @property
    def sd(self) -> np.ndarray:
        return self.marginals.weight_sd

    def quantiles(self, pairs: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Of the weight, given that the edge exists, as [pair, level]."""
        return self.units.weight(self.marginals.quantiles(self.terms, pairs, levels))

    def histograms(self, pairs: np.ndarray) -> np.ndarray:
        """The mass in each fixed bin of weight, given that the edge exists, as [pair, bin]."""
        edges = self.units.strength(np.linspace(0, self.units.top, BINS + 1)[1:-1])
        below = np.maximum.accumulate(self.marginals.cdf(self.terms, pairs, edges), axis=1)
        return np.diff(below, axis=1, prepend=0.0, append=1.0)

    @cached_property
    def slab_entropy(self) -> np.ndarray:
        parts = np.array_split(self.everyone, len(self.everyone) // 200_000 + 1)
        return np.concatenate([entr(self.histograms(p)).sum(axis=1) for p in parts]) / np.log(2)
