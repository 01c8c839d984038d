"""A scored division of a network's nodes into groups."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from explorer.communities.model import BlockModel
from explorer.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Partition:
    """Groups of nodes, and what a stochastic block model makes of them.

    Attributes
    ----------
    nodes
        The names of the nodes.
    labels
        Each node's group (int32), numbered from the largest; ties go to the earlier node.
    log_likelihood, log_prior
        In nats. More groups tend to raise the first and lower the second.
    densities
        The share of the possible edges that exist, from the row's group to the column's.
    degree_corrected, directed
        The model that gave the scores.
    colours
        The same groups under numbers that last from one snapshot of a search to the next,
        whereas `labels` change whenever one group outgrows another.
    step
        What the search did to get here.
    """

    nodes: tuple[str, ...]
    labels: np.ndarray
    log_likelihood: float
    log_prior: float
    densities: np.ndarray
    degree_corrected: bool
    directed: bool
    colours: np.ndarray
    step: str = ""

    @classmethod
    def of(
        cls, nodes: tuple[str, ...], model: BlockModel, colours: np.ndarray, step: str = ""
    ) -> Partition:
        """Score the groups that `colours` marks with any integers."""
        _, first, group, size = np.unique(
            colours, return_index=True, return_inverse=True, return_counts=True
        )
        labels = np.argsort(np.lexsort((first, -size)))[group]
        likelihood, prior = model.terms(labels)
        return cls(
            nodes=nodes,
            labels=labels.astype(np.int32),
            log_likelihood=likelihood,
            log_prior=prior,
            densities=model.densities(labels),
            degree_corrected=model.degree_corrected,
            directed=model.graph.directed,
            colours=colours.astype(np.int32),
            step=step,
        )

    @property
    def group_count(self) -> int:
        """The number of groups."""
        return len(self.densities)

    @property
    def sizes(self) -> np.ndarray:
        """The number of nodes in each group."""
        return np.bincount(self.labels)

    @property
    def log_posterior(self) -> float:
        """Up to the log evidence, which is the same for all partitions under one model."""
        return self.log_likelihood + self.log_prior

    def table(self) -> pd.DataFrame:
        """A row for each node, with the columns `node` and `community`."""
        import pandas as pd

        return pd.DataFrame({"node": self.nodes, "community": self.labels})

    def __repr__(self) -> str:
        groups = "1 group" if self.group_count == 1 else f"{self.group_count:,} groups"
        return (
            f"<partition: {len(self.nodes):,} nodes in {groups}, "
            f"log posterior {self.log_posterior:,.1f}>"
        )


def _entropy(labels: np.ndarray) -> float:
    return float(entr(np.unique_counts(labels).counts / len(labels)).sum())


def normalised_mutual_information(a: ArrayLike, b: ArrayLike) -> float:
    """How well two labellings of the same nodes agree, whatever they call the groups.

    Returns
    -------
    float
        2 I(a; b) / (H(a) + H(b)): 1 for the same partition and 0 for independent ones.
    """
    if np.ndim(a) != 1 or np.shape(a) != np.shape(b):
        raise InputError("The two labellings must each give one label to the same nodes.")
    first, second = np.unique_inverse(a).inverse_indices, np.unique_inverse(b).inverse_indices
    apart = _entropy(first) + _entropy(second)
    if apart == 0:
        return 1.0
    return float(np.clip(2 - 2 * _entropy(first * len(first) + second) / apart, 0, 1))
