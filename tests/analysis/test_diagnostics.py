"""The verdict, and the check against MCMC."""

from dataclasses import replace

import numpy as np
import pytest
from arviz_stats.base import array_stats

from explorer.analysis.diagnostics import acceptance_rates, diagnose, weight_trace
from explorer.analysis.mcmc_check import check_against_mcmc
from explorer.data import generate_network
from explorer.errors import InputError
from explorer.inference import METHODS, Run, Settings
from explorer.models import simulate, usual_weights

WALK = {"method": "mcmc", "method.proposal": "random-walk", "method.sweeps": 500}


def cascades_on(kind="random", model="ic", count=150):
    network = generate_network(kind, size=10, degree=2, seed=2)
    return simulate(network.with_weights(*usual_weights(model), 2), count, model, seed=2)


def fit(options=None, cascades=None):
    return Run(cascades or cascades_on(), Settings.from_options(options)).finish()


@pytest.mark.parametrize("method", METHODS)
def test_only_a_converged_run_is_called_converged(method):
    run = Run(cascades_on(), Settings.from_options({"method": method}))
    assert diagnose(run.posterior()).state == "running"
    states = [diagnose(run.posterior()).state for _ in run]
    assert states == ["running"] * (len(states) - 1) + ["converged"]
    assert diagnose(run.posterior()).table().passed.all()

    cut_short = diagnose(fit({"method": method, "method.sweeps": 2}))
    assert cut_short.state == "not converged"
    assert "do not rely" in str(cut_short) and "method.sweeps" in str(cut_short)


def test_the_worst_edges_carry_the_figures_of_their_own_traces():
    posterior = fit({"method": "mcmc"})
    worst = diagnose(posterior).worst_edges
    assert len(worst) and worst.ess.is_monotonic_increasing
    for (source, target), row in worst.head(5).iterrows():
        trace = weight_trace(posterior, source, target)
        assert (row.source, row.target) == (posterior.nodes[source], posterior.nodes[target])
        assert row.rhat == pytest.approx(array_stats.rhat(trace), abs=0.002)
        assert row.ess == pytest.approx(array_stats.ess(trace))
        assert row.probability == pytest.approx(np.mean(trace > 0), abs=0.03)


@pytest.mark.parametrize(("step", "fault"), [(1e-4, "too small"), (300, "too large")])
def test_a_bad_step_size_is_named(step, fault):
    posterior = fit(WALK | {"method.step": step})
    diagnosis = diagnose(posterior)
    assert diagnosis.state == "not converged" and fault in diagnosis.advice
    assert not diagnosis.table().passed.all() and not diagnosis.worst_edges.passed.iloc[0]
    rates = acceptance_rates(posterior).set_index("move").rate
    assert list(rates.index) == ["update", "flip", "swap"]
    assert rates["update"] == posterior.progress.metrics["acceptance"]


@pytest.mark.parametrize("seed", range(3))
def test_an_exact_result_raises_no_alarm(seed):
    """On a star whose hub starts every cascade no event has two parents, so bp is exact."""
    star = generate_network("star", size=30).with_weights(0.02, 0.3, seed)
    check = check_against_mcmc(
        fit(cascades=simulate(star, 60, sources=["0"], seed=seed)), seed=seed
    )
    assert check.state == "agrees" and check.differences().empty and len(check.table()) > 20


def test_planted_errors_are_found_and_the_standard_errors_are_true():
    posterior = fit({"prior": "gaussian"})
    marginals, data = posterior.marginals, posterior.problem.data
    shifted, narrowed = np.argsort(-marginals.weight)[:2]
    weight, sd = marginals.weight.copy(), marginals.weight_sd.copy()
    weight[shifted] += sd[shifted]
    sd[narrowed] /= 2
    wrong = replace(posterior, marginals=replace(marginals, weight=weight, weight_sd=sd))
    check = check_against_mcmc(wrong)
    found = check.differences()
    assert found[found.large].differs.to_dict() == {
        (data.source[shifted], data.target[shifted]): "weight",
        (data.source[narrowed], data.target[narrowed]): "weight_sd",
    }
    assert check.state == "differs" and "Trust MCMC" in check.verdict

    first, second = check.table(), check_against_mcmc(posterior, seed=1).table()
    for name in ("weight", "weight_sd"):
        error = np.hypot(first[f"{name}_error"].sort_index(), second[f"{name}_error"].sort_index())
        assert 0.75 < ((first[f"{name}_mcmc"] - second[f"{name}_mcmc"]) / error).std() < 1.3


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("delayed", {"method.sweeps": 3}),
        ("delayed", {"method": "vi"}),
        ("logistic", {"method": "bohning"}),
        ("ic", {"structure": "reciprocity,degrees"}),
    ],
)
def test_mcmc_runs_at_the_values_that_were_learned(model, options):
    posterior = fit({"model": model, **options}, cascades_on(model=model))
    exact = check_against_mcmc(posterior, sweeps=100).exact
    assert posterior.learned and exact.values == posterior.values
    assert np.array_equal(exact.problem.background, posterior.problem.background)


@pytest.mark.parametrize("sweeps", [1, 30])
def test_an_mcmc_that_did_not_converge_proves_nothing(sweeps):
    check = check_against_mcmc(fit(), sweeps=sweeps)
    assert check.state == "inconclusive" and "did not converge" in check.verdict


def test_the_check_can_be_cancelled_and_refuses_what_it_cannot_judge():
    def report(share, text):
        if "sampling" in text:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check_against_mcmc(fit(), report=report)
    for method, words in (("mcmc", "already"), ("map", "mode")):
        with pytest.raises(InputError, match=words):
            check_against_mcmc(fit({"method": method}))
    with pytest.raises(InputError, match="no draws"):
        acceptance_rates(fit())


def test_no_cascades_give_an_empty_diagnosis():
    posterior = Run(cascades_on(), seen=0).finish()
    assert diagnose(posterior).worst_edges.empty
    assert check_against_mcmc(posterior).table().empty
