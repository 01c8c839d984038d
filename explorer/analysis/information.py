"""The information that a cascade from each node is expected to give about the network.

Simulating cascades on posterior draws says which trials (see `trials`) a source leads to. A trial
is worth less when other parents, or the background, may activate its target at the same time.
The sum over the pairs is the expected fall in their entropies, in bits.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from explorer.analysis.draws import draw_networks, simulate_like, starts_at
from explorer.analysis.hazards import as_hazards
from explorer.analysis.reach import Report, affordable_draws, cascade_work, ignore
from explorer.analysis.trials import RECIPROCITY, Trials, value_trials
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.models.delays import Delays, integral
from explorer.models.timeline import elapsed_times
from explorer.numerics.jit import inner, kernel

_WORK = 150_000_000  # in pairs visited
_LEAST_DRAWS, _HELD_EVENTS = 8, 500_000


@dataclass(frozen=True, eq=False)
class Information:
    """What one more cascade is expected to teach.

    Attributes
    ----------
    about
        [source, sender]: bits about the edges that leave `sender`, from a cascade at `source`.
    fading
        By sender: once b bits about its edges have been planned for, further trials are worth
        1 / (1 + fading · b) of what they are now.
    """

    about: csr_array
    fading: np.ndarray

    @property
    def gain(self) -> np.ndarray:
        """The bits expected from a cascade at each node."""
        return self.about.sum(axis=1)

    def plan(self, count: int, most: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Choose sources greedily, each `most` times at most, with its gain after those before."""
        about, planned = self.about, np.zeros(len(self.fading))
        sources, gains = np.empty(count, np.int64), np.empty(count)
        left = np.full(len(planned), most)
        bound = self.gain  # gains only fall, so an old one need not be updated unless it leads
        for k in range(count):
            while True:
                best = bound.argmax()
                row = slice(about.indptr[best], about.indptr[best + 1])
                sender, bits = about.indices[row], about.data[row]
                bound[best] = np.sum(bits / (1 + self.fading[sender] * planned[sender]))
                if bound.argmax() == best:
                    break
            sources[k], gains[k] = best, bound[best]
            planned[sender] += bits
            left[best] -= 1
            if not left[best]:
                bound[best] = -np.inf
        return sources, gains


def expected_information(
    posterior: Posterior,
    seed: int | np.random.Generator = 0,
    draws: int = 400,
    report: Report = ignore,
    reciprocity: float = RECIPROCITY,
) -> Information:
    """Simulate from each node on up to `draws` posterior draws.

    Where that would take too long, only the nodes whose own edges are most worth testing are
    simulated, and the others are credited with their own edges alone. With `reciprocity=0`
    the posterior is taken at its word that the reverse of an edge is unlikely.
    """
    if posterior.is_point:
        raise InputError(
            "A point estimate has no uncertainty for an experiment to reduce. "
            "Fit with another method, such as bp."
        )
    rng, count = np.random.default_rng(seed), len(posterior.nodes)
    trials = value_trials(posterior, reciprocity)
    own = trials.own_bits
    draws = affordable_draws(posterior, draws)
    networks = draw_networks(posterior, draws, rng)
    first = next(networks)
    row = 1 + len(trials.bits) / count
    affordable = _WORK / cascade_work(posterior, first, np.arange(count), rng, row)
    draws = min(draws, max(int(affordable / count), _LEAST_DRAWS))
    best_first = np.argsort(-own, kind="stable")
    simulated, others = map(np.sort, np.split(best_first, [max(int(affordable / draws), 1)]))
    starts = starts_at(posterior, simulated)
    watched = math.inf if starts.ends is None else float(starts.ends[0])
    delays, _ = as_hazards(posterior.problem)
    about = csr_array((own[others], (others, others)), (count, count))
    held: list[tuple[np.ndarray, ...]] = []
    for draw, network in zip(range(draws), chain([first], networks), strict=False):
        report(draw / draws)
        cascades = simulate_like(posterior, network, starts, rng)
        events = cascades.start, cascades.node, elapsed_times(cascades)
        bits = _event_bits(trials, delays, *events, watched) / draws
        held.append((bits, np.repeat(simulated, cascades.sizes), cascades.node))
        if draw == draws - 1 or len(held) * len(bits) > _HELD_EVENTS:
            bits, *places = map(np.concatenate, zip(*held, strict=True))
            about, held = about + csr_array((bits, tuple(places)), about.shape), []
    return Information(about, trials.fading)


@inner
def _remaining(trials: Trials, wait: float) -> float:
    """The share of a node's hazard that is left after a wait."""
    return math.exp(-wait / trials.memory) if trials.memory else 0.0


@kernel
def _event_bits(
    trials: Trials,
    delays: Delays,
    start: np.ndarray,
    node: np.ndarray,
    elapsed: np.ndarray,
    watched: float,
) -> np.ndarray:
    """The information in each event's trials, given its rivals at their posterior means."""
    count = len(trials.background)
    bits, rival, since = np.zeros(len(node)), np.zeros(count), np.zeros(count)
    active = np.full(count, math.inf)
    for cascade in range(len(start) - 1):
        first, last = start[cascade], start[cascade + 1]
        for event in range(first, last):
            active[node[event]] = elapsed[event]
        joined, crowd = first, 0.0
        for event in range(first, last):
            now, sender = elapsed[event], node[event]
            if joined == event > first:
                crowd *= _remaining(trials, now - elapsed[event - 1])
            while joined < last and elapsed[joined] == now:
                for pair in range(trials.start[node[joined]], trials.start[node[joined] + 1]):
                    j = trials.target[pair]
                    if rival[j] and since[j] != now:
                        rival[j] *= _remaining(trials, now - since[j])
                    since[j] = now
                    rival[j] += trials.hazard[pair]
                joined, crowd = joined + 1, crowd + 1
            whole = integral(delays, min(watched - now, 1e100))[0]
            # Pairs that are not listed are all unlikely, and so rivals of about equal strength.
            total = whole * trials.other_bits[sender] * (1 - (joined - first - 1) / count) / crowd
            for pair in range(trials.start[sender], trials.start[sender + 1]):
                j = trials.target[pair]
                if active[j] > now:
                    exposure = whole
                    if active[j] < math.inf:
                        exposure = integral(delays, active[j] - now)[0]
                    z = max(rival[j] - trials.hazard[pair], 0.0) + trials.background[j]
                    odds = z * (1 + z / 2 * (1 + z / 3)) if delays.step else z  # e^z − 1
                    tolerance = trials.tolerance[pair]
                    total += exposure * trials.bits[pair] * tolerance / (tolerance + odds)
            bits[event] = total / trials.length
        for event in range(first, last):
            active[node[event]] = math.inf
            for pair in range(trials.start[node[event]], trials.start[node[event] + 1]):
                rival[trials.target[pair]] = 0.0
    return bits
