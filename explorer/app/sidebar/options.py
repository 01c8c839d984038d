"""A choice from one of the engine's tables, with the controls of whichever entry is chosen."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import panel as pn

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import stack
from explorer.app.text import Text
from explorer.app.widgets import Control, Form, choice
from explorer.inference import obstacle
from explorer.inference.settings import AUTO

_WRAPPED = [
    ".MuiMenuItem-root { max-width: 420px; white-space: normal !important; }",
    ".MuiMenuItem-root.Mui-disabled { opacity: 0.6 !important; }",
]


class OptionsPicker:
    """The select and the forms of the "model", the "prior" or the "method".

    Attributes
    ----------
    select, summary, common, rare
        Views for the section to place: the choice, a sentence on it, and its controls.
    """

    def __init__(
        self, session: Session, section: str, table: Mapping[str, Any], description: str
    ) -> None:
        self._session, self._section, self._table = session, section, table
        self._lent: str | None = None  # the prior that came with the method, if one did
        self._forms: dict[str, tuple[Form, pn.Column, pn.Column]] = {}
        self.select = choice(section.capitalize(), table, description, stylesheets=_WRAPPED)
        self._choice = Control(self.select, self._choose)
        self.summary = Text("", "note")
        self.common, self.rare = stack(), stack()
        session.param.watch(self._follow, "settings")
        session.draw(self._show_learned, every=0.8)
        self._follow()

    @property
    def chosen(self) -> Any:
        return getattr(self._session.settings, self._section)

    def _follow(self, *_: object) -> None:
        key = AUTO if self.chosen is None else self.chosen.key
        if self._session.settings.prior.key != self._lent:
            self._lent = None
        titles = {AUTO: "Chosen from the data"} if self._section == "model" else {}
        titles |= {name: entry.title for name, entry in self._table.items()}
        reasons = {name: self._obstacle(self._changes(name)) for name in titles if name != key}
        options = {
            f"{title}: {reasons[name]}" if reasons.get(name) else title: name
            for name, title in titles.items()
        }
        disabled = [name for name, reason in reasons.items() if reason]
        with pn.io.hold():
            self._choice.put(self.select, options=options, value=key, disabled_options=disabled)
            if self.chosen is not None:
                self.summary.text = self.chosen.summary
                if key not in self._forms:
                    self._add_form(key)
                self._forms[key][0].show(self.chosen, *self._in_force())
            for name, (_form, common, rare) in self._forms.items():
                common.visible = rare.visible = name == key

    def _add_form(self, key: str) -> None:
        def edit(name: str, value: Any) -> None:
            self._session.change({f"{self._section}.{name}": value})

        form = Form(self.chosen.declared(), edit)
        common, rare = stack(*form.common, gap=3), stack(*form.rare, gap=6)
        self._forms[key] = form, common, rare
        self.common.append(common)
        self.rare.append(rare)

    def _choose(self, key: str) -> None:
        changes, before = self._changes(key), self._session.settings
        if self._session.change(changes) and self._section == "method":
            prior = self._session.settings.prior
            if prior.key != before.prior.key:
                self._lent = prior.key
                self._session.tell(f"The prior is now {prior.title}, this method's usual one.")

    def _changes(self, key: str) -> dict[str, str]:
        """A method brings its usual prior, unless the user's own choice of prior suits it."""
        changes = {self._section: key}
        if self._section == "method":
            usual = changes | {"prior": self._table[key].default_prior}
            if self._obstacle(changes) or self._session.settings.prior.key == self._lent:
                return usual
        return changes

    def _obstacle(self, changes: Mapping[str, str]) -> str | None:
        settings = self._session.settings
        options = settings.options() | dict(changes)
        # The models that data can choose all work with the same priors and methods.
        model = "ic" if options["model"] == AUTO else options["model"]
        return obstacle(model, options["prior"], options["method"], settings.all_terms)

    def _in_force(self) -> tuple[dict[str, float], set[str]]:
        """The values that the fit used, and the names of those that it learned."""
        posterior, prefix = self._session.posterior, f"{self._section}."
        if posterior is None:
            return {}, set()
        values = {
            k.removeprefix(prefix): v for k, v in posterior.values.items() if k.startswith(prefix)
        }
        learned = posterior.learned if posterior.history or posterior.progress.done else ()
        return values, {name for name in values if prefix + name in learned}

    def _show_learned(self, _scene: Scene) -> None:
        if self.chosen is not None:
            self._forms[self.chosen.key][0].show(self.chosen, *self._in_force())
