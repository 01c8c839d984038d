"""Shows a step's widget: its plots, its controls and its figures."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

import panel as pn
import panel_material_ui as pmui
from bokeh.events import Pan, PanStart, Tap

from explorer.app.lessons.course import Step
from explorer.app.lessons.presenting import TAB
from explorer.app.lessons.reader import Caption
from explorer.app.lessons.widget import Changes, Drawn, Part, Point, Size, Widget
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import card, plot, row, stack, tool
from explorer.app.text import Facts, Text
from explorer.app.widgets import Control, control
from explorer.errors import InputError
from explorer.plots.theme import Theme, scaled

_LARGER = 1.3  # than the marks of the other tabs
_UNSEEN, _USUAL_AREA = (520.5, 400.5), 480_000  # in pixels; a browser reports whole ones
_TURN_SECONDS, _PATIENCE_SECONDS = 0.05, 0.7
_TEXT = "var(--lesson-text)"
_BUTTON = {"&&": {"fontSize": f"{_TEXT} !important", "px": 2, "whiteSpace": "nowrap"}}
_CONTROL = f".MuiFormLabel-root, .MuiTypography-root {{ font-size: {_TEXT} !important; }}"


class Shown(NamedTuple):
    plots: dict[str, Drawn]
    figures: list[tuple[str, str]]


def show(step: Step, widget: Widget, sizes: dict[str, Size]) -> Shown:
    """All that a step displays of a widget."""
    labels = widget.parts("figure")
    return Shown(
        {name: getattr(widget, name)(sizes[name]) for name in step.plots},
        [(labels[name].label, getattr(widget, name)()) for name in step.figures],
    )


class PlotView:
    """A chart under its caption."""

    def __init__(self, part: Part, theme: Theme) -> None:
        self.chart = part.chart(theme)
        self._caption = Caption(sizing_mode="stretch_width", margin=0)
        styles = {"flex": f"{part.share} 1 0", "min-height": "0"}
        self.view = stack(
            self._caption, plot(self.chart), gap=2, sizing_mode="stretch_both", styles=styles
        )

    def paint(self, drawn: Drawn, theme: Theme) -> None:
        key = [(words, getattr(theme, colour)) for words, colour in drawn.key]
        self._caption.param.update(title=drawn.title, key=key)
        self.chart.set_theme(theme)
        drawn.describe(self.chart)
        self.chart.show(drawn.picture)


class Stage:
    """Holds the widget's settings. One picture is computed at a time, and the latest wins."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._step: Step | None = None
        self.widget = Widget()
        self._plots: dict[str, PlotView] = {}
        self._plotted = ""  # the key of the widget whose plots those are
        self._build_at: float | None = None
        self._controls: dict[str, Control] = {}
        self._shown: Shown | None = None
        self._stale = self._playing = False
        self._busy_since: float | None = None
        self._due, self._zoom = 0.0, 1.0
        self._grip: tuple[Widget, Point] | None = None

        self._task = Text("", "title busy task")
        self._waiting = Text("", "note", width=64)
        self._play = _button("Play", self.toggle, icon="play_arrow")
        at_right = {"flex": "none", "margin-left": "auto"}
        self._figures = Facts(align="center", sizing_mode=None, styles=at_right)
        self._row = row(sizing_mode="stretch_both", gap=16, styles={"min-height": "0"})
        self._bar = row(gap=20, styles={"min-height": f"calc(3.6 * {_TEXT})"})
        self._figures.stylesheets = [
            f".figures {{ font-size: calc(1.2 * {_TEXT}); contain: none; }}"
            f".figures dt {{ font-size: 0.7em; }} .figures dd {{ font-size: 1.25em; }}"
        ]
        self._task.stylesheets = [f".task {{ font-size: calc(1.05 * {_TEXT}); }}"]
        again = tool("replay", "Start this step again.", lambda: self.open(self._step))
        self.view = card("", self._row, self._bar)
        self.view[0] = row(self._task, self._waiting, again, styles={"padding": "6px 0 8px"})
        self.view.styles = {**self.view.styles, "padding": "6px 20px 10px"}

        self._repaint = session.draw(self._paint, on=["theme"])
        session.param.watch(self._refresh, "presenting")
        session.frames.tickers.append(self._tick)

    def open(self, step: Step | None) -> None:
        """Turn to a step, or clear the stage."""
        self._step, self._shown, self._grip, self._controls = step, None, None, {}
        self._set_playing(False)
        self.view.visible = step is not None
        if step is not None:
            self.widget, self._task.text, self._figures.items = step.widget, step.task, []
            # Charts take a moment to build, and the step's text should not wait for them.
            self._build_at = time.monotonic() + _TURN_SECONDS
            self._session.frames.wake(_TURN_SECONDS)

    def _build(self, step: Step) -> None:
        self._build_at = None
        kept = self._plots if self._plotted == self.widget.key else {}
        self._plots = {name: kept.get(name) or self._plot(name) for name in step.plots}
        self._plotted = self.widget.key
        direction = "column" if self.widget.stacked else "row"
        self._row.param.update(
            objects=[view.view for view in self._plots.values()],
            styles={**self._row.styles, "flex-direction": direction},
        )
        controls = [self._control(name) for name in step.controls]
        for item in controls:
            item.align = "center"
        self._bar.objects = [*controls, self._figures]
        self._refresh()

    def change(self, changes: Changes) -> None:
        if changes:
            try:
                self.widget = self.widget.changed(**changes)
            except InputError as error:
                self._session.tell(str(error), "error")
            self._refresh()

    def toggle(self) -> None:
        """Play or pause; after the end, play from the step's start."""
        if self._step is None or "play" not in self._step.controls:
            return
        if not self._playing and self._shown is not None and not self.widget.played():
            self.widget = self._step.widget
            self._refresh()
        self._set_playing(not self._playing)

    def _set_playing(self, playing: bool) -> None:
        self._playing = playing
        label, icon = ("Pause", "pause") if playing else ("Play", "play_arrow")
        self._play.param.update(label=label, icon=icon)
        self._session.frames.wake()

    def _theme(self, theme: Theme) -> Theme:
        return scaled(theme, theme.scale * _LARGER * self._zoom)

    def _measure(self) -> dict[str, Size]:
        """Fit the marks to the stage, and give the plots' sizes before the theme enlarges them."""
        pixels = {name: view.chart.pixels(_UNSEEN) for name, view in self._plots.items()}
        if _UNSEEN not in pixels.values():
            area = sum(width * height for width, height in pixels.values())
            self._zoom = min(max(round(4 * (area / _USUAL_AREA) ** 0.5) / 4, 1.0), 2.0)
        scale = self._theme(self._session.theme).scale
        return {name: (width / scale, height / scale) for name, (width, height) in pixels.items()}

    def _plot(self, name: str) -> PlotView:
        view = PlotView(self.widget.parts("plot")[name], self._theme(self._session.theme))
        chart = view.chart

        def grip(event: Any) -> None:
            self._grip = None if self._shown is None else (self.widget, (event.x, event.y))

        def drag(event: Any) -> None:
            if self._grip is not None and event.x is not None:
                widget, start = self._grip
                self.change(widget.dragged(name, start, (event.x, event.y)))

        def click(event: Any) -> None:
            if self._shown is not None and self._plots.get(name) is view:
                self.change(self.widget.clicked(name, chart, (event.x, event.y)))

        for event, handle in ((Tap, click), (PanStart, grip), (Pan, drag)):
            chart.figure.on_event(event, handle)
        # The wheel would zoom a picture that has no button to bring it back.
        chart.figure.toolbar.update(active_scroll=None, active_drag=None)
        chart.on_resize(self._refresh)
        return view

    def _control(self, name: str) -> Any:
        if name == "play":
            return self._play
        if part := self.widget.parts("button").get(name):
            return _button(part.label, partial(self._press, self._step, name), variant="outlined")
        made = control(self.widget.declared()[name], partial(self._set, self._step, name))
        assert made is not None
        made.widget.param.update(description="", stylesheets=[_CONTROL])
        if made.widget.sizing_mode == "stretch_width":
            made.widget.styles = {"flex": "1 1 0", "max-width": f"calc(19 * {_TEXT})"}
        self._controls[name] = made
        return made.view

    def _set(self, step: Step | None, name: str, value: Any) -> None:
        if step is self._step:  # an edit can arrive after its step has gone
            self.change({name: value})

    def _press(self, step: Step | None, name: str) -> None:
        if step is self._step and self._shown is not None:
            self.change(getattr(self.widget, name)())

    def _refresh(self, *_: object) -> None:
        for name, made in self._controls.items():
            made.show(getattr(self.widget, name))
        self._stale = True
        self._session.frames.wake()

    def _tick(self) -> None:
        frames, now = self._session.frames, time.monotonic()
        if self._step is None or self._session.tab != TAB:
            return
        if self._build_at is not None:
            if now < self._build_at:
                frames.wake(self._build_at - now)
                return
            self._build(self._step)
        if self._busy_since is not None:
            if now > self._busy_since + _PATIENCE_SECONDS:
                self._waiting.text = "working…"
            return
        if self._playing and not self._stale and frames.caught_up:
            if now >= self._due:
                self._due = now + self.widget.pace
                self.change(self.widget.played())
                self._set_playing(bool(self.widget.played()))
            frames.wake(self._due - now)
        if self._stale:
            self._stale, self._busy_since = False, now
            work = partial(show, self._step, self.widget, self._measure())
            frames.submit("lessons", work, partial(self._receive, self._step))

    def _receive(self, step: Step, future: Future) -> None:
        self._busy_since, self._waiting.text = None, ""
        if future.exception() is not None:
            self._set_playing(False)
        if step is self._step and self._build_at is None:
            self._shown = future.result()
            self._repaint()

    def _paint(self, scene: Scene) -> None:
        if self._shown is not None:
            self._figures.items = self._shown.figures
            for name, drawn in self._shown.plots.items():
                self._plots[name].paint(drawn, self._theme(scene.theme))


def _button(label: str, action: Callable[[], object], **params: Any) -> pn.viewable.Viewable:
    made = pmui.Button(label=label, margin=0, sx=_BUTTON, **params)
    made.on_click(lambda _: action())
    return made
