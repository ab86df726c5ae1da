"""Writes electrons.h5, groups.h5 and muons.h5 beside this file."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

C, ELECTRON_MASS, CHARGE = 299792458.0, 9.1093837139e-31, 1.602176634e-19
MUON_MASS, Z_MASS, Z_WIDTH = 0.1056583755, 91.188, 2.4955


def electrons(path: Path) -> None:
    """An openPMD series: a bunch that gains 20 MeV from one iteration to the next."""
    rng, count = np.random.default_rng(1), 400
    with h5py.File(path, "w") as file:
        series = {"openPMD": "1.1.0", "basePath": "/data/%T/", "particlesPath": "particles/"}
        series |= {"iterationEncoding": "groupBased", "iterationFormat": "/data/%T/"}
        file.attrs.update({key: np.bytes_(text) for key, text in series.items()}, openPMDextension=np.uint32(0))
        for step in range(5):
            iteration = file.create_group(f"data/{200 * step}")
            iteration.attrs.update(time=200.0 * step, dt=1.0, timeUnitSI=1e-15)
            forward = rng.normal(20 * (step + 1), 1 + step, count) * 1e6 * CHARGE / C
            records: dict[str, tuple[Any, list[int], int]] = {
                "position": (rng.normal([0, 0, 60e-6 * step], 2e-6, (count, 3)).T, [1, 0, 0, 0, 0, 0, 0], 0),
                "positionOffset": (np.zeros((3, count)), [1, 0, 0, 0, 0, 0, 0], 0),
                "momentum": ([*rng.normal(0, ELECTRON_MASS * C, (2, count)), forward], [1, 1, -1, 0, 0, 0, 0], 1),
                "weighting": ([rng.uniform(1e5, 2e5, count)], [0] * 7, 1),
            }
            for name, (components, dimension, power) in records.items():
                place = f"particles/electrons/{name}"
                for axis, values in zip(["/x", "/y", "/z"] if len(components) == 3 else [""], components, strict=True):
                    iteration.create_dataset(place + axis, data=values, dtype="f4").attrs["unitSI"] = 1.0
                iteration[place].attrs.update(unitDimension=np.array(dimension, float), timeOffset=0.0)
                iteration[place].attrs.update(weightingPower=float(power), macroWeighted=np.uint32(name == "weighting"))


def groups(path: Path) -> None:
    """Particles of 12 haloes in a periodic box of edge 100, each with its halo's id, or with -1 for none."""
    rng, count, haloes = np.random.default_rng(3), 3000, 12
    centres = rng.uniform(0, 100, (haloes, 3))
    centres[0] = [99.8, 50, 0.1]
    halo = (haloes * rng.random(count) ** 2).astype(int)
    offset = rng.normal(size=(count, 3)) * rng.lognormal(-0.7, 0.6, (count, 1))
    potential = -1e5 / np.hypot(0.3, np.linalg.norm(offset, axis=1))
    is_free = rng.random(count) < 0.1
    with h5py.File(path, "w") as file:
        file["id"] = 2**40 + rng.permutation(count)
        file["halo"] = np.where(is_free, -1, 42_000_000_000_000 + 1_000_003 * halo)
        position = np.where(is_free[:, None], rng.uniform(0, 100, (count, 3)), (centres[halo] + offset) % 100)
        file["position"] = position.astype("f4")
        file["velocity"] = (rng.normal(size=(count, 3)) * np.sqrt(-potential / 6)[:, None]).astype("f4")
        file["potential"] = np.where(is_free, 0, potential).astype("f4")
        file["mass"] = rng.uniform(1, 2, count).astype("f4")


def muons(path: Path) -> None:
    """A table of muon pairs: decays of Z bosons at rest, and as many pairs of any mass and charge."""
    rng, count = np.random.default_rng(2), 2000
    is_z = np.arange(count) % 2 == 0
    mass = np.where(
        is_z, np.clip(Z_MASS + Z_WIDTH / 2 * rng.standard_cauchy(count), 20, 200), rng.uniform(20, 200, count)
    )
    direction = rng.normal(size=(count, 3))
    momentum = direction * (np.sqrt(mass**2 / 4 - MUON_MASS**2) / np.linalg.norm(direction, axis=1))[:, None]
    table = np.zeros(count, [("p1", "f4", 3), ("p2", "f4", 3), ("q1", "i1"), ("q2", "i1")])
    table["p1"], table["p2"], table["q1"] = momentum, -momentum, rng.choice([-1, 1], count)
    table["q2"] = np.where(is_z, -table["q1"], rng.choice([-1, 1], count))
    with h5py.File(path, "w") as file:
        file["pairs"] = table


if __name__ == "__main__":
    electrons(Path(__file__).with_name("electrons.h5"))
    groups(Path(__file__).with_name("groups.h5"))
    muons(Path(__file__).with_name("muons.h5"))
