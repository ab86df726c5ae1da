"""Seeded inputs."""

from typing import Any

import numpy as np


def positions(rng: np.random.Generator, rows: int, layout: str) -> Any:
    """(N,3) float32 in the unit box."""
    x = rng.random((rows, 3), np.float32)
    if layout == "clustered":
        # Four in five particles lie in halos, whose masses follow a power law.
        mass = rng.pareto(0.9, 2000).clip(max=2000) + 1
        halo = rng.choice(len(mass), rows, p=mass / mass.sum())
        radius = (0.001 * np.cbrt(mass)).astype(np.float32)
        offset = rng.standard_normal((rows, 3), np.float32) * radius[halo, None]
        bound = rng.random(rows) < 0.8
        x = np.where(bound[:, None], (rng.random((len(mass), 3), np.float32)[halo] + offset) % 1, x)
    if layout == "ordered":
        # Along a Z curve, as tree codes write their snapshots.
        spread = np.array([sum((k >> bit & 1) << 3 * bit for bit in range(8)) for k in range(256)], np.int32)
        cell = spread[(x * 256).astype(np.uint8)]
        x = x[np.argsort(cell[:, 0] << 2 | cell[:, 1] << 1 | cell[:, 2])]
    return np.minimum(x, np.float32(1 - 2**-20))


def indices(rng: np.random.Generator, rows: int, size: int, layout: str) -> Any:
    if layout == "Zipf":
        # The slot of rank k is drawn about 1/k as often as the first, and ranks lie all over the output.
        rank = (float(size + 1) ** rng.random(rows)).astype(np.int64) - 1
        return rank * 2654435761 % size
    index = rng.integers(0, size, rows)
    return np.sort(index) if layout == "sorted" else index


def values(rng: np.random.Generator, shape: tuple[int, ...], kind: str) -> Any:
    if kind == "counts":
        return None
    if kind == "30 decades":
        return rng.standard_normal(shape) * 10 ** rng.uniform(-15, 15, shape)
    return rng.standard_normal(shape, np.dtype(kind))
