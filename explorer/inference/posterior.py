"""The result of a run, or a snapshot of one: what is believed about every ordered pair."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.errors import InputError
from explorer.inference import inspection
from explorer.inference.columns import INTERVAL
from explorer.inference.method import Progress
from explorer.inference.notes import notes_on
from explorer.inference.pairwise import Pairs, Pairwise
from explorer.inference.settings import Settings
from explorer.models import Model

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Posterior(Pairwise):
    """Nodes are given by their index into `nodes`, and matrices as [source, target]."""

    settings: Settings
    model_reason: str
    progress: Progress
    history: tuple[Progress, ...]
    cpu_seconds: float

    def __repr__(self) -> str:
        choices = f"{self.model.key}, {self.settings.prior.key}, {self.settings.method.key}"
        return f"<posterior over {len(self.nodes):,} nodes ({choices}): {self.status}>"

    @property
    def model(self) -> Model:
        return self.problem.model

    @property
    def status(self) -> str:
        return self.progress.status

    @property
    def converged(self) -> bool:
        return self.progress.converged

    @property
    def groups(self) -> np.ndarray | None:
        """Each node's likeliest group, if the prior has groups."""
        return None if self.membership is None else self.membership.argmax(axis=1).astype(np.int32)

    @property
    def membership(self) -> np.ndarray | None:
        """The probability of each group, as [node, group], if the prior has groups."""
        structure = self.problem.structure
        return structure.membership if structure and "blocks" in structure.values else None

    @property
    def hint_interval(self) -> tuple[float, float] | None:
        """The central 90% interval of the hint's effect on the log-odds, if that was learned."""
        return None if self.problem.structure is None else self.problem.structure.hint_interval

    @property
    def log_evidence(self) -> float | None:
        return self.progress.metrics.get("log evidence")

    @property
    def values(self) -> dict[str, float]:
        """The parameters in force, by the names that would fix them. The background is a mean."""
        problem = self.problem
        values = {f"prior.{name}": float(value) for name, value in problem.values.items()}
        if problem.structure:
            values |= {f"structure.{name}": v for name, v in problem.structure.values.items()}
        background = float(problem.background.sum() / max(len(self.nodes), 1))
        if problem.reduction.delays.has_scale:
            values["model.scale"] = problem.reduction.delays.scale
        if self.model.hazards_add:
            return values | {"model.background": background}
        return values | {"model.threshold": -background}

    @property
    def learned(self) -> tuple[str, ...]:
        """The names in `values` that were fitted to these data."""
        problem = self.problem
        names = [f"prior.{name}" for name in problem.prior.learned()]
        if problem.structure:
            names += [f"structure.{name}" for name in problem.structure.learned]
        names += ["model.scale"] * problem.learns_scale
        background = "model.background" if self.model.hazards_add else "model.threshold"
        return (*names, *[background] * problem.learns_background)

    @property
    def probability_meaning(self) -> str:
        if self.is_point:
            return "a point estimate has no probabilities"
        if self.problem.prior.has_spike:
            return "the chance that the edge exists"
        return f"the chance that the weight is above {self.problem.values['cutoff']:.3g}"

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader of this result should know, in plain sentences."""
        return notes_on(self.problem) + self.marginals.notes(self.problem.terms)

    def edges(self, min_probability: float = 0.01) -> pd.DataFrame:
        """The edge table, likeliest first.

        The weight's mean, sd and central 90% interval are given that the edge exists;
        `expected_weight` counts a missing edge as zero. A point estimate has weights only.
        """
        return self.table(self.pairs(min_probability))

    def table(self, pairs: Pairs) -> pd.DataFrame:
        """The edge table's rows for some pairs."""
        import pandas as pd

        source, target, probability, weight = pairs
        names = pd.array(self.nodes, dtype="str")
        table: dict[str, Any] = {"source": names.take(source), "target": names.take(target)}
        if self.is_point:
            probability = sd = low = high = expected = np.full(len(source), np.nan)
        else:
            low, high = self.quantiles(source, target, INTERVAL).T
            sd = self.at(lambda columns: columns.sd, source, target)
            expected = weight * self.at(lambda columns: columns.exists, source, target)
        table |= {"probability": probability, "weight": weight, "weight_sd": sd}
        table |= {"weight_low": low, "weight_high": high, "expected_weight": expected}
        return pd.DataFrame(table)

    def to_networkx(self, min_probability: float = 0.5) -> nx.DiGraph:
        """All nodes, and the edges at or above a probability with the table's columns."""
        import networkx as nx

        table = self.edges(min_probability)
        columns = ["weight"] if self.is_point else list(table.columns[2:])
        graph = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        attributes = table[columns].to_dict("records")
        graph.add_edges_from(zip(table.source, table.target, attributes, strict=True))
        return graph

    def edge(self, source: int | str, target: int | str) -> inspection.Edge:
        """One pair in full, with its curves. A node is given by its index or, as text, its name."""
        pair = self.index(source), self.index(target)
        if pair[0] == pair[1]:
            raise InputError("An edge joins two different nodes.")
        return inspection.inspect(self, *pair)

    def index(self, node: int | str) -> int:
        """The place in `nodes` of a name, or a place once it is checked."""
        if isinstance(node, str):
            if node not in self.nodes:
                raise InputError(f"There is no node called {node!r}.")
            return self.nodes.index(node)
        if node not in range(len(self.nodes)):
            raise InputError(f"A node's index runs from 0 to {len(self.nodes) - 1}, not {node!r}.")
        return int(node)

    def prior_curve(self) -> inspection.PriorCurve:
        return inspection.prior_curve(self.problem)

    def summary(self) -> dict[str, Any]:
        """The run in plain values, ready for JSON."""
        cascades, values = self.problem.cascades, self.values
        return {
            **{name: value for name, value in self.settings.options().items() if "." not in name},
            "model": self.model.key,
            "model_reason": self.model_reason,
            "nodes": len(self.nodes),
            "cascades": len(cascades),
            "events": len(cascades.node),
            "learned": {name: values[name] for name in self.learned},
            "fixed": {name: value for name, value in values.items() if name not in self.learned},
            **({"hint_interval": list(self.hint_interval)} if self.hint_interval else {}),
            "probability_is": self.probability_meaning,
            "converged": self.converged,
            "status": self.status,
            "sweeps": self.progress.sweep,
            "inference_cpu_seconds": self.cpu_seconds,
            "log_evidence": self.log_evidence,
            "ess_median": None,
            **self.marginals.summary(),
            "notes": list(self.notes),
        }
