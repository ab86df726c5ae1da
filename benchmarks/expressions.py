"""Histograms of derived columns, from file to file."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import boost_histogram as bh
import h5py
import numexpr
import numpy as np
from cases import Cases, Row, Setup
from ours import THREADS, Program, Stored

BINS = 200


@dataclass(frozen=True)
class Question:
    """Each text is the same for scatter-app and for numexpr."""

    column: str
    range: tuple[float, float]
    where: str = ""
    weights: str = ""


QUESTIONS = {
    "norm": Question("sqrt(x**2 + y**2 + z**2)", (0, 5)),
    "log10 with a cut": Question("log10(x**2 + y**2)", (-4, 2), where="(abs(z) < 1.5) | (x > 2)"),
    "arctan2 with an exp weight": Question("arctan2(y, x)", (-3.2, 3.2), weights="exp(-z**2)"),
    "power and cosine": Question("abs(x)**1.7 * cos(y) + z", (-8, 8)),
}


def in_python(question: Question, root: Path, block: int) -> Stored:
    storage = bh.storage.Weight() if question.weights else bh.storage.Double()
    histogram = bh.Histogram(bh.axis.Regular(BINS, *question.range), storage=storage)
    with h5py.File(root / "in.h5") as file:
        for first in range(0, len(file["x"]), block):
            columns = {name: file[name][first : first + block] for name in "xyz"}
            # A NaN leaves a row out more cheaply than a mask does.
            text = f"where({question.where}, {question.column}, nan)" if question.where else question.column
            values = numexpr.evaluate(text, {**columns, "nan": np.nan})
            weights = numexpr.evaluate(question.weights, columns) if question.weights else None
            histogram.fill(values, weight=weights, threads=THREADS)
    with h5py.File(root / "peer.h5", "w") as file:
        file["results/r/values"] = histogram.values()
    return Stored(root / "peer.h5")


def row(setup: Setup, question: Question) -> Row:
    numexpr.set_num_threads(THREADS)
    result: dict[str, Any] = {"axes": [{"column": question.column, "bins": BINS, "range": question.range}]}
    result |= {key: text for key, text in (("where", question.where), ("weights", question.weights)) if text}
    program = Program({"kind": "histogram", **result})
    root, rng, rows = program.root, setup.rng(), setup.rows(24)
    with h5py.File(root / "in.h5", "w") as file:
        for name in "xyz":
            file[name] = rng.standard_normal(rows)

    peers = {
        f"h5py + numexpr + boost-histogram: {block} rows at a time": partial(in_python, question, root, block)
        for block in (2**18, 2**20, 2**22, rows)
    }
    return Row(
        rows, {"exact": program, "1 thread": partial(program, "--threads", "1")}, lambda: dict(peers), None, program
    )


def expressions(setup: Setup) -> Cases:
    for name, question in QUESTIONS.items():
        yield name, partial(row, setup, question)
