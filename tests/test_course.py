"""The course's exercises can be done, and their checks can fail."""

import re
import runpy
import shutil
import subprocess
import sys

import pytest

from .support import ROOT

COURSE = ROOT / "docs" / "course"
PAGES = sorted(COURSE.glob("*.md"))
SLIPS = {
    "auc": ("(margin == 0) / 2", "0", "ties included"),
    "smote": ("rng.random((wanted, 1))", "rng.random((wanted, x.shape[1]))", "FAILED"),
    "base_weights": ("np.where(p < 0.5, 0.5, preference)", "preference", "misclassified"),
    "k2_score": ("n.sum() + r", "n.sum() + 2", "FAILED"),
    "gradients": ("(1 - hidden**2)", "(1 - hidden)", "change in w1"),
    "folds": (
        "(rng.permutation(len(patients)) % k)[inverse]",
        "rng.permutation(inverse) % k",
        "share",
    ),
    "best_cut": ("len(side) * 2", "2", "purer"),
}


def check(path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["check.py", str(path)])
    with pytest.raises(SystemExit) as stop:
        runpy.run_path(COURSE / "check.py", run_name="__main__")
    return stop.value.code, capsys.readouterr().out


def test_the_solutions_pass_and_each_page_sets_one_of_them(monkeypatch, capsys):
    status, printed = check(COURSE / "solutions.py", monkeypatch, capsys)
    assert not status and printed.count("all properties hold") == len(PAGES)
    asked = [
        re.search(r"## Write it yourself\s+Write `(\w+)\(", p.read_text("utf-8")) for p in PAGES
    ]
    assert [found[1] for found in asked] == list(SLIPS)


@pytest.mark.parametrize("name", SLIPS)
def test_a_usual_slip_is_caught(name, tmp_path, monkeypatch, capsys):
    right, wrong, message = SLIPS[name]
    text = (COURSE / "solutions.py").read_text("utf-8").replace(right, wrong)
    (tmp_path / "mine.py").write_text(re.sub(rf"\ndef (?!{name}\b)", "\ndef _", text))
    status, printed = check(tmp_path / "mine.py", monkeypatch, capsys)
    assert status and printed.startswith(f"{name}: FAILED") and message in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_breaking_the_source_as_a_page_says_changes_that_pages_example(page, tmp_path):
    text = page.read_text("utf-8")
    link, right, wrong = re.search(
        r"## Break it\s+In \[.*?\]\(../../(.*?)\), change\s+`(.*?)`\s+to\s+`(.*?)`", text
    ).groups()
    for folder in ("refimpl", "datasets"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    source = (tmp_path / link).read_text("utf-8")
    assert source.count(right) == 1
    (tmp_path / link).write_text(source.replace(right, wrong), "utf-8")
    (tmp_path / "page.txt").write_text(text.replace("```", "\n"), "utf-8")
    command = [sys.executable, "-m", "doctest", "-f", "page.txt"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "Expected:" in printed  # a result changed; a crash would say "Exception raised"
