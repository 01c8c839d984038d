"""Where output may go: checked before long work starts, and again when it is written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from explorer.errors import InputError
from explorer.files import replacing

Target = str | os.PathLike[str]

GRAPH_SUFFIXES = (".graphml", ".gexf")
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")
SUFFIXES = {
    "table": _TABLE_SUFFIXES,
    "edges": _TABLE_SUFFIXES + GRAPH_SUFFIXES,
    "draws": (".nc",),
    "report": (".html", ".htm"),
    "study": (".study",),
    "any": (),
}


def check_target(path: Target, kind: str = "table") -> Path:
    """The path, once it is known that a file of that kind (a key of `SUFFIXES`) can go there."""
    target, suffixes = Path(path).expanduser(), SUFFIXES[kind]
    with _explained(path):
        folder = target.resolve().parent
        if target.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        if suffixes and target.suffix.lower() not in suffixes:
            raise InputError(f"{path} must end in {' or '.join(suffixes)}, which sets its format.")
        if not folder.is_dir():
            raise InputError(f"{path} cannot be written: there is no folder {target.parent}.")
        if target.exists() and not target.is_file():
            raise InputError(f"{path} cannot be written: it is not an ordinary file.")
        if not all(os.access(place, os.W_OK) for place in (folder, target) if place.exists()):
            raise InputError(f"{path} cannot be written: permission denied.")
    return target


@contextmanager
def writing(path: Target, kind: str) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    with _explained(path), replacing(check_target(path, kind)) as scratch:
        yield scratch


@contextmanager
def _explained(path: Target) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error
