import json
import warnings

import pytest
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.io import saved

from ..oracles import saved as oracle
from ..support import ROOT, mixed, refuses

FIXTURES = ROOT / "tests" / "fixtures"


def written(folder, content, name="file"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    "kind", [f.stem for f in (FIXTURES / "v1").glob("*.json") if f.stem != "vectors"]
)
def test_a_version_1_file_of_each_kind_still_gives_its_test_vectors(kind):
    vectors = json.loads((FIXTURES / "v1" / "vectors.json").read_text())
    model = ri.load(FIXTURES / "v1" / f"{kind}.json")
    assert type(model).__name__.lower() == kind
    assert_allclose(
        ri.predict_proba(model, vectors["rows"]), vectors[kind]["probabilities"], atol=1e-10
    )
    assert ri.predict(model, vectors["rows"]).tolist() == vectors[kind]["predicted"]
    record = json.loads((FIXTURES / "v1" / f"{kind}.json").read_text())["model"]
    by_the_docs = [oracle.probabilities(record, row) for row in vectors["rows"]]
    assert_allclose(by_the_docs, vectors[kind]["probabilities"], atol=1e-10)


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
        (forged(counts=3), "damaged"),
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
