"""The engine beside its peers, on the same problems and one core. Times are CPU seconds."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import log_ndtr

from benchmarks import communities, methods
from benchmarks.common import Row, duration, threads
from benchmarks.problems import problem
from explorer.analysis.scores import average_precision
from explorer.data import Dataset
from explorer.inference import Posterior, Run, Settings

GAUSSIAN = {"prior": "gaussian", "prior.sd": 0.2}
ERROR, PRECISION, PATIENCE = 0.05, 0.99, 150
_GRAPH_TOOL = ["/usr/bin/python3", str(Path(__file__).parent / "peers/graph_tool_peer.py")]


def row(work: str, ours: str, peer: str, ratio: str, target: str) -> Row:
    return {"work": work, "ours": ours, "peer": peer, "ratio": ratio, "target": target}


def fit(dataset: Dataset, options: dict[str, Any]) -> Posterior:
    """The run of median cost among five."""
    runs = [Run(dataset.cascades, Settings.from_options(options)).finish() for _ in range(6)]
    return sorted(runs[1:], key=lambda posterior: posterior.cpu_seconds)[2]


def numpyro(task: str, posterior: Posterior) -> dict[str, np.ndarray]:
    data = posterior.problem.data
    with tempfile.TemporaryDirectory() as folder:
        given, result = f"{folder}/problem.npz", f"{folder}/result.npz"
        arrays = {"event": data.event, "pair": data.entry_pair, "count": data.count}
        np.savez(given, exposure=data.exposure, **arrays)
        peer = [sys.executable, "-m", "benchmarks.peers.numpyro_peer"]
        subprocess.run([*peer, task, given, result], check=True)
        return dict(np.load(result))


def bulk_ess(draws: np.ndarray) -> np.ndarray:
    """Of every column of [chain, draw, column]."""
    return np.array([array_stats.ess(draws[:, :, k].astype(float)) for k in range(draws.shape[2])])


def against_nuts(name: str, ours: Posterior, nuts: dict[str, np.ndarray]) -> Iterator[Row]:
    rates = bulk_ess(ours.marginals.draws) / ours.cpu_seconds
    theirs = bulk_ess(nuts["draws"][None]) / nuts["seconds"]
    compiling = f" (and {duration(nuts['compiling'])} to compile)"
    for label, summary, target in (("median", np.median, "10×"), ("least", np.min, "5×")):
        yield row(
            f"`mcmc` on {name}: {label} effective samples a second",
            f"{summary(rates):,.0f}",
            f"NumPyro NUTS: {summary(theirs):,.0f}{compiling * (label == 'median')}",
            f"{summary(rates) / summary(theirs):.0f}×",
            target,
        )


def first_to(dataset: Dataset, options: dict[str, Any], good: Any) -> tuple[float, Posterior]:
    """The median CPU seconds until a run's snapshot is good, reducing the data included."""
    seconds = []
    for _ in range(6):
        run = Run(dataset.cascades, Settings.from_options(options))
        while not (run.advance().done or good(run.posterior())):
            pass
        seconds.append(run.cpu_seconds)
    return median(seconds[1:]), run.posterior()


def against_svi(dataset: Dataset, ours: Posterior, draws: np.ndarray) -> Iterator[Row]:
    exact = -np.expm1(-draws.astype(float))
    mean, sd = exact.mean(axis=0), exact.std(axis=0)

    def error(weight: np.ndarray) -> float:
        return float(np.sqrt(np.mean(((weight - mean) / sd) ** 2)))

    svi = numpyro("svi", ours)
    z, scale = svi["centre"] / svi["scale"], svi["scale"]
    weights = -np.expm1(scale**2 / 2 - svi["centre"] + log_ndtr(z - scale) - log_ndtr(z))
    errors = [error(weight) for weight in weights]
    best = next((k for k, e in enumerate(errors) if e <= ERROR), int(np.argmin(errors)))
    peer = f"NumPyro SVI: {duration(svi['seconds'][best])} to {errors[best]:.3f}"
    for method, target in (("bp", "100×"), ("vi", "2×")):
        seconds, reached = first_to(
            dataset,
            GAUSSIAN | {"method": method},
            lambda posterior: error(posterior.marginals.weight) <= errors[best],
        )
        yield row(
            f"`{method}` on blocks100, to the peer's error in sds of NUTS",
            f"{duration(seconds)} to {error(reached.marginals.weight):.3f}",
            peer,
            f"{svi['seconds'][best] / seconds:,.0f}×",
            target,
        )


def reconstruct(dataset: Dataset) -> tuple[float, float]:
    """graph-tool's CPU seconds and average precision, from the later half of its samples."""
    cascades, nodes = dataset.cascades, len(dataset.cascades.nodes)
    events = np.column_stack([cascades.node, cascades.time]).astype(int)
    given = [nodes, [part.tolist() for part in np.split(events, cascades.start[1:-1])]]
    true = np.zeros((nodes, nodes), bool)
    true[dataset.truth.source, dataset.truth.target] = True
    sums = [np.zeros((nodes, nodes), np.int32)]
    with subprocess.Popen(_GRAPH_TOOL, stdin=-1, stdout=-1, text=True) as peer:
        try:
            json.dump(given, peer.stdin)
            peer.stdin.close()
            for line in peer.stdout:
                seconds, edges = json.loads(line)
                sums.append(sums[-1].copy())
                sums[-1][tuple(np.array(edges, int).reshape(-1, 2).T)] += 1
                scores = sums[-1] - sums[(len(sums) - 1) // 2]
                levels = scores[true]
                above = [
                    len(s) - np.searchsorted(np.sort(s), levels) for s in (levels, scores.ravel())
                ]
                precision = float(np.mean(above[0] / above[1]))
                if precision >= PRECISION or seconds > PATIENCE:
                    return seconds, precision
        finally:
            peer.kill()
    raise RuntimeError("graph-tool stopped")


def against_graph_tool(dataset: Dataset) -> Row:
    work = f"`bp` on blocks100, to average precision {PRECISION}"
    seconds, reached = first_to(
        dataset, {}, lambda posterior: average_precision(posterior, dataset.truth) >= PRECISION
    )
    ours = f"{duration(seconds)} to {average_precision(reached, dataset.truth):.3f}"
    if subprocess.run([_GRAPH_TOOL[0], "-c", "import graph_tool"], check=False).returncode:
        return row(work, ours, "graph-tool is not installed", "", "1,000×")
    theirs, precision = reconstruct(dataset)
    peer = f"graph-tool: {duration(theirs)} to {precision:.3f}"
    return row(work, ours, peer, f"{theirs / seconds:,.0f}×", "1,000×")


def against_dynamic_map(dataset: Dataset) -> Row:
    from benchmarks.peers import frames

    run, snapshots = Run(dataset.cascades, seen=0), []
    for seen in np.linspace(20, len(dataset.cascades), 25, dtype=int):
        run = Run(dataset.cascades, seen=int(seen), warm=run)
        snapshots.append(run.finish())
    costs = []
    for paint in (frames.patched(snapshots[-1]), frames.dynamic_map(snapshots[-1])):
        seconds = []
        for posterior in snapshots:
            began = time.process_time()
            paint(posterior)
            seconds.append(time.process_time() - began)
        costs.append(median(seconds))
    peer = f"DynamicMap with hv.Graph: {duration(costs[1])}"
    work = "Server CPU for a frame of four plots at 100 nodes"
    return row(work, duration(costs[0]), peer, f"{costs[1] / costs[0]:.0f}×", "15×")


def measure(problems: Path | None) -> list[Row]:
    rows, blocks = [], problem("blocks100", folder=problems)
    with threads(1):
        if find_spec("numpyro") is None:
            rows.append(row("`mcmc`, `bp` and `vi`", "", "NumPyro is not installed", "", ""))
        else:
            for name in ("karate", "blocks100"):
                ours = fit(problem(name, folder=problems), GAUSSIAN | {"method": "mcmc"})
                nuts = numpyro("nuts", ours)
                rows += against_nuts(name, ours, nuts)
            rows += against_svi(blocks, ours, nuts["draws"])
        rows += [against_graph_tool(blocks), *methods.measure(problems), communities.measure()[0]]
        return [*rows, against_dynamic_map(blocks)]
