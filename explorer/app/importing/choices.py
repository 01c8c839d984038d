"""The import screen's controls: which column is which, and which cascades are wanted."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import panel_material_ui as pmui

from explorer.app.importing.draft import ROLES, SIDE_TABLES, Outcome
from explorer.app.sidebar.upload import file_button
from explorer.app.style import folded, row, stack, tool
from explorer.app.text import Text
from explorer.app.widgets import FIELD, Control, help_text
from explorer.data import ReadOptions
from explorer.plots.chart import shorten

_RARE = ("format", "date_order", "decimal", "spelling", "encoding")
_LABELS = {
    "cascade_column": "Cascade",
    "node_column": "Node",
    "time_column": "Time",
    "end_column": "End of observation",
    "until": "Cut at a date or time",
}
_NONE = "—"
_MOST_CHOICES = 300


def labelled(values: Any) -> dict[str, str]:
    """A select's options for users' words. Panel would draw `:material/name:` as an icon."""
    labels = {
        shorten(value, 60).replace(":material/", ":\u200bmaterial/"): value for value in values
    }
    return labels if len(labels) == len(values) else {value: value for value in values}


class Choices:
    """`changed(option, value)` hears of each edit."""

    def __init__(self, changed: Callable[[str, Any], None]) -> None:
        self._changed = changed
        self._values: dict[str, tuple[str, ...]] = {}
        names = (*ROLES, "orientation", "sheet", "never", "until", *_RARE)
        self._controls = {name: self._control(name) for name in names}
        views = {name: control.view for name, control in self._controls.items()}
        column = pmui.Select(
            label="Keep cascades by",
            options=[_NONE],
            description="A column with one value for each cascade, such as its topic.",
            **FIELD,
        )
        values = pmui.CheckBoxGroup(
            label="Values to keep (all, if none is ticked)",
            inline=False,
            visible=False,
            sizing_mode="stretch_width",
            margin=0,
            sx={
                "flexWrap": "nowrap",
                "maxHeight": 112,
                "overflow": "hidden auto",
                "& .MuiFormControlLabel-root": {"margin": 0},
                "& .MuiCheckbox-root": {"padding": "2px 6px 2px 0"},
            },
        )
        self._column, self._kept = Control(column, self._choose), Control(values, self._keep)
        self._tables = {name: self._side_table(name) for name in SIDE_TABLES}
        self._ends = row(views["time_column"], views["end_column"], gap=8)
        self._names = row(views["cascade_column"], views["node_column"], gap=8)
        self.view = stack(
            Text("Columns", "heading"),
            views["sheet"],
            self._names,
            self._ends,
            views["orientation"],
            views["never"],
            Text("Part of the data", "heading", margin=(6, 0, 0, 0)),
            views["until"],
            column,
            values,
            Text("Other tables", "heading", margin=(6, 0, 0, 0)),
            *(row(*parts, gap=2) for parts in self._tables.values()),
            folded("Format, dates and encoding", *(views[name] for name in _RARE)),
            gap=7,
            styles={"flex": "0 0 310px"},
        )

    def _control(self, name: str) -> Control:
        declared = ReadOptions.param[name]
        about = {"label": _LABELS.get(name, declared.label), "description": help_text(declared)}
        if name in (*ROLES, "sheet") or hasattr(declared, "objects"):
            options = list(getattr(declared, "objects", [_NONE]))
            widget = pmui.Select(options=options, **about, **FIELD)
            return Control(widget, lambda v: self._changed(name, "" if v == _NONE else v))
        return Control(pmui.TextInput(**about, **FIELD), partial(self._changed, name))

    def _side_table(self, name: str) -> tuple[Any, Any]:
        words = name.replace("_", " ")
        about = help_text(ReadOptions.param[name]).replace("`where` can use", "choose cascades")
        add = file_button(f"Add a {words}", about, partial(self._changed, name), variant="outlined")
        return add, tool("close", f"Remove the {words}", lambda: self._changed(name, None))

    def show(self, outcome: Outcome) -> None:
        options, reading = outcome.draft.options, outcome.reading
        settled = options | (reading.roles if reading else {})
        for name, control in self._controls.items():
            value = settled.get(name, ReadOptions.param[name].default)
            if name in (*ROLES, "sheet"):
                offered = outcome.columns if name in ROLES else reading.sheets if reading else ()
                offered = tuple(dict.fromkeys([*offered[:_MOST_CHOICES], *filter(None, [value])]))
                choices = {"auto" if name == "sheet" else _NONE: _NONE} | labelled(offered)
                control.put(control.widget, options=choices, value=value or _NONE)
            else:
                control.show(value)
        form = reading.format if reading else options.get("format", "long")
        self._names.visible = self._ends.visible = form == "long" and bool(outcome.columns)
        wide = form == "wide" or "orientation" in options
        self._controls["orientation"].view.visible = wide
        sheets = len(reading.sheets) if reading else 0
        self._controls["sheet"].view.visible = sheets > 1 or "sheet" in options
        for name, (add, remove) in self._tables.items():
            remove.visible = name in options
            usual = f"Add a {name.replace('_', ' ')}"
            add.label = shorten(options[name].name, 28) if name in options else usual
        if reading is not None or not options:  # a wrong choice must not take the others away
            self._values = reading.values if reading else {}
        chosen = self._column.widget.value
        chosen = chosen if chosen in self._values else _NONE
        choices = {_NONE: _NONE} | labelled(self._values)
        self._column.put(self._column.widget, options=choices, value=chosen)
        self._column.widget.disabled = not self._values and "where" not in options
        self._offer(chosen, self._kept.widget.value if "where" in options else [])

    def _offer(self, column: str, kept: list[str]) -> None:
        values = self._values.get(column, ())
        kept = [value for value in kept if value in values]
        self._kept.put(
            self._kept.widget, options=labelled(values), value=kept, visible=bool(values)
        )

    def _choose(self, column: str) -> None:
        narrowed = bool(self._kept.widget.value)
        self._offer(column, [])
        if narrowed:
            self._changed("where", "")

    def _keep(self, values: list[str]) -> None:
        self._changed("where", f"{self._column.widget.value}={'|'.join(values)}" if values else "")
