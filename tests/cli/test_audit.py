import json

import pytest

import refimpl as ri

from ..support import blobs


def test_audit_exits_by_its_findings(run, tmp_path):
    run("resample", "data.csv", "-o", "out.csv")
    assert run("audit", "data.csv", "out.csv", "--expect", "smote")[0].endswith("No findings.\n")
    (tmp_path / "bad.csv").write_text((tmp_path / "out.csv").read_text() + "999,1,arm,0,1\n")
    assert "out of range: 1 resampled rows" in run("audit", "data.csv", "bad.csv", status=1)[0]
    printed = json.loads(
        run("audit", "data.csv", "bad.csv", "--test", "data.csv", "--json", status=1)[0]
    )
    assert printed["findings"][0]["lines"] == [122]
    assert "test row in training" in [finding["kind"] for finding in printed["findings"]]
    assert printed["rows"][0] == {
        "line": 2, "kind": "original", "base_line": 2, "neighbour_line": None, "gap": None,
        "raw_rank": None, "scaled_rank": None,
    }  # fmt: skip


def write(path, header, x, y):
    lines = [",".join([*map(repr, row), str(label)]) for row, label in zip(x.tolist(), y)]
    path.write_text("\n".join([header, *lines]) + "\n")


@pytest.mark.parametrize("header", ["a.b,c.d,e.f,the.end", "0,1,2,3", "V1,V2,V3,V4"])
def test_audit_lines_up_renamed_and_scaled_files(run, tmp_path, header):
    x, y = blobs((150, 40), 4)
    write(tmp_path / "whole.csv", "a b,c d,e f,g h,the end", x, y)
    x, y = ri.to_arrays(ri.smote(ri.dataset(x, y), rng=0).data)
    write(tmp_path / "train.csv", header, 3 * x[::2, :3], y[::2])
    write(tmp_path / "test.csv", header, 3 * x[1::2, :3], y[1::2])
    printed = run("audit", "whole.csv", "train.csv", "--test", "test.csv", status=1)[0]
    assert "= 3 * 'c d'" in printed
    assert "synthetic test row: 55 test rows" in printed
    assert "synthetic test row" in run("audit", "train.csv", "--test", "test.csv", status=1)[0]


def test_audit_says_when_it_cannot_tell(run, tmp_path):
    x, y = blobs((60, 60), 3)
    write(tmp_path / "train.csv", "a,b,c,y", x[:90], y[:90])
    write(tmp_path / "test.csv", "a,b,c,y", x[90:], y[90:])
    printed = run("audit", "train.csv", "--test", "test.csv")[0]
    assert "Cannot tell whether the test set was resampled" in printed
    assert "No findings" not in printed
    answer = json.loads(run("audit", "train.csv", "--test", "test.csv", "--json")[0])
    assert (answer["verdict"], answer["clean"]) == ("cannot tell", False)
    assert "needs --test" in run("audit", "train.csv", status=2)[1]
