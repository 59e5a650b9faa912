import json
import warnings
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.classifiers.kinds import MODELS
from refimpl.evaluation.methods import LEARNERS
from refimpl.io import saved

from ..oracles import saved as oracle
from ..support import ROOT, mixed, refuses

FIXTURES = ROOT / "tests" / "fixtures"


def written(folder, content, name="file"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


VERSION_1 = "adjusted bagged bayesnet indicated knn logistic mlp naivebayes selected svm tree"
FILES = [("v1", kind) for kind in VERSION_1.split()] + [("v2", kind.lower()) for kind in MODELS]


def by_the_docs(path, rows):
    record = json.loads(path.read_text())["model"]
    probabilities, classes = zip(*(oracle.score(record, row) for row in rows))
    return np.array(probabilities), list(classes)


@pytest.mark.parametrize(("version", "kind"), FILES)
def test_a_file_of_each_version_and_kind_still_gives_its_test_vectors(version, kind):
    vectors = json.loads((FIXTURES / version / "vectors.json").read_text())
    path, rows, expected = FIXTURES / version / f"{kind}.json", vectors["rows"], vectors[kind]
    model = ri.load(path)
    assert type(model).__name__.lower() == kind
    ours = ri.predict_proba(model, rows), ri.predict(model, rows).tolist()
    for probabilities, classes in (ours, by_the_docs(path, rows)):
        assert_allclose(probabilities, expected["probabilities"], atol=1e-10)
        assert classes == expected["predicted"]


@pytest.mark.parametrize("name", [*(name for name in LEARNERS if name != "easy-ensemble"), "rbf"])
def test_the_specification_holds_with_many_levels_an_outlier_and_a_class_without_rows(
    name, tmp_path
):
    rng = np.random.default_rng(0)
    y = np.arange(400) % 4
    codes = [f"c{code}" for code in rng.integers(40, size=400) + 40 * y]
    data = ri.dataset({"age": rng.normal(50 + 5 * y, 10), "code": codes}, y)[y != 1]
    fit = partial(ri.fit_svm, kernel="rbf") if name == "rbf" else LEARNERS[name]
    ri.save(model := fit(data, rng=0), tmp_path / "m.json")
    rows = [{"age": age, "code": code} for age in (48, 1e7, None) for code in (codes[0], None)]
    assert_allclose(
        by_the_docs(tmp_path / "m.json", rows)[0], ri.predict_proba(model, rows), 0, 1e-9
    )


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    good = (FIXTURES / "v1" / "tree.json").read_text()

    def forged(**fields):
        content = json.loads(good)
        content["model"] |= fields
        return json.dumps(content | {"sha256": saved._digest(content["model"])})

    loop = json.loads(good)["model"]["first_child"]
    for content, message in (
        (good[:-30], "not whole JSON"),
        ("[1]", "not a saved refimpl model"),
        (good.replace('"version": 1', '"version": 3'), "needs a newer refimpl"),
        (good.replace('"age"', '"aeg"'), "checksum"),
        (forged(record="os.system"), "damaged"),
        (forged(record="Schema"), "damaged"),
        (forged(counts=3), "damaged"),
        (forged(unheard_of=3), "damaged"),
        (forged(first_child=loop | {"values": [0] * len(loop["values"])}), "loop"),
    ):
        with refuses(message):
            ri.load(written(tmp_path, content))


def test_saving_says_when_a_model_holds_rows(tmp_path):
    for learner, holds in (
        (ri.with_threshold(ri.fit_svm), True),
        (ri.fit_knn, True),
        (ri.fit_c45, False),
    ):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            ri.save(learner(mixed(), rng=0), tmp_path / "m.json")
        assert ["patients' rows" in str(w.message) for w in caught] == [True] * holds
        assert json.loads((tmp_path / "m.json").read_text())["holds_patient_rows"] is holds
