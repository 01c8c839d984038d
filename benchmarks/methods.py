"""Each method's error and CPU time, as the tables of docs/methods.md.

    OPENBLAS_NUM_THREADS=1 uv run python -m benchmarks.methods FOLDER [PROBLEMS]

FOLDER holds reference/NAME.cascades.csv and reference/NAME.nuts.csv. PROBLEMS holds
NAME.cascades.csv and NAME.truth.csv for blocks100 and social1k, which are simulated without it.
Compiling is left out.
"""

import argparse
import os
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.sparse import csc_array

from benchmarks.problems import problem
from explorer.analysis.scores import average_precision
from explorer.data import Cascades, read_cascades, read_network
from explorer.data.cascades import positions
from explorer.inference import Posterior, Run, Settings
from explorer.models import simulate, usual_weights
from explorer.models.reduced import Reduced

POSTERIOR_METHODS: dict[str, dict[str, Any]] = {
    "`bp`": {"method": "bp"},
    "`mcmc`": {"method": "mcmc"},
    "`mcmc`, random walk": {"method": "mcmc", "method.proposal": "random-walk"},
    "`vi`": {"method": "vi"},
    "`vi`, 10 batches": {"method": "vi", "method.batches": 10},
    "`bohning`": {"method": "bohning"},
}
RANKINGS = [("bp", "sparse"), ("vi", "gaussian"), ("bohning", "gaussian")]
RANKINGS += [("map", "exponential"), ("map", "flat")]


def fit(cascades: Cascades, options: dict[str, Any]) -> Posterior:
    """The second of two runs, so that no table or import is made on the clock."""
    settings = Settings.from_options(options)
    Run(cascades, settings, seen=5).finish()
    return Run(cascades, settings).finish()


def seconds(posterior: Posterior) -> str:
    return f"{posterior.cpu_seconds:.2g}" + ("" if posterior.converged else " (not converged)")


def against(posterior: Posterior, exact: pd.DataFrame) -> list[str]:
    """The RMS error of the means in posterior sds, the median ratio of sds, and the time."""
    pairs = [positions(exact[end], posterior.nodes) for end in ("source", "target")]
    error = (posterior.at(lambda columns: columns.weight, *pairs) - exact.weight) / exact.weight_sd
    ratio = posterior.at(lambda columns: columns.sd, *pairs) / exact.weight_sd
    return [f"{np.sqrt(np.mean(error**2)):.3f}", f"{np.median(ratio):.3f}", seconds(posterior)]


def show(heads: list[str], rows: list[list[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (heads, *rows)]
    print("", lines[0], "|---" * len(heads) + "|", *lines[1:], sep="\n", flush=True)


def against_nuts(folder: Path) -> None:
    heads, rows = ["method"], [[title] for title in POSTERIOR_METHODS]
    for name in ("karate", "blocks100"):
        cascades = read_cascades(folder / f"{name}.cascades.csv")
        nuts = pd.read_csv(folder / f"{name}.nuts.csv", dtype={"source": str, "target": str})
        heads += [f"{name}: error", "sd ratio", "CPU s"]
        for row, options in zip(rows, POSTERIOR_METHODS.values(), strict=True):
            row += against(fit(cascades, options | {"prior": "gaussian", "prior.sd": 0.2}), nuts)
    show(heads, rows)


def logistic() -> None:
    network = read_network("demo:karate").with_weights(*usual_weights("logistic"), 1)
    cascades, options = simulate(network, 500, "logistic"), {"model": "logistic"}
    chains = fit(cascades, options | {"method": "mcmc", "prior": "gaussian"})
    exact = chains.edges(0)
    rows = [
        [f"`{method}`", *against(fit(cascades, options | {"method": method}), exact)]
        for method in ("vi", "bohning")
    ]
    show(["method", "error", "sd ratio", "CPU s"], [["`mcmc`", "", "", seconds(chains)], *rows])


def against_truth(folder: Path | None) -> None:
    heads, rows = ["method", "prior"], [[f"`{name}`" for name in pair] for pair in RANKINGS]
    for name in ("blocks100", "social1k"):
        dataset = problem(name, folder=folder)
        heads += [f"{name}: average precision", "CPU s"]
        for row, (method, prior) in zip(rows, RANKINGS, strict=True):
            posterior = fit(dataset.cascades, {"method": method, "prior": prior})
            row += [f"{average_precision(posterior, dataset.truth):.3f}", seconds(posterior)]
    show(heads, rows)


def scipy_maximum(data: Reduced) -> float:
    """The largest log-likelihood that L-BFGS-B finds, target by target, on the reduced data."""
    shape = len(data.count), len(data.source)
    design, best = csc_array((data.mass, data.event, data.entry_start), shape), 0.0

    def loss(strength: np.ndarray, parents: Any, count: np.ndarray, exposure: np.ndarray) -> Any:
        chance = -np.expm1(-(parents @ strength))
        value = exposure @ strength - count @ np.log(chance)
        return value, exposure - (count * (1 / chance - 1)) @ parents

    for target in np.flatnonzero(np.diff(data.pair_start)):
        pairs, events = (
            slice(*s[target : target + 2]) for s in (data.pair_start, data.event_start)
        )
        given = design[:, pairs][events], data.count[events], data.exposure[pairs]
        start = np.full(len(given[2]), 0.05)
        best -= minimize(loss, start, given, jac=True, bounds=[(1e-10, 20)] * len(start)).fun
    return best


def measure(folder: Path | None = None) -> list[dict[str, str]]:
    """`map` beside SciPy, as a row with the keys work, ours, peer, ratio and target."""
    mode = fit(problem("social1k", folder=folder).cascades, {"method": "map", "prior": "flat"})
    began = time.process_time()
    best = scipy_maximum(mode.problem.data)
    theirs, reached = time.process_time() - began, mode.progress.metrics["log posterior"]
    row = {
        "work": "`map`: maximum likelihood on social1k",
        "ours": f"{seconds(mode)} s to {reached:,.2f}",
        "peer": f"SciPy L-BFGS-B per target: {theirs:.2g} s to {best:,.2f}",
        "ratio": f"{theirs / mode.cpu_seconds:.0f}×",
        "target": "2×",
    }
    return [row]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("problems", type=Path, nargs="?")
    arguments = parser.parse_args()
    os.environ["CASCADE_EXPLORER_THREADS"] = "1"
    against_nuts(arguments.folder / "reference")
    logistic()
    against_truth(arguments.problems)
    (row,) = measure(arguments.problems)
    show(list(row), [list(row.values())])


if __name__ == "__main__":
    main()
