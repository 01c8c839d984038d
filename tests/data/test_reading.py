"""Cascade files in every format, and as people really save them."""

import bz2
import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata

from explorer.data import Ambiguous, Upload, inspect_cascades, read_cascades
from explorer.errors import InputError
from tests.reference.events import events_of, text_file

LONG = "cascade,node,time\nflu,Zoë,0.5\nflu,007,1500.5\ncold,NA,2\ncold,Zoë,3\n"
EVENTS = {("flu", "Zoë", 0.5), ("flu", "007", 1500.5), ("cold", "NA", 2), ("cold", "Zoë", 3)}
FRAME = pd.DataFrame(sorted(EVENTS), columns=["cascade", "node", "time"])
WIDE = FRAME.pivot(index="node", columns="cascade", values="time")
SAVED_BY_OTHERS = Path(__file__).parent / "saved"  # written by xlwt and by R 4.2
# The files hold these as 1 and 3 March and 1 and 2 April 2020, either side of a change of clocks.
DATED = {("flu", "Zoë", 0), ("flu", "007", 2), ("cold", "NA", 31), ("cold", "Zoë", 32)}
GERMAN = LONG.replace(",", ";").replace(".", ",")


def read(text, **options):
    return events_of(read_cascades(text_file(text), **options))


def workbook(**sheets):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
        for title, frame in sheets.items():
            frame.to_excel(writer, sheet_name=title, index=False, startrow=2, startcol=1)
    return Upload("book.xlsx", content.getvalue())


SAVED = {
    "plain": LONG,
    "windows": LONG.replace("\n", "\r\n"),
    "old mac": LONG.replace("\n", "\r"),
    "tabs": LONG.replace(",", "\t"),
    "spaces": LONG.replace(",", "   "),
    "padded": LONG.replace(",", " , "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1500", "1.500"),
    "thousands spaces": GERMAN.replace("1500", "1\u202f500"),
    "thousands commas": LONG.replace("1500.5", '"1,500.5"'),
    "separator line": "sep=;\n" + GERMAN,
    "title": "Outbreaks, by farm\n\n" + LONG,
    "padded title": "Outbreaks,,\nExported,2024-01-01,\n,,\n" + LONG + ",,\n",
    "comments": "# made by hand, in 2024\n# " + LONG,
    "empty rows": LONG.replace("\n", "\n\n  \n"),
    "units": LONG.replace("time\n", "time\n,,days\n"),
    "totals": LONG + "Total,,1506\n",
    "joined files": LONG + LONG,
    "trailing separator": LONG.replace("\n", ",\n"),
    "remark beside": LONG.replace("\n", ",\n").replace("3,", "3,check this"),
    "usual names": LONG.replace("cascade,node,time", "POLICY,statenam,Adopt Year"),
    "decomposed accent": LONG.replace("ë", "e\u0308", 1),
    "letter case": LONG.replace("cold", "COLD", 1),
    "never rows": LONG + "flu,NA,NA\ncold,007,\n",
    "row numbers": FRAME.to_csv(),
    "r row names": '"cascade" "node" "time"\n' + FRAME.to_csv(sep=" ", header=False, quoting=2),
    "reversed": FRAME.iloc[::-1, ::-1].to_csv(index=False, quoting=1),
    "wide": WIDE.to_csv(na_rep="NA"),
    "wide by cascade": WIDE.T.to_csv(sep=";", decimal=","),
    "wide with row numbers": WIDE.reset_index().to_csv(),
    "infopath": "1,Zoë\n2,007\n3,NA\n\nflu;2,1500.5,1,0.5\ncold;3,2,1,3\n",
    "casflow": "flu\tZoë\t0.5\t2\tZoë:0 Zoë/007:1500\ncold\tNA\t2\t2\tNA/Zoë:1 NA:0 NA/Zoë:9\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_events(text):
    assert read(text) == EVENTS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert events_of(read_cascades(Upload("a.csv", LONG.encode(encoding)))) == EVENTS


def test_another_encoding_can_be_named():
    file = Upload("a.csv", "cascade,node,time\na,Омск,1\n".encode("cp1251"))
    assert read_cascades(file, encoding="cp1251").nodes == ("Омск",)


def test_packed_and_typed_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("data/a.csv", LONG)
    FRAME.to_parquet(tmp_path / "long.parquet")
    WIDE.to_parquet(tmp_path / "wide.parquet")
    rdata.write_rda(tmp_path / "a.RData", {"events": FRAME.astype({"cascade": "O", "node": "O"})})
    rdata.write_rds(tmp_path / "a.rds", FRAME.astype({"cascade": "O", "node": "O"}))
    packed = [Upload("a", pack(LONG.encode())) for pack in (gzip.compress, bz2.compress)]
    book = workbook(notes=pd.DataFrame({"Read me": ["Hello"]}), data=FRAME)
    for source in [*tmp_path.iterdir(), *packed, book, FRAME, WIDE, WIDE.T]:
        assert events_of(read_cascades(source)) == EVENTS, source


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("netinf", "0,a\n1,b\n2,c\n\n2,4.5,1,0,0,0\n1,7\n"),
        ("lines", "a b 0,c 4.5,\nb 7,\n"),
        ("forest", "a,0 b,0 c,4.5\nb,7\n"),
    ],
)
def test_a_cascade_a_line(form, text):
    reading = inspect_cascades(text_file(text))
    assert reading.format == form
    assert events_of(reading.cascades) == {
        ("1", "a", 0),
        ("1", "b", 0),
        ("1", "c", 4.5),
        ("2", "b", 7),
    }


def test_names_with_numbers_do_not_make_a_table_a_line_format():
    assert read("cascade,node,time\nLaw 1,State 2,Jan 2020\n") == {("Law 1", "State 2", 2020)}


def test_a_cascade_can_be_called_total():
    assert ("Total", "8", 1) in read("cascade,node,time\nb,7,2\nb,9,3\nTotal,8,1\n")


def test_a_wide_table_whose_columns_contain_the_words_for_roles():
    text = "state,day_care,lottery_law\nOhio,1990,\nIowa,,1993\n"
    assert read(text) == {("day_care", "Ohio", 1990), ("lottery_law", "Iowa", 1993)}


def test_hashtags_are_not_comments():
    assert read("hashtag,user,t\n#a,#b,1\n") == {("#a", "#b", 1)}


def test_the_report_counts_what_was_dropped():
    reading = inspect_cascades(text_file(LONG + "flu,Zoë,9\nflu,Al,never\n"))
    assert events_of(reading.cascades) == EVENTS
    assert reading.counts == {
        "cascades": 2,
        "nodes": 4,
        "events": 4,
        "repeated activations dropped": 1,
        "rows that say never": 1,
        "nodes in no cascade": 1,
    }
    assert reading.preview.loc[3].tolist() == ["flu", "007", "1500.5"]


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_the_roles_reported_can_be_given_back(text):
    assert read(text, **inspect_cascades(text_file(text)).roles) == EVENTS


@pytest.mark.parametrize(
    ("text", "option", "choice", "event"),
    [
        ("a,b,c\nx,y,1\nx,z,2\n", "cascade_column", "b", ("y", "x", 1)),
        ("7,8,1\n7,9,2\n", "time_column", None, None),
        ("policy,state,year,day\nx,y,1,5\n", "time_column", "day", ("x", "y", 5)),
        (",p,q\nx,1,2\ny,3,\n", "orientation", "node-rows", ("q", "x", 2)),
        ("id,10,20\nx,1,2\ny,3,\n", "orientation", "cascade-rows", ("x", "20", 2)),
        ("cascade;node;time\nx;y;1.234\n", "decimal", "comma", ("x", "y", 1234)),
        ("cascade,node,time\nx,aB3,1\ny,Ab3,2\n", "spelling", "keep", ("y", "Ab3", 2)),
    ],
)
def test_ambiguity_is_asked_about(text, option, choice, event):
    with pytest.raises(Ambiguous, match=f"data.{option}") as asked:
        read(text)
    assert asked.value.option == option
    if choice:
        assert choice in asked.value.choices
        assert event in read(text, **{option: choice})


def test_names_side_by_side_differ_even_if_only_in_case():
    assert read("cascade,node,time\nx,ann,1\nx,Ann,2\n") == {("x", "ann", 1), ("x", "Ann", 2)}


def test_sheets():
    book = workbook(old=FRAME.head(1), new=FRAME)
    with pytest.raises(Ambiguous) as asked:
        read_cascades(book)
    assert asked.value.choices == ("old", "new")
    assert events_of(read_cascades(book, sheet="NEW")) == EVENTS


def test_a_panel_of_yes_and_no_gives_the_first_yes():
    text = "policy,state,year,adopted\np,a,1990,0\np,a,1991,1\np,a,1992,1\np,b,1990,0\n"
    assert read(text) == {("p", "a", 1991)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + LONG + "flu,Al,soon\n", r"a.csv, line 8: 'soon' is not a number"),
        (LONG + '"two\nlines",Al,1\nflu,,1\n', "a.csv, line 8: the node is blank"),
        (LONG + "flu,Al,1,5\n", "a.csv, line 6: there are more cells"),
        (WIDE.to_csv() + "Paris, Texas,1,2\n", "a.csv, line 5: there are more cells"),
        (LONG + 'flu,"Al,1\nflu,Bo,2\n', "a.csv, line 6: a quotation mark"),
        (LONG + "flu,Al,1e999\n", "a.csv, line 6: '1e999'"),
        ("0,a\n1,b\n\n0,1,1,2\n0,1,5,2\n", "a.csv, line 5: node '5'"),
        ("0,a\n1,b\n\n0,1,1,2\n0,1,1\n", "a.csv, line 5: '0,1,1' is not of the form"),
        ("cascade,node,time\n", "a.csv has no rows"),
        ("cascade,node,time\na,b,NA\n", "a.csv has no events"),
        ("source,target\na,b\n", "a.csv needs columns"),
        ("\n", "a.csv is empty"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_number_stored_as_text_can_be_ambiguous_but_a_typed_one_cannot():
    assert set(read_cascades(workbook(data=FRAME.assign(time=1.234))).time) == {1.234}
    with pytest.raises(Ambiguous, match="decimal"):
        read_cascades(workbook(data=FRAME.assign(time="1.234")))


def test_a_name_merged_down_its_rows():
    content = io.BytesIO()
    FRAME.set_index(["cascade", "node"]).to_excel(content, merge_cells=True)
    assert events_of(read_cascades(Upload("a.xlsx", content.getvalue()))) == EVENTS


def test_a_spreadsheet_error_is_not_taken_for_never():
    with pytest.raises(InputError, match="row 5: '#DIV/0!'"):
        read_cascades(workbook(data=FRAME.assign(time=[1, "#DIV/0!", 2, 3])))


def test_an_old_workbook_with_dates_and_with_an_error():
    old = SAVED_BY_OTHERS / "dates.xls"
    assert events_of(read_cascades(old, sheet="good")) == DATED
    with pytest.raises(InputError, match="row 5: '#DIV/0!'"):
        read_cascades(old, sheet="bad")


@pytest.mark.parametrize("table", ["dates", "utc", "berlin"])
def test_dates_and_factors_as_r_saves_them(table):
    assert events_of(read_cascades(SAVED_BY_OTHERS / "dates.RData", sheet=table)) == DATED


def test_unknown_files_and_options(tmp_path):
    for source in (tmp_path / "absent.csv", tmp_path, "demo:absent", 5):
        with pytest.raises(InputError):
            read_cascades(source)
    for options in ({"colour": "red"}, {"format": "json"}, {"encoding": "martian"}):
        with pytest.raises(InputError, match=r"data\."):
            read(LONG, **options)


def test_cascades_are_chosen_whole():
    frame = FRAME.assign(season=["winter", "winter", "spring", "spring"], age=[1, 2, 3, 4])
    assert inspect_cascades(frame).values == {"season": ("spring", "winter")}
    chosen = read_cascades(frame, where="Season = WINTER")
    assert (chosen.names, len(chosen.nodes)) == (("cold",), 3)
    assert len(read_cascades(frame, where="cascade=flu|cold")) == 2
    for where in ("age=1", "season=autumn"):
        with pytest.raises(InputError, match="season"):
            read_cascades(frame, where=where)


def test_cascades_are_chosen_by_another_table():
    about = pd.DataFrame({"cascade": ["flu", "cold"], "kind": ["bad", "mild"]})
    assert read_cascades(FRAME, cascade_table=about, where="kind=bad").names == ("flu",)
    assert read_cascades(workbook(events=FRAME, about=about), where="kind=bad").names == ("flu",)


def test_a_node_table_adds_nodes():
    table = text_file("Node,Label,Community,lon,lat\nZoë,Z,Red,1,2\nAl,,RED,,\n")
    reading = inspect_cascades(text_file(LONG), node_table=table)
    assert events_of(reading.cascades) == EVENTS
    assert reading.cascades.nodes == reading.node_table.nodes == ("007", "Al", "NA", "Zoë")
    assert reading.node_table.labels == ("007", "Al", "NA", "Z")
    assert reading.node_table.group_codes.tolist() == [-1, 0, -1, 0]
    np.testing.assert_equal(reading.node_table.coordinates[2:], [[np.nan, np.nan], [1, 2]])
    with pytest.raises(InputError, match="line 3: node 'NA' is listed again"):
        read(LONG, node_table=text_file("node,group\nNA,a\nNA,b\n"))


def test_the_options_and_demos_load_no_heavy_library():
    code = (
        "import sys; from explorer.data import ReadOptions, DEMOS, NETWORKS, Dataset, NodeTable;"
        "sys.exit(sorted({'pandas', 'networkx', 'pooch', 'pyarrow'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
