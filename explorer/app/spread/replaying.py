"""An observed cascade, step by step, with who activated whom."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

import numpy as np
import panel_material_ui as pmui
import param

from explorer.analysis.replay import BACKGROUND, Causes, causes
from explorer.app.jobs import Reporter
from explorer.app.lab.controls import button
from explorer.app.scene import Scene
from explorer.app.spread.mode import Finder, Mode, Rows, Shading
from explorer.app.style import HIDDEN_LABEL, card, row, tool
from explorer.app.text import Facts, Text
from explorer.app.widgets import Control
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.plots.arrangement import WHOLE_GRAPH_NODES, arrange
from explorer.plots.graph import Edges
from explorer.plots.heatmap import Scale
from explorer.plots.spread.rows import causes_picture, time_text

_STEP_SECONDS, _FILM_SECONDS = 0.9, 20.0
_TELLING_SIZE = 22  # of the cascade that is shown first
_SCALE = Scale("time since the start")
_KEY = "colour: time of activation · ring: just now · arrows: the likely causes"


class Film(NamedTuple):
    name: str
    causes: Causes
    times: np.ndarray
    positions: np.ndarray | None  # its own layout, where the whole network is too large to draw


def _film(posterior: Posterior, cascade: int, report: Reporter) -> Film:
    report(None, "Tracing the cascade…")
    cascades, count = posterior.problem.cascades, len(posterior.nodes)
    if not len(cascades):
        raise InputError("No cascade has been seen yet, so there is none to replay.")
    if not 0 <= cascade < len(cascades):
        cascade = int(np.abs(cascades.sizes - _TELLING_SIZE).argmin())
    found, positions = causes(posterior, cascade, 0.005), None
    if count > WHOLE_GRAPH_NODES:
        linked = (found.parent >= 0) & (np.diff(found.node, prepend=-1) != 0)
        ends = found.parent[linked], found.node[linked]
        positions = arrange(count, *ends, centre=int(found.node[0])).positions
    return Film(cascades.names[cascade], found, np.unique(found.time), positions)


class Replaying(Mode):
    title = "Replay"
    cascade = param.Integer(default=-1, doc="Its index; −1 picks one of a telling size.")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._film = self.follow(_film, self.param.cascade)
        self._shown: Film | None = None
        self._step, self._painted, self._playing, self._due = 0, 0, False, 0.0
        self._finder = Finder(self.session, "Cascade", lambda k: setattr(self, "cascade", k))
        self._play = button(
            "Play", "run this cascade, or stop it.", self.toggle, variant="outlined", width=84
        )
        slider = pmui.IntSlider(
            label="Step of the cascade",
            start=0,
            end=1,
            show_value=False,
            size="small",
            sizing_mode="stretch_width",
            margin=(0, 10),
            stylesheets=HIDDEN_LABEL,
        )
        self._slider = Control(slider, self._go)
        self.controls = row(
            self._finder.view,
            tool("shuffle", "Another cascade, at random.", self._shuffle),
            self._play,
            tool("skip_previous", "Back one step of the cascade.", lambda: self.move(-1)),
            tool("skip_next", "Forward one step of the cascade.", lambda: self.move(1)),
            slider,
            gap=4,
        )
        self._rows, self._facts, self._note = Rows(self), Facts(), Text("", "note")
        self.side = card("Who activated whom", self._facts, self._rows.view, self._note)
        self.session.param.watch(lambda _: setattr(self, "cascade", -1), "dataset")
        self.session.frames.tickers.append(self._tick)

    def toggle(self) -> None:
        if self._shown is not None:
            self._playing, self._due = not self._playing, time.monotonic() + _STEP_SECONDS / 2
            if self._playing and self._step >= len(self._shown.times) - 1:
                self._step = 0
            self.redraw()

    def move(self, steps: int) -> None:
        self._go(self._step + steps)

    def _go(self, step: int) -> None:
        if self._shown is not None:
            self._step, self._playing = min(max(step, 0), len(self._shown.times) - 1), False
            self.redraw()

    def _shuffle(self) -> None:
        if self.session.posterior is not None:
            spread = np.flatnonzero(self.session.posterior.problem.cascades.sizes > 1)
            if len(others := spread[spread != self.cascade]):
                self.cascade = int(np.random.default_rng().choice(others))

    def _tick(self) -> None:
        session, film = self.session, self._shown
        if film is None or not (self._playing and self.watched):
            return
        if (now := time.monotonic()) >= self._due and self._painted == self._step:
            last = len(film.times) - 1
            self._step = min(self._step + 1 + last // 100, last)
            self._playing = self._step < last
            self._due = now + min(_STEP_SECONDS, _FILM_SECONDS / min(last + 1, 100))
            self.redraw()
        session.frames.wake(max(self._due - now, 0.05))

    def shading(self, scene: Scene) -> Shading:
        film = self.answer(self._film, scene)
        if film is None:
            return Shading("Replay", self._film.remark, _SCALE)
        same = self._shown is not None and self._shown.name == film.name
        step = min(self._step, len(film.times) - 1) if same else 0
        now, (when, node, parent, chance) = film.times[step], film.causes
        values = np.full(len(scene.names), np.nan)
        values[node[when <= now]] = when[when <= now] - when[0]
        arrows, drawn = Edges(parent, node, chance, chance), (parent >= 0) & (chance >= 0.03)
        extras = {"past": arrows.take(drawn & (when < now)), "quiet": 0.22}
        extras |= {"latest": arrows.take(drawn & (when == now)), "ringed": node[when == now]}
        scale = _SCALE._replace(high=float(np.ptp(when)) or 1.0)
        title = f"Cascade {film.name}, at time {time_text(now, film.causes)}"
        return Shading(title, _KEY, scale, values, None, film.positions, extras, (film, step))

    def paint(self, scene: Scene, shading: Shading) -> None:
        (film, step), before = shading.state or (None, 0), self._shown
        width = self._rows.clear(scene)
        self._finder.offer(scene.posterior.problem.cascades.names)
        if film is not None and (before is None or before.name != film.name):
            self._step, self._playing = 0, len(film.times) > 1
            self._due = time.monotonic() + _STEP_SECONDS
            self._finder.show(film.name)
        self._shown, self._painted = film, step
        label, icon = ("Stop", "pause") if self._playing else ("Play", "play_arrow")
        self._play.param.update(label=label, icon=icon, disabled=film is None)
        if film is None:
            self._facts.items, self._note.text = [], ""
            self._rows.blank()
            return
        last, now, found = len(film.times) - 1, film.times[step], film.causes
        self._step = min(self._step, last)
        self._slider.put(self._slider.widget, end=max(last, 1), value=self._step)
        self._rows.chart.show(causes_picture(scene.names, found, now, self._rows.chart.rows, width))
        so_far = found.time <= now
        active, size = len(np.unique(found.node[so_far])), len(np.unique(found.node))
        alone = found.probability[so_far & (found.parent == BACKGROUND)].sum()
        self._facts.items = [
            ("step", f"{step:,} of {last:,}"),
            ("active", f"{active:,} of {size:,}"),
            ("expected from the background", f"{alone:.1f}"),
        ]
        self._note.text = (
            "Each bar shares an activation among its possible causes, by their "
            f"{'estimated hazards' if scene.posterior.is_point else 'posterior probability'}. "
            "Its time is at the right."
        )
