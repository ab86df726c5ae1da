"""The job file's schema, the stored job and shell completion, each with its real consumer."""

import json
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
SCATTER = {"kind": "scatter", "index": "/i"}
HISTOGRAM = {"kind": "histogram", "axes": [{"column": "/x/0", "bins": 3}]}
DEPOSIT = {"kind": "deposit", "positions": "/x", "cells": 4, "lower": 0, "upper": [1, 2, 3], "boundary": "open"}


@pytest.fixture
def schema(app):
    found = json.loads(app.call("schema").stdout)
    jsonschema.Draft7Validator.check_schema(found)
    return jsonschema.Draft7Validator(found)


@pytest.mark.parametrize(
    "valid, result, top",
    [
        (True, {**SCATTER, "size": "1e3", "op": "MAX"}, {"compare": None, "compression": 6}),
        (True, {**HISTOGRAM, "where": {"column": "/w", "above": 2}}, {"memory": "1GiB"}),
        (True, {**DEPOSIT, "kind": "Deposit"}, {"checkpoint": {"file": "s.h5"}}),
        (False, {**SCATTER, "cells": 4}, {}),
        (False, {**SCATTER, "size": -1}, {}),
        (False, {**HISTOGRAM, "normalize": "contrast"}, {}),
        (False, {**DEPOSIT, "dtype": "int32"}, {}),
        (False, {"index": "/i"}, {}),
        (False, SCATTER, {"compare": {"repeat": 1}}),
    ],
)
def test_schema_and_parser_agree(app, schema, valid, result, top):
    assert schema.is_valid(app.write_job({"r": result}, **top)) == valid
    assert app.call("check", "job.yaml").returncode == (0 if valid else 2)


def test_the_examples_fit_the_schema(schema):
    examples = list(ROOT.glob("configs/*.yaml"))
    assert examples
    for example in examples:
        schema.validate(yaml.safe_load(example.read_text()))


def test_the_manual_names_every_key(schema):
    keys = set(re.findall(r'"(\w+)": \{"(?:anyOf|type)"', json.dumps(schema.schema)))
    manual = (ROOT / "docs/jobs.md").read_text()
    assert {key for key in keys if f"`{key}`" not in manual} <= {"items", "then", "additionalProperties"}


def test_the_stored_job_gives_the_same_bits(app, schema):
    app.run({"a": {**SCATTER, "values": 0.1}, "b": HISTOGRAM, "c": DEPOSIT})
    stored = app.call("job", "out.h5").stdout
    schema.validate(yaml.safe_load(stored))
    assert yaml.safe_load(stored)["results"]["b"]["axes"][0]["range"] == [app.x[:, 0].min(), app.x[:, 0].max()]
    (app.folder / "elsewhere").mkdir()
    (app.folder / "elsewhere/job.yaml").write_text(stored)
    assert app.call("run", "elsewhere/job.yaml", "--set", "output=again.h5").returncode == 0
    assert app.call("diff", "out.h5", "again.h5").returncode == 0


@pytest.mark.parametrize("typed, offered", [(["c"], {"check", "compare"}), (["diff", "--u"], {"--ulps"})])
def test_bash_completes_commands_and_options(app, typed, offered):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _scatter_app; echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", script, ROOT / "apps/scatter-app/completion.bash", app.program, *typed]
    assert set(subprocess.check_output(command, text=True).split()) == offered
