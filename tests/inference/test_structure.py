"""What structure priors learn from cascades, and how their results are read."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import entropy

from explorer.analysis.scores import average_precision
from explorer.communities import normalised_mutual_information
from explorer.data import Cascades, generate_network
from explorer.errors import InputError
from explorer.inference import LAYERS, Run, Settings, obstacle
from explorer.inference.prior_graphs import sample_graph
from explorer.models import simulate
from explorer.priors.structure import MOST_NODES, TERMS

ALL = ",".join(TERMS)


@cache
def data(kind):
    network = generate_network(kind, 90, 6, 3, seed=1).with_weights(0.1, 0.4, 1)
    return simulate(network, 90, seed=1), network


def run(kind, structure, seen=None, warm=None, **options):
    settings = Settings.from_options({"structure": structure, **options})
    return Run(data(kind)[0], settings, seen, warm)


@cache
def fit(kind, structure, seen=None):
    return run(kind, structure, seen).finish()


def test_structure_sharpens_scarce_data_and_finds_the_groups():
    truth, plain, posterior = (
        data("communities")[1],
        fit("communities", ""),
        fit("communities", ALL),
    )
    assert posterior.converged
    assert average_precision(posterior, truth) > average_precision(plain, truth) + 0.05
    assert posterior.values["structure.groups"] == 3
    assert normalised_mutual_information(posterior.groups, truth.groups) > 0.9
    assert posterior.membership.sum(axis=1) == pytest.approx(1)
    assert posterior.values["structure.reciprocity"] > 5
    assert {f"structure.{term}" for term in TERMS} < posterior.summary()["learned"].keys()
    assert posterior.log_evidence is None
    assert plain.groups is None


def test_a_random_graph_is_found_to_have_no_structure():
    truth, posterior = data("random")[1], fit("random", ALL)
    assert average_precision(posterior, truth) > average_precision(fit("random", ""), truth) - 0.01
    assert posterior.values["structure.groups"] == 1
    assert abs(posterior.values["structure.reciprocity"]) < 1
    assert abs(posterior.values["structure.triangles"]) < 0.2
    assert posterior.values["structure.degrees"] < 0.3


def test_hubs_get_large_effects():
    truth, posterior = data("preferential")[1], fit("preferential", "degrees")
    sender = posterior.problem.structure.effects[:, 0]
    assert np.corrcoef(sender, np.bincount(truth.source))[0, 1] > 0.7
    assert posterior.values["structure.degrees"] > 0.4


def test_fixed_values_stay_and_are_not_called_learned():
    fixed = {"structure.blocks": 5.0, "structure.groups": 5, "structure.reciprocity": -1.0}
    posterior = run("random", ALL, **fixed).finish()
    assert fixed.items() <= posterior.summary()["fixed"].items()
    assert len(set(posterior.groups)) == 5


def test_groups_keep_their_numbers_as_cascades_arrive():
    early = run("communities", ALL, seen=60)
    before = early.finish().groups
    later = run("communities", ALL, warm=early)
    for _ in later:
        assert np.mean(later.posterior().groups == before) > 0.8


@pytest.mark.parametrize("method", ["bp", "mcmc"])
def test_every_accessor_agrees_on_pairs_that_are_in_no_event(method):
    options = {"method.sweeps": 100} if method == "mcmc" else {}
    posterior = run("communities", ALL, 30, method=method, **options).finish()
    probability = posterior.layer("probability")
    unseen = probability.copy()
    unseen[posterior.problem.data.source, posterior.problem.data.target] = 0
    i, j = np.unravel_index(unseen.argmax(), unseen.shape)
    assert unseen[i, j] > 0.9  # by its reverse alone

    edge, table = posterior.edge(i, j), posterior.edges(0.5).set_index(["source", "target"])
    row = table.loc[edge.source, edge.target]
    wanted = [edge.probability, edge.weight, edge.sd, edge.probability * edge.weight]
    layers = [posterior.layer(name)[i, j] for name in ("probability", "weight", "sd")]
    assert layers == pytest.approx(wanted[:3], rel=2e-3)
    columns = ["probability", "weight", "weight_sd", "expected_weight"]
    assert row[columns].tolist() == pytest.approx(wanted, rel=2e-3)
    assert len(table) == np.sum(probability >= 0.5)
    assert len(posterior.pairs(0).source) == 90 * 89
    assert posterior.strongest(300).probability == pytest.approx(
        np.sort(probability, None)[:-301:-1]
    )
    bits = entropy([probability, 1 - probability], base=2)
    assert posterior.layer("uncertainty") == pytest.approx(bits, abs=0.005)
    in_no_event = np.sum(posterior.problem.reduction.unseen * posterior.rungs.exists)
    assert in_no_event == pytest.approx(unseen.sum(), rel=1e-3)
    some = np.arange(89, 0, -3)
    for name in LAYERS:
        whole = posterior.layer(name)
        assert posterior.layer(name, some, some[:5]) == pytest.approx(whole[np.ix_(some, some[:5])])
        assert posterior.pooled(name, some, some, 1) == whole[np.ix_(some, some)].max()


def test_pacing_and_threads_change_nothing(monkeypatch):
    network = generate_network("communities", 600, 4, 3, seed=2).with_weights(0.1, 0.3, 2)
    large = simulate(network, 300, seed=2)  # enough for its passes to be split among threads
    for cascades, options in (
        (large, {"method.sweeps": 5}),
        (data("communities")[0], {"method": "mcmc", "method.sweeps": 20}),
    ):
        found = []
        for threads, sweeps in (("1", 1), ("3", 7)):
            monkeypatch.setenv("CASCADE_EXPLORER_THREADS", threads)
            fitting = Run(cascades, Settings.from_options({"structure": ALL, **options}))
            while not fitting.advance(sweeps).done:
                pass
            found.append(fitting.posterior())
        assert np.array_equal(*(posterior.layer("probability") for posterior in found))
        assert np.array_equal(*(posterior.membership for posterior in found))


def drawn(structure):
    source, target, groups = sample_graph(fit("random", structure, 0), np.random.default_rng(0))
    matrix = np.zeros((90, 90))
    matrix[source, target] = 1
    return matrix, groups


@pytest.mark.parametrize("term", TERMS)
def test_with_no_data_a_drawn_graph_shows_the_structure(term):
    (plain, _), (matrix, groups) = drawn(""), drawn(term)
    measure = {
        "reciprocity": lambda a: np.sum(a * a.T),
        "triangles": lambda a: np.trace(np.linalg.matrix_power(a + a.T, 3)),
        "degrees": lambda a: a.sum(axis=1).var(),
        "blocks": lambda a: a[groups[:, None] == groups].sum(),
    }[term]
    assert measure(matrix) > 2 * measure(plain)
    assert matrix.sum() == pytest.approx(0.05 * 90 * 89, rel=0.2)


def test_settings():
    settings = Settings.from_options({"structure": "blocks, reciprocity", "structure.groups": "3"})
    assert settings.terms == ("reciprocity", "blocks")
    assert settings == Settings.from_options(settings.options())
    assert settings == settings.changed({"structure": ["blocks", "reciprocity"]})
    assert settings.changed({"structure": "reciprocity"}).structure.groups is None
    assert settings.changed({"structure.groups": None}).structure.groups is None
    assert obstacle("ic", "sparse", "mcmc", ["blocks"]) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"structure": "triangle"}, "Choose from: reciprocity, triangles"),
        ({"structure": 3}, "must list"),
        ({"structure.blocks": 2}, "Add blocks to structure"),
        ({"structure.hint": 2}, "Give a hint"),
        ({"structure": "degrees", "structure.degrees": -1}, "from 0 to 25"),
        ({"structure": "blocks", "prior": "gaussian"}, "every pair is one"),
        ({"structure": "blocks", "method": "vi"}, "needs belief propagation"),
        ({"structure": "blocks", "method": "mcmc", "model": "logistic"}, "logistic model lacks"),
    ],
)
def test_mistakes_get_a_message(options, message):
    with pytest.raises(InputError, match=message):
        Run(data("random")[0], Settings.from_options(options))


def test_too_many_nodes_get_a_message():
    nodes = [str(node) for node in range(MOST_NODES + 1)]
    cascades = Cascades.from_events([("c", "0", 0), ("c", "1", 1)], nodes)
    with pytest.raises(InputError, match="up to 5,000 nodes, and these data have 5,001"):
        Run(cascades, Settings.from_options({"structure": "reciprocity"}))


@pytest.mark.parametrize("method", ["bp", "mcmc"])
@pytest.mark.parametrize("events", [[("c", "a", 0)], [("c", "a", 0), ("c", "b", 1)]])
def test_the_least_data(method, events):
    options = {"structure": ALL, "method": method, "method.sweeps": 50}
    posterior = Run(Cascades.from_events(events), Settings.from_options(options)).finish()
    assert posterior.edges(0.99).source.tolist()[:1] == ["a"] * (len(events) - 1)
    assert np.isfinite(list(posterior.values.values())).all()


@pytest.mark.parametrize("value", [-25, 25])
@pytest.mark.parametrize("method", ["bp", "mcmc"])
def test_the_most_extreme_strengths_give_probabilities(method, value):
    fixed = {f"structure.{term}": value for term in ("reciprocity", "triangles")}
    fixed |= {"structure.degrees": 25, "structure.blocks": 25, "structure.groups": 2}
    cascades = simulate(generate_network("florentine").with_weights(0.2, 0.5), 30)
    options = {"structure": ALL, "method": method, "method.sweeps": 30, **fixed}
    posterior = Run(cascades, Settings.from_options(options)).finish()
    probability = posterior.layer("probability")
    assert ((probability >= 0) & (probability <= 1)).all()
    assert len(sample_graph(posterior, np.random.default_rng(0)).source) <= 15 * 14
