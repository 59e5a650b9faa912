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
