from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, strategies as st

from refimpl.audit.scores import check_scores
from refimpl.papers.published import MODEL_DRIVEN

from ..strategies import seeds
from ..support import refuses

PEER = {"accuracy": "acc", "sensitivity": "sens", "specificity": "spec", "precision": "ppv"}
PEER |= {"f1": "f1", "g_mean": "gm"}


def exact(tp, fn, fp, tn):
    return {
        "accuracy": Fraction(tp + tn, tp + fn + fp + tn),
        "sensitivity": Fraction(tp, tp + fn),
        "specificity": Fraction(tn, tn + fp),
        "precision": Fraction(tp, tp + fp or 1),
        "f1": Fraction(2 * tp, 2 * tp + fp + fn),
        "g_mean": (tp * tn / (tp + fn) / (tn + fp)) ** 0.5,
    }


def reported(rng, p, n, decimals, fewest=0):
    """Some rounded scores of a random matrix, of which one may be slightly wrong."""
    tp, tn = int(rng.integers(fewest, p + 1)), int(rng.integers(fewest, n + 1))
    true = exact(tp, p - tp, n - tn, tn)
    names = rng.permutation(list(PEER))[: rng.integers(1, 7)].tolist()
    scores = {name: round(float(true[name]), decimals) for name in names}
    scores[names[0]] = abs(round(scores[names[0]] - rng.choice([0, 2]) / 10**decimals, decimals))
    return scores


@given(st.integers(1, 20), st.integers(1, 40), st.integers(1, 3), seeds)
def test_it_finds_the_matrices_that_trying_each_does(p, n, decimals, seed):
    scores = reported(np.random.default_rng(seed), p, n, decimals)
    every = [[tp, p - tp, n - tn, tn] for tp in range(p + 1) for tn in range(n + 1)]
    half = 0.5 / 10**decimals + 1e-12
    fitting = [m for m in every if all(abs(exact(*m)[k] - v) <= half for k, v in scores.items())]
    result = check_scores(positives=p, negatives=n, decimals=decimals, **scores)
    assert result.matrices.tolist() == fitting
    assert bool(result) == bool(fitting) == (not result.failed)


def test_it_agrees_with_mlscorecheck():
    peer = pytest.importorskip("mlscorecheck.check.binary").check_1_testset_no_kfold
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(60):
        p, n = int(rng.integers(10, 80)), int(rng.integers(50, 400))
        scores = reported(rng, p, n, 3, fewest=3)
        ours = check_scores(positives=p, negatives=n, decimals=3, **scores)
        named = {PEER[name]: value for name, value in scores.items()}
        theirs = peer({"p": p, "n": n}, named, eps=0.0005, numerical_tolerance=1e-10)
        # Given no other score, it also counts matrices with tp = 0, where its formulas divide by 0.
        spurious = (0, 1, n + 1) if set(scores) <= {"precision", "g_mean"} else (0,)
        assert theirs["n_valid_tptn_pairs"] - ours.count in spurious
        verdicts.append(bool(ours))
    assert 10 < sum(verdicts) < 50


def test_it_names_the_scores_that_conflict():
    sizes = {"positives": 50, "negatives": 950, "decimals": 2}
    result = check_scores(**sizes, sensitivity=0.9, specificity=0.9, precision=0.9)
    assert result.failed == ("specificity 0.9 with precision 0.9",)
    assert str(result).startswith("FAILED: no confusion matrix gives specificity")
    assert check_scores(**sizes, sensitivity=0.91, f1=0.5).failed == ("sensitivity 0.91",)


def test_truncated_scores_and_decimals_of_their_own():
    sizes = {"positives": 3, "negatives": 7}
    assert not check_scores(**sizes, decimals=2, sensitivity=0.66)
    assert check_scores(**sizes, decimals=2, sensitivity=0.66, truncated=True)
    result = check_scores(**sizes, decimals={"f1": 1, "sensitivity": 3}, sensitivity=0.667, f1=0.6)
    assert result.matrices.tolist() == [[2, 1, 2, 5]]


def test_huge_answers_are_counted_and_bad_questions_refused():
    result = check_scores(positives=100, negatives=10**10, decimals=2, sensitivity=0.5)
    assert (result.count, len(result.matrices)) == (10**10 + 1, 10**6)
    for problem, scores in {
        "at least one": {},
        "a score": {"auc": 1},
        "f1 must": {"f1": 88},
    }.items():
        with refuses(problem):
            check_scores(positives=5, negatives=5, decimals=2, **scores)


def test_the_model_driven_papers_tables():
    sizes = {
        "asia": (42, 530),
        "pima": (268, 500),
        "mammography": (260, 10923),
        "asthma": (213, 678),
    }

    def fitting(name, truncated=False):
        how = dict(zip(("positives", "negatives"), sizes[name]), decimals=3, truncated=truncated)
        return [
            bool(check_scores(**how, sensitivity=tp, specificity=tn, g_mean=g))
            for tp, tn, g in MODEL_DRIVEN[name]
        ]

    assert fitting("mammography") == [True] * 4
    assert fitting("asia") == [True, False, True, False]
    assert fitting("pima") == fitting("asthma") == [False] * 4
    assert sum(sum(fitting(name, truncated=True)) for name in sizes) == 10
