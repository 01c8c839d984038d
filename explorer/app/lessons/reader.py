"""The parts of the Lessons tab that are text: the contents, a step's page and a plot's caption."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from typing import Any

import param
from panel.custom import JSComponent
from panel.io.resources import BUNDLE_DIR

from explorer.app.lessons.course import Lesson
from explorer.files import ASSETS, app_asset


def _katex(name: str) -> str:
    return next(BUNDLE_DIR.glob(f"katex/*/dist/{name}")).read_text(encoding="utf-8")


@cache
def _typesetter() -> dict[str, Any]:
    """KaTeX travels with the page, so that it needs no address."""
    fonts = (ASSETS / "katex").glob("*.woff2")
    return {
        "script": _katex("katex.min.js"),
        "fonts": {font.stem: b64encode(font.read_bytes()).decode() for font in fonts},
    }


class _Navigating(JSComponent):
    """Calls `go(lesson, step)`, with indices, when the reader asks for another place."""

    _stylesheets = [app_asset("lessons.css")]  # noqa: RUF012

    def __init__(self, go: Callable[[int, int], None], **params: Any) -> None:
        super().__init__(margin=0, **params)
        self._go = go

    def _handle_msg(self, data: Any) -> None:
        self._go(*map(int, data))


class Contents(_Navigating):
    """A link to each lesson."""

    lessons = param.List(doc="The name, the title and the soundness of each.")
    current = param.Integer()

    _esm = app_asset("contents.js")


class Reader(_Navigating):
    """One step's text and formulas, its question and, once that is answered, its answer."""

    page = param.Dict(default={})
    in_front = param.Boolean(default=True, doc="Only then does the address name the step.")
    typesetter = param.Dict()

    _esm = app_asset("reader.js")
    _stylesheets = [_katex("katex.min.css"), app_asset("lessons.css")]  # noqa: RUF012

    def __init__(self, go: Callable[[int, int], None], **params: Any) -> None:
        super().__init__(go, typesetter=_typesetter(), **params)

    def open(
        self, lesson: Lesson, place: tuple[int, int], around: list[tuple[int, int] | None]
    ) -> None:
        """Show the step at `place`; `around` are the places before and after it."""
        page = {"lesson": lesson.name, "place": place, "around": around, "fault": lesson.fault}
        page["steps"] = [step.title for step in lesson.steps]
        if lesson.steps:
            step = lesson.steps[place[1]]
            parts = ("title", "text", "question", "choices", "right", "answer")
            page |= {part: getattr(step, part) for part in parts}
        self.page = page


class Caption(JSComponent):
    """A plot's title and its key, as plain text."""

    title = param.String()
    key = param.List(doc="Pairs of words and a colour.")

    _esm = app_asset("caption.js")
    _stylesheets = [app_asset("lessons.css")]  # noqa: RUF012
