"""The Export dialog."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import panel_material_ui as pmui

from explorer import export
from explorer.app.jobs import Job
from explorer.app.keeping.parts import Offers, Pictures, Snippet, dialog
from explorer.app.scene import Scene
from explorer.app.style import row, stack
from explorer.app.text import Text
from explorer.app.widgets import FIELD
from explorer.data.limits import Limit
from explorer.errors import InputError
from explorer.export.code import file_stem
from explorer.export.draws import why_no_draws
from explorer.plots.cutoff import choose_edges
from explorer.study import Study

if TYPE_CHECKING:
    from explorer.app.session import Session

TABLE_ROWS = Limit(3_000_000, "rows in a download; raise the least probability", 500_000)
_LEAST = {"0 (every pair)": 0.0, "0.001": 0.001, "0.01": 0.01, "0.1": 0.1, "0.5": 0.5, "0.9": 0.9}
_TABLE = {"CSV": ".csv", "Parquet": ".parquet"}
# By the end of the file's name: a title, what is in it, and its formats.
_FILES = {
    "edges": ("Edges", "Each pair's probability, weight and 90% interval.", _TABLE),
    "nodes": ("Nodes", "Each node's cascades, degrees and group.", _TABLE),
    "network": (
        "Network",
        "The edges above the cut-off, for Gephi or Cytoscape.",
        {"GEXF": ".gexf", "GraphML": ".graphml"},
    ),
    "cascades": ("Cascades", "The data as they were read or simulated.", _TABLE),
    "draws": ("Draws", "The chains' weights, for ArviZ.", {"netCDF": ".nc"}),
    "report": ("Report", "Interactive plots and tables; works offline.", {"HTML": ".html"}),
}
_NO_LINK = (
    "A link holds a demo or a simulation with its settings, but no uploaded data and no marked "
    "edges. To pass this screen on, use Save."
)


class Exporter:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._job = Job(session, "Writing the file…", lane="files")
        self._state, self._outcome = Text("", "note warn"), Text("", "note")
        self._least = pmui.Select(
            label="Least probability in the edge table",
            options=_LEAST,
            value=0.01,
            description="Pairs below this are left out of the edge table.",
            **FIELD,
        )
        self._offers, self._pictures = Offers(self._download), Pictures()
        self._code = Snippet(what="the Python lines")
        self._link, self._no_link = (
            Snippet(what="the link", is_address=True),
            Text(_NO_LINK, "note"),
        )
        files = stack(
            Text("Files", "heading"),
            self._offers,
            self._least,
            self._job.view,
            self._outcome,
            styles={"flex": "0 0 430px"},
        )
        rest = stack(
            Text("Plots on this tab", "heading"),
            self._pictures,
            Text("Python that repeats this fit", "heading"),
            self._code,
            Text("Link to this screen", "heading"),
            self._link,
            self._no_link,
            gap=8,
        )
        columns = row(files, rest, gap=28)
        files.align = rest.align = "start"
        self.dialog = dialog("Export", stack(self._state, columns, gap=6), width=1040)
        session.draw(self._follow, on=["frame"], every=1)

    def open(self) -> None:
        if self._session.frame is None:
            self._session.tell("There is no result yet. Try again in a moment.")
            return
        self._outcome.text = ""
        self._describe()
        self.dialog.open = True

    def _follow(self, _scene: Scene) -> None:
        if self.dialog.open:
            self._describe()

    def _describe(self) -> None:
        session, study = self._session, self._session.desk.study()
        no_draws = why_no_draws(session.posterior)
        self._offers.rows = [
            [
                title,
                (no_draws if name == "draws" else None) or note,
                {label: name + suffix for label, suffix in formats.items()},
                name == "draws" and no_draws is not None,
            ]
            for name, (title, note, formats) in _FILES.items()
        ]
        self._state.text = ""
        if session.result is None:
            self._state.text = "The run has not ended, so each file is a snapshot of it so far."
        self._least.disabled = session.posterior.is_point
        self._pictures.param.update(stem=file_stem(study.dataset), paper=session.theme.surface)
        self._code.text = export.python_lines(study)
        values = session.desk.link_values(study) if session.desk.in_browser else None
        self._link.param.update(text="?" + urlencode(values or {}), visible=values is not None)
        self._no_link.visible = values is None

    def _download(self, key: str) -> None:
        session = self._session
        study, ending = session.desk.study(), Path(key)
        if ending.stem not in _FILES or ending.suffix not in _FILES[ending.stem][2].values():
            return

        def done(name: str, _size: int) -> None:
            self._outcome.param.update(text=f"{name} is in your downloads.", kind="note good")

        def failed(error: Exception) -> None:
            if isinstance(error, InputError) and self.dialog.open:
                self._outcome.param.update(text=str(error), kind="note bad")
            else:
                self.dialog.open = False
                session.frames.report(error)

        self._outcome.text = ""
        write = _writers(study, session.scene(), self._least.value)[ending.stem]
        session.desk.deliver(
            self._job, f"{file_stem(study.dataset)}-{ending.name}", write, done, failed
        )


def _writers(study: Study, scene: Scene, least: float) -> dict[str, Callable[[Path], None]]:
    posterior, known = scene.posterior, scene.dataset.node_table

    def edges(path: Path) -> None:
        if least == 0 and not posterior.is_point:
            TABLE_ROWS.check(len(posterior.nodes) * (len(posterior.nodes) - 1), "The edge table")
        pairs = posterior.pairs(least)
        TABLE_ROWS.check(len(pairs.source), "The edge table")
        export.write_table(posterior.table(pairs), path)

    def network(path: Path) -> None:
        level = scene.cutoff.level
        if scene.cutoff.rule == "fdr":  # a little less, since the pictures are in single precision
            drawn = choose_edges(posterior, scene.cutoff).edges.probability
            level = float(drawn.min(initial=1)) * (1 - 1e-6)
        export.write_edges(posterior, path, level, known)

    return {
        "edges": edges,
        "nodes": lambda path: export.write_nodes(posterior, path, known),
        "network": network,
        "cascades": lambda path: export.write_cascades(scene.dataset.cascades, path),
        "draws": lambda path: export.write_draws(posterior, path),
        "report": lambda path: export.write_report(study, path, scene.cutoff, scene.arrangement),
    }
