"""How right the default fit is, where the truth is known."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import explorer
from benchmarks.common import Row
from benchmarks.problems import problem
from benchmarks.scale import row
from explorer.analysis.scores import average_precision, precision_at_count, ranked_scores
from explorer.data import Dataset

SEEDS = range(2, 7)
PRECISIONS = {"karate": 0.98, "blocks100": 0.98, "social1k": 0.98, "blocks100-scarce": 0.82}
PUBLIC = {
    "snap-netinf": ("example-cascades.txt", "example-network.txt", 0.85),
    "netrate-kronecker": ("cascades.txt", "network.txt", 0.87),
}


def score(dataset: Dataset) -> float:
    return average_precision(explorer.fit(dataset), dataset.truth)


def coverage(count: int) -> float:
    covered = []
    for seed in SEEDS:
        dataset = explorer.simulate("karate", count, seed=seed)
        truth, levels = dataset.truth, np.array([0.05, 0.95])
        low, high = explorer.fit(dataset).quantiles(truth.source, truth.target, levels).T
        covered.extend((low <= truth.weight) & (truth.weight <= high))
    return float(np.mean(covered))


def calibration(network: str) -> str:
    """On scarce data, where many edges are in doubt."""
    scores: list[list[float]] = [[], []]
    options = {"network.size": 100, "network.degree": 5.5}
    for seed in range(40):
        dataset = explorer.simulate(network, 100, seed=seed, weights=(0.1, 0.4), options=options)
        ranked = ranked_scores(explorer.fit(dataset), dataset.truth)
        scores[0].extend(ranked.true)
        scores[1].extend(ranked.false)
    bins = [0.1, 0.3, 0.5, 0.7, 0.9, 1.01]
    everyone = np.concatenate(scores)
    pairs = np.histogram(everyone, bins)[0]
    said = np.histogram(everyone, bins, weights=everyone)[0] / pairs
    true = np.histogram(scores[0], bins)[0] / pairs
    return ", ".join(f"{q:.2f} → {share:.2f}" for q, share in zip(said, true, strict=True))


def on_public_files(public: Path) -> Iterator[Row]:
    for name, (cascades, network, target) in PUBLIC.items():
        truth = explorer.read_network(public / name / network)
        precision = precision_at_count(explorer.fit(public / name / cascades), truth)
        yield row(f"Precision at the true edge count, {name}", f"{precision:.3f}", str(target))
    result = explorer.fit(public / "policies/policies.csv")
    borders = explorer.read_network(public / "policies/borders.csv", undirected=True)
    borders, weight = borders.on(result.nodes), result.layer("expected_weight")
    others = ~np.eye(len(weight), dtype=bool)
    others[borders.source, borders.target] = False
    auc = np.mean(weight[borders.source, borders.target][:, None] > weight[others])
    yield row("US policies: AUC of expected weight for shared borders", f"{auc:.3f}", "0.72")


def measure(problems: Path | None, public: Path | None) -> list[Row]:
    rows = []
    for name, target in PRECISIONS.items():
        others = [score(problem(name, seed)) for seed in SEEDS]
        text = f"{score(problem(name, folder=problems)):.3f}"
        text += f"; five other seeds {min(others):.3f}–{max(others):.3f}"
        rows.append(row(f"Average precision, {name}", text, str(target)))
    counts = (100, 1000, 10_000, 50_000)
    covered = ", ".join(f"{coverage(count):.0%}" for count in counts)
    work = "True weights inside 90% intervals; karate with 100, 1,000, 10,000 and 50,000 cascades"
    rows.append(row(work, covered, "85–95%"))
    for network, what in (("random", "directed random"), ("communities", "undirected")):
        work = f"Probability → share that are edges; {what} graphs, 100 cascades"
        rows.append(row(work, calibration(network), "about equal"))
    return rows + list(on_public_files(public) if public else ())
