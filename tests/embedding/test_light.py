"""Scoring needs only the files that docs/embedding.md lists, and little memory."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.classifiers.kinds import MODELS

from ..support import ROOT, blobs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads its size from /proc")

FIXTURES = ROOT / "tests" / "fixtures" / "v2"
SCORE = """
import json, resource, sys
import numpy

size = next(line for line in open("/proc/self/status") if line.startswith("VmSize"))
resource.setrlimit(resource.RLIMIT_AS, (int(size.split()[1]) * 1024 + 20_000_000,) * 2)
sys.path.insert(0, ".")
import scoring

model, rows = scoring.load(sys.argv[1]), json.loads(sys.argv[2])
scoring.predict(model, rows * 100)
print(scoring.predict_proba(model, rows).tolist())
"""


def listed(kinds):
    """The files in the rows of the docs' table that are for every model, or for these kinds."""
    page = (ROOT / "docs" / "embedding.md").read_text("utf-8")
    section = page.partition("### Files to copy")[2].partition("\n#")[0]
    files = set()
    for who, cell in re.findall(r"^\| (.+?) \| (`.+) \|$", section, re.MULTILINE):
        if who == "Every model" or kinds & set(who.split(", ")):
            for folder, names in re.findall(r"`([\w/]*)\{?([\w,]*)\}?\.py`", cell):
                files |= {f"{folder}{name}.py" for name in names.split(",")}
    return files


def scored_by_a_copy(saved, rows, folder):
    files = listed(set(re.findall(r'"record": "(\w+)"', saved.read_text())))
    assert len(files) < 40
    for name in files:
        (folder / "scoring" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "refimpl" / name, folder / "scoring" / name)
    command = [sys.executable, "-c", SCORE, saved, json.dumps(rows)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("kind", MODELS)
def test_the_listed_files_score_a_model_in_20_mb_beyond_numpy(kind, tmp_path):
    vectors = json.loads((FIXTURES / "vectors.json").read_text())
    p = scored_by_a_copy(FIXTURES / f"{kind.lower()}.json", vectors["rows"], tmp_path)
    assert_allclose(p, vectors[kind.lower()]["probabilities"], atol=1e-10)


def test_so_they_do_a_model_that_holds_three_thousand_rows(tmp_path):
    x, y = blobs((2700, 300), width=25)
    ri.save(model := ri.fit_knn(ri.dataset(x, y)), tmp_path / "knn.json")
    p = scored_by_a_copy(tmp_path / "knn.json", x[:5].tolist(), tmp_path)
    assert_allclose(p, ri.predict_proba(model, x[:5]))
