"""How a file is read. Widgets, `--set data.NAME=VALUE` and keyword arguments derive from this."""

from collections.abc import Iterable
from typing import Any

import param

from explorer.errors import InputError


class Ambiguous(InputError):
    """A file that can be read in several ways. Setting `option` to one of `choices` settles it."""

    def __init__(self, option: str, question: str, choices: Iterable[str]) -> None:
        self.option, self.question, self.choices = option, question, tuple(choices)
        listed = ", ".join(self.choices[:12]) + (", …" if len(self.choices) > 12 else "")
        super().__init__(f"{question} Set the option data.{option} to one of: {listed}.")

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Ambiguous, (self.option, self.question, self.choices)


class ReadOptions(param.Parameterized):
    """Choices about a cascade file. Blank and `auto` leave the choice to the reader."""

    format = param.Selector(
        objects=["auto", "long", "wide", "netinf", "lines", "forest", "casflow"],
        doc="The layout: an event a row (long), a grid of times (wide), or a cascade a line.",
    )
    cascade_column = param.String(doc="The column that says what spread.")
    node_column = param.String(doc="The column that says who or what it reached.")
    time_column = param.String(doc="The column that says when.")
    end_column = param.String(doc="The column that says when each cascade's observation ended.")
    orientation = param.Selector(
        objects=["auto", "node-rows", "cascade-rows"],
        doc="Whether each row of a wide table is a node or a cascade.",
    )
    date_order = param.Selector(
        objects=["auto", "day-first", "month-first", "year-first"],
        doc="Whether 01/02/2024 is 1 February (day-first) or 2 January (month-first).",
    )
    decimal = param.Selector(
        objects=["auto", "point", "comma"],
        label="Decimal mark",
        doc="Whether 1,234 is over a thousand (point) or just over one (comma).",
    )
    never = param.String(
        label="Codes for never",
        doc="Times that mean 'never reached', such as -1, 9999; NA and blank always do.",
    )
    spelling = param.Selector(
        objects=["auto", "merge", "keep"],
        doc="Whether names such as Ohio and OHIO are one (merge) or two (keep).",
    )
    sheet = param.String(doc="The sheet of a workbook, or the data frame in an R file.")
    encoding = param.String(doc="The text encoding, such as cp1251, if names look garbled.")
    where = param.String(
        doc="Keep only the cascades with a value in a column: topic=Health, or topic=Health|Labor."
    )
    until = param.String(doc="The time or date at which observation ends; later events are cut.")
    # These two name files, so a page must fill them from uploads and never from typed text.
    node_table = param.Parameter(
        precedence=-1, doc="A table of nodes: labels, groups, coordinates, and nodes never reached."
    )
    cascade_table = param.Parameter(
        precedence=-1, doc="A table with a row for each cascade, whose columns `where` can use."
    )

    @classmethod
    def of(cls, given: dict[str, Any]) -> "ReadOptions":
        """The options from keyword arguments; numbers, dates and lists stand for their text."""
        options = cls()
        known = [name for name in cls.param if name != "name"]
        for name, value in given.items():
            if name not in known:
                raise InputError(f"There is no option data.{name}. There are: {', '.join(known)}.")
            if value is None:
                continue
            declared = cls.param[name]
            if isinstance(declared, param.String):
                several = isinstance(value, list | tuple | set)
                value = ", ".join(map(str, value)) if several else str(value).strip()
            elif isinstance(declared, param.Selector) and value not in declared.objects:
                choices = ", ".join(declared.objects)
                raise InputError(f"data.{name} cannot be {value!r}. It is one of: {choices}.")
            setattr(options, name, value)
        return options
