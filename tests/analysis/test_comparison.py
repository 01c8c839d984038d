import numpy as np
import pytest

import explorer
from explorer.analysis.comparison import Comparison, compare
from explorer.analysis.presets import WRONG_PRIORS
from explorer.errors import InputError
from explorer.inference import Run


def karate(**options):
    return explorer.fit("demo:karate", options=options)


@pytest.fixture(scope="module")
def learned():
    return karate()


def test_a_wrong_prior_loses_on_held_out_cascades_and_its_evidence_is_not_ranked(learned):
    comparison = compare(learned, karate(**WRONG_PRIORS["too-confident"].options))
    a, b = (side.scores for side in comparison.held_out)
    row = comparison.table().loc["held-out score"]
    assert row["better"] == "A"
    assert row["difference"] == pytest.approx(np.mean(b - a))
    assert row["error"] == pytest.approx(np.std(b - a, ddof=1) / np.sqrt(200))
    evidence = comparison.evidence
    assert evidence.better is None and np.isnan(evidence.difference)
    assert "A learned 3 values from these data and B 1" in evidence.text


def test_evidence_ranks_priors_that_learned_equally_many():
    comparison = Comparison(karate(**{"prior.density": 0.6}), karate(**{"prior.density": 0.13}))
    assert comparison.evidence.better == "B"
    assert comparison.evidence.difference == comparison.b.log_evidence - comparison.a.log_evidence


def test_a_result_is_no_better_than_itself(learned):
    comparison = compare(learned, karate())
    assert comparison.table()["better"].isna().all()
    assert comparison.differences().empty and comparison.flipped().empty


def test_a_step_likelihood_is_not_ranked_against_a_rate_one():
    steps, rates = karate(model="delayed"), karate(model="delayed", **{"model.step": 0})
    table = compare(steps, rates).table()
    assert table["better"].isna().all() and table["difference"].isna().all()
    assert table["verdict"].str.contains("a rate likelihood is a density").all()


def test_two_models_in_steps_are_ranked_on_held_out_cascades(learned):
    assert compare(learned, karate(model="si")).prediction.better == "A"


def test_fits_of_different_cascades_are_not_ranked(learned):
    fewer = Run(learned.problem.cascades, learned.settings, seen=50).finish()
    comparison = compare(learned, fewer)
    assert comparison.table()["verdict"].str.contains("different cascades").all()
    assert ["cascades", "200", "50"] in comparison.differences().to_numpy().tolist()


def test_a_point_estimate_that_rules_out_what_happened_loses(learned):
    comparison = compare(learned, karate(method="map"))
    assert comparison.prediction.better == "A" and "no chance" in comparison.prediction.text
    assert "no evidence" in comparison.evidence.text
    assert comparison.flipped()["probability_b"].isna().all()


def test_the_differences_mark_what_was_fitted(learned):
    table = Comparison(learned, karate(**{"prior.density": 0.5})).differences().set_index("setting")
    assert table.loc["prior.density"].tolist() == [
        f"{learned.values['prior.density']:.3g} (fitted)",
        "0.5",
    ]
    assert "method" not in table.index


def test_the_flipped_edges_are_those_on_different_sides_of_a_half(learned):
    other = karate(**{"prior.density": 0.6})
    table = Comparison(learned, other).flipped()
    a, b = (side.layer("probability") >= 0.5 for side in (learned, other))
    names = learned.nodes
    expected = {(names[i], names[j], "B" if b[i, j] else "A") for i, j in np.argwhere(a != b)}
    assert expected and set(zip(table.source, table.target, table.edge_in, strict=True)) == expected


def test_results_on_other_nodes_are_refused(learned):
    with pytest.raises(InputError, match="different nodes"):
        compare(learned, explorer.fit("demo:florentine"))
