"""The simulated problems that the benchmarks share.

    python -m benchmarks.problems FOLDER

writes each as NAME.cascades.csv and NAME.truth.csv.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import explorer
from explorer.data import Cascades, Dataset, Network, generate_network
from explorer.export import write_cascades, write_table


def _planted(size: int, groups: int, inside: float, outside: float) -> Callable[[int], Network]:
    degree = inside + outside
    return lambda seed: generate_network(
        "communities", size, degree, groups, seed, outside / degree
    )


def _social(seed: int) -> Network:
    return Network.from_networkx(nx.powerlaw_cluster_graph(1000, 2, 0.5, seed))


# name: the network for a seed, the range of its weights, and the number of independent cascades
PROBLEMS: dict[str, tuple[Callable[[int], Network], tuple[float, float], int]] = {
    "karate": (lambda _: generate_network("karate"), (0.1, 0.5), 200),
    "blocks100": (_planted(100, 4, 5, 0.5), (0.1, 0.4), 500),
    "blocks100-scarce": (_planted(100, 4, 5, 0.5), (0.1, 0.4), 100),
    "social1k": (_social, (0.05, 0.3), 10_000),
    "blocks1k": (_planted(1000, 2, 4, 0.5), (0.05, 0.35), 10_000),
    "blocks10k": (_planted(10_000, 20, 4, 0.5), (0.05, 0.35), 100_000),
}


def problem(name: str, seed: int = 1, folder: Path | None = None) -> Dataset:
    """Read from the folder if it is there, and otherwise simulated."""
    if folder is not None and (file := folder / f"{name}.cascades.csv").exists():
        cascades = explorer.read_cascades(file)
        truth = explorer.read_network(folder / f"{name}.truth.csv")
        return Dataset(name, cascades, truth.on(cascades.nodes))
    network, weights, count = PROBLEMS[name]
    return explorer.simulate(network(seed), count, seed=seed, weights=weights)


def long_cascades(nodes: int = 12_627, count: int = 3_400, longest: int = 2_368) -> Cascades:
    """The size and shape of a public set of retweets, with no network behind it.

    Cascade sizes and users' activity are heavy-tailed, and times are continuous. By default it
    has about 26 million pairings of an event with an earlier one.
    """
    rng = np.random.default_rng(1)
    quantiles = (np.arange(count) + 0.5) / count
    sizes = np.minimum(14.8 * quantiles**-0.72, longest).astype(int)
    activity = rng.lognormal(0, 1, nodes)
    node = [rng.choice(nodes, size, replace=False, p=activity / activity.sum()) for size in sizes]
    cascade = np.repeat(np.arange(count), sizes)
    time = rng.uniform(0, 1e6, count)[cascade] + rng.lognormal(9, 1.5, len(cascade))
    names = [str(k) for k in range(max(nodes, count))]
    return Cascades.from_codes(names[:nodes], names, cascade, np.concatenate(node), time)


def write(dataset: Dataset, folder: Path, name: str) -> Path:
    write_cascades(dataset.cascades, folder / f"{name}.cascades.csv")
    if (truth := dataset.truth) is not None:
        nodes = np.array(truth.nodes)
        edges = {"source": nodes[truth.source], "target": nodes[truth.target]}
        write_table(pd.DataFrame(edges | {"weight": truth.weight}), folder / f"{name}.truth.csv")
    return folder / f"{name}.cascades.csv"


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for key in PROBLEMS:
        write(problem(key), Path(sys.argv[1]), key)
