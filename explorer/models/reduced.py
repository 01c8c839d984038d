"""What every model reduces cascades to, and all that the methods know of a model.

The log-likelihood is

    − Σ_pairs exposure·θ − Σ_nodes at_risk·ε + Σ_events count·g(ε + Σ_entries mass·θ)

with g(z) = log(1 − e^−z) in the step form and log z in the rate form. In the logistic form an
event adds count·log σ(z) + misses·log σ(−z), ε is the intercept, and the linear terms are zero.
"""

from typing import Any, NamedTuple

import numpy as np

from explorer.numerics.jit import kernel

STEP, RATE, LOGISTIC = 0, 1, 2


class Reduced(NamedTuple):
    """The candidates (pairs that occur in an event), sorted by target and then source.

    An entry says that a candidate's source is a possible parent in an event.
    """

    form: int
    pair_start: np.ndarray  # target j has the candidates pair_start[j]:pair_start[j + 1]
    source: np.ndarray  # int32, by candidate
    exposure: np.ndarray  # by candidate
    entry_start: np.ndarray  # candidate p has the entries entry_start[p]:entry_start[p + 1]
    event: np.ndarray  # int32, by entry
    mass: np.ndarray  # by entry
    mass_slope: np.ndarray  # float32, d log mass / d log scale by entry; empty without a scale
    event_start: np.ndarray  # target j has the events event_start[j]:event_start[j + 1]
    count: np.ndarray  # type: ignore[assignment]  # int32, by event: identical ones are merged
    misses: np.ndarray  # int32, by event in the logistic form; otherwise empty
    at_risk: np.ndarray  # by node: steps in the step form, time in the rate form

    @property
    def target(self) -> np.ndarray:
        """Each candidate's target."""
        return _owners(self.pair_start)

    def target_of(self, pairs: Any) -> Any:
        """The targets of some candidates."""
        return np.searchsorted(self.pair_start, pairs, "right") - 1

    @property
    def event_target(self) -> np.ndarray:
        return _owners(self.event_start)

    @property
    def entry_pair(self) -> np.ndarray:
        return _owners(self.entry_start)

    @property
    def cost(self) -> np.ndarray:
        """The cumulative work of a sweep over the targets, for sharing it among threads."""
        return self.entry_start[self.pair_start] + 3 * self.pair_start

    def log_terms(self, events: np.ndarray | slice, totals: np.ndarray) -> np.ndarray:
        """Those events' terms of the log-likelihood, given their totals z on the last axis."""
        if self.form == LOGISTIC:
            trials = self.count[events] + self.misses[events]
            return self.count[events] * totals - trials * np.logaddexp(0, totals)
        chance = -np.expm1(-totals) if self.form == STEP else totals
        return self.count[events] * np.log(np.maximum(chance, 1e-300))

    def find(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """The candidate index of each pair, or −1."""
        pairs = np.array(np.broadcast_arrays(source, target), np.int64)
        if pairs.size and not 0 <= pairs.min() <= pairs.max() < len(self.at_risk):
            raise IndexError("no such node")
        found = _find(self.pair_start, self.source, pairs.reshape(2, -1))
        return found.reshape(pairs.shape[1:])


@kernel
def _find(pair_start: np.ndarray, sources: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    found = np.empty(pairs.shape[1], np.int64)
    for k in range(len(found)):
        source, low, end = pairs[0, k], pair_start[pairs[1, k]], pair_start[pairs[1, k] + 1]
        high = end
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if sources[middle] < source else (low, middle)
        found[k] = low if low < end and sources[low] == source else -1
    return found


def without_events(exposure: np.ndarray) -> Reduced:
    """Pairs that occur in no event, as the candidates of a single target."""
    size, none = len(exposure), np.empty(0, np.int32)
    return Reduced(
        form=STEP,
        pair_start=np.array([0, size]),
        source=np.zeros(size, np.int32),
        exposure=np.array(exposure, np.float64),
        entry_start=np.zeros(size + 1, np.int64),
        event=none,
        mass=np.empty(0),
        mass_slope=np.empty(0, np.float32),
        event_start=np.zeros(2, np.int64),
        count=none,
        misses=none,
        at_risk=np.zeros(1),
    )


def _owners(start: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(start) - 1, dtype=np.int32), np.diff(start))


class Units(NamedTuple):
    """How a strength θ is shown, and what size of it is ordinary."""

    bounded: bool  # users see the weight 1 − e^−θ, a probability; otherwise θ itself
    typical: float = 1.0  # default priors and cut-offs are multiples of this

    def weight(self, strength: np.ndarray) -> np.ndarray:
        return -np.expm1(-strength) if self.bounded else strength

    def strength(self, weight: np.ndarray) -> np.ndarray:
        return -np.log1p(-np.minimum(weight, 1 - 2**-52)) if self.bounded else weight

    @property
    def top(self) -> float:
        """The upper end of a weight axis."""
        return 1.0 if self.bounded else 2 * self.typical
