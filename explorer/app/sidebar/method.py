"""Section 3: the model, the method and the seed."""

import panel as pn
import panel_material_ui as pmui

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.sidebar.options import OptionsPicker
from explorer.app.style import folded, stack
from explorer.app.text import Text, number
from explorer.app.widgets import FIELD, Control
from explorer.inference import METHODS, Posterior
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
            reason = f"{posterior.model.title}, because {posterior.model_reason}."
            model.summary.text = reason + _learned(posterior)
        if not session.player.streaming:
            notes.param.update(text="\n".join(posterior.notes), visible=bool(posterior.notes))

    session.draw(explain, every=0.3)
    rare = folded("Seed and rare settings", field, model.rare, method.rare)
    parts = [view for one in (model, method) for view in (one.select, one.summary, one.common)]
    return stack(*parts, notes, rare, gap=4)


def _learned(posterior: Posterior) -> str:
    """What a model that was chosen automatically, and so has no sliders, learned from the data."""
    declared, values = posterior.model.declared(), posterior.values
    found = [
        f"{declared[name].label.lower()} {number(values[f'model.{name}'])}"
        for name in declared
        if f"model.{name}" in posterior.learned
    ]
    return f" Learned: {', '.join(found)}." if found else ""
