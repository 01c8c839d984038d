"""The result of a run, or a snapshot of one: what is believed about every ordered pair."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from explorer.errors import InputError
from explorer.inference import inspection
from explorer.inference.beliefs import solve_unseen
from explorer.inference.columns import INTERVAL, LAYERS, Columns, binary_entropy
from explorer.inference.method import Marginals, Progress
from explorer.inference.notes import notes_on
from explorer.inference.problem import Problem, Terms
from explorer.inference.settings import Settings
from explorer.models import Model
from explorer.options import look_up

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

MOST_ROWS = 20_000_000
_BLOCK = 4_000_000  # pairs that are held as one dense array


class Pairs(NamedTuple):
    """Some ordered pairs, the likeliest first."""

    source: np.ndarray
    target: np.ndarray
    probability: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True, eq=False)
class Posterior:
    """Nodes are given by their index into `nodes`, and matrices as [source, target]."""

    problem: Problem
    marginals: Marginals
    settings: Settings
    model_reason: str
    progress: Progress
    history: tuple[Progress, ...]
    cpu_seconds: float

    def __repr__(self) -> str:
        choices = f"{self.model.key}, {self.settings.prior.key}, {self.settings.method.key}"
        return f"<posterior over {len(self.nodes):,} nodes ({choices}): {self.status}>"

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.problem.nodes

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
    def is_point(self) -> bool:
        """A point estimate has weights only: its `probability` is 1 where they are not zero."""
        return self.marginals.is_point

    @property
    def groups(self) -> np.ndarray | None:
        """Each node's likeliest group, if the prior has groups."""
        return None

    @property
    def membership(self) -> np.ndarray | None:
        """The probability of each group, as [node, group], if the prior has groups."""
        return None

    @property
    def log_evidence(self) -> float | None:
        return self.progress.metrics.get("log evidence")

    @property
    def values(self) -> dict[str, float]:
        """The parameters in force, by the names that would fix them. The background is a mean."""
        problem = self.problem
        values = {f"prior.{name}": float(value) for name, value in problem.values.items()}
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
        return notes_on(self.problem)

    def columns(self, terms: Terms, marginals: Marginals | None = None) -> Columns:
        """Of some pairs; without marginals, of pairs that are in no event."""
        if marginals is None:
            marginals = self.marginals.of_unseen(terms) or solve_unseen(terms).marginals(False)
        return Columns(terms, marginals, self.problem.units, self.problem.values.get("cutoff"))

    @cached_property
    def candidates(self) -> Columns:
        return self.columns(self.problem.terms, self.marginals)

    @cached_property
    def rungs(self) -> Columns:
        return self.columns(self.problem.unseen_terms())

    def dense(
        self,
        quantity: Callable[[Columns], np.ndarray],
        sources: np.ndarray | None = None,
        targets: np.ndarray | None = None,
    ) -> np.ndarray:
        """Any quantity of a pair's posterior, for the chosen nodes or all (float32)."""
        values = quantity(self.candidates), quantity(self.rungs)
        return self.problem.reduction.dense(*values, sources, targets)

    def layer(
        self, name: str, sources: np.ndarray | None = None, targets: np.ndarray | None = None
    ) -> np.ndarray:
        """One of `LAYERS`, for the chosen nodes or all (float32). A node to itself is zero."""
        look_up(LAYERS, name, "layer")
        return self.dense(lambda columns: _layer(name, columns), sources, targets)

    def pooled(self, name: str, sources: np.ndarray, targets: np.ndarray, size: int) -> np.ndarray:
        """A layer shrunk to at most size × size cells, each the largest of the pairs that it covers.

        Of n nodes on an axis, cell k starts at the node k·n // cells. In a very large view, a
        pair that is in no event is drawn as if its two nodes had never shared a cascade.
        """
        starts = [
            np.arange(min(size, len(a))) * len(a) // min(size, len(a)) for a in (sources, targets)
        ]
        if len(sources) * len(targets) <= _BLOCK:
            rows = np.maximum.reduceat(self.layer(name, sources, targets).T, starts[1])
            return np.maximum.reduceat(rows, starts[0], axis=1).T
        reduction = self.problem.reduction
        usual = np.interp(
            reduction.exposures.total[sources, 0], reduction.rungs, _layer(name, self.rungs)
        )
        cells = np.zeros((len(starts[0]) + 1, len(starts[1]) + 1), np.float32)
        cells[:-1] = np.maximum.reduceat(usual, starts[0])[:, None]
        row, column = (
            np.full(len(self.nodes), len(starts[0])),
            np.full(len(self.nodes), len(starts[1])),
        )
        for cell, axis, start in zip((row, column), (sources, targets), starts, strict=True):
            cell[axis] = np.searchsorted(start, np.arange(len(axis)), "right") - 1
        flat = row[reduction.data.source] * cells.shape[1] + column[reduction.data.target]
        np.maximum.at(cells.reshape(-1), flat, _layer(name, self.candidates).astype(np.float32))
        return cells[:-1, :-1]

    def at(
        self, quantity: Callable[[Columns], np.ndarray], source: np.ndarray, target: np.ndarray
    ) -> np.ndarray:
        """A quantity for a list of pairs."""
        found = self.problem.data.find(source, target)
        values = np.append(quantity(self.candidates), 0.0)[found]
        if (unseen := found < 0).any():
            exposure = self.problem.reduction.exposure_of(source[unseen], target[unseen])
            values[unseen] = np.interp(exposure, self.problem.reduction.rungs, quantity(self.rungs))
        return values

    def strongest(self, count: int) -> Pairs:
        """The likeliest pairs among those that are in some event or, if few are, among all."""
        data, columns = self.problem.data, self.candidates
        if len(self.nodes) ** 2 <= _BLOCK // 16:
            return Pairs(*(column[:count] for column in self._likeliest(count)))
        rank = columns.weight if self.is_point else columns.probability
        best = np.argpartition(-rank, count)[:count] if count < len(rank) else columns.everyone
        best = best[columns.probability[best] > 0]
        target = np.searchsorted(data.pair_start, best, "right") - 1
        return _ranked(data.source[best], target, columns.probability[best], columns.weight[best])

    def _likeliest(self, count: int) -> Pairs:
        probability, weight = self.layer("probability"), self.layer("weight")
        rank = (weight if self.is_point else probability).ravel()
        best = np.argpartition(-rank, count)[:count] if count < len(rank) else np.arange(len(rank))
        source, target = np.divmod(best[rank[best] > 0], len(self.nodes))
        return _ranked(source, target, probability[source, target], weight[source, target])

    def pairs(self, min_probability: float = 0.01) -> Pairs:
        """All pairs at or above a probability; of a point estimate, those with a weight."""
        if not 0 <= min_probability <= 1:
            raise InputError(f"The least probability must be from 0 to 1, not {min_probability}.")
        least = 1.0 if self.is_point else min_probability
        data, nodes = self.problem.data, np.arange(len(self.nodes))
        chosen = self.candidates.probability >= least
        source, target = data.source[chosen], data.target[chosen]
        unseen = self.problem.reduction.unseen[self.rungs.probability >= least].sum()
        if len(source) + unseen > MOST_ROWS:
            raise InputError(
                f"About {len(source) + unseen:,.0f} pairs have a probability of {least:g} or more, "
                f"and a table holds {MOST_ROWS:,} at most. Raise the least probability."
            )
        if unseen > 1e-6:
            sources, targets = [source], [target]
            others = np.full(len(chosen), -1.0), self.rungs.probability
            for part in np.array_split(nodes, len(nodes) ** 2 // _BLOCK + 1):
                i, j = np.nonzero(self.problem.reduction.dense(*others, None, part) >= least)
                sources.append(i[i != part[j]])
                targets.append(part[j][i != part[j]])
            source, target = np.concatenate(sources), np.concatenate(targets)
        probability = self.at(lambda columns: columns.probability, source, target)
        return _ranked(source, target, probability, self.at(lambda c: c.weight, source, target))

    def quantiles(self, source: np.ndarray, target: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Of some pairs' weights, given that their edges exist, as [pair, level]."""
        found = self.problem.data.find(source, target)
        values = np.empty((len(found), len(levels)))
        values[found >= 0] = self.candidates.quantiles(found[found >= 0], levels)
        if (unseen := found < 0).any():
            reduction = self.problem.reduction
            exposure = reduction.exposure_of(source[unseen], target[unseen])
            for k, column in enumerate(self.rungs.quantiles(self.rungs.everyone, levels).T):
                values[unseen, k] = np.interp(exposure, reduction.rungs, column)
        return values

    def edges(self, min_probability: float = 0.01) -> pd.DataFrame:
        """The edge table, likeliest first.

        The weight's mean, sd and central 90% interval are given that the edge exists;
        `expected_weight` counts a missing edge as zero. A point estimate has weights only.
        """
        import pandas as pd

        source, target, probability, weight = self.pairs(min_probability)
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

    def edge(self, source: int, target: int) -> inspection.Edge:
        """One pair in full, with its curves."""
        return inspection.inspect(self, source, target)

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


def _layer(name: str, columns: Columns) -> np.ndarray:
    if name == "expected_weight":
        return columns.exists * columns.weight
    if name == "uncertainty":
        return binary_entropy(columns.probability)
    if name == "entropy":
        return binary_entropy(columns.exists) + columns.exists * columns.slab_entropy
    return getattr(columns, name)


def _ranked(
    source: np.ndarray, target: np.ndarray, probability: np.ndarray, weight: np.ndarray
) -> Pairs:
    order = np.lexsort((-weight, -np.round(probability, 9)))
    return Pairs(source[order], target[order], probability[order], weight[order])
