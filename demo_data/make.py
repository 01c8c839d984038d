"""Simulate the demo data again: `uv run python demo_data/make.py`."""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from explorer.data import Network, generate_network
from explorer.files import replacing
from explorer.models import simulate

SEED = 0


def write(path: Path, columns: dict[str, Iterable[object]]) -> None:
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        rows = zip(*columns.values(), strict=True)
        csv.writer(file, lineterminator="\n").writerows([columns, *rows])


def make(stem: Path, network: Network, count: int, model: str, groups: Iterable[str] = ()) -> None:
    cascades = simulate(network, count, model=model, seed=SEED)
    nodes = np.array(network.nodes)
    events = {
        "cascade": np.array(cascades.names)[cascades.cascade],
        "node": nodes[cascades.node],
        "time": [f"{time:.6g}" for time in cascades.time],
    }
    if cascades.ends is not None:
        events["end"] = [f"{end:.6g}" for end in cascades.ends[cascades.cascade]]
    write(stem.with_suffix(".cascades.csv"), events)
    edges = {"source": nodes[network.source], "target": nodes[network.target]}
    write(stem.with_suffix(".truth.csv"), edges | {"weight": network.weight.round(4)})
    named = {"group": np.array(groups)[network.groups]} if groups else {}
    write(stem.with_suffix(".nodes.csv"), {"node": nodes} | named)


def main(folder: Path) -> None:
    karate = generate_network("karate").with_weights(0.1, 0.5, SEED)
    make(folder / "karate", karate, 200, "ic", ["Mr. Hi", "Officer"])
    planted = generate_network("communities", 100, 5.5, groups=4, seed=SEED, mixing=0.5 / 5.5)
    make(folder / "communities", planted.with_weights(0.1, 0.4, SEED), 500, "ic", list("ABCD"))
    florentine = generate_network("florentine").with_weights(0.2, 0.6, SEED)
    make(folder / "florentine", florentine, 300, "delayed")


if __name__ == "__main__":
    main(Path(__file__).parent)
