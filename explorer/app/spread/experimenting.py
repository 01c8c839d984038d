"""Learn a simulated network from nothing, by hand or by a policy, and race the policies."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.experiments import Experiment, World, cascades_needed, race
from explorer.analysis.information import expected_information
from explorer.analysis.replay import causes
from explorer.analysis.sources import POLICIES
from explorer.app.jobs import Job, Reporter
from explorer.app.lab.controls import button
from explorer.app.lab.following import settled
from explorer.app.scene import Scene
from explorer.app.spread.mode import Mode, Shading, gain_scale
from explorer.app.style import card, grid, picker, plot, row, tool
from explorer.app.text import Facts, Text, counted, number
from explorer.errors import InputError
from explorer.inference import Settings, obstacle
from explorer.plots.graph import Edges
from explorer.plots.spread.outcomes import MEASURES, RaceChart, race_picture

MOST_NODES = 300
_SEEDS, _BATCHES, _DRAWS = 5, 30, 100
_OUTDATED = "The settings have changed. Start again to use the new ones."
_PACE = 0.35  # seconds between a policy's batches, so that they can be watched


class Turn(NamedTuple):
    """An experiment with all that is shown of it. `curve` has rows (cascades, error, bits)."""

    state: Experiment
    gain: np.ndarray
    curve: tuple[tuple[int, float, float], ...]
    added: int

    @classmethod
    def of(cls, state: Experiment, before: Turn | None = None) -> Turn:
        gain = expected_information(state.posterior, state.world.seed, _DRAWS).gain
        curve = (*(before.curve if before else ()), (state.count, state.error, state.uncertainty))
        return cls(state, gain, curve, state.count - (before.state.count if before else 0))


def _setting(scene: Scene) -> tuple[World, Settings]:
    """The true network, under the model and the prior on screen and the quickest method.

    The prior stays as it is. Were it learned anew, the first cascades would mostly move the
    density, and the uncertainty could rise.
    """
    truth, model, settings = scene.dataset.truth, scene.posterior.model.key, scene.settings
    if truth is None or truth.weight is None:
        raise InputError(
            "An experiment needs a known network with weights. Simulate one in the sidebar, or "
            "see Next source for where to start a real cascade."
        )
    if len(truth.nodes) > MOST_NODES:
        raise InputError(f"Live experiments take {MOST_NODES} nodes at most. See Next source.")
    method = settings.method.key if obstacle(model, settings.prior.key, "bp") else "bp"
    values = scene.posterior.values
    held = {name: values[name] for name in scene.posterior.learned if name.startswith("prior.")}
    return World(truth, model, settings.seed), settings.changed(
        {"model": model, "method": method} | held
    )


def _verdict(table: pd.DataFrame | None, racing: bool) -> str:
    if table is None:
        return "Each policy learns this network from nothing. Can you learn it sooner?"
    bands = f"Lines are means and bands are ranges, over {counted(table.seed.nunique(), 'seed')}"
    if racing or table.groupby(["policy", "cascades"]).size().min() < _SEEDS:
        return bands + ("…" if racing else ".")
    mean = table.pivot_table("error", "cascades", "policy")
    count, length = mean.index.to_numpy(), mean.index[-1]
    needed = cascades_needed(count, mean.information.to_numpy(), mean.uniform.iloc[-1])
    took = f"{needed:,.0f}" if needed <= length else "more"
    return f"{bands}. Information needed {took} cascades for the error of uniform's {length:,}."


class Experimenting(Mode):
    title = "Experiments"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        session = self.session
        self._job = Job(session, lane="spread")
        self._racing = Job(session, "Racing…", lane="race")
        self._for: tuple | None = None  # the data and the settings that the experiment began with
        self._turn: Turn | None = None
        self._painted: Turn | None = None
        self._clicks: list[int] = []
        self._race: list[dict[str, Any]] = []  # the race's thread appends to it
        self._problem, self._playing, self._due, self._drawn = "", False, 0.0, 0
        self._painted_at = 0.0
        options = {f"by {policy.title.lower()}": key for key, policy in POLICIES.items()}
        self._policy = picker("Policy", options, width=124)
        self._policy.param.watch(self.redraw, "value")
        self._play = button(
            "Let it choose", "a policy starts the cascades.", self.toggle, variant="outlined"
        )
        self._summary = Text("", "note")
        again = tool("restart_alt", "Start again, with no cascades.", self._restart)
        self.controls = row(self._play, self._policy, self._summary, again, gap=8)
        self._go = button("Race", "run every policy with five seeds, or stop.", self._start_race)
        self._go.param.update(icon="flag")
        self._charts = {measure: RaceChart(measure, session.theme) for measure in MEASURES}
        self._facts, self._note = Facts(), Text("", "note", height=36)
        self.side = grid(
            card("Uncertainty", self._facts, plot(self._charts["uncertainty"])),
            card("Policies' race", self._note, plot(self._charts["error"]), tools=(self._go,)),
            areas=["a", "b"],
            columns="minmax(0, 1fr)",
            rows="minmax(0, 1fr) minmax(0, 1.15fr)",
        )
        session.frames.tickers.append(self._tick)
        session.param.watch(self._forget, "dataset")
        session.param.watch(self.redraw, "result")

    def click(self, node: int) -> None:
        if self._turn is not None:
            self._clicks.append(node)
            self.session.frames.wake()

    def toggle(self) -> None:
        self._playing = not self._playing and self._turn is not None
        self.redraw()

    def move(self, steps: int) -> None:
        if steps > 0 and self._turn is not None and not self._job.running:
            self._advance(self._turn, [])

    def _batch(self, turn: Turn) -> int:
        return -(-len(turn.gain) // 5)

    def _forget(self, *_: object) -> None:
        self._turn, self._race, self._playing, self._problem = None, [], False, ""
        self._clicks.clear()
        self._racing.cancel()
        self._job.cancel()
        self.redraw()

    def _begin(self, scene: Scene) -> None:
        self._forget()
        self._job.start(
            lambda _: Turn.of(Experiment.begin(*_setting(scene))), self._take, self._fail
        )

    def _given(self) -> tuple:
        frame = self.session.frame
        return self.session.dataset, frame and frame.request.settings

    def _restart(self) -> None:
        if self._for != self._given():
            self._forget()
        elif self._turn is not None:
            world, settings = self._turn.state.world, self._turn.state.fit.settings
            self._playing, self._clicks = False, []
            self._job.start(lambda _: Turn.of(Experiment.begin(world, settings)), self._take)

    def _advance(self, turn: Turn, clicks: list[int]) -> None:
        """Run the user's sources or, with none, a batch of the policy's."""
        state, policy, batch = turn.state, self._policy.value, self._batch(turn)
        batch -= state.count % batch  # so that the policy stops where the race does
        self._due = time.monotonic() + _PACE
        self._job.start(
            lambda _: Turn.of(state.run(clicks or state.choose(policy, batch)), turn),
            self._take,
            self._fail,
        )

    def _take(self, turn: Turn) -> None:
        length, count = _BATCHES * self._batch(turn), turn.state.count
        self._turn = turn
        self._playing &= count // length == (count - turn.added) // length
        self.redraw()

    def _fail(self, error: Exception) -> None:
        self._playing = False
        if self._turn is None and isinstance(error, InputError):
            self._problem = str(error)
        else:
            self.session.frames.report(error)
        self.redraw()

    def _start_race(self) -> None:
        if self._racing.running:
            self._racing.cancel()
        elif (turn := self._turn) is not None:
            world, settings, batch = turn.state.world, turn.state.fit.settings, self._batch(turn)
            rows = self._race = []

            def work(report: Reporter) -> None:
                seeds = range(world.seed, world.seed + _SEEDS)
                for line in race(world, _BATCHES * batch, batch, seeds, settings=settings):
                    report()
                    rows.append(line)

            self._racing.start(work, self.redraw)
        self.redraw()

    def _tick(self) -> None:
        session = self.session
        begun = self._race or (self._turn and self._turn.state.count)  # which only the user erases
        due = self._for != self._given() and not begun
        if due and self.watched and settled(session) is not None:
            self._for = self._given()
            self._begin(session.scene())
        if self._drawn != len(self._race) and time.monotonic() > self._painted_at + 2 * _PACE:
            self.redraw()
        if self._turn is None or self._job.running:
            return
        if self._clicks:
            clicks, self._clicks = self._clicks, []
            self._advance(self._turn, clicks)
        elif self._playing and self.watched:
            if (wait := self._due - time.monotonic()) <= 0 and self._painted is self._turn:
                self._advance(self._turn, [])
            self.session.frames.wake(max(wait, 0.05))

    def shading(self, scene: Scene) -> Shading:
        turn = self._turn
        if self._for is None or self._for[0] is not scene.dataset:
            return Shading("Experiments", "Waiting for the fit to end…", gain_scale(None))
        if turn is None:
            title = "No experiments can be run here" if self._problem else "Experiments"
            return Shading(title, self._problem or "Working…", gain_scale(None))
        state, cascades = turn.state, turn.state.fit.cascades
        title, key = (
            "Click a node to start a cascade there",
            "Nothing is known of this network yet.",
        )
        extras: dict[str, Any] = {"ringed": state.sources[state.count - turn.added :], "quiet": 0.9}
        if turn.added:
            reached = counted(int(cascades.sizes[-turn.added :].sum()) - turn.added, "other node")
            key = f"The last {counted(turn.added, 'cascade')} reached {reached}."
        if turn.added == 1:
            key = f"The cascade from {scene.names[state.sources[-1]]} reached {reached}."
            _, node, parent, chance = causes(state.posterior, state.count - 1, 0.15)
            extras["past"] = Edges(parent, node, chance, chance).take(parent >= 0)
        return Shading(
            title, key, gain_scale(turn.gain), turn.gain, state.posterior, None, extras, turn
        )

    def paint(self, scene: Scene, shading: Shading) -> None:
        turn, rows, racing = shading.state, list(self._race), self._racing.running
        self._painted, self._painted_at = turn, time.monotonic()
        label, icon = ("Stop", "pause") if self._playing else ("Let it choose", "play_arrow")
        self._play.param.update(label=label, icon=icon, disabled=turn is None)
        self._go.param.update(label="Stop" if racing else "Race", disabled=turn is None)
        outdated = turn is not None and self._for != self._given()
        self._summary.text = _OUTDATED if outdated else POLICIES[self._policy.value].summary
        count, error, bits = np.transpose(turn.curve) if turn else np.empty((3, 0))
        self._facts.items = [
            (name, number(values[-1]))
            for name, values in (
                ("your cascades", count),
                ("bits in doubt", bits),
                ("error", error),
            )
            if turn
        ]
        self._drawn, table = len(rows), pd.DataFrame(rows) if rows else None
        self._note.text = _verdict(table, racing)
        for measure, own in (("error", error), ("uncertainty", bits)):
            chart = self._charts[measure]
            chart.reach = 10
            chart.set_theme(scene.theme)
            if turn and (rows or self._playing):
                chart.reach = _BATCHES * self._batch(turn)
            chart.show(race_picture(table, measure, (count, own)))
