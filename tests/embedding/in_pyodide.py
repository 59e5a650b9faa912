"""The main job, the saved models' test vectors and the laws, as pyodide.mjs runs them."""

import json
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import refimpl as ri
from refimpl.cli.main import main
from refimpl.evaluation.methods import LEARNERS, SAMPLERS

assert sys.platform == "emscripten" and np.dtype(np.intp).itemsize == 4
warnings.filterwarnings("ignore", "this model holds")

for command in (
    "compare hypothyroid --report /tmp/report.html",
    "train haberman -o /tmp/model.json",
    "predict /tmp/model.json haberman -o /tmp/scored.csv",
    "export /tmp/model.json -o /tmp/model.c",
):
    assert main(command.split()) == 0, command
assert len(Path("/tmp/scored.csv").read_text().splitlines()) == 307

for folder in sorted(Path("/checkout/tests/fixtures").glob("v*")):
    vectors = json.loads((folder / "vectors.json").read_text())
    rows = vectors.pop("rows")
    for kind, expected in vectors.items():
        p = ri.predict_proba(ri.load(folder / f"{kind}.json"), rows)
        np.testing.assert_allclose(p, expected["probabilities"], atol=1e-10, err_msg=kind)
    print(f"{folder.name}: {len(vectors)} saved models give their test vectors")

for check, methods in ((ri.check_sampler, SAMPLERS), (ri.check_learner, LEARNERS)):
    for name, method in methods.items():
        report = check(partial(method, epochs=20) if name == "mlp" else method, tables=5)
        assert report, f"{name}: {report}"
    print(f"{len(methods)} methods pass {check.__name__}")
