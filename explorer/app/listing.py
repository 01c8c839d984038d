"""A short table whose rows can be clicked. Like `Text`, it only ever sets `textContent`."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import param
from panel.custom import JSComponent

from explorer.files import app_asset


class Row(NamedTuple):
    """`value` is what a click reports; `kind` is "" or "warn"."""

    value: Any
    cells: Sequence[str]
    kind: str = ""


class Listing(JSComponent):
    """Fills its place and scrolls. The first column is for names, and the rest for figures."""

    content = param.Dict(default={})

    _esm = app_asset("listing.js")
    _stylesheets = [app_asset("listing.css")]  # noqa: RUF012

    def __init__(self, clicked: Callable[[Any], object], **params: Any) -> None:
        layout = {"sizing_mode": "stretch_both", "margin": 0, "styles": {"min-height": "0"}}
        super().__init__(**layout | params)
        self._clicked = clicked
        self._values: dict[str, Any] = {}

    def show(self, columns: Sequence[str], rows: Sequence[Row], chosen: Any = None) -> None:
        self._values = {str(row.value): row.value for row in rows}
        listed = [
            {"key": str(value), "cells": list(cells), "kind": kind} for value, cells, kind in rows
        ]
        self.content = {"columns": list(columns), "rows": listed, "chosen": str(chosen)}

    def _handle_msg(self, key: Any) -> None:
        if isinstance(key, str) and key in self._values:
            self._clicked(self._values[key])
