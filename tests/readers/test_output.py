"""Output files, opened by the tools that they are written for."""

import boost_histogram as bh
import h5py
import numpy as np
import pytest
import uhi.io.hdf5
import xarray as xr
import xxhash
from openpmd_validator import check_h5
from silx.io import nxdata
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOHDF import vtkHDFReader

CELLS, LOWER, UPPER = [4, 3, 5], [0, -1, -0.5], [1, 2, 2]
AXES = [
    {"column": "/x/0", "bins": 4, "range": [0, 1]},
    {"column": "/x/1", "edges": [0.1, 0.2, 0.9]},
    {"column": "/x/2", "bins": 3, "range": [0.01, 1], "scale": "log"},
]


def deposit(dimensions=3, **keys):
    box = {"cells": CELLS, "lower": LOWER, "upper": UPPER, "positions": ["/x/0", "/x/1", "/x/2"]}
    return {"kind": "deposit", "boundary": "open", **{key: box[key][:dimensions] for key in box}, **keys}


EVERY_KIND = {
    "rho": deposit(),
    "100% flux": deposit(2, values="/x", centering="node"),
    "spectrum": {"kind": "histogram", "axes": AXES[:2], "weights": "/w"},
    "force": {"kind": "scatter", "index": "/i", "values": "/x", "previous": True},
}


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_xarray_finds_dimensions_and_coordinates(app, compression, engine):
    path = app.run(EVERY_KIND, compression=compression)
    found = {name: xr.load_dataset(path, group=f"results/{name}", engine=engine) for name in EVERY_KIND}
    for name, data in found.items():
        np.testing.assert_array_equal(data["values"], app.values(name))
    assert found["rho"]["values"].dims == ("x", "y", "z")
    assert list(found["rho"].y) == [-0.5, 0.5, 1.5]
    assert found["100% flux"]["values"].dims == ("x", "y", "component")
    assert list(found["100% flux"].y) == [-1, 0, 1, 2]
    assert found["spectrum"].sum_weights_squared.dims == ("centers_0", "centers_1")
    assert list(found["spectrum"].centers_0) == [0.125, 0.375, 0.625, 0.875]
    assert found["force"]["values"].dims == ("slot", "component")
    assert found["force"].previous.dims == ("row", "component")


def test_silx_finds_a_plot(app):
    with h5py.File(app.run(EVERY_KIND)) as file:
        assert nxdata.get_default(file) is not None
        assert all(nxdata.is_valid_nxdata(group) for group in file["results"].values())
        assert nxdata.NXdata(file["results/spectrum"]).axes_names == ["/x/0", "/x/1"]


def test_deposits_are_valid_openpmd_meshes(app):
    path = app.run(EVERY_KIND)
    errors, _warnings = check_h5.check_file(str(path))
    assert errors == 0
    with h5py.File(path) as file:
        meshes = file["data/0/meshes"]
        assert meshes["rho"].is_virtual
        np.testing.assert_array_equal(meshes["rho"], app.values("rho"))
        assert list(meshes["rho"].attrs["gridSpacing"]) == [0.25, 1, 0.5]
        np.testing.assert_array_equal(meshes["100__flux/y"], app.values("100% flux")[..., 1])


@pytest.mark.parametrize("keys", [{}, {"values": "/x", "dtype": "float32"}])
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_vtk_shows_x_along_x(app, dimensions, keys):
    app.run({"rho": deposit(dimensions, **keys)})
    reader = vtkHDFReader()
    reader.SetFileName(str(app.folder / "out.rho.vtkhdf"))
    reader.Update()
    image = reader.GetOutput()
    assert image.GetNumberOfPoints() == np.prod(CELLS[:dimensions])
    points = np.array([image.GetPoint(k) for k in range(image.GetNumberOfPoints())])
    cells = ((points - LOWER) / np.subtract(UPPER, LOWER) * CELLS - 0.5)[:, :dimensions]
    np.testing.assert_allclose(cells, cells.round(), atol=1e-12)
    shown = vtk_to_numpy(image.GetPointData().GetArray("rho"))
    np.testing.assert_array_equal(shown, app.values("rho")[tuple(cells.round().astype(int).T)])


def load_histogram(path, name):
    with h5py.File(path) as file:
        return bh.Histogram(uhi.io.hdf5.read(file["uhi"][name]))


@pytest.mark.parametrize("keys", [{}, {"weights": "/w"}])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_boost_histogram_gets_the_flow_bins(app, rank, keys):
    found = load_histogram(app.run({"5%b": {"kind": "histogram", "axes": AXES[:rank], **keys}}), "5%b")
    wanted = bh.Histogram(*found.axes, storage=bh.storage.Weight() if keys else bh.storage.Int64())
    wanted.fill(*app.x.T[:rank], weight=app.w if keys else None)
    assert found.sum(flow=True) != found.sum()
    np.testing.assert_array_equal(found.view(flow=True), wanted.view(flow=True))


@pytest.mark.parametrize("keys", [{"normalize": "density"}, {"values": "/w", "statistic": "max"}])
def test_boost_histogram_gets_other_statistics(app, keys):
    found = load_histogram(app.run({"h": {"kind": "histogram", "axes": AXES[:2], **keys}}), "h")
    np.testing.assert_array_equal(found.values(), app.values("h"))


def test_the_digest_is_the_documented_hash(app):
    with h5py.File(app.run(EVERY_KIND)) as file:
        for result in file["results"].values():
            values = result["values"][...]
            heading = " ".join(map(str, [values.dtype, *values.shape])) + "\n"
            assert xxhash.xxh3_128_hexdigest(heading.encode() + values.tobytes()) == result.attrs["digest"]
