"""Which edges a picture of the network draws."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.plots.graph import NO_EDGES, Edges

if TYPE_CHECKING:
    from explorer.inference import Posterior

_MOST_EDGES = 300_000
_LEAST_HAZE = 0.02
_MOST_HAZE = 1_200


class Cutoff(NamedTuple):
    """Keep edges of at least this "probability", or as many as this "fdr" allows.

    The false discovery rate of a set of edges is the mean of 1 − probability over it.
    """

    rule: str = "probability"
    level: float = 0.5


class Choice(NamedTuple):
    """The edges that pass, strongest first, and the strongest of those that do not."""

    edges: Edges
    haze: Edges
    complete: bool = True

    @property
    def expected_false(self) -> float:
        return float(np.sum(1 - self.edges.probability, dtype=float))


def choose_edges(posterior: Posterior, cutoff: Cutoff) -> Choice:
    """Apply a cut-off. A point estimate has no probabilities, so all its edges pass."""
    count = len(posterior.nodes)
    pairs = count * (count - 1)
    asked = min(pairs, max(10_000, 30 * count), _MOST_EDGES)
    least = min(cutoff.level, _LEAST_HAZE) if cutoff.rule == "probability" else 0.0
    ranked = Edges(*posterior.strongest(asked, least))
    if posterior.is_point:
        ranked = ranked.take(ranked.weight > 0)
        return Choice(ranked._replace(probability=np.ones(len(ranked.source))), NO_EDGES)
    probability = ranked.probability
    if cutoff.rule == "fdr":
        rate = np.cumsum(1 - probability, dtype=float) / np.arange(1, len(probability) + 1)
        kept = int(np.count_nonzero(rate <= cutoff.level))
    else:
        kept = int(np.count_nonzero(probability >= cutoff.level))
    rest = ranked.take(slice(kept, None))
    # Where equal pairs outnumber what can be drawn, any choice among them would invent a pattern.
    floor = rest.probability[_MOST_HAZE] if len(rest.source) > _MOST_HAZE else 0
    haze = rest.take(rest.probability > max(floor, _LEAST_HAZE))
    return Choice(ranked.take(slice(kept)), haze, kept < asked or asked == pairs)
