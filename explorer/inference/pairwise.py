"""What is believed about any ordered pair, whether or not it is in an event."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.errors import InputError
from explorer.inference.columns import LAYERS, Columns, binary_entropy
from explorer.inference.method import Marginals
from explorer.inference.problem import Problem, Terms
from explorer.inference.propagation.beliefs import solve_unseen
from explorer.inference.propagation.unseen import Unseen
from explorer.options import look_up

MOST_ROWS = 20_000_000
_BLOCK = 4_000_000  # pairs that are held as one dense array


class Pairs(NamedTuple):
    """Some ordered pairs, the likeliest first."""

    source: np.ndarray
    target: np.ndarray
    probability: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True, eq=False)
class Pairwise:
    """Nodes are given by their index into `nodes`, and matrices as [source, target]."""

    problem: Problem
    marginals: Marginals

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.problem.nodes

    @property
    def is_point(self) -> bool:
        """A point estimate has weights only: its `probability` is 1 where they are not zero."""
        return self.marginals.is_point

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
        """Of the pairs that are in no event; under structure, of their average at each rung."""
        unseen = self._unseen
        return self.columns(unseen.rung_terms() if unseen else self.problem.unseen_terms())

    @cached_property
    def _unseen(self) -> Unseen | None:
        return None if self.problem.chances is None else Unseen(self.problem)

    @cached_property
    def _grid(self) -> Columns:
        assert self._unseen is not None
        return self.columns(self._unseen.grid_terms())

    def dense(
        self,
        quantity: Callable[[Columns], np.ndarray],
        sources: np.ndarray | None = None,
        targets: np.ndarray | None = None,
    ) -> np.ndarray:
        """Any quantity of a pair's posterior, for the chosen nodes or all (float32)."""
        reduction, at_candidates = self.problem.reduction, quantity(self.candidates)
        if self._unseen is None:
            return reduction.dense(at_candidates, quantity(self.rungs), sources, targets)
        nodes = np.arange(len(self.nodes))
        index = np.ix_(*(nodes if part is None else nodes[part] for part in (sources, targets)))
        unseen = self._unseen.spread(quantity(self._grid), index)
        return unseen + reduction.dense(at_candidates, 0 * reduction.rungs, sources, targets)

    def layer(
        self, name: str, sources: np.ndarray | None = None, targets: np.ndarray | None = None
    ) -> np.ndarray:
        """One of `LAYERS`, for the chosen nodes or all (float32). A node to itself is zero."""
        look_up(LAYERS, name, "layer")
        return self.dense(lambda columns: layer_of(name, columns), sources, targets)

    def pooled(
        self, name: str, sources: np.ndarray, targets: np.ndarray, size: int, rough: bool = False
    ) -> np.ndarray:
        """A layer shrunk to at most size × size cells, each the largest of the pairs it covers.

        Of n nodes on an axis, cell k starts at the node k·n // cells. In a very large view, or a
        `rough` one, a pair that is in no event is drawn as if its two nodes had never shared a
        cascade.
        """
        starts = [
            np.arange(min(size, len(a))) * len(a) // min(size, len(a)) for a in (sources, targets)
        ]
        if (len(sources) * len(targets) <= _BLOCK and not rough) or self._unseen:
            rows = np.maximum.reduceat(self.layer(name, sources, targets).T, starts[1])
            return np.maximum.reduceat(rows, starts[0], axis=1).T
        reduction = self.problem.reduction
        usual = np.interp(
            reduction.exposures.total[sources, 0], reduction.rungs, layer_of(name, self.rungs)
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
        np.maximum.at(cells.reshape(-1), flat, layer_of(name, self.candidates).astype(np.float32))
        return cells[:-1, :-1]

    def at(
        self, quantity: Callable[[Columns], np.ndarray], source: np.ndarray, target: np.ndarray
    ) -> np.ndarray:
        """A quantity for a list of pairs."""
        found = self.problem.data.find(source, target)
        values = np.zeros(found.shape)
        values[found >= 0] = quantity(self.candidates)[found[found >= 0]]
        if (unseen := found < 0).any() and self._unseen:
            index = source[unseen], target[unseen]
            values[unseen] = self._unseen.spread(quantity(self._grid), index)
        elif unseen.any():
            exposure = self.problem.reduction.exposure_of(source[unseen], target[unseen])
            values[unseen] = np.interp(exposure, self.problem.reduction.rungs, quantity(self.rungs))
        return values

    def strongest(self, count: int, least: float = 0.0) -> Pairs:
        """The likeliest pairs among those that are in some event or, if few are, among all.

        Pairs with a probability below `least` may be left out, which is quicker.
        """
        data, columns = self.problem.data, self.candidates
        if len(self.nodes) ** 2 <= _BLOCK // 16 or self._unseen:
            return self._likeliest(count, 0.0 if self.is_point else 0.999 * least)
        rank = columns.weight if self.is_point else columns.probability
        best = np.argpartition(-rank, count)[:count] if count < len(rank) else columns.everyone
        best = best[columns.probability[best] > 0]
        target = data.target_of(best)
        return _ranked(data.source[best], target, columns.probability[best], columns.weight[best])

    def _likeliest(self, count: int, floor: float) -> Pairs:
        rank = self.layer("weight" if self.is_point else "probability").ravel()
        best = np.flatnonzero(rank > floor)
        if count < len(best):
            best = best[np.argpartition(-rank[best], count)[:count]]
        return self._listed(*np.divmod(best, len(self.nodes)))

    def _listed(self, source: np.ndarray, target: np.ndarray) -> Pairs:
        probability = self.at(lambda columns: columns.probability, source, target)
        return _ranked(source, target, probability, self.at(lambda c: c.weight, source, target))

    def pairs(self, min_probability: float = 0.01) -> Pairs:
        """All pairs at or above a probability; of a point estimate, those with a weight."""
        if not 0 <= min_probability <= 1:
            raise InputError(f"The least probability must be from 0 to 1, not {min_probability}.")
        least = 1.0 if self.is_point else min_probability
        data, nodes = self.problem.data, np.arange(len(self.nodes))
        chosen = np.flatnonzero(self.candidates.probability >= least)
        source, target = data.source[chosen], data.target_of(chosen)
        if self._unseen:
            likely = self.layer("probability") >= least
            likely[nodes, nodes] = likely[data.source, data.target] = False
            unseen = np.count_nonzero(likely)
        else:
            unseen = self.problem.reduction.unseen[self.rungs.probability >= least].sum()
        if len(source) + unseen > MOST_ROWS:
            raise InputError(
                f"About {len(source) + unseen:,.0f} pairs have a probability of {least:g} or more, "
                f"and a table holds {MOST_ROWS:,} at most. Raise the least probability."
            )
        if self._unseen:
            source, target = np.hstack([(source, target), np.nonzero(likely)])
        elif unseen > 1e-6:
            sources, targets = [source], [target]
            others = np.full(len(data.source), -1.0), self.rungs.probability
            for part in np.array_split(nodes, len(nodes) ** 2 // _BLOCK + 1):
                i, j = np.nonzero(self.problem.reduction.dense(*others, None, part) >= least)
                sources.append(i[i != part[j]])
                targets.append(part[j][i != part[j]])
            source, target = np.concatenate(sources), np.concatenate(targets)
        return self._listed(source, target)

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


def layer_of(name: str, columns: Columns) -> np.ndarray:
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
