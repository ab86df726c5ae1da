"""Separate steps, labels and expressions, with files of other tools and as those see the output."""

from pathlib import Path

import boost_histogram as bh
import h5py
import numpy as np
import pytest
import uhi.io.hdf5
import xarray as xr
from openpmd_validator import check_h5
from silx.io import nxdata

ELECTRONS = str(Path(__file__).parents[2] / "data/electrons.h5")
BOX = {"cells": [2, 2, 8], "lower": [-1e-5, -1e-5, -1e-5], "upper": [1e-5, 1e-5, 3e-4], "boundary": "open"}
RESULTS = {
    "z": {"kind": "histogram", "particles": "electrons", "axes": [{"column": "position.z", "bins": 6}], "label": "N"},
    "rho": {"kind": "deposit", "particles": "electrons", "unit": "electrons", **BOX},
    "flux": {"kind": "deposit", "particles": "electrons", "values": "momentum", "statistic": "mean", **BOX},
}


@pytest.fixture
def series(app):
    return app.run(RESULTS, input=ELECTRONS, steps="separate", report="out.html")


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_has_steps_times_and_units(series, engine):
    flux = xr.load_dataset(series, group="results/flux", engine=engine)["values"]
    assert flux.dims == ("step", "x", "y", "z", "component")
    assert list(flux.step) == [0, 200, 400, 600, 800]
    np.testing.assert_allclose(flux.time, flux.step * 1e-15)
    assert (flux.long_name, flux.units, flux.z.units) == ("momentum", "m kg s-1", "m")
    spectrum = xr.load_dataset(series, group="results/z", engine=engine)
    assert spectrum.sum_weights_squared.dims == ("step", "centers_0")
    assert (spectrum.centers_0.long_name, spectrum.centers_0.units) == ("position.z", "m")


def test_the_views_have_each_step(app, series):
    assert check_h5.check_file(str(series))[0] == 0
    with h5py.File(series) as file:
        assert nxdata.is_valid_nxdata(file["results/rho"])
        np.testing.assert_array_equal(file["data/400/meshes/rho"], app.values("rho")[2])
        np.testing.assert_array_equal(file["data/800/meshes/flux/z"], app.values("flux")[4, ..., 2])
        assert (file["data/400"].attrs["time"], file["data/400/meshes/rho"].attrs["units"]) == (400, b"electrons")
        histogram = bh.Histogram(uhi.io.hdf5.read(file["uhi/z"]))
    np.testing.assert_array_equal(histogram[bh.loc(600), :].values(), app.values("z")[3])
    assert (histogram.label, histogram.axes[1].label) == ("N", "position.z [m]")
    page = (app.folder / "out.html").read_text()
    assert all(text in page for text in ("rho, step 800", "position.z [m]", ">time [s]<"))


def test_snapshots_come_in_order_of_time_with_their_pieces(app):
    for name, time in (("a.0", 2.0), ("a.1", 2.0), ("b.0", 0.5), ("b.1", 0.5)):
        with h5py.File(app.folder / f"{name}.h5", "w") as file:
            file["PartType1/Coordinates"] = [[time, 0.0, 0.0]]
            file.create_group("Header").attrs.update(Time=time, BoxSize=4.0, NumFilesPerSnapshot=2)
    axis = {"column": "Coordinates[0] * attr('/Header/Time')", "edges": [0, 1, 5]}
    app.run({"r": {"kind": "histogram", "particles": "PartType1", "axes": [axis]}}, input="?.0.h5", steps="separate")
    assert app.values("r").tolist() == [[2, 0], [0, 2]]


def test_bools_are_conditions_and_let_redefines_a_default(app):
    with h5py.File(app.folder / "snap.h5", "w") as file:
        file.update({"PartType0/Coordinates": np.ones((3, 3)), "PartType0/Masses": [1.0, 2.0, 4.0]})
        file["PartType0/hot"] = [True, False, False]
        file.create_group("Header").attrs["BoxSize"] = 4.0
    cold = {"kind": "deposit", "particles": "PartType0", "cells": 1, "where": "~hot"}
    app.run({"r": cold}, input="snap.h5", let={"Masses": "10 * col('Masses')"})
    assert app.values("r").ravel().tolist() == [60]
