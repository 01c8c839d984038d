"""Time and memory on large data, and the waits of the command line."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import explorer
from benchmarks.common import Row, duration, threads, timed
from benchmarks.problems import long_cascades, problem, write
from explorer.analysis.scores import average_precision
from explorer.data import Dataset


class Command(NamedTuple):
    seconds: float
    gigabytes: float


def command(*arguments: object, **environment: str) -> Command:
    """The wall time and peak memory of the command line."""
    # The small process in between keeps this one's memory out of the child's peak.
    watcher = (
        "import resource as r, subprocess as s, sys, time; t = time.perf_counter();"
        "s.run(sys.argv[1:], check=True, capture_output=True);"
        "print(time.perf_counter() - t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1e6)"
    )
    line = [sys.executable, "-c", watcher, sys.executable, "-m", "explorer", *map(str, arguments)]
    printed = subprocess.check_output(line, env=os.environ | environment)
    return Command(*map(float, printed.split()))


def row(work: str, measured: str, target: str = "") -> Row:
    return {"work": work, "measured": measured, "target": target}


def file_to_table(dataset: Dataset, folder: Path) -> tuple[str, float]:
    """What it took, and the inference's CPU seconds."""
    file, summary = write(dataset, folder, "data"), folder / "run.json"
    cost = command("fit", file, "--out", folder / "edges.csv", "--summary", summary)
    run = json.loads(summary.read_text())
    result = explorer.fit(dataset, options={} if dataset.truth else {"method.sweeps": 1})
    text = f"{duration(cost.seconds)}, {cost.gigabytes:.2f} GB; {run['status']}"
    text += f"; {len(result.problem.data.event) / 1e6:.1f} million entries"
    if dataset.truth:
        text += f"; average precision {average_precision(result, dataset.truth):.3f}"
    return text, run["inference_cpu_seconds"]


def measure(problems: Path | None, public: Path | None) -> list[Row]:
    blocks, social = (problem(name, folder=problems) for name in ("blocks100", "social1k"))
    walls = []
    with threads(1):
        small = timed(lambda: explorer.fit(blocks))
    for count in (1, 2):
        with threads(count):
            walls.append(timed(lambda: explorer.fit(social), 9, time.perf_counter))
    rows = [
        row("`bp` to convergence on blocks100, one core", duration(small), "about 50 ms"),
        row("`bp` to convergence on social1k, one core", duration(walls[0]), "about 2 s"),
        row("The same on two cores", f"{duration(walls[1])}: {walls[0] / walls[1]:.2f}×", "1.7×"),
    ]
    if public is not None:
        cascades = explorer.read_cascades(public / "netrate-kronecker/cascades.txt")
        with threads(1):
            seconds = timed(lambda: explorer.fit(cascades), 3)
        rows.append(row("netrate-kronecker, one core", duration(seconds), "about 2 s"))

    with tempfile.TemporaryDirectory() as scratch:
        large = {
            "social1k": (social, ""),
            "blocks1k": (problem("blocks1k", folder=problems), ""),
            "blocks10k": (problem("blocks10k", folder=problems), "about 10 s, 1.5 GB, 0.985"),
            "Long cascades, a tenth": (Dataset("", long_cascades(4000, 400, 2368)), ""),
            "Long cascades": (Dataset("", long_cascades()), "about a minute, 4 GB"),
        }
        costs = {}
        for name, (dataset, target) in large.items():
            text, costs[name] = file_to_table(dataset, Path(scratch))
            rows.append(row(f"{name}, from file to edge table", text, target))
        ratio = f"{costs['blocks10k'] / costs['social1k']:.1f}×"
        rows.append(row("Inference on blocks10k, against social1k", ratio, "at most 10×"))
        cold = command("fit", "demo:karate", NUMBA_CACHE_DIR=scratch).seconds
    helping, fitting = (
        min(command(*line).seconds for _ in range(3))
        for line in (["--help"], ["fit", "demo:karate"])
    )
    return [
        *rows,
        row("`--help`", duration(helping), "0.3 s"),
        row("`fit demo:karate`", duration(fitting), "2 s"),
        row("The same on a first run, which compiles", duration(cold)),
    ]
