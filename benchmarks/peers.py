"""Other tools, each in all the ways worth trying. A name's part before a colon is the tool."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from ours import THREADS, Problem

Calls = dict[str, Callable[[], Any]]


def deposit(problem: Problem) -> Calls:
    import MAS_library
    from abacusnbody.analysis import cic, tsc

    (x,), w, cells, shape = problem.keys, problem.payload, problem.size, problem.shape.upper()

    def onto_grid(fill: Callable[[Any], Any]) -> Any:
        grid = np.zeros((cells,) * 3, np.float32)
        with warnings.catch_warnings(action="ignore"):
            fill(grid)
        return grid

    weights = () if w is None else (w,)
    threaded = getattr(MAS_library, shape + ("c3D" if w is None else "Wc3D"))
    fills: dict[str, Callable[[Any], Any]] = {
        "Pylians": lambda grid: MAS_library.MA(x, grid, 1.0, shape, W=w),
        "Pylians: threads": lambda grid: threaded(x, grid, *weights, 1.0, THREADS),
    }
    if shape == "CIC":
        fills["abacusutils"] = lambda grid: cic.cic_serial(x, grid, 1.0, weights=w)
    if shape == "TSC":
        for parts in (None, cells // 16 * 2, cells // 8 * 2):
            fills[f"abacusutils: {parts} partitions"] = partial(
                tsc.tsc_parallel, x, box=1.0, weights=w, nthread=THREADS, wrap=False, npartition=parts
            )
    return {name: partial(onto_grid, fill) for name, fill in fills.items()}


@cache
def jax_scatter(shape: tuple[int, ...], dtype: str, is_sorted: bool) -> Any:
    import jax

    return jax.jit(
        lambda i, v: jax.numpy.zeros(shape, dtype).at[i].add(v, mode="promise_in_bounds", indices_are_sorted=is_sorted)
    )


def scatter(problem: Problem, with_jax: bool = True) -> Calls:
    import jax
    import torch

    jax.config.update("jax_enable_x64", True)
    torch.set_num_threads(THREADS)
    (index,), v, size = problem.keys, problem.payload, problem.size
    shape = (size,) if v is None else (size, *v.shape[1:])

    def add_at() -> Any:
        out = np.zeros(shape, problem.dtype)
        np.add.at(out, index, 1 if v is None else v)
        return out

    ti = torch.from_numpy(index)
    tv = torch.ones(1, dtype=torch.int64).expand(len(index)) if v is None else torch.from_numpy(v)
    wide = ti if len(shape) == 1 else ti[:, None].expand(tv.shape)

    def zeros() -> Any:
        # NumPy asks for huge pages, which PyTorch's own allocator does not.
        return torch.from_numpy(np.zeros(shape, problem.dtype))

    calls: Calls = {"PyTorch: scatter_add_": lambda: zeros().scatter_add_(0, wide, tv)}
    if len(shape) == 1:
        calls["NumPy: bincount"] = lambda: np.bincount(index, v, size)
        calls["NumPy: add.at"] = add_at
        calls["PyTorch: index_add_"] = lambda: zeros().index_add_(0, ti, tv)
    else:
        calls["NumPy: bincount"] = lambda: np.stack([np.bincount(index, column, size) for column in v.T], 1)
    if with_jax:
        compiled = jax_scatter(shape, problem.dtype, bool(np.all(index[1:] >= index[:-1])))
        ji, jv = jax.device_put(index), 1 if v is None else jax.device_put(v)
        calls["JAX"] = lambda: compiled(ji, jv).block_until_ready()
    return calls


def histogram(problem: Problem, spacing: str) -> Calls:
    import boost_histogram as bh
    import fast_histogram

    keys, w, bins, edges = problem.keys, problem.payload, problem.size, problem.edges
    span = (edges[0], edges[-1])

    def boost(threads: int | None, storage: Any) -> Any:
        bare: dict[str, Any] = {"underflow": False, "overflow": False}
        axis: Any = bh.axis.Variable(edges, **bare)
        if spacing != "explicit":
            axis = bh.axis.Regular(
                bins, *span, **(bare if spacing == "linear" else {"transform": bh.axis.transform.log})
            )
        return bh.Histogram(*[axis] * len(keys), storage=storage).fill(*keys, weight=w, threads=threads).values()

    # We also sum the squared weights; the peers are spared that.
    storage = bh.storage.Int64() if w is None else bh.storage.Double()
    calls: Calls = {f"boost-histogram: {n} threads": partial(boost, n, storage) for n in (None, THREADS)}
    if spacing == "linear":
        fast = {
            1: lambda: fast_histogram.histogram1d(*keys, bins, span, w),
            2: lambda: fast_histogram.histogram2d(*keys, bins, [span] * 2, w),
            3: lambda: fast_histogram.histogramdd(tuple(keys), bins, [span] * 3, w),
        }
        calls["fast-histogram"] = fast[len(keys)]
    if len(keys) == 1:
        calls["NumPy"] = lambda: np.histogram(keys[0], bins if spacing == "linear" else edges, span, weights=w)[0]
    else:
        calls["NumPy"] = lambda: np.histogramdd(keys, [edges] * len(keys), weights=w)[0]
    return calls


def on_gpu(problem: Problem) -> Calls:
    import cupy
    import torch

    if problem.kind == "histogram":
        span = (problem.edges[0], problem.edges[-1])

        def counts() -> Any:
            found = cupy.histogram(problem.keys[0], problem.size, span, weights=problem.payload)[0]
            torch.cuda.synchronize()
            return found

        return {"CuPy": counts}
    if problem.kind == "deposit":
        return {}
    index, v = torch.from_dlpack(problem.keys[0]), torch.from_dlpack(problem.payload)

    def index_add(deterministic: bool) -> Any:
        torch.use_deterministic_algorithms(deterministic)
        out = torch.zeros(problem.size, dtype=v.dtype, device=v.device).index_add_(0, index, v)
        torch.cuda.synchronize()
        return cupy.from_dlpack(out)

    return {"PyTorch": partial(index_add, False), "PyTorch deterministic": partial(index_add, True)}
