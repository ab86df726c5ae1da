"""The Markdown tables of docs/performance.md."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import geometric_mean

COLUMNS = ["read", "exact", "1 thread", "atomic", "scatterview", "sort"]
TITLES = {
    "linear": "histogram, linear axes",
    "uneven": "histogram, other axes",
    "files": "file to file",
    "ids": "sums by id, file to file",
    "medians": "medians, file to file",
    "gpu": "GPU",
}


@dataclass
class Timing:
    """Nanoseconds for each row of input."""

    ours: dict[str, float]
    peers: dict[str, float]
    # The most bytes that exact held, and then the fastest peer.
    peaks: list[int] = field(default_factory=list)

    def gain(self) -> float:
        return min(self.peers.values()) / self.ours["exact"]


def cells(*texts: object) -> str:
    return f"| {' | '.join(map(str, texts))} |"


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def heading(group: str) -> str:
    title = TITLES.get(group, group)
    names = cells("ns per row", *COLUMNS, "fastest peer", "peer / exact", "MiB, exact and peer")
    rule = cells("---", *["---:"] * len(COLUMNS), "---", "---:", "---:")
    return f"\n## {title[0].upper()}{title[1:]}\n\n{names}\n{rule}"


def line(name: str, timing: Timing, shown_peers: int) -> str:
    fastest = sorted(timing.peers, key=timing.peers.__getitem__)[:shown_peers]
    peers = ", ".join(f"{peer.split(':')[0]} {figure(timing.peers[peer])}" for peer in fastest)
    verdict = ""
    if fastest:
        verdict = f"{timing.gain():.2f}" if timing.gain() >= 1 else f"**{timing.gain():.2f}, lost**"
    memory = " and ".join(f"{peak / 2**20:.0f}" for peak in timing.peaks)
    return cells(name, *(figure(timing.ours.get(column)) for column in COLUMNS), peers, verdict, memory)


def summary(groups: dict[str, list[Timing]]) -> str:
    def over(timings: list[Timing], column: str, combine: Callable[[list[float]], float]) -> str:
        ratios = [timing.ours[column] / timing.ours["exact"] for timing in timings if column in timing.ours]
        return f"{combine(ratios):.1f}x" if ratios else ""

    names = ["rows", "against the peer", "worst", "best", "rows lost", "against `atomic`", "worst against `sort`"]
    lines = ["", cells("group", *names, "against 1 thread"), cells("---", *["---:"] * (len(names) + 1))]
    for group, timings in groups.items():
        if gains := [timing.gain() for timing in timings if timing.peers]:
            peers = f"{geometric_mean(gains):.1f}x", f"{min(gains):.2f}x", f"{max(gains):.1f}x"
            ours = over(timings, "atomic", geometric_mean), over(timings, "sort", min)
            threads = over(timings, "1 thread", geometric_mean)
            lines.append(cells(TITLES.get(group, group), len(gains), *peers, sum(g < 1 for g in gains), *ours, threads))
    return "\n".join(lines)
