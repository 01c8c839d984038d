"""An uploaded file with the user's choices about it, and what reading it so gives."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from explorer.data import Dataset, Reading, ReadOptions, Upload, inspect_cascades
from explorer.data.opening import open_table
from explorer.data.vocabulary import EVENT_ROLES
from explorer.errors import InputError
from explorer.inference import Settings

ROLES = ("cascade_column", "node_column", "time_column", "end_column")
SIDE_TABLES = ("node_table", "cascade_table")
_LAYOUT = ("format", "sheet", "encoding", "orientation")  # these change what the columns are


@dataclass(frozen=True, eq=False)
class Draft:
    file: Upload
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # As text, these options would name a file on the server.
        if not all(isinstance(self.options.get(name, self.file), Upload) for name in SIDE_TABLES):
            raise InputError("A node or cascade table must be uploaded.")

    def changed(self, name: str, value: Any, roles: dict[str, str] | None = None) -> Draft:
        """With one option changed. A column that had another of the `roles` swaps places."""
        options = dict(self.options)
        if name in _LAYOUT:
            options = {key: kept for key, kept in options.items() if key not in (*ROLES, "where")}
        elif name in ROLES:
            held = {role: column for role, column in (roles or {}).items() if role in ROLES}
            before = held.get(name, "")
            options |= {role: before if held[role] == value else held[role] for role in held}
        options[name] = value
        usual = {key: ReadOptions.param[key].default for key in options}
        return replace(self, options={key: v for key, v in options.items() if v != usual[key]})


@dataclass(frozen=True, eq=False)
class Outcome:
    """A reading and the model for it; or why there is none, with as much as could be seen."""

    draft: Draft
    reading: Reading | None = None
    model: str = ""
    error: InputError | None = None
    preview: pd.DataFrame = field(default_factory=pd.DataFrame)
    columns: tuple[str, ...] = ()


def read(draft: Draft, settings: Settings) -> Outcome:
    try:
        reading = inspect_cascades(draft.file, **draft.options)
    except InputError as error:
        outcome = Outcome(draft, error=error.with_traceback(None))
        with suppress(InputError):
            where = (draft.options.get(name, "") for name in ("sheet", "encoding"))
            table = open_table(draft.file, EVENT_ROLES, *where)
            outcome = replace(outcome, preview=table.preview(), columns=table.columns)
        return outcome
    try:
        model, reason = settings.model_for(reading.cascades)
        reason = reason if settings.model is None else "it is chosen in the sidebar"
        words = f"Model: {model.title.lower()}, because {reason}."
    except InputError as error:
        return Outcome(draft, reading, "", error, reading.preview, reading.columns)
    return Outcome(draft, reading, words, None, reading.preview, reading.columns)


def revised(
    before: Dataset, after: Dataset, in_force: Settings, fresh: Settings
) -> tuple[Dataset, Settings]:
    """A file read anew keeps its true network and, while its nodes are the same, the settings."""
    nodes = after.cascades.nodes
    kept = replace(after, truth=None if before.truth is None else before.truth.on(nodes))
    return kept, in_force if nodes == before.cascades.nodes else fresh
