"""Section 3: the model, the method and the seed."""

import panel as pn
import panel_material_ui as pmui

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.sidebar.options import OptionsPicker
from explorer.app.style import folded, stack
from explorer.app.text import Text
from explorer.app.widgets import FIELD, Control
from explorer.inference import METHODS
from explorer.models import MODELS


def method_section(session: Session) -> pn.Column:
    model = OptionsPicker(session, "model", MODELS, "How a cascade passes from node to node.")
    method = OptionsPicker(session, "method", METHODS, "How the posterior is computed.")
    field = pmui.TextInput(
        label="Seed", description="The same seed gives the same result.", **FIELD
    )
    seed = Control(field, lambda text: session.change({"seed": text}))
    session.param.watch(lambda _: seed.show(str(session.settings.seed)), "settings")
    seed.show(str(session.settings.seed))
    notes = Text("", "note warn", visible=False)

    def explain(scene: Scene) -> None:
        posterior = scene.posterior
        if session.settings.model is None:
            model.summary.text = f"{posterior.model.title}, because {posterior.model_reason}."
        if not session.player.streaming:
            notes.param.update(text="\n".join(posterior.notes), visible=bool(posterior.notes))

    session.draw(explain, every=0.3)
    rare = folded("Seed and rare settings", field, model.rare, method.rare)
    parts = [view for one in (model, method) for view in (one.select, one.summary, one.common)]
    return stack(*parts, notes, rare, gap=4)
