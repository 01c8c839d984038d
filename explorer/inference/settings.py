"""Everything that a user chooses about a fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from explorer.data.cascades import Cascades
from explorer.errors import InputError
from explorer.inference.method import Method
from explorer.inference.methods import METHODS, obstacle
from explorer.models import MODELS, Model, choose_model
from explorer.options import Options, look_up
from explorer.priors import PRIORS, Prior

AUTO = "auto"
_SECTIONS = ("model", "prior", "method")


@dataclass(frozen=True, eq=False)
class Settings:
    """Immutable. Build it with `from_options`, from the names that `--set` uses.

    `model` is None when it is to be chosen from the data; `model_values` then waits for it.
    """

    model: Model | None
    prior: Prior
    method: Method
    seed: int
    model_values: Mapping[str, Any]

    @classmethod
    def from_options(cls, options: Mapping[str, Any] | None = None) -> Settings:
        """From names such as `prior` and `prior.density`, with values or their text."""
        choices = {name: value for name, value in (options or {}).items() if value is not None}
        values: dict[str, dict[str, Any]] = {section: {} for section in _SECTIONS}
        for name, value in (options or {}).items():
            section, dot, parameter = name.partition(".")
            if dot and section in values:
                values[section][parameter] = value
            elif name not in (*_SECTIONS, "seed"):
                raise InputError(
                    f"There is no setting called {name!r}. A setting's name starts with one of: "
                    f"{', '.join(f'{section}.' for section in _SECTIONS)}"
                )
        method = look_up(METHODS, choices.get("method", "bp"), "method").of(values["method"])
        prior = look_up(PRIORS, choices.get("prior", method.default_prior), "prior")
        model = None
        if choices.get("model", AUTO) != AUTO:
            model = look_up(MODELS, choices["model"], "model").of(values["model"])
        seed = _seed(choices.get("seed", 0))
        return cls(model, prior.of(values["prior"]), method, seed, values["model"])

    def options(self) -> dict[str, Any]:
        """The choices and every parameter that is not at its default, as `from_options` takes."""
        options = {"model": AUTO, "prior": None, "method": None, "seed": self.seed}
        parts: list[Options | None] = [self.model, self.prior, self.method]
        for section, part in zip(_SECTIONS, parts, strict=True):
            options[section] = AUTO if part is None else part.key
            values = self.model_values if part is None else part.chosen()
            options |= {f"{section}.{name}": value for name, value in values.items()}
        return options

    def changed(self, options: Mapping[str, Any]) -> Settings:
        """With some options replaced. Another model, prior or method starts at its defaults."""
        current = self.options()
        swapped = [f"{s}." for s in _SECTIONS if options.get(s, current[s]) != current[s]]
        kept = {
            name: value
            for name, value in current.items()
            if name == "model.end" or not name.startswith(tuple(swapped))
        }
        return self.from_options(kept | dict(options))

    def model_for(self, cascades: Cascades) -> tuple[Model, str]:
        """The model to use on these data and why, once it is known to suit the other choices."""
        model, reason = self.model, "it was asked for"
        if model is None:
            key, reason = choose_model(cascades)
            model = MODELS[key].of(self.model_values)
        if why := obstacle(model.key, self.prior.key, self.method.key):
            raise InputError(why)
        return model, reason

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self.options() == other.options()


def _seed(value: Any) -> int:
    text = str(value).strip()
    if not (text.isdecimal() and len(text) < 19):
        raise InputError(f"The seed must be a whole number of up to 18 digits, not {value!r}.")
    return int(text)
