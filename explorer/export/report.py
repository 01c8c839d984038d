"""One HTML file with the plots, the tables and the settings, which works offline."""

from __future__ import annotations

from dataclasses import replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.export.code import python_lines
from explorer.export.results import node_frame
from explorer.export.targets import Target, writing
from explorer.files import ASSETS

if TYPE_CHECKING:
    import pandas as pd

    from explorer.data import Dataset
    from explorer.inference import Posterior
    from explorer.plots.arrangement import Arrangement
    from explorer.plots.cutoff import Cutoff
    from explorer.study import Study

MOST_ROWS = 5_000
_LEAST_PROBABILITY = 0.01


def write_report(
    study: Study,
    path: Target,
    cutoff: Cutoff | None = None,
    arrangement: Arrangement | None = None,
) -> None:
    """Write a study's report; `cutoff` and `arrangement` say how to draw its network."""
    import jinja2
    from bokeh.resources import Resources

    from explorer.plots import LIGHT, Cutoff
    from explorer.plots.cutoff import choose_edges

    posterior, dataset, cutoff = study.posterior, study.dataset, cutoff or Cutoff()
    assert posterior is not None
    with writing(path, "report") as scratch:
        summary, chosen = posterior.summary(), choose_edges(posterior, cutoff)
        facts = {name: f"{summary[name]:,}" for name in ("nodes", "cascades", "events")}
        facts["edges drawn"] = f"{'' if chosen.complete else 'over '}{len(chosen.edges.source):,}"
        if not posterior.is_point:
            facts["expected to be false"] = f"{chosen.expected_false:,.1f}"
        nodes = node_frame(posterior, dataset.node_table)
        templates = jinja2.FileSystemLoader(ASSETS / "report")
        environment = jinja2.Environment(loader=templates, autoescape=True)
        # Bokeh's documents define a model before they refer to it, so their order must stay.
        environment.policies["json.dumps_kwargs"] = {"sort_keys": False}
        page = environment.get_template("report.html").render(
            dataset=dataset,
            summary=summary,
            facts=facts,
            settings=_settings(posterior, summary),
            is_point=posterior.is_point,
            cutoff=cutoff,
            plots=_plots(posterior, dataset, cutoff, arrangement),
            tables={
                "Edges": _table(_strongest(posterior)),
                "Nodes": _table(nodes.sort_values("out_weight", ascending=False, kind="stable")),
            },
            most_rows=MOST_ROWS,
            code=python_lines(study),
            theme=LIGHT,
            version=version("cascade-explorer"),
            bokeh=Resources("inline", components=["bokeh"], log_level="warn").js_raw,
        )
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")


def _settings(posterior: Posterior, summary: dict[str, Any]) -> dict[str, str]:
    options = posterior.settings.options() | {"model": summary["model"]}
    rows = {name: _words(value) for name, value in (summary["fixed"] | options).items()}
    if posterior.settings.knowledge:
        rows["edges"] = str(posterior.settings.knowledge)
    rows["model"] += f", because {posterior.model_reason}"
    rows |= {name: f"{_words(value)}, learned" for name, value in summary["learned"].items()}
    figures = {"log evidence": summary["log_evidence"], "median ESS": summary["ess_median"]}
    rows |= {name: f"{value:,.1f}" for name, value in figures.items() if value is not None}
    return {name: rows[name] for name in sorted(rows) if rows[name]}


def _words(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_words, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _strongest(posterior: Posterior) -> pd.DataFrame:
    """The top of the edge table, without working out the rest of it."""
    pairs = posterior.strongest(MOST_ROWS + 1)
    kept = pairs.probability >= _LEAST_PROBABILITY
    return posterior.table(type(pairs)(*(column[kept] for column in pairs))).dropna(
        axis=1, how="all"
    )


def _table(frame: pd.DataFrame) -> dict[str, Any]:
    top = frame.head(MOST_ROWS)
    columns = [
        [float(f"{v:.4g}") if np.isfinite(v) else None for v in column]
        if column.dtype.kind == "f"
        else column.tolist()
        for _, column in top.items()
    ]
    rows = list(zip(*columns, strict=True))
    return {"columns": list(frame.columns), "rows": rows, "cut": len(frame) > len(top)}


def _plots(
    posterior: Posterior, dataset: Dataset, cutoff: Cutoff, arrangement: Arrangement | None
) -> dict[str, Any]:
    """Each plot's Bokeh document, by its place on the page."""
    import holoviews as hv
    from bokeh.embed import json_item

    from explorer import plots
    from explorer.data import Network
    from explorer.plots.results import arrangement_of

    table = dataset.node_table and dataset.node_table.on(posterior.nodes)
    truth = dataset.truth and dataset.truth.on(posterior.nodes)
    coordinates = table and table.coordinates
    arrangement = arrangement or arrangement_of(posterior, truth, coordinates=coordinates)
    if table is not None and table.labels is not None:
        cascades = replace(posterior.problem.cascades, nodes=table.labels)
        posterior = replace(posterior, problem=replace(posterior.problem, cascades=cascades))
    # Once the nodes are placed, all that the plots take from a network is its groups.
    groups = truth.groups if truth else None
    if groups is None and table is not None:
        groups = table.group_codes
    no_edges = np.empty(0, np.int32)
    known = Network(posterior.nodes, no_edges, no_edges, groups=groups)
    layers = ["weight"] if posterior.is_point else ["probability", "uncertainty"]
    views = {
        "network": plots.plot_network(posterior, known, cutoff=cutoff, arrangement=arrangement),
        **{
            layer: plots.plot_heatmap(posterior, layer, known, arrangement=arrangement)
            for layer in layers
        },
        "prior": plots.plot_prior(posterior),
        "progress": plots.plot_progress(posterior),
    }
    items = {}
    for place, view in views.items():
        figure = hv.render(view, backend="bokeh")
        title = "Network" if place == "network" else figure.title.text
        figure.update(title=None, sizing_mode="stretch_both", width=None, height=None)
        items[place] = {"title": title, "item": json_item(figure, f"plot-{place}")}
    return items
