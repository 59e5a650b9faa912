import runpy

import numpy as np
import pytest
from pytest import approx

import refimpl as ri
from refimpl.papers import model_driven, reliability

from ..support import ROOT, WEKA_EXAMPLES, shared


@pytest.mark.parametrize("role", ["pima", "mammography"])
def test_the_matching_protocol_gives_tables_4_and_5(role):
    path = WEKA_EXAMPLES / "diabetes.arff" if role == "pima" else shared("mammography.csv")
    if not path.exists():
        pytest.skip("Pima is not ours to ship; Debian's weka has it")
    for line in model_driven.rerun(role, ri.read_table(path), classifiers=("bayes-net",), rng=0):
        assert line.matching.scores.g_mean == approx(line.published[2], abs=0.025)
        if role == "mammography" and line.leak_free.is_balanced:
            assert line.leak_free.scores.g_mean >= 0.86


def test_mds_lifts_the_svm_and_the_tree_on_mammography():
    result = ri.compare(ri.read_table(shared("mammography.csv")), "mds", "svm,c45", rng=0)
    assert min(result.result("mds", name).scores.g_mean for name in ("svm", "c45")) >= 0.86


def test_the_reliability_protocol_shares_its_folds_and_states_its_claims():
    data = ri.read_table("corner")
    run = reliability.rerun(2, "corner", data, runs=2, rng=3)
    assert run.auc("none", 0.5) == approx(ri.cross_validate(ri.fit_svm, data, rng=3).auc)
    assert np.ptp(run.cells["smote", 0.5][:, 0]) > 0
    others = max(run.auc(method, 0.5) for method in ("none", "smote", "smoterand-asc"))
    assert reliability.claims(run) == [
        ("smoterand-desc gives the best AUC", run.auc("smoterand-desc", 0.5) - others)
    ]


def test_the_synthetic_tables_are_what_their_script_makes():
    for name, recipe in runpy.run_path(ROOT / "datasets" / "make_synthetic.py")["RECIPES"].items():
        header, rows = recipe(np.random.default_rng(0))
        lines = [",".join(map(str, row)) for row in (header, *rows)]
        assert (ROOT / "datasets" / f"{name}.csv").read_text().splitlines() == lines
