"""The progress card: a figure of the run, by sweep or by the number of cascades seen."""

from __future__ import annotations

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card, picker, plot
from explorer.app.text import Facts, number
from explorer.app.widgets import Control
from explorer.plots.chart import Picture
from explorer.plots.progress import ProgressChart, Series, history_series, progress_picture

_NOTHING = "Progress"


class ProgressCard:
    """Shows the user's choice if the run has it, and otherwise what has most to tell."""

    def __init__(self, session: Session) -> None:
        self._wanted: str | None = None
        self.chart = ProgressChart(session.theme)
        select = picker("Figure to follow", [_NOTHING], title=True, sizing_mode="stretch_width")
        self._select = Control(select, self._choose)
        self._facts = Facts()
        self.view = card(select, self._facts, plot(self.chart))
        self._redraw = session.draw(self._paint, self._prepare, on=["frame", "theme"], every=0.3)

    def _choose(self, title: str) -> None:
        self._wanted = title
        self._redraw()

    def _prepare(self, scene: Scene) -> tuple[Scene, list[str], Series, Picture]:
        traced = [
            Series(name, axis, *zip(*sorted(points.items()), strict=True))
            for (name, axis), points in scene.traces.items()
            if len(points) > 2 or (axis == "cascades" and scene.seen == 0)
        ]
        ranked = sorted(
            [*history_series(scene.posterior.history), *traced], key=lambda one: one.axis
        )
        series = {one.title: one for one in ranked}
        blank = Series(_NOTHING, "sweep", (), ())
        shown = series.get(self._wanted or "") or next(iter(series.values()), blank)
        return scene, list(series) or [_NOTHING], shown, progress_picture(shown)

    def _paint(self, prepared: tuple[Scene, list[str], Series, Picture]) -> None:
        scene, titles, shown, picture = prepared
        value = shown.title if shown.title in titles else titles[0]
        self._select.put(self._select.widget, options=titles, value=value)
        figures = {
            name: points[max(points)]
            for (name, axis), points in scene.traces.items()
            if axis == "sweep"
        }
        figures |= scene.posterior.progress.metrics
        self._facts.items = [(name, number(value)) for name, value in figures.items()]
        self.chart.set_theme(scene.theme)
        self.chart.describe(shown, len(scene.dataset.cascades) if shown.axis == "cascades" else 0)
        self.chart.show(picture)
