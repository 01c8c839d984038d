"""The Python lines that repeat a fit. Users' text enters them only as literals."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from explorer.data import Dataset
    from explorer.study import Study

_WIDTH, _MOST_PAIRS = 72, 200
_READ = "data = explorer.read_cascades"


def file_stem(dataset: Dataset) -> str:
    """A name for a data set's files that is safe on every system, and in a shell."""
    is_file = dataset.origin is not None and dataset.origin.kind == "file"
    title = PurePath(dataset.title).name.partition(".")[0] if is_file else dataset.title.lower()
    return re.sub(r"\W+", "-", title).strip("-")[:60] or "cascades"


class _Code(str):
    """Python, as opposed to text that is to become a literal."""


def python_lines(study: Study) -> str:
    """A script that ends with the study's result in `result`, and its edge table in `edges`."""
    imports, lines = ["import explorer"], _data_lines(study.dataset)
    cascades = "data" if lines[0].startswith(_READ) else "data.cascades"
    settings, knowledge = study.settings, study.settings.knowledge
    options = settings.options() | {"structure": list(settings.terms)}
    listed = {name: list(rows) for name, rows in vars(knowledge).items() if rows}
    if sum(map(len, listed.values())) > _MOST_PAIRS:
        lines.append(
            "# What is known of single edges is long, so it is taken from the saved study."
        )
        options["knowledge"] = _Code(f"{_saved(study.dataset)}.settings.knowledge")
    elif knowledge.strengths or (knowledge and study.seen is not None):
        imports.append("from explorer.priors.knowledge import Knowledge")
        lines.append(_call("knowledge = Knowledge.from_plain", [_literal(listed)], {}))
        options["knowledge"] = _Code("knowledge")
    else:
        options |= listed
    if study.seen is None:
        inner = {n: value for n, value in options.items() if "." in n or n == "knowledge"}
        outer = {n: value for n, value in options.items() if n not in inner} | {"options": inner}
        given = {name: value for name, value in outer.items() if value or name == "seed"}
        lines.append(_call("result = explorer.fit", ["data"], given))
    else:
        imports.insert(1, "from explorer.inference import Run, Settings")
        lines.append(_call("settings = Settings.from_options", [_literal(options)], {}))
        lines.append(f"result = Run({cascades}, settings, seen={study.seen}).finish()")
    if study.posterior is not None and not study.posterior.progress.done:
        lines.insert(0, "# The run had not ended; these lines take it to its end.")
    return "\n".join([*imports, "", *lines, "edges = result.edges()", ""])


def _saved(dataset: Dataset) -> str:
    return f"explorer.open_study({_literal(file_stem(dataset) + '.study')})"


def _data_lines(dataset: Dataset) -> list[str]:
    kind, name, arguments = dataset.origin or ("", "", {})
    if kind == "simulation":
        keys = ("model", "seed", "weights", "options")
        given = {key: arguments[key] for key in keys if arguments.get(key) not in (None, {})}
        positional = [_literal(name), _literal(arguments.get("count"))]
        return [_call("data = explorer.simulate", positional, given)]
    if kind in ("demo", "file"):
        source = _literal(f"demo:{name}" if kind == "demo" else name)
        return [_call(_READ, [source], arguments)]
    return [
        "# These cascades came from no file or recipe, so they are taken from the saved study.",
        f"data = {_saved(dataset)}.dataset",
    ]


def _call(head: str, positional: list[str], keywords: Mapping[str, Any]) -> str:
    parts = positional + [
        f"{name}={_literal(value)}" if name.isidentifier() else f"**{_literal({name: value})}"
        for name, value in keywords.items()
    ]
    if len(line := f"{head}({', '.join(parts)})") <= _WIDTH:
        return line
    return "\n".join([f"{head}(", *(f"    {part}," for part in parts), ")"])


def _literal(value: Any) -> str:
    if isinstance(value, _Code):
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else ascii(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple) and len(value) > 1:
        return "(" + ", ".join(map(_literal, value)) + ")"
    if isinstance(value, list | tuple | np.ndarray):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)
