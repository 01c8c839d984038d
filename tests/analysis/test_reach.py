import numpy as np
import pytest

from explorer.analysis import reach
from explorer.analysis.reach import influence, what_if
from explorer.data import Network
from explorer.errors import InputError
from explorer.inference import Run, Settings
from explorer.models import simulate
from tests.reference.spreading import outcomes

TRUTH = Network(tuple("abc"), np.array([0, 0, 1]), np.array([1, 2, 2]), np.array([0.6, 0.3, 0.5]))


@pytest.fixture(scope="module")
def posterior():
    return Run(simulate(TRUTH, 45, seed=1)).finish()


@pytest.mark.parametrize("sources", [[0], [1, 2]])
def test_what_if_agrees_with_enumeration(posterior, sources):
    # Each edge is tried once at most, so over independent marginals only its mean matters.
    exact = list(outcomes(posterior.layer("expected_weight"), sources))
    found = what_if(posterior, ["abc"[node] for node in sources])
    chances = found.chances().set_index("node").probability
    assert len(chances) == 3 - len(sources) and chances.is_monotonic_decreasing
    for name, chance in chances.items():
        reached = sum(p for p, nodes in exact if "abc".index(name) in nodes)
        assert chance == pytest.approx(reached, abs=0.025)
    for size, chance in found.sizes().to_numpy():
        assert chance == pytest.approx(sum(p for p, n in exact if len(n) == size), abs=0.025)


def test_influence_has_the_posteriors_interval_and_not_the_simulations(posterior):
    top = influence(posterior).iloc[0]
    exact = outcomes(posterior.layer("expected_weight"), [0])
    assert top.node == "a"
    assert top.reach == pytest.approx(sum(p * len(nodes) for p, nodes in exact), abs=0.08)
    rng, pairs = np.random.default_rng(0), (np.array([0, 0, 1, 2]), np.array([1, 2, 2, 1]))
    weights = rng.permuted(posterior.quantiles(*pairs, rng.random(4000)), axis=1)
    ab, ac, bc, cb = weights * (
        rng.random(weights.shape) < posterior.layer("probability")[pairs][:, None]
    )
    sizes = 3 - (1 - ab) * (1 - ac * cb) - (1 - ac) * (1 - ab * bc)
    np.testing.assert_allclose(
        [top.reach_low, top.reach_high], np.quantile(sizes, [0.05, 0.95]), atol=0.12
    )

    sure = influence(Run(simulate(TRUTH, 30_000)).finish()).iloc[0]
    assert sure.reach_high - sure.reach_low < 0.14  # 100 cascades a draw scatter over 0.27


def test_a_point_estimate_has_no_interval():
    table = influence(Run(simulate(TRUTH, 200), Settings.from_options({"method": "map"})).finish())
    assert table.node.tolist() == ["a", "b", "c"] and table.reach_low.isna().all()


def test_with_little_room_the_strongest_senders_are_ranked(posterior, monkeypatch):
    monkeypatch.setattr(reach, "_INFLUENCE_WORK", 1)
    monkeypatch.setattr(reach, "_LEAST_NODES", 2)
    assert influence(posterior).node.tolist() == ["a", "b"]


@pytest.mark.parametrize(("sources", "words"), [([], "at least one"), (["a", "z"], "called 'z'")])
def test_bad_sources_are_named(posterior, sources, words):
    with pytest.raises(InputError, match=words):
        what_if(posterior, sources)


def test_the_leaders_are_measured_again(posterior, monkeypatch):
    close = influence(posterior)
    monkeypatch.setattr(reach, "_INFLUENCE_WORK", 80_000)
    monkeypatch.setattr(reach, "_LEADERS", 1)
    shares = []
    table = influence(posterior, report=shares.append)
    assert len(shares) == 120 and shares == sorted(shares)
    np.testing.assert_allclose(table.reach, close.reach, atol=0.1)
