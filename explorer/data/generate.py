"""Networks to simulate on: generated ones, and classics that ship with NetworkX."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explorer.data import limits
from explorer.data.network import Network
from explorer.errors import InputError


class Shape(NamedTuple):
    size: int
    degree: float
    groups: int
    mixing: float
    seed: int


class Kind(NamedTuple):
    """A kind of network. `uses` lists the arguments of `generate_network` that affect it."""

    title: str
    help: str
    uses: tuple[str, ...]
    build: Callable[[Shape], Network]

    @property
    def sized(self) -> bool:
        return "size" in self.uses


def _numbered(size: int, source: np.ndarray, target: np.ndarray, *, undirected: bool) -> Network:
    return Network.from_codes([str(k) for k in range(size)], source, target, undirected=undirected)


def _coin_flips(rows: int, columns: int, chance: float, rng: np.random.Generator) -> np.ndarray:
    """The rows and columns of the cells that come up heads, without visiting every cell."""
    cells = rows * columns
    heads = rng.choice(cells, rng.binomial(cells, min(chance, 1)), replace=False, shuffle=False)
    return np.stack(np.divmod(heads, columns))


def _random(shape: Shape) -> Network:
    size, rng = shape.size, np.random.default_rng(shape.seed)
    source, target = _coin_flips(size, size, shape.degree / (size - 1), rng)
    return _numbered(size, source, target, undirected=False)


def _communities(shape: Shape) -> Network:
    size, rng = shape.size, np.random.default_rng(shape.seed)
    if not 1 <= shape.groups <= size // 2:
        raise InputError(f"{size} nodes can form between 1 and {size // 2} groups.")
    group = (np.arange(size) * shape.groups // size).astype(np.int32)
    members = size / shape.groups
    pairs = _coin_flips(size, size, shape.degree * shape.mixing / max(size - members, 1), rng)
    found = [pairs[:, group[pairs[0]] != group[pairs[1]]]]
    inside = shape.degree * (1 - shape.mixing) / (members - 1)
    for first, count in zip(
        *np.unique(group, return_index=True, return_counts=True)[1:], strict=True
    ):
        found.append(first + _coin_flips(count, count, inside, rng))
    source, target = np.concatenate(found, axis=1)
    once = source < target
    return replace(_numbered(size, source[once], target[once], undirected=True), groups=group)


def _from_networkx(generator: str, *arguments: float, **keywords: int) -> Network:
    import networkx

    return Network.from_networkx(getattr(networkx, generator)(*arguments, **keywords), weight=None)


def _half_degree(shape: Shape) -> int:
    return min(max(1, round(shape.degree / 2)), shape.size - 1)


def _preferential(shape: Shape) -> Network:
    return _from_networkx("barabasi_albert_graph", shape.size, _half_degree(shape), seed=shape.seed)


def _small_world(shape: Shape) -> Network:
    neighbours = min(2 * _half_degree(shape), shape.size)
    return _from_networkx("watts_strogatz_graph", shape.size, neighbours, 0.1, seed=shape.seed)


def _scale_free(shape: Shape) -> Network:
    """Goh's static model: ends drawn with chance ∝ rank^(−2/3) give degrees a tail of k^−2.5."""
    size, rng = shape.size, np.random.default_rng(shape.seed)
    chance = np.arange(1, size + 1) ** (-2 / 3)
    wanted = round(size * shape.degree)
    source, target = rng.choice(size, (2, 3 * wanted), p=chance / chance.sum())
    target = rng.permutation(size)[target]
    first = np.sort(np.unique(source * size + target, return_index=True)[1])
    first = first[source[first] != target[first]][:wanted]
    return _numbered(size, source[first], target[first], undirected=False)


_SIZED = ("size", "degree", "seed")
NETWORKS = {
    "random": Kind("Random", "Every ordered pair is an edge by the same chance.", _SIZED, _random),
    "communities": Kind(
        "Planted communities",
        "Equal groups with many ties inside them and few between.",
        (*_SIZED, "groups", "mixing"),
        _communities,
    ),
    "preferential": Kind(
        "Preferential attachment",
        "Newcomers tie to the well connected, so a few hubs grow.",
        _SIZED,
        _preferential,
    ),
    "small-world": Kind(
        "Small world", "A ring of neighbours with one tie in ten rewired.", _SIZED, _small_world
    ),
    "star": Kind(
        "Star",
        "One hub tied to every other node.",
        ("size",),
        lambda shape: _from_networkx("star_graph", shape.size - 1),
    ),
    "scale-free": Kind(
        "Directed scale-free",
        "One-way edges, with a few nodes that send many and a few that receive many.",
        _SIZED,
        _scale_free,
    ),
    "karate": Kind(
        "Karate club",
        "Zachary's 34 members of a club that split in two.",
        (),
        lambda _: _from_networkx("karate_club_graph"),
    ),
    "les-miserables": Kind(
        "Les Misérables",
        "The novel's 77 characters, tied when they appear together.",
        (),
        lambda _: _from_networkx("les_miserables_graph"),
    ),
    "florentine": Kind(
        "Florentine families",
        "Marriages among 15 families of Renaissance Florence.",
        (),
        lambda _: _from_networkx("florentine_families_graph"),
    ),
}


def generate_network(
    kind: str,
    size: int = 50,
    degree: float = 4,
    groups: int = 4,
    seed: int = 0,
    mixing: float = 1 / 11,
) -> Network:
    """A network without weights; `Network.with_weights` adds them.

    Parameters
    ----------
    kind
        A key of `NETWORKS`, whose entry says which of the other arguments it uses.
    size, degree
        The number of nodes, and the mean number of edges that leave one.
    groups, mixing
        The number of planted communities, and the share of ties that run between them.
    """
    if kind not in NETWORKS:
        raise InputError(f"There is no network {kind!r}. There are: {', '.join(NETWORKS)}.")
    uses = NETWORKS[kind].uses
    if "size" in uses:
        limits.GENERATED_NODES.check(size, "The network")
        if not size >= 2:
            raise InputError("A network needs at least 2 nodes.")
    if "degree" in uses:
        if not (degree > 0 and 0 <= mixing <= 1 and seed >= 0):
            raise InputError("The degree must be over 0, mixing from 0 to 1, the seed 0 or more.")
        degree = min(degree, size - 1)
        limits.GENERATED_EDGES.check(size * degree, "The network")
    return NETWORKS[kind].build(Shape(int(size), degree, int(groups), mixing, int(seed)))
