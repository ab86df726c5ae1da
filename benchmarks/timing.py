"""How calls are timed, and their memory measured."""

import ctypes
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# A call is repeated until its runs have taken this long.
ENOUGH_SECONDS = 2.0


def once(call: Callable[[], Any]) -> tuple[float, Any]:
    # Lets the last tool's idle threads stop spinning.
    time.sleep(0.01)
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def peak_bytes(call: Callable[[], Any]) -> int:
    """How far one call raises the resident size of this process, its result included."""

    def peak() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    ctypes.CDLL(None).malloc_trim(0)
    # This starts the peak afresh.
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    call()
    return max(peak() - before, 0)


def best_time(call: Callable[[], Any]) -> float:
    return min(once(call)[0] for _ in range(2))


def best_times(
    calls: dict[str, Callable[[], Any]], repeats: int, inspect: Callable[[str, Any], None], compiled: set[str]
) -> dict[str, float]:
    """The least time of each call. `compiled` names calls whose first run says nothing.

    A call's runs follow each other, because a virtual machine hands idle pages back to its host and
    whoever needs them next pays for that.
    """
    best: dict[str, float] = {}
    for name, call in calls.items():
        times: list[float] = []
        result: Any = None
        least_runs = 2 if name in compiled else 1
        while len(times) < least_runs or (len(times) < repeats and sum(times) < ENOUGH_SECONDS):
            result = None
            seconds, result = once(call)
            times.append(seconds)
        best[name] = min(times)
        inspect(name, result)
        del result
    return best
