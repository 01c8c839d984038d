"""Saving and opening a study."""

from __future__ import annotations

import os
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from explorer.data import limits
from explorer.data.demos import Dataset
from explorer.data.source import Upload, parsing
from explorer.errors import InputError
from explorer.files import replacing
from explorer.inference import Posterior, Settings
from explorer.priors.knowledge import Knowledge
from explorer.study.archive import DOCUMENT, STUDY_BYTES, open_archive, read_archive, write_archive
from explorer.study.checks import check_dataset, require
from explorer.study.fitted import Fitted
from explorer.study.records import Outdated, from_tree, to_tree

SUFFIX = ".study"
FORMAT, VERSION = "cascade-explorer study", 1
REFITTED = "{name} holds no result that this version can show, so its data are fitted again."

Source = Upload | str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Study:
    """Data, settings and a result.

    Attributes
    ----------
    seen
        How many of the cascades are in use, if not all.
    posterior
        None if the file's result cannot be restored; the rest is enough to fit it again.
    view
        How the app showed it, as the text of a link's values.
    """

    dataset: Dataset
    settings: Settings
    seen: int | None = None
    posterior: Posterior | None = None
    view: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, posterior: Posterior, dataset: Dataset, view: dict[str, str] | None = None
    ) -> Study:
        seen = len(posterior.problem.cascades)
        whole = seen == len(posterior.model.watch(dataset.cascades))
        return cls(dataset, posterior.settings, None if whole else seen, posterior, view or {})


def write_study(study: Study, path: str | os.PathLike[str]) -> None:
    tree = {
        "format": FORMAT,
        "version": VERSION,
        "settings": study.settings.options(),
        "knowledge": study.settings.knowledge,
        "seen": study.seen,
        "view": study.view,
        "data": _aligned(study.dataset),
        "result": None if study.posterior is None else Fitted.of(study.posterior),
    }
    with replacing(path) as scratch:
        write_archive(scratch, to_tree(tree))


def is_study(source: Source) -> bool:
    """Whether a file is meant as a study, by its name or else by what is in it."""
    if Path(_name(source)).suffix.lower() == SUFFIX:
        return True
    if not isinstance(source, Upload) and not Path(source).is_file():  # a pipe is read only once
        return False
    try:
        with open_archive(source) as archive:
            return DOCUMENT in archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def open_study(source: Source) -> Study:
    """Read a study from a path or an upload. Nothing in the file is trusted, or run."""
    name = _name(source)
    with parsing(name, "a study"):
        tree = _read(source, name)
        dataset = from_tree(Dataset, tree["data"], "data")
        check_dataset(dataset, name)
        knowledge = from_tree(Knowledge, tree["knowledge"], "knowledge")
        settings = Settings.from_options(tree["settings"] | {"knowledge": knowledge})
        seen = from_tree(int | None, tree["seen"], "seen")
        require(seen is None or 0 <= seen <= len(dataset.cascades), "seen is out of range")
        study = Study(
            dataset, settings, seen, None, from_tree(dict[str, str], tree["view"], "view")
        )
        try:
            fitted = from_tree(Fitted | None, tree["result"], "result")
            return replace(
                study, posterior=fitted and fitted.posterior(dataset.cascades, settings, seen)
            )
        except Outdated:
            return study


def _read(source: Source, name: str) -> dict[str, Any]:
    not_one = f"{name} is not a study that Cascade Explorer saved, or it was cut short."
    try:
        archive = open_archive(source)
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror or error}.") from error
    except zipfile.BadZipFile as error:
        raise InputError(not_one) from error
    with archive:
        if DOCUMENT not in archive.namelist():
            raise InputError(not_one)
        limit = limits.UNPACKED_BYTES if isinstance(source, Upload) else STUDY_BYTES
        tree = read_archive(archive, name, limit)
    if not isinstance(tree, dict) or tree.get("format") != FORMAT:
        raise InputError(not_one)
    if tree["version"] != VERSION:
        raise InputError(f"{name} was saved by a newer Cascade Explorer. Upgrade to open it.")
    return tree


def _name(source: Source) -> str:
    return source.name if isinstance(source, Upload) else os.fspath(source)


def _aligned(dataset: Dataset) -> Dataset:
    nodes, truth, table = dataset.cascades.nodes, dataset.truth, dataset.node_table
    return replace(dataset, truth=truth and truth.on(nodes), node_table=table and table.on(nodes))
