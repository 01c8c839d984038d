import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import explorer
from explorer.cli import main

COLUMNS = "source,target,probability,weight,weight_sd,weight_low,weight_high,expected_weight"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return main(line.split())


def table(path):
    return pd.read_csv(path, dtype={"source": str, "target": str, "node": str})


@pytest.mark.parametrize("method", ["bp", "mcmc", "vi", "bohning", "map"])
def test_fit_writes_what_the_api_returns(method, tmp_path):
    assert run(f"fit demo:florentine --method {method} --seed 3 --out e.csv --summary s.json") == 0
    result = explorer.fit("demo:florentine", method=method, seed=3)
    assert (tmp_path / "e.csv").read_text().splitlines()[0].replace('"', "") == COLUMNS
    pd.testing.assert_frame_equal(table("e.csv"), result.edges(), rtol=1e-5, check_dtype=False)

    summary = json.loads((tmp_path / "s.json").read_text())
    assert (summary["model"], summary["method"], summary["converged"]) == ("delayed", method, True)
    assert summary["inference_cpu_seconds"] > 0
    assert "model.scale" in summary["learned"]
    assert (summary["log_evidence"] is not None) == (method == "bp")
    assert (summary["ess_median"] is not None) == (method == "mcmc")


def test_zero_lists_every_pair():
    run("fit demo:communities-scarce --min-probability 0 --out e.csv --set prior.density=0.05")
    edges = table("e.csv")
    assert len(edges) == len(edges.drop_duplicates(["source", "target"])) == 100 * 99
    assert edges.probability.is_monotonic_decreasing or edges.probability.diff().max() < 1e-8
    assert (edges.weight_low < edges.weight).all()
    assert (edges.weight < edges.weight_high).all()
    assert edges.expected_weight.to_numpy() == pytest.approx(
        (edges.probability * edges.weight).to_numpy(), rel=1e-3
    )


def test_without_a_file_the_strongest_edges_are_printed(capsys):
    run("fit demo:karate --set method.sweeps=2")
    printed, said = capsys.readouterr()
    assert printed.split()[:8] == COLUMNS.split(",")
    assert "Model ic, since times are whole steps" in said
    assert "not converged · 2 sweeps" in said


def test_a_simulated_network_is_recovered():
    shape = "--set network.size=40 network.groups=2 network.degree=6"
    run(f"simulate communities --cascades 1500 --seed 2 --out c.csv --truth t.csv {shape}")
    run("fit c.csv --min-probability 0.5 --out e.csv")
    true, found = (
        set(zip(t.source, t.target, strict=True)) for t in map(table, ["t.csv", "e.csv"])
    )
    assert len(true & found) / len(true | found) > 0.95

    run("communities e.csv --undirected --out nodes.csv")
    nodes = table("nodes.csv")
    assert list(nodes) == ["node", "community"]
    assert pd.crosstab(nodes.node.astype(int) < 20, nodes.community).max().tolist() == [20, 20]

    run("simulate t.csv --cascades 1500 --seed 2 --out again.csv")
    pd.testing.assert_frame_equal(table("again.csv"), table("c.csv"))


def test_suggest_ranks_nodes():
    run("suggest demo:florentine --count 4 --out next.csv")
    pd.testing.assert_frame_equal(
        table("next.csv"), explorer.suggest(explorer.fit("demo:florentine"), 4), rtol=1e-5
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit missing.csv --out kept.csv", "missing.csv"),
        ("fit demo:karate --prior cauchy --out kept.csv", "no prior called 'cauchy'"),
        ("fit demo:karate --set prior.density=5 --out kept.csv", "prior.density must be"),
        ("fit demo:karate --set density=0.1", "no setting called 'density'"),
        ("fit demo:karate --model logistic --out kept.csv", "no closed form"),
        ("fit demo:florentine --model ic --out kept.csv", "needs times in whole steps"),
        ("fit demo:karate --out nowhere/e.csv", "no folder"),
        ("fit kept.csv --out ./kept.csv", "would replace"),
        ("fit saved.study", "is a saved study"),
        ("fit demo:karate --draws d.nc", "Only --method mcmc"),
        ("simulate lattice --cascades 5 --out kept.csv", "neither a file nor"),
        ("simulate star --cascades 999999999 --out kept.csv", "too large"),
    ],
)
def test_a_mistake_is_named_and_loses_nothing(line, cause, capsys, tmp_path):
    kept = tmp_path / "kept.csv"
    kept.write_text("cascade,node,time\n1,a,0\n1,b,1\n")
    assert run(line) == 2
    assert cause in capsys.readouterr().err
    assert kept.read_text() == "cascade,node,time\n1,a,0\n1,b,1\n"
    assert list(tmp_path.iterdir()) == [kept]


def test_settings_lists_what_can_be_set(capsys):
    run("settings")
    listed = capsys.readouterr().out
    for name in ("prior.density", "method.proposal", "structure.hint", "data.never", "demo:karate"):
        assert name in listed


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, env=os.environ
    ).stdout


def test_help_loads_nothing_heavy():
    code = """
import contextlib, sys, explorer.cli
with contextlib.suppress(SystemExit):
    explorer.cli.main(["fit", "--help"])
print("loaded:", sorted({"numpy", "numba", "pandas", "panel", "bokeh"} & set(sys.modules)))
"""
    assert python(code).endswith("loaded: []\n")


def test_a_second_process_compiles_nothing():
    code = """
import sys, explorer
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    for method in ("bp", "mcmc"):
        explorer.fit("demo:karate", method=method).edges()
print(len(compiled.buffer), "panel" in sys.modules, "holoviews" in sys.modules)
"""
    python(code)
    assert python(code).split() == ["0", "False", "False"]
