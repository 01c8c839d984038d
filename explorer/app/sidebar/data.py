"""Section 1: a demo, a simulation, or the user's own file."""

from __future__ import annotations

from typing import Any

import panel as pn
import panel_material_ui as pmui

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.sidebar.simulate import simulate_form
from explorer.app.sidebar.upload import upload_form
from explorer.app.style import HIDDEN_LABEL, stack
from explorer.app.text import Text, counted
from explorer.app.widgets import Control, choice
from explorer.data import DEMOS, load_demo


def data_section(session: Session) -> pn.Column:
    makers = {"Demo": _demo_form, "Simulate": simulate_form, "Upload": upload_form}
    sources = pmui.RadioButtonGroup(
        label="Source of the data",
        options=list(makers),
        size="small",
        sizing_mode="stretch_width",
        margin=0,
        stylesheets=HIDDEN_LABEL,
        sx={"& .MuiToggleButton-root": {"py": "4px", "fontSize": "0.82rem"}},
    )
    built: dict[str, Any] = {}
    forms = stack()

    def bring_forward(*_: object) -> None:
        if sources.value not in built:
            built[sources.value] = makers[sources.value](session)
        with pn.io.hold():
            for name, form in built.items():
                form.visible = name == sources.value
            forms.objects = list(built.values())

    sources.param.watch(bring_forward, "value")
    bring_forward()
    about = Text("", "note")

    def describe(scene: Scene) -> None:
        dataset, cascades = scene.dataset, scene.dataset.cascades
        sizes = (
            (len(cascades), "cascade"),
            (len(cascades.nodes), "node"),
            (len(cascades.node), "event"),
        )
        counts = ", ".join(counted(*size) for size in sizes)
        about.text = f"{dataset.description or f'{dataset.title}: {counts}.'} {dataset.credit}"
        if dataset.origin and dataset.origin.kind == "simulation":
            sources.value = "Simulate"

    session.draw(describe, on=["dataset"])
    return stack(sources, forms, session.loading.view, about, gap=7)


def _demo_form(session: Session) -> pn.Column:
    def load(name: str | None) -> None:
        if name is not None:
            session.loading.start(
                lambda _: load_demo(name),
                lambda demo: session.load(demo, stream=DEMOS[name].simulated),
                failed,
            )

    def follow(*_: object) -> None:
        """Name the data that are being fitted, which after a refusal are the earlier ones."""
        if (request := session.player.request) is not None and not session.loading.running:
            title = request.dataset.title
            demo.show(next((name for name in DEMOS if DEMOS[name].title == title), None))

    def failed(error: Exception) -> None:
        follow()
        session.frames.report(error)

    select = choice("Demo", DEMOS, "Data to start with. Most are simulated, so the truth is known.")
    select.options = {"Choose a demo…": None, **select.options}
    demo = Control(select, load)
    session.draw(follow, on=["dataset", "status"], early=True)
    return stack(select)
