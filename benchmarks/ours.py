"""Calls the library through the module that module.cpp builds."""

import atexit
import ctypes as c
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

BIN = Path(os.environ.get("SCATTER_BIN", Path(__file__).parent.parent / "build/bin")).resolve()
THREADS = len(os.sched_getaffinity(0))
KINDS = ["scatter", "histogram", "deposit"]
STRATEGIES = ["atomic", "cas-loop", "tiled", "scatterview", "sort", "exact"]
TYPES = ["int32", "int64", "uint32", "uint64", "float32", "float64"]
OPS = ["add", "sub", "mul", "min", "max", "mean", "and", "or", "xor", "assign"]
SHAPES = ["ngp", "cic", "tsc", "pcs"]


class Input(c.Structure):
    _fields_ = [("data", c.c_void_p), *((name, c.c_int64) for name in ("rows", "components", "type"))]


class Request(c.Structure):
    _fields_ = [
        *((name, c.c_int64) for name in ("kind", "strategy", "threads", "dtype", "size", "shape", "op")),
        ("keys", Input * 3),
        ("payload", Input),
        ("edges", c.c_void_p),
    ]


module = c.CDLL(str(BIN / "libscatter_bench.so"))
module.bench_run.restype = module.bench_model.restype = c.c_void_p
module.bench_start(THREADS)
atexit.register(module.bench_stop)


def describe(array: Any) -> Input:
    """A contiguous NumPy or CuPy array."""
    if array is None:
        return Input()
    address = array.ctypes.data if isinstance(array, np.ndarray) else array.data.ptr
    return Input(address, len(array), array.size // len(array), TYPES.index(array.dtype.name))


@dataclass
class Held:
    """A result in the library's memory. Copying it out is not part of a timing."""

    handle: int
    cells: int
    dtype: str

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        values = np.empty(self.cells, self.dtype)
        module.bench_copy(c.c_void_p(self.handle), c.c_void_p(values.ctypes.data))
        return values

    def __del__(self) -> None:
        module.bench_free(c.c_void_p(self.handle))


@dataclass
class Stored:
    """A result file. Reading it back is not part of a timing."""

    path: Path

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        with h5py.File(self.path) as file:
            return file["results/r/values"][...]


class Program:
    """Runs scatter-app on in.h5 in a folder of its own, for one result."""

    def __init__(self, result: dict[str, Any]) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.root = Path(self.folder.name)
        (self.root / "job.yaml").write_text(
            json.dumps({"input": "in.h5", "output": "out.h5", "results": {"r": result}})
        )
        self.command = [str(BIN / "scatter-app"), "run", "--quiet", "job.yaml"]

    def __call__(self, *options: str) -> Stored:
        subprocess.run([*self.command, *options], cwd=self.root, check=True)
        return Stored(self.root / "out.h5")

    def usage(self, *options: str) -> tuple[float, int]:
        """The CPU seconds and the peak resident bytes of one run."""
        timed = ["/usr/bin/time", "--format", "%U %S %M", *self.command, *options]
        user, system, peak = subprocess.run(timed, cwd=self.root, check=True, capture_output=True).stderr.split()[-3:]
        return float(user) + float(system), 1024 * int(peak)


@dataclass
class Problem:
    kind: str
    keys: Sequence[Any]
    payload: Any
    size: int
    dtype: str
    shape: str = "cic"
    edges: Any = None
    op: str = "add"

    def run(self, strategy: str, threads: int = THREADS, model: Any = None) -> Held:
        """With `model`, an array of three doubles, the threads are modelled and their figures go there."""
        payload = describe(self.payload)
        request = Request(
            KINDS.index(self.kind),
            STRATEGIES.index(strategy),
            threads,
            TYPES.index(self.dtype),
            self.size,
            SHAPES.index(self.shape),
            OPS.index(self.op),
            (Input * 3)(*map(describe, self.keys)),
            payload,
            None if self.edges is None else self.edges.ctypes.data,
        )
        handle = module.bench_run(c.byref(request)) if model is None else module.bench_model(c.byref(request), model)
        if not handle:
            raise RuntimeError(f"{strategy} failed")
        axes = 3 if self.kind == "deposit" else len(self.keys)
        return Held(handle, self.size**axes * max(payload.components, 1), self.dtype)

    def read(self) -> None:
        for array in [*self.keys, self.payload]:
            if array is not None:
                module.bench_read(c.c_void_p(array.ctypes.data), c.c_int64(array.nbytes // 4))
