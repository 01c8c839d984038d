"""What the user knows about edges: from files in the sidebar, and by a click in the inspector."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import panel as pn

from explorer.app.session import Session
from explorer.app.sidebar.structure import (
    Strengths,
    factor,
    structure_in_force,
    structure_switches,
    why_not,
)
from explorer.app.sidebar.upload import file_button
from explorer.app.style import folded, row, stack, tool
from explorer.app.text import Text, counted
from explorer.data import Upload
from explorer.errors import InputError
from explorer.priors.knowledge import Knowledge

_MARKS = {
    "known": ("task_alt", "Known: this edge certainly exists.", "success.main"),
    "forbidden": ("block", "Forbid: this edge certainly does not exist.", "error.main"),
    "": ("undo", "Clear: leave this edge to the data again.", "text.primary"),
}


def knowledge_section(session: Session) -> pn.Column:
    """A fold with the structure switches and the uploads; below it, whatever is in force."""

    def receive(argument: str, upload: Upload) -> None:
        def read(_report: Callable[..., None]) -> Knowledge:
            if argument == "hint" and (reason := why_not(session, ["hint"])):
                raise InputError(reason)
            return Knowledge.of(**{argument: upload})

        session.loading.start(read, lambda new: know(session.settings.knowledge.updated(new)))

    def know(knowledge: Knowledge) -> None:
        session.change({"knowledge": knowledge})

    def forget_hint() -> None:
        know(replace(session.settings.knowledge, hint=()))

    def forget_edges() -> None:
        know(Knowledge(hint=session.settings.knowledge.hint))

    def offer() -> pn.Column:
        return stack(
            Text("Your own knowledge", "note"),
            file_button(
                "Add a hint network",
                "an edge list, such as of borders or friendships. Its effect is learned.",
                partial(receive, "hint"),
                variant="outlined",
            ),
            file_button(
                "Add facts about edges",
                "a table of source, target, and status or mean and sd.",
                partial(receive, "pairs"),
                variant="outlined",
            ),
            Text(
                "Facts are a table of source, target and status (known or forbidden), or mean and "
                "sd for the Gaussian prior. You can also mark an edge in the inspector.",
                "note",
            ),
            structure_switches(session),  # last, since their sliders come just below the fold
            gap=6,
        )

    hint, edges = Text("", "note"), Text("", "note")
    hint_row = row(hint, tool("close", "Remove the hint.", forget_hint), gap=2)
    edges_row = row(edges, tool("close", "Forget the facts about edges.", forget_edges), gap=2)

    def follow(*_: object) -> None:
        knowledge, posterior = session.settings.knowledge, session.posterior
        facts = knowledge.edge_counts()
        hint_row.visible, edges_row.visible = bool(knowledge.hint), bool(facts)
        edges.text, text = (
            f"Edges: {facts}.",
            f"The hint has {counted(len(knowledge.hint), 'edge')}.",
        )
        if posterior is not None and (interval := posterior.hint_interval):
            effect, low, high = map(factor, (posterior.values["structure.hint"], *interval))
            text += f" It multiplies their odds by {effect} (90% interval {low} to {high})."
        hint.text = text

    session.param.watch(follow, "settings")
    session.draw(follow, every=0.3)
    follow()
    in_force = structure_in_force(session), hint_row, Strengths(session, ["hint"]).view, edges_row
    return stack(folded("Structure and your own knowledge", offer), *in_force, gap=0)


def edge_marks(session: Session) -> pn.Row:
    """Buttons that make the inspected pair known, forbidden or neither."""

    def names() -> tuple[str, str]:
        source, target = (session.dataset.cascades.nodes[node] for node in session.inspected)
        return source, target

    def mark(status: str) -> None:
        if session.inspected is not None:
            session.change({"knowledge": session.settings.knowledge.marked(*names(), status)})

    buttons = {
        status: tool(icon, description, partial(mark, status))
        for status, (icon, description, _) in _MARKS.items()
    }

    def follow(_scene: object) -> None:
        now = "" if session.inspected is None else session.settings.knowledge.status(*names())
        for status, button in buttons.items():
            button.sx = {"color": _MARKS[status][2] if status == now else "text.secondary"}
        buttons["known"].visible = session.settings.prior.has_spike
        buttons[""].visible = bool(now)

    session.draw(follow, on=["inspected", "settings"])
    return row(*buttons.values(), gap=0, sizing_mode=None)
