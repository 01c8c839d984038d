"""Text on the page.

Markdown, HTML and Alert panes run scripts that hide in a node's name, and every change to one
lays the whole page out again. These components only ever set `textContent`.
"""

from typing import Any

import param
from panel.custom import JSComponent

from explorer.files import app_asset
from explorer.options import counted

__all__ = ["Facts", "Light", "Notice", "Text", "counted", "number"]

_STYLE = app_asset("text.css")


class Light(JSComponent):
    """A component whose own parameters hold plain values, and so can skip Panel's general update.

    That one searches the model for misspelt names, which takes a millisecond each time.
    """

    def _update_model(self, events: Any, msg: Any, root: Any, model: Any, *rest: Any) -> None:
        if all(name not in JSComponent.param for name in msg):
            self._changing[root.ref["id"]] = [f"data.{name}" for name in msg] + list(msg)
            try:
                model.data.update(**msg)
            finally:
                del self._changing[root.ref["id"]]
        else:
            super()._update_model(events, msg, root, model, *rest)


class Text(Light):
    """Plain text, safe for users' words and cheap enough to change in every frame."""

    text = param.String()
    kind = param.String(
        default="body",
        doc="""Classes from assets/app/text.css, separated by spaces: body, title, heading, note,
        line (never wraps), status, good, warn, bad, busy.""",
    )

    _esm = app_asset("text.js")
    _stylesheets = [_STYLE]  # noqa: RUF012

    def __init__(self, text: str = "", kind: str = "body", **params: Any) -> None:
        if "width" not in params:
            params.setdefault("sizing_mode", "stretch_width")
        # A fixed size must grow with the text in presentation mode.
        sides = [side for side in ("width", "height") if params.get(side)]
        if rules := [f"min-{side}: {params[side] / 16}rem !important" for side in sides]:
            params.setdefault("stylesheets", [f":host, :host > div {{ {'; '.join(rules)} }}"])
        super().__init__(text=text, kind=kind, **{"margin": 0, **params})


class Facts(Light):
    """A row of labelled figures, as (label, value) pairs of plain text."""

    items = param.List()

    _esm = app_asset("facts.js")
    _stylesheets = [_STYLE]  # noqa: RUF012

    def __init__(self, items: list[tuple[str, str]] | None = None, **params: Any) -> None:
        super().__init__(
            items=items or [], **{"margin": 0, "sizing_mode": "stretch_width", **params}
        )


class Notice(JSComponent):
    """A message that floats over the page. An error stays until it is dismissed or replaced."""

    message = param.Dict(default={}, doc="Its text, its kind, and a serial number.")

    _esm = app_asset("notice.js")
    _stylesheets = [_STYLE]  # noqa: RUF012


def number(value: float) -> str:
    """Three significant digits, without an exponent in the everyday range."""
    digits = f"{abs(value):,.0f}" if 999.5 <= abs(value) < 1e9 else f"{abs(value):.3g}"
    return "−" * bool(value < 0) + digits
