import pytest
from scipy import stats

import explorer
from explorer.analysis.statements import read_statement
from explorer.errors import InputError


@pytest.fixture(scope="module")
def karate():
    return explorer.fit("demo:karate")


def beta(options):
    shape, mean = options["prior.shape"], options["prior.mean"]
    return stats.beta(shape, shape * (1 - mean) / mean)


@pytest.mark.parametrize(
    ("text", "low", "high", "below", "above"),
    [
        ("90% of weights lie between 0.1 and 0.4", 0.1, 0.4, 0.05, 0.05),
        ("“50 percent of the weights are between 0,6 and 0,7.”", 0.6, 0.7, 0.25, 0.25),
        ("Weights from .02 to .8", 0.02, 0.8, 0.05, 0.05),
        ("80% of weights between 10 and 40%", 0.1, 0.4, 0.1, 0.1),
        ("weights 0.1-0.4", 0.1, 0.4, 0.05, 0.05),
        ("90% of weights lie between 0 and 0.3", 0, 0.3, 0, 0.1),
        ("90% of weights lie between 0.5 and 1", 0.5, 1, 0.1, 0),
    ],
)
def test_the_slab_has_the_stated_tails(karate, text, low, high, below, above):
    slab = beta(read_statement(text, karate))
    assert (slab.cdf(low), slab.sf(high)) == pytest.approx((below, above), abs=0.003)


def test_rates_get_a_gamma_slab():
    rates = explorer.fit("demo:florentine", model="si")
    options = read_statement("90% of weights lie between 2 and 7", rates)
    slab = stats.gamma(options["prior.shape"], scale=options["prior.mean"] / options["prior.shape"])
    assert slab.cdf([2, 7]) == pytest.approx([0.05, 0.95], abs=0.002)


@pytest.mark.parametrize(
    "text", ["about 5 links a node", "Each node has 5 neighbours", "5 edges per node"]
)
def test_links_set_the_density(karate, text):
    assert read_statement(text, karate) == {"prior": "sparse", "prior.density": 0.152}


def test_both_statements_can_be_made_at_once(karate):
    options = read_statement("about 5 links a node, and weights between 0.1 and 0.4", karate)
    assert options.keys() == {"prior", "prior.density", "prior.mean", "prior.shape"}


def test_a_statement_keeps_what_it_does_not_speak_of():
    drawn = explorer.fit("demo:karate", prior="drawn", options={"prior.density": 0.2})
    assert read_statement("3 links a node", drawn)["prior"] == "drawn"
    assert read_statement("weights between 0.1 and 0.4", drawn)["prior.density"] == 0.2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a statement"),
        ("at most 5 links a node", "not a statement"),
        ("no weights lie between 0.1 and 0.4", "not a statement"),
        ("-5 links a node", "not a statement"),
        ("about 50 links", "each node"),
        ("40 links a node", "fewer than 33"),
        ("1,000 links a node", "comma"),
        ("weights between 0.4 and 0.1", "lower to a higher"),
        ("weights between 2 and 7", "within 0 to 1"),
        ("100% of weights lie between 0.1 and 0.4", "99.9%"),
        ("weights between 0.3 and 0.301", "too narrow"),
    ],
)
def test_what_cannot_be_followed_is_refused(karate, text, cause):
    with pytest.raises(InputError, match=cause):
        read_statement(text, karate)
