"""What a prior provides: the chance that an edge exists, and the density of its strength."""

from typing import ClassVar, NamedTuple

import param

from explorer.models.reduced import Units
from explorer.options import Options
from explorer.priors.slab import Slab

Values = dict[str, float]

_USUAL_DENSITY, _USUAL_LINKS = 0.05, 5.0
_PRIOR_EDGES = 2.0  # how many edges' worth of belief the starting density carries
_USUAL_CUTOFF = 0.05


class EdgeSums(NamedTuple):
    """Posterior expectations, summed over the pairs whose existence is in question."""

    pairs: float
    edges: float
    strength: float  # Σ θ over the edges
    log_weight: float  # Σ log u over the edges


class Prior(Options):
    """A prior under which pairs are independent. Its `values` are numbers by name."""

    section = "prior"
    has_spike: ClassVar[bool] = False  # some mass is at exactly zero: the edge may not exist
    needs_bounded: ClassVar[bool] = False  # it is a proper density only for weights from 0 to 1

    def start(self, units: Units, nodes: int) -> Values:
        """Every parameter's value: the user's, or a default from which learning starts."""
        return {}

    def slab(self, values: Values, units: Units) -> Slab:
        raise NotImplementedError

    def learned(self) -> tuple[str, ...]:
        """The names of the values that `learn` fits to the data."""
        return ()

    def learn(self, values: Values, sums: EdgeSums, units: Units, nodes: int) -> Values:
        """The M step: the learned values that are best for these expectations."""
        return {}


class SmoothPrior(Prior):
    """Every pair has some weight, so an edge is a weight above a cut-off."""

    cutoff = param.Number(
        None,
        bounds=(1e-12, 1e6),
        softbounds=(0.01, 0.5),
        step=0.01,
        label="Edge cut-off",
        doc="A pair counts as an edge when its weight is above this; by default 0.05, "
        "scaled to the data where weights are not probabilities.",
        precedence=-1,
    )

    def start(self, units: Units, nodes: int) -> Values:
        return {"cutoff": self.cutoff or _USUAL_CUTOFF * units.typical}


class SpikePrior(Prior):
    """An edge exists with probability `density`; otherwise its weight is exactly zero."""

    has_spike = True

    density = param.Number(
        None,
        bounds=(1e-7, 0.999),
        softbounds=(0.0001, 0.9),
        label="Density",
        doc="The share of ordered pairs that are edges. Learned unless you fix it.",
    )

    def start(self, units: Units, nodes: int) -> Values:
        return {"density": self.density or usual_density(nodes)}

    def learned(self) -> tuple[str, ...]:
        return ("density",) if self.density is None else ()

    def learn(self, values: Values, sums: EdgeSums, units: Units, nodes: int) -> Values:
        if self.density is not None:
            return {}
        pairs = sums.pairs + _PRIOR_EDGES / usual_density(nodes)
        return {"density": (sums.edges + _PRIOR_EDGES) / pairs}


def usual_density(nodes: int) -> float:
    """A sparse start: learning recovers from too few edges, and can stick at too many."""
    return min(_USUAL_DENSITY, _USUAL_LINKS / max(nodes, 1))
