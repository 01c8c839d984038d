"""Ordinary input comes back as written; hostile input gets an InputError and nothing else."""

import csv
import io
import re
import unicodedata
from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.data import Upload, inspect_cascades, read_network, read_nodes, read_pair_table
from explorer.data.labels import natural_order
from explorer.errors import InputError
from tests.reference.events import edges_of, events_of, text_file

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
names = st.text("abNA07é東 ,;\t\"'#=<|", min_size=1, max_size=6).filter(
    # An apostrophe before a formula is a spreadsheet's guard, which the reader takes off.
    lambda s: s == s.strip() and not re.match(r"'+\s*=", s)
)
times = st.floats(-1e5, 1e5) | st.integers(0, 3000).map(float)
numbered = st.lists(
    st.dictionaries(st.integers(0, 20), times, min_size=2, max_size=5), min_size=1, max_size=5
)
PIECES = [
    *[
        "cascade",
        "node",
        "time",
        "source",
        "target",
        "weight",
        "status",
        "sd",
        "x",
        "y",
        "end",
        "Total",
        "NA",
        "a",
        "A",
        "b",
        "0",
        "1",
        "2",
        "-1",
    ],
    *["1.5", "1,234", "1e999", "2024-01-31", "1/2/24", "12:30", "Jan 5", "0000-00-00", "٣", "²"],
    *[",", ",", ",", "\n", "\n", "\n\n", ";", "\t", " ", '"', ":", "/", "# ", "\0", "graph ["],
]
cell = st.sampled_from(PIECES[:31] + [""] * 4)
grids = st.lists(st.lists(cell, min_size=1, max_size=4).map(",".join), max_size=5).map("\n".join)
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
starts = [
    "",
    "",
    "cascade,node,time\n",
    "source,target,sd\n",
    "node,p,q\n",
    "0,a\n1,b\n\n",
    "PAR1",
    "RDX2\n",
]
hostile = st.tuples(st.sampled_from(starts), grids | soup).map(lambda p: "".join(p).encode())


def table(header, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, *rows])
    return text_file(text.getvalue())


@quick
@given(st.lists(st.tuples(names, names, times), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_long_tables_keep_each_first_activation(rows, separator):
    first = {}
    for cascade, node, time in rows:
        key = unicodedata.normalize("NFC", cascade), unicodedata.normalize("NFC", node)
        first[key] = min(time, first.get(key, np.inf))
    file = table(["cascade", "node", "time"], rows, separator)
    cascades = inspect_cascades(file, spelling="keep", decimal="point").cascades
    assert events_of(cascades) == {(*key, time) for key, time in first.items()}


@quick
@given(numbered, st.sampled_from(["netinf", "lines", "forest", "wide"]))
def test_other_layouts_are_recognised(cascades, form):
    within, between = {"lines": " ,", "forest": ", "}.get(form, ",,")
    text = "\n".join(between.join(f"{n}{within}{t}" for n, t in c.items()) for c in cascades)
    if form == "netinf":
        text = "".join(f"{n},{n}\n" for n in range(21)) + "\n" + text
    file = text_file(text)
    if form == "wide":
        rows = [[k, *(c.get(n, "") for n in range(21))] for k, c in enumerate(cascades, 1)]
        file = table(["cascade", *range(21)], rows, ",")
    expected = {(str(k), str(n), t) for k, c in enumerate(cascades, 1) for n, t in c.items()}
    assert events_of(inspect_cascades(file).cascades) == expected


@quick
@given(st.dictionaries(st.tuples(names, names), st.floats(0.001, 9), min_size=1, max_size=8))
def test_edge_lists(edges):
    file = table(["source", "target", "weight"], [(*k, w) for k, w in edges.items()], ",")
    expected = {pair: weight for pair, weight in edges.items() if pair[0] != pair[1]}
    assert edges_of(read_network(file, spelling="keep")) == expected


@settings(quick, max_examples=200)
@given(
    hostile | st.binary(max_size=40), st.sampled_from(["auto"] * 4 + ["long", "wide", "casflow"])
)
def test_hostile_input_is_read_or_refused(content, form):
    file = Upload("a", content)
    with suppress(InputError):
        cascades = inspect_cascades(file, format=form).cascades
        assert np.isfinite(cascades.time).all()
        assert cascades.sizes.min() > 0
    for read in (read_network, read_nodes, read_pair_table):
        with suppress(InputError):
            read(file)


@quick
@given(st.sets(st.text("0123456789", min_size=1, max_size=4), min_size=1))
def test_numbers_sort_alike_with_and_without_words_among_them(numbers):
    assert natural_order(numbers) == natural_order([*numbers, "z"])[:-1]
