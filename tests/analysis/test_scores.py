"""Scores against loops written from their definitions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from explorer.analysis import scores
from explorer.data import Network, generate_network
from explorer.errors import InputError
from explorer.inference import Run, Settings
from explorer.models import simulate

TRUTH = generate_network("random", size=30, degree=3, seed=1).with_weights(0.1, 0.5, 1)
CASCADES = simulate(TRUTH, 40, seed=1)


def fit(seen=None, **options):
    return Run(CASCADES, Settings.from_options(options), seen=seen).finish()


def labelled(posterior):
    """(score, is an edge) for every ordered pair."""
    layer = posterior.layer("weight" if posterior.is_point else "probability")
    edges = set(zip(TRUTH.source, TRUTH.target, strict=True))
    return [(layer[i, j], (i, j) in edges) for i, j in np.ndindex(layer.shape) if i != j]


@pytest.mark.parametrize("options", [{}, {"seen": 3}, {"seen": 0}, {"method": "map"}], ids=str)
def test_ranking_scores_follow_their_definitions_with_ties(options):
    posterior = fit(**options)
    pairs, count = labelled(posterior), len(TRUTH.source)
    cuts = sorted((score for score, edge in pairs if edge), reverse=True)
    kept = [[edge for score, edge in pairs if score >= cut] for cut in cuts]
    table = scores.precision_recall(posterior, TRUTH)
    assert table.score.tolist() == cuts
    assert table.precision.tolist() == pytest.approx([np.mean(edges) for edges in kept])
    assert table.recall.tolist() == pytest.approx([sum(edges) / count for edges in kept])
    assert scores.average_precision(posterior, TRUTH) == pytest.approx(table.precision.mean())

    cut = sorted((score for score, _ in pairs), reverse=True)[count - 1]
    above = [edge for score, edge in pairs if score > cut]
    tied = [edge for score, edge in pairs if score == cut]
    expected = (sum(above) + (count - len(above)) * np.mean(tied)) / count
    assert scores.precision_at_count(posterior, TRUTH) == pytest.approx(expected)


@pytest.mark.parametrize("seen", [0, 3, 40])
def test_a_large_networks_shortcut_does_not_flatter_the_ranking(seen, monkeypatch):
    posterior = fit(seen)
    measures = scores.average_precision, scores.precision_at_count
    whole = [measure(posterior, TRUTH) for measure in measures]
    monkeypatch.setattr(scores, "_MOST_DENSE", 0)
    assert [measure(posterior, TRUTH) for measure in measures] == pytest.approx(whole, abs=0.005)
    assert scores.reliability(posterior, TRUTH).pairs.sum() == pytest.approx(30 * 29, abs=2)


def test_reliability_counts_the_pairs_in_each_bin():
    posterior = fit()
    bins = {}
    for score, edge in labelled(posterior):
        bins.setdefault(min(int(score * 5), 4), []).append((score, edge))
    table = scores.reliability(posterior, TRUTH, bins=5)
    for row, (_, members) in zip(table.itertuples(), sorted(bins.items()), strict=True):
        probabilities, edges = zip(*members, strict=True)
        interval = stats.binomtest(sum(edges), len(edges)).proportion_ci(0.9)
        expected = len(edges), np.mean(probabilities), np.mean(edges), *interval
        assert row[1:] == pytest.approx(expected, abs=1e-6)


def test_coverage_counts_the_true_weights_inside_the_inspectors_intervals():
    posterior = fit()
    edges = map(posterior.edge, TRUTH.source, TRUTH.target)
    inside = [e.low <= weight <= e.high for e, weight in zip(edges, TRUTH.weight, strict=True)]
    table = scores.interval_coverage(posterior, TRUTH).set_index("level")
    assert table.observed[0.9] == pytest.approx(np.mean(inside))
    assert table.observed.is_monotonic_increasing

    cocksure = fit(**{"prior.mean": 0.7, "prior.shape": 500})
    assert scores.interval_coverage(cocksure, TRUTH, [0.9]).high[0] < 0.1


def test_the_truth_is_matched_by_name():
    wider = Network.from_codes(("-1", *TRUTH.nodes), TRUTH.source + 1, TRUTH.target + 1)
    posterior = fit()
    assert scores.average_precision(posterior, wider) == scores.average_precision(posterior, TRUTH)
    assert np.isnan(scores.average_precision(posterior, TRUTH.on(["nobody"])))


def test_what_cannot_be_scored_is_refused():
    for measure in (scores.reliability, scores.interval_coverage):
        with pytest.raises(InputError, match="point estimate"):
            measure(fit(method="map"), TRUTH)
    for weight, words in ((None, "no weights"), (TRUTH.weight * 10, "above 1")):
        with pytest.raises(InputError, match=words):
            scores.interval_coverage(fit(), replace(TRUTH, weight=weight))
