"""The slabs against SciPy, through the quadrature that the methods use."""

import numpy as np
import pytest
from scipy import optimize, stats

from explorer.errors import InputError
from explorer.inference.problem import Terms
from explorer.inference.propagation.beliefs import solve_unseen
from explorer.models.reduced import Units, without_events
from explorer.priors import PRIORS
from explorer.priors.base import EdgeSums

LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


def posterior_of(key, values, units, exposure=0.0):
    prior = PRIORS[key].of(values)
    slab = prior.slab(prior.start(units, 10), units)
    terms = Terms(without_events(np.array([exposure])), slab, np.ones(1), np.zeros(1))
    return terms, solve_unseen(terms).marginals()


@pytest.mark.parametrize(
    ("key", "values", "bounded", "oracle"),
    [
        ("sparse", {"mean": 0.25, "shape": 2}, True, stats.beta(2, 6)),
        ("sparse", {"mean": 0.5, "shape": 0.5}, True, stats.beta(0.5, 0.5)),
        ("sparse", {"mean": 0.9, "shape": 900}, True, stats.beta(900, 100)),
        ("sparse", {"mean": 3e-6, "shape": 1.3}, False, stats.gamma(1.3, scale=3e-6 / 1.3)),
        ("gaussian", {"sd": 0.2}, False, stats.halfnorm(scale=0.2)),
        ("gaussian", {"mean": -3, "sd": 0.5}, False, stats.truncnorm(6, np.inf, -3, 0.5)),
        ("gaussian", {"mean": 0.3, "sd": 1e-5}, False, stats.norm(0.3, 1e-5)),
        ("exponential", {"mean": 500}, False, stats.expon(scale=500)),
        ("flat", {}, True, stats.uniform()),
        ("drawn", {"heights": "0, 1, 0"}, True, stats.triang(0.5)),
    ],
)
def test_a_slab_is_the_distribution_that_it_names(key, values, bounded, oracle):
    units = Units(bounded)
    terms, prior = posterior_of(key, values, units)
    quantiles = units.weight(prior.quantiles(terms, np.zeros(1), LEVELS)[0])
    assert prior.log_ratio[0] == pytest.approx(0, abs=0.01)
    assert prior.weight[0] == pytest.approx(oracle.mean(), abs=0.01 * oracle.std())
    assert prior.weight_sd[0] == pytest.approx(oracle.std(), rel=0.01)
    assert oracle.cdf(quantiles) == pytest.approx(LEVELS, abs=0.005)
    below = prior.cdf(terms, np.zeros(1), units.strength(oracle.ppf(LEVELS)))[0]
    assert below == pytest.approx(LEVELS, abs=0.005)


@pytest.mark.parametrize("failures", [1, 40, 1e6])
def test_failures_update_a_beta_slab_in_closed_form(failures):
    _, posterior = posterior_of("sparse", {"mean": 0.25, "shape": 2}, Units(True), failures)
    assert posterior.weight[0] == pytest.approx(2 / (8 + failures), rel=1e-3)
    assert np.exp(posterior.log_ratio[0]) == pytest.approx(
        42 / ((6 + failures) * (7 + failures)), rel=1e-3
    )


@pytest.mark.parametrize("bounded", [True, False])
def test_learning_the_slab_finds_the_penalised_maximum(bounded):
    weights = stats.beta(5, 12).rvs(60, random_state=0)
    units, prior = Units(bounded), PRIORS["sparse"]()
    sums = EdgeSums(1000, 60, units.strength(weights).sum(), np.log(weights).sum())
    values = prior.start(units, 30)
    for _ in range(10):
        values |= prior.learn(values, sums, units, 30)

    def slab(x):
        a, b = np.exp([x[0], x[0] - x[1]])
        return stats.beta(a, b) if bounded else stats.gamma(a, scale=1 / b)

    def loss(x):
        hyperprior = stats.norm([np.log(2), -1.1], [0.5, 1.5]).logpdf(x).sum()
        return -slab(x).logpdf(weights).sum() - hyperprior

    best = optimize.minimize(loss, [1.0, -1.0]).x
    assert (values["shape"], values["mean"]) == pytest.approx(
        (np.exp(best[0]), slab(best).mean()), rel=1e-3
    )


@pytest.mark.parametrize(
    ("key", "values", "cause"),
    [
        ("sparse", {"density": "2"}, "prior.density must be a number from"),
        ("sparse", {"density": "nan"}, "prior.density must be a number from"),
        ("sparse", {"sd": 1}, "has no setting 'sd'"),
        ("sparse", {"mean": 3}, "0.99 at most"),
        ("drawn", {"heights": "0,0"}, "not all zero"),
    ],
)
def test_impossible_values_are_named(key, values, cause):
    with pytest.raises(InputError, match=cause):
        posterior_of(key, values, Units(True))
