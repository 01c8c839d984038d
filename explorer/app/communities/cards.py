"""The three views of a search's current step."""

from __future__ import annotations

from typing import Any

import numpy as np
import panel_material_ui as pmui

from explorer.app.communities.playback import Film, Glide, Playback
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import HIDDEN_LABEL, card, picker, plot, row, tool
from explorer.app.text import Facts, Text, counted, number
from explorer.app.widgets import Control
from explorer.plots.chart import Picture
from explorer.plots.communities.blocks import MOST_BLOCKS, BlockChart, block_picture
from explorer.plots.communities.gathering import fitted
from explorer.plots.communities.partition import PartitionChart, partition_picture
from explorer.plots.communities.score import ScoreChart, score_picture

_LAYOUTS = {"Gather the groups": "groups", "Keep nodes in place": "spring"}


class NetworkCard:
    """The graph, with the film's controls. `status` goes below its title."""

    def __init__(self, session: Session, playback: Playback, status: Any) -> None:
        self._playback, self._glide = playback, Glide()
        self.chart = PartitionChart(session.theme)
        self._title, self._about = Text("Network", "title line"), Text("", "note line")
        self._caption = Text("", "line")
        self._layout = picker("Layout of the nodes", _LAYOUTS, width=150)
        self._play = pmui.Button(label="Play", icon="play_arrow", size="small", width=100, margin=0)
        self._play.on_click(lambda _: playback.toggle())
        slider = pmui.IntSlider(
            label="Step of the search",
            start=0,
            end=1,
            size="small",
            show_value=False,
            sizing_mode="stretch_width",
            margin=(0, 10),
            stylesheets=HIDDEN_LABEL,
        )
        self._step, self._count = Control(slider, playback.go), Text("", "note line", width=100)
        back = tool("skip_previous", "Back one step of the search.", lambda: playback.move(-1))
        forward = tool("skip_next", "Forward one step of the search.", lambda: playback.move(1))
        self.view = card(
            self._title,
            self._about,
            plot(self.chart),
            status,
            self._caption,
            row(self._play, back, forward, slider, self._count, gap=4, height=36),
            tools=(self._layout, tool("zoom_out_map", "Show the whole graph.", self.chart.unzoom)),
        )
        on = ["theme", playback.param.shot, self._layout.param.value]
        self._redraw = session.draw(self._paint, self._prepare, on, early=True)
        session.draw(
            self._label_button, on=[playback.param.playing, playback.param.shot], early=True
        )
        self.chart.on_resize(self._redraw)

    def _prepare(self, scene: Scene) -> tuple[Scene, Film, int, Picture] | None:
        if self._playback.shot is None:
            return None
        (film, step), size = self._playback.shot, self.chart.size()
        places = film.spring if self._layout.value == "spring" else None
        places = fitted(film.places(step), size) if places is None else places
        shot = film.grouping.snapshots[step]
        picture = partition_picture(
            film.source.network,
            shot.colours,
            self._glide.towards(places),
            directed=shot.directed,
            size=size,
            edges=film.edges,
            names=film.source.names,
        )
        return scene, film, step, picture

    def _paint(self, prepared: tuple[Scene, Film, int, Picture] | None) -> None:
        if prepared is None:
            return
        scene, film, step, picture = prepared
        if self._playback.painted is None or self._playback.painted[0] is not film:
            self.chart.unzoom()
        self._playback.painted = film, step
        self.chart.set_theme(scene.theme)
        self.chart.set_names(film.source.names)
        self.chart.show(picture)
        self._title.text, self._caption.text = _title(film, step), _caption(film, step)
        self._about.text, self._count.text = _about(film), f"step {step} of {film.last}"
        self._layout.visible = film.spring is not None
        if self._playback.shot == (film, step):
            self._step.put(self._step.widget, end=max(film.last, 1), value=step)
        if self._glide.moving:
            self._redraw()

    def _label_button(self, _scene: Scene) -> None:
        film, step = self._playback.shot or (None, 0)
        label, icon = ("Replay", "replay") if film and step == film.last else ("Play", "play_arrow")
        if self._playback.playing:
            label, icon = "Pause", "pause"
        words = f"{label} the search"
        self._play.param.update(
            label=label, icon=icon, description=words, disabled=film is not None and not film.last
        )


def _title(film: Film, step: int) -> str:
    groups = counted(film.grouping.snapshots[step].group_count, "group")
    if step == film.last:
        return f"The most probable partition found: {groups}"
    return f"Searching: {groups} so far" if step else "The network, undivided"


def _caption(film: Film, step: int) -> str:
    if film.grouping.partition.group_count == 1:
        return "No division explains the edges well enough to repay its cost in the prior."
    if step == film.last:
        return "The search found no further split, move or merge that raises the posterior."
    return f"{film.grouping.snapshots[step].step}."


def _about(film: Film) -> str:
    found, drawn = film.grouping.partition, len(film.edges.source)
    edges = counted(film.edge_count, f"{'' if found.directed else 'un'}directed edge")
    parts = [
        film.source.remark,
        counted(len(found.nodes), "node"),
        edges + (f" ({drawn:,} drawn)" if drawn < film.edge_count else ""),
        f"{'degree-corrected' if found.degree_corrected else 'plain'} model",
    ]
    return " · ".join(filter(None, parts))


class StepCards:
    """The log posterior along the search, and the block densities."""

    def __init__(self, session: Session, playback: Playback) -> None:
        self._playback = playback
        self._score, self._blocks = ScoreChart(session.theme), BlockChart(session.theme)
        self._parts, self._groups = Facts(), Facts()
        self._note = Text("", "note line")
        trade = Text("Gains over one group: a better fit, at a cost in the prior.", "note line")
        self.views = (
            card("Log posterior", self._parts, plot(self._score), trade),
            card("Block densities", self._groups, plot(self._blocks), self._note),
        )
        session.draw(self._paint, self._prepare, ["theme", playback.param.shot], early=True)

    def _prepare(self, scene: Scene) -> tuple[Any, ...] | None:
        if self._playback.shot is None:
            return None
        film, step = self._playback.shot
        grouping, shot = film.grouping, film.grouping.snapshots[step]
        score = score_picture(grouping.snapshots, step, grouping.known)
        return scene, shot, grouping.agreement(step), score, block_picture(shot)

    def _paint(self, prepared: tuple[Any, ...] | None) -> None:
        if prepared is None:
            return
        scene, shot, nmi, score, blocks = prepared
        for chart, picture in ((self._score, score), (self._blocks, blocks)):
            chart.set_theme(scene.theme)
            chart.show(picture)
        self._parts.items = [
            ("log likelihood", number(shot.log_likelihood)),
            ("+ log prior", number(shot.log_prior)),
            ("= log posterior", number(shot.log_posterior)),
        ]
        sizes = " – ".join(dict.fromkeys(f"{size:,}" for size in shot.sizes[[-1, 0]]))
        facts = [("groups", f"{shot.group_count:,}"), ("their sizes", sizes)]
        known = [] if np.isnan(nmi) else [("match with known groups (NMI)", f"{nmi:.3f}")]
        self._groups.items = facts + known
        link = "from a row's group to a column's" if shot.directed else "between two groups"
        self._note.text = (
            f"The share of possible edges that exist {link}."
            if shot.group_count <= MOST_BLOCKS
            else f"The share of possible edges that exist; the {MOST_BLOCKS} largest groups."
        )
