"""Belief propagation and MCMC against brute-force integration."""

from functools import cache

import numpy as np
import pytest

from explorer.data.cascades import Cascades
from explorer.data.network import Network
from explorer.inference import Run, Settings
from explorer.models import simulate
from tests.reference.integration import integrate

PRIOR = {"density": 0.3, "mean": 0.4, "shape": 3.0}
MODELS = {
    "ic": ("ic", {}, {"delay": "ic", "background": 0.0, "step": 1.0}),
    "delayed": (
        "delayed",
        {"scale": 1.5, "background": 0.02},
        {"delay": "exponential", "scale": 1.5, "background": 0.02},
    ),
    "delayed steps": (
        "delayed",
        {"scale": 1.5, "background": 0.02, "step": 1, "end": 4},
        {"delay": "exponential", "scale": 1.5, "background": 0.02, "step": 1.0},
    ),
}
NETWORK = Network(
    tuple("abcd"),
    np.array([0, 0, 1, 2, 3]),
    np.array([1, 2, 3, 3, 0]),
    np.array([0.6, 0.5, 0.5, 0.3, 0.4]),
)


def fit(cascades, case, **options):
    key, values, _ = MODELS[case]
    options |= {f"model.{name}": value for name, value in values.items()}
    options |= {f"prior.{name}": value for name, value in PRIOR.items()}
    return Run(cascades, Settings.from_options({"model": key} | options)).finish()


@cache
def problem(case):
    key, values, definition = MODELS[case]
    cascades = simulate(NETWORK, 25, key, seed=1, **values)
    return cascades, integrate(fit(cascades, case).problem.cascades, **PRIOR, **definition)


@pytest.mark.parametrize("case", MODELS)
def test_belief_propagation_is_close_to_exact(case):
    cascades, exact = problem(case)
    posterior = fit(cascades, case)
    assert posterior.converged
    assert posterior.layer("probability") == pytest.approx(exact.probability, abs=0.02)
    assert posterior.layer("weight") == pytest.approx(exact.weight, abs=0.01)
    assert posterior.layer("sd") == pytest.approx(exact.sd, abs=0.005)
    assert posterior.log_evidence == pytest.approx(exact.log_evidence, abs=0.1)


@pytest.mark.parametrize("case", MODELS)
@pytest.mark.parametrize("proposal", ["auto", "random-walk"])
def test_mcmc_is_exact(case, proposal):
    cascades, exact = problem(case)
    options = {"method.proposal": proposal, "method.min_sweeps": 60_000, "method.sweeps": 60_000}
    posterior = fit(cascades, case, method="mcmc", **options)
    often = exact.probability > 0.05
    assert posterior.converged
    assert posterior.layer("probability") == pytest.approx(exact.probability, abs=0.008)
    assert posterior.layer("weight")[often] == pytest.approx(exact.weight[often], abs=0.005)
    assert posterior.layer("sd")[often] == pytest.approx(exact.sd[often], abs=0.004)


@pytest.mark.parametrize("case", MODELS)
def test_mcmc_is_exact_without_a_spike(case):
    """The flat prior is Beta(1, 1) on every pair, and its chains run in lockstep."""
    key, values, definition = MODELS[case]
    options = {f"model.{name}": value for name, value in values.items()}
    options |= {"model": key, "prior": "flat", "method": "mcmc", "method.min_sweeps": 8000}
    posterior = Run(problem(case)[0], Settings.from_options(options)).finish()
    exact = integrate(posterior.problem.cascades, 1.0, 0.5, 1.0, **definition)
    assert posterior.converged
    assert posterior.layer("weight") == pytest.approx(exact.weight, abs=0.004)
    assert posterior.layer("sd") == pytest.approx(exact.sd, abs=0.003)


def twins():
    """a and b always start together, so either could be what reaches c."""
    rows = [(c, node, 0) for c in range(60) for node in "ab"] + [(c, "c", 1) for c in range(30)]
    return Cascades.from_events(rows)


def test_swaps_carry_chains_between_two_explanations():
    options = {"prior.density": 0.001, "prior.mean": 0.4, "prior.shape": 3, "method": "mcmc"}
    posterior = Run(twins(), Settings.from_options(options)).finish()
    exact = integrate(
        posterior.problem.cascades, 0.001, 0.4, 3, 60, delay="ic", background=0.0, step=1.0
    )
    assert exact.probability[0, 2] == pytest.approx(0.5, abs=0.01)
    assert posterior.converged
    assert posterior.layer("probability") == pytest.approx(exact.probability, abs=0.04)


def test_a_sampler_that_has_not_mixed_says_so():
    options = {"method": "mcmc", "method.proposal": "random-walk", "method.step": 1e-4}
    posterior = Run(
        problem("ic")[0], Settings.from_options(options | {"method.sweeps": 600})
    ).finish()
    assert not posterior.converged
    assert posterior.status.startswith("not converged · budget ended at 4 chains × 600 sweeps")
