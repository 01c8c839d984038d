import pandas as pd
import pytest

import explorer
from explorer.data import load_demo
from explorer.export import python_lines, write_cascades
from explorer.export.code import file_stem
from explorer.inference import Run, Settings
from explorer.study import Study

NAME = "a'\"b\\\n__import__('sys').exit() #{x}"


def edges_of(code):
    exec(code, names := {})
    return names["edges"]


def from_a_file():
    write_cascades(load_demo("florentine").cascades, "c.csv")
    table = pd.read_csv("c.csv").rename(columns={"node": NAME}).replace("Medici", NAME)
    table.to_parquet("it's #1.parquet")
    options = {"data.node_column": NAME, "data.until": 2}
    return explorer.fit("it's #1.parquet", options=options, known=[(NAME, "Ridolfi")])


def from_a_simulation():
    options = {"network.size": 12, "model.scale": 2}
    data = explorer.simulate(
        "communities", 40, model="delayed", weights=(0.2, 0.6), options=options
    )
    return explorer.fit(data, method="mcmc", seed=4, options={"method.sweeps": 60})


def from_a_demo():
    return explorer.fit("demo:florentine", structure="reciprocity", options={"prior.density": 0.2})


def from_a_table_in_memory():
    pairs = pd.DataFrame({"source": ["Medici"], "target": ["Pazzi"], "mean": [0.3]})
    result = explorer.fit(load_demo("florentine").cascades, prior="gaussian", pairs=pairs)
    result.save(f"{file_stem(result.dataset)}.study")
    return result


@pytest.mark.parametrize(
    "fit", [from_a_file, from_a_simulation, from_a_demo, from_a_table_in_memory]
)
def test_the_lines_give_the_same_table(fit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = fit()
    pd.testing.assert_frame_equal(edges_of(result.code()), result.edges(), check_exact=True)


def test_what_is_shared_does_not_name_the_folders_of_the_data(tmp_path):
    (folder := tmp_path / "private-folder").mkdir()
    write_cascades(load_demo("florentine").cascades, folder / "c.csv")
    (folder / "nodes.csv").write_text("node,group\nMedici,a\n")
    result = explorer.fit(folder / "c.csv", options={"data.node_table": folder / "nodes.csv"})
    result.write_report(tmp_path / "r.html")
    assert (result.dataset.title, result.dataset.origin.name) == ("c.csv", "c.csv")
    assert "private-folder" not in result.code() + (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("data", [load_demo, lambda name: explorer.simulate(name, 30, seed=2)])
def test_the_lines_stop_at_the_cascades_seen(data):
    dataset = data("florentine")
    posterior = Run(dataset.cascades, Settings.from_options({"prior.shape": 3}), seen=9).finish()
    edges = edges_of(python_lines(Study.of(posterior, dataset)))
    pd.testing.assert_frame_equal(edges, posterior.edges(), check_exact=True)
