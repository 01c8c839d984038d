import numpy as np
import pytest
import xarray as xr
from arviz_stats.base import array_stats

import explorer
from explorer.errors import InputError


def test_the_draws_have_arviz_s_layout_and_the_edge_table_s_means(tmp_path):
    result = explorer.fit("demo:karate", method="mcmc", options={"method.sweeps": 100})
    result.write_draws(tmp_path / "draws.nc")
    edges = result.edges(0.9).head(5)
    with xr.open_datatree(tmp_path / "draws.nc", engine="h5netcdf") as tree:
        assert tree["sample_stats"]["lp"].shape == (4, 100)
        names = list(edges.source + " -> " + edges.target)
        weight = tree["posterior"]["weight"].sel(edge=names).load()
    assert weight.dims == ("chain", "draw", "edge") and list(weight.source) == list(edges.source)
    assert np.allclose(weight.mean(["chain", "draw"]), edges.expected_weight, atol=1e-5)
    assert (array_stats.rhat(weight.transpose("edge", ...).to_numpy()) < 1.2).all()


def test_other_methods_say_that_they_have_no_draws(tmp_path):
    with pytest.raises(InputError, match="Only mcmc"):
        explorer.fit("demo:florentine").write_draws(tmp_path / "draws.nc")
    assert not any(tmp_path.iterdir())
