"""With default settings: what is learned is the truth, and the uncertainty is honest."""

from dataclasses import replace

import numpy as np
import pytest

from explorer.analysis.scores import average_precision
from explorer.errors import InputError
from explorer.inference import Run, Settings
from explorer.models.scenario import simulate_dataset


def fit(dataset, **options):
    return Run(dataset.cascades, Settings.from_options(options)).finish()


@pytest.mark.parametrize(("count", "seeds"), [(100, 8), (2000, 6), (50_000, 4)])
def test_intervals_cover_the_true_weights(count, seeds):
    covered = []
    for seed in range(seeds):
        dataset = simulate_dataset("karate", count, seed=seed)
        truth = dataset.truth
        low, high = fit(dataset).quantiles(truth.source, truth.target, np.array([0.05, 0.95])).T
        covered.extend((low <= truth.weight) & (truth.weight <= high))
    assert 0.85 <= np.mean(covered) <= 0.95


def test_probabilities_are_calibrated():
    """On directed random graphs, whose pairs are independent as the prior says."""
    probability, true = [], []
    for seed in range(30):
        options = {"network.size": 100, "network.degree": 5.5}
        dataset = simulate_dataset("random", 100, "ic", seed, (0.1, 0.4), options)
        edges = np.zeros((100, 100), bool)
        edges[dataset.truth.source, dataset.truth.target] = True
        probability.extend(fit(dataset).layer("probability").ravel())
        true.extend(edges.ravel())
    band = np.digitize(probability, [0.03, 0.1, 0.3, 0.5, 0.7, 0.9])
    said, happened = (np.bincount(band, x) / np.bincount(band) for x in (probability, true))
    assert happened == pytest.approx(said, abs=0.05)


@pytest.mark.parametrize("step", [0, 1])
@pytest.mark.parametrize("delay", ["exponential", "rayleigh"])
def test_the_delay_scale_background_and_density_are_learned(step, delay):
    options = {"model.scale": 2.5, "model.background": 0.002, "model.step": step}
    dataset = simulate_dataset("karate", 800, "delayed", options=options | {"model.delay": delay})
    posterior = fit(dataset, **{"model.delay": delay})
    assert posterior.converged
    assert posterior.values["model.scale"] == pytest.approx(2.5, rel=0.07)
    assert posterior.values["model.background"] == pytest.approx(0.002, rel=0.15)
    assert posterior.values["prior.density"] == pytest.approx(156 / (34 * 33), rel=0.15)
    assert average_precision(posterior, dataset.truth) > 0.97


@pytest.mark.parametrize("model", ["delayed", "si"])
def test_the_unit_of_time_does_not_matter(model):
    dataset = simulate_dataset("florentine", 200, model)
    cascades = dataset.cascades
    ends = None if cascades.ends is None else cascades.ends * 86_400
    seconds = replace(dataset, cascades=replace(cascades, time=cascades.time * 86_400, ends=ends))
    assert fit(seconds, model=model).layer("probability") == pytest.approx(
        fit(dataset, model=model).layer("probability"), abs=0.005
    )


def test_the_logistic_threshold_is_learned_during_warm_up():
    dataset = simulate_dataset("florentine", 500, "logistic", options={"model.threshold": 4})
    posterior = fit(dataset, model="logistic", method="mcmc")
    assert posterior.values["model.threshold"] == pytest.approx(4, abs=0.15)
    assert average_precision(posterior, dataset.truth) > 0.97


def test_a_warm_start_reaches_the_cold_answer():
    cascades = simulate_dataset("karate", 200).cascades
    earlier = Run(cascades, Settings.from_options({"prior.density": 0.5}), seen=20)
    earlier.finish()
    warm, cold = Run(cascades, warm=earlier).finish(), Run(cascades).finish()
    assert warm.layer("probability") == pytest.approx(cold.layer("probability"), abs=0.01)


def test_events_that_the_model_forbids_are_explained():
    dataset = simulate_dataset("karate", 50, "delayed", options={"model.step": 1})
    with pytest.raises(InputError, match="impossible: no node became active one step before"):
        fit(dataset, model="ic")
    assert fit(dataset, model="ic", **{"model.background": "learn"}).values["model.background"] > 0


def test_a_spent_budget_is_not_convergence():
    posterior = fit(simulate_dataset("karate", 200), **{"method.sweeps": 2})
    assert (posterior.converged, posterior.status) == (False, "not converged · 2 sweeps")
