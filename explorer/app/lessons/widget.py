"""What a lesson's step can put on the stage.

A widget is a set of declared settings, which a lesson's file chooses and the student changes.
Everything on screen follows from those settings, through the methods marked `plot` and `figure`.
Those run in a thread. What answers the student returns the settings to change, and must be quick.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeVar

from explorer.options import Options
from explorer.plots.chart import Chart, Picture
from explorer.plots.theme import Theme

Changes = dict[str, Any]
Size = tuple[float, float]
Point = tuple[float, float]
Method = TypeVar("Method", bound=Callable[..., Any])

BAYES_KEY = ("prior", "muted"), ("likelihood", "warm"), ("posterior", "accent")


class Drawn(NamedTuple):
    """One plot's contents.

    Attributes
    ----------
    key
        What the colours mean, as (words, name of a colour in `Theme`).
    describe
        Sets whatever else the chart needs, such as names and limits.
    """

    title: str
    picture: Picture
    key: tuple[tuple[str, str], ...] = ()
    describe: Callable[[Any], object] = lambda chart: None


class Part(NamedTuple):
    kind: str
    label: str = ""
    chart: Callable[[Theme], Chart] = Chart
    share: float = 1.0


def _marking(part: Part) -> Callable[[Method], Method]:
    def mark(method: Method) -> Method:
        method.part = part  # type: ignore[attr-defined]
        return method

    return mark


def plot(chart: Callable[[Theme], Chart], share: float = 1.0) -> Callable[[Method], Method]:
    """Marks a method `(size) -> Drawn`; `share` is its claim on the stage, beside other plots."""
    return _marking(Part("plot", chart=chart, share=share))


def figure(label: str) -> Callable[[Method], Method]:
    """Marks a method that returns a number or a few words, as text."""
    return _marking(Part("figure", label))


def button(label: str) -> Callable[[Method], Method]:
    """Marks a method that returns the `Changes` of a press."""
    return _marking(Part("button", label))


class Widget(Options):
    """A setting with a negative precedence is for lesson files only, and has no control."""

    section = "widget"
    pace: ClassVar[float] = 0.0  # seconds between the steps of Play; zero if there is no Play
    stacked: ClassVar[bool] = False  # its plots go above one another

    @classmethod
    def parts(cls, kind: str) -> dict[str, Part]:
        """Its plots, figures or buttons, by name."""
        marked = {name: getattr(member, "part", None) for name, member in vars(cls).items()}
        return {name: part for name, part in marked.items() if part and part.kind == kind}

    @classmethod
    def controls(cls) -> list[str]:
        """What a step can hand to the student."""
        settings = [name for name, p in cls.declared().items() if (p.precedence or 0) >= 0]
        return [*["play"] * bool(cls.pace), *cls.parts("button"), *settings]

    def played(self) -> Changes:
        """One step of Play; nothing at the end."""
        return {}

    def clicked(self, plot: str, chart: Any, at: Point) -> Changes:
        return {}

    def dragged(self, plot: str, start: Point, at: Point) -> Changes:
        """Asked of the widget as it was when the drag began."""
        return {}

    def counted_up(self, name: str, growth: float = 0.0) -> Changes:
        """A step of Play that raises a count by one, or by a share of itself, up to its bound."""
        count, most = getattr(self, name), self.declared()[name].bounds[1]
        return {name: min(count + 1 + int(growth * count), most)} if count < most else {}


def signed(value: float, digits: int = 1) -> str:
    """With a true minus sign, and none on a value that rounds to zero."""
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")
