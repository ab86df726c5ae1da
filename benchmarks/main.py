"""Times scatter-app beside other tools on the same data and cores, and prints Markdown tables."""

import argparse
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import cases
import numpy as np
from cases import Cases, Row, Setup
from expressions import expressions
from statistics_by_bin import medians, sums_by_id
from tables import Timing, heading, line, summary
from timing import best_times, peak_bytes

GROUPS: dict[str, Callable[[Setup], Cases]] = {
    "deposit": cases.deposit,
    "scatter": cases.scatter,
    "linear": partial(cases.histogram, ["linear"]),
    "uneven": partial(cases.histogram, ["log", "explicit"]),
    "files": cases.files,
    "expressions": expressions,
    "ids": sums_by_id,
    "medians": medians,
    "gpu": cases.gpu,
}
# The rows of --quick, whatever their sizes.
QUICK = (
    r"^(CIC|TSC) 2\d+\^3, (uniform, equal|clustered, varying)|slots, uniform, float64$|slots, Zipf|linear"
    r"|\^2 bins, log|, plain$|^norm$|^1\d+ ids|^\d\d bins$"
)


def measure(row: Row, only_exact: bool, repeats: int, seen: set[str]) -> Timing:
    """Fails if a result disagrees with `exact`."""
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
    timing = Timing({name: times[name] for name in ours}, {name: times[name] for name in others})
    timing.peaks.append(row.program.usage()[1] if row.program else peak_bytes(ours["exact"]))
    if others:
        timing.peaks.append(peak_bytes(others[min(others, key=times.__getitem__)]))
    return timing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=[*GROUPS][:-1], help=f"any of {', '.join(GROUPS)}")
    parser.add_argument("--match", default="", help="only rows whose name matches this regular expression")
    parser.add_argument("--baselines", default="", help="time our slow strategies only on rows that match this")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--odd", action="store_true", help="sizes and row counts that are not powers of two")
    parser.add_argument("--repeats", type=int, default=6)
    parser.add_argument("--only-exact", action="store_true", help="for tuning: no peers, no other strategies")
    parser.add_argument("--quick", action="store_true", help="only a few rows of each group")
    options = parser.parse_args()
    if options.quick:
        options.match, options.baselines, options.repeats = QUICK, "NONE", 2

    timings: dict[str, list[Timing]] = {}
    for group in options.groups:
        print(heading(group))
        seen = set[str]()
        for name, make in GROUPS[group](Setup(options.seed, options.odd)):
            if not re.search(options.match, name):
                continue
            row = make()
            if not re.search(options.baselines, name):
                row.ours = {key: call for key, call in row.ours.items() if key in ("exact", "1 thread")}
            timing = measure(row, options.only_exact, options.repeats, seen)
            del row
            timings.setdefault(group, []).append(timing)
            print(line(name, timing, 2 if group == "gpu" else 1), flush=True)
    if not options.only_exact:
        print(summary(timings))


if __name__ == "__main__":
    main()
