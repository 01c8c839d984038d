"""Every choice and setting, written out from their declarations."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from explorer.data import DEMOS, NETWORKS, ReadOptions
from explorer.inference import METHODS
from explorer.models import MODELS
from explorer.models.scenario import Shape
from explorer.priors import PRIORS
from explorer.priors.structure import TERMS, Structure

_INDENT = 26


def reference() -> str:
    return "\n".join(_lines()).lstrip()


def _lines() -> Iterator[str]:
    tables: dict[str, Mapping[str, Any]] = {"model": MODELS, "prior": PRIORS, "method": METHODS}
    for section, table in tables.items():
        yield f"\n--{section}"
        for key, entry in table.items():
            yield _row(key, entry.summary)
            yield from _settings(section, entry)
    yield "\n--structure"
    yield from (_row(key, term.summary) for key, term in TERMS.items())
    yield from _settings("structure", Structure)
    yield "\nDATA"
    yield from (_row(f"demo:{key}", demo.description) for key, demo in DEMOS.items())
    yield from _settings("data", ReadOptions)
    yield "\nNETWORK, for simulate"
    yield from (_row(key, kind.help) for key, kind in NETWORKS.items())
    yield from _settings("network", Shape)


def _settings(section: str, declared: Any) -> Iterator[str]:
    for name, setting in declared.param.objects(False).items():
        if name != "name":
            choices = ", ".join(getattr(setting, "objects", ()))
            default = "" if setting.default in (None, "") else f" Default: {setting.default}."
            yield _row(
                f"  {section}.{name}", setting.doc + (choices and f" One of {choices}.") + default
            )


def _row(name: str, text: str) -> str:
    first = f"  {name} ".ljust(_INDENT)
    return textwrap.fill(text, 100, initial_indent=first, subsequent_indent=" " * _INDENT)
