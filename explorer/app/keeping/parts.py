"""Small components of the dialogs. Like `Text`, they only ever set `textContent`."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui
import param
from panel.custom import JSComponent

from explorer.files import app_asset

STYLES = [app_asset("text.css"), app_asset("files.css")]
_SAVE = app_asset("save.js")


class _Part(JSComponent):
    __abstract = True

    def __init__(self, clicked: Callable[[Any], object] | None = None, **params: Any) -> None:
        if "width" not in params:
            params.setdefault("sizing_mode", "stretch_width")
        super().__init__(**{"margin": 0, **params})
        self._clicked = clicked

    def _handle_msg(self, message: Any) -> None:
        if self._clicked is not None:
            self._clicked(message)


class Browser(_Part):
    """What only the browser can do: save a file, rewrite its address, and ask before leaving."""

    link = param.Dict(default=None, doc="The address's values; None leaves it as it is.")
    unsaved = param.Boolean(doc="Whether the page holds work that is in no link and no file.")

    _esm = _SAVE + app_asset("browser.js")

    def download(self, name: str, content: bytes) -> None:
        self._send_msg({"name": name, "content": content})


class Offers(_Part):
    """Things to download, a row each. `clicked` gets the key of a button."""

    rows = param.List(doc="Each a title, a note, {label: key} of buttons, and whether it is off.")

    _esm = app_asset("offers.js")
    _stylesheets = STYLES


class Pictures(_Part):
    """Every plot in view, to be saved by the browser as PNG or SVG."""

    stem = param.String(doc="How the files' names begin.")
    paper = param.String(doc="The colour behind the plots.")

    _esm = _SAVE + app_asset("pictures.js")
    _stylesheets = STYLES


class Snippet(_Part):
    """Text to copy."""

    text = param.String()
    what = param.String(doc="What it is, for the button's accessible name.")
    is_address = param.Boolean(doc="Show the page's own address in place of `text`.")

    _esm = app_asset("snippet.js")
    _stylesheets = STYLES


class Grid(_Part):
    """A table. `clicked` gets {"column": k} or {"row": k} if it is `clickable`."""

    heads = param.List(doc="Each a name and perhaps `tag`, `help`, `number` and `sort`.")
    rows = param.List(doc="Lists of texts.")
    clickable = param.Boolean()

    _esm = app_asset("grid.js")
    _stylesheets = [app_asset("text.css"), app_asset("grid.css")]  # noqa: RUF012


def dialog(title: str, *body: Any, width: int) -> pmui.Dialog:
    """A closed dialog. Its title is Markdown to Panel, so keep users' words out of it."""
    sx = {
        "& .MuiDialog-paper": {"width": width, "margin": "16px", "maxHeight": "calc(100% - 32px)"},
        "& .MuiDialogTitle-root": {"fontSize": "1.15rem", "fontWeight": 700, "p": "12px 20px 6px"},
        "& .MuiDialogContent-root": {"p": "0 20px 14px"},
        "& [aria-label=close]": {"m": "8px", "color": "var(--mui-palette-text-secondary)"},
    }
    return pmui.Dialog(
        *body,
        title=title,
        close_on_click=True,
        show_close_button=True,
        width_option=False,
        sizing_mode="stretch_width",
        margin=0,
        sx=sx,
    )
