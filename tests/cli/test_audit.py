import json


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
