"""A sweep of belief propagation, and questions to the beliefs that it leaves."""

import math
from typing import NamedTuple

import numpy as np

from explorer.inference.problem import Terms
from explorer.inference.propagation import bp_grid, bp_moments, quadrature
from explorer.inference.propagation.bp_moments import Moments
from explorer.inference.propagation.messages import LEAST_REST, Messages, cavity, gather, reach_of
from explorer.models.reduced import STEP
from explorer.numerics.jit import kernel
from explorer.numerics.lanes import log, saturate

_LOG_RATIO_LIMIT = 600.0


class Beliefs(NamedTuple):
    """By candidate, as of its last update. Means are given that the edge exists."""

    exists: np.ndarray
    log_ratio: np.ndarray  # of the likelihoods, slab against spike
    weight: np.ndarray
    weight_sd: np.ndarray
    strength: np.ndarray  # float32, as is the next: only their sums are learned from
    log_weight: np.ndarray


class Tallies(NamedTuple):
    """By target, as of its last sweep."""

    change: np.ndarray  # the largest move of a probability, or of a mean in tens of its sd
    log_evidence: np.ndarray
    unexplained: np.ndarray  # the expected number of events that the background caused
    transmissions: np.ndarray  # the expected number that parents caused
    scale_score: np.ndarray  # the events' part of d log evidence / d log delay scale


@kernel
def sweep(
    terms: Terms,
    state: Messages,
    beliefs: Beliefs,
    tallies: Tallies,
    moments: Moments,
    damping: np.ndarray,
    targets: np.ndarray,
) -> None:
    """Update each candidate of the targets once, in order.

    The log evidence is Bethe's, in the form that is stationary in the messages, and so is close
    before they converge: Σ log Z_pair + Σ log Z_event − Σ log Z_entry − at_risk·ε.
    """
    data = terms.data
    for target in targets:
        background = terms.background[target]
        gather(data, state, target, background)
        change = score = 0.0
        evidence = -data.at_risk[target] * background
        for pair in range(data.pair_start[target], data.pair_start[target + 1]):
            if bp_moments.suits(data, moments, pair):
                new = bp_moments.update(terms, state, moments, pair, damping[target])
            else:
                new = bp_grid.update(terms, state, pair, damping[target])
            evidence += new.log_evidence
            score += new.scale_score
            shift = abs(new.weight - beliefs.weight[pair]) / (
                10.0 * new.weight_sd + 1e-9 * new.weight
            )
            change = max(
                change, abs(new.exists - beliefs.exists[pair]), new.exists * min(shift, 1.0)
            )
            beliefs.exists[pair], beliefs.strength[pair] = new.exists, new.strength
            beliefs.weight[pair], beliefs.weight_sd[pair] = new.weight, new.weight_sd
            beliefs.log_weight[pair] = new.log_weight
            beliefs.log_ratio[pair] = min(max(new.log_ratio, -_LOG_RATIO_LIMIT), _LOG_RATIO_LIMIT)

        unexplained = events = 0.0
        alone = saturate(background) if data.form == STEP else background
        for event in range(data.event_start[target], data.event_start[target + 1]):
            total, count = state.total[event], data.count[event]
            chance = max(1.0 - total if data.form == STEP else total, LEAST_REST)
            evidence += count * log(chance)
            unexplained += count * alone / chance
            events += count
        tallies.change[target], tallies.log_evidence[target] = change, evidence
        tallies.unexplained[target], tallies.scale_score[target] = unexplained, score
        tallies.transmissions[target] = max(events - unexplained, 0.0)


@kernel
def seed_messages(
    terms: Terms, state: Messages, strengths: np.ndarray, first: int, last: int
) -> None:
    """Set some targets' messages as if the strengths were exact; with none, from a rough guess."""
    data = terms.data
    for target in range(first, last):
        for pair in range(data.pair_start[target], data.pair_start[target + 1]):
            successes = 1.0 + data.entry_start[pair + 1] - data.entry_start[pair]
            guess = 0.1 * successes / (data.exposure[pair] + successes / terms.slab.centre)
            for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
                dose = data.mass[entry] * (strengths[pair] if len(strengths) else guess)
                state.message[entry] = dose / (1.0 + dose) if data.form == STEP else dose
        gather(data, state, target, terms.background[target])


@kernel
def distribution(
    terms: Terms,
    state: Messages,
    pairs: np.ndarray,
    points: np.ndarray,
    inverse: bool,
    out: np.ndarray,
) -> None:
    """Each pair's cdf at some strengths or, if `inverse`, its quantiles at some levels."""
    for row, pair in enumerate(pairs):
        belief, _, _, _, _, _, low, high = bp_grid.slab_belief(terms, state, pair, 1.0)
        for k, point in enumerate(points):
            if inverse:
                out[row, k] = (low + (high - low) * quadrature.position_of(belief, point)) ** 2
            else:
                out[row, k] = quadrature.cumulative(belief, (math.sqrt(point) - low) / (high - low))


@kernel
def log_likelihood(terms: Terms, state: Messages, pair: int, strengths: np.ndarray) -> np.ndarray:
    """The log of e^(−exposure·θ) times a candidate's messages, at any strengths."""
    data = terms.data
    values = -data.exposure[pair] * strengths
    for entry in range(data.entry_start[pair], data.entry_start[pair + 1]):
        event = data.event[entry]
        rest, gain = cavity(data.form, state.total[event], state.message[entry])
        for k, strength in enumerate(strengths):
            factor = rest + gain * reach_of(data.form, data.mass[entry] * strength)
            values[k] += data.count[event] * log(factor)
    return values
