"""Priors over networks."""

from explorer.priors.base import Prior
from explorer.priors.drawn import Drawn
from explorer.priors.exponential import Exponential
from explorer.priors.flat import Flat
from explorer.priors.gaussian import Gaussian
from explorer.priors.sparse import Sparse

__all__ = ["PRIORS", "Prior"]

PRIORS: dict[str, type[Prior]] = {
    prior.key: prior for prior in (Sparse, Gaussian, Exponential, Flat, Drawn)
}
