"""The MAP partition's accuracy and speed, beside graph-tool's `minimize_blockmodel_dl`.

Run `python -m benchmarks.communities`. The peer is Debian's python3-graph-tool, in the system's
Python. Times are CPU seconds on one thread, after a warm-up.
"""

import json
import os
import subprocess
import time
from statistics import mean, median

from explorer.communities import find_partition, normalised_mutual_information
from explorer.data.network import Network
from tests.reference.blockmodel import assortative

SEEDS = range(5)
_PEER = """
import json, sys, time
import graph_tool as gt
from graph_tool.inference import minimize_blockmodel_dl

runs = []
for seed, (order, edges) in enumerate(json.load(sys.stdin)):
    graph = gt.Graph(directed=False)
    graph.add_vertex(order)
    graph.add_edge_list(edges)
    gt.seed_rng(seed + 1)
    start = time.process_time()
    state = minimize_blockmodel_dl(graph)
    runs.append((time.process_time() - start, state.get_blocks().a.tolist()))
print(json.dumps(runs))
"""

Run = tuple[float, list[int]]


def _ours(networks: list[Network]) -> list[Run]:
    runs = []
    for seed, network in enumerate(networks):
        start = time.process_time()
        labels = find_partition(network, seed=seed).labels.tolist()
        runs.append((time.process_time() - start, labels))
    return runs


def _peer(networks: list[Network]) -> list[Run] | str:
    """graph-tool's runs, or the reason why there are none."""
    graphs = []
    for network in networks[:1] + networks:
        edges = zip(network.source.tolist(), network.target.tolist(), strict=True)
        graphs.append((len(network.nodes), [(i, j) for i, j in edges if i < j]))
    try:
        done = subprocess.run(
            ["/usr/bin/python3", "-c", _PEER],
            input=json.dumps(graphs),
            capture_output=True,
            text=True,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )
    except FileNotFoundError:
        return "skipped: no system Python for graph-tool"
    if done.returncode:
        return "skipped: " + (done.stderr.strip().splitlines() or ["graph-tool failed"])[-1]
    return json.loads(done.stdout)[1:]


def _seconds(runs: list[Run]) -> float:
    return median(seconds for seconds, _ in runs)


def _summary(runs: list[Run], networks: list[Network]) -> str:
    counts = sorted({len(set(labels)) for _, labels in runs})
    text = f"{_seconds(runs):.2f} s; groups: {', '.join(map(str, counts))}"
    if networks[0].groups.any():
        nmi = [
            normalised_mutual_information(labels, network.groups)
            for (_, labels), network in zip(runs, networks, strict=True)
        ]
        text += f"; NMI {mean(nmi):.3f} (least {min(nmi):.3f})"
    return text


def _row(work: str, networks: list[Network], target: str, peer: bool = True) -> dict[str, str]:
    ours, theirs = _ours(networks), _peer(networks) if peer else "not run"
    row = {
        "work": work,
        "ours": _summary(ours, networks),
        "peer": "",
        "ratio": "",
        "target": target,
    }
    if isinstance(theirs, str):
        return row | {"peer": theirs}
    return row | {
        "peer": f"graph-tool: {_summary(theirs, networks)}",
        "ratio": f"{_seconds(ours) / _seconds(theirs):.2f} of the time",
    }


def measure() -> list[dict[str, str]]:
    """A row for each piece of work, with the keys work, ours, peer, ratio and target."""
    find_partition(assortative(2, 20, 8, 2, seed=0))
    return [
        _row(
            "MAP partition: 1,000 nodes, 10 groups, degree 8 inside and 2 outside",
            [assortative(10, 100, 8, 2, seed) for seed in SEEDS],
            "10 groups, NMI 0.98, in half the time",
        ),
        _row(
            "MAP partition: the same with heavy-tailed degrees",
            [assortative(10, 100, 8, 2, seed, tail=2) for seed in SEEDS],
            "none",
        ),
        _row(
            "MAP partition: a random graph of 1,000 nodes",
            [assortative(1, 1000, 10, 0, seed) for seed in SEEDS],
            "one group",
        ),
        _row(
            "MAP partition: 10,000 nodes, 100 groups",
            [assortative(100, 100, 8, 2, seed=0)],
            "seconds",
            peer=False,
        ),
    ]


if __name__ == "__main__":
    for row in measure():
        print(row.pop("work"), *(f"  {key}: {text}" for key, text in row.items() if text), sep="\n")
