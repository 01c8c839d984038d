"""What must hold of a study's arrays before a kernel sees them: kernels check no bounds."""

from typing import Any

import numpy as np

from explorer.data import limits
from explorer.data.cascades import Cascades
from explorer.data.demos import Dataset
from explorer.data.network import Network
from explorer.inference.method import Marginals
from explorer.inference.problem import Problem
from explorer.models.reduced import LOGISTIC
from explorer.priors.structure import Structured
from explorer.study.records import leaves

_LARGEST = 1e30  # of a time or a strength; squares and ratios of these stay finite
_LOG_ODDS = 200.0
_FINITE = float(np.finfo(np.float64).max)

# A result's array by its name: dtype, axes, least and most. An axis that the data do not fix
# must have one length throughout. Any other array is a finite float64 for each candidate.
_ARRAYS: dict[str, tuple[type, tuple[str | int, ...], float, float]] = {
    "exists": (np.float64, ("pairs",), 0, 1 + 1e-9),
    "weight": (np.float64, ("pairs",), 0, _LARGEST),
    "weight_sd": (np.float64, ("pairs",), 0, _LARGEST),
    "strength": (np.float64, ("pairs",), 0, _LARGEST),
    "message": (np.float64, ("entries",), 0, _LARGEST),
    "total": (np.float64, ("events",), 0, _LARGEST),
    "low": (np.float64, ("pairs",), 0, _LARGEST),
    "high": (np.float64, ("pairs",), 0, _LARGEST),
    "tracked": (np.int64, ("tracked",), 0, _FINITE),
    "draws": (np.float32, ("chains", "draws", "tracked"), 0, _LARGEST),
    "log_posterior": (np.float64, ("chains", "draws"), -np.inf, _FINITE),
    "moves": (np.int64, (3, 2), 0, _FINITE),
    "effects": (np.float64, ("nodes", 2), -_LOG_ODDS, _LOG_ODDS),
    "membership": (np.float64, ("nodes", "groups"), 0, 1 + 1e-9),
    "shares": (np.float64, ("groups",), 0, 1 + 1e-9),
    "chance": (np.float32, ("nodes", "nodes"), 0, 1),
    "sampled": (np.float32, ("nodes", "nodes"), 0, 1),
}


def require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"{what}.")


def check_array(
    array: np.ndarray,
    name: str,
    dtype: Any,
    shape: tuple[int, ...],
    low: float = -_LARGEST,
    high: float = _LARGEST,
) -> None:
    require(array.dtype == dtype and array.shape == shape, f"{name} has the wrong size or type")
    inside = not array.size or low <= float(array.min()) <= float(array.max()) <= high
    require(inside, f"{name} is out of range")


def check_dataset(dataset: Dataset, name: str) -> None:
    nodes, table = dataset.cascades.nodes, dataset.node_table
    limits.NODES.check(len(nodes), name)
    limits.EVENTS.check(dataset.cascades.node.size, name)
    limits.NAME_LENGTH.check(max(map(len, nodes), default=0), name)
    _check_cascades(dataset.cascades)
    if dataset.truth is not None:
        limits.EDGES.check(dataset.truth.source.size, name)
        _check_truth(dataset.truth, nodes)
    if table is not None:
        columns = [column for column in (table.labels, table.groups) if column is not None]
        aligned = table.nodes == nodes and all(len(column) == len(nodes) for column in columns)
        require(aligned, "the node table is of other nodes")
        if table.coordinates is not None:
            known = np.nan_to_num(table.coordinates)
            check_array(known, "the nodes' coordinates", np.float64, (len(nodes), 2))


def _check_cascades(cascades: Cascades) -> None:
    nodes, events, start = len(cascades.nodes), cascades.node.size, cascades.start
    require(0 < nodes == len(set(cascades.nodes)), "two nodes have one name, or there are none")
    require(len(cascades) == len(set(cascades.names)), "two cascades have one name")
    check_array(cascades.node, "the list of nodes reached", np.int32, (events,), 0, nodes - 1)
    check_array(cascades.time, "the list of times", np.float64, (events,))
    check_array(start, "the index of cascades", np.int64, (len(cascades) + 1,), 0, events)
    covered = start[0] == 0 and start[-1] == events and (cascades.sizes > 0).all()
    require(covered, "the index of cascades does not cover the events")
    cascade = cascades.cascade.astype(np.int64)
    ordered = (np.diff(cascades.time) >= 0) | (np.diff(cascade) > 0)
    require(ordered.all(), "a cascade's events are out of order")
    require(np.diff(np.sort(cascade * nodes + cascades.node)).all(), "a node is reached twice")
    if cascades.ends is not None:
        check_array(cascades.ends, "the list of ends", np.float64, (len(cascades),))
        last = cascades.time[start[1:] - 1]
        late = last - cascades.ends > 1e-12 * np.abs(last)
        require(not late.any(), "an event comes after its cascade's end")


def _check_truth(truth: Network, nodes: tuple[str, ...]) -> None:
    require(truth.nodes == nodes, "the true network is on other nodes")
    edges = (truth.source.size,)
    for end in (truth.source, truth.target):
        check_array(end, "the true network", np.int32, edges, 0, len(nodes) - 1)
    keys = truth.source.astype(np.int64) * len(nodes) + truth.target
    distinct = (np.diff(keys) > 0).all() and (truth.source != truth.target).all()
    require(distinct, "the true network's edges are out of order, repeated or loops")
    if truth.weight is not None:
        check_array(truth.weight, "the true weights", np.float64, edges)
    if truth.groups is not None:
        check_array(truth.groups, "the true groups", np.int32, (len(nodes),), -1, len(nodes))


def check_structure(structure: Structured, problem: Problem) -> None:
    values, terms = dict(structure.values), problem.structure and problem.structure.values.keys()
    same = values.keys() == terms and set(structure.learned) <= values.keys()
    groups = values.pop("groups", 1)
    require(same and groups in range(1, len(problem.nodes) + 1), "the structure prior is wrong")
    strengths = np.array([structure.intercept, *values.values()], np.float64)
    require((np.abs(strengths) <= _LOG_ODDS).all(), "the structure prior is out of range")
    _check_arrays(structure, "structure", {"nodes": len(problem.nodes), "groups": int(groups)})


def check_marginals(marginals: Marginals, problem: Problem) -> None:
    data = problem.data
    lengths = {"pairs": len(data.source), "entries": len(data.event), "events": len(data.count)}
    if data.form == LOGISTIC:  # its only messages are those of the prior, which sees no event
        lengths |= {"entries": 0, "events": 0}
    _check_arrays(marginals, "result", lengths)
    require(0 < lengths.get("chains", 1) <= 64 and lengths.get("draws", 1), "the chains are wrong")


def _check_arrays(record: Any, title: str, lengths: dict[str, int]) -> None:
    """`lengths` has the axes that are known, and gains the others."""
    for place, value in leaves(record, title):
        if not isinstance(value, np.ndarray):
            require(
                not isinstance(value, int | float) or abs(value) < _LARGEST, f"{place} is wrong"
            )
            continue
        name = place.rpartition(".")[2]
        dtype, axes, low, high = _ARRAYS.get(name, (np.float64, ("pairs",), -_FINITE, _FINITE))
        require(value.ndim == len(axes), f"{place} has the wrong size or type")
        shape = tuple(
            lengths.setdefault(axis, length) if isinstance(axis, str) else axis
            for axis, length in zip(axes, value.shape, strict=True)
        )
        check_array(value, place, dtype, shape, low, high)
        if name == "tracked":
            known = (np.diff(value, append=lengths["pairs"]) > 0).all()
            require(known, f"{place} is out of range")
