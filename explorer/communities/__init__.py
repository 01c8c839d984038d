"""The communities of a known network: the MAP partition of a Bayesian stochastic block model."""

from explorer.communities.detect import find_partition, score_partition, search
from explorer.communities.partition import Partition, normalised_mutual_information

__all__ = [
    "Partition",
    "find_partition",
    "normalised_mutual_information",
    "score_partition",
    "search",
]
