"""Cascades simulated on a generated, a classic or an uploaded network."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from explorer.app.keeping import link
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.sidebar.upload import file_button
from explorer.app.style import folded, row, stack
from explorer.app.text import Text, counted
from explorer.app.widgets import FIELD, Control, Form, choice
from explorer.data import NETWORKS, Dataset, Network, Upload, read_network
from explorer.errors import InputError
from explorer.models import MODELS, usual_weights
from explorer.models.scenario import Shape, simulate_dataset

UPLOADED = "uploaded"
_SHAPE = tuple(Shape.declared())
_STREAMED_NODES = 300


class Simulation(Shape):
    """What the form holds: a generated network's shape, and the rest of `simulate_dataset`."""

    section = "simulation"

    network = param.Selector(default="communities", objects=[*NETWORKS, UPLOADED])
    model = param.Selector(objects=list(MODELS))
    count = param.Integer(
        300,
        bounds=(1, 1_000_000),
        softbounds=(10, 100_000),
        label="Cascades",
        doc="How many to simulate, each from one random node.",
    )
    low = param.Number(0.1, bounds=(0, 100), label="Weights from", doc="The lightest weight.")
    high = param.Number(0.5, bounds=(0, 100), label="to", doc="The heaviest weight.")
    seed = param.Integer(
        0, bounds=(0, 2**32), label="Seed", doc="The same seed gives the same network and cascades."
    )

    @classmethod
    def linked(cls, values: link.Values) -> Simulation:
        """The form as a link to a simulation fills it; it has no place for a model's settings."""
        kept = {key: text for key, text in values.items() if ".model." not in key}
        given: dict[str, Any] = {key.rpartition(".")[2]: text for key, text in kept.items()}
        given["network"] = given.pop("simulate")
        given["low"], given["high"] = usual_weights(given.get("model", ""))
        if "weights" in given:
            given["low"], _, given["high"] = given.pop("weights").partition(",")
        return cls.of(given)

    def dataset(self, uploaded: Network | None = None, title: str = "") -> Dataset:
        """Simulate. An uploaded network keeps its own weights, if it has them."""
        run, weights = (self.count, self.model, self.seed), (self.low, self.high)
        if self.network != UPLOADED:
            shape = {f"network.{name}": getattr(self, name) for name in _SHAPE}
            return simulate_dataset(self.network, *run, weights, shape)
        if uploaded is None:
            raise InputError("Open an edge list first, or choose another network.")
        drawn = weights if uploaded.weight is None else None
        return simulate_dataset(uploaded, *run, drawn, title=title)


class SimulateForm:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.recipe = Simulation()
        self._uploaded: tuple[Network, str] | tuple[()] = ()
        kinds = choice("Network", NETWORKS, "The hidden network that carries the cascades.")
        kinds.options = {**kinds.options, "Your own edge list": UPLOADED}
        models = choice(
            "Spreads by", MODELS, "The model to simulate under; you may infer under another."
        )
        self._form = Form({name: Simulation.param[name] for name in (*_SHAPE, "count")}, self._edit)
        controls = self._form.controls
        for name, select in (("network", kinds), ("model", models)):
            controls[name] = Control(select, partial(self._edit, name))
        fields = Form(
            {name: Simulation.param[name] for name in ("low", "high", "seed")},
            self._edit,
            typed=True,
        )
        controls |= fields.controls
        self._note = Text("", "note")
        self._open = file_button(
            "Open an edge list",
            "source, target and perhaps weight.",
            self._receive,
            variant="outlined",
        )
        go = pmui.Button(label="Simulate and fit", icon="casino", **FIELD)
        go.on_click(lambda _: self.start())
        weights = row(controls["low"].view, controls["high"].view, gap=8)
        rare = folded("Model, weights and seed", models, weights, controls["seed"].view)
        self.view = stack(kinds, self._note, self._open, *self._form.common, rare, go, gap=5)
        self._show()
        session.draw(self._follow, on=["dataset"])

    def start(self) -> None:
        recipe, uploaded, session = self.recipe, self._uploaded, self._session
        session.loading.start(
            lambda _: recipe.dataset(*uploaded),
            lambda made: session.load(made, stream=len(made.cascades.nodes) <= _STREAMED_NODES),
        )

    def _follow(self, scene: Scene) -> None:
        if "simulate" in (values := link.data_values(scene.dataset) or {}):
            with suppress(InputError):  # a link can ask for more than the form holds
                self.recipe = Simulation.linked(values)
            self._show()

    def _edit(self, name: str, value: Any) -> None:
        values = {name: value}
        if name == "model" and usual_weights(value) != usual_weights(self.recipe.model):
            values["low"], values["high"] = usual_weights(value)
        try:
            self.recipe = self.recipe.changed(**values)
        except InputError as error:
            self._session.tell(str(error), "error")
        self._show()

    def _receive(self, upload: Upload) -> None:
        def keep(network: Network) -> None:
            self._uploaded = network, upload.name
            self._show()

        self._session.loading.start(lambda _: read_network(upload), keep)

    def _show(self) -> None:
        kind = NETWORKS.get(self.recipe.network)
        self._form.show(self.recipe)
        self._open.visible = kind is None
        for name in _SHAPE:
            self._form.controls[name].view.visible = kind is not None and name in kind.uses
        if kind is not None:
            self._note.text = kind.help
        elif self._uploaded:
            network, name = self._uploaded
            own = "" if network.weight is None else " with their own weights"
            self._note.text = f"{name}: {counted(len(network.source), 'edge')}{own}."
        else:
            self._note.text = "No file yet."


def simulate_form(session: Session) -> pn.Column:
    return SimulateForm(session).view
