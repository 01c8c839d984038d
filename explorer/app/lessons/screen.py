"""The Lessons tab: the contents, a step's text, and the stage that its widget plays on."""

from __future__ import annotations

import panel as pn

from explorer.app.lessons.course import read_course
from explorer.app.lessons.presenting import TAB, Keys, asked_for
from explorer.app.lessons.reader import Contents, Reader
from explorer.app.lessons.stage import Stage
from explorer.app.session import Session
from explorer.app.style import grid

# One length that all of the tab's text follows. It grows with the window, and for a talk.
_TEXT_SIZE = {"--lesson-text": "max(0.95rem, calc(var(--enlarged, 1) * (0.25rem + 0.93vw)))"}


class Lessons:
    """Where the reader is. Files are read for each visit, so a reload shows a teacher's edits."""

    def __init__(self, session: Session) -> None:
        self._course = course = read_course()
        self._places = [
            (k, step) for k, lesson in enumerate(course) for step in range(len(lesson.steps) or 1)
        ]
        self._at = 0
        listed = [(lesson.name, lesson.title, not lesson.fault) for lesson in course]
        self._contents = Contents(self.go, lessons=listed, sizing_mode="stretch_width")
        shrinks = {"min-height": "0", "min-width": "0"}
        self._reader = Reader(self.go, sizing_mode="stretch_both", styles=shrinks)
        self._stage = Stage(session)
        self.view = grid(
            self._contents,
            self._reader,
            self._stage.view,
            areas=["a a", "b c"],
            columns="calc(28 * var(--lesson-text)) minmax(0, 1fr)",
            rows="auto minmax(0, 1fr)",
        )
        self.view.styles = self.view.styles | _TEXT_SIZE
        session.keys[TAB] = Keys(self._stage.toggle, lambda: self._turn(1), lambda: self._turn(-1))
        session.param.watch(lambda tab: setattr(self._reader, "in_front", tab.new == TAB), "tab")
        linked = self._linked()
        if linked is None:
            session.tell("That link names a lesson or a step that is not here. This is the first.")
        self.go(*linked or (0, 0))

    def go(self, lesson: int, step: int) -> None:
        if (lesson, step) not in self._places:
            return
        self._at = at = self._places.index((lesson, step))
        around = [self._places[k] if 0 <= k < len(self._places) else None for k in (at - 1, at + 1)]
        chosen = self._course[lesson]
        with pn.io.hold():
            self._contents.current = lesson
            self._reader.open(chosen, (lesson, step), around)
            self._stage.open(chosen.steps[step] if chosen.steps else None)

    def _turn(self, by: int) -> None:
        if 0 <= self._at + by < len(self._places):
            self.go(*self._places[self._at + by])

    def _linked(self) -> tuple[int, int] | None:
        asked = asked_for("lesson") or self._course[0].name, asked_for("step") or "1"
        links = {(self._course[k].name, str(step + 1)): (k, step) for k, step in self._places}
        return links.get(asked)


def lessons(session: Session) -> pn.Column:
    return Lessons(session).view
