"""Read lessons from Markdown files; docs/teaching.md describes the format."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from explorer.app.lessons.widget import Widget
from explorer.app.lessons.widgets import WIDGETS
from explorer.errors import InputError
from explorer.files import ASSETS
from explorer.options import look_up

FOLDER_VARIABLE = "CASCADE_EXPLORER_LESSONS"

_SECTIONS = ("predict", "try", "answer")
_CHOICE = re.compile(r"\[([ xX]?)\]\s+(.+)", re.DOTALL)
# A lesson may come from a stranger: its HTML stays text, and it fetches no picture.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True)


class Step(NamedTuple):
    """`text`, `question`, `choices` and `answer` are HTML; `right` is an index into `choices`."""

    title: str
    text: str
    question: str
    choices: tuple[str, ...]
    right: int
    task: str
    answer: str
    widget: Widget
    plots: tuple[str, ...]
    controls: tuple[str, ...]
    figures: tuple[str, ...]


class Lesson(NamedTuple):
    """`name` is what links call it. One that could not be read has a `fault` and no steps."""

    name: str
    title: str
    steps: tuple[Step, ...] = ()
    fault: str = ""


def read_course() -> list[Lesson]:
    """The lessons that ship, then a teacher's own. One of the same name takes the other's place."""
    lessons = list(_read_folder(ASSETS / "lessons"))
    if own := os.environ.get(FOLDER_VARIABLE):
        fault = f"There is no lesson file (.md) in the folder of --lessons or {FOLDER_VARIABLE}."
        lessons += list(_read_folder(Path(own).expanduser())) or [
            Lesson("own", "Your lessons", fault=fault)
        ]
    return list({lesson.name: lesson for lesson in lessons}.values())


def _read_folder(folder: Path) -> Iterator[Lesson]:
    files = [(re.findall(r"^(?:(\d+)[-_ .]+)?(.+)", f.stem)[0], f) for f in folder.glob("[!.]*.md")]
    for (_, name), file in sorted(files, key=lambda entry: (int(entry[0][0] or 10**9), entry[1])):
        try:
            yield parse_lesson(name, file.read_text(encoding="utf-8-sig"))
        except InputError as error:
            yield Lesson(name, name, fault=f"{file.name}, {error}")
        except UnicodeDecodeError:
            yield Lesson(name, name, fault=f"{file.name} is not UTF-8 text. Save it as UTF-8.")
        except OSError as error:
            yield Lesson(name, name, fault=f"{file.name} cannot be read: {error.strerror}.")


def parse_lesson(name: str, text: str) -> Lesson:
    """Raises `InputError`, with a message that starts with the line at fault."""
    front, *steps = _split(_MARKDOWN.parse(text), "h2")
    if not front or front[0].tag != "h1":
        raise InputError("line 1: a lesson starts with its title, as in “# My lesson”.")
    if front[3:]:
        raise _fault(front[3], "all text belongs to a step, which starts as in “## My step”.")
    if not steps:
        raise _fault(front[0], "the lesson has no step. One starts as in “## My step”.")
    return Lesson(name, _plain(front), tuple(map(_step, steps)))


def _step(tokens: list[Token]) -> Step:
    blocks = [t for t in tokens if t.type == "fence" and t.info.split()[:1] == ["widget"]]
    if len(blocks) != 1:
        raise _fault(tokens[0], "a step needs exactly one block that starts with ```widget NAME.")
    text, *rest = _split([token for token in tokens[3:] if token is not blocks[0]], "h3")
    sections: dict[str, list[Token]] = {}
    for section in rest:
        heading = section[1].content.lower().rstrip(":")
        if heading not in _SECTIONS or heading in sections:
            raise _fault(section[0], "a step's parts are Predict, Try and Answer, once each.")
        sections[heading] = section
    for heading in _SECTIONS:
        if not sections.get(heading, [])[3:]:
            raise _fault(tokens[0], f"this step has no text under “### {heading.title()}”.")
    question, choices, right = _question(sections["predict"])
    return Step(
        _plain(tokens[:3]),
        _html(text),
        question,
        choices,
        right,
        _plain(sections["try"][3:]),
        _html(sections["answer"][3:]),
        *_stage(blocks[0]),
    )


def _question(section: list[Token]) -> tuple[str, tuple[str, ...], int]:
    first = next((k for k, t in enumerate(section) if t.type == "bullet_list_open"), len(section))
    choices = [_CHOICE.fullmatch(t.content) for t in section[first:] if t.type == "inline"]
    marked = [bool(choice[1].strip()) for choice in choices if choice]
    if len(choices) < 2 or len(marked) < len(choices) or sum(marked) != 1:
        raise _fault(
            section[0],
            "the question must end with two or more choices: “- [x] …” for the right one, "
            "and “- [ ] …” for each of the others.",
        )
    words = tuple(_MARKDOWN.renderInline(choice[2]) for choice in choices if choice)
    return _html(section[3:first]), words, marked.index(True)


def _stage(block: Token) -> tuple[Widget, tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    values: dict[str, str] = {}
    for offset, line in enumerate(block.content.splitlines(), start=1):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if line.strip() and (not colon or name in values):
            raise _fault(block, "write each setting once, as “name: value”.", offset)
        if colon:
            values[name] = value
    try:
        kind = look_up(WIDGETS, block.info.strip().removeprefix("widget").strip(), "widget")
        plots = _names(values.pop("show", ""), kind.parts("plot"), "plot")
        controls = _names(values.pop("controls", ""), kind.controls(), "control")
        figures = _names(values.pop("figures", ""), kind.parts("figure"), "figure")
        return kind.of(values), plots or tuple(kind.parts("plot"))[:1], controls, figures
    except InputError as error:
        raise _fault(block, str(error)) from None


def _names(listed: str, offered: Collection[str], what: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(listed.replace(",", " ").split()))
    for name in names:
        look_up(dict.fromkeys(offered), name, what)
    return names


def _split(tokens: list[Token], tag: str) -> list[list[Token]]:
    """What comes before the first heading of this rank, and then each heading with its text."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.type == "heading_open" and token.tag == tag and token.level == 0:
            parts.append([])
        parts[-1].append(token)
    return parts


def _html(tokens: list[Token]) -> str:
    return _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})


def _plain(tokens: list[Token]) -> str:
    pieces = (child for token in tokens for child in token.children or [Token("softbreak", "", 0)])
    return " ".join("".join(" " if "break" in p.type else p.content for p in pieces).split())


def _fault(token: Token, what: str, offset: int = 0) -> InputError:
    return InputError(f"line {(token.map or [0])[0] + 1 + offset}: {what}")
