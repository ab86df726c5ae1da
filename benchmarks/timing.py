"""How calls are timed."""

import time
from collections.abc import Callable
from typing import Any

# A call that takes longer than this is not repeated.
LONG_SECONDS = 1.5


def once(call: Callable[[], Any]) -> tuple[float, Any]:
    # Lets the last tool's idle threads stop spinning.
    time.sleep(0.01)
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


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
        best[name], result = once(call)
        for turn in range(1, repeats):
            if best[name] * turn**2 < LONG_SECONDS or (turn == 1 and name in {"exact", *compiled}):
                del result
                seconds, result = once(call)
                best[name] = min(best[name], seconds)
        inspect(name, result)
        del result
    return best
