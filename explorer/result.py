"""What `explorer.fit` returns: a posterior that can also plot, save and export itself."""

from __future__ import annotations

import sys
import warnings
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from explorer import export
from explorer.data.demos import Dataset
from explorer.export.results import node_frame
from explorer.export.targets import Target, writing
from explorer.inference import Posterior, Run
from explorer.study import REFITTED, Study, open_study, write_study

if TYPE_CHECKING:
    import pandas as pd


def in_notebook() -> bool:
    return "ipykernel" in sys.modules


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Posterior):
    """A `Posterior` with the data that it came from. A file's format follows its suffix."""

    dataset: Dataset

    @classmethod
    def of(cls, posterior: Posterior, dataset: Dataset) -> Result:
        parts = {field.name: getattr(posterior, field.name) for field in fields(Posterior)}
        return cls(**parts, dataset=dataset)

    @classmethod
    def open(cls, path: Target) -> Result:
        """What `save`, or the app's Save, wrote."""
        study = open_study(path)
        if (posterior := study.posterior) is None:
            warnings.warn(REFITTED.format(name=path), stacklevel=2)
            posterior = Run(study.dataset.cascades, study.settings, study.seen).finish()
        return cls.of(posterior, study.dataset)

    def save(self, path: Target) -> None:
        """Keep the data, the settings and the result in one .study file."""
        with writing(path, "study") as scratch:
            write_study(Study.of(self, self.dataset), scratch)

    def plot(self) -> Any:
        """The network, two heatmaps and the run's progress, as a HoloViews layout."""
        import holoviews as hv

        from explorer.plots import overview

        if in_notebook():
            hv.extension("bokeh", logo=False)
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

    def write_draws(self, path: Target) -> None:
        """MCMC's draws as a .nc file that ArviZ opens."""
        export.write_draws(self, path)

    def write_report(self, path: Target) -> None:
        """The plots, tables and settings as one interactive .html file that works offline."""
        export.write_report(Study.of(self, self.dataset), path)

    def code(self) -> str:
        """The Python lines that give this result again."""
        return export.python_lines(Study.of(self, self.dataset))
