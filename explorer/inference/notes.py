"""Cautions about the data that a reader of a result should hear."""

from explorer.data.cascades import Cascades
from explorer.inference.problem import Problem

_ENOUGH_CASCADES = 30  # to tell a missing size from chance
_ENOUGH_EVENTS = 50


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
    if "density" in problem.prior.learned() and events < max(_ENOUGH_EVENTS, len(problem.nodes)):
        notes.append(
            f"With {events:,} events to explain, the data say little about the density, "
            "so the probabilities lean on its starting value."
        )
    return tuple(notes)
