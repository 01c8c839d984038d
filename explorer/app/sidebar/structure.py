"""The switches of the structure priors, and the strength of each one that is on."""

from __future__ import annotations

import math
from functools import partial

import panel as pn
import panel_material_ui as pmui

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import row, stack
from explorer.app.text import Text, number
from explorer.app.widgets import Control, Form
from explorer.inference import Posterior, obstacle
from explorer.priors.structure import MOST_NODES, TERMS, Structure, term_of


class Strengths:
    """The sliders of some terms. Each is made when its term first comes on."""

    def __init__(self, session: Session, terms: list[str]) -> None:
        self._session = session
        self._slots = {term: stack(gap=3, visible=False) for term in terms}
        self._forms: dict[str, Form] = {}
        self.view = stack(*self._slots.values(), gap=3)
        session.param.watch(self._show, "settings")
        session.draw(self._show, every=0.8)
        self._show()

    def _show(self, *_: object) -> None:
        settings, posterior = self._session.settings, self._session.posterior
        state = None if posterior is None else posterior.problem.structure
        found = ({}, ()) if state is None else (state.values, state.learned)
        for term, slot in self._slots.items():
            if term in settings.all_terms:
                if term not in self._forms:
                    self._add(term)
                self._forms[term].show(settings.structure, *found)
            slot.visible = term in settings.all_terms
        self.view.visible = any(slot.visible for slot in self._slots.values())

    def _add(self, term: str) -> None:
        declared = {name: p for name, p in Structure.declared().items() if term_of(name) == term}
        self._forms[term] = form = Form(
            declared, lambda name, value: self._session.change({f"structure.{name}": value})
        )
        self._slots[term].objects = form.common


def structure_switches(session: Session) -> pn.Column:
    def switch(term: str, on: bool) -> None:
        terms = set(session.settings.terms)
        session.change({"structure": terms | {term} if on else terms - {term}})

    switches = {
        key: Control(
            pmui.Switch(
                label=term.title,
                description=f"{term.title}: {term.summary}",
                size="small",
                sizing_mode="stretch_width",
                margin=0,
            ),
            partial(switch, key),
        )
        for key, term in TERMS.items()
    }
    remark = Text("", "note", visible=False)

    def follow(*_: object) -> None:
        terms, reason = session.settings.terms, why_not(session, list(TERMS))
        for key, control in switches.items():
            on = key in terms
            control.put(control.widget, value=on, disabled=reason is not None and not on)
        remark.param.update(text=reason or "", visible=bool(reason))

    session.param.watch(follow, "settings")
    session.param.watch(follow, "dataset")
    follow()
    views = [control.view for control in switches.values()]
    rows = row(*views[:2], gap=0), row(*views[2:], gap=0)
    title = Text("Structure: what networks look like", "note")
    return stack(title, *rows, remark, gap=3)


def structure_in_force(session: Session) -> pn.Column:
    """The strengths of the terms that are on, and what they mean."""
    findings = Text("", "note", visible=False)

    def follow(scene: Scene) -> None:
        text = _findings(scene.posterior) if scene.settings.terms else ""
        findings.param.update(text=text, visible=bool(text))

    session.draw(follow, every=0.3)
    return stack(Strengths(session, list(TERMS)).view, findings, gap=3)


def why_not(session: Session, terms: list[str]) -> str | None:
    """Why these terms cannot come on, if they cannot."""
    settings, dataset = session.settings, session.dataset
    if dataset is not None and len(dataset.cascades.nodes) > MOST_NODES:
        return f"Structure priors and hints work on up to {MOST_NODES:,} nodes."
    model = "ic" if settings.model is None else settings.model.key  # as good as any data choose
    return obstacle(model, settings.prior.key, settings.method.key, terms)


def _findings(posterior: Posterior) -> str:
    """The strengths in force, as factors on the odds."""
    state, found = posterior.problem.structure, []
    values = {} if state is None else state.values
    if "reciprocity" in values:
        found.append(
            f"An edge multiplies the odds of the edge back by {factor(values['reciprocity'])}."
        )
    if values.get("groups") == 1:
        found.append("All nodes are in one group.")
    elif "blocks" in values:
        found.append(f"Sharing a group multiplies an edge's odds by {factor(values['blocks'])}.")
    return " ".join(found)


def factor(log_odds: float) -> str:
    return number(float(f"{math.exp(log_odds):.2g}"))
