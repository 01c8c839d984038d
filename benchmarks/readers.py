"""CPU time to read cascade files: `uv run python benchmarks/readers.py [PUBLIC_FOLDER] [FILE...]`.

A million generated events are read in several forms. Given the folder of public files, it also
checks that each opens as it is and that the three forms of the policies give one result.
"""

import argparse
import gzip
import time
from pathlib import Path

import numpy as np
import pandas as pd

from explorer.data import Cascades, Upload, inspect_cascades

POLICIES = ["policies/policies.csv", "policies/policies_wide.csv", "policies/policies.RData"]
OTHERS = [
    "snap-netinf/example-cascades.txt",
    "netrate-kronecker/cascades.txt",
    "christianity/cascades.txt",
    "casflow/dataset.txt",
]


def measure(title: str, source: object) -> Cascades:
    start = time.process_time()
    reading = inspect_cascades(source)
    seconds = time.process_time() - start
    print(f"{title:36} {reading.format:8} {seconds:6.2f} s  {reading.cascades}", flush=True)
    return reading.cascades


def generated(events: int) -> dict[str, bytes]:
    rng = np.random.default_rng(0)
    sizes = {"cascade": events // 10, "node": 10_000, "time": 10}
    steps = pd.DataFrame({name: rng.integers(size, size=events) for name, size in sizes.items()})
    stamps = pd.to_datetime(rng.integers(10**9, 2 * 10**9, events), unit="s")
    plain = steps.to_csv(index=False).encode()
    return {
        "CSV, steps": plain,
        "CSV, steps, gzipped": gzip.compress(plain, 1),
        "CSV, continuous times": steps.assign(time=rng.random(events)).to_csv(index=False).encode(),
        "CSV, timestamps": steps.assign(time=stamps).to_csv(index=False).encode(),
        "Parquet, steps": steps.to_parquet(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public", nargs="?", type=Path)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--events", type=int, default=1_000_000)
    arguments = parser.parse_args()
    inspect_cascades("demo:karate")  # imports are not part of reading
    for title, content in generated(arguments.events).items():
        measure(title, Upload(title, content))
    if arguments.public:
        forms = [measure(name, arguments.public / name) for name in POLICIES]
        for name in OTHERS:
            measure(name, arguments.public / name)
        results = {
            (c.nodes, c.names, *(a.tobytes() for a in (c.start, c.node, c.time))) for c in forms
        }
        print(
            "The three forms of the policies are",
            "identical." if len(results) == 1 else "DIFFERENT.",
        )
    for file in arguments.files:
        measure(file.name, file)


if __name__ == "__main__":
    main()
