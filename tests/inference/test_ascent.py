"""vi, bohning and map against finite differences, integration and SciPy's optimiser."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax, logsumexp

from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.inference import Run, Settings
from explorer.inference.climbing import vi_kernels
from explorer.inference.climbing.ascent import INTERCEPT_SD, Climb
from explorer.inference.climbing.bohning import expected_derivatives, expected_term
from explorer.inference.climbing.links import derivatives, log_term
from explorer.inference.climbing.mean_field import Factors
from explorer.models import simulate, usual_weights
from explorer.models.reduced import LOGISTIC, RATE, STEP
from explorer.priors.knowledge import Knowledge
from tests.reference.likelihood import log_likelihood

CASES = {  # the model, its settings, and the oracle's
    "ic": ("ic", {}, {"shape": "ic", "step": 1.0}),
    "delayed": (
        "delayed",
        {"scale": 1.5, "background": 0.02},
        {"shape": "exponential", "scale": 1.5},
    ),
    "si": ("si", {"background": 0.02, "step": 1, "end": 3}, {"shape": "si", "step": 1.0}),
    "logistic": ("logistic", {"threshold": 3, "end": 3}, {"shape": "logistic", "step": 1.0}),
}
METHODS = ["vi", "bohning", "map"]
every_case = pytest.mark.parametrize("case", CASES)
every_form = pytest.mark.parametrize("form", [STEP, RATE, LOGISTIC])


@cache
def cascades_of(case, count=50):
    """Each node has two possible parents. Under ic nothing follows c, so its pairs are unseen."""
    model, values, _ = CASES[case]
    weight = (
        np.array([1.0, 0.8, 0.9]) * usual_weights(model)[1] * (0.6 if case == "logistic" else 1)
    )
    network = Network(tuple("abc"), np.array([0, 0, 1]), np.array([1, 2, 2]), weight)
    starts = np.random.default_rng(0).integers(3, size=count)
    plain = simulate(network, count, model, seed=2, sources=starts, **values)
    events = zip(plain.cascade, np.array(plain.nodes)[plain.node], plain.time, strict=True)
    both = [(count + c, node, t // 2) for c in range(5) for t, node in enumerate("abc")]
    neither = [(count + 5 + c, node, 0) for c in range(2) for node in "ab"]
    return Cascades.from_events([*events, *both, *neither])


def options_of(case, **options):
    model, values, _ = CASES[case]
    options = {name.replace("__", "."): value for name, value in options.items()}
    return {"model": model} | {f"model.{name}": v for name, v in values.items()} | options


def fit(case, cascades=None, **options):
    settings = Settings.from_options(options_of(case, **options))
    return Run(cascades or cascades_of(case), settings).finish()


def oracle(case, problem, target, strengths, background=None):
    theta = dict(zip([i for i in range(3) if i != target], strengths, strict=True))
    background = problem.background[target] if background is None else background
    return log_likelihood(problem.cascades, target, theta, background, **CASES[case][2])


def slope_of(function, at, step=1e-5):
    return (function(at + step) - function(at - step)) / (2 * step)


class Grid:
    """One target's exact log joint density on a quadrature grid over its two parents' strengths."""

    def __init__(self, case, problem, target):
        nodes, weights = np.polynomial.legendre.leggauss(120)
        sd = problem.values["sd"]
        root = (nodes + 1) / 2 * np.sqrt(7 * sd)
        self.strength, self.log_width = root**2, np.log(weights * root * np.sqrt(7 * sd))
        self.log_prior = stats.halfnorm.logpdf(self.strength, scale=sd) + self.log_width
        both = self.strength[:, None], self.strength[None, :]
        self.likelihood = oracle(case, problem, target, both) + 0 * both[0] * both[1]

    def log_mass(self, mean, sd):
        return log_softmax(self.log_width - 0.5 * ((self.strength - mean) / sd) ** 2)

    def elbo(self, first, second):
        kl = sum(np.exp(q) @ (q - self.log_prior) for q in (first, second))
        return np.exp(first) @ self.likelihood @ np.exp(second) - kl

    def log_evidence(self):
        return logsumexp(self.likelihood + np.add.outer(self.log_prior, self.log_prior))

    def best(self, start):
        """The largest ELBO, and each parent's masses there."""

        def masses(x):
            t = self.strength / start
            return [log_softmax(self.log_width + a * t - b * t**2 / 2) for a, b in (x[:2], x[2:])]

        bounds = [(None, None), (0, None)] * 2
        found = minimize(lambda x: -self.elbo(*masses(x)), np.ones(4), bounds=bounds, tol=1e-12)
        return -found.fun, np.exp(masses(found.x))


@cache
def mean_field_optimum(case):
    """The best ELBO, the log evidence, and the weights' means and sds as [source, target]."""
    problem = fit(case, method="bohning").problem
    elbo, evidence, (mean, sd) = 0.0, 0.0, np.zeros((2, 3, 3))
    for target in range(3):
        grid, parents = Grid(case, problem, target), np.arange(3) != target
        value, masses = grid.best(problem.values["sd"] / 2)
        weight = problem.units.weight(grid.strength)
        elbo, evidence = elbo + value, evidence + grid.log_evidence()
        mean[parents, target] = masses @ weight
        sd[parents, target] = np.sqrt(masses @ weight**2 - (masses @ weight) ** 2)
    return elbo, evidence, mean, sd


@every_form
@pytest.mark.parametrize("total", [0.01, 0.4, 3.0])
def test_an_event_s_derivatives_match_finite_differences(form, total):
    slope, curvature = derivatives(form, 3.0, 2.0, total)
    assert slope == pytest.approx(slope_of(lambda z: log_term(form, 3.0, 2.0, z), total), rel=1e-5)
    second = slope_of(lambda z: derivatives(form, 3.0, 2.0, z)[0], total)
    assert curvature == pytest.approx(-second, rel=1e-5)
    expected = slope_of(lambda m: expected_term(form, 3.0, 2.0, m, 0.3 * total**2), total)
    assert expected_derivatives(form, 3.0, 2.0, total, 0.3 * total**2)[0] == pytest.approx(
        expected, rel=1e-5
    )


@every_case
def test_vi_steps_along_the_gradient_of_its_sampled_likelihood(case):
    """The quadratic that a step aims at has the likelihood's gradient by mean and by spread."""
    terms = fit(case, method="bohning").problem.terms
    pair, table = terms.data.pair_start[2], vi_kernels.offset_table()
    noise = vi_kernels.Noise(table, 7 * np.arange(len(terms.data.source), dtype=np.uint8))

    def sweep(step, mean=None, spread=None):
        climb = Climb.of(terms)
        q = Factors.of(np.full(len(noise.pattern), 40.0), np.full(len(noise.pattern), 100.0))
        if mean is not None:
            q.mean[pair], q.sd[pair] = mean, mean * spread
        vi_kernels.sweep(terms, climb, q, noise, np.ones(3), step, np.array([2]))
        return climb, q

    climb, q = sweep(1e-7)
    shift = 40 + (q.shift[pair] - 40) / 1e-7 - climb.shift[pair]
    curvature = 100 + (q.precision[pair] - 100) / 1e-7 - climb.precision[pair]
    rows = table.reshape(vi_kernels.PATTERNS, -1, table.shape[1])[noise.pattern[pair]]

    def quadratic(mean, spread):
        knots = np.linspace(0, 1, len(rows))
        draws = mean * (1 + np.array([np.interp(spread, knots, lane) for lane in rows.T]))
        return np.mean(shift * draws - curvature * draws**2 / 2)

    def sampled(mean, spread):
        return sweep(0.0, mean, spread)[0].likelihood[2] + terms.data.exposure[pair] * mean

    at = np.array([q.mean[pair], q.sd[pair] / q.mean[pair]])
    for way in np.eye(2):
        slopes = [slope_of(lambda t, f=f, w=way: f(*(at + t * w)), 0) for f in (quadratic, sampled)]
        assert slopes[0] == pytest.approx(slopes[1], rel=1e-4)


def test_every_lane_draws_from_the_whole_truncated_gaussian():
    table = vi_kernels.offset_table()
    draws = np.sort(1 + table.reshape(vi_kernels.PATTERNS, -1, table.shape[1]), axis=0)
    levels = (np.arange(vi_kernels.PATTERNS) + 0.5) / vi_kernels.PATTERNS
    assert np.ptp(draws, axis=2).max() == 0
    assert draws[:, 1, 0] == pytest.approx(stats.norm.ppf(levels, 1, 1 / 32), rel=1e-4)
    assert draws[:, -1, 0] == pytest.approx(stats.expon.ppf(levels), rel=2e-3)
    assert draws[:, :, 0].std(axis=0) == pytest.approx(np.linspace(0, 1, 33), rel=0.015)


@every_case
@pytest.mark.parametrize("batches", [1, 4])
def test_vi_finds_the_best_product_of_truncated_gaussians(case, batches):
    elbo, _, mean, sd = mean_field_optimum(case)
    posterior = fit(case, method="vi", method__batches=batches)
    assert posterior.converged
    assert np.all(np.abs(posterior.layer("weight") - mean) <= 0.06 * sd)
    assert posterior.layer("sd") == pytest.approx(sd, rel=0.05)
    if batches == 1:
        metrics = posterior.progress.metrics
        assert metrics["ELBO"] == pytest.approx(elbo, abs=0.25)
        assert metrics["ELBO"] == pytest.approx(metrics["likelihood"] - metrics["KL"])


@pytest.mark.parametrize("case", ["ic", "delayed", "si"])
def test_bohning_comes_close_to_it_where_hazards_add(case):
    elbo, _, mean, sd = mean_field_optimum(case)
    posterior = fit(case, method="bohning")
    assert posterior.converged
    assert np.all(np.abs(posterior.layer("weight") - mean) <= 0.1 * sd)
    assert posterior.layer("sd") == pytest.approx(sd, rel=0.1)
    assert posterior.progress.metrics["ELBO"] == pytest.approx(elbo, abs=0.5)


def test_the_bohning_bound_lies_below_the_logistic_likelihood():
    scores, weights = np.polynomial.hermite_e.hermegauss(60)
    for mean in np.linspace(-12, 12, 25):
        for sd in (0.0, 0.1, 1.0, 3.0):
            totals = mean + sd * scores
            exact = np.average(2 * log_expit(totals) + 5 * log_expit(-totals), weights=weights)
            bound = expected_term(LOGISTIC, 2.0, 5.0, mean, sd**2)
            assert bound == pytest.approx(exact) if sd == 0 else bound < exact
    elbo, evidence, _, _ = mean_field_optimum("logistic")
    posterior = fit("logistic", method="bohning")
    assert elbo - 3 < posterior.progress.metrics["ELBO"] < elbo < evidence
    assert "too narrow" in posterior.notes[-1]


@pytest.mark.parametrize("case", [*CASES, "learned intercepts"])
@pytest.mark.parametrize("prior", ["gaussian", "exponential", "flat"])
def test_map_matches_scipy(case, prior):
    options = {"prior__mean": 0.3} if prior != "flat" else {}
    if learns := case not in CASES:
        case, options = "logistic", options | {"model__threshold": None}
    run = Run(
        cascades_of(case),
        Settings.from_options(options_of(case, method="map", prior=prior, **options)),
    )
    start, posterior = run.posterior().problem.background, run.finish()
    problem, best = posterior.problem, 0.0

    def objective(x, target):
        points = x[:, None] + 1e-7 * np.eye(3, 4, 1)
        value = oracle(case, problem, target, points[:2], points[2] if learns else None)
        if prior == "gaussian":
            value -= np.sum((points[:2] - 0.3) ** 2, axis=0) / (2 * problem.values["sd"] ** 2)
        value -= points[:2].sum(axis=0) / 0.3 * (prior == "exponential")
        value -= ((points[2] - start[target]) / INTERCEPT_SD) ** 2 / 2
        return -value[0], (value[0] - value[1:]) / 1e-7

    for target in range(3):
        first, bounds = [0.3, 0.3, start[target]], [(1e-9, 15), (1e-9, 15), (None, None)]
        found = minimize(objective, first, (target,), jac=True, bounds=bounds, tol=1e-12)
        weights = np.delete(posterior.layer("weight")[:, target], target)
        assert weights == pytest.approx(problem.units.weight(found.x[:2]), abs=1e-3)
        assert problem.background[target] == pytest.approx(found.x[2], abs=1e-3)
        best -= found.fun
    assert posterior.converged
    assert posterior.progress.metrics["log posterior"] == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("model", ["ic", "logistic"])
def test_a_likelihood_without_a_maximum_is_said_so(model):
    events = [(c, node, t) for c in range(20) for t, node in enumerate("ab")]
    options = {"model": model, "method": "map", "prior": "flat"}
    posterior = Run(Cascades.from_events(events), Settings.from_options(options)).finish()
    assert posterior.converged
    assert posterior.edges().weight.tolist() == pytest.approx([1 if model == "ic" else 30])
    assert "For 1 of the pairs" in posterior.notes[-1]
    assert posterior.edges().probability.isna().all()


@pytest.mark.parametrize("method", METHODS)
def test_the_delay_scale_is_learned_first_only_if_it_is_free(method):
    cascades = cascades_of("delayed", 1000).until(1e3)
    free = options_of("delayed", method=method, model__scale=None)
    run = Run(cascades, Settings.from_options(free))
    assert run.advance().status.startswith("preparing")
    guide = {"method": "bp", "prior": "sparse" if method == "map" else "gaussian"}
    learned = Run(cascades, Settings.from_options(free | guide)).finish().values["model.scale"]
    assert run.finish().values["model.scale"] == learned
    fixed = Run(cascades, Settings.from_options(options_of("delayed", method=method)))
    assert fixed.advance().sweep == 1


@pytest.mark.parametrize("method", METHODS)
def test_logistic_thresholds_are_learned(method):
    network = Network(tuple("abc"), np.array([0, 1]), np.array([1, 2]), np.array([3.0, 2.0]))
    cascades = simulate(network, 3000, "logistic", threshold=3).with_nodes(["never"])
    posterior = fit("logistic", cascades, method=method, model__threshold=None, model__end=None)
    assert posterior.converged
    assert posterior.problem.background[:3] == pytest.approx(-3, abs=0.15)
    assert -15 < posterior.problem.background[3] < -7
    assert posterior.layer("weight")[[0, 1], [1, 2]] == pytest.approx([3, 2], abs=0.25)


@pytest.mark.parametrize("case", ["delayed", "logistic"])
@pytest.mark.parametrize("method", METHODS)
def test_a_forbidden_edge_stays_at_zero_and_a_pair_s_own_prior_counts(case, method):
    own = pd.DataFrame({"source": ["c"], "target": ["a"], "mean": [0.7], "sd": [0.001]})
    knowledge = Knowledge.of(forbidden=[("a", "c")], pairs=own)
    posterior = fit(case, method=method, prior="gaussian", knowledge=knowledge)
    assert posterior.converged
    assert posterior.layer("expected_weight")[0, 2] == posterior.layer("probability")[0, 2] == 0
    expected = posterior.problem.units.weight(0.7)
    assert posterior.layer("weight")[2, 0] == pytest.approx(expected, abs=0.001)
    free = fit(case, method=method, prior="gaussian")
    assert posterior.layer("weight")[1, 2] > free.layer("weight")[1, 2]


@every_case
@pytest.mark.parametrize("method", METHODS)
def test_a_warm_start_reaches_the_same_result(case, method):
    settings = Settings.from_options(options_of(case, method=method))
    earlier = Run(cascades_of(case), settings, seen=20)
    earlier.finish()
    warm, cold = Run(cascades_of(case), settings, warm=earlier).finish(), fit(case, method=method)
    allowed = 0.06 * cold.layer("sd") + 1e-3
    assert warm.converged
    assert np.all(np.abs(warm.layer("weight") - cold.layer("weight")) <= allowed)
    assert warm.history[0].metrics != cold.history[0].metrics
