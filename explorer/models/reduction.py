"""Cascades reduced under one model at one delay scale."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.models.delays import Delays
from explorer.models.exposure import (
    Exposures,
    expose,
    expose_pairs,
    interpolate,
    ladder,
    sum_exposures,
)
from explorer.models.reduced import Reduced, Units
from explorer.models.timeline import Timeline
from explorer.numerics.threads import each_span


@dataclass(frozen=True, eq=False)
class Reduction:
    """The candidates' arrays, and a summary of all other pairs.

    Attributes
    ----------
    delay
        Each entry's delay, kept so that the scale can change.
    rungs, unseen
        A ladder of exposures, and how many pairs that are in no event stand at each rung.
    exposure_slope, unseen_slope
        Derivatives of exposure by the log delay scale: by candidate, and summed by rung.
    """

    data: Reduced
    units: Units
    exposures: Exposures
    delay: np.ndarray
    exposure_slope: np.ndarray
    rungs: np.ndarray
    unseen: np.ndarray
    unseen_slope: np.ndarray

    @classmethod
    def weigh(
        cls, data: Reduced, delay: np.ndarray, timeline: Timeline, delays: Delays, units: Units
    ) -> Reduction:
        """Compute the exposures and masses that `data` lacks."""
        exposures = sum_exposures(timeline, delays, units.typical)
        rungs = ladder(exposures.total[:, 0], exposures.unit)
        data = data._replace(
            exposure=np.empty(len(data.source)),
            mass=np.empty(len(delay)),
            mass_slope=np.empty(len(delay) * delays.has_scale, np.float32),
        )
        slope = np.empty(len(data.source) * delays.has_scale, np.float32)
        parts = each_span(
            lambda a, b: expose(exposures, data, delay, a, b, slope, len(rungs)), data.cost
        )
        return cls(data, units, exposures, delay, slope, rungs, *np.sum(parts, axis=0).T)

    @property
    def delays(self) -> Delays:
        return self.exposures.delays

    def rescaled(self, scale: float) -> Reduction:
        if scale == self.delays.scale:
            return self
        delays = self.delays._replace(scale=float(scale))
        return self.weigh(self.data, self.delay, self.exposures.timeline, delays, self.units)

    def exposure_of(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """The exposure of each of a list of pairs."""
        order = np.argsort(target, kind="stable")
        exposure = np.empty(len(order))
        listed = source[order].astype(np.int64), target[order].astype(np.int64)
        exposure[order] = expose_pairs(self.exposures, *listed)
        return exposure

    def dense(
        self,
        at_candidates: np.ndarray,
        at_rungs: np.ndarray,
        sources: np.ndarray | None = None,
        targets: np.ndarray | None = None,
    ) -> np.ndarray:
        """A quantity for all chosen pairs, as float32 [source, target]; zero for a node itself."""
        nodes = np.arange(len(self.data.at_risk))
        rows, columns = (nodes if part is None else nodes[part] for part in (sources, targets))
        values = [np.array(part, np.float64, copy=None) for part in (at_candidates, at_rungs)]
        out = np.empty((len(columns), len(rows)), np.float32)
        each_span(
            lambda a, b: interpolate(
                self.exposures, self.data, *values, rows, columns[a:b], out[a:b]
            ),
            np.arange(len(columns) + 1) * (len(nodes) // 8),
        )
        return out.T
