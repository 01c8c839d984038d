"""The karate club under a prior of the student's choosing, with the Prior lab's checks."""

from __future__ import annotations

from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
import param

from explorer.analysis.checks import PriorCheck
from explorer.analysis.heldout import held_out_score
from explorer.analysis.predictive import Predictive, predict
from explorer.analysis.prior_draws import draw_prior_networks
from explorer.analysis.scores import interval_coverage
from explorer.analysis.sweep import sweep_prior
from explorer.app.lessons.widget import Changes, Drawn, Point, Size, Widget, figure, plot, signed
from explorer.app.lessons.widgets.village import inspected
from explorer.data import Network, load_demo
from explorer.inference import Posterior, Run, Settings
from explorer.plots.arrangement import arrange
from explorer.plots.bands import BandChart, band_picture
from explorer.plots.communities.partition import GREY
from explorer.plots.curves import WeightChart
from explorer.plots.cutoff import Cutoff, choose_edges
from explorer.plots.graph import Edges, GraphChart, graph_picture
from explorer.plots.results import true_weight
from explorer.plots.sweep import SweepChart

_DENSITIES = (0.01, 0.7)
_NETWORKS = 20
_EXAMPLE = (0, 1)
_ORANGE = 1

_karate = cache(partial(load_demo, "karate"))


def _truth() -> Network:
    truth = _karate().truth
    assert truth is not None
    return truth


@cache
def _places() -> np.ndarray:
    return arrange(len(_truth().nodes), _truth().source, _truth().target).positions


@lru_cache(maxsize=8)
def _fit(seen: int, density: float, mean: float, shape: float) -> Posterior:
    options = {"prior.density": density, "prior.mean": mean, "prior.shape": shape}
    return Run(_karate().cascades, Settings.from_options(options), seen).finish()


@lru_cache(maxsize=4)
def _sweep(seen: int, mean: float, shape: float) -> pd.DataFrame:
    densities = np.geomspace(*_DENSITIES, 17).round(3)
    return sweep_prior(_fit(seen, 0.1, mean, shape), "prior.density", densities)


class WrongPrior(Widget):
    """A click on the evidence sets the density."""

    key = "wrong-prior"

    cascades = param.Integer(20, bounds=(10, 200), step=5, label="Cascades seen")
    density = param.Number(0.14, bounds=_DENSITIES, label="Prior density")
    mean = param.Number(0.3, bounds=(0.05, 0.95), step=0.05, label="Prior mean weight")
    shape = param.Number(3.0, bounds=(1, 200), label="Confidence a")

    @property
    def posterior(self) -> Posterior:
        return _fit(self.cascades, self.density, self.mean, self.shape)

    @cached_property
    def _claimed(self) -> tuple[Edges, np.ndarray]:
        """The edges that are likelier than not, and which of them are false."""
        edges, truth = choose_edges(self.posterior, Cutoff()).edges, _truth()
        # At density 0.5 an untested pair is at exactly even odds, and rounding must not decide.
        edges = edges.take(edges.probability > 0.5001)
        false = np.ones((len(truth.nodes),) * 2, bool)
        false[truth.source, truth.target] = False
        return edges, false[edges.source, edges.target]

    @cached_property
    def _predictive(self) -> Predictive:
        posterior, rng = self.posterior, np.random.default_rng(0)
        networks = draw_prior_networks(posterior, _NETWORKS, rng)
        return predict(posterior, networks, posterior.problem.cascades, rng, knows_nodes=False)

    @plot(GraphChart)
    def network(self, size: Size) -> Drawn:
        (edges, false), names = self._claimed, _truth().nodes
        picture = graph_picture(names, _places(), edges, size=size)
        for mark in ("edges", "heads"):
            picture[mark]["colour"] = np.where(false, _ORANGE, 0).astype(np.uint8)
        picture["nodes"]["colour"][:] = GREY
        key = (("true", "accent"), ("false", "warm"))
        return Drawn("Edges that are likelier than not", picture, key, lambda c: c.set_names(names))

    @plot(partial(BandChart, "size"))
    def sizes(self, size: Size) -> Drawn:
        check = PriorCheck(self._predictive, None, None, None, (), ())
        return Drawn("Cascades that the prior imagines, and real ones", band_picture(check, "size"))

    @plot(WeightChart)
    def edge(self, size: Size) -> Drawn:
        edge = self.posterior.edge(*_EXAMPLE)
        title = f"One true edge, {edge.source} → {edge.target}"
        return inspected(title, edge, true_weight(_truth(), *_EXAMPLE))

    @plot(partial(SweepChart, "log_evidence"))
    def evidence(self, size: Size) -> Drawn:
        table = _sweep(self.cascades, self.mean, self.shape).copy()
        table.attrs["current"] = self.density

        def describe(chart: SweepChart) -> None:
            chart.x_label = "prior density"
            chart.show_table(table)

        return Drawn("How well each prior foresaw the data", {}, describe=describe)

    @figure("edges drawn")
    def drawn(self) -> str:
        return str(len(self._claimed[1]))

    @figure("false edges")
    def false(self) -> str:
        return str(self._claimed[1].sum())

    @figure("mean size, imagined")
    def imagined(self) -> str:
        return f"{self._predictive.figures('size')[0].mean():.1f}"

    @figure("observed")
    def observed(self) -> str:
        return f"{self.posterior.problem.cascades.sizes.mean():.1f}"

    @figure("90% intervals that hold the truth")
    def coverage(self) -> str:
        return f"{interval_coverage(self.posterior, _truth(), [0.9]).observed.iloc[0]:.0%}"

    @figure("held-out score")
    def held_out(self) -> str:
        return signed(held_out_score(self.posterior).mean)

    def clicked(self, plot: str, chart: Any, at: Point) -> Changes:
        density = chart.value_at(at[0]) if plot == "evidence" else None
        return {} if density is None else {"density": density}
