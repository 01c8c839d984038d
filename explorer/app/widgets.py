"""Controls derived from `param` declarations, so that a new setting needs no code here."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Mapping
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from explorer.app.style import folded, row, stack
from explorer.app.text import number

FIELD = {"size": "small", "sizing_mode": "stretch_width", "margin": (4, 0, 0, 0)}
_AUTO_HELP = " Moving the slider fixes it; “auto” leaves it to the data again."
_NOTCHES = 200
_LONGEST = 10_000  # a linear range longer than this is typed
_WIDE = 50  # a positive range whose ends differ by this factor gets a logarithmic slider


class Control:
    """A widget that tells `changed` of the user's edits, and not of what `show` puts in it."""

    def __init__(self, widget: Any, changed: Callable[[Any], object]) -> None:
        self.widget = self.view = widget
        self._changed = changed
        self._showing = False
        # Panel waits 50 ms before it passes on an edit; the frame loop does its own pacing.
        widget._priority_changes = ["value"]
        widget.param.watch(self._edited, "value")

    def show(self, value: Any, found: float | None = None, learned: bool = False) -> None:
        """Display a value; `found` is what stands in for None, and may have been `learned`."""
        self.put(self.widget, value=value)

    def put(self, widget: Any, **params: Any) -> None:
        """Update a widget without it counting as an edit."""
        params = {key: value for key, value in params.items() if getattr(widget, key) != value}
        if not params:
            return
        self._showing = True
        try:
            widget.param.update(**params)
        finally:
            self._showing = False

    def _edited(self, event: Any) -> None:
        if not self._showing:
            self._changed(event.new)


class NumberSlider(Control):
    """A slider, logarithmic over a wide range; if None is allowed, with a box for "auto"."""

    def __init__(self, declared: Any, changed: Callable[[Any], object]) -> None:
        self._name, self._whole = declared.label, isinstance(declared, param.Integer)
        self._low, self._high = declared.get_soft_bounds()
        wide = self._low > 0 and self._high / self._low >= _WIDE
        self._log = wide and declared.step in (None, 1 if self._whole else None)
        notches = _NOTCHES
        if not self._log and (declared.step or self._whole):
            notches = max(1, round((self._high - self._low) / (declared.step or 1)))
        self._notches = notches
        slider = pmui.IntSlider(
            start=0,
            end=notches,
            value=notches // 2,
            label=self._name,
            show_value=False,
            description=help_text(declared) + (_AUTO_HELP if declared.allow_None else ""),
            sx={"&.MuiSlider-root": {"padding": "8px 0"}},
            **{**FIELD, "margin": 0},
        )
        super().__init__(slider, self._moved)
        self._report = changed
        self._value = self._at(notches // 2)
        self._learn = None
        if declared.allow_None:
            self._learn = pmui.Checkbox(
                label="auto",
                size="small",
                margin=0,
                sx={"marginRight": 0, "& .MuiCheckbox-root": {"padding": "3px"}},
            )
            self._learn.param.watch(self._switched, "value")
            self.view = row(slider, self._learn, gap=14)

    def show(self, value: Any, found: float | None = None, learned: bool = False) -> None:
        if self._learn is not None:
            self.put(self._learn, value=value is None)
        shown = found if value is None else value
        if shown is None:
            self.put(self.widget, label=f"{self._name}: from the data")
            return
        # A value that the slider itself sent must not come back and tug at it in mid-drag.
        if shown != self._value:
            self._value = shown
            self.put(self.widget, value=self._notch(shown))
        self._caption(", learned" if value is None and learned else "")

    def _caption(self, remark: str = "") -> None:
        words = number(self._value) + remark
        self.put(self.widget, label=f"{self._name}: {words}", value_label=words)

    def _at(self, notch: int) -> float:
        share = notch / self._notches
        low, high = self._low, self._high
        value = low * (high / low) ** share if self._log else low + share * (high - low)
        value = min(max(float(f"{value:.{2 if self._log else 4}g}"), low), high)
        return round(value) if self._whole else value

    def _notch(self, value: float) -> int:
        scale = math.log if self._log else float
        low, high = scale(self._low), scale(self._high)
        inside = min(max(value, self._low), self._high)
        return round(self._notches * (scale(inside) - low) / (high - low))

    def _moved(self, notch: int) -> None:
        self._value = self._at(notch)
        self._caption()
        self._report(self._value)

    def _switched(self, event: Any) -> None:
        if not self._showing:
            self._report(None if event.new else self._value)


class NumberField(Control):
    """A typed number, for a range that no slider spans. Blank means None."""

    def __init__(self, declared: Any, changed: Callable[[Any], object]) -> None:
        field = pmui.TextInput(label=declared.label, description=help_text(declared), **FIELD)
        super().__init__(field, changed)

    def show(self, value: Any, found: float | None = None, learned: bool = False) -> None:
        hint = "blank: from the data" + ("" if found is None else f" ({number(found)})")
        text = "" if value is None else f"{value:.15g}"
        self.put(self.widget, value=text, helper_text=hint if value is None else "")


def help_text(declared: Any) -> str:
    return " ".join((declared.doc or "").split())


def control(declared: Any, changed: Callable[[Any], object], typed: bool = False) -> Control | None:
    """The control for a parameter, or None if it is of a kind that needs a view of its own.

    A typed number reaches `changed` as text, for `Options.of` to check.
    """
    common = {"label": declared.label, "description": help_text(declared)}
    if isinstance(declared, param.Boolean):
        return Control(pmui.Switch(**common, size="small", margin=(2, 0)), changed)
    if isinstance(declared, param.Selector):
        options = {"auto" if key is None else str(key): key for key in declared.objects}
        return Control(pmui.Select(options=options, **common, **FIELD), changed)
    if isinstance(declared, param.Number):
        low, high = declared.get_soft_bounds()
        spanned = not typed and None not in (low, high) and (low > 0 or high - low <= _LONGEST)
        return (NumberSlider if spanned else NumberField)(declared, changed)
    return None


class Form:
    """Controls for declared parameters. `changed(name, value)` hears of each edit.

    With `typed`, numbers get text fields even where a slider would do.

    Attributes
    ----------
    common, rare
        The controls' views; negative precedence makes a parameter rare.
    """

    def __init__(
        self,
        declared: Mapping[str, Any],
        changed: Callable[[str, Any], object],
        typed: bool = False,
    ) -> None:
        made = {name: control(p, partial(changed, name), typed) for name, p in declared.items()}
        self.controls = {name: made_one for name, made_one in made.items() if made_one is not None}
        self.common: list[Any] = []
        self.rare: list[Any] = []
        for name, made_one in self.controls.items():
            is_rare = (declared[name].precedence or 0) < 0
            (self.rare if is_rare else self.common).append(made_one.view)

    def show(
        self, values: Any, found: Mapping[str, float] | None = None, learned: Container[str] = ()
    ) -> None:
        """Display the attributes of `values`, and for those that are None, what was found."""
        for name, made in self.controls.items():
            made.show(getattr(values, name), (found or {}).get(name), name in learned)

    def view(self) -> pn.Column:
        """All the controls, with the rare ones folded away."""
        return stack(*self.common, *([folded("More", *self.rare)] if self.rare else []), gap=6)


def choice(label: str, table: Mapping[str, Any], description: str, **params: Any) -> pmui.Select:
    """A select over one of the product's tables, whose entries have a `title`."""
    options = {entry.title: key for key, entry in table.items()}
    return pmui.Select(label=label, options=options, description=description, **FIELD | params)
