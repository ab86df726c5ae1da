"""Categories, quantiles and picks, against pandas and in the tools that read them."""

import json

import boost_histogram as bh
import h5py
import numpy as np
import pandas as pd
import pytest
import uhi.io.hdf5
import xarray as xr
from silx.io import nxdata

BY_ID = {"kind": "histogram", "axes": [{"column": "i * 1000 - 2000", "categories": "auto"}]}
RESULTS = {
    "band": {**BY_ID, "values": "x", "statistic": "quantile", "q": [0.84, 0.16]},
    "mass": {**BY_ID, "weights": "w"},
    "row": {**BY_ID, "values": "w", "statistic": "argmax"},
    "none": {**BY_ID, "values": "w", "weights": "w", "statistic": "median", "where": "w < 0"},
}


def groups(app):
    with h5py.File(app.folder / "in.h5") as file:
        return pd.DataFrame({"w": app.w, **dict(enumerate(app.x.T))}).groupby(file["i"][...] * 1000 - 2000)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_selects_by_id_and_fraction(app, engine):
    path = app.run(RESULTS)
    band = xr.load_dataset(path, group="results/band", engine=engine)
    assert band["values"].dims == ("categories_0", "component", "q")
    assert band["values"].sel(categories_0=-1000, q=0.16)[2] == np.quantile(groups(app).get_group(-1000)[2], 0.16)
    assert band.counts.to_series().to_dict() == groups(app).size().to_dict()
    assert xr.load_dataset(path, group="results/none", engine=engine).counts.shape == (0,)


def test_boost_histogram_and_silx_read_categories(app):
    with h5py.File(app.run(RESULTS)) as file:
        assert all(nxdata.is_valid_nxdata(file["results"][name]) for name in ("band", "mass", "row"))
        found = {name: bh.Histogram(uhi.io.hdf5.read(file["uhi"][name])) for name in ("band", "mass", "row")}
    assert found["mass"][bh.loc(4000)].value == groups(app).w.sum()[4000]
    assert list(found["row"].values()) == list(groups(app).w.idxmax())
    np.testing.assert_array_equal(found["band"].values(), app.values("band"))


def test_rows_count_through_files_and_anew_in_each_step(app):
    for name, values in (("a", [5, 1, 7]), ("b", [3, 9, 0, 9])):
        with h5py.File(app.folder / f"{name}.h5", "w") as file:
            file["v"] = values
    results = {
        "r": {"kind": "histogram", "axes": [{"column": "v * 0", "categories": 0}], "values": "v", "statistic": "argmax"}
    }
    app.run(results, input=["a.h5", "b.h5"])
    assert app.values("r").tolist() == [4]
    app.run(results, input=["a.h5", "b.h5"], steps="separate")
    assert app.values("r").tolist() == [[2], [1]]


def test_many_searches_fit_the_memory_that_check_asks_for(app):
    results = {f"r{k}": {**BY_ID, "values": "w", "statistic": "median", "where": f"i != {k % 6}"} for k in range(12)}
    app.write_job(results)
    needed = json.loads(app.call("check", "job.yaml", "--json", "--set", "memory=200MB").stdout)["memory_needed"]
    with h5py.File(app.run(results, memory=needed + 100_000)) as file:
        for k in range(12):
            assert file[f"results/r{k}/categories_0"][...].tolist() == [1000 * i - 2000 for i in range(7) if i != k % 6]


def test_equal_values_in_other_bins_are_not_the_same_result(app):
    for shift in (0, 5):
        app.run(
            {"r": {"kind": "histogram", "axes": [{"column": f"i + {shift}", "categories": "auto"}]}},
            output=f"{shift}.h5",
        )
    assert app.call("report", "0.h5", "5.h5", "-o", "both.html").returncode == 0
    assert "different bins" in (app.folder / "both.html").read_text()


@pytest.mark.parametrize(
    ("change", "arguments", "named"),
    [
        ({"statistic": "median"}, ["--set", "checkpoint.file=state.h5"], "cannot hold the values"),
        ({"statistic": "median", "axes": [{"column": "i", "categories": [1]}]}, ["--shard", "0/2"], "a median"),
        ({}, ["--shard", "0/2"], "needs a list"),
        ({"statistic": "quantile", "q": 84}, [], "from 0 to 1"),
        ({"statistic": "mean", "pick": "w"}, [], "only the statistics argmin"),
        ({"statistic": "median", "weights": "w - 3"}, [], "the weight is negative"),
        ({"axes": [{"column": "w", "categories": "auto"}]}, [], "needs integers"),
        ({"axes": [{"column": "i", "categories": [1, 2.5]}]}, [], "whole number"),
        ({"axes": [{"column": "i", "categories": True}]}, [], "'auto'"),
        ({"axes": [{"column": "i", "categories": [1, 1]}]}, [], "lists 1 twice"),
    ],
)
def test_mistakes_are_named(app, change, arguments, named):
    app.write_job({"r": {**BY_ID, "values": "w", **change}})
    done = app.call("run", "job.yaml", *arguments)
    assert done.returncode != 0
    assert named in done.stderr
    assert not (app.folder / "out.h5").exists()
