"""The one way in for cascades, for the app, the command line and the API."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from explorer.data import choosing, layouts, limits, lines
from explorer.data.cascades import Cascades, positions
from explorer.data.clock import Clock
from explorer.data.demos import Dataset, Origin, demo_dataset, demo_name, demo_source
from explorer.data.headers import headed
from explorer.data.nodes import NodeTable, read_nodes
from explorer.data.opening import choose_table, open_source, open_table, usable
from explorer.data.options import ReadOptions
from explorer.data.source import Upload
from explorer.data.spelling import unify
from explorer.data.table import Table
from explorer.data.times import parse_until, suspicious_codes
from explorer.data.vocabulary import EVENT_ROLES
from explorer.errors import InputError


@dataclass(frozen=True, eq=False)
class Reading:
    """Cascades, with an account of how they were read. All its text is the user's: escape it.

    Attributes
    ----------
    name, format, sheets
        The file's name, its layout (a value of the option `format`), and the tables in it.
    preview, columns
        The first rows and columns as text, and the names of all the columns.
    roles
        The options that say which column is which, as they were settled.
    counts, notes
        What was found and what was dropped, under labels fit to show; and remarks, as sentences.
    suspects
        Times that look like codes for never, fit for the option `never`.
    values
        The columns that the option `where` can choose cascades by, with their values.
    clock
        What the times count, if they were dates.
    node_table
        The node table, if one was given, in the order of `cascades.nodes`.
    """

    cascades: Cascades
    name: str = ""
    format: str = "long"
    preview: pd.DataFrame = field(default_factory=pd.DataFrame)
    columns: tuple[str, ...] = ()
    roles: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    suspects: tuple[str, ...] = ()
    values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    clock: Clock | None = None
    node_table: NodeTable | None = None

    def dataset(self, source: Any, options: Mapping[str, Any]) -> Dataset:
        """As a data set that remembers the file and the options that it was read from, if any."""
        given = {name: _named(value) for name, value in options.items() if _given(value)}
        given |= {key: _portable(value) for key, value in given.items() if key.endswith("_table")}
        name, demo, origin = _portable(_named(source)), demo_name(source), None
        if name is not None and None not in given.values():
            origin = Origin("file", name, given) if demo is None else Origin("demo", demo, given)
        if demo is not None:
            return demo_dataset(demo, self.cascades, self.node_table, origin)
        title = self.name if isinstance(source, Upload) else Path(self.name).name
        return Dataset(title, self.cascades, node_table=self.node_table, origin=origin)


def read_cascades(source: Any, **options: Any) -> Cascades:
    """Read cascades in any of the formats of docs/data-formats.md.

    Parameters
    ----------
    source
        A path, `"demo:NAME"`, a DataFrame, an `Upload` or `Cascades`.
    **options
        Any of `ReadOptions`, such as `time_column="year"`, `never=-1` or `until=2000`.

    Raises
    ------
    InputError
        Naming the file, the line and the cause. If an option would settle it, it is `Ambiguous`.

    Examples
    --------
    >>> len(read_cascades("demo:karate"))
    200
    """
    return read_dataset(source, **options).cascades


def read_dataset(source: Any, **options: Any) -> Dataset:
    """As `read_cascades`, with the node table, a demo's true network, and where they came from."""
    reading = inspect_cascades(source, **options)
    for code in reading.suspects:
        warnings.warn(f"{reading.name}: {_suspicion(code)}", stacklevel=2)
    return reading.dataset(source, options)


def inspect_cascades(source: Any, **options: Any) -> Reading:
    """As `read_cascades`, with the preview, column roles, counts and notes."""
    settings = ReadOptions.of(options)
    traits: choosing.Traits = {}
    if isinstance(source, Cascades):
        reading = Reading(source, "The data")
    elif (demo := demo_name(source)) is None:
        reading, traits = _read(source, settings)
    else:
        file, first, nodes = demo_source(demo)
        reading, traits = _read(file, settings)
        reading = replace(reading, name=source, cascades=reading.cascades.select(slice(first)))
        if settings.node_table is None:
            settings.node_table = nodes
    return _narrowed(reading, traits, settings)


def _suspicion(code: str) -> str:
    return (
        f"The time {code} lies apart from the rest and was read as a time. "
        "If it means 'never', name it in the option data.never."
    )


def _read(source: Any, options: ReadOptions) -> tuple[Reading, choosing.Traits]:
    name, content = open_source(source, options.encoding)
    form, declared = options.format, list[str]()
    if form == "auto" and isinstance(content, str):
        form = lines.detect(content) or form
    if form not in lines.FORMATS:
        table = headed(choose_table(name, content, EVENT_ROLES, options.sheet), EVENT_ROLES)
        if form == "auto":
            form = "wide" if layouts.is_wide(table, options) else "long"
    elif isinstance(content, str):
        table, declared = lines.read_lines(name, content, form)
    else:
        raise InputError(f"{name} is not a text file, so it cannot have the format {form}.")
    if form == "wide" and not table.header:  # the columns' names are numbers, like their cells
        table = headed(table.first_row_as_header(), EVENT_ROLES)
    events = (layouts.read_wide if form == "wide" else layouts.read_long)(table, options)
    events.nodes += sorted(set(declared).difference(events.nodes))
    reading = _assembled(table, events, options)
    traits: choosing.Traits = {}
    if key := events.roles.get("cascade_column"):
        traits = choosing.traits_in(table, table.columns.index(key), events.about)
        if not isinstance(content, str) and len(content) > 1:  # a sheet that describes cascades
            for other in usable(content, EVENT_ROLES).values():
                if other.name != table.name and key in other.columns:
                    traits = choosing.traits_beside(other, key) | traits
    sheets = () if isinstance(content, str) else tuple(filter(None, content))
    return replace(reading, name=name, format=form, sheets=sheets), traits


def _assembled(table: Table, events: layouts.Events, options: ReadOptions) -> Reading:
    """Turn moments into times, and drop what is no event."""
    happened = ~np.isnan(events.moment)
    if not happened.any():
        raise InputError(f"{table.name} has no events: every time is blank or means 'never'.")
    limits.EVENTS.check(happened.sum(), table.name)
    limits.NODES.check(len(events.nodes), table.name)
    name, spelling = table.name, options.spelling
    nodes, node, on_nodes = unify(name, events.nodes, events.node, events.cascade, spelling)
    names, cascade, on_names = unify(name, events.names, events.cascade, node, spelling)
    time, ends, clock = events.moment[happened], events.ends, None
    suspects = suspicious_codes(time)
    notes = [*table.notes, *events.notes, *on_nodes, *on_names, *map(_suspicion, suspects)]
    if time.dtype.kind == "M":
        clock = Clock.fitting(time)
        time, ends = clock.times(time), None if ends is None else clock.times(ends)
        notes.append(f"Dates were read as {clock}.")
    cascades = Cascades.from_codes(nodes, names, cascade[happened], node[happened], time)
    counts = {
        "repeated activations dropped": len(time) - len(cascades.node),
        "rows that say never": int((~happened).sum()),
        "cascades with no event": len(names) - len(cascades),
    }
    if ends is not None and not np.isnan(ends).all():
        by_cascade = np.full(len(names), np.nan)
        np.fmax.at(by_cascade, cascade, ends)
        by_cascade = np.nan_to_num(by_cascade, nan=max(time.max(), np.nanmax(ends)))
        cascades = _cut(table.name, cascades, by_cascade[positions(cascades.names, names)], counts)
    return Reading(
        cascades,
        preview=table.preview(),
        columns=table.columns,
        roles=events.roles,
        counts=counts,
        notes=tuple(notes),
        suspects=tuple(suspects),
        clock=clock,
    )


def _cut(name: str, cascades: Cascades, ends: Any, counts: dict[str, int]) -> Cascades:
    seen = cascades.until(ends)
    if not len(seen):
        raise InputError(f"{name} has no events before the end of observation.")
    label = "events after the end"
    counts[label] = counts.get(label, 0) + len(cascades.node) - len(seen.node)
    return seen


def _narrowed(reading: Reading, traits: choosing.Traits, options: ReadOptions) -> Reading:
    """Apply the options that do not depend on the format: `where`, `until` and the side tables."""
    cascades, name, counts = reading.cascades, reading.name, dict(reading.counts)
    key = reading.roles.get("cascade_column", "cascade")
    if _given(options.cascade_table):
        traits = traits | choosing.traits_beside(
            open_table(options.cascade_table, ["cascade"]), key
        )
    if options.where:
        own = {key: dict(zip(cascades.names, cascades.names, strict=True))}
        keep = choosing.chosen(name, cascades.names, traits | own, options.where)
        counts["cascades not chosen"] = int((~keep).sum())
        cascades = cascades.select(keep)
    if options.until:
        clock = reading.clock
        unix = 1e8 < cascades.time.min() <= cascades.time.max() < 4e9
        if clock is None and unix and not re.fullmatch(r"[0-9.e+]{5,}", options.until):
            clock = Clock("second", "1970-01-01")
        until = parse_until(options.until, clock, options.date_order)
        cascades = _cut(name, cascades, until, counts)
    node_table = None
    if _given(options.node_table):
        node_table = read_nodes(options.node_table)
        if set(node_table.nodes).isdisjoint(cascades.nodes):
            raise InputError(f"The node table names none of the nodes in {name}.")
        cascades = cascades.with_nodes(node_table.nodes)
        limits.NODES.check(len(cascades.nodes), name)
        node_table = node_table.on(cascades.nodes)
    counts["nodes in no cascade"] = int(
        (np.bincount(cascades.node, None, len(cascades.nodes)) == 0).sum()
    )
    totals = {"cascades": len(cascades), "nodes": len(cascades.nodes), "events": len(cascades.node)}
    return replace(
        reading,
        cascades=cascades,
        counts=totals | {label: count for label, count in counts.items() if count},
        values=choosing.offered(traits),
        node_table=node_table,
    )


def _given(source: Any) -> bool:
    return source is not None and not (isinstance(source, str) and not source)


def _portable(name: str | None) -> str | None:
    """Studies, reports and pages get shared, so they must not tell of the folders above."""
    if name is None or not (path := Path(name)).is_absolute():
        return name
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else path.name


def _named(value: Any) -> str | None:
    """A file's name or an option's text; None for a table that is only in memory."""
    if isinstance(value, Upload):
        return value.name
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, pd.DataFrame | Cascades | NodeTable):
        return None
    return ", ".join(map(str, value)) if isinstance(value, list | tuple | set) else str(value)
