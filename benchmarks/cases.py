"""The rows of the benchmark."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import h5py
import inputs
import numpy as np
import peers
from ours import Problem, Program, Stored
from timing import best_time

OURS = ["exact", "atomic", "scatterview", "sort"]


@dataclass
class Row:
    rows: int
    ours: peers.Calls
    peers: Callable[[], peers.Calls]
    read: Callable[[], Any] | None = None
    # Set if ours is a process of its own.
    program: Program | None = None


# A row's name, and a function that makes its data only if it is run.
Cases = Iterator[tuple[str, Callable[[], Row]]]


@dataclass(frozen=True)
class Setup:
    seed: int
    # Sizes and row counts are moved off powers of two.
    odd: bool

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def rows(self, power: int) -> int:
        return int(2**power * (1.13 if self.odd and power == 24 else 0.87 if self.odd else 1))

    def size(self, size: int) -> int:
        return int(size * 0.83) | 1 if self.odd else size


def in_memory(problem: Problem, others: Callable[[Problem], peers.Calls]) -> Row:
    ours: peers.Calls = {strategy: partial(problem.run, strategy) for strategy in OURS}
    ours["1 thread"] = partial(problem.run, "exact", 1)
    return Row(len(problem.keys[0]), ours, partial(others, problem), problem.read)


@cache
def particles(setup: Setup, layout: str, power: int) -> Any:
    return inputs.positions(setup.rng(), setup.rows(power), layout)


def deposit_problem(setup: Setup, shape: str, cells: int, layout: str, weights: str, power: int = 24) -> Problem:
    x = particles(setup, layout, power)
    w = None if weights == "equal" else setup.rng().lognormal(0, 1, len(x)).astype(np.float32)
    return Problem("deposit", [x], w, cells, "float32", shape)


def scatter_problem(setup: Setup, size: int, layout: str, kind: str, components: int, power: int = 25) -> Problem:
    rng, rows = setup.rng(), setup.rows(power if components == 1 else 24)
    v = inputs.values(rng, (rows,) if components == 1 else (rows, components), kind)
    return Problem(
        "scatter", [inputs.indices(rng, rows, size, layout)], v, size, "int64" if v is None else v.dtype.name
    )


def histogram_problem(setup: Setup, axes: int, bins: int, spacing: str, weighted: bool, power: int = 24) -> Problem:
    rng, rows = setup.rng(), setup.rows(power)
    keys = [rng.standard_normal(rows) for _ in range(axes)]
    edges = np.linspace(-3, 3, bins + 1)
    if spacing == "log":
        keys, edges = [10**x for x in keys], 10**edges
    if spacing == "explicit":
        edges = np.sort(rng.normal(0, 1.5, bins + 1))
    return Problem(
        "histogram", keys, rng.random(rows) if weighted else None, bins, "float64" if weighted else "int64", edges=edges
    )


def deposit(setup: Setup) -> Cases:
    def row(*choice: Any) -> Row:
        return in_memory(deposit_problem(setup, *choice), peers.deposit)

    sizes = [setup.size(cells) for cells in (128, 256, 512)]
    for choice in itertools.product(
        ["cic", "tsc", "pcs"], sizes, ["uniform", "clustered", "ordered"], ["equal", "varying"]
    ):
        yield "{} {}^3, {}, {}".format(choice[0].upper(), *choice[1:]), partial(row, *choice)


def scatter(setup: Setup) -> Cases:
    def row(*choice: Any) -> Row:
        return in_memory(scatter_problem(setup, *choice), peers.scatter)

    choices = [(power, "uniform", "float64", 1) for power in (0, 10, 14, 17, 20, 21, 23, 26)]
    for power in (10, 20, 26):
        choices += [(power, layout, "float64", 1) for layout in ("Zipf", "sorted")]
        choices += [(power, "uniform", kind, 1) for kind in ("float32", "counts", "30 decades")]
    choices += [(power, "uniform", *kind) for power in (10, 20, 23) for kind in (("float32", 3), ("float64", 4))]
    for power, layout, kind, components in sorted(choices, key=lambda choice: choice[0]):
        size = setup.size(2**power)
        slots = f"{size:,}" if setup.odd or power == 0 else f"2^{power}"
        yield (
            f"{slots} slot{'s' * (size > 1)}, {layout}, {kind}" + f" x{components}" * (components > 1),
            partial(row, size, layout, kind, components),
        )


def histogram(spacings: list[str], setup: Setup) -> Cases:
    def row(axes: int, bins: int, spacing: str, weighted: bool) -> Row:
        return in_memory(
            histogram_problem(setup, axes, bins, spacing, weighted), partial(peers.histogram, spacing=spacing)
        )

    shapes = [(1, setup.size(1000)), (2, setup.size(256)), (3, setup.size(64))]
    for (axes, bins), spacing, weighted in itertools.product(shapes, spacings, [False, True]):
        yield (
            f"{bins}^{axes} bins, {spacing}, {'weighted' if weighted else 'counted'}",
            partial(row, axes, bins, spacing, weighted),
        )


def file_row(problem: Problem, result: dict[str, Any], others: Callable[[Problem], peers.Calls], gzip: bool) -> Row:
    program = Program({"kind": problem.kind, **result})
    root = program.root
    with h5py.File(root / "in.h5", "w") as file:
        for name, data in [*((f"k{k}", key) for k, key in enumerate(problem.keys)), ("v", problem.payload)]:
            packing = {
                "chunks": (65536, *data.shape[1:]),
                "compression": "gzip",
                "compression_opts": 1,
                "shuffle": True,
            }
            file.create_dataset(name, data=data, **(packing if gzip else {}))

    def python(name: str) -> Stored:
        with h5py.File(root / "in.h5") as file:
            read = replace(problem, keys=[file[f"k{k}"][...] for k in range(len(problem.keys))], payload=file["v"][...])
        with h5py.File(root / "peer.h5", "w") as file:
            file["results/r/values"] = np.asarray(others(read)[name]())
        return Stored(root / "peer.h5")

    def fastest_peer() -> peers.Calls:
        name = min((best_time(call), name) for name, call in others(problem).items())[1]
        return {"h5py + " + name: partial(python, name)}

    return Row(
        len(problem.payload),
        {strategy: partial(program, "--set", f"strategy={strategy}") for strategy in OURS},
        fastest_peer,
        (root / "in.h5").read_bytes,
        program,
    )


def files(setup: Setup) -> Cases:
    cells, size, bins = setup.size(256), setup.size(2**20), setup.size(256)

    def row(kind: str, gzip: bool) -> Row:
        if kind == "deposit":
            grid = {"shape": "tsc", "cells": cells, "lower": 0, "upper": 1, "boundary": "periodic", "centering": "node"}
            result = {"positions": "/k0", "weights": "/v", "dtype": "float32", **grid}
            return file_row(deposit_problem(setup, "tsc", cells, "clustered", "varying"), result, peers.deposit, gzip)
        if kind == "scatter":
            result = {"index": "/k0", "values": "/v", "size": size}
            return file_row(
                scatter_problem(setup, size, "uniform", "float64", 1, 24),
                result,
                partial(peers.scatter, with_jax=False),
                gzip,
            )
        result = {"axes": [{"column": f"/k{k}", "bins": bins, "range": [-3, 3]} for k in range(2)], "weights": "/v"}
        return file_row(
            histogram_problem(setup, 2, bins, "linear", True), result, partial(peers.histogram, spacing="linear"), gzip
        )

    for kind, gzip in itertools.product(["deposit", "scatter", "histogram"], [False, True]):
        yield f"{kind}, {'gzip and shuffle' if gzip else 'plain'}", partial(row, kind, gzip)


def gpu(setup: Setup) -> Cases:
    def row(make: Callable[[], Problem]) -> Row:
        import cupy

        host = make()
        problem = replace(
            host,
            keys=[cupy.asarray(key) for key in host.keys],
            payload=None if host.payload is None else cupy.asarray(host.payload),
        )
        ours: peers.Calls = {strategy: partial(problem.run, strategy) for strategy in ("exact", "atomic")}
        return Row(len(host.keys[0]), ours, partial(peers.on_gpu, problem))

    for power, layout, kind in itertools.product((0, 10, 20, 26), ("uniform", "Zipf"), ("float32", "float64")):
        yield (
            f"2^{power} slots, {layout}, {kind}",
            partial(row, partial(scatter_problem, setup, 2**power, layout, kind, 1, 27)),
        )
    for weighted in (False, True):
        yield (
            f"1000 bins, {'weighted' if weighted else 'counted'}",
            partial(row, partial(histogram_problem, setup, 1, 1000, "linear", weighted, 27)),
        )
    yield "TSC 512^3, uniform, equal", partial(row, partial(deposit_problem, setup, "tsc", 512, "uniform", "equal", 27))
