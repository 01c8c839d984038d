"""The logistic cascade model."""

import math

import numpy as np
import param

from explorer.data.cascades import Cascades
from explorer.models.base import Model
from explorer.models.candidates import check_entries
from explorer.models.delays import NO_HAZARD, Delays
from explorer.models.reduced import LOGISTIC, Reduced, Units
from explorer.models.reduction import Reduction
from explorer.models.simulation import MOST_EVENTS, OutEdges
from explorer.models.timeline import Timeline, lay_out
from explorer.numerics.jit import kernel

_SIMULATED_THRESHOLD, _SIMULATED_STEPS = 5.0, 6.0


@kernel
def _spread(
    edges: OutEdges,
    delays: Delays,
    intercept: np.ndarray,
    source_start: np.ndarray,
    sources: np.ndarray,
    watched: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `simulation.spread`. With no end, a step without an activation ends the cascade."""
    active, push = np.full(len(intercept), -1), np.zeros(len(intercept))
    alone = 1 / (1 + np.exp(-intercept))
    sizes = np.zeros(len(watched), np.int64)
    nodes, times = [0] * 0, [0.0] * 0
    for cascade in range(len(watched)):
        begins = front = len(nodes)
        for k in range(source_start[cascade], source_start[cascade + 1]):
            active[sources[k]] = cascade
            nodes.append(sources[k])
            times.append(0.0)
        step, end = 1, watched[cascade] / delays.step + 1e-3
        while step <= end and (end < math.inf or front < len(nodes)):
            for k in range(front, len(nodes)):
                for edge in range(edges.start[nodes[k]], edges.start[nodes[k] + 1]):
                    push[edges.target[edge]] += edges.strength[edge]
            front = len(nodes)
            for node in range(len(intercept)):
                chance = alone[node]
                if push[node]:
                    chance, push[node] = 1 / (1 + math.exp(-intercept[node] - push[node])), 0.0
                if active[node] != cascade and rng.random() < chance:
                    active[node] = cascade
                    nodes.append(node)
                    times.append(step * delays.step)
            step += 1
        sizes[cascade] = len(nodes) - begins
        if len(nodes) > MOST_EVENTS:
            break
    return sizes, np.array(nodes), np.array(times)


class Logistic(Model):
    """j activates at step t with probability σ(Σ θ_ij − b_j), over the i activated at t − 1."""

    key = "logistic"
    title = "Logistic"
    summary = "Each node that has just become active adds its weight to the log-odds of the next."
    bounded = False
    hazards_add = False

    threshold = param.Number(
        None,
        bounds=(-30, 30),
        softbounds=(0, 10),
        step=0.1,
        label="Threshold",
        doc="Minus the log-odds that a node activates by itself in a step. Learned for each node.",
    )

    simulator = staticmethod(_spread)

    def delays(self, cascades: Cascades) -> Delays:
        return Delays(NO_HAZARD, 1.0, self.required_step(cascades))

    def simulated_delays(self) -> Delays:
        return Delays(NO_HAZARD, 1.0, 1.0)

    def simulated_end(self, strength: np.ndarray) -> float | None:
        return _SIMULATED_STEPS

    def units(self, cascades: Cascades) -> Units:
        return Units(False, 10.0)

    def fixed_background(self) -> float | None:
        return None if self.threshold is None else -self.threshold

    def simulated_background(self) -> float:
        return -(_SIMULATED_THRESHOLD if self.threshold is None else self.threshold)

    def reduce(
        self, cascades: Cascades, delays: Delays, units: Units, extra: np.ndarray
    ) -> Reduction:
        timeline = lay_out(cascades, delays.step)
        data = _trials(timeline, delays.step, extra)
        return Reduction.weigh(data, np.zeros(len(data.event), np.float32), timeline, delays, units)


def _trials(timeline: Timeline, step: float, extra: np.ndarray) -> Reduced:
    """One event for each target and each distinct front that it faced, the empty one included."""
    nodes = len(timeline.node_start) - 1
    steps = np.round(timeline.elapsed / step).astype(np.int64)
    watched = np.round(timeline.watched / step).astype(np.int64)[timeline.cascade]
    ties = np.unique(timeline.tie_start)
    fronts: dict[bytes, int] = {b"": 0}
    front_of = np.zeros(len(steps), np.int64)  # of the tie that begins at an event
    tie_ends = np.append(ties[1:], len(steps))[: len(ties)]
    for begin, end in zip(ties.tolist(), tie_ends.tolist(), strict=True):
        if steps[begin] < watched[begin]:
            front_of[begin] = fronts.setdefault(timeline.node[begin:end].tobytes(), len(fronts))
    members = [np.frombuffer(front, np.int32) for front in fronts]
    sizes = np.array([len(front) for front in members])
    check_entries(int(sizes.sum()) * nodes)

    # Every node faces every front, except those already active in that cascade.
    trials = np.tile(np.bincount(front_of[ties], minlength=len(fronts)), (nodes, 1))
    for begin, end in zip(ties.tolist(), tie_ends.tolist(), strict=True):
        trials[timeline.node[timeline.start[timeline.cascade[begin]] : end], front_of[begin]] -= 1
    at_risk = np.round(timeline.watched / step).sum() - np.bincount(
        timeline.node, watched - steps, nodes
    )
    trials[:, 0] = at_risk - trials[:, 1:].sum(axis=1)
    later = np.flatnonzero(steps > 0)
    before = timeline.tie_start[timeline.tie_start[later] - 1]
    faced = np.where(steps[before] == steps[later] - 1, front_of[before], 0)
    hits = np.zeros_like(trials)
    np.add.at(hits, (timeline.node[later], faced), 1)

    happened = trials > 0
    event_of = (np.cumsum(happened).reshape(happened.shape) - 1).astype(np.int32)
    member, front = np.concatenate(members), np.repeat(np.arange(len(fronts)), sizes)
    order = np.argsort(member, kind="stable")
    target, column = np.nonzero(happened[:, front[order]])
    entry_key = target * nodes + member[order][column]
    keys = np.union1d(entry_key, extra[:, 1].astype(np.int64) * nodes + extra[:, 0])
    return Reduced(
        form=LOGISTIC,
        pair_start=np.searchsorted(keys, np.arange(nodes + 1) * nodes),
        source=(keys % nodes).astype(np.int32),
        exposure=np.empty(0),
        entry_start=np.append(np.searchsorted(entry_key, keys), len(entry_key)),
        event=event_of[target, front[order][column]],
        mass=np.empty(0),
        mass_slope=np.empty(0, np.float32),
        event_start=np.concatenate([[0], np.cumsum(happened.sum(axis=1))]),
        count=hits[happened].astype(np.int32),
        misses=(trials - hits)[happened].astype(np.int32),
        at_risk=np.zeros(nodes),
    )
