"""The import dialog. Nothing on the page behind it changes until the user confirms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import panel_material_ui as pmui

from explorer.app.importing.choices import Choices, labelled
from explorer.app.importing.draft import ROLES, Draft, Outcome, read, revised
from explorer.app.jobs import Job
from explorer.app.keeping.parts import Grid, dialog
from explorer.app.style import plot, row, stack
from explorer.app.text import Facts, Text, counted
from explorer.app.widgets import Control
from explorer.data import Ambiguous, Dataset, Upload
from explorer.inference import Settings
from explorer.plots.cascades import SizeChart, TimelineChart, size_picture, timeline_picture

if TYPE_CHECKING:
    from explorer.app.session import Session

_OF_THE_DATA = ("model.end", "model.step")
_ASK = "Choose…"
_ANSWERS = {
    "node-rows": "Each row is a node",
    "cascade-rows": "Each row is a cascade",
    "day-first": "Day first",
    "month-first": "Month first",
    "year-first": "Year first",
    "point": "The decimal mark is a point",
    "comma": "The decimal mark is a comma",
}


class Importer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._job = Job(session, "Reading the file…", lane="data")
        self._draft: Draft | None = None
        self._outcome: Outcome | None = None
        self._accepted: tuple[Dataset, Outcome] | None = None
        self._redraw = session.draw(self._draw, on=["theme"], early=True)
        self._choices = Choices(self._change)
        self._name, self._problem = Text("", "title line"), Text("", "bad")
        answers = pmui.Select(label="Answer", options=[_ASK], size="small", width=240, margin=0)
        self._answer = Control(answers, self._answered)
        tint = "color-mix(in srgb, var(--mui-palette-warning-main) 10%, transparent)"
        boxed = {"background": tint, "border-radius": "8px", "padding": "12px"}
        self._banner = row(self._problem, answers, styles=boxed, visible=False)
        self._grid = Grid(height=160)
        self._counts, self._notes, self._model = Facts(), Text("", "note"), Text()
        self._never = pmui.Button(variant="outlined", size="small", margin=0, visible=False)
        self._never.on_click(lambda _: self._accept_suspects())
        self._sizes, self._timeline = SizeChart(session.theme), TimelineChart(session.theme)
        sizes = pmui.IntRangeSlider(
            label="Sizes shown",
            start=1,
            end=2,
            value=(1, 2),
            size="small",
            width=240,
            margin=0,
            description="Only the plots change. The fit uses every cascade, since leaving out "
            "the small ones would make edges look stronger than they are.",
        )
        self._filter, self._filtered = Control(sizes, self._redraw), Text("", "note")
        self._found = stack(
            self._counts,
            row(self._notes, self._never),
            row(
                stack(Text("Sizes", "title"), plot(self._sizes, height=160), gap=0),
                stack(Text("Timeline", "title"), plot(self._timeline, height=160), gap=0),
            ),
            row(sizes, self._filtered, gap=20),
            gap=6,
        )
        self._fit = pmui.Button(label="Fit these cascades", icon="play_arrow", margin=0)
        self._fit.on_click(lambda _: self._accept())
        cancel = pmui.Button(label="Cancel", variant="text", margin=0)
        cancel.on_click(self._close)
        left = stack(self._name, self._banner, self._grid, self._found, gap=8)
        columns = row(left, self._choices.view, gap=24)
        left.align = self._choices.view.align = "start"
        foot = row(self._model, self._job.view, cancel, self._fit, min_height=48)
        self.dialog = dialog("Import cascades", stack(columns, foot, gap=6), width=1120)
        self.dialog.param.watch(self._closed, "open")
        session.param.watch(self._forget, "dataset")

    def begin(self, upload: Upload) -> None:
        draft = Draft(upload)
        self._show(Outcome(draft))
        self.dialog.open = True
        self._read(draft)

    def review(self) -> None:
        """Open again on the file that is on screen."""
        if self._accepted is not None:
            self._draft = self._accepted[1].draft
            self._show(self._accepted[1])
            self.dialog.open = True

    def made(self, dataset: Dataset | None) -> bool:
        accepted = self._accepted
        return bool(accepted and dataset and accepted[0].cascades is dataset.cascades)

    def _settings(self) -> Settings:
        """The settings in force, less those that speak of the last data's nodes or clock."""
        options = self._session.settings.changed({"knowledge": None}).options()
        return Settings.from_options({n: v for n, v in options.items() if n not in _OF_THE_DATA})

    def _read(self, draft: Draft) -> None:
        def failed(error: Exception) -> None:
            self.dialog.open = False
            self._session.frames.report(error)

        self._draft, self._fit.disabled, settings = draft, True, self._settings()
        self._job.start(lambda _: read(draft, settings), self._show, failed)

    def _change(self, name: str, value: Any) -> None:
        reading = self._outcome and self._outcome.reading
        if self._draft is not None:
            roles = self._draft.options | (reading.roles if reading else {})
            self._read(self._draft.changed(name, value, roles))

    def _answered(self, answer: str) -> None:
        if self._outcome and isinstance(self._outcome.error, Ambiguous) and answer != _ASK:
            self._change(self._outcome.error.option, answer)

    def _accept_suspects(self) -> None:
        if self._outcome and self._outcome.reading:
            named = self._outcome.draft.options.get("never", "")
            self._change("never", ", ".join(filter(None, [named, *self._outcome.reading.suspects])))

    def _accept(self) -> None:
        outcome = self._outcome
        if outcome and outcome.reading and not outcome.error and not self._job.running:
            dataset = outcome.reading.dataset(outcome.draft.file, outcome.draft.options)
            settings, before = self._settings(), self._session.dataset
            if self._accepted and self._accepted[1].draft.file is outcome.draft.file:
                dataset, settings = revised(before, dataset, self._session.settings, settings)
            self._accepted = dataset, outcome
            self._session.load(dataset, settings)
            self._session.tab = "Explore"
            self.dialog.open = False

    def _close(self, _event: object) -> None:
        self.dialog.open = False

    def _closed(self, event: Any) -> None:
        if not event.new:
            self._job.cancel()
            self._draft = self._outcome = None

    def _forget(self, _event: object) -> None:
        if not self.made(self._session.dataset):
            self._accepted = None

    def _show(self, outcome: Outcome) -> None:
        self._outcome, reading, error = outcome, outcome.reading, outcome.error
        self._name.text, self._model.text = outcome.draft.file.name, outcome.model
        self._choices.show(outcome)
        self._fit.disabled = reading is None or error is not None
        self._found.visible, self._banner.visible = reading is not None, error is not None
        self._answer.view.visible = isinstance(error, Ambiguous)
        if isinstance(error, Ambiguous):
            self._problem.param.update(text=error.question, kind="body")
            known = {} if error.option in (*ROLES, "sheet") else _ANSWERS
            answers = {known.get(k, k): v for k, v in labelled(error.choices[:300]).items()}
            self._answer.put(self._answer.widget, options={_ASK: _ASK} | answers, value=_ASK)
        else:
            self._problem.param.update(text=str(error or ""), kind="bad")
        roles = outcome.draft.options | (reading.roles if reading else {})
        tags = {roles[role]: role.removesuffix("_column") for role in ROLES if role in roles}
        preview = outcome.preview
        self._grid.param.update(
            heads=[{"name": "line"}, *({"name": name, "tag": tags.get(name)} for name in preview)],
            rows=[list(map(str, line)) for line in preview.itertuples()],
            visible=not preview.empty,
        )
        if reading is None:
            return
        self._counts.items = [(label, f"{count:,}") for label, count in reading.counts.items()]
        self._notes.text = "\n".join(reading.notes)
        label = f"Read {' and '.join(reading.suspects)} as never"
        self._never.param.update(label=label, visible=bool(reading.suspects))
        top = max(int(reading.cascades.sizes.max()), 2)
        self._filter.put(self._filter.widget, end=top, value=(1, top))
        self._timeline.x_label = str(reading.clock or "time")
        self._redraw()

    def _draw(self, _scene: object) -> None:
        if self._outcome is None or self._outcome.reading is None:
            return
        cascades, shown = self._outcome.reading.cascades, self._filter.widget.value
        chosen = np.flatnonzero((cascades.sizes >= shown[0]) & (cascades.sizes <= shown[1]))
        picture = timeline_picture(cascades, chosen)
        for chart in (self._sizes, self._timeline):
            chart.set_theme(self._session.theme)
        self._sizes.show(size_picture(cascades.sizes, shown))
        self._timeline.show(picture)
        self._filtered.text = (
            f"The timeline draws {len(picture['spans']['x0']):,} of the "
            f"{counted(len(chosen), 'cascade')} of these sizes. The fit uses all {len(cascades):,}."
        )
