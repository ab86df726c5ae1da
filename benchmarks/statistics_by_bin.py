"""Sums by id and medians, from file to file, beside DuckDB and Polars."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import h5py
import numpy as np
import polars as pl
from cases import Cases, Row, Setup
from ours import THREADS, Program, Stored

ROWS = 16_000_000

# A peer takes a table and gives the columns of its result, of which one is "values".
Peer = Callable[[Any], dict[str, Any]]


def with_duckdb(query: str, source: Any) -> dict[str, Any]:
    with duckdb.connect(config={"threads": THREADS}) as connection:
        if isinstance(source, Path):
            connection.read_parquet(str(source)).create_view("rows")
        else:
            connection.register("rows", source)
        return dict(connection.execute(query).fetchnumpy())


def with_polars(query: Callable[[Any], Any], engine: Any, source: Any) -> dict[str, Any]:
    table = pl.scan_parquet(source) if isinstance(source, Path) else pl.LazyFrame(source)
    return {column.name: column.to_numpy() for column in query(table).collect(engine=engine)}


def row(columns: dict[str, Any], result: dict[str, Any], sql: str, query: Callable[[Any], Any]) -> Row:
    """Each peer reads the HDF5 file through h5py, and also an uncompressed Parquet file by itself."""
    program = Program({"kind": "histogram", **result})
    root = program.root
    with h5py.File(root / "in.h5", "w") as file:
        file.update(columns)
    pl.DataFrame(columns).write_parquet(root / "in.parquet", compression="uncompressed")

    def python(peer: Peer, parquet: bool) -> Stored:
        with h5py.File(root / "in.h5") as file:
            found = peer(root / "in.parquet" if parquet else {name: file[name][...] for name in file})
        with h5py.File(root / "peer.h5", "w") as file:
            file.create_group("results/r").update(found)
        return Stored(root / "peer.h5")

    tools: dict[str, Peer] = {
        "DuckDB: {}": partial(with_duckdb, sql),
        "Polars: {}, in memory": partial(with_polars, query, "in-memory"),
        "Polars: {}, streaming": partial(with_polars, query, "streaming"),
    }
    peers = {
        name.format("Parquet" if parquet else "h5py"): partial(python, peer, parquet)
        for name, peer in tools.items()
        for parquet in (False, True)
    }
    ours: dict[str, Callable[[], Any]] = {"exact": program, "1 thread": partial(program, "--threads", "1")}
    return Row(len(columns["v"]), ours, lambda: dict(peers), None, program)


def sum_by_id(setup: Setup, count: int, sparse: bool) -> Row:
    rng, rows = setup.rng(), ROWS + (123_457 if setup.odd else 0)
    ids = rng.integers(0, 2**63, count) if sparse else np.arange(count)
    return row(
        {"id": ids[rng.integers(0, count, rows)], "v": rng.lognormal(0, 1, rows)},
        {"axes": [{"column": "id", "categories": "auto"}], "values": "v"},
        'select id, sum(v) as "values" from rows group by id order by id',
        lambda table: table.group_by("id").agg(values=pl.col("v").sum()).sort("id"),
    )


def median(setup: Setup, bins: int) -> Row:
    rng, rows = setup.rng(), ROWS + (123_457 if setup.odd else 0)
    return row(
        {"x": rng.random(rows), "v": rng.lognormal(0, 1, rows)},
        {"axes": [{"column": "x", "bins": bins, "range": [0, 1]}], "values": "v", "statistic": "median"},
        f'select floor(x * {bins})::integer as bin, median(v) as "values" from rows group by bin order by bin',
        lambda table: (
            table.group_by(bin=(pl.col("x") * bins).cast(pl.Int32)).agg(values=pl.col("v").median()).sort("bin")
        ),
    )


def sums_by_id(setup: Setup) -> Cases:
    for sparse in (False, True):
        for count in map(setup.size, (700, 130_000, 2_500_000)):
            yield f"{count} ids, {'random 63-bit' if sparse else 'from 0'}", partial(sum_by_id, setup, count, sparse)


def medians(setup: Setup) -> Cases:
    for bins in map(setup.size, (60, 40_000)):
        yield f"{bins} bins", partial(median, setup, bins)
