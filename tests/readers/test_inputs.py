"""Files that the real libraries wrote give the values that those libraries read back."""

import astropy.units as u
import h5py
import hdf5plugin
import hdf5storage
import netCDF4
import numpy as np
import openpmd_api
import pandas as pd
import pytest
import xarray
import yaml
from astropy.table import MaskedColumn, QTable, Table

ROWS = 500
STATISTICS = {"min": np.min, "max": np.max, "mean": np.mean}
rng = np.random.default_rng(2)


def statistics(app, path, file, **top):
    """The statistics of a column's values, without the rows that are missing."""
    axis = {"column": path, "edges": [-1e300, 1e300]}
    results = {name: {"kind": "histogram", "axes": [axis], "values": path, "statistic": name} for name in STATISTICS}
    app.run(results, input=file, **top)
    return [app.values(name)[0] for name in STATISTICS]


def check(app, path, file, wanted, **top):
    wanted = np.ma.compressed(wanted).astype(float)
    assert statistics(app, path, file, **top) == pytest.approx([of(wanted) for of in STATISTICS.values()], rel=1e-13)


def refusal(app, path, file):
    app.write_job({"r": {"kind": "histogram", "axes": [{"column": path, "bins": 1}]}}, input=file)
    done = app.call("run", "job.yaml")
    assert done.returncode == 1
    return done.stderr


def starter(app, file):
    """What inspect lists, and the first result of its job, which must run."""
    listing = app.call("inspect", file).stdout
    (app.folder / "job.yaml").write_text(listing)
    done = app.call("run", "job.yaml")
    assert done.returncode == 0, done.stderr
    return listing, next(iter(yaml.safe_load(listing)["results"].values()))


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
@pytest.mark.parametrize("fill", [None, 7])
def test_netcdf_fill_values(app, dtype, fill):
    with netCDF4.Dataset(app.folder / "a.nc", "w") as file:
        file.createDimension("row", ROWS)
        file.createVariable("v", dtype, ("row",), fill_value=fill, chunksizes=[64])[:300] = rng.integers(0, 99, 300)
    with netCDF4.Dataset(app.folder / "a.nc") as file:
        check(app, "/v", "a.nc", file["v"][:])


def test_a_packed_netcdf_grid(app):
    with netCDF4.Dataset(app.folder / "a.nc", "w") as file:
        for name, size in (("time", 2), ("lat", 30), ("lon", 40), ("unwritten", 100_000)):
            file.createDimension(name, size)
        file.createVariable("lat", "f8", ("lat",))[:] = np.arange(30)
        file.createVariable("lon", "f8", ("time", "lon"))[:] = 3
        packed = file.createVariable("co2", "i2", ("time", "lat", "lon"), fill_value=-1, zlib=True)
        packed.setncatts({"scale_factor": 0.01, "add_offset": 100.0, "_Unsigned": "true", "units": "ppm"})
        packed.set_auto_maskandscale(False)
        packed[:] = rng.choice([-1, -20_000, 5, 30_000], (2, 30, 40))
    with netCDF4.Dataset(app.folder / "a.nc") as file:
        check(app, "/co2/*/*/*", "a.nc", file["co2"][:])
        check(app, "/lon/*/*", "a.nc", file["lon"][:])
    listing, result = starter(app, "a.nc")
    assert "in ppm; _Unsigned, times 0.01, plus 100, missing: 65535" in listing and "unwritten" not in listing
    assert result["axes"][0]["column"] == "/co2/0/*/*"


@pytest.mark.parametrize(
    "options",
    [{}, {"format": "table", "complib": "blosc", "complevel": 3}, {"format": "table", "data_columns": ["n", "t"]}],
)
def test_pandas_frames(app, options):
    times = pd.to_datetime(rng.integers(0, 10**9, ROWS), unit="s").where(rng.random(ROWS) < 0.8)
    frame = pd.DataFrame({"n": rng.integers(0, 9, ROWS), "η": rng.normal(size=ROWS), "dE/dx": rng.random(ROWS)})
    frame = frame.assign(ok=frame["n"] > 3, t=times, name="text")
    frame.to_hdf(app.folder / "a.h5", key="df", **options)
    for name in ("n", "η", "dE/dx", "ok"):
        check(app, f"/df/{name}", "a.h5", frame[name].to_numpy())
    check(app, "/df/t", "a.h5", frame["t"].dropna().astype("int64").to_numpy())
    listing, result = starter(app, "a.h5")
    assert "/df/dE/dx" in listing and "block" not in listing and "_i_table" not in listing
    assert result["axes"][0]["column"] in ("/df/η", "/df/dE/dx")


def test_pandas_files_that_differ(app):
    def write(name, **columns):
        pd.DataFrame(columns).to_hdf(app.folder / name, key="df")

    def times(unit):
        return np.array([1, 2], f"datetime64[{unit}]")

    write("a.h5", x=[1.0, 2.0], y=[30.0, 40.0], t=times("us"))
    write("b.h5", y=[50.0, 60.0], x=[3.0, 4.0], t=times("ns"))
    write("c.h5", x=np.zeros(0), y=np.zeros(0), t=times("us")[:0])
    check(app, "/df/x", "[abc].h5", [1, 2, 3, 4])
    check(app, "/df/t", "[ac].h5", [1, 2])
    assert "'us since 1970-01-01'" in refusal(app, "/df/t", "[ab].h5")
    assert "column 'y'" in refusal(app, "/df/block0_values/0", "[ab].h5")


def test_the_codes_of_a_pandas_categorical_are_not_its_values(app):
    pd.DataFrame({"c": pd.Categorical([10, 20])}).to_hdf(app.folder / "a.h5", key="df", format="table")
    assert "categorical" in refusal(app, "/df/c", "a.h5")
    check(app, "/df/c", "a.h5", [0, 1], decode=False)


def test_pandas_indices(app):
    frame = pd.DataFrame({"e": [1.0, 2.0]}, index=pd.Index([10, 20], name="event"))
    frame.to_hdf(app.folder / "a.h5", key="table", format="table")
    frame["e"].to_hdf(app.folder / "a.h5", key="series")
    frame.set_axis(pd.CategoricalIndex([10, 20])).to_hdf(app.folder / "a.h5", key="categories")
    frame.set_axis(pd.PeriodIndex(["1975", None], freq="Y")).to_hdf(app.folder / "a.h5", key="periods")
    for path, wanted in {"/table/event": [10, 20], "/series/event": [10, 20], "/series/e": [1, 2]}.items():
        check(app, path, "a.h5", wanted)
    check(app, "/periods/index", "a.h5", [5])
    assert "categorical" in refusal(app, "/categories/index", "a.h5")


@pytest.mark.filterwarnings("ignore::pandas.errors.PerformanceWarning")
@pytest.mark.parametrize(
    "names, options, block",
    [
        ([("p", "x"), ("p", "y")], {}, "block0_values"),
        ([("p", "x"), ("p", "y")], {"format": "table"}, "table/values_block_0"),
        (["table", "y"], {"format": "table"}, "table/values_block_0"),
        (["x", 0], {}, "block0_values"),
    ],
)
def test_unusual_pandas_names(app, names, options, block):
    frame = pd.DataFrame(dict(zip(names, [[1.0, 2.0], [30.0, 40.0]], strict=True)))
    frame.to_hdf(app.folder / "a.h5", key="df", **options)
    frame.iloc[:, ::-1].to_hdf(app.folder / "b.h5", key="df", **options)
    check(app, f"/df/{block}/1", "a.h5", [30, 40])
    assert "pandas's column" in refusal(app, f"/df/{block}/0", "[ab].h5")
    if isinstance(names[0], tuple):
        check(app, "/df/p/y", "[ab].h5", [30, 40])
    assert starter(app, "a.h5")[1]["axes"][0]["column"] != "/df/index"


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_xarray_times(app, engine):
    durations = pd.to_timedelta([1, None, 3], unit="s")
    xarray.Dataset({"t": ("row", durations)}).to_netcdf(app.folder / "a.nc", engine=engine)
    least, greatest, _ = statistics(app, "/t", "a.nc")
    assert greatest == 3 * least > 0


def test_a_fill_value_of_half_precision(app):
    with h5py.File(app.folder / "a.h5", "w") as file:
        file.create_dataset("v", data=np.array([1, -9999, 2], "f2")).attrs["_FillValue"] = -9999.0
    check(app, "/v", "a.h5", [1, 2])


@pytest.mark.parametrize("serialize_meta", [False, True])
def test_astropy_masks(app, serialize_meta):
    flux = MaskedColumn(rng.random(ROWS), mask=rng.random(ROWS) < 0.3)
    bands = MaskedColumn(rng.random((ROWS, 3)), mask=rng.random((ROWS, 3)) < 0.3)
    Table({"flux": flux, "bands": bands}).write(app.folder / "a.h5", path="t", serialize_meta=serialize_meta)
    check(app, "/t/flux", "a.h5", flux.data)
    check(app, "/t/bands/2", "a.h5", bands.data[:, 2])
    assert ".mask" not in starter(app, "a.h5")[0]


def test_astropy_units(app):
    for name, unit in (("a.h5", u.keV), ("b.h5", u.MeV)):
        QTable({"energy": [1.0] * unit}).write(app.folder / name, path="t", serialize_meta=True)
    assert "is in 'keV'" in refusal(app, "/t/energy", "[ab].h5")


def test_matlab_arrays(app):
    points = rng.random((20_000, 3))
    arrays = {"points": points, "row": points[None, :, 0], "none": points[:0], "title": "text"}
    hdf5storage.savemat(str(app.folder / "a.mat"), arrays, store_python_metadata=False)
    check(app, "/points/1", "a.mat", points[:, 1])
    check(app, "/row", "a.mat", points[:, 0])
    assert np.isnan(statistics(app, "/none/2", "a.mat")).all()
    assert "MATLAB char" in refusal(app, "/title", "a.mat")


@pytest.mark.parametrize(
    "compressor", [hdf5plugin.Zstd(), *(hdf5plugin.Blosc(name) for name in ("blosclz", "lz4", "zlib", "zstd"))]
)
@pytest.mark.parametrize("others", [{}, {"shuffle": True, "fletcher32": True}, {"scaleoffset": 0}])
def test_zstandard_and_blosc(app, compressor, others):
    data = rng.integers(0, 99, (5000, 3))
    with h5py.File(app.folder / "a.h5", "w") as file:
        file.create_dataset("v", data=data, chunks=(700, 3), **compressor, **others)
    check(app, "/v/1", "a.h5", data[:, 1])


@pytest.mark.parametrize("compressor", [hdf5plugin.LZ4(), hdf5plugin.Bitshuffle()])
def test_filters_of_plugins(app, compressor, monkeypatch):
    data = rng.integers(0, 99, 5000)
    with h5py.File(app.folder / "a.h5", "w") as file:
        file.create_dataset("v", data=data, chunks=(700,), **compressor)
    monkeypatch.setenv("HDF5_PLUGIN_PATH", hdf5plugin.PLUGIN_PATH)
    check(app, "/v", "a.h5", data)


def test_large_chunks_that_hdf5_decodes(app):
    data = rng.integers(0, 99, (70, 64, 90))
    with h5py.File(app.folder / "a.h5", "w") as file:
        source = h5py.VirtualSource(file.create_dataset("v", data=data, chunks=(48, 50, 90), scaleoffset=0))
        layout = h5py.VirtualLayout(data.shape, data.dtype)
        layout[:, :24], layout[:, 24:] = source[:, 40:], source[:, :40]
        file.create_virtual_dataset("rolled", layout)
    for column, wanted in (("/v/*/*/*", data), ("/rolled/*/*/*", np.roll(data, 24, 1)), ("/rolled/*/30/*", data[:, 6])):
        result = {"kind": "scatter", "index": f"0 * col('{column}')", "values": column, "previous": True}
        with h5py.File(app.run({"r": result}, input="a.h5", chunk_rows=1001)) as file:
            np.testing.assert_array_equal(file["results/r/previous"], np.cumsum(wanted) - wanted.ravel())


@pytest.mark.parametrize("encoding", ["file_based", "group_based", "variable_based"])
@pytest.mark.parametrize("macro_weighted", [0, 1])
def test_openpmd_api(app, encoding, macro_weighted):
    weighting, momentum = 2.0 ** rng.integers(0, 9, ROWS), rng.integers(1, 99, ROWS).astype(float)
    name = "a_%T.h5" if encoding == "file_based" else "a_7.h5"
    series = openpmd_api.Series(str(app.folder / name), openpmd_api.Access.create)
    series.iteration_encoding = getattr(openpmd_api.Iteration_Encoding, encoding)
    species = series.write_iterations()[7].particles["e"]
    species["momentum"].set_attribute("macroWeighted", macro_weighted)
    species["momentum"].set_attribute("weightingPower", 1.0)
    stored = momentum * weighting**macro_weighted
    records = (
        (species["weighting"], weighting),
        (species["position"]["x"], weighting),
        (species["momentum"]["x"], stored),
    )
    for component, data in records:
        component.reset_dataset(openpmd_api.Dataset(data.dtype, data.shape))
        component.store_chunk(data)
    series.close()
    axis = {"column": "momentum/x", "edges": [0, 100]}
    app.run({"r": {"kind": "histogram", "particles": "e", "axes": [axis], "values": "momentum/x"}}, input="a_7.h5")
    assert app.values("r") == [np.sum(weighting * momentum)]
    assert starter(app, "a_7.h5")[1]["particles"] == "e"


def test_the_starter_job_passes_over_offsets_and_attachments(app):
    with h5py.File(app.folder / "a.h5", "w") as file:
        file["input_deck"] = rng.integers(32, 127, 90_000).astype("u1")
        file["names/starts"] = np.arange(ROWS + 1) * 3
        file["log/temperature"] = rng.random(5)
        file["adc"] = rng.integers(0, 4096, ROWS)
    assert starter(app, "a.h5")[1]["axes"][0]["column"] == "/adc"


@pytest.mark.parametrize("swmr", [False, True])
def test_a_file_that_h5py_is_writing(app, swmr):
    with h5py.File(app.folder / "a.h5", "w", libver=("v110", "v110")) as file:
        file.create_dataset("v", (1000,), "f4", chunks=(100,))[:500] = 1
        if swmr:
            file.swmr_mode = True
        file.flush()
        assert "open for writ" in refusal(app, "/v", "a.h5")


def test_a_dataset_from_a_newer_hdf5_is_refused_with_the_reason(app):
    with h5py.File(app.folder / "a.h5", "w", libver="latest") as file:
        file["v"] = np.zeros(3, [("x", "f8")])
    app.write_job({"r": {"kind": "histogram", "axes": [{"column": "/v/x", "bins": 1}]}}, input="a.h5")
    done = app.call("run", "job.yaml")
    assert done.returncode == 0 or ("version" in done.stderr and "newer HDF5" in done.stderr)
