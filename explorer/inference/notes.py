"""Cautions about the data that a reader of a result should hear."""

from collections.abc import Iterator

import numpy as np

from explorer.data.cascades import Cascades
from explorer.inference.problem import Problem
from explorer.priors.gaussian import Gaussian

_ENOUGH_CASCADES = 30  # to tell a missing size from chance
_ENOUGH_EVENTS = 50
_DENSE = 0.5


def least_size(cascades: Cascades) -> int:
    """The size below which cascades seem to have been left out of the data; 1 if none were."""
    return int(cascades.sizes.min()) if len(cascades) >= _ENOUGH_CASCADES else 1


def notes_on(problem: Problem) -> tuple[str, ...]:
    notes = []
    if (size := least_size(problem.cascades)) > 1:
        notes.append(
            f"No cascade has fewer than {size} nodes. If smaller ones were left out of the data, "
            "the weights are too high."
        )
    events = int(problem.data.count.sum())
    if len(problem.cascades) and not events:
        notes.append("No cascade goes on after its first moment, so nothing points to any edge.")
    elif "density" in problem.prior.learned() and events < max(_ENOUGH_EVENTS, len(problem.nodes)):
        notes.append(
            f"With {events:,} events to explain, the data say little about the density, "
            "so the probabilities lean on its starting value."
        )
    if "density" in problem.prior.learned() and problem.density > _DENSE:
        notes.append(
            "These data fit many weak edges rather than a few strong ones, so most pairs are "
            "probable. The expected weight says which of them matter."
        )
    return (*notes, *_notes_on_knowledge(problem))


def _notes_on_knowledge(problem: Problem) -> Iterator[str]:
    facts, prior = problem.facts, problem.prior
    if len(facts.known) and not prior.has_spike:
        yield f"Known edges change nothing: under the {prior.key} prior every pair has a weight."
    if len(facts.gaussian) and not isinstance(prior, Gaussian):
        yield "The means and sds of single edges are not used: they belong to the gaussian prior."
    hint = facts.hint @ [len(problem.nodes), 1], facts.hint @ [1, len(problem.nodes)]
    if len(facts.hint) and not np.isin(*hint).any():
        yield (
            "The hint lists each pair one way only, so it says nothing of the edges back. "
            "If it is mutual, as borders are, list each pair both ways."
        )
