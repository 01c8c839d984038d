"""What comes into a tab and what leaves it: its link, opened files, and downloads."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import panel as pn
import panel_material_ui as pmui

from explorer.app.fitting import Frame, Request, measure
from explorer.app.jobs import Job
from explorer.app.keeping import link
from explorer.app.keeping.chooser import FileButton
from explorer.app.keeping.parts import Browser
from explorer.app.style import row
from explorer.data import Dataset, Upload, limits, load_demo
from explorer.errors import InputError
from explorer.export.code import file_stem
from explorer.inference import Posterior, Settings
from explorer.study import REFITTED, SUFFIX, Study, is_study, open_study, write_study

if TYPE_CHECKING:
    from explorer.app.importing.screen import Importer
    from explorer.app.keeping.exporting import Exporter
    from explorer.app.session import Session

OPENING_DEMO = "karate"
DOWNLOAD_BYTES = limits.Limit(600_000_000, "bytes in a download from the app", 200_000_000)
_WARM = "warm"  # in a study's view: its result was not from a cold run


class Desk:
    """One tab's Open, Save and Export. It starts the tab on its link, or on the server's data."""

    def __init__(
        self, session: Session, dataset: Dataset | None = None, posterior: Posterior | None = None
    ) -> None:
        self._session = session
        self._served = None if dataset is None else Study(dataset, session.settings)
        if dataset is not None and posterior is not None:
            self._served = Study.of(posterior, dataset)
        self._usual = session.settings
        self._kept: tuple[Dataset, Settings] | None = None  # what was last saved or opened
        self._waiting: tuple[Dataset, link.View] | None = None
        self.in_browser = getattr(pn.state.curdoc, "session_context", None) is not None
        self.browser = Browser(width=0, height=0)
        self.dialogs = pn.Row(width=0, height=0, margin=0)
        self._saving = Job(session, "Saving…", lane="files")
        self._sorting = Job(session, lane="files")
        session.frames.tickers.append(self._show_view)
        if self.in_browser:  # a session with no server has no address
            shown = ["frame", "tab", "cutoff", "order_by", "node", "edge"]
            session.draw(self._write_link, on=shown, every=0.5)
        asked = pn.state.session_args if self.in_browser else {}
        self._begin({} if "lesson" in asked else link.read_query(asked))

    @cached_property
    def importer(self) -> Importer:
        from explorer.app.importing.screen import Importer

        made = Importer(self._session)
        self.dialogs.append(made.dialog)
        return made

    @cached_property
    def exporter(self) -> Exporter:
        from explorer.app.keeping.exporting import Exporter

        made = Exporter(self._session)
        self.dialogs.append(made.dialog)
        return made

    @property
    def imported(self) -> bool:
        """Whether the data on screen came through the import screen, which can revise them."""
        return "importer" in vars(self) and self.importer.made(self._session.dataset)

    def study(self) -> Study:
        """What is on screen."""
        frame = self._session.frame
        if frame is None:
            raise InputError("There is no result yet. Try again in a moment.")
        view = link.View.on_screen(self._session) | ({} if frame.cold else {_WARM: "yes"})
        dataset, settings, seen = frame.request
        part = None if seen == len(dataset.cascades) else seen
        return Study(dataset, settings, part, frame.posterior, view)

    def link_values(self, study: Study) -> link.Values | None:
        """The values of a link that shows this study, if one can."""
        data = link.data_values(study.dataset)
        if data is None and self._served and study.dataset is self._served.dataset:
            data = {}
        settings = link.settings_values(study.settings, study.seen)
        if data is None or settings is None:
            return None
        return data | settings | {name: text for name, text in study.view.items() if name != _WARM}

    def open(self, upload: Upload) -> None:
        """Restore a study, or show the import screen for any other file."""
        self._sorting.start(
            lambda _: is_study(upload),
            lambda study: (self._restore if study else self.importer.begin)(upload),
        )

    def _restore(self, upload: Upload) -> None:
        def restored(outcome: tuple[Study, dict[str, float]]) -> None:
            self._kept = outcome[0].dataset, outcome[0].settings
            self._show(*outcome)
            refitted = REFITTED.format(name=upload.name)
            kept = outcome[0].posterior is not None
            self._session.tell(*((f"Opened {upload.name}.", "success") if kept else (refitted,)))

        self._session.tell(f"Opening {upload.name}…")
        self._session.loading.start(lambda _: _measured(open_study(upload)), restored)

    def save(self) -> None:
        session = self._session
        try:
            study = self.study()
        except InputError as error:
            session.tell(str(error))
            return
        asked = session.player.request
        if asked and asked.dataset is study.dataset and asked.settings != study.settings:
            # The result on screen is of earlier choices, so Open will fit the present ones.
            study = replace(study, settings=asked.settings, posterior=None)

        def saved(name: str, size: int) -> None:
            self._kept = study.dataset, study.settings
            self._write_link()
            how = "Open restores it."
            if size > limits.FILE_BYTES.allowed:
                how = f"It is too large to upload; open it with: cascade-explorer serve {name}"
            session.tell(f"{name} is in your downloads. {how}", "success")

        session.tell("Saving…")
        name = file_stem(study.dataset) + SUFFIX
        self.deliver(self._saving, name, lambda path: write_study(study, path), saved)

    def deliver(
        self,
        job: Job,
        name: str,
        write: Callable[[Path], object],
        done: Callable[[str, int], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        """Have `write(path)` make a file off the event loop, and hand that to the browser."""

        def work(_report: Any) -> bytes:
            with TemporaryDirectory() as folder:  # only this user of the server can read it
                write(path := Path(folder, "download" + Path(name).suffix))
                DOWNLOAD_BYTES.check(path.stat().st_size, name)
                return path.read_bytes()

        def send(content: bytes) -> None:
            self.browser.download(name, content)
            done(name, len(content))

        job.start(work, send, failed)

    def _begin(self, values: link.Values) -> None:
        session, served = self._session, self._served

        def work(_report: Any) -> tuple[Study, dict[str, float]]:
            settings, seen = link.linked_settings(values), link.linked_seen(values)
            link.View.among(values)
            dataset = link.linked_data(values)
            if dataset is None and served is not None:
                if settings is None or (settings, seen) == (served.settings, served.seen):
                    return _measured(replace(served, view=values))
                dataset = served.dataset
            dataset, settings = dataset or load_demo(OPENING_DEMO), settings or self._usual
            model, _ = settings.model_for(dataset.cascades)
            model.delays(dataset.cascades)  # which refuses times that the model cannot take
            return Study(dataset, settings, seen, view=values), {}

        def done(outcome: tuple[Study, dict[str, float]]) -> None:
            if values or served:
                self._show(*outcome)
            else:
                session.load(outcome[0].dataset, stream=True)

        def failed(error: Exception) -> None:
            if values and isinstance(error, InputError):
                error = InputError(f"This link cannot be followed. {error}")
                self._begin({})
            session.frames.report(error)

        session.loading.start(work, done, failed)

    def _show(self, study: Study, figures: dict[str, float]) -> None:
        session, total = self._session, len(study.dataset.cascades)
        seen = total if study.seen is None else min(study.seen, total)
        request = Request(study.dataset, study.settings, seen)
        try:
            view = link.View.among(study.view)
        except InputError:  # such as a tab that this version lacks, which must not cost the study
            view = link.View()
        self._waiting = study.dataset, view
        session.settings = study.settings
        if study.posterior is None:
            session.player.begin(request)
        else:
            session.player.adopt(Frame(request, study.posterior, _WARM not in study.view, figures))

    def _show_view(self) -> None:
        if self._waiting is None:
            return
        (dataset, view), request = self._waiting, self._session.player.request
        if dataset is self._session.dataset:
            self._waiting = None
            view.show(self._session)
        elif request is None or request.dataset is not dataset:  # it failed, or was overtaken
            self._waiting = None

    def _write_link(self, _scene: object = None) -> None:
        if self._waiting is not None:
            return
        study = self.study()
        if self._session.player.streaming:
            study = replace(study, seen=None)
        linked = self.link_values(study)
        self.browser.unsaved = linked is None and self._kept != (study.dataset, study.settings)
        values = linked or {}
        usual = self._served and self.link_values(self._served)
        if self._served is None:
            usual = {"demo": OPENING_DEMO} | (link.settings_values(self._usual, None) or {})
        self.browser.link = {} if values == usual else values


def _measured(study: Study) -> tuple[Study, dict[str, float]]:
    return study, {} if study.posterior is None else measure(study.posterior, study.dataset)


def actions(session: Session) -> pn.Row:
    """The header's buttons."""
    desk = session.desk

    def button(label: str, icon: str, words: str, action: Callable[[], None]) -> pmui.Button:
        look = {"variant": "text", "size": "small", "margin": 0}
        made = pmui.Button(label=label, icon=icon, description=f"{label}: {words}", **look)
        made.on_click(lambda _: action())
        return made

    opener = FileButton(
        desk.open,
        lambda why: session.tell(why, "error"),
        label="Open",
        description="Open: a saved study, or a file of cascades.",
        icon="folder_open",
        variant="text",
    )
    return row(
        opener,
        button("Save", "save", "the data, the settings and the result, as one file.", desk.save),
        button(
            "Export",
            "download",
            "tables, graph files, pictures, a report, Python or a link.",
            lambda: desk.exporter.open(),
        ),
        desk.browser,
        desk.dialogs,
        gap=2,
        sizing_mode=None,
    )
