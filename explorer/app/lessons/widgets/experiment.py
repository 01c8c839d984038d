"""Choose where cascades start, against the policies of the Spread tab."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import param

from explorer.analysis.experiments import Experiment, World, experiments
from explorer.analysis.information import expected_information
from explorer.app.lessons.widget import Changes, Drawn, Point, Size, Widget, button, figure, plot
from explorer.app.lessons.widgets.village import believed, lettered, ring_around
from explorer.inference import Settings
from explorer.plots.bands import between
from explorer.plots.chart import Picture
from explorer.plots.graph import GraphChart
from explorer.plots.teaching.sketch import Disc, RaceChart, columns

NAMES = tuple("ABCDEFGHIJKLMN")
_PAIRS = "AD AE BE BF CF CG DH DI EI EJ FK FL GL GM JN"
_TRUTH = lettered(NAMES, _PAIRS.split()).with_weights(0.65, 0.9)
# On a ring and out of order, so that the layout gives nothing away.
_ANGLES = 2 * np.pi * np.array(["AHEMDLBNGICKFJ".index(name) for name in NAMES]) / len(NAMES)
_PLACES = 0.82 * np.column_stack([np.sin(_ANGLES), np.cos(_ANGLES)])
_SETTINGS = Settings.from_options({"prior.density": 0.1, "prior.mean": 0.7, "prior.shape": 5})
_ROUNDS, _BATCH = 10, 2
_MOST_GAMES = 20
_RIVALS = {"policy": ("information", "warm"), "random": ("uniform", "muted")}


@lru_cache(maxsize=64)
def _played(luck: int, choices: tuple[int, ...]) -> Experiment:
    if not choices:
        return Experiment.begin(World(_TRUTH, seed=luck), _SETTINGS)
    return _played(luck, choices[:-1]).run([choices[-1]] * _BATCH)


@lru_cache(maxsize=4 * _MOST_GAMES)
def _rival(luck: int, rival: str) -> np.ndarray:
    """The bits of uncertainty that a policy has left after each round."""
    start = _played(luck, ())
    rounds = experiments(start, _RIVALS[rival][0], _ROUNDS * _BATCH, _BATCH)
    return np.array([state.uncertainty for state in (start, *rounds)])


class NextExperiment(Widget):
    """A click on a node starts two cascades there. A game has ten rounds."""

    key = "experiment"
    pace = 0.3

    choices = param.List([], bounds=(0, _ROUNDS), precedence=-1, doc="Nodes so far; A is 1.")
    luck = param.Integer(0, bounds=(0, 10**9), precedence=-1)
    hints = param.Boolean(False, label="Expected information")
    rivals = param.Boolean(False, label="Rivals")
    games = param.Integer(1, bounds=(1, _MOST_GAMES), label="Games")

    @cached_property
    def _states(self) -> list[Experiment]:
        choices = tuple(int(node - 1) % len(NAMES) for node in self.choices)
        return [_played(self.luck, choices[:rounds]) for rounds in range(len(choices) + 1)]

    @cached_property
    def gains(self) -> np.ndarray:
        return expected_information(self._states[-1].posterior).gain

    @property
    def activity(self) -> np.ndarray:
        """The number of cascades that each node was in."""
        return np.bincount(self._states[-1].fit.cascades.node, minlength=len(NAMES))

    @cached_property
    def curves(self) -> dict[str, np.ndarray]:
        """The uncertainty after each round, the student's and the rivals'."""
        curves = {"you": np.array([state.uncertainty for state in self._states])}
        rivals = _RIVALS if self.rivals else ()
        return curves | {name: _rival(self.luck, name)[: len(self._states)] for name in rivals}

    @cached_property
    def _games(self) -> dict[str, np.ndarray]:
        lucks = range(self.luck, self.luck + self.games)
        return {name: np.array([_rival(luck, name) for luck in lucks]) for name in _RIVALS}

    @plot(GraphChart, share=1.25)
    def network(self, size: Size) -> Drawn:
        title = f"Round {len(self.choices) + 1} of {_ROUNDS}"
        title = title if len(self.choices) < _ROUNDS else "Game over"
        drawn = believed(title, self._states[-1].posterior, _PLACES, size, haze=False)
        figures = (
            [f"{gain:.1f}" for gain in self.gains] if self.hints else self.activity.astype(str)
        )
        x, y = (1.25 * _PLACES).T.copy()
        drawn.picture["labels"] = {"x": x, "y": y, "text": list(figures), "lift": np.zeros(len(x))}
        if not self.hints:
            return drawn._replace(key=(("times active", "ink"),))
        drawn.picture["rings"] = ring_around(drawn.picture, int(self.gains.argmax()))
        return drawn._replace(key=(("information", "ink"),))

    @plot(RaceChart)
    def race(self, size: Size) -> Drawn:
        return _race("Bits", self.curves, {})

    @plot(RaceChart)
    def tournament(self, size: Size) -> Drawn:
        means = {name: games.mean(axis=0) for name, games in self._games.items()}
        return _race("Bits of doubt: the games’ mean and range", means, self._games)

    @button("New game")
    def new_game(self) -> Changes:
        return {"choices": [], "luck": self.luck + 1}

    @figure("you")
    def yours(self) -> str:
        return f"{self.curves['you'][-1]:.1f} bits"

    @figure("the policy")
    def policy(self) -> str:
        return f"{_rival(self.luck, 'policy')[len(self.choices)]:.1f} bits"

    @figure("random")
    def random(self) -> str:
        return f"{_rival(self.luck, 'random')[len(self.choices)]:.1f} bits"

    @figure("the last round taught")
    def taught(self) -> str:
        return f"{-np.diff(self.curves['you'])[-1]:.1f} bits" if self.choices else "–"

    @figure("cascades to match random’s 20")
    def needed(self) -> str:
        ours, theirs = (games.mean(axis=0) for games in self._games.values())
        matched = np.flatnonzero(ours <= theirs[-1])
        return str(_BATCH * matched[0]) if len(matched) else "more than 20"

    def played(self) -> Changes:
        return self.counted_up("games")

    def clicked(self, plot: str, chart: Any, at: Point) -> Changes:
        node = chart.hit(*at) if plot == "network" else None
        playable = isinstance(node, int) and len(self.choices) < _ROUNDS
        return {"choices": [*self.choices, node + 1]} if playable else {}  # type: ignore[operator]


def _race(title: str, curves: dict[str, np.ndarray], games: dict[str, np.ndarray]) -> Drawn:
    colours = {"you": "accent"} | {name: colour for name, (_, colour) in _RIVALS.items()}
    picture: Picture = {mark: {} for c in colours.values() for mark in (c, f"under_{c}")}
    ends = []
    for name, bits in curves.items():
        x, colour = _BATCH * np.arange(len(bits)), colours[name]
        picture[colour] = {"x": x, "y": bits}
        ends.append(Disc(x[-1], bits[-1], 11, colour))
        if name in games:
            picture[f"under_{colour}"] = between(x, games[name].min(0), games[name].max(0))
    picture["discs"] = columns(ends[::-1])
    limits = (-0.5, _ROUNDS * _BATCH + 0.5), (0, 1.05 * bits[0])
    key = tuple((name, colours[name]) for name in curves)
    return Drawn(title, picture, key, lambda chart: chart.frame(*limits, "cascades"))
