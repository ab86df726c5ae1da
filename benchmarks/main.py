"""Times scatter-app beside other tools on the same data and cores, and prints Markdown tables."""

import argparse
import re
from statistics import geometric_mean
from typing import Any

import numpy as np
from cases import GROUPS, Row, Setup
from timing import best_times

COLUMNS = ["read", "exact", "1 thread", "atomic", "scatterview", "sort"]


def measure(row: Row, only_exact: bool, repeats: int, seen: set[str]) -> tuple[dict[str, float], dict[str, float]]:
    """Nanoseconds for each row: ours, and the peers'. Fails if a result disagrees with `exact`."""
    reference: list[Any] = []

    def inspect(name: str, result: Any) -> None:
        if name == "read":
            return
        values = np.ravel(result.get() if hasattr(result, "get") else np.asarray(result))
        if not reference:
            reference.append(values)
        # A float32 sum of a crowded cell drifts by parts in a thousand; a wrong job is off by far more.
        step = len(values) // 2**22 * 2 + 1
        error = np.abs(values[::step] - reference[0][::step]).sum(dtype=float)
        if not error <= 5e-3 * np.abs(reference[0][::step]).sum(dtype=float):
            raise AssertionError(f"{name} disagrees with exact")

    ours = {"exact": row.ours["exact"]} if only_exact else dict(row.ours)
    if row.read:
        ours["read"] = row.read
    others = {} if only_exact else row.peers()
    compiled = {
        name for name in others if name.startswith(("abacusutils", "JAX")) and (name == "JAX" or name not in seen)
    }
    seen.update(others)
    times = {name: 1e9 * t / row.rows for name, t in best_times(ours | others, repeats, inspect, compiled).items()}
    return {name: times[name] for name in ours}, {name: times[name] for name in others}


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=[*GROUPS][:-1], help=f"any of {', '.join(GROUPS)}")
    parser.add_argument("--match", default="", help="only rows whose name matches this regular expression")
    parser.add_argument("--baselines", default="", help="time our slow strategies only on rows that match this")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--odd", action="store_true", help="sizes and row counts that are not powers of two")
    parser.add_argument("--repeats", type=int, default=4)
    parser.add_argument("--only-exact", action="store_true", help="for tuning: no peers, no other strategies")
    options = parser.parse_args()

    for group in options.groups:
        print(f"\n### {group}\n\n| ns per row | {' | '.join(COLUMNS)} | fastest peer | peer / exact |")
        print("| --- |" + " ---: |" * len(COLUMNS) + " --- | ---: |")
        gains, over_atomic, seen = [], [], set[str]()
        for name, make in GROUPS[group](Setup(options.seed, options.odd)):
            if not re.search(options.match, name):
                continue
            row = make()
            if not re.search(options.baselines, name):
                row.ours = {key: call for key, call in row.ours.items() if key in ("exact", "1 thread")}
            ours, others = measure(row, options.only_exact, options.repeats, seen)
            del row
            verdict = " | "
            if others:
                shown = sorted(others, key=others.__getitem__)[: 2 if group == "gpu" else 1]
                gains.append(others[shown[0]] / ours["exact"])
                verdict = (
                    ", ".join(f"{peer.split(':')[0]} {figure(others[peer])}" for peer in shown) + f" | {gains[-1]:.1f}"
                )
            if "atomic" in ours:
                over_atomic.append(ours["atomic"] / ours["exact"])
            print(f"| {name} | {' | '.join(figure(ours.get(column)) for column in COLUMNS)} | {verdict} |", flush=True)
        if gains:
            print(
                f"\nAgainst the fastest peer: geometric mean {geometric_mean(gains):.1f}x, "
                f"worst row {min(gains):.2f}x. "
                + (f"Against `atomic`: {geometric_mean(over_atomic):.1f}x." if over_atomic else "")
            )


if __name__ == "__main__":
    main()
