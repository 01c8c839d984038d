"""The Python API: fit, simulate, explore, find communities and open a study."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

from explorer import data
from explorer.data.demos import Dataset
from explorer.data.generate import NETWORKS
from explorer.inference import Progress, Run, Settings
from explorer.models.scenario import simulate_dataset
from explorer.options import checked_seed
from explorer.priors.knowledge import Knowledge
from explorer.result import Result, in_notebook

if TYPE_CHECKING:
    from explorer.communities import Partition

_READING = "data."


def fit(
    cascades: Any,
    *,
    model: str = "auto",
    prior: str | None = None,
    structure: str | Sequence[str] = (),
    method: str = "bp",
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    hint: Any = None,
    known: Any = None,
    forbidden: Any = None,
    pairs: Any = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> Result:
    """Infer the network behind some cascades.

    Parameters
    ----------
    cascades
        What `read_cascades` or `simulate` returns, or a path, a DataFrame or `"demo:NAME"`.
    model, prior, method
        By default the model is chosen from the data, and the prior is the method's usual one.
    structure
        Any of `reciprocity`, `triangles`, `degrees` and `blocks`.
    options
        Settings by the names that `--set` takes, such as `{"prior.density": 0.05}`.
    hint, known, forbidden
        Edges that may make a pair likelier, that exist, and that do not: each a path, a
        DataFrame, a NetworkX graph or a list of pairs of names.
    pairs
        A table with the columns `source`, `target` and any of `mean`, `sd` and `status`.
    on_progress
        Called after each step.

    Examples
    --------
    >>> fit("demo:karate").converged
    True
    """
    choices = {"model": model, "prior": prior, "structure": structure, "method": method}
    knowledge = Knowledge.of(hint=hint, known=known, forbidden=forbidden, pairs=pairs)
    reading, rest = split_options(options or {})
    settings = Settings.from_options(choices | {"seed": seed, "knowledge": knowledge} | rest)
    return run_to_end(_dataset(cascades, reading), settings, on_progress)


def run_to_end(
    dataset: Dataset, settings: Settings, on_progress: Callable[[Progress], object] | None = None
) -> Result:
    run = Run(dataset.cascades, settings)
    for progress in run:
        if on_progress is not None:
            on_progress(progress)
    return Result.of(run.posterior(), dataset)


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options for reading the data, without their prefix, and all the others."""
    reading = {n.removeprefix(_READING): v for n, v in options.items() if n.startswith(_READING)}
    return reading, {n: v for n, v in options.items() if not n.startswith(_READING)}


def simulate(
    network: Any,
    count: int,
    *,
    model: str = "ic",
    seed: int = 0,
    weights: tuple[float, float] | None = None,
    options: Mapping[str, Any] | None = None,
) -> Dataset:
    """Simulate cascades, each from one random node. The result has `cascades` and `truth`.

    Parameters
    ----------
    network
        A name such as `"karate"` or `"small-world"`, or anything that `read_network` takes.
    weights
        The range to draw the edges' weights from. By default a network keeps its own, if any.
    options
        `network.size`, `network.degree`, `network.groups`, and the model's own, such as
        `model.scale` or `model.end`.

    Examples
    --------
    >>> fit(simulate("communities", 300, options={"network.size": 40})).converged
    True
    """
    if not (isinstance(network, str) and network in NETWORKS):
        network = data.read_network(network)
    return simulate_dataset(network, count, model, seed, weights, options)


def explore(
    cascades: Any = None, *, options: Mapping[str, Any] | None = None, port: int | None = None
) -> Any:
    """Open the app on some cascades or on a result: in the notebook, or else in a browser.

    It serves on 127.0.0.1, until the kernel ends or it is interrupted. `options` are as in
    `fit`, and may also name `model`, `prior`, `structure`, `method` and `seed`.
    """
    from explorer import app

    reading, rest = split_options(options or {})
    dataset: Dataset | None
    if isinstance(cascades, Result):
        dataset, settings = cascades.dataset, cascades.settings.changed(rest)
        posterior = None if rest else cascades
    else:
        dataset = None if cascades is None else _dataset(cascades, reading)
        settings, posterior = Settings.from_options(rest), None
    start = app.embed if in_notebook() else app.serve
    return start(dataset, settings, port=port, posterior=posterior)


def find_communities(
    graph: Any, *, undirected: bool = False, degree_corrected: bool | None = None, seed: int = 0
) -> Partition:
    """The most probable partition of a known network under a stochastic block model.

    Parameters
    ----------
    graph
        A NetworkX graph, or anything that `read_network` takes.
    undirected
        Read each edge both ways. A graph in which every edge is returned is undirected anyway.
    degree_corrected
        By default, if the degrees vary within groups.
    """
    from explorer.communities import find_partition

    network = data.read_network(graph, undirected=undirected)
    return find_partition(network, degree_corrected=degree_corrected, seed=checked_seed(seed))


def open_study(path: str | PathLike[str]) -> Result:
    """The data, settings and result that `Result.save` or the app's Save wrote."""
    return Result.open(path)


def _dataset(source: Any, reading: Mapping[str, Any]) -> Dataset:
    if isinstance(source, Dataset):
        if not reading:
            return source
        source = source.cascades
    return data.read_dataset(source, **reading)
