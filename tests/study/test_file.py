import io
import json
import pickle
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.data import Upload, limits, load_demo
from explorer.errors import InputError
from explorer.inference import METHODS, Run, Settings
from explorer.study import Study, is_study, open_study, write_study

FIXTURES = Path(__file__).with_name("version1")
SHORT = {"method.sweeps": 60}
KNOWLEDGE = {"hint": [("Medici", "Ridolfi")], "forbidden": [("Pazzi", "Strozzi")]}
FITS = {
    **{key: {"method": key, "options": SHORT} for key in METHODS if key != "bohning"},
    "bohning": {"method": "bohning", "model": "logistic"},
    "logistic mcmc": {"method": "mcmc", "model": "logistic", "options": SHORT},
    "structure": {"structure": ["reciprocity", "degrees", "blocks"], **KNOWLEDGE},
    "structured mcmc": {"structure": ["reciprocity"], "method": "mcmc", "options": SHORT},
    "cut short": {"prior": "gaussian", "options": {"model.end": 1.5}},
}


@cache
def fitted(name):
    if FITS[name].get("model") == "logistic":
        data = explorer.simulate("florentine", 40, model="logistic")
    else:
        data = load_demo("florentine")
        data = replace(data, cascades=data.cascades.select(slice(60)), origin=None)
    return explorer.fit(data, seed=3, **FITS[name])


def parts_of(result, folder):
    result.save(folder / "a.study")
    with zipfile.ZipFile(folder / "a.study") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return parts_of(fitted("structured mcmc"), tmp_path_factory.mktemp("study"))


def packed(parts, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return Upload("edited.study", buffer.getvalue())


def edited(parts, place, change):
    """The study with `change` applied to the value or the array at a dotted place."""
    document = holder = json.loads(parts["study.json"])
    *path, last = place.split("/")
    for key in path:
        holder = holder[key]
    value = holder.get(last)
    if isinstance(value, dict) and "$array" in value:
        np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(parts[value["$array"]]))))
        return packed(parts | {value["$array"]: buffer.getvalue()})
    holder[last] = change(value)
    return packed(parts | {"study.json": json.dumps(document)})


@pytest.mark.parametrize("name", FITS)
def test_a_study_restores_everything(name, tmp_path):
    result = fitted(name)
    result.save(tmp_path / "a.study")
    back = explorer.open_study(tmp_path / "a.study")
    pd.testing.assert_frame_equal(back.edges(0), result.edges(0), check_exact=True)
    pd.testing.assert_frame_equal(back.node_table(), result.node_table(), check_exact=True)
    assert back.summary() == result.summary()
    assert (back.settings, back.history) == (result.settings, result.history)
    assert np.array_equal(back.edge(0, 8).posterior, result.edge(0, 8).posterior)
    assert np.array_equal(back.dataset.cascades.time, result.dataset.cascades.time)
    assert np.array_equal(back.dataset.truth.weight, result.dataset.truth.weight)
    assert (back.dataset.title, back.dataset.credit) == (
        result.dataset.title,
        result.dataset.credit,
    )


@pytest.mark.parametrize("seen", [0, 7])
def test_an_unfinished_run_on_the_first_cascades_is_kept_as_it_stood(seen, tmp_path):
    data = load_demo("florentine")
    run = Run(data.cascades, Settings.from_options(), seen=seen)
    run.advance(1)
    write_study(Study.of(run.posterior(), data, {"fdr": "0.1"}), tmp_path / "a.study")
    back = open_study(tmp_path / "a.study")
    assert (back.seen, back.view, len(back.dataset.cascades)) == (seen, {"fdr": "0.1"}, 300)
    assert back.posterior.progress == run.progress
    assert np.array_equal(back.posterior.layer("entropy"), run.posterior().layer("entropy"))


@pytest.mark.parametrize("name", ["bp", "mcmc", "vi", "map"])
def test_files_of_version_1_still_open(name):
    study = open_study(FIXTURES / f"{name}.study")
    saved = pd.read_csv(FIXTURES / "edges.csv", keep_default_na=False, na_values=[""])
    saved = saved[saved.method == name].drop(columns="method").reset_index(drop=True)
    assert study.settings.method.key == name and study.dataset.truth is not None
    pd.testing.assert_frame_equal(study.posterior.edges().head(5), saved, rtol=1e-3)


def test_the_file_is_json_and_plain_arrays_and_names_no_module(parts):
    assert b"explorer." not in parts["study.json"]
    for name in parts.keys() - {"study.json"}:
        assert np.load(io.BytesIO(parts[name]), allow_pickle=False).dtype.kind in "if"


@pytest.mark.parametrize(
    ("place", "change"),
    [
        ("data/cascades/node", lambda a: a + 10),
        ("data/cascades/node", lambda a: a - 1),
        ("data/cascades/node", lambda a: a * 0),
        ("data/cascades/node", lambda a: a.astype(float)),
        ("data/cascades/start", lambda a: a * 2),
        ("data/cascades/start", lambda a: a[::-1]),
        ("data/cascades/time", lambda a: a * np.nan),
        ("data/cascades/time", lambda a: -a),
        ("data/cascades/time", lambda a: a[:-1]),
        ("data/cascades/nodes", lambda names: names[:3]),
        ("data/cascades/names", lambda names: [1] * len(names)),
        ("data/truth/target", lambda a: a + 100),
        ("data/node_table/nodes", lambda names: names[::-1]),
        ("seen", lambda _: -1),
        ("settings/prior.density", lambda _: 7),
        ("result/background", lambda a: a[:1]),
        ("result/background", lambda a: -a),
        ("result/scale", lambda _: 0),
        ("result/values/density", lambda _: 1.5),
        ("result/marginals/exists", lambda a: a + 2),
        ("result/marginals/tracked", lambda a: a + 1000),
        ("result/marginals/draws", lambda a: a[:, :, :-1]),
        ("result/marginals/guide/state/message", lambda a: a[:-1]),
        ("result/marginals/guide/state/total", lambda a: a[:, None]),
        ("result/marginals/guide/state/high", lambda a: a + np.inf),
        ("result/structure/chance", lambda a: a[:3]),
        ("result/structure/membership", lambda a: a[:, :0]),
        ("result/structure/values/reciprocity", lambda _: 1e9),
    ],
)
def test_a_damaged_part_is_refused_before_any_kernel_sees_it(parts, place, change):
    with pytest.raises(InputError, match=r"edited\.study|prior\.density must"):
        open_study(edited(parts, place, change))


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.data())
def test_any_other_value_anywhere_opens_or_is_refused_plainly(parts, data):
    holder, path = json.loads(parts["study.json"]), []
    while isinstance(holder, dict) and holder and "$array" not in holder:
        path.append(data.draw(st.sampled_from(sorted(holder))))
        holder = holder[path[-1]]
    odd = [None, -1, 10**400, 1e308, float("nan"), "", "x", [], [[]], {}, {"$array": "none"}]
    value = data.draw(st.sampled_from(odd))
    try:
        study = open_study(edited(parts, "/".join(path), lambda _: value))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert study.posterior is None or study.posterior.edges(0).probability.between(0, 1).all()


def test_a_pickle_is_never_loaded(parts, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    in_array = edited(parts, "data/cascades/time", lambda _: np.array([Touch()], object))
    for upload in (in_array, Upload("a.study", pickle.dumps(Touch()))):
        with pytest.raises(InputError):
            open_study(upload)
    assert not (tmp_path / "ran").exists()


def test_sizes_are_checked_before_unpacking(parts, monkeypatch):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(claim := io.BytesIO(), header)
    with pytest.raises(InputError, match="claims"):
        open_study(packed(parts | {"arrays/0.npy": claim.getvalue()}))
    with pytest.raises(InputError, match="packed again"):
        open_study(packed(parts, zipfile.ZIP_BZIP2))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.Limit(2_000_000, "bytes"))
    with pytest.raises(InputError, match="too large"):
        open_study(packed(parts | {"padding": bytes(2_000_000)}, zipfile.ZIP_DEFLATED))


def test_other_files_and_newer_versions_are_named_for_what_they_are(parts, tmp_path):
    whole = packed(parts).content
    assert is_study(Upload("renamed.zip", whole)) and not is_study(Upload("a.csv", b"a,b\n"))
    with pytest.raises(InputError, match="cut short"):
        open_study(Upload("a.study", whole[: len(whole) // 2]))
    with pytest.raises(InputError, match="newer"):
        open_study(edited(parts, "version", lambda _: 2))
    with pytest.raises(InputError, match="cannot be opened"):
        open_study(tmp_path / "missing.study")


def test_a_result_from_another_engine_is_fitted_again_from_the_seed(tmp_path):
    result = fitted("bp")
    upload = edited(parts_of(result, tmp_path), "result/layout", lambda _: "another")
    (tmp_path / "old.study").write_bytes(upload.content)
    with pytest.warns(UserWarning, match="fitted again"):
        back = explorer.open_study(tmp_path / "old.study")
    pd.testing.assert_frame_equal(back.edges(), result.edges())


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.study").write_text("earlier work")
    result = fitted("bp")
    with pytest.raises(TypeError):
        write_study(Study.of(result, result.dataset, {"tab": object()}), path)
    assert path.read_text() == "earlier work" and list(tmp_path.iterdir()) == [path]
