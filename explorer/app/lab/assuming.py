"""What am I assuming? The weight prior, three ways to set it, and networks drawn from it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import panel as pn
import panel_material_ui as pmui

from explorer.analysis.checks import fitted_values
from explorer.analysis.findings import about
from explorer.analysis.prior_draws import prior_quantiles
from explorer.analysis.statements import EXAMPLES, read_statement
from explorer.app.lab.controls import button
from explorer.app.lab.following import Follower
from explorer.app.scene import Scene
from explorer.app.style import card, grid, plot, row, tool
from explorer.app.text import Facts, Text
from explorer.app.widgets import FIELD, Control
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.plots.chart import Picture
from explorer.plots.gallery import GalleryChart, gallery_picture
from explorer.plots.prior_editor import EditorChart, editor_picture

if TYPE_CHECKING:
    from explorer.app.lab.screen import Lab


def assuming(lab: Lab) -> pn.Column:
    return grid(WeightCard(lab).view, GalleryCard(lab).view, areas=["a b"], columns="1.15fr 1fr")


class WeightCard:
    def __init__(self, lab: Lab) -> None:
        self._lab, self._session = lab, lab.session
        self._chart = EditorChart(lab.session.theme)
        self._chart.on_drag(self._draw)
        self._facts, self._note, self._fitted = (
            Facts(),
            Text("", "note line"),
            Text("", "note warn line"),
        )
        self._statement = pmui.TextInput(label="Say what you believe, and press Enter", **FIELD)
        self._statement.param.watch(
            lambda _: self._say(self._statement.value_input), "enter_pressed"
        )
        examples = [
            button(text, "use this statement.", lambda text=text: self._say(text))  # type: ignore[misc]
            for text in EXAMPLES
        ]
        field = pmui.TextInput(label="Heights of the points", visible=False, **FIELD)
        self._heights = Control(field, self._draw)
        self.view = card(
            row(Text("Weight prior", "title", width=100), self._fitted),
            self._facts,
            plot(self._chart),
            self._note,
            field,
            pn.Spacer(height=4),
            self._statement,
            row(Text("Try", "note", width=22), *examples, gap=4),
        )
        self._redraw = lab.session.draw(self._paint, self._prepare, ["posterior", "theme"], 0.05)

    def _say(self, text: str) -> None:
        self._statement.value = text
        try:
            self._lab.adopt(read_statement(text, self._session.posterior))
            self._statement.param.update(error_state=False, helper_text="")
        except InputError as error:
            self._statement.param.update(error_state=True, helper_text=str(error))

    def _draw(self, heights: Any) -> None:
        density = getattr(self._session.settings.prior, "density", None)
        self._lab.adopt({"prior": "drawn", "prior.heights": heights, "prior.density": density})
        self._redraw()

    def _prepare(self, scene: Scene) -> tuple[Scene, Picture, list[tuple[str, str]]]:
        posterior = scene.posterior
        return scene, editor_picture(posterior, posterior.problem.units.bounded), _facts(posterior)

    def _paint(self, prepared: tuple[Scene, Picture, list[tuple[str, str]]]) -> None:
        scene, picture, self._facts.items = prepared
        self._chart.set_theme(scene.theme)
        self._chart.show(picture)
        fitted = ", ".join(name.partition(".")[2] for name in fitted_values(scene.posterior))
        self._fitted.text = fitted and f"fitted to these data: {fitted}"
        self._note.text = (
            "Drag a point to draw your own curve, move the sidebar's sliders, or say it in words:"
            if picture["points"]
            else "A drawn curve needs weights from 0 to 1, and this model's have no upper limit."
        )
        heights = getattr(scene.settings.prior, "heights", ())
        text = ", ".join(f"{height:g}" for height in heights)
        self._heights.put(self._heights.widget, value=text, visible=bool(text))


def _facts(posterior: Posterior) -> list[tuple[str, str]]:
    problem = posterior.problem
    try:
        low, median, high = map(about, prior_quantiles(problem, np.array([0.05, 0.5, 0.95])))
    except InputError:
        return [("weights", "any size, all equally likely")]
    chance = problem.density
    if "cutoff" in problem.values:
        levels = np.linspace(0.0005, 0.9995, 1000)
        chance = float(np.mean(prior_quantiles(problem, levels) > problem.values["cutoff"]))
    return [
        ("links a node", about(chance * (len(posterior.nodes) - 1))),
        ("chance of an edge", f"{about(100 * chance)}%"),
        ("median weight", median),
        ("90% of weights", f"{low} to {high}"),
    ]


class GalleryCard:
    def __init__(self, lab: Lab) -> None:
        self._session, self._round = lab.session, 0
        self._chart, self._note = GalleryChart(lab.session.theme), Text("", "note line")
        follower = Follower(
            lab.session,
            gallery_picture,
            lambda: (lab.session.posterior, self._round),
            lambda: lab.shows(assuming),
            every=0.6,
        )
        self._gallery = lab.activity.add(follower)
        again = tool("casino", "Draw other networks.", self._again)
        self.view = card(
            "Networks drawn from the whole prior", plot(self._chart), self._note, tools=(again,)
        )
        lab.session.draw(
            self._paint, on=["theme", self._gallery.param.state, self._gallery.param.outcome]
        )

    def _again(self) -> None:
        self._round += 1
        self._session.frames.wake()

    def _paint(self, scene: Scene) -> None:
        self._chart.set_theme(scene.theme)
        self._chart.show(self._gallery.outcome or {name: {} for name in self._chart.picture})
        key = "The last is from the posterior: is it like the others? Thick lines run both ways."
        self._note.text = key if self._gallery.outcome else self._gallery.remark
