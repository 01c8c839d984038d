"""Where to start the next cascades."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.analysis.draws import by_target
from explorer.analysis.information import Information, expected_information
from explorer.analysis.reach import Report, ignore
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.inference.columns import binary_entropy

if TYPE_CHECKING:
    import pandas as pd

_EXPLORATION = 0.1  # the share of sources that the information policy gives to the least tried
_MOST_SHARE = 5  # times its even share of a batch, that one node may get
_DRAWS = 24  # a loop plans again and again, so its noise averages out


def suggest(
    posterior: Posterior, count: int = 10, seed: int = 0, report: Report = ignore
) -> pd.DataFrame:
    """The `count` nodes at which new cascades would teach most about the network.

    Returns
    -------
    Columns `node` and `gain`, the best first. The gain is the information expected from one
    cascade there, in bits, allowing for what the cascades of the rows above it will have taught.
    """
    if count < 1:
        raise InputError(f"The number of nodes to suggest must be 1 or more, not {count}.")
    return plan_table(posterior, expected_information(posterior, seed, report=report), count)


def plan_table(posterior: Posterior, information: Information, count: int) -> pd.DataFrame:
    import pandas as pd

    sources, gains = information.plan(min(count, len(posterior.nodes)))
    names = pd.array(posterior.nodes, dtype="str")
    return pd.DataFrame({"node": names.take(sources), "gain": gains})


def doubt(posterior: Posterior) -> np.ndarray:
    """By node, the entropy of which edges leave it, in bits."""
    blocks = by_target(posterior, lambda columns: binary_entropy(columns.probability))
    return np.sum([block.sum(axis=0, dtype=float) for _, block in blocks], axis=0)


def _uniform(posterior: Posterior, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.integers(len(posterior.nodes), size=count)


def _entropy(posterior: Posterior, count: int, rng: np.random.Generator) -> np.ndarray:
    bits = doubt(posterior) + 1e-12
    return rng.choice(len(bits), count, p=bits / bits.sum())


def _information(posterior: Posterior, count: int, rng: np.random.Generator) -> np.ndarray:
    cascades, nodes = posterior.problem.cascades, len(posterior.nodes)
    spare = rng.binomial(count, _EXPLORATION)
    most = -(-_MOST_SHARE * count // nodes)
    planned, _ = expected_information(posterior, rng, _DRAWS).plan(count - spare, most)
    tried = np.bincount(np.append(cascades.node[cascades.start[:-1]], planned), minlength=nodes)
    return np.append(planned, np.resize(np.argsort(tried + rng.random(nodes)), spare))


class Policy(NamedTuple):
    """`choose(posterior, count, rng)` gives the indices of the next sources."""

    title: str
    summary: str
    choose: Callable[[Posterior, int, np.random.Generator], np.ndarray]


POLICIES = {
    "information": Policy(
        "Information",
        "Start where a cascade is expected to teach most, and now and then where few have.",
        _information,
    ),
    "entropy": Policy(
        "Entropy", "Favour nodes by how unsure we are of the edges that leave them.", _entropy
    ),
    "uniform": Policy("Uniform", "Start anywhere, each node as likely as the next.", _uniform),
}
