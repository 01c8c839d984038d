"""The Tables tab: edges and nodes, searched and sorted on the server and sent a page at a time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui

from explorer.app.jobs import Job
from explorer.app.keeping.parts import Grid
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import HIDDEN_LABEL, card, grid, row, tool
from explorer.app.text import Text, counted, number
from explorer.export.results import node_frame
from explorer.inference.pairwise import Pairs

_PAGE, _MOST_EDGES, _LEAST_PROBABILITY = 100, 50_000, 0.01
_FEW_NODES = 20  # for a search that matches no more, every pair of theirs is listed
_ARROW = re.compile("->|→")
_HELP = {
    "weight": "The mean weight, given that the edge exists.",
    "weight_sd": "Its sd, given that the edge exists.",
    "weight_low": "The lower end of the weight's central 90% interval.",
    "weight_high": "The upper end of the weight's central 90% interval.",
    "expected_weight": "The mean weight, counting no edge as zero.",
    "cascades": "How many cascades reached the node.",
    "started": "In how many of them nobody was earlier.",
    "in_degree": "The sum of the probabilities of its edges in.",
    "out_degree": "The sum of the probabilities of its edges out.",
    "in_weight": "The sum of the expected weights of its edges in.",
    "out_weight": "The sum of the expected weights of its edges out.",
}


class Found(NamedTuple):
    """The rows that match a search, and what a click on each selects: [row, node or both ends]."""

    table: pd.DataFrame
    targets: np.ndarray
    words: str


def matching(scene: Scene, text: str) -> np.ndarray:
    """Which nodes have this name or label; failing that, which have the text in theirs."""
    wanted = text.strip().lower()
    names = np.strings.lower(np.array([scene.posterior.nodes, scene.names], "T"))
    exact = (names == wanted).any(axis=0)
    return np.asarray(exact if exact.any() else (np.strings.find(names, wanted) >= 0).any(axis=0))


def find_edges(scene: Scene, text: str) -> Found:
    """The edges of the matching nodes; `ann -> bo` matches each end by itself."""
    posterior, count = scene.posterior, len(scene.names)
    ends = [matching(scene, part) for part in _ARROW.split(text, maxsplit=1)]
    few = min(ends, key=np.count_nonzero).nonzero()[0]
    whole = bool(text.strip()) and len(few) <= _FEW_NODES and len(few) * count <= _MOST_EDGES
    if whole:
        these, others = np.repeat(few, count), np.tile(np.arange(count), len(few))
        keys = np.unique(np.r_[these * count + others, others * count + these])
        source, target = np.divmod(keys[keys // count != keys % count], count)
        probability = posterior.at(lambda columns: columns.probability, source, target)
        pairs = Pairs(source, target, probability, posterior.at(lambda c: c.weight, source, target))
    else:
        pairs = posterior.strongest(_MOST_EDGES)
    kept = pairs.probability >= (0 if whole and not posterior.is_point else _LEAST_PROBABILITY)
    words = "pair" if whole else "edge"
    scope = "" if whole or posterior.is_point else f" of probability {_LEAST_PROBABILITY} or more"
    if not whole and kept.sum() == _MOST_EDGES:
        scope = f" among the {_MOST_EDGES:,} likeliest"
    if len(ends) == 2:
        kept &= ends[0][pairs.source] & ends[1][pairs.target]
    else:
        kept &= ends[0][pairs.source] | ends[0][pairs.target]
    order = np.lexsort((-pairs.weight, -pairs.probability.round(9)))
    pairs = Pairs(*(column[order[kept[order]]] for column in pairs))
    table = posterior.table(pairs)
    if posterior.is_point:
        table = table[["source", "target", "weight"]]
    names = pd.array(scene.names, dtype="str")
    table = table.assign(source=names.take(pairs.source), target=names.take(pairs.target))
    return Found(table, np.column_stack(pairs[:2]), counted(len(table), words) + scope)


def find_nodes(scene: Scene, nodes: pd.DataFrame, text: str) -> Found:
    """The rows of the node table whose name, label or group matches."""
    kept = matching(scene, text)
    if "group" in nodes:
        kept |= (nodes["group"].str.lower() == text.strip().lower()).to_numpy()
    return Found(nodes[kept], np.flatnonzero(kept)[:, None], counted(int(kept.sum()), "node"))


class Tables:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._job = Job(session, lane="tables")
        self._found = Found(pd.DataFrame(), np.empty((0, 1), int), "")
        self._nodes: tuple[Any, pd.DataFrame] | None = None
        self._sort: tuple[str, bool] | None = None
        self._page, self._shown, self._behind = 0, np.empty(0, int), False
        self._which = pmui.RadioButtonGroup(
            label="Table",
            options=["Edges", "Nodes"],
            size="small",
            margin=0,
            stylesheets=HIDDEN_LABEL,
            sx={"& .MuiToggleButton-root": {"py": "3px", "px": 2, "fontSize": "0.82rem"}},
        )
        self._search = pmui.TextInput(
            label="Search",
            placeholder="a name, or  from -> to",
            size="small",
            width=250,
            margin=(0, 8),
            sx={"& input": {"py": "5px"}, "& label:not([data-shrink=true])": {"mt": "-3px"}},
        )
        self._count, self._place = Text("", "line"), Text("", "note line", width=110)
        self._grid = Grid(self._clicked, clickable=True, sizing_mode="stretch_both")
        self._back = tool("chevron_left", "Previous page", lambda: self._turn(-1))
        self._next = tool("chevron_right", "Next page", lambda: self._turn(1))
        hint = (
            "Click a heading to sort, or a row to see it in Explore. Export has the whole tables."
        )
        table = card(
            row(self._which, self._search, self._count),
            self._grid,
            Text(hint, "note line"),
            tools=(self._place, self._back, self._next),
        )
        table.styles |= {"gap": "6px", "padding-top": "12px"}
        self.view = grid(table, areas=["a"])
        self._redraw = session.draw(self._follow, on=["posterior"], every=1)
        self._which.param.watch(self._switch, "value")
        self._search.param.watch(self._search_again, "value_input")

    def _switch(self, _event: object) -> None:
        self._sort = None
        self._search_again()

    def _search_again(self, *_: object) -> None:
        self._page = 0
        self._job.cancel()
        self._redraw()

    def _follow(self, scene: Scene) -> None:
        self._behind = self._job.running  # a run must not keep a slow table from ever finishing
        if self._behind:
            return
        text, edges = self._search.value_input[:200], self._which.value == "Edges"
        self._job.start(
            lambda _: (
                find_edges(scene, text) if edges else find_nodes(scene, self._of(scene), text)
            ),
            self._receive,
        )

    def _of(self, scene: Scene) -> pd.DataFrame:
        if self._nodes is None or self._nodes[0] is not scene.posterior:
            self._nodes = scene.posterior, node_frame(scene.posterior, scene.dataset.node_table)
        return self._nodes[1]

    def _receive(self, found: Found) -> None:
        self._found = found
        self._show()
        if self._behind:
            self._redraw()

    def _turn(self, pages: int) -> None:
        self._page += pages
        self._show()

    def _clicked(self, message: dict[str, int]) -> None:
        table = self._found.table
        if message.get("column") in range(table.shape[1]):
            name = table.columns[message["column"]]
            rising = table[name].dtype.kind not in "fiu"
            self._sort = name, not self._sort[1] if self._sort and self._sort[0] == name else rising
            self._page = 0
            self._show()
        elif message.get("row") in range(len(self._shown)):
            ends = self._found.targets[self._shown[message["row"]]].tolist()
            if max(ends) < len(self._session.posterior.nodes):
                self._session.select(ends[0] if len(ends) == 1 else (ends[0], ends[1]))
                self._session.tab = "Explore"

    def _show(self) -> None:
        table, targets, words = self._found
        order = np.arange(len(table))
        by, rising = self._sort if self._sort and self._sort[0] in table else (None, True)
        if by is not None:
            # Nodes are numbered in the natural order of their names, n2 before n10.
            end = {"node": 0, "source": 0, "target": 1}.get(by)
            labelled = self._session.scene().names != self._session.posterior.nodes
            column = table[by] if end is None or labelled else pd.Series(targets[:, end])
            column = column.reset_index(drop=True)
            order = column.sort_values(ascending=rising, kind="stable").index.to_numpy()
        last = max(len(table) - 1, 0) // _PAGE
        self._page = min(max(self._page, 0), last)
        self._shown = order[self._page * _PAGE :][:_PAGE]
        heads = [
            {
                "name": name.replace("_", " "),
                "help": _HELP.get(name, ""),
                "number": table[name].dtype.kind in "fiu",
                "sort": ("ascending" if rising else "descending") if name == by else None,
            }
            for name in table.columns
        ]
        columns = [_texts(str(name), column) for name, column in table.iloc[self._shown].items()]
        self._grid.param.update(heads=heads, rows=list(map(list, zip(*columns, strict=True))))
        self._count.text, self._place.text = words, f"page {self._page + 1:,} of {last + 1:,}"
        self._back.disabled, self._next.disabled = self._page == 0, self._page == last


def _texts(name: str, column: pd.Series) -> Sequence[str]:
    if column.dtype.kind != "f":
        return [f"{value:,}" if isinstance(value, int) else value for value in column.tolist()]
    fixed = "probability" in name or 0.1 <= column.abs().max() < 100
    return ["" if np.isnan(v) else f"{v:.3f}" if fixed else number(v) for v in column.tolist()]


def tables(session: Session) -> pn.Column:
    return Tables(session).view
