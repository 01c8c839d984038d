"""What the structure priors gain, and what they cost: the tables of docs/priors.md.

    python -m benchmarks.structure [PART ...] [--seeds 5] [--problems FOLDER] [--public FOLDER]

The parts are gains, groups, hint and speed; by default all. PROBLEMS holds NAME.cascades.csv and
NAME.truth.csv, which are then scored too. PUBLIC holds policies/policies.csv and borders.csv.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from benchmarks.problems import PROBLEMS, problem
from explorer.analysis.scores import average_precision
from explorer.communities import normalised_mutual_information
from explorer.data import Cascades, Network, generate_network, read_cascades
from explorer.inference import Posterior, Run, Settings
from explorer.models import simulate
from explorer.priors.knowledge import Knowledge
from explorer.priors.structure import TERMS

ALL = ",".join(TERMS)
Case = tuple[Cascades, Network]


def fit(cascades: Cascades, structure: str = "", **options: Any) -> Posterior:
    return Run(cascades, Settings.from_options({"structure": structure, **options})).finish()


def spread(network: Network, weights: tuple[float, float], count: int, seed: int) -> Case:
    network = network.with_weights(*weights, seed)
    return simulate(network, count, seed=seed), network


def named(name: str, count: int, seed: int) -> Case:
    network, weights, _ = PROBLEMS[name]
    return spread(network(seed), weights, count, seed)


def directed_groups(seed: int) -> Case:
    graph = nx.planted_partition_graph(4, 25, 5 / 24, 0.5 / 75, seed, directed=True)
    network = Network.from_networkx(graph)
    groups = np.array(network.nodes, int) // 25
    return spread(replace(network, groups=groups), (0.1, 0.4), 100, seed)


def directed_triangles(seed: int) -> Case:
    """Each link of a clustered graph points one way, chosen by a coin."""
    ends = np.array(nx.powerlaw_cluster_graph(100, 3, 0.9, seed).edges)
    source, target = np.random.default_rng(seed).permuted(ends, axis=1).T
    network = Network.from_codes([str(node) for node in range(100)], source, target)
    return spread(network, (0.2, 0.5), 100, seed)


def directed_random(seed: int) -> Case:
    return spread(generate_network("random", 100, 5.5, seed=seed), (0.1, 0.4), 100, seed)


CASES: dict[str, tuple[Callable[[int], Case], list[str]]] = {
    "blocks100-scarce": (lambda seed: named("blocks100", 100, seed), [*TERMS, ALL]),
    "social1k, 1,000 cascades": (lambda seed: named("social1k", 1000, seed), [ALL]),
    "directed groups": (directed_groups, ["blocks", ALL]),
    "directed triangles": (directed_triangles, ["triangles", ALL]),
    "directed random": (directed_random, [ALL]),
}


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def ranged(values: Iterable[float], style: str = ".3f") -> str:
    """The mean, and the range if there is one."""
    found = np.array(list(values), float)
    if not len(found):
        return ""
    low, high = f"{found.min():{style}}", f"{found.max():{style}}"
    return low if low == high else f"{found.mean():{style}} ({low} to {high})"


def miscalibration(fits: list[Posterior], truths: list[Network]) -> str:
    """The largest gap between claimed and true shares of edges, over four bands of probability."""
    claimed, true = [], []
    for posterior, truth in zip(fits, truths, strict=True):
        claimed.append(posterior.layer("probability").ravel())
        true.append(np.zeros(len(claimed[-1])))
        true[-1][truth.source * len(truth.nodes) + truth.target] = 1
    claim = np.concatenate(claimed)
    band = np.digitize(claim, [0.1, 0.5, 0.9])
    gaps = np.bincount(band, claim - np.concatenate(true)) / np.maximum(np.bincount(band), 1)
    return f"{np.abs(gaps).max():.3f}"


def returned(posterior: Posterior) -> float:
    """The share of the expected edges whose reverse is an edge too."""
    probability = posterior.layer("probability")
    return np.sum(probability * probability.T) / probability.sum()


def score(title: str, cases: list[Case], structures: list[str]) -> None:
    truths = [truth for _, truth in cases]
    for structure in ["", *structures]:
        fits = [fit(cascades, structure) for cascades, _ in cases]
        both = list(zip(fits, truths, strict=True))
        grouped = [(p, t) for p, t in both if p.groups is not None and t.groups is not None]
        show(
            title,
            "all four" if structure == ALL else structure or "none",
            ranged(average_precision(*pair) for pair in both),
            miscalibration(fits, truths),
            *(
                ranged((p.values[name] for p in fits if name in p.values), ".1f")
                for name in ("structure.reciprocity", "structure.groups")
            ),
            ranged(map(returned, fits), ".2f"),
            ranged((normalised_mutual_information(p.groups, t.groups) for p, t in grouped), ".2f"),
            ranged((p.progress.sweep for p in fits), ".0f"),
        )


def gains(seeds: range, folder: Path | None) -> None:
    found = "ρ", "groups", "returned", "NMI", "sweeps"
    show("data", "structure", "average precision", "miscalibration", *found)
    if folder is not None:
        for name, count in (("blocks100-scarce", 100), ("social1k", 1000)):
            dataset = problem(name, folder=folder)
            score(f"{name}, given", [(dataset.cascades.select(slice(count)), dataset.truth)], [ALL])
    for title, (make, structures) in CASES.items():
        score(title, [make(seed) for seed in seeds], structures)


def louvain(posterior: Posterior, seed: int) -> np.ndarray:
    graph = posterior.to_networkx(0.5).to_undirected()
    found = nx.community.louvain_communities(graph, weight=None, seed=seed)
    label = {node: group for group, members in enumerate(found) for node in members}
    return np.array([label[node] for node in posterior.nodes])


def groups(seeds: range) -> None:
    show("cascades", "NMI: threshold, then Louvain", "blocks", "all four", "groups found")
    for count in (30, 100, 500):
        rows = []
        for seed in seeds:
            cascades, truth = named("blocks100", count, seed)
            fits = [fit(cascades, structure) for structure in ("blocks", ALL)]
            found = louvain(fit(cascades), seed), *(p.groups for p in fits)
            agreement = [normalised_mutual_information(labels, truth.groups) for labels in found]
            rows.append([*agreement, fits[0].values["structure.groups"]])
        show(count, *(ranged(column, ".2f") for column in zip(*rows, strict=True)))


def hint(public: Path | None, trials: int = 100) -> None:
    """How often the 90% interval holds the effect with which the edges were drawn."""
    names = [str(node) for node in range(60)]
    show("true effect", "learned", "90% intervals that hold it")
    for effect in (0.0, 2.0):
        fits = []
        for seed in range(trials):
            rng = np.random.default_rng(seed)
            hinted = (rng.random((60, 60)) < 0.1) & ~np.eye(60, dtype=bool)
            edges = rng.logistic(size=hinted.shape) < effect * hinted - 2.6 - 0.25 * effect
            network = Network.from_codes(names, *np.nonzero(edges))
            knowledge = Knowledge.of(hint=np.argwhere(hinted).tolist())
            fits.append(fit(spread(network, (0.1, 0.5), 60, seed)[0], knowledge=knowledge))
        held = np.mean([p.hint_interval[0] < effect < p.hint_interval[1] for p in fits])
        show(effect, ranged((p.values["structure.hint"] for p in fits), ".2f"), f"{held:.0%}")
    if public is not None:
        knowledge = Knowledge.of(hint=public / "policies" / "borders.csv")
        result = fit(read_cascades(public / "policies" / "policies.csv"), knowledge=knowledge)
        low, high = result.hint_interval
        effect = result.values["structure.hint"]
        print(f"Policies: a border adds {effect:.2f} ({low:.2f} to {high:.2f}); {result.status}")


def speed() -> None:
    show("nodes", "method", "status", "CPU s", "CPU ms a sweep", "average precision", "groups")
    fit(named("blocks100", 20, 1)[0], ALL, method="mcmc", **{"method.sweeps": 1})  # compiles
    for nodes, methods in ((100, ["bp", "mcmc"]), (1000, ["bp"]), (3000, ["bp"])):
        network = generate_network("communities", nodes, 4.5, max(4, nodes // 200), 1, 0.1)
        cascades, truth = spread(network, (0.05, 0.35), 3 * nodes, 1)
        for method in methods:
            began = time.process_time()
            result = fit(cascades, ALL, method=method)
            seconds = time.process_time() - began
            pace = f"{1000 * seconds / result.progress.sweep:.1f}"
            found = f"{result.values['structure.groups']} of {truth.groups.max() + 1}"
            precision = f"{average_precision(result, truth):.3f}"
            show(nodes, method, result.status, f"{seconds:.2f}", pace, precision, found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["gains", "groups", "hint", "speed"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--problems", type=Path)
    parser.add_argument("--public", type=Path)
    given = parser.parse_args()
    os.environ["CASCADE_EXPLORER_THREADS"] = "1"
    seeds = range(1, given.seeds + 1)
    parts = {
        "gains": lambda: gains(seeds, given.problems),
        "groups": lambda: groups(range(1, 2 * given.seeds + 1)),
        "hint": lambda: hint(given.public),
        "speed": speed,
    }
    for part in given.parts:
        parts[part]()
        print()


if __name__ == "__main__":
    main()
