"""The time that each of the Prior lab's questions takes, and how often its warnings are right.

    python -m benchmarks.prior_lab [--folder FOLDER] [--problems NAME ...] [--seeds 50]

The target is a second a question at 100 nodes. Data for the warnings come from a known prior on 50
nodes: it should raise none, and each wrong preset should raise one.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import explorer
from benchmarks.problems import problem
from explorer.analysis.checks import check_prior
from explorer.analysis.comparison import compare
from explorer.analysis.presets import WRONG_PRIORS
from explorer.analysis.prior_draws import draw_prior_networks
from explorer.analysis.prior_layers import prior_layers
from explorer.analysis.sweep import sweep_prior
from explorer.data import Cascades
from explorer.inference import Posterior, Run, Settings
from explorer.models import simulate
from explorer.plots.gallery import gallery_picture

MAKER = {"prior.density": 0.08, "prior.mean": 0.3, "prior.shape": 4}
QUESTIONS: dict[str, Callable[[Posterior, Posterior], object]] = {
    "gallery": lambda result, _: gallery_picture(result),
    "checks": lambda result, _: check_prior(result),
    "layers": lambda result, _: prior_layers(result).layer("kl", np.arange(30)),
    "sweep": lambda result, _: sweep_prior(result, "prior.density"),
    "compare": lambda result, other: compare(other, result).flipped(),
}


def seconds(cascades: object, options: dict) -> list[str]:
    results = explorer.fit(cascades, options=options), explorer.fit(cascades)
    times = []
    for question in QUESTIONS.values():
        cpu, wall = time.process_time(), time.perf_counter()
        question(*results)
        times.append(f"{time.perf_counter() - wall:.2f} ({time.process_time() - cpu:.2f})")
    return times


def warning_counts(seeds: int) -> dict[str, int]:
    priors = {"the prior that made the data": MAKER}
    priors |= {name: preset.options for name, preset in WRONG_PRIORS.items()}
    nobody = Cascades.from_events([(0, 0, 0)], range(50))
    maker = Run(nobody, Settings.from_options(MAKER), seen=0).finish()
    counts = dict.fromkeys(priors, 0)
    for seed in range(seeds):
        network = next(draw_prior_networks(maker, 1, np.random.default_rng([seed, 99])))
        cascades = simulate(network, 150, seed=seed)
        for name, options in priors.items():
            counts[name] += bool(check_prior(explorer.fit(cascades, options=options)).warnings)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--problems", nargs="*", default=["blocks100", "blocks100-scarce"])
    parser.add_argument("--priors", nargs="*", default=["learned", *WRONG_PRIORS, "all-structure"])
    parser.add_argument("--seeds", type=int, default=50)
    arguments = parser.parse_args()
    priors = {"learned": {}, "all-structure": {"structure": "reciprocity,triangles,degrees,blocks"}}
    priors |= {name: preset.options for name, preset in WRONG_PRIORS.items()}

    seconds("demo:karate", priors["all-structure"])  # loads the kernels
    print(f"| seconds (CPU) | prior | {' | '.join(QUESTIONS)} |\n{'|---' * (len(QUESTIONS) + 2)}|")
    for name in arguments.problems:
        cascades = problem(name, folder=arguments.folder).cascades
        for prior in arguments.priors:
            print(
                f"| {name} | {prior} | {' | '.join(seconds(cascades, priors[prior]))} |", flush=True
            )

    scarce = explorer.fit(problem("blocks100-scarce", folder=arguments.folder).cascades)
    print("\n", sweep_prior(scarce, "prior.density", [0.005, 0.05, 0.5]), "\n")
    for name, count in warning_counts(arguments.seeds).items():
        print(f"{name}: a warning in {count} of {arguments.seeds} data sets")


if __name__ == "__main__":
    main()
