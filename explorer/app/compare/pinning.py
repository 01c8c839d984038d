"""The button that pins the current result as A."""

import panel_material_ui as pmui

from explorer.app.lab.controls import button
from explorer.app.lab.following import settled
from explorer.app.session import Session


def pin_button(session: Session) -> pmui.Button:
    def pin() -> None:
        if (result := settled(session)) is not None:
            session.pinned = result

    made = button(
        "Pin as A",
        "keep this result, to hold later ones against it in Compare.",
        pin,
        icon="push_pin",
        variant="outlined",
    )

    def paint(_scene: object) -> None:
        result = settled(session)
        is_pinned = result is not None and result is session.pinned
        made.param.update(
            disabled=result is None or is_pinned, label="Pinned as A" if is_pinned else "Pin as A"
        )

    session.draw(paint, on=["posterior", "pinned", session.player.param.playing])
    return made
