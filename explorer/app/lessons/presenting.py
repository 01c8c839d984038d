"""Presentation mode, for the whole app, and the part of the address that names a lesson's step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import panel as pn
import param
from panel.custom import JSComponent

from explorer.app.session import Session
from explorer.app.style import tool
from explorer.files import app_asset
from explorer.plots.theme import scaled

TAB = "Lessons"
_MARK_SCALE = 1.3


class Keys(NamedTuple):
    """What Space and the right and left arrows do while a tab is in front."""

    toggle: Callable[[], object]
    forward: Callable[[], object]
    back: Callable[[], object]


class Remote(JSComponent):
    """Enlarges the page's text, and reports keys while `presenting` or `listening`."""

    presenting = param.Boolean()
    listening = param.Boolean()
    pressed = param.Callable(precedence=-1)

    _esm = app_asset("remote.js")
    _rename = {"pressed": None}  # noqa: RUF012

    def _handle_msg(self, data: Any) -> None:
        self.pressed(data)


def asked_for(key: str) -> str:
    """A value in the link that opened this page, or nothing."""
    return pn.state.session_args.get(key, [b""])[0].decode(errors="replace")


def presenter(session: Session) -> pn.Row:
    """The header's button. It also opens the page as a link to a lesson or a talk asks."""

    def pressed(key: str) -> None:
        if key == "leave":
            session.presenting = False
        elif key in Keys._fields:
            getattr(session.keys.get(session.tab) or _keys_of_the_run(session), key)()

    remote = Remote(pressed=pressed, width=0, height=0, margin=0)
    button = tool(
        "co_present",
        "Present: larger text and marks. Space runs or pauses, the arrow keys step, Esc leaves.",
        lambda: setattr(session, "presenting", not session.presenting),
    )

    def follow(*_: object) -> None:
        remote.param.update(presenting=session.presenting, listening=session.tab == TAB)
        session.theme = scaled(session.theme, _MARK_SCALE if session.presenting else 1.0)

    session.presenting = asked_for("present") == "1"
    if asked_for("lesson"):
        session.tab = TAB
    session.param.watch(follow, ["presenting", "tab"])
    follow()
    return pn.Row(button, remote, margin=0)


def fold_sidebar(session: Session, page: Any) -> None:
    """Hide the sidebar for a talk or a lesson, and afterwards leave it as it was found."""
    was_open: bool | None = None

    def follow(*_: object) -> None:
        nonlocal was_open
        hide = session.presenting or session.tab == TAB
        if hide and was_open is None:
            was_open, page.sidebar_open = page.sidebar_open, False
        elif not hide and was_open is not None:
            was_open, page.sidebar_open = None, was_open

    session.param.watch(follow, ["presenting", "tab"])
    follow()


def _keys_of_the_run(session: Session) -> Keys:
    """Sweeps cannot be undone, so the arrows walk through the cascades while some are unseen."""
    player = session.player

    def forward() -> None:
        request = player.request
        if request and not player.streaming and request.seen < len(request.dataset.cascades):
            session.see(request.seen + 1)
        else:
            player.step()

    def back() -> None:
        if player.request is not None:
            session.see(max(player.request.seen - 1, 0))

    return Keys(player.toggle, forward, back)
