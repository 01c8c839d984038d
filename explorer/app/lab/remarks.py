"""Verdicts and small tables, whose rows may carry a button."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from explorer.files import app_asset


class Remarks(JSComponent):
    """Fills its place and scrolls. It only sets `textContent`, so it is safe for users' words.

    `pressed` gets the index of the row whose button was pressed.
    """

    rows = param.List(doc="Made by `line`.")
    columns = param.String(doc="As CSS's grid-template-columns.")

    _esm = app_asset("remarks.js")
    _stylesheets = [app_asset("text.css"), app_asset("remarks.css")]  # noqa: RUF012

    def __init__(self, pressed: Callable[[int], object] | None = None, **params: Any) -> None:
        layout = {"margin": 0, "sizing_mode": "stretch_both", "styles": {"min-height": "0"}}
        super().__init__(**layout | params)
        self._pressed = pressed

    def _handle_msg(self, index: Any) -> None:
        if self._pressed and isinstance(index, int) and 0 <= index < len(self.rows):
            self._pressed(index)


def line(*cells: str, kind: str = "", action: str | None = None) -> dict[str, Any]:
    """One row. `kind` has classes from remarks.css, and `action` labels its button."""
    return {"cells": list(cells), "kind": kind, "action": action}
