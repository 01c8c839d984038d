"""Simulation-based calibration: a truth drawn from the prior is a draw from its own posterior."""

import numpy as np
import pytest
from scipy import stats

from explorer.data.network import Network
from explorer.inference import Run, Settings
from explorer.inference.sampling import mcmc_kernels
from explorer.models import simulate

NODES, ROUNDS, DRAWS = 4, 120, 19
SOURCE, TARGET = np.array(np.nonzero(~np.eye(NODES, dtype=bool)), np.int32)
CASES = {
    "ic": ({}, 0.4),
    "delayed": ({"scale": 1.0, "background": 0.05, "end": 5.0, "step": 0}, 0.4),
    "logistic": ({"threshold": 2.0, "end": 3.0}, 2.0),
}


def rank_p_value(model, proposal):
    """That the ranks of the true strengths among thinned draws are uniform."""
    values, mean = CASES[model]
    options = {"model": model, "method": "mcmc", "method.proposal": proposal}
    options |= {"prior.density": 0.4, "prior.mean": mean, "prior.shape": 2}
    options |= {f"model.{name}": value for name, value in values.items()}
    rng, ranks = np.random.default_rng(0), []
    for seed in range(ROUNDS):
        slab = rng.gamma(2, mean / 2, 12) if model == "logistic" else rng.beta(2, 3, 12)
        weight = slab * (rng.random(12) < 0.4)
        network = Network(tuple("abcd"), SOURCE[weight > 0], TARGET[weight > 0], weight[weight > 0])
        cascades = simulate(network, 12, model, rng, **values)
        run = Run(cascades, Settings.from_options(options | {"seed": seed, "method.sweeps": 999}))
        while not run.progress.status.startswith("sampling"):
            run.advance(run.stride + 1)
        run.advance(100)
        posterior = run.posterior()
        data, units = posterior.problem.data, posterior.problem.units
        draws = posterior.marginals.draws[:, -81::20].reshape(20, -1)[:DRAWS]
        truth = np.zeros((NODES, NODES))
        truth[SOURCE, TARGET] = units.strength(weight)
        truth = truth[data.source, data.target]
        ties = np.sum(draws == truth, axis=0)
        ranks.extend(np.sum(draws < truth, axis=0) + rng.integers(ties + 1))
    return stats.chisquare(np.bincount(np.array(ranks) // 2, minlength=10)).pvalue


@pytest.mark.parametrize(
    ("model", "proposal"),
    [("ic", "auto"), ("ic", "random-walk"), ("delayed", "auto"), ("logistic", "auto")],
)
def test_ranks_are_uniform(model, proposal):
    assert rank_p_value(model, proposal) > 0.005


def test_a_wrong_acceptance_ratio_is_caught(monkeypatch):
    """Plant a classic slip: the ratio leaves out half of the failures' exp(−exposure·θ)."""
    honest = mcmc_kernels.sweeps, mcmc_kernels.refresh

    def slipping(kernel):
        def call(terms, *rest):
            data = terms.data._replace(exposure=terms.data.exposure / 2)
            return kernel(terms._replace(data=data), *rest)

        return call

    monkeypatch.setattr(mcmc_kernels, "sweeps", slipping(honest[0]))
    monkeypatch.setattr(mcmc_kernels, "refresh", slipping(honest[1]))
    assert rank_p_value("ic", "auto") < 1e-4
