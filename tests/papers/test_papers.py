import numpy as np
import pytest
from pytest import approx

import refimpl as ri
from refimpl.papers import model_driven, reliability
from refimpl.papers.published import RELIABILITY

from ..support import ROOT, WEKA_EXAMPLES, shared
from .stand_ins import RECIPES, stand_in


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
    ((claim, margins),) = reliability.claims(run)
    assert claim == "smoterand-desc gives the best AUC"
    assert margins.mean() == approx(run.auc("smoterand-desc", 0.5) - others)


def test_the_best_of_many_cells_is_not_taken_for_a_gain():
    aucs = {"none": 0.7, "smote": 0.72, "smoterand-asc": 0.66, "smoterand-desc": 0.69}
    cells = {(method, 0.5): np.array([[auc, 0.9]]) for method, auc in aucs.items()}
    found = reliability.claims(reliability.Rerun(1, "border", cells, 1.0))
    assert [margins[0] for _, margins in found] == approx([-0.01, -0.06])


@pytest.mark.parametrize(
    ("table", "name", "draws"),
    [(1, "border", 30), (2, "corner", 30), (4, "carotid95", 10), (4, "carotid99", 30)],
)
def test_the_stand_ins_are_as_hard_as_the_papers_data(table, name, draws):
    aucs = [ri.cross_validate(ri.fit_svm, stand_in(name, s), rng=s).auc for s in range(draws)]
    assert np.mean(aucs) == approx(RELIABILITY[table, name][0.5][0][0], abs=0.03)


def test_the_synthetic_tables_are_what_their_script_makes():
    for name, recipe in RECIPES.items():
        header, rows = recipe(np.random.default_rng(0))
        lines = [",".join(map(str, row)) for row in (header, *rows)]
        assert (ROOT / "datasets" / f"{name}.csv").read_text().splitlines() == lines
