"""How many cascades each policy needs to reach the error that uniform sources reach at 600.

    python -m benchmarks.sources [--seeds 10] [--first-seed 100] [--nodes 100]

A seed makes a network, its weights (uniform from 0.1 to 0.5) and its cascades' luck. Policies
start from no data and choose 20 sources at a time. Uniform is timed by the same rule as the
others, and savings are against that figure, so a curve that dips early favours nobody.
"""

import argparse
import time

import numpy as np

from explorer.analysis.experiments import Experiment, World, cascades_needed, experiments
from explorer.analysis.sources import POLICIES
from explorer.data import generate_network

GRAPHS = {
    "communities": "Planted communities",
    "preferential": "Barabási-Albert",
    "star": "Star",
    "scale-free": "Directed scale-free",
}
BUDGET, MOST, BATCH = 600, 1500, 20


def measure(world: World, policies: list[str]) -> dict[str, tuple[float, float]]:
    """By policy, the cascades needed and the error at the budget."""
    start, found = Experiment.begin(world), {}
    goal = np.inf
    for policy in ["uniform", *policies]:
        errors = [start.error]
        for state in experiments(start, policy, MOST, BATCH):
            errors.append(state.error)
            if state.count >= BUDGET and min(errors) <= goal:
                break
        if policy == "uniform":
            goal = errors[-1]
        needed = cascades_needed(BATCH * np.arange(len(errors)), np.array(errors), goal)
        found[policy] = min(needed, MOST), errors[BUDGET // BATCH]
    return found


def main() -> None:
    others = [name for name in POLICIES if name != "uniform"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--nodes", type=int, default=100)
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=list(GRAPHS))
    parser.add_argument("--policies", nargs="+", choices=others, default=others)
    options = parser.parse_args()
    print("| network | policy | cascades needed | saved | seeds won | error at 600 |")
    print("|---|---|---|---|---|---|")
    for kind in options.graphs:
        runs = []
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            truth = generate_network(kind, options.nodes, seed=seed).with_weights(0.1, 0.5, seed)
            runs.append(measure(World(truth, seed=seed), options.policies))
        uniform = np.array([run["uniform"][0] for run in runs])
        for policy in [*options.policies, "uniform"]:
            count, error = np.transpose([run[policy] for run in runs])
            saved = (uniform - count) / uniform.mean()
            verdict = f"{saved.mean():.0%} ± {_standard_error(saved):.0%} | {np.sum(saved > 0)}"
            capped = f" ({np.sum(count >= MOST)} cut off at {MOST:,})" * bool(count.max() >= MOST)
            print(
                f"| {GRAPHS[kind]} | {policy} | {count.mean():.0f} ± {_standard_error(count):.0f}"
                f"{capped} | {' | ' if policy == 'uniform' else verdict} | {error.mean():.3f} |",
                flush=True,
            )
    print(f"\n{time.process_time():.0f} CPU seconds")


def _standard_error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))


if __name__ == "__main__":
    main()
