import numpy as np

from ..support import blobs


def test_reproduce(run, tmp_path):
    out = run("reproduce", "reliability", "--tables", 2, "--repeats", 2, "--folds", 3)[0]
    assert "synthetic stand-in" in out and "0.767" in out and 'Claim "smoterand-desc' in out
    x = blobs((600, 0))[0]
    np.savetxt(tmp_path / "own.csv", np.column_stack([x, x.sum(axis=1)]), delimiter=",")
    out = run("reproduce", "reliability", "--data", "own.csv", "--tables", 4, "--folds", 2)[0]
    assert out.count("own.csv, cut at percentile 9") == 2
    out = run("reproduce", "model-driven", "--repeats", 1, "--folds", 2)[0]
    assert "--pima FILE" in out and "consent" in out and "Table 6: bone-marrow" in out


def test_your_own_table_is_refused_where_it_has_no_role(run, tmp_path):
    x = blobs((600, 0))[0]
    np.savetxt(tmp_path / "own.csv", x, delimiter=",")
    error = run("reproduce", "reliability", "--data", "own.csv", "--tables", 1, status=2)[1]
    assert "--tables 3 or 4" in error
