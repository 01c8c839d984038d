"""The table of methods, and which pairings work."""

from collections.abc import Sequence

from explorer.inference.bp import BeliefPropagation
from explorer.inference.mcmc import MCMC
from explorer.inference.method import Method
from explorer.models import MODELS
from explorer.priors import PRIORS

METHODS: dict[str, type[Method]] = {
    method.key: method
    for method in (
        BeliefPropagation,
        MCMC,
    )
}


def obstacle(model: str, prior: str, method: str, structure: Sequence[str] = ()) -> str | None:
    """Why these choices cannot work together, if they cannot."""
    return METHODS[method].obstacle(MODELS[model], PRIORS[prior])
