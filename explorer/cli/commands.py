"""A function for each command."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from explorer import api, data, export
from explorer.cli.terminal import progress_bar, say, show
from explorer.data.demos import Dataset
from explorer.errors import InputError
from explorer.export.targets import writing
from explorer.inference import Settings
from explorer.options import counted
from explorer.priors.knowledge import Knowledge
from explorer.result import Result
from explorer.study import is_study, open_study

_PRINTED_EDGES = 20
_KNOWLEDGE = ("hint", "known", "forbidden", "pairs")


def serve(arguments: Namespace) -> None:
    from explorer import app

    if arguments.lessons:
        if not Path(arguments.lessons).is_dir():
            raise InputError(f"There is no folder {arguments.lessons}.")
        os.environ["CASCADE_EXPLORER_LESSONS"] = arguments.lessons
    where = {"port": arguments.port, "address": arguments.address, "show": not arguments.no_browser}
    if arguments.data and is_study(arguments.data):
        study = open_study(arguments.data)
        app.serve(study.dataset, study.settings, posterior=study.posterior, **where)
        return
    settings, reading = _settings(arguments)
    app.serve(_read(arguments.data, reading) if arguments.data else None, settings, **where)


def fit(arguments: Namespace) -> None:
    kinds = {"out": "edges", "nodes": "table", "summary": "any", "save": "study"}
    _check_outputs(arguments, kinds | {"draws": "draws", "report": "report"})
    if arguments.draws and arguments.method != "mcmc":
        raise InputError("Only --method mcmc makes draws.")
    result, least = _fit(arguments), arguments.min_probability
    writers: dict[str, Callable[[str], object]] = {
        "out": lambda path: result.write_edges(path, least),
        "nodes": result.write_nodes,
        "summary": lambda path: _write_json(result.summary(), path),
        "save": result.save,
        "draws": result.write_draws,
        "report": result.write_report,
    }
    with progress_bar("writing"):
        for flag, write in writers.items():
            if path := getattr(arguments, flag):
                write(path)
    if not arguments.out:
        edges = result.edges(least)
        show(edges.head(_PRINTED_EDGES))
        if len(edges) > _PRINTED_EDGES:
            say(f"These are the strongest of {len(edges):,} pairs; --out writes them all.")


def simulate(arguments: Namespace) -> None:
    import pandas as pd

    _check_outputs(arguments, {"out": "table", "truth": "table"})
    network = arguments.network
    if network not in data.NETWORKS:
        if not (Path(network).suffix or Path(network).exists() or network.startswith("demo:")):
            names = ", ".join(data.NETWORKS)
            raise InputError(f"{network!r} is neither a file nor one of these networks: {names}.")
        network = data.read_network(network, undirected=arguments.undirected)
    choices = {name: getattr(arguments, name) for name in ("model", "seed", "weights")}
    with progress_bar("simulating"):
        dataset = api.simulate(network, arguments.cascades, options=dict(arguments.set), **choices)
        export.write_cascades(dataset.cascades, arguments.out)
    if arguments.truth and (truth := dataset.truth):
        names = pd.array(truth.nodes, dtype="str")
        ends = {"source": names.take(truth.source), "target": names.take(truth.target)}
        export.write_table(pd.DataFrame(ends | {"weight": truth.weight}), arguments.truth)
    say(dataset.description)


def communities(arguments: Namespace) -> None:
    _check_outputs(arguments, {"out": "table"})
    with progress_bar("searching"):
        partition = api.find_communities(
            arguments.network, undirected=arguments.undirected, seed=arguments.seed
        )
    nodes, groups = counted(len(partition.nodes), "node"), counted(partition.group_count, "group")
    say(f"{nodes} in {groups}; log posterior {partition.log_posterior:,.1f}.")
    _deliver(partition.table(), arguments.out)


def suggest(arguments: Namespace) -> None:
    from explorer.analysis import sources

    _check_outputs(arguments, {"out": "table"})
    result = _fit(arguments)
    with progress_bar("simulating on posterior draws"):
        table = sources.suggest(result, arguments.count, arguments.seed)
    _deliver(table, arguments.out)


def settings(_: Namespace) -> None:
    from explorer.cli.reference import reference

    print(reference())


def _settings(arguments: Namespace) -> tuple[Settings, dict[str, Any]]:
    """The settings of the inference, and the options for reading the data."""
    reading, rest = api.split_options(dict(arguments.set))
    flags = {n: getattr(arguments, n) for n in ("model", "prior", "structure", "method", "seed")}
    knowledge = Knowledge.of(**{name: getattr(arguments, name) for name in _KNOWLEDGE})
    return Settings.from_options(flags | {"knowledge": knowledge} | rest), reading


def _read(source: str, options: dict[str, Any]) -> Dataset:
    if is_study(source):
        raise InputError(
            f"{source} is a saved study. Open it with: cascade-explorer serve {source}"
        )
    with progress_bar("reading"):
        reading = data.inspect_cascades(source, **options)
    say(f"{reading.name}: " + ", ".join(f"{what} {n:,}" for what, n in reading.counts.items()))
    for note in reading.notes:
        say(f"Note: {note}")
    return reading.dataset(source, options)


def _fit(arguments: Namespace) -> Result:
    settings, reading = _settings(arguments)
    dataset = _read(arguments.data, reading)
    with progress_bar("starting (a first run compiles)") as describe:
        result = api.run_to_end(dataset, settings, lambda progress: describe(progress.status))
    say(f"Model {result.model.key}, since {result.model_reason}.")
    if result.learned:
        values = result.values
        say("Learned: " + ", ".join(f"{name}={values[name]:.3g}" for name in result.learned))
    if (interval := result.hint_interval) is not None:
        say(
            "The hint's effect on the log-odds has the 90% interval {:.2f} to {:.2f}.".format(
                *interval
            )
        )
    if not result.problem.prior.has_spike and not result.is_point:
        say(f"Probability is {result.probability_meaning}.")
    for note in result.notes:
        say(f"Note: {note}")
    say(f"{settings.method.key} under the {settings.prior.key} prior: {result.status}")
    return result


def _check_outputs(arguments: Namespace, kinds: dict[str, str]) -> None:
    """Refuse, before the work, an output that cannot be written or would replace an input."""
    given = [getattr(arguments, name, None) for name in ("data", "network", *_KNOWLEDGE)]
    given += [value for _, value in getattr(arguments, "set", [])]
    taken = {os.path.realpath(path) for path in given if path}
    for flag, kind in kinds.items():
        if path := getattr(arguments, flag):
            target = os.path.realpath(export.check_target(path, kind))
            if target in taken:
                raise InputError(f"--{flag} {path} would replace another file of this command.")
            taken.add(target)


def _deliver(table: Any, path: str | None) -> None:
    if path:
        export.write_table(table, path)
    else:
        show(table)


def _write_json(values: dict[str, Any], path: str) -> None:
    with writing(path, "any") as scratch:
        scratch.write_text(json.dumps(values, indent=2) + "\n", encoding="utf-8")
