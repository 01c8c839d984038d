"""What `explorer.fit` returns: a posterior that can also plot, save and export itself."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from explorer import export
from explorer.data.demos import Dataset
from explorer.export.results import node_frame
from explorer.export.targets import Target
from explorer.inference import Posterior

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Posterior):
    """A `Posterior` with the data that it came from. A file's format follows its suffix."""

    dataset: Dataset

    @classmethod
    def of(cls, posterior: Posterior, dataset: Dataset) -> Result:
        parts = {field.name: getattr(posterior, field.name) for field in fields(Posterior)}
        return cls(**parts, dataset=dataset)

    def plot(self) -> Any:
        """The network, two heatmaps and the run's progress, as a HoloViews layout."""
        from explorer.plots import overview

        return overview(self, self.dataset.truth)

    def node_table(self) -> pd.DataFrame:
        """A row for each node: its cascades, and its expected degree and weight, in and out."""
        return node_frame(self, self.dataset.node_table)

    def write_edges(self, path: Target, min_probability: float = 0.01) -> None:
        """The edge table as .csv, .tsv or .parquet, or the graph as .graphml or .gexf."""
        export.write_edges(self, path, min_probability, self.dataset.node_table)

    def write_nodes(self, path: Target) -> None:
        """The node table as .csv, .tsv or .parquet."""
        export.write_nodes(self, path, self.dataset.node_table)
