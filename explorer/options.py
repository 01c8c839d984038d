"""Settings that are declared once, with range and help, for widgets, `--set`, URLs and files."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar

import param

from explorer.errors import InputError

Entry = TypeVar("Entry")

_UNSET = {"", "auto", "learn", "learned", "none"}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Options(param.Parameterized):
    """One choice of model, prior or method, with its parameters.

    A parameter that is None is learned or chosen from the data. Negative precedence marks a
    rare one. Treat an instance as immutable, and derive another with `changed`.
    """

    section: ClassVar[str]  # the prefix of its parameters in `--set`
    key: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]

    @classmethod
    def declared(cls) -> dict[str, Any]:
        """The parameters' declarations, by name."""
        return {name: p for name, p in cls.param.objects(False).items() if name != "name"}

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Build from values or from their spelling as text, refusing what is out of range."""
        declared = cls.declared()
        for name in values.keys() - declared.keys():
            raise InputError(
                f"The {cls.key} {cls.section} has no setting {name!r}. "
                f"Its settings are: {', '.join(declared) or 'none'}."
            )
        options = cls()
        for name, value in values.items():
            try:
                setattr(options, name, _convert(declared[name], value))
            except (ValueError, TypeError, KeyError, OverflowError):
                wanted = _describe(declared[name])
                raise InputError(f"{cls.section}.{name} must be {wanted}, not {value!r}.") from None
        return options

    def chosen(self) -> dict[str, Any]:
        """The parameters that differ from their defaults."""
        values = {name: getattr(self, name) for name in self.declared()}
        return {name: v for name, v in values.items() if v != self.declared()[name].default}

    def changed(self, **values: Any) -> Self:
        return self.of(self.chosen() | values)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.chosen().items())
        return f"{type(self).__name__}({arguments})"


def look_up(table: Mapping[str, Entry], key: object, what: str) -> Entry:
    """An entry of one of the tables of models, priors, structure terms and methods."""
    if not isinstance(key, str) or key not in table:
        raise InputError(f"There is no {what} called {key!r}. Choose from: {', '.join(table)}.")
    return table[key]


def by_section(options: Mapping[str, Any], sections: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Sort options with names such as `prior.density` by what stands before the dot."""
    values: dict[str, dict[str, Any]] = {section: {} for section in sections}
    for name, value in options.items():
        section, dot, parameter = name.partition(".")
        if not dot or section not in values:
            raise InputError(
                f"There is no setting called {name!r} here. A setting's name starts with one of: "
                f"{', '.join(f'{section}.' for section in sections)}"
            )
        values[section][parameter] = value
    return values


def checked_seed(value: Any) -> int:
    text = str(value).strip()
    if not (text.isdecimal() and len(text) < 19):
        raise InputError(f"The seed must be a whole number of up to 18 digits, not {value!r}.")
    return int(text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _convert(declared: Any, value: Any) -> Any:
    if isinstance(value, str) and declared.allow_None and value.strip().lower() in _UNSET:
        return None
    if value is None:
        return None
    if isinstance(declared, param.Boolean):
        return _TRUTH[str(value).strip().lower()]
    if isinstance(declared, param.Integer):
        return int(str(value))
    if isinstance(declared, param.Number):
        return _finite(value)
    if isinstance(declared, param.List):
        return [_finite(part) for part in (value.split(",") if isinstance(value, str) else value)]
    return value


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(value)
    return number


def _describe(declared: Any) -> str:
    if isinstance(declared, param.Boolean):
        return "true or false"
    if isinstance(declared, param.Selector):
        return "one of " + ", ".join(map(str, declared.objects))
    low, high = declared.bounds or (None, None)
    if isinstance(declared, param.List):
        return f"{low} to {high} numbers separated by commas"
    kind = "a whole number" if isinstance(declared, param.Integer) else "a number"
    return kind if low is None else f"{kind} from {low:g} to {high:g}"
