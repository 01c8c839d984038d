"""The table of methods, and which pairings work."""

from collections.abc import Sequence

from explorer.inference.climbing.bohning import Bohning
from explorer.inference.climbing.map import MAP
from explorer.inference.climbing.vi import VI
from explorer.inference.method import Method
from explorer.inference.propagation.bp import BeliefPropagation
from explorer.inference.sampling.mcmc import MCMC
from explorer.models import MODELS
from explorer.priors import PRIORS

METHODS: dict[str, type[Method]] = {
    method.key: method for method in (BeliefPropagation, MCMC, VI, Bohning, MAP)
}


def obstacle(model: str, prior: str, method: str, structure: Sequence[str] = ()) -> str | None:
    """Why these choices cannot work together, if they cannot."""
    if why := METHODS[method].obstacle(MODELS[model], PRIORS[prior]):
        return why
    if not structure:
        return None
    subject = "A hint" if list(structure) == ["hint"] else "A structure prior"
    if not METHODS[method].structured:
        return f"{subject} needs belief propagation (bp) or MCMC."
    if not PRIORS[prior].has_spike:
        return f"{subject} says which edges exist, and under the {prior} prior every pair is one."
    if not MODELS[model].hazards_add:
        return f"{subject} is learned by belief propagation, which the {model} model lacks."
    return None
