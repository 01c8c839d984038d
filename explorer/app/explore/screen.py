"""The Explore screen: the cascade slider and the search above five linked cards."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from explorer.app.explore.graph import GraphCard
from explorer.app.explore.heatmaps import HeatmapCard
from explorer.app.explore.inspector import InspectorCard
from explorer.app.explore.progress import ProgressCard
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import HIDDEN_LABEL, grid, picker, row, stack
from explorer.app.text import Text
from explorer.app.widgets import Control


def explore(session: Session) -> pn.Column:
    left = HeatmapCard(session, "probability")
    right = HeatmapCard(session, "uncertainty", beside=left)
    cards: list[Any] = [
        GraphCard(session),
        left,
        right,
        InspectorCard(session),
        ProgressCard(session),
    ]
    return stack(
        row(*_cascade_slider(session), _order(session), _search(session), gap=14, height=36),
        grid(
            *(c.view for c in cards),
            areas=["a b c", "a d e"],
            columns="1.5fr 1fr 1fr",
            rows="1.08fr 1fr",
        ),
        gap=8,
        sizing_mode="stretch_both",
        styles={"min-height": "520px"},
    )


def _cascade_slider(session: Session) -> list[Any]:
    player = session.player
    replay = pmui.Button(
        label="Replay",
        icon="slow_motion_video",
        description="Replay: stream the cascades in again, from the first.",
        variant="outlined",
        size="small",
        margin=0,
    )
    replay.on_click(lambda _: player.replay())
    slider = pmui.IntSlider(
        label="Cascades seen",
        start=0,
        end=1,
        show_value=False,
        sizing_mode="stretch_width",
        margin=0,
        stylesheets=HIDDEN_LABEL,
    )
    seen = Control(slider, session.see)
    count = Text("", "line", sizing_mode=None)

    def paint(scene: Scene) -> None:
        total = len(scene.dataset.cascades)
        count.text = f"{scene.seen:,} of {total:,} cascades"
        count.styles = {"width": f"{len(f'{total:,}') + 5.5}rem"}
        if player.request is not None and player.request.dataset is scene.dataset:
            seen.put(slider, end=max(total, 1), value=player.request.seen)

    session.draw(paint, every=0.2)
    return [replay, slider, count]


def _order(session: Session) -> pmui.Select:
    options = {f"Sort by {by}": by for by in session.param.order_by.objects}
    select = picker("Order of the heatmaps' rows and columns", options, width=116)
    chosen = Control(select, lambda by: setattr(session, "order_by", by))
    session.param.watch(lambda event: chosen.show(event.new), "order_by")
    return select


def _search(session: Session) -> pmui.AutocompleteInput:
    box = pmui.AutocompleteInput(
        label="Find a node",
        case_sensitive=False,
        search_strategy="includes",
        lazy_search=True,
        restrict=False,
        size="small",
        width=170,
        margin=0,
    )

    def find(text: str | None) -> None:
        if not text or session.frame is None:
            session.select(None)
        elif (node := find_node(session.scene().names, text)) is None:
            session.tell(f"No node has “{text}” in its name.")
        else:
            session.select(node)

    typed = Control(box, find)

    def paint(scene: Scene) -> None:
        least = 1 if len(scene.names) <= 1_000 else len(str(len(scene.names))) - 2
        typed.put(box, options=list(scene.names), min_characters=least)

    def follow(scene: Scene) -> None:
        typed.put(box, value="" if scene.node is None else scene.names[scene.node])

    session.draw(paint, on=["dataset"])
    session.draw(follow, on=["node"])
    return box


def find_node(names: tuple[str, ...], text: str) -> int | None:
    """The node of this name, or else the one with the shortest name that contains the text."""
    if text in names:
        return names.index(text)
    wanted = text.strip().casefold()
    matches = [node for node, name in enumerate(names) if wanted in name.casefold()]
    return min(matches, key=lambda node: len(names[node]), default=None)
