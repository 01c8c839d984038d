"""The screen as the values of a link, and back. No value ever names a file on the server."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import param

from explorer.app import registry
from explorer.data import Dataset, load_demo
from explorer.errors import InputError
from explorer.inference import Settings
from explorer.models.scenario import simulate_dataset
from explorer.options import Options
from explorer.plots.arrangement import ORDERS
from explorer.plots.cutoff import Cutoff

if TYPE_CHECKING:
    from explorer.app.session import Session

Values = dict[str, str]

_CHOICES = ("model", "prior", "structure", "method", "seed")
_SIMULATE = "simulate."
_LONGEST = 2_000  # characters in one value


class View(Options):
    """How a result is shown."""

    section = "link"
    key = "shown"

    tab = param.Selector(objects=list(registry.TABS))
    order = param.Selector(objects=list(ORDERS))
    cutoff = param.Number(Cutoff().level, bounds=(0.01, 0.99))
    fdr = param.Number(None, bounds=(0.01, 0.5))
    node = param.Integer(None, bounds=(0, 10**9))
    edge = param.List(None, bounds=(2, 2))

    @classmethod
    def on_screen(cls, session: Session) -> Values:
        rule, level = session.cutoff
        shown = {"order": session.order_by, "node": session.node, "edge": session.edge}
        shown["fdr" if rule == "fdr" else "cutoff"] = round(level, 6)
        if session.tab != "Lessons":  # a lesson has keys of its own
            shown["tab"] = session.tab
        usual = {name: declared.default for name, declared in cls.declared().items()}
        return {name: _text(value) for name, value in shown.items() if value != usual[name]}

    @classmethod
    def among(cls, values: Mapping[str, str]) -> View:
        return cls.of({name: values[name] for name in cls.declared() if name in values})

    def show(self, session: Session) -> None:
        """Set the screen, once its data are there."""
        cutoff = Cutoff("fdr", self.fdr) if self.fdr else Cutoff("probability", self.cutoff)
        session.param.update(cutoff=cutoff, order_by=self.order)
        if "tab" in self.chosen():
            session.tab = self.tab
        chosen = [self.node] if self.edge is None else [int(end) for end in self.edge]
        nodes = range(len(session.dataset.cascades.nodes))
        if None not in chosen and all(k in nodes for k in chosen) and len({*chosen}) == len(chosen):
            session.select(chosen[0] if self.edge is None else (chosen[0], chosen[1]))


class _Recipe(Options):
    section = "simulate"
    key = "linked"

    count = param.Integer(300, bounds=(1, 10**9))
    model = param.String("ic")
    seed = param.String("0")
    weights = param.List(None, bounds=(2, 2))


def data_values(dataset: Dataset) -> Values | None:
    """The values that name a demo or a simulation; None for any other data."""
    kind, name, arguments = dataset.origin or ("", "", {})
    if kind == "demo" and not arguments:
        return {"demo": name}
    if kind != "simulation":
        return None
    recipe = dict(arguments)
    options = recipe.pop("options", None)
    recipe |= options if isinstance(options, dict) else {}
    given = {_SIMULATE + key: _text(value) for key, value in recipe.items() if value is not None}
    return {"simulate": name} | given


def settings_values(settings: Settings, seen: int | None) -> Values | None:
    """None if the settings hold knowledge of single edges, which is too long for a link."""
    if settings.knowledge:
        return None
    options = settings.options() | ({} if seen is None else {"seen": seen})
    values = {name: "auto" if value is None else _text(value) for name, value in options.items()}
    return {name: text for name, text in values.items() if text}


def read_query(arguments: Mapping[str, list[bytes]]) -> Values:
    """A request's own values. Others', such as a newsletter's `utm_source`, are left out."""
    known = (*_CHOICES, *View.declared(), "demo", "simulate", "seen")
    return {
        name[:100]: given[-1][: _LONGEST + 1].decode(errors="replace")
        for name, given in arguments.items()
        if name in known or "." in name
    }


def linked_settings(values: Values) -> Settings | None:
    if any(len(text) > _LONGEST for text in values.values()):
        raise InputError(f"A value is longer than {_LONGEST:,} characters.")
    options = {
        name: text
        for name, text in values.items()
        if name in _CHOICES or ("." in name and not name.startswith(_SIMULATE))
    }
    return Settings.from_options(options) if options else None


def linked_seen(values: Values) -> int | None:
    text = values.get("seen")
    if text is not None and not (text.isdecimal() and len(text) < 10):
        raise InputError(f"seen must be a number of cascades, not {text!r}.")
    return None if text is None else int(text)


def linked_data(values: Values) -> Dataset | None:
    if "demo" in values:
        return load_demo(values["demo"])
    if "simulate" not in values:
        return None
    given = {n.removeprefix(_SIMULATE): v for n, v in values.items() if n.startswith(_SIMULATE)}
    recipe = _Recipe.of({name: text for name, text in given.items() if "." not in name})
    options = {name: text for name, text in given.items() if "." in name}
    weights = recipe.weights and tuple(recipe.weights)
    return simulate_dataset(
        values["simulate"], recipe.count, recipe.model, recipe.seed, weights, options
    )


def _text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
