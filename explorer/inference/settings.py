"""Everything that a user chooses about a fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from explorer.data.cascades import Cascades
from explorer.errors import InputError
from explorer.inference.method import Method
from explorer.inference.methods import METHODS, obstacle
from explorer.inference.problem import Problem
from explorer.models import MODELS, Model, choose_model
from explorer.options import Options, by_section, checked_seed, look_up
from explorer.priors import PRIORS, Prior
from explorer.priors.knowledge import Knowledge
from explorer.priors.structure import Structure, read_terms, term_of

AUTO = "auto"
_SECTIONS = ("model", "prior", "method")
_CHOICES = (*_SECTIONS, "structure", "seed", "knowledge")


@dataclass(frozen=True, eq=False)
class Settings:
    """Immutable. Build it with `from_options`, from the names that `--set` uses.

    `model` is None when it is to be chosen from the data; `model_values` then waits for it.
    `terms` are the structure priors that are on, and `structure` holds their strengths.
    """

    model: Model | None
    prior: Prior
    method: Method
    seed: int
    model_values: Mapping[str, Any]
    terms: tuple[str, ...]
    structure: Structure
    knowledge: Knowledge

    @classmethod
    def from_options(cls, options: Mapping[str, Any] | None = None) -> Settings:
        """From names such as `prior` and `prior.density`, with values or their text."""
        choices = {name: value for name, value in (options or {}).items() if value is not None}
        dotted = {name: value for name, value in (options or {}).items() if name not in _CHOICES}
        values = by_section(dotted, (*_SECTIONS, "structure"))
        method = look_up(METHODS, choices.get("method", "bp"), "method").of(values["method"])
        prior = look_up(PRIORS, choices.get("prior", method.default_prior), "prior")
        model = None
        if choices.get("model", AUTO) != AUTO:
            model = look_up(MODELS, choices["model"], "model").of(values["model"])
        knowledge = choices.get("knowledge", Knowledge())
        if not isinstance(knowledge, Knowledge):
            raise InputError("Knowledge of edges comes from files, and cannot be set as text.")
        return cls(
            model=model,
            prior=prior.of(values["prior"]),
            method=method,
            seed=checked_seed(choices.get("seed", 0)),
            model_values=values["model"],
            terms=read_terms(choices.get("structure")),
            structure=Structure.of(values["structure"]),
            knowledge=knowledge,
        )

    @property
    def all_terms(self) -> tuple[str, ...]:
        """The structure priors that are on, and the hint if there is one."""
        return self.terms + ("hint",) * bool(self.knowledge.hint)

    def options(self) -> dict[str, Any]:
        """The choices and every parameter that is not at its default, as `from_options` takes.

        All are plain values, and so the knowledge is left out.
        """
        options: dict[str, Any] = {"model": AUTO, "prior": None, "structure": ",".join(self.terms)}
        options |= {"method": None, "seed": self.seed}
        options |= {f"structure.{name}": value for name, value in self.structure.chosen().items()}
        parts: list[Options | None] = [self.model, self.prior, self.method]
        for section, part in zip(_SECTIONS, parts, strict=True):
            options[section] = AUTO if part is None else part.key
            values = self.model_values if part is None else part.chosen()
            options |= {f"{section}.{name}": value for name, value in values.items()}
        return options

    def changed(self, options: Mapping[str, Any]) -> Settings:
        """With some options replaced. Another model, prior or method starts at its defaults,
        and a structure prior that goes off forgets its strength."""
        current = self.options() | {"knowledge": self.knowledge}
        swapped = [f"{s}." for s in _SECTIONS if options.get(s, current[s]) != current[s]]
        kept = {
            name: value
            for name, value in current.items()
            if name == "model.end" or not name.startswith(tuple(swapped))
        }
        new = self.from_options(kept | dict(options))
        off = set(self.all_terms) - set(new.all_terms)
        freed = {name: None for name in self.structure.chosen() if term_of(name) in off}
        return replace(new, structure=new.structure.changed(**freed))

    def model_for(self, cascades: Cascades) -> tuple[Model, str]:
        """The model to use on these data and why, once it is known to suit the other choices."""
        model, reason = self.model, "it was asked for"
        if model is None:
            key, reason = choose_model(cascades)
            model = MODELS[key].of(self.model_values)
        if why := obstacle(model.key, self.prior.key, self.method.key, self.all_terms):
            raise InputError(why)
        self.structure.check(self.all_terms, len(cascades.nodes))
        return model, reason

    def structured(self, problem: Problem) -> Problem:
        """The problem under the structure priors that are on, at their starting values."""
        nodes, has_data = len(problem.nodes), len(problem.data.count) > 0
        start = self.structure.start(self.all_terms, nodes, problem.density, has_data)
        return replace(problem, structure=start)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Settings):
            return False
        return (self.options(), self.knowledge) == (other.options(), other.knowledge)
