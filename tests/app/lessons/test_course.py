import re
from pathlib import Path

import param
import pytest

from explorer.app.lessons.course import FOLDER_VARIABLE, parse_lesson, read_course
from explorer.app.lessons.widgets import WIDGETS
from explorer.errors import InputError

GUIDE = (Path(__file__).parents[3] / "docs" / "teaching.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"````markdown\n(.*?)````", GUIDE, re.DOTALL)[1]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    return tmp_path


def test_seven_lessons_ship_and_every_step_has_a_formula():
    course = read_course()
    assert [lesson.fault for lesson in course] == [""] * 7
    assert all('class="math block"' in step.text for lesson in course for step in lesson.steps)


def test_the_guides_example_is_a_lesson():
    (step,) = parse_lesson("coin", EXAMPLE).steps
    assert (step.title, step.choices, step.right) == ("Three in a row", ("0.80", "1.00"), 0)
    assert (step.plots, step.controls) == (("tally", "curves"), ("follow", "ignore"))
    assert step.task == "Press “Bo follows” once more."
    assert step.widget.changed(**step.widget.follow()).mean() == "0.80"


def test_the_guide_names_all_that_each_widget_offers():
    for key, widget in WIDGETS.items():
        *_, row = (line for line in GUIDE.splitlines() if line.startswith(f"| `{key}`"))
        names = {*widget.parts("plot"), *widget.parts("figure"), *widget.controls()}
        assert set(re.findall(r"`([\w-]+)`", row)) == {key, *names, *widget.declared()}


def test_a_teachers_lessons_follow_in_order_or_replace_ours(folder):
    for name in ("10-late", "9 early", "one-edge", "._junk"):
        (folder / f"{name}.md").write_text(EXAMPLE, encoding="utf-8")
    course = read_course()
    assert [lesson.name for lesson in course[7:]] == ["early", "late"]
    assert (course[1].name, course[1].title) == ("one-edge", "A lucky streak")


def test_a_file_from_notepad_reads_the_same(folder):
    (folder / "a.md").write_text(EXAMPLE, encoding="utf-8")
    (folder / "b.md").write_text(EXAMPLE, encoding="utf-8-sig", newline="\r\n")
    plain, windows = (lesson.steps[0]._replace(widget=None) for lesson in read_course()[7:])
    assert plain == windows


def test_a_faulty_file_spoils_only_itself(folder):
    (folder / "old.md").write_text(EXAMPLE, encoding="utf-16")
    (folder / "typo.md").write_text(EXAMPLE.replace("one-edge", "on-edge"), encoding="utf-8")
    *ours, old, typo = read_course()
    assert all(lesson.steps for lesson in ours)
    assert old.fault == "old.md is not UTF-8 text. Save it as UTF-8."
    assert typo.fault.startswith("typo.md, line 5: There is no widget called 'on-edge'. Choose")


def test_a_folder_without_lessons_is_reported(folder):
    assert FOLDER_VARIABLE in read_course()[-1].fault


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# A lucky streak", "A lucky streak", "line 1: a lesson starts with its title"),
        ("## Three in a row", "Three in a row", "line 3: all text belongs to a step"),
        ("```widget one-edge", "```", "line 3: a step needs exactly one block"),
        ("outcomes: 1, 1", "outcomes = 1, 1", "line 6: write each setting once"),
        ("outcomes: 1, 1", "trails: 3", "has no setting 'trails'. Its settings are: outcomes"),
        ("outcomes: 1, 1", "trials: 5000", "trials must be a whole number from 0 to 100"),
        ("show: tally", "show: table", "no plot called 'table'. Choose from: curves, tally"),
        ("controls: follow", "controls: outcomes", "no control called 'outcomes'"),
        ("figures: mean", "figures: median", "no figure called 'median'"),
        ("[x]", "[ ]", "two or more choices"),
        ("[ ]", "[x]", "two or more choices"),
        ("[ ] ", "", "two or more choices"),
        ("### Try", "### Do", "parts are Predict, Try and Answer"),
        ("### Answer", "", "no text under “### Answer”"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_lesson("coin", EXAMPLE.replace(old, new, 1))


def test_a_lesson_runs_no_script_and_fetches_nothing():
    hostile = "<script>x()</script> ![](a.png) [x](javascript:x()) $<img src=a>$ $$<img src=a>$$"
    text = EXAMPLE.replace("### Predict", f"{hostile}\n\n$$\n<img src=a>\n$$\n\n### Predict")
    (step,) = parse_lesson("coin", text.replace("0.80", hostile, 1)).steps
    for html in (step.text, step.choices[0]):
        assert "&lt;script&gt;" in html
        assert not re.search(r'<script|<img|href="javascript', html)


@pytest.mark.parametrize("key", WIDGETS)
def test_whatever_a_file_may_set_can_be_drawn(key):
    kind, changes = WIDGETS[key], [{}]
    for name, declared in kind.declared().items():
        if isinstance(declared, param.Number):
            changes += [{name: bound} for bound in declared.bounds if name != "games"]
        elif isinstance(declared, param.List):
            changes.append({name: [-3, 0.5, 99]})
        else:
            changes += [{name: value} for value in getattr(declared, "objects", (True, False))]
    for widget in map(kind.of, changes):
        assert all(getattr(widget, name)((500, 400)).title for name in kind.parts("plot"))
        assert not any("nan" in getattr(widget, name)() for name in kind.parts("figure"))
