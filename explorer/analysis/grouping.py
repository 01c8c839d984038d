"""A search for communities, step by step, beside whatever groups are known."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from explorer.communities import Partition, normalised_mutual_information, score_partition, search
from explorer.communities.climb import MOST_GROUPS
from explorer.data import Network


@dataclass(frozen=True, eq=False)
class Grouping:
    """The way from one group to the most probable partition found.

    Attributes
    ----------
    snapshots
        Their `colours` end as the result's `labels`, so a group has one number everywhere.
    known
        The network's own groups under the same model, if every node has one.
    """

    network: Network
    snapshots: tuple[Partition, ...]
    known: Partition | None

    @property
    def partition(self) -> Partition:
        return self.snapshots[-1]

    def agreement(self, step: int = -1) -> float:
        """A snapshot's NMI with the known groups, over the nodes that have one; else NaN."""
        groups = self.network.groups
        if groups is None or not (has := groups >= 0).any():
            return np.nan
        return normalised_mutual_information(self.snapshots[step].labels[has], groups[has])

    def table(self) -> pd.DataFrame:
        """A row for each step: what changed, the number of groups, the scores and the NMI."""
        rows = [
            (s.step, s.group_count, s.log_likelihood, s.log_prior, s.log_posterior)
            for s in self.snapshots
        ]
        columns = ["step", "groups", "log_likelihood", "log_prior", "log_posterior"]
        nmi = [self.agreement(step) for step in range(len(rows))]
        return pd.DataFrame(rows, columns=columns).assign(nmi=nmi)


def follow_search(
    network: Network,
    *,
    degree_corrected: bool | None = None,
    directed: bool | None = None,
    seed: int = 0,
) -> Grouping:
    """Run `explorer.communities.search`, which takes the same arguments, and keep its steps."""
    snapshots = list(
        search(network, degree_corrected=degree_corrected, directed=directed, seed=seed)
    )
    last = snapshots[-1]
    number = np.full(max(shot.colours.max() for shot in snapshots) + 1, -1, np.int32)
    number[last.colours] = last.labels
    number[number < 0] = np.arange(last.group_count, len(number))
    known, groups = None, network.groups
    if groups is not None and groups.min() >= 0 and len(np.unique(groups)) <= MOST_GROUPS:
        known = score_partition(
            network, groups, degree_corrected=last.degree_corrected, directed=last.directed
        )
    renumbered = tuple(replace(shot, colours=number[shot.colours]) for shot in snapshots)
    return Grouping(network, renumbered, known)
