"""The Communities screen: choose a network, and watch it fall into groups."""

from __future__ import annotations

import time

import panel as pn
import panel_material_ui as pmui

from explorer import export
from explorer.app.communities.cards import NetworkCard, StepCards
from explorer.app.communities.playback import Film, Playback
from explorer.app.communities.sources import INFERRED, TRUE, Chooser, Recipe
from explorer.app.jobs import Job, Reporter
from explorer.app.lessons.presenting import Keys
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import grid, stack
from explorer.data import Upload

_REST_SECONDS = 0.15  # a search cannot be interrupted, so a slider gets this long to move on


class Communities:
    """A new network is played from the start. A change to it or to the model shows the result."""

    def __init__(self, session: Session) -> None:
        self._session, self._playback = session, Playback(session)
        self._job = Job(session, "Searching for communities…", lane="communities")
        self._shown: tuple[Recipe, Upload | None] | None = None
        self._saving = Job(session, lane="files")
        download = pmui.Button(
            label="Download",
            icon="download",
            description="Download: each node's group in the final partition, as CSV.",
            size="small",
            variant="outlined",
            height=30,
            margin=0,
        )
        download.on_click(self._download)
        self._chooser = Chooser(self._search, download)
        network = NetworkCard(session, self._playback, self._job.view)
        cards = grid(
            network.view,
            *StepCards(session, self._playback).views,
            areas=["a b", "a c"],
            columns="minmax(0, 1.7fr) minmax(0, 1fr)",
            rows="minmax(0, 1fr) minmax(0, 1.1fr)",
        )
        styles = {"min-height": "560px"}
        self.view = stack(
            self._chooser.view, cards, gap=4, sizing_mode="stretch_both", styles=styles
        )
        playback = self._playback
        session.keys["Communities"] = Keys(
            playback.toggle, lambda: playback.move(1), lambda: playback.move(-1)
        )
        session.draw(lambda _: self._follow(TRUE), on=["dataset"])
        session.draw(lambda _: self._follow(INFERRED), on=["dataset", "result", "cutoff"])
        session.frames.tickers.append(self._restore)
        self._search(self._chooser.recipe, None)

    def _follow(self, network: str) -> None:
        if self._chooser.recipe.network == network:
            self._search(self._chooser.recipe, self._chooser.upload)

    def _search(self, recipe: Recipe, upload: Upload | None) -> None:
        scene: Scene = self._session.scene()

        def work(report: Reporter) -> Film:
            time.sleep(_REST_SECONDS)
            report()
            source = recipe.source(scene, upload)
            report()
            return Film.of(source, **recipe.search_options())

        def done(film: Film) -> None:
            old, old_upload = self._shown or (None, None)
            same = old is not None and (old.network, old.seed) == (recipe.network, recipe.seed)
            self._playback.load(film, play=not (same and old_upload is upload))
            self._shown = recipe, upload

        self._job.start(work, done)

    def _restore(self) -> None:
        """Between searches the controls say what is on screen, also after a failure or a file."""
        if self._shown and not self._job.running and self._chooser.recipe is not self._shown[0]:
            self._chooser.show(*self._shown)

    def _download(self, _event: object) -> None:
        if self._job.running or self._playback.shot is None:
            self._session.tell("The partition can be downloaded once the search has ended.")
            return
        found = self._playback.shot[0].grouping.partition
        self._session.desk.deliver(
            self._saving,
            "communities.csv",
            lambda path: export.write_table(found.table(), path),
            lambda name, _: self._session.tell(f"{name} is in your downloads.", "success"),
        )


def communities(session: Session) -> pn.Column:
    return Communities(session).view
