"""The table of methods, and which pairings work."""

from collections.abc import Sequence

from explorer.inference.bohning import Bohning
from explorer.inference.bp import BeliefPropagation
from explorer.inference.map import MAP
from explorer.inference.mcmc import MCMC
from explorer.inference.method import Method
from explorer.inference.vi import VI
from explorer.models import MODELS
from explorer.priors import PRIORS

METHODS: dict[str, type[Method]] = {
    method.key: method
    for method in (BeliefPropagation, MCMC, VI, Bohning, MAP)
}


def obstacle(model: str, prior: str, method: str, structure: Sequence[str] = ()) -> str | None:
    """Why these choices cannot work together, if they cannot."""
    return METHODS[method].obstacle(MODELS[model], PRIORS[prior])
