"""Structure priors against the enumeration of all graphs on four nodes."""

from functools import cache

import numpy as np
import pytest
from scipy.special import logsumexp

from explorer.data.cascades import Cascades
from explorer.inference import Run, Settings
from explorer.inference.prior_graphs import sample_graph
from explorer.priors.knowledge import Knowledge
from explorer.priors.structure import graphs as bits
from explorer.priors.structure.triangles import Neighbours, expect_changes
from tests.reference import structure as reference

# a → d, and every edge from d, are in no event; b and c are rival parents of d.
# Events and dyads form no loop, so belief propagation has no error.
STEPS = [["a", "bc", "d"], ["a", "bc"], ["a", "b"], ["b", "a", "c"], ["c"], ["d"]]
CASCADES = Cascades.from_events(
    [
        (str(c), n, t)
        for c, steps in enumerate(STEPS)
        for t, nodes in enumerate(steps)
        for n in nodes
    ]
)
GRAPHS = reference.all_graphs(4)
PRIOR = {"prior.density": 0.3, "prior.mean": 0.4, "prior.shape": 3.0}
HINT = [("a", "d"), ("b", "d"), ("c", "b")]
STRENGTHS = {"reciprocity": 3.0, "triangles": 0.7, "degrees": 1.5, "blocks": 3.0, "hint": 2.0}


def fit(terms, method="bp", seen=None, known=None, forbidden=None, **more):
    knowledge = Knowledge.of(HINT if "hint" in terms else None, known, forbidden)
    options = {"method": method, "knowledge": knowledge, **PRIOR, **more}
    options["structure"] = [term for term in terms if term != "hint"]
    options |= {f"structure.{term}": STRENGTHS[term] for term in terms}
    options |= {"structure.groups": 2} if "blocks" in terms else {}
    return Run(CASCADES, Settings.from_options(options), seen).finish()


@cache
def likelihoods():
    return reference.log_likelihoods(GRAPHS, fit([]).problem.cascades, 0.4, 3.0)


def prior_of(posterior):
    facts, hinted = posterior.problem.facts, np.zeros((4, 4))
    hinted[*facts.hint.T] = 1
    allowed = GRAPHS[:, *facts.known.T].all(axis=1) & ~GRAPHS[:, *facts.forbidden.T].any(axis=1)
    logs = np.where(
        allowed, reference.log_prior(GRAPHS, posterior.problem.structure, hinted), -np.inf
    )
    return logs - logsumexp(logs)


@pytest.mark.parametrize(
    ("terms", "more"),
    [
        *(([term], {}) for term in STRENGTHS),
        (list(STRENGTHS), {}),
        (list(STRENGTHS), {"method.proposal": "random-walk"}),
        (list(STRENGTHS), {"known": [("d", "b")], "forbidden": [("c", "a"), ("b", "c")]}),
    ],
    ids=[*STRENGTHS, "all", "random walk", "knowledge"],
)
def test_mcmc_matches_enumeration(terms, more):
    sweeps = {"method.min_sweeps": 30_000, "method.sweeps": 30_000}
    posterior = fit(terms, "mcmc", **sweeps, **more)
    exact = reference.marginals(GRAPHS, prior_of(posterior) + likelihoods())
    assert posterior.layer("probability") == pytest.approx(exact, abs=0.012)
    assert np.abs(exact - fit([]).layer("probability")).max() > 0.06  # so the term matters here


@pytest.mark.parametrize("terms", [["reciprocity"], ["hint"], ["reciprocity", "hint"]], ids=str)
@pytest.mark.parametrize("known", [None, [("d", "b")]])
def test_belief_propagation_and_its_evidence_are_exact(terms, known):
    posterior = fit(terms, known=known)
    logs = prior_of(posterior) + likelihoods()
    exact = reference.marginals(GRAPHS, logs)
    assert posterior.layer("probability") == pytest.approx(exact, abs=0.005)
    assert posterior.log_evidence == pytest.approx(logsumexp(logs), abs=0.01)


@pytest.mark.parametrize("terms", [["reciprocity", "hint"], ["blocks"]], ids=str)
def test_the_terms_count_the_density_once(terms):
    chances = reference.marginals(GRAPHS, prior_of(fit(terms, seen=0)))
    assert chances.sum() / 12 == pytest.approx(0.3, abs=0.001)


def test_drawn_graphs_follow_the_prior():
    posterior = fit(["reciprocity", "hint"], seen=0, known=[("d", "b")], forbidden=[("c", "a")])
    rng, counts = np.random.default_rng(0), np.zeros((4, 4))
    for _ in range(2000):
        counts[*sample_graph(posterior, rng)[:2]] += 1
    exact = reference.marginals(GRAPHS, prior_of(posterior))
    assert counts / 2000 == pytest.approx(exact, abs=0.04)


def test_what_an_edge_adds_to_the_triangle_statistic():
    """On 70 nodes, so that the rows of bits have two words."""
    rng = np.random.default_rng(0)
    matrix = (rng.random((70, 70)) < 0.12) * (1 - np.eye(70, dtype=int))
    graph = bits.empty_graph(np.zeros(70))
    for i, j in np.argwhere(matrix):
        bits.flip(graph, i, j)
    odds = fit(["triangles"]).problem.structure.odds(np.zeros((70, 70), np.uint8))
    for i, j in [*np.argwhere(matrix)[::20], *zip(range(70), range(69, -1, -1), strict=True)]:
        both = np.stack([matrix, matrix])
        both[:, i, j] = 0, 1
        wanted = np.diff(reference.triangle_statistic(both))[0]
        assert bits.closing(odds, graph, i, j) == pytest.approx(wanted)


def test_its_expectation_over_uncertain_edges():
    chance = np.random.default_rng(0).random((4, 4)) * (1 - np.eye(4))
    owner, other = np.nonzero(chance)
    edge = np.column_stack([chance[owner, other], chance[other, owner]])
    change = np.zeros((4, 4), np.float32)
    expect_changes(Neighbours(np.arange(0, 13, 3), other.copy(), edge), 0.0, change, 0.0)
    mass = np.where(GRAPHS, chance, 1 - chance).prod(axis=(1, 2))
    statistic = reference.triangle_statistic(GRAPHS)
    for i, j in zip(owner, other, strict=True):
        on, off = (np.average(statistic, weights=mass * (GRAPHS[:, i, j] == k)) for k in (1, 0))
        assert change[i, j] == pytest.approx(on - off, rel=1e-5)
