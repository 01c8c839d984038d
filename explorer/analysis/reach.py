"""How far a cascade would spread from chosen nodes, simulated on networks drawn from the posterior.

Background activations are left out, so that what is counted is the doing of those nodes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from explorer.analysis.draws import (
    by_target,
    draw_networks,
    expected_edges,
    simulate_like,
    starts_at,
)
from explorer.data.cascades import positions
from explorer.data.network import Network
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.inference.columns import INTERVAL

if TYPE_CHECKING:
    import pandas as pd

Report = Callable[[float], object]  # hears the share done; raise in it to cancel

# Work is counted in edges tried, so that results depend on the seed and not on the clock.
_WHAT_IF_WORK, _INFLUENCE_WORK, _DRAWN_EDGES = 20_000_000, 60_000_000, 4_000_000
_EVENT_WORK, _PILOT = 10, 32
_MOST_DRAWS, _LEAST_DRAWS, _LEAST_REPEATS, _MOST_REPEATS = 200, 20, 4, 100
_LEAST_NODES, _LEADERS = 10, 30


def ignore(_share: float) -> None:
    """The report of a caller who shows no progress."""


def cascade_work(
    posterior: Posterior,
    network: Network,
    sources: np.ndarray,
    rng: np.random.Generator,
    extra: float = 0.0,
) -> float:
    """The mean work of simulating a cascade from such sources, with `extra` for each event."""
    starts = starts_at(posterior, rng.choice(sources, _PILOT))
    size = simulate_like(posterior, network, starts, rng, background=extra > 0).sizes.mean()
    nodes = len(posterior.nodes)
    visits_all = not posterior.model.hazards_add or (extra and posterior.problem.background.any())
    return size * (_EVENT_WORK + extra + len(network.source) / nodes) + nodes * bool(visits_all)


def affordable_draws(posterior: Posterior, most: int) -> int:
    return min(most, max(_LEAST_DRAWS, int(_DRAWN_EDGES / (expected_edges(posterior) + 1))))


@dataclass(frozen=True, eq=False)
class WhatIf:
    """Cascades simulated from one set of sources.

    Attributes
    ----------
    reached
        Each node's chance of being reached.
    size
        The size of every simulated cascade, its sources included.
    """

    nodes: tuple[str, ...]
    sources: np.ndarray
    reached: np.ndarray
    size: np.ndarray

    def chances(self) -> pd.DataFrame:
        """Columns `node` and `probability`: the other nodes, the likeliest first."""
        import pandas as pd

        order = np.argsort(-self.reached, kind="stable")
        order = order[~np.isin(order, self.sources)]
        names = pd.array(self.nodes, dtype="str").take(order)
        return pd.DataFrame({"node": names, "probability": self.reached[order]})

    def sizes(self) -> pd.DataFrame:
        """Columns `size` and `probability`."""
        import pandas as pd

        size, count = np.unique(self.size, return_counts=True)
        return pd.DataFrame({"size": size, "probability": count / len(self.size)})


def what_if(
    posterior: Posterior, sources: Iterable[object], seed: int = 0, report: Report = ignore
) -> WhatIf:
    """Simulate cascades that start at all the named nodes at once."""
    names = [sources] if isinstance(sources, str) else [str(name) for name in sources]
    chosen = positions(names, posterior.nodes)
    if not names:
        raise InputError("Name at least one node for the cascade to start from.")
    if chosen.min() < 0:
        raise InputError(f"There is no node called {names[chosen.argmin()]!r}.")
    chosen, rng = np.unique(chosen), np.random.default_rng(seed)
    draws = affordable_draws(posterior, _MOST_DRAWS)
    networks = draw_networks(posterior, draws, rng)
    work = cascade_work(posterior, first := next(networks), chosen[None], rng)
    repeats = int(np.clip(_WHAT_IF_WORK / (work * draws), 1, 10_000 // draws))
    starts = starts_at(posterior, np.tile(chosen, (repeats, 1)))
    reached, sizes = np.zeros(len(posterior.nodes)), []
    for draw, network in enumerate(chain([first], networks)):
        report(draw / draws)
        cascades = simulate_like(posterior, network, starts, rng, background=False)
        reached += np.bincount(cascades.node, minlength=len(reached))
        sizes.append(cascades.sizes)
    return WhatIf(posterior.nodes, chosen, reached / (draws * repeats), np.concatenate(sizes))


def influence(posterior: Posterior, seed: int = 0, report: Report = ignore) -> pd.DataFrame:
    """Nodes ranked by the mean size of a cascade that starts there, its source included.

    Where simulating from every node would take too long, only those with the most expected
    weight on their outgoing edges are ranked.

    Returns
    -------
    Columns `node`, `reach`, and `reach_low` and `reach_high`: a central 90% interval for that
    mean over the networks that the posterior allows. A point estimate has no interval.
    """
    import pandas as pd

    rng, draws = np.random.default_rng(seed), affordable_draws(posterior, 60)
    networks = list(draw_networks(posterior, draws, rng))
    sent = sum(b.sum(axis=0) for _, b in by_target(posterior, lambda c: c.exists * c.weight))
    nodes = np.argsort(-sent, kind="stable")
    cascades = _INFLUENCE_WORK / (draws * cascade_work(posterior, networks[0], nodes[:1000], rng))
    nodes = nodes[: max(int(cascades / _LEAST_REPEATS), _LEAST_NODES)]
    rounds = 1 + (cascades / len(nodes) < _MOST_REPEATS and len(nodes) > _LEADERS)
    # The leaders are measured again, more closely and without the luck that made them lead.
    found, chosen = np.empty((3, len(nodes))), np.arange(len(nodes))
    for done in range(rounds):
        repeats = int(np.clip(cascades / len(chosen), _LEAST_REPEATS, _MOST_REPEATS))
        starts = starts_at(posterior, np.repeat(nodes[chosen], repeats))
        sizes = np.empty((draws, len(chosen) * repeats))
        for draw, network in enumerate(networks):
            report((done + draw / draws) / rounds)
            sizes[draw] = simulate_like(posterior, network, starts, rng, background=False).sizes
        found[:, chosen] = _mean_and_interval(sizes.reshape(draws, len(chosen), repeats))
        chosen = np.argsort(-found[0])[:_LEADERS]
    reach, low, high = found
    if posterior.is_point:
        low = high = np.full(len(nodes), np.nan)
    table = {"node": pd.array(posterior.nodes, dtype="str").take(nodes), "reach": reach}
    table |= {"reach_low": np.clip(low, 1, reach), "reach_high": np.maximum(high, reach)}
    return pd.DataFrame(table).sort_values(
        "reach", ascending=False, kind="stable", ignore_index=True
    )


def _mean_and_interval(sizes: np.ndarray) -> np.ndarray:
    """Rows of mean, low and high by node, from sizes as [draw, node, repeat].

    The draws' means scatter by the luck of their cascades too. That share of their variance is
    taken out, and the error of the overall mean is put in.
    """
    draws, _, repeats = sizes.shape
    means, noise = sizes.mean(axis=2), sizes.var(axis=2, ddof=1).mean(axis=0) / repeats
    mean, scatter = means.mean(axis=0), np.maximum(means.var(axis=0, ddof=1), 1e-12)
    # With few repeats a node's share is itself unsure, and is drawn towards that of all nodes.
    luck = noise / scatter
    doubt = 2 / draws * np.maximum(luck, luck.mean()) ** 2 + 1e-12
    spread = max(luck.var() - doubt.mean(), 0)
    luck += (luck.mean() - luck) * doubt / (doubt + spread)
    kept = np.sqrt(np.maximum(1 - luck, 0) + 1 / draws)
    return np.vstack([mean, mean + kept * (np.quantile(means, INTERVAL, axis=0) - mean)])
