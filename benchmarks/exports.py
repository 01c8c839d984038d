"""Time every export, and saving and opening a study, on a large simulated problem.

uv run python benchmarks/exports.py [--nodes 2000] [--cascades 10000]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import explorer
from explorer.export import write_cascades


def timed(label: str, path: Path, action: Callable[[Path], object]) -> None:
    began, cpu = time.perf_counter(), time.process_time()
    action(path)
    wall, cpu = time.perf_counter() - began, time.process_time() - cpu
    print(f"| {label} | {wall:.2f} | {cpu:.2f} | {path.stat().st_size / 1e6:.1f} |", flush=True)


def measure(nodes: int, cascades: int, folder: Path) -> None:
    options = {"network.size": nodes}
    data = explorer.simulate("communities", cascades, weights=(0.1, 0.35), options=options)
    result = explorer.fit(data)
    chains = explorer.fit(data, method="mcmc", options={"method.sweeps": 100})
    pairs = f"{nodes * (nodes - 1):,}"
    print(f"\n{nodes:,} nodes, {len(data.cascades.node):,} events, {len(result.edges()):,} edges\n")
    print("| export | seconds | CPU seconds | MB |\n|---|---|---|---|")
    for label, name, action in [
        ("edges, CSV", "e.csv", result.write_edges),
        (f"all {pairs} pairs, CSV", "all.csv", lambda path: result.write_edges(path, 0)),
        (f"all {pairs} pairs, Parquet", "all.parquet", lambda path: result.write_edges(path, 0)),
        ("nodes, CSV", "n.csv", result.write_nodes),
        ("cascades, CSV", "c.csv", lambda path: write_cascades(data.cascades, path)),
        ("GEXF", "g.gexf", lambda path: result.write_edges(path, 0.5)),
        ("GraphML", "g.graphml", lambda path: result.write_edges(path, 0.5)),
        ("report", "r.html", result.write_report),
        ("draws, netCDF", "d.nc", chains.write_draws),
        ("save a study, bp", "bp.study", result.save),
        ("open it", "bp.study", explorer.open_study),
        ("save a study, mcmc", "mcmc.study", chains.save),
        ("open it", "mcmc.study", explorer.open_study),
    ]:
        timed(label, folder / name, action)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nodes", type=int, default=2000)
    parser.add_argument("--cascades", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        explorer.fit("demo:karate").write_report(Path(folder, "warm.html"))  # imports and compiles
        measure(arguments.nodes, arguments.cascades, Path(folder))


if __name__ == "__main__":
    main()
