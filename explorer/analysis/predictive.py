"""Predictive checks: data sets simulated as the real one was observed, beside the real one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.analysis.draws import simulate_like
from explorer.analysis.refits import take
from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.inference import Posterior

LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
FIGURES = ("size", "duration", "die at once")

_FEWEST, _MOST = 20, 400  # cascades in one simulated data set
_WORK = 400_000  # edges tried in one simulated data set, unless it has only the fewest cascades
_TRIES = 8  # to make cascades that are large enough to have been kept
_POINTS = 60
_SURPRISE = 4.0  # standard deviations


class Summary(NamedTuple):
    """Of each cascade in a data set."""

    size: np.ndarray
    duration: np.ndarray
    died: np.ndarray  # it got no further than its sources, or than the least size


class Band(NamedTuple):
    """The share of cascades that reach each x: at `LEVELS` over the simulations, and observed."""

    x: np.ndarray
    simulated: np.ndarray  # [level, x]
    observed: np.ndarray


@dataclass(frozen=True, eq=False)
class Predictive:
    """Simulated data sets, each on a network of its own, and the cascades that they imitate.

    Attributes
    ----------
    least
        Smaller cascades seem to have been left out of the data, and were left out here too.
    held_out
        The observed cascades took no part in fitting what was simulated from.
    """

    simulated: tuple[Summary, ...]
    observed: Summary
    least: int
    held_out: bool
    step: float  # of the grid that times lie on; zero in continuous time

    def figures(self, name: str) -> tuple[np.ndarray, float]:
        """One of `FIGURES`, as a mean over cascades: in each simulated data set, and observed."""
        column = FIGURES.index(name)
        simulated = np.array([summary[column].mean() for summary in self.simulated])
        return simulated, float(self.observed[column].mean())

    def conflicts(self, name: str) -> bool:
        """Whether the observed figure lies far outside all the simulated ones."""
        simulated, observed = self.figures(name)
        count = min(len(self.observed.size), len(self.simulated[0].size))
        if name == "die at once":  # on this scale a share's sampling sd is the same everywhere
            angles, angle = np.arcsin(np.sqrt(simulated)), np.arcsin(np.sqrt(observed))
            return stands_out(angles, angle, 0.5 / count**0.5)
        # The shift keeps the log of a mean near zero from swinging wildly.
        shift = 0.1 * max(simulated.mean(), observed) * (name == "duration") + 1e-300
        return stands_out(
            np.log(simulated + shift), np.log(observed + shift), max(0.04, 0.5 / count**0.5)
        )

    def reach(self, name: str) -> float:
        """The largest "size" or "duration": observed, or in a typical simulated data set."""
        simulated = np.median([getattr(part, name).max() for part in self.simulated])
        return float(max(getattr(self.observed, name).max(), simulated))

    def band(self, name: str, top: float | None = None) -> Band:
        """For "size" or "duration", up to `top`: by default, to its reach."""
        columns = [np.sort(getattr(part, name)) for part in (self.observed, *self.simulated)]
        top = top or self.reach(name) or 1.0
        if name == "size":
            x = np.unique(np.rint(np.geomspace(self.least, max(top, self.least + 1), _POINTS)))
        elif 0 < top <= self.step * _POINTS:
            x = np.arange(np.ceil(top / self.step) + 1) * self.step
        else:
            x = np.linspace(0, top, _POINTS)
        shares = np.array([1 - np.searchsorted(c, x - 1e-9 * top) / len(c) for c in columns])
        return Band(x, np.quantile(shares[1:], LEVELS, axis=0), shares[0])


def stands_out(simulated: np.ndarray, observed: float, least_sd: float) -> bool:
    """Beyond every simulated value, and by so much that chance does it under once in 1,000."""
    far = abs(observed - simulated.mean()) > _SURPRISE * max(simulated.std(ddof=1), least_sd)
    return bool(far and not simulated.min() <= observed <= simulated.max())


def summarise(cascades: Cascades, least: int) -> Summary:
    duration = cascades.time[cascades.start[1:] - 1] - cascades.time[cascades.start[:-1]]
    return Summary(cascades.sizes, duration, (duration == 0) | (cascades.sizes <= least))


def predict(
    posterior: Posterior,
    networks: Iterable[Network],
    observed: Cascades,
    rng: np.random.Generator,
    *,
    least: int = 1,
    knows_nodes: bool,
    held_out: bool = False,
    each: Callable[[Network], object] = lambda network: None,
) -> Predictive:
    """Simulate a data set on each network, from the real sources and to the real ends.

    Parameters
    ----------
    knows_nodes
        The networks come from a posterior. A cascade below the `least` size is then begun again
        at the same source. In a prior's network any node could be that source, so any is used.
    each
        Called with every network, after its simulation.
    """
    simulated, count = [], 0
    for network in networks:
        count = count or _affordable(posterior, network, observed, rng)
        chosen = rng.choice(len(observed), count, replace=False)
        kept: list[Summary] = []
        for _ in range(_TRIES):
            summary = summarise(
                simulate_like(posterior, network, take(observed, chosen), rng), least
            )
            large = summary.size >= least
            kept.append(Summary(*(column[large] for column in summary)))
            chosen = chosen[~large] if knows_nodes else chosen
            if sum(len(part.size) for part in kept) >= count:
                break
        # Where no cascade is ever large enough, the small ones are what there is to show.
        whole = Summary(*(np.concatenate(column)[:count] for column in zip(*kept, strict=True)))
        simulated.append(whole if len(whole.size) else summary)
        each(network)
    step = posterior.problem.reduction.delays.step
    return Predictive(tuple(simulated), summarise(observed, least), least, held_out, step)


def _affordable(
    posterior: Posterior, network: Network, observed: Cascades, rng: np.random.Generator
) -> int:
    """How many cascades to simulate on each network. Too few only widen the bands."""
    trial = take(observed, rng.integers(len(observed), size=_FEWEST))
    nodes = len(network.nodes)
    size = simulate_like(posterior, network, trial, rng).sizes.mean()
    work = size * (10 + len(network.source) / nodes) + nodes * posterior.problem.background.any()
    return min(int(np.clip(_WORK / work, _FEWEST, _MOST)), len(observed))
