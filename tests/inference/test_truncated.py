"""The truncated Gaussian against SciPy and numerical integration."""

import numpy as np
import pytest
from scipy import stats

from explorer.inference.climbing.mean_field import Factors, divergences
from explorer.inference.climbing.truncated import TruncatedMarginals, moments
from explorer.models.reduced import Units
from explorer.priors.gaussian import gaussian_slab

SHAPES = [(0.3, 0.05), (0.1, 0.2), (-1.0, 0.2), (-1.59, 0.2), (-1.61, 0.2), (-40, 2), (2, 9e-4)]


def truncated(mean, sd):
    return stats.truncnorm(-mean / sd, np.inf, mean, sd)


def natural(mean, sd):
    return np.array([mean / sd**2]), np.array([1 / sd**2], float)


def expect(distribution, function):
    strengths = np.linspace(distribution.ppf(1e-14), distribution.isf(1e-14), 200_001)
    return np.trapezoid(distribution.pdf(strengths) * function(strengths), strengths)


def kl(q, prior):
    return divergences(gaussian_slab(*prior, Units(False)), Factors.of(*natural(*q)))[0]


@pytest.mark.parametrize("bounded", [False, True])
@pytest.mark.parametrize(("mean", "sd"), SHAPES)
def test_marginals_match_scipy(mean, sd, bounded):
    exact, units, first = truncated(mean, sd), Units(bounded), np.zeros(1, int)
    marginals = TruncatedMarginals.of(*natural(mean, sd), np.ones(1, bool), bounded)
    weight = expect(exact, units.weight)
    spread = np.sqrt(expect(exact, lambda strength: (units.weight(strength) - weight) ** 2))
    assert marginals.weight == pytest.approx(weight, rel=1e-6)
    assert marginals.weight_sd == pytest.approx(spread, rel=1e-5)
    levels = np.array([0.001, 0.05, 0.5, 0.999])
    points = exact.ppf(levels)
    assert marginals.quantiles(None, first, levels)[0] == pytest.approx(points)
    assert marginals.cdf(None, first, points)[0] == pytest.approx(levels)
    assert marginals.density(None, 0, points) == pytest.approx(exact.pdf(points))


def test_without_precision_it_is_exponential():
    assert moments(-50.0, 0.0) == pytest.approx((0.02, 0.02, 1 + np.log(0.02)), rel=1e-5)


@pytest.mark.parametrize("q", SHAPES)
def test_the_kl_matches_integration(q):
    fitted, prior = truncated(*q), truncated(0.1, 0.3)
    exact = expect(fitted, lambda strength: fitted.logpdf(strength) - prior.logpdf(strength))
    assert kl(q, (0.1, 0.3)) == pytest.approx(exact, abs=1e-6)


def test_the_kl_tends_to_the_gaussian_one_away_from_zero():
    gaussian = np.log(0.3 / 0.1) + (0.1**2 + 0.2**2) / (2 * 0.3**2) - 0.5
    gaps = [abs(kl((away + 0.2, 0.1), (away, 0.3)) - gaussian) for away in (0, 0.5, 1, 3)]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[0] > 0.5
    assert gaps[-1] < 1e-12
