from functools import cache

import numpy as np
import pytest

import explorer
from explorer.analysis import prior_draws
from explorer.analysis.checks import check_prior
from explorer.analysis.presets import WRONG_PRIORS
from explorer.analysis.prior_draws import draw_prior_networks
from explorer.data import Cascades
from explorer.inference import Run, Settings
from explorer.models import simulate

NODES = 50
RIGHT = {"prior.density": 0.08, "prior.mean": 0.3, "prior.shape": 4}
MAKERS = {
    "sparse": RIGHT,
    "delayed": RIGHT | {"model": "delayed"},
    "drawn": {"prior": "drawn", "prior.density": 0.06, "prior.heights": [1, 0, 0, 1, 0]},
    "exponential": {"prior": "exponential", "prior.mean": 0.025},
    "reciprocity": RIGHT | {"structure": "reciprocity", "structure.reciprocity": 4},
    "triangles": RIGHT | {"structure": "triangles", "structure.triangles": 0.7},
    "degrees": RIGHT | {"structure": "degrees", "structure.degrees": 1},
    "blocks": RIGHT | {"structure": "blocks", "structure.blocks": 3.5, "structure.groups": 4},
}
BLAMED = {
    "too-dense": "prior.density",
    "too-confident": "prior.mean",
    "false-structure": "structure.",  # both of its strengths are wrong
}


@cache
def made_by(maker, seed, count=150, **simulated):
    """Cascades on a network that is drawn from one of the priors."""
    settings = Settings.from_options({"model": "ic"} | MAKERS[maker])
    prior = Run(Cascades.from_events([(0, 0, 0)], range(NODES)), settings, seen=0).finish()
    network = next(draw_prior_networks(prior, 1, np.random.default_rng([seed, 99])))
    return simulate(network, count, settings.model.key, seed, **simulated)


def check(cascades, options, seed=0):
    return check_prior(explorer.fit(cascades, options=options), seed)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("preset", WRONG_PRIORS)
def test_each_wrong_prior_is_caught_and_its_setting_named(preset, seed):
    warnings = check(made_by("sparse", seed), WRONG_PRIORS[preset].options, seed).warnings
    assert warnings and warnings[0].setting.startswith(BLAMED[preset])


@pytest.mark.parametrize("preset", WRONG_PRIORS)
@pytest.mark.parametrize("demo", ["karate", "communities-scarce", "florentine"])
def test_each_wrong_prior_is_caught_on_the_demos(preset, demo):
    assert check(f"demo:{demo}", WRONG_PRIORS[preset].options).warnings


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("maker", MAKERS)
def test_a_prior_that_made_the_data_raises_nothing(maker, seed):
    assert check(made_by(maker, seed), MAKERS[maker], seed).findings == ()


def test_a_conflict_is_said_with_both_figures():
    cascades = made_by("sparse", 0)
    text = str(check(cascades, WRONG_PRIORS["too-dense"].options).warnings[0])
    assert text.startswith("This prior expects cascades of about 50 nodes; yours average ")
    assert f"average {cascades.sizes.mean():.2g}." in text
    assert text.endswith("Look at prior.density.")


def test_a_right_value_is_not_blamed_beside_a_wrong_one():
    warnings = check(made_by("sparse", 1), RIGHT | {"prior.density": 0.4}).warnings
    assert {warning.setting for warning in warnings} == {"prior.density"}
    remedy = next(warning.remedy for warning in warnings if warning.remedy)
    assert not check(made_by("sparse", 1), RIGHT | remedy.options).warnings


def test_a_learned_prior_is_labelled_and_checked_on_held_out_cascades():
    result = check(made_by("sparse", 0), {})
    assert result.prior.held_out and len(result.prior.observed.size) == 50
    assert "fitted to these data (density, mean, shape)" in result.notes[0]
    assert not result.warnings
    assert not check(made_by("sparse", 0), RIGHT).prior.held_out


def test_structure_that_the_prior_lacks_is_a_hint_with_a_remedy():
    (hint,) = check(made_by("reciprocity", 0), {}).findings
    assert not hint.serious and hint.remedy.options == {"structure": ["reciprocity"]}


def test_simulations_keep_the_least_size_of_the_data():
    cascades = made_by("sparse", 2)
    result = check(cascades.select(cascades.sizes >= 3), RIGHT)
    for side in (result.prior, result.posterior):
        assert min(summary.size.min() for summary in side.simulated) == 3
        assert not side.conflicts("size") and not side.conflicts("die at once")
    assert "fewer than 3 nodes" in result.notes[-1]


def test_simulations_stop_where_observation_did():
    result = check(made_by("delayed", 0, end=1.5), MAKERS["delayed"])
    assert 1.4 < max(summary.duration.max() for summary in result.prior.simulated) <= 1.5
    assert not result.warnings


def test_simulations_begin_at_the_real_sources():
    events = [(c, node, 0) for c in range(20) for node in range(c % 2, 14, 2)]
    result = check(Cascades.from_events(events), {"prior.density": 1e-6})
    assert {size for summary in result.posterior.simulated for size in summary.size} == {7}


def test_the_table_and_the_bands_hold_the_observed_values():
    cascades = made_by("sparse", 0)
    result = check(cascades, RIGHT)
    table = result.table()
    assert table.loc["size", "prior_observed"] == cascades.sizes.mean()
    assert table.loc["die at once", "posterior_observed"] == np.mean(cascades.sizes == 1)
    assert table.loc["density", "prior_low"] < 0.08 < table.loc["density", "prior_high"]
    band = result.prior.band("size")
    assert band.observed == pytest.approx([np.mean(cascades.sizes >= x) for x in band.x])


def test_a_prior_that_is_too_dense_to_draw_is_still_tested(monkeypatch):
    monkeypatch.setattr(prior_draws, "MOST_EDGES", 1000)
    result = check(made_by("sparse", 0), {"prior.density": 0.5})
    assert result.prior is None and "too many to draw" in result.notes[0]
    assert result.warnings[0].setting == "prior.density"


@pytest.mark.parametrize("seen", [0, 1, 4])
def test_few_cascades_or_none_raise_no_warning(seen):
    result = check_prior(Run(made_by("sparse", 0), seen=seen).finish())
    assert not result.warnings and np.isfinite(result.table().loc["density", "prior"])
