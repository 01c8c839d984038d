"""Hints, known and forbidden edges, and the means and sds of single edges."""

import json
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from explorer.data import Cascades, Upload, generate_network
from explorer.errors import InputError
from explorer.inference import Run, Settings
from explorer.inference.prior_graphs import sample_graph
from explorer.models import simulate
from explorer.priors.knowledge import Knowledge

# Only a or b can have caused c, only a can have caused e, and d is never a cause.
EVENTS = [("1", "a", 0), ("1", "b", 0), ("1", "c", 1), ("2", "a", 0), ("2", "e", 1), ("3", "d", 0)]
CASCADES = Cascades.from_events(EVENTS)
A, B, C, D, E = range(5)


def fit(knowledge, cascades=CASCADES, **options):
    return Run(cascades, Settings.from_options({"knowledge": knowledge, **options})).finish()


@cache
def random_data():
    network = generate_network("random", 60, 4, seed=1).with_weights(0.1, 0.5, 1)
    return simulate(network, 80, seed=1), network


def test_every_way_of_giving_edges_is_the_same():
    wanted = Knowledge(known=(("0", "1"), ("1", "0")))
    table = pd.DataFrame({"source": [0, 1], "target": [1, 0], "status": "known"})
    for edges in (
        [(1, 0), (0, 1), (0, 1)],
        nx.Graph([(0, 1)]),
        Upload("e.csv", b"source,target\n0,1\n1,0"),
    ):
        assert Knowledge.of(known=edges) == wanted
    assert Knowledge.of(pairs=table) == wanted


def test_it_survives_json_and_changes_of_settings():
    table = b"source,target,mean,sd,status\na,b,0.5,,\nb,c,,0.1,known\nc,a,,,forbidden\n"
    knowledge = Knowledge.of(hint=[("a", "d")], pairs=Upload("pairs.csv", table))
    assert str(knowledge) == "1 hinted, 1 known, 1 forbidden, 2 with a mean or sd"
    assert Knowledge.from_plain(json.loads(json.dumps(knowledge.to_plain()))) == knowledge
    settings = Settings.from_options({"knowledge": knowledge, "structure.hint": 2})
    assert settings.changed({"seed": 1}).knowledge == knowledge
    assert settings != Settings.from_options(json.loads(json.dumps(settings.options())))
    assert settings.changed({"knowledge": None}) == Settings.from_options()


def test_marks_replace_each_other():
    known = Knowledge().marked("a", "b", "known")
    forbidden = known.marked("a", "b", "forbidden")
    assert (known.status("a", "b"), known.status("b", "a")) == ("known", "")
    assert forbidden == known.updated(Knowledge.of(forbidden=[("a", "b")]))
    assert not forbidden.marked("a", "b", "")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "mcmc"},
        {"method": "mcmc", "method.proposal": "random-walk", "method.sweeps": 500},
        {"structure": "reciprocity"},
        {"prior": "drawn"},
    ],
    ids=str,
)
def test_known_and_forbidden_edges_are_certain_and_explain_away(options):
    posterior = fit(Knowledge.of(known=[("d", "a")], forbidden=[("a", "c"), ("e", "d")]), **options)
    probability = posterior.layer("probability")
    assert [probability[D, A], probability[A, C], probability[E, D]] == [1, 0, 0]
    assert probability[B, C] == pytest.approx(1)
    assert posterior.edge(D, A).prior_spike == 0
    assert 0 < posterior.edge(D, A).weight < 1
    for seed in range(20):
        edges = set(zip(*sample_graph(posterior, np.random.default_rng(seed))[:2], strict=True))
        assert (D, A) in edges and (A, C) not in edges


@pytest.mark.parametrize(
    "options",
    [
        *({"method": method} for method in ("bp", "mcmc", "vi", "bohning", "map")),
        {"method": "mcmc", "model": "logistic", "method.sweeps": 100},
    ],
    ids=str,
)
def test_a_forbidden_pair_has_no_weight_under_a_smooth_prior(options):
    posterior = fit(Knowledge.of(forbidden=[("a", "c")]), prior="gaussian", **options)
    expected = posterior.layer("expected_weight")
    assert expected[A, C] == 0 and expected[B, C] > 0


def test_an_edge_has_its_own_gaussian():
    pairs = pd.DataFrame({"source": ["d", "d"], "target": ["a", "b"], "mean": [1.0, 0.5]})
    posterior = fit(Knowledge.of(pairs=pairs.assign(sd=[0.1, None])), prior="gaussian")
    for target, mean, sd in ((A, 1.0, 0.1), (B, 0.5, 0.2), (C, 0.0, 0.2)):
        centre = mean - sd**2  # one exposure that did not activate
        theta = stats.truncnorm(-centre / sd, np.inf, centre, sd)
        wanted = theta.expect(lambda x: -np.expm1(-x))
        assert posterior.layer("weight")[D, target] == pytest.approx(wanted, rel=0.005)


def test_knowledge_without_a_meaning_is_pointed_out():
    pairs = pd.DataFrame({"source": ["d"], "target": ["a"], "mean": [1.0], "status": ["known"]})
    assert "belong to the gaussian prior" in fit(Knowledge.of(pairs=pairs)).notes[-1]
    assert "Known edges change nothing" in fit(Knowledge.of(pairs=pairs), prior="flat").notes[0]
    assert "one way only" in fit(Knowledge.of(hint=[("a", "b")])).notes[-1]


def test_known_edges_do_not_inflate_the_density_of_the_rest():
    cascades, network = random_data()
    known = list(network.to_networkx().edges)[::2]
    density = fit(Knowledge.of(known=known), cascades).values["prior.density"]
    assert density == pytest.approx(len(known) / (60 * 59), rel=0.3)


def test_a_good_hint_has_an_effect_and_a_random_one_has_none():
    cascades, network = random_data()
    noise = list(generate_network("random", 60, 4, seed=2).to_networkx().edges)
    good = fit(Knowledge.of(hint=noise + list(network.to_networkx().edges)[::2]), cascades)
    hinted = np.zeros((60, 60), bool)
    hinted[*good.problem.facts.hint.T] = True
    inside = hinted[network.source, network.target].sum()
    outside = len(network.source) - inside
    effect = np.log(inside / (hinted.sum() - inside) * (60 * 59 - hinted.sum() - outside) / outside)
    low, high = good.summary()["hint_interval"]
    assert 1 < low < effect < high < low + 1
    low, high = fit(Knowledge.of(hint=noise), cascades).hint_interval
    assert low < 0 < high


def test_a_perfect_hint_is_surely_positive():
    cascades, network = random_data()
    assert fit(Knowledge.of(hint=network), cascades).hint_interval[0] > 5


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"hint": [("a", "Z")]}, "The hint names nodes that these cascades do not have: 'Z'"),
        ({"known": [("Y", "a")]}, "The known edges name nodes .*'Y'"),
        ({"forbidden": [("a", "e")]}, "'a' → 'e' cannot be forbidden"),
        ({"forbidden": [("a", "c"), ("b", "c")]}, "an event of 'c'"),
        ({"known": [("a", "b")], "forbidden": [("a", "b")]}, "both known and forbidden"),
        ({"known": [("a", "a")]}, "to itself"),
        ({"known": ("a", "b")}, "as a pair"),
        ({"hint": []}, "no edges"),
    ],
)
def test_mistakes_get_a_message(given, message):
    with pytest.raises(InputError, match=message):
        fit(Knowledge.of(**given))


def test_a_background_lets_an_only_parent_be_forbidden():
    posterior = fit(
        Knowledge.of(forbidden=[("a", "e")]), **{"model.background": "learn", "model": "ic"}
    )
    assert posterior.layer("probability")[A, E] == 0
