import numpy as np
import pytest

import explorer
from explorer.analysis.sweep import sweep_prior, sweep_values, sweepable
from explorer.errors import InputError


@pytest.fixture(scope="module")
def scarce():
    return explorer.fit("demo:communities-scarce")


def test_the_evidence_prefers_the_right_density_by_far(scarce):
    sparse, right, dense = sweep_prior(scarce, "prior.density", [0.005, 0.05, 0.5])["log_evidence"]
    assert right - max(sparse, dense) > 100


def test_a_row_is_what_a_fit_at_that_value_gives(scarce):
    edge = tuple(scarce.edges().loc[450, ["source", "target"]])
    row = sweep_prior(scarce, "prior.mean", [0.1, 0.3], edge).iloc[1]
    alone = explorer.fit("demo:communities-scarce", options={"prior.mean": 0.3})
    listed = alone.edges(0).set_index(["source", "target"])
    assert row["log_evidence"] == pytest.approx(alone.log_evidence, abs=0.5)
    assert row["edges"] == pytest.approx(listed["probability"].sum(), rel=0.01)
    for column in ("probability", "weight", "weight_low", "weight_high"):
        assert row[column] == pytest.approx(listed.loc[edge, column], abs=0.01)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prior": "gaussian"},
        {"prior": "exponential"},
        {"model": "si"},
        {"structure": "reciprocity,blocks"},
    ],
)
def test_every_parameter_can_be_swept_from_end_to_end(options):
    posterior = explorer.fit("demo:florentine", options=options)
    for name in sweepable(posterior):
        values = sweep_values(posterior, name)
        assert np.isclose(values, posterior.values[name], rtol=0.01).any()
        assert np.isfinite(sweep_prior(posterior, name, values[[0, -1]])["edges"]).all()


def test_a_report_that_raises_cancels(scarce):
    def report(share, text):
        if share > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sweep_prior(scarce, "prior.density", report=report)


def test_unknown_names_are_refused(scarce):
    with pytest.raises(InputError, match=r"Choose from: prior\.density"):
        sweep_prior(scarce, "prior.sd")
    with pytest.raises(InputError, match="two of the nodes"):
        sweep_prior(scarce, "prior.density", edge=("0", "nobody"))
