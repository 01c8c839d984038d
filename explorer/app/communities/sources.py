"""Which network to partition, and under which model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import panel_material_ui as pmui
import param

from explorer.app.scene import Scene
from explorer.app.sidebar.simulate import Simulation
from explorer.app.sidebar.upload import file_button
from explorer.app.style import row, stack
from explorer.app.text import Text
from explorer.app.widgets import FIELD, Control, Form, choice
from explorer.data import NETWORKS, Network, Upload, generate_network, read_network
from explorer.errors import InputError
from explorer.options import Options
from explorer.plots.cutoff import choose_edges

TRUE, INFERRED, FILE = "true", "inferred", "file"
_OTHERS = {"This data set's true network": TRUE, "This data set's inferred network": INFERRED}
_SHAPE = ("size", "degree", "groups", "mixing")
_DEGREES = {"Automatic": "auto", "Plain": "plain", "Degree-corrected": "corrected"}
_DIRECTIONS = {"Automatic": "auto", "Directed": "directed", "Undirected": "undirected"}


class Source(NamedTuple):
    """A network, what to call its nodes, and a remark on where it is from."""

    network: Network
    names: tuple[str, ...]
    remark: str = ""


class Recipe(Options):
    section = "communities"
    key = "chosen"

    network = param.Selector(default="communities", objects=[*NETWORKS, TRUE, INFERRED, FILE])
    model = param.Selector(objects=list(_DEGREES.values()))
    direction = param.Selector(objects=list(_DIRECTIONS.values()))
    size = param.Integer(
        180, bounds=(2, 20_000), softbounds=(24, 10_000), label="Nodes", doc="The network's size."
    )
    degree = param.Number(
        9, bounds=(1, 20), step=0.5, label="Links a node", doc=Simulation.param.degree.doc
    )
    groups = param.Integer(5, bounds=(1, 12), label="Groups", doc="How many are planted.")
    mixing = param.Number(
        0.12,
        bounds=(0, 1),
        step=0.01,
        label="Mixing",
        doc="The share of ties that run between groups. Raise it until the groups are lost.",
    )
    seed = param.Integer(0)

    def search_options(self) -> dict[str, Any]:
        return {
            "degree_corrected": None if self.model == "auto" else self.model == "corrected",
            "directed": None if self.direction == "auto" else self.direction == "directed",
        }

    def source(self, scene: Scene, upload: Upload | None) -> Source:
        """Generate, read or derive the network. That may be slow."""
        if self.network == FILE:
            assert upload is not None
            network = read_network(upload)
            return Source(network, network.nodes, upload.name)
        if self.network in NETWORKS:
            shape = {name: getattr(self, name) for name in (*_SHAPE, "seed")}
            network = generate_network(self.network, **shape)
            return Source(network, network.nodes)
        if scene.frame is None:
            raise InputError("There is no data set yet.")
        return _of_the_data(scene, inferred=self.network == INFERRED)


def _of_the_data(scene: Scene, inferred: bool) -> Source:
    dataset, posterior = scene.dataset, scene.posterior
    network, table, remark = dataset.truth, dataset.node_table, dataset.title
    groups = None if network is None else network.groups
    if groups is None and table is not None and table.groups is not None:
        groups = table.group_codes
    if inferred:
        edges = choose_edges(posterior, scene.cutoff).edges
        network = Network.from_codes(posterior.nodes, edges.source, edges.target).on(
            posterior.nodes
        )
        ended = scene.result is not None and posterior.converged
        remark += ", at Explore's cut-off" if ended else ", from a run that has not converged"
    elif network is None:
        raise InputError(f"The true network of {dataset.title} is not known. Try the inferred one.")
    return Source(replace(network, groups=groups), scene.names, remark)


class Chooser:
    """The controls above the cards. `asked(recipe, upload)` hears of each change."""

    def __init__(self, asked: Callable[[Recipe, Upload | None], None], *tools: Any) -> None:
        self._asked = asked
        self.recipe = Recipe()
        self.upload: Upload | None = None
        self._form = Form({name: Recipe.param[name] for name in _SHAPE}, self._edit)
        selects = {
            "network": choice("Network to divide", NETWORKS, "No cascades are needed here."),
            "model": _select(
                "Block model",
                _DEGREES,
                "The plain model expects similar degrees within a group; the corrected one allows "
                "hubs. Automatic corrects when the degrees clearly vary.",
            ),
            "direction": _select(
                "Edges",
                _DIRECTIONS,
                "Undirected joins nodes linked either way. Automatic is directed if any edge "
                "lacks its reverse.",
            ),
        }
        self._kinds = selects["network"].options | _OTHERS
        for name, select in selects.items():
            self._form.controls[name] = Control(select, partial(self._edit, name))
        opener = file_button(
            "Open a network",
            "an edge list, an adjacency matrix, or a GraphML, GEXF or GML file.",
            lambda upload: asked(self.recipe.changed(network=FILE), upload),
            variant="outlined",
        )
        opener.param.update(sizing_mode="fixed", width=160)
        self._again = pmui.Button(
            label="Another",
            icon="casino",
            description="Another: draw a new network of this kind.",
            variant="text",
            size="small",
            margin=0,
        )
        self._again.on_click(lambda _: self._edit("seed", self.recipe.seed + 1))
        self._note = Text("", "note")
        self.view = stack(
            row(*selects.values(), opener, *tools),
            row(*self._form.common, self._note, self._again, gap=22, height=44, margin=(0, 6)),
            gap=2,
        )
        self.show(self.recipe, None)

    def show(self, recipe: Recipe, upload: Upload | None) -> None:
        """Set the controls, without it counting as a change."""
        self.recipe, self.upload = recipe, upload
        kinds = self._form.controls["network"]
        options = self._kinds | ({} if upload is None else {"Your file": FILE})
        kinds.put(kinds.widget, options=options, value=recipe.network)
        self._form.show(recipe)
        kind = NETWORKS.get(recipe.network)
        uses = kind.uses if kind else ()
        for name in _SHAPE:
            self._form.controls[name].view.visible = name in uses
        self._again.visible = "seed" in uses
        self._note.param.update(
            visible="mixing" not in uses,
            text=kind.help if kind else "Only the edges count, and not their weights.",
        )

    def _edit(self, name: str, value: Any) -> None:
        self.show(self.recipe.changed(**{name: value}), self.upload)
        self._asked(self.recipe, self.upload)


def _select(label: str, options: dict[str, str], description: str) -> pmui.Select:
    fixed = {"sizing_mode": "fixed", "width": 180}
    return pmui.Select(label=label, options=options, description=description, **FIELD | fixed)
