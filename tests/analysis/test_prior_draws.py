import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explorer
from explorer.analysis.prior_draws import draw_prior_networks, edges_of
from explorer.analysis.shapes import shape_of
from explorer.data import Network
from explorer.errors import InputError


def draws(count=20, **arguments):
    posterior = explorer.fit("demo:karate", **arguments)
    return posterior, list(draw_prior_networks(posterior, count, np.random.default_rng(0)))


def test_draws_have_the_priors_density_and_weights():
    _, networks = draws(options={"prior.density": 0.2, "prior.mean": 0.25, "prior.shape": 3})
    weights = np.concatenate([network.weight for network in networks])
    assert len(weights) / (20 * 34 * 33) == pytest.approx(0.2, abs=0.01)
    assert stats.kstest(weights, stats.beta(3, 9).cdf).pvalue > 0.01


def test_draws_have_the_structure_that_was_learned():
    _, networks = draws(structure="reciprocity")
    assert min(nx.reciprocity(network.to_networkx()) for network in networks) > 0.85


def test_without_a_spike_an_edge_is_a_weight_above_the_cutoff():
    own = pd.DataFrame({"source": ["0"], "target": ["1"], "mean": [2.0], "sd": [0.01]})
    posterior, networks = draws(prior="gaussian", options={"prior.sd": 0.05}, pairs=own)
    edges = np.mean([len(edges_of(network, posterior).source) for network in networks])
    assert edges / (34 * 33) == pytest.approx(stats.halfnorm.sf(-np.log(0.95) / 0.05), abs=0.01)
    assert [n.weight[0] for n in networks] == pytest.approx([1 - np.exp(-2)] * 20, abs=0.01)


def test_an_improper_prior_cannot_be_drawn_from():
    with pytest.raises(InputError, match="not a distribution"):
        draws(model="si", prior="flat", method="map")


@pytest.mark.parametrize("density", [0.01, 0.04, 0.3])
def test_the_shape_of_a_network_is_what_networkx_finds(density):
    graph = nx.gnp_random_graph(60, density, seed=1, directed=True)
    links = graph.to_undirected()
    parts = (links.subgraph(part) for part in nx.connected_components(links))
    assert shape_of(Network.from_networkx(graph)) == pytest.approx(
        {
            "density": nx.density(graph),
            "reciprocity": nx.reciprocity(graph),
            "clustering": nx.transitivity(links),
            "largest degree": max(degree for _, degree in links.degree),
            "diameter": max(map(nx.diameter, parts)),
        }
    )
