"""The controls of the run, which stay in view on every tab."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from explorer.app.player import SPEEDS
from explorer.app.session import Session
from explorer.app.style import row
from explorer.app.text import Text
from explorer.app.widgets import Control


def transport(session: Session) -> pn.Row:
    """Run or Pause, Step, Reset, the speed, and the state of the run in words."""
    player = session.player

    def button(label: str, icon: str, action: Any, description: str, **params: Any) -> Any:
        # A tooltip takes the place of the label as the accessible name, so it repeats the label.
        params["description"] = f"{label}: {description}"
        made = pmui.Button(label=label, icon=icon, size="small", margin=0, **params)
        made.on_click(lambda _: action())
        return made

    run = button("Run", "play_arrow", player.toggle, "", width=88)
    step = button(
        "Step", "skip_next", player.step, "take one sweep, or one more cascade.", variant="text"
    )
    reset = button("Reset", "replay", player.reset, "go back to the start.", variant="text")

    def follow(*_: object) -> None:
        label, icon, words = ("Run", "play_arrow", "go on or, after the end, start again.")
        if player.playing:
            label, icon, words = ("Pause", "pause", "stop where it is.")
        run.param.update(label=label, icon=icon, description=f"{label}: {words}")

    session.draw(follow, on=[player.param.playing], early=True)

    speed = pmui.DiscreteSlider(
        label="Speed",
        options=SPEEDS,
        value=player.speed,
        description="How fast you watch. It never changes the result.",
        size="small",
        width=116,
        margin=(2, 12, 0, 10),
        sx={"&.MuiSlider-root": {"padding": "7px 0"}},
    )
    paced = Control(speed, lambda value: setattr(player, "speed", value))
    player.param.watch(lambda event: paced.show(event.new), "speed")

    status = Text("loading…", "status busy", styles={"min-width": "0", "contain": "inline-size"})

    def report(*_: object) -> None:
        words, kind = session.status
        status.param.update(text=words, kind=f"status {kind}")

    # The words change in the same frame as the picture that they describe.
    session.draw(report, on=["status"], early=True)

    return row(run, step, reset, speed, status, gap=6, margin=(0, 8, 0, 24))
