"""Measure the product, beside its peers, and write the tables of docs/performance.md.

    uv run --group peers python -m benchmarks [accuracy peers scale] [--public FOLDER]

Run nothing else meanwhile.
"""

import argparse
import re
from pathlib import Path

from benchmarks import accuracy, rivals, scale
from benchmarks.common import markdown
from explorer.files import replacing

PAGE = Path(__file__).parents[1] / "docs/performance.md"

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("tables", nargs="*", default=["accuracy", "peers", "scale"])
parser.add_argument("--public", type=Path, help="the folder of public cascade files")
parser.add_argument("--problems", type=Path, help="problems as files, in place of simulated ones")
options = parser.parse_args()
tables = {
    "accuracy": lambda: accuracy.measure(options.problems, options.public),
    "peers": lambda: rivals.measure(options.problems),
    "scale": lambda: scale.measure(options.problems, options.public),
}
for name in options.tables:
    print(table := markdown(tables[name]()), end="\n\n", flush=True)
    before, after = re.split(rf"(?<=<!-- {name} -->\n)(?:\|.*\n)*", PAGE.read_text("utf-8"))
    with replacing(PAGE) as scratch:
        scratch.write_text(f"{before}{table}\n{after}", "utf-8")
