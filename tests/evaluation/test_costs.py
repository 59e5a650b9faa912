import itertools

import numpy as np

import refimpl as ri
from refimpl import progress
from refimpl.evaluation.costs import affordable, long_runs

from ..support import blobs

NAMES = ["logistic", "svm", "knn:k=15"]


def test_a_small_table_affords_everything_and_a_large_one_says_what_it_left_out():
    small, large = ri.dataset(*blobs()), ri.dataset(*blobs((90_000, 10_000), 45))
    assert affordable(NAMES, small, "classifiers") == (NAMES, ())
    kept, (note,) = affordable(NAMES, large, "classifiers")
    assert "logistic" in kept and "svm" not in kept
    assert "svm (about" in note and "name it among the classifiers" in note
    assert long_runs(NAMES, small, 100) == ()
    assert long_runs(["logistic", "svm"], large, 10)[0].startswith("svm may take about")


def test_progress_true_counts_on_standard_error(capsys):
    data = ri.dataset(*blobs())
    scores = ri.cross_validate(ri.fit_logistic, data, folds=3, progress=True, rng=0)
    assert "fitting: 2 of 3" in capsys.readouterr().err
    quiet = ri.cross_validate(ri.fit_logistic, data, folds=3, progress=False, rng=0)
    assert capsys.readouterr().err == ""
    assert np.array_equal(scores.probabilities, quiet.probabilities)


def test_a_log_gets_a_few_lines_with_the_time_left(capsys, monkeypatch):
    monkeypatch.setattr(progress.time, "monotonic", itertools.count(0, 6).__next__)
    counter = progress.Counter(rewrite=False)
    for done in range(1, 102):
        counter(done, 101)
    lines = capsys.readouterr().err.splitlines()
    assert lines[0] == "fitting: 11 of 101, about 9 minutes left" and len(lines) < 30
