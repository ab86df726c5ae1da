"""Runs the program that SCATTER_APP names on a small seeded input."""

import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml

APP = Path(os.environ.get("SCATTER_APP", "build/bin/scatter-app")).resolve()


class App:
    def __init__(self, folder):
        self.folder = folder
        self.program = APP
        rng = np.random.default_rng(1)
        self.x = rng.uniform(-0.2, 1.2, (2000, 3))
        self.w = rng.integers(1, 9, 2000).astype(float)
        with h5py.File(folder / "in.h5", "w") as file:
            file.update(x=self.x, w=self.w, i=rng.integers(0, 7, 2000))

    def call(self, *arguments):
        return subprocess.run([APP, *arguments], cwd=self.folder, capture_output=True, text=True, check=False)

    def write_job(self, results, **top):
        job = {"input": "in.h5", "output": "out.h5", "results": results, **top}
        (self.folder / "job.yaml").write_text(yaml.safe_dump(job))
        return job

    def run(self, results, **top):
        self.write_job(results, **top)
        done = self.call("run", "job.yaml")
        assert done.returncode == 0, done.stderr
        return self.folder / "out.h5"

    def values(self, name):
        with h5py.File(self.folder / "out.h5") as file:
            return file["results"][name]["values"][...]


@pytest.fixture
def app(tmp_path):
    return App(tmp_path)
