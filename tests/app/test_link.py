import numpy as np
import pytest

import explorer
from explorer.app.keeping import link
from explorer.app.sidebar.simulate import Simulation
from explorer.errors import InputError
from explorer.inference import Settings


def test_a_link_gives_the_same_simulation_and_settings():
    shape = {"network.size": 20, "model.scale": 0.5}
    data = explorer.simulate("small-world", 30, model="delayed", weights=(0.2, 0.4), options=shape)
    options = {"structure": "reciprocity,blocks", "structure.groups": 2, "prior.density": 1 / 3}
    settings = Settings.from_options(options | {"method": "mcmc", "seed": "007", "model": "si"})
    values = link.data_values(data) | link.settings_values(settings, 12)
    query = {name: [text.encode()] for name, text in (values | {"utm_source": "x"}).items()}
    assert link.read_query(query) == values
    assert (link.linked_settings(values), link.linked_seen(values)) == (settings, 12)
    assert np.array_equal(link.linked_data(values).cascades.time, data.cascades.time)


@pytest.mark.parametrize("given", [{}, {"model": "logistic"}, {"weights": (0.2, 0.4), "seed": 3}])
def test_the_form_that_a_link_fills_simulates_the_same_again(given):
    data = explorer.simulate("small-world", 30, options={"network.size": 20}, **given)
    again = Simulation.linked(link.data_values(data)).dataset()
    assert np.array_equal(again.truth.weight, data.truth.weight)
    assert np.array_equal(again.cascades.node, data.cascades.node)


def test_a_link_holds_a_drawn_prior():
    heights = [0.1, 1.0, 0.25, 0.0, 0.5]
    settings = Settings.from_options({"prior": "drawn", "prior.heights": heights})
    assert link.linked_settings(link.settings_values(settings, None)) == settings


@pytest.mark.parametrize("key", ["demo", "simulate", "data.node_table", "structure.hint", "prior"])
def test_no_value_names_a_file(key, tmp_path):
    (path := tmp_path / "private.csv").write_text("cascade,node,time\n1,secret,0\n1,b,1\n")
    values = link.read_query({key: [str(path).encode()]})
    with pytest.raises(InputError) as refusal:
        link.linked_settings(values), link.linked_data(values)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "values",
    [
        {"simulate.count": "2000000"},
        {"simulate.network.size": "10000000"},
        {"simulate.weights": "0.1,nan"},
        {"simulate.seed": "-1"},
        {"method.sweeps": "1e99"},
        {"seen": "-1"},
        {"cutoff": "7"},
        {"prior.density": "0." + "1" * 3000},
    ],
)
def test_values_past_the_limits_are_refused(values):
    values = {"simulate": "communities"} | values
    with pytest.raises(InputError):
        for read in (link.linked_settings, link.linked_seen, link.View.among, link.linked_data):
            read(values)
