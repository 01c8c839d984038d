import numpy as np
import pytest

from explorer.analysis import replay as module
from explorer.analysis.replay import replay
from explorer.data import Cascades, read_cascades
from explorer.errors import InputError
from explorer.inference import Run, Settings
from tests.reference import spreading

PRIOR = {"prior.density": 0.3, "prior.mean": 0.35, "prior.shape": 2}
STEPS = [
    {"a": 0, "b": 0, "c": 0, "d": 1},
    {"a": 0, "d": 1},
    {"b": 0},
    {"c": 0, "b": 1},
    {"b": 0, "c": 1},
]
LATE = [{"a": 0, "b": 1, "c": 2, "d": 3}, {"a": 0, "d": 2}, {"b": 0}, {"c": 0, "b": 1}]
DELAYED = {"model": "delayed", "model.scale": 1.5, "model.background": 0.02}
CASES = {
    "one of two": ([{"a": 0, "b": 0, "d": 1}, {"a": 0}, {"c": 0}], {}, ("ic", 0, 1, 1)),
    "ic": (STEPS, {}, ("ic", 0, 1, 1)),
    "background": (STEPS, {"model": "ic", "model.background": 0.1}, ("ic", 0.1, 1, 1)),
    "steps": (LATE, DELAYED, ("exponential", 0.02, 1.5, 1)),
    "continuous": (LATE, DELAYED | {"model.step": 0}, ("exponential", 0.02, 1.5, 0)),
}


@pytest.mark.parametrize("method", ["bp", "mcmc"])
@pytest.mark.parametrize("case", CASES)
def test_causes_agree_with_enumeration(case, method):
    rows, options, model = CASES[case]
    cascades = Cascades.from_events((c, *e) for c, row in enumerate(rows) for e in row.items())
    posterior = Run(cascades, Settings.from_options(PRIOR | options | {"method": method})).finish()
    exact = spreading.causes(posterior.problem.cascades, 0, 3, PRIOR.values(), *model)
    table = replay(posterior, 0, min_probability=0).query("node == 'd'")
    found = dict(zip(table.parent.fillna("background"), table.probability, strict=True))
    for parent, share in exact.items():
        name = "background" if parent is None else "abc"[parent]
        assert found.get(name, 0) == pytest.approx(share, abs=0.005 if method == "bp" else 0.03)


@pytest.mark.parametrize(
    "options", [{}, {"model": "si"}, {"method": "map"}, {"model": "logistic", "method": "map"}]
)
def test_every_event_is_accounted_for(options):
    cascades = read_cascades("demo:karate")
    posterior = Run(cascades, Settings.from_options(options)).finish()
    table = replay(posterior, cascades.names[cascades.sizes.argmax()], min_probability=0)
    totals = table.groupby("node").probability.sum()
    assert len(totals) == cascades.sizes.max()
    np.testing.assert_allclose(totals, 1, atol=1e-6)
    assert (table.cause == "start").tolist() == (table.time == 0).tolist()
    caused = table[table.cause == "parent"]
    assert (caused.parent.map(table.groupby("node").time.first()) < caused.time).all()
    assert replay(posterior, cascades.names[cascades.sizes.argmin()]).cause.tolist() == ["start"]
    with pytest.raises(InputError, match="no cascade called 'nope'"):
        replay(posterior, "nope")


def test_minor_suspects_lose_little_by_standing_at_their_means(monkeypatch):
    cascades = read_cascades("demo:karate")
    posterior = Run(cascades, Settings.from_options({"model": "delayed"})).finish()
    name, keys = cascades.names[cascades.sizes.argmax()], ["node", "cause", "parent"]
    quick = replay(posterior, name).fillna("").set_index(keys).probability
    monkeypatch.setattr(module, "_SUSPECTS", 40)
    full = replay(posterior, name).fillna("").set_index(keys).probability
    assert quick.sub(full, fill_value=0).abs().max() < 0.01
