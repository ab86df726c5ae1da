"""How `exact` scales: measured on this machine's cores, modelled on more, and what many threads cost."""

import argparse
import ctypes
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import h5py
from cases import Setup, deposit_problem, histogram_problem, scatter_problem
from ours import THREADS, Problem, Program
from tables import cells, figure
from timing import once

# What the model charges for starting and joining the threads of one loop.
LOOP_SECONDS = 10e-6


def problems(setup: Setup, power: int) -> dict[str, Callable[[], Problem]]:
    deposit = partial(deposit_problem, setup, power=power)
    scatter = partial(scatter_problem, setup, kind="float64", components=1, power=power)
    histogram = partial(histogram_problem, setup, spacing="linear", power=power)
    return {
        "CIC 256^3, uniform, equal": partial(deposit, "cic", 256, "uniform", "equal"),
        "TSC 512^3, clustered, varying": partial(deposit, "tsc", 512, "clustered", "varying"),
        "1000^1 bins, counted": partial(histogram, 1, 1000, weighted=False),
        "256^2 bins, weighted": partial(histogram, 2, 256, weighted=True),
        "1,000 slots, uniform": partial(scatter, 1000, "uniform"),
        "900,000 slots, uniform": partial(scatter, 900_000, "uniform"),
        "900,000 slots, Zipf": partial(scatter, 900_000, "Zipf"),
        "900,000 slots, uniform, min": lambda: replace(scatter(900_000, "uniform"), op="min"),
        "2^26 slots, uniform": partial(scatter, 2**26, "uniform"),
    }


def modelled(problem: Problem, workers: int) -> tuple[float, float]:
    """The seconds of a run on so many workers, and those of them in which only one has work."""
    figures = (ctypes.c_double * 3)()
    seconds = once(partial(problem.run, "exact", workers, figures))[0]
    tasks, loops, count = figures
    return seconds - tasks + loops + count * LOOP_SECONDS, seconds - tasks


def print_scaling(setup: Setup, options: argparse.Namespace) -> None:
    counts = sorted({min(2**power, THREADS) for power in range(THREADS.bit_length() + 1)})
    model = f"model of {options.workers}"
    print(cells("ms, by threads", *counts, "gain", model, "of that serial", "gain in the model"))
    print(cells("---", *["---:"] * (len(counts) + 4)))
    for name, make in problems(setup, options.power).items():
        if not re.search(options.match, name):
            continue
        problem = make()
        times = [min(once(partial(problem.run, "exact", count))[0] for _ in range(3)) for count in counts]
        seconds, serial = min(modelled(problem, options.workers) for _ in range(5))
        measured = *(figure(1e3 * time) for time in times), f"{times[0] / times[-1]:.1f}x"
        print(cells(name, *measured, figure(1e3 * seconds), figure(1e3 * serial), f"{times[0] / seconds:.0f}x"))


def print_costs(setup: Setup, options: argparse.Namespace) -> None:
    """Whole processes, whose threads take turns on the cores if they must."""
    many = options.workers
    print(
        "\n" + cells("file to file", "CPU seconds of 2 threads", f"of {many}", "ratio", "MiB for each further thread")
    )
    print(cells("---", *["---:"] * 4))
    grid = {"positions": "k", "cells": 256, "lower": 0, "upper": 1, "boundary": "periodic", "dtype": "float32"}
    slots = {"index": "k", "values": "v", "size": 900_000}
    jobs = {"CIC 256^3, uniform, equal": grid, "900,000 slots, uniform": slots}
    for name, keys in (jobs | {"900,000 slots, uniform, min": {**slots, "op": "min"}}).items():
        if not re.search(options.match, name):
            continue
        problem = problems(setup, options.power)[name]()
        program = Program({"kind": problem.kind, **keys})
        with h5py.File(program.root / "in.h5", "w") as file:
            file.update({"k": problem.keys[0]} | ({} if problem.payload is None else {"v": problem.payload}))
        runs = [[program.usage("--threads", str(count)) for count in (2, many)] for _ in range(5)]
        (two, small), (all_, large) = map(min, zip(*runs, strict=True))
        print(cells(name, figure(two), figure(all_), figure(all_ / two), f"{(large - small) / 2**20 / (many - 2):.1f}"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only rows whose name matches this regular expression")
    parser.add_argument("--workers", type=int, default=64)
    parser.add_argument("--power", type=int, default=27, help="each case has 2^POWER rows")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print_scaling(Setup(options.seed, odd=False), options)
    print_costs(Setup(options.seed, odd=False), options)


if __name__ == "__main__":
    main()
