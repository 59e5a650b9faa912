import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import refimpl as ri
from refimpl.evaluation.methods import SAMPLERS

from ..support import ROOT, blobs

QUICK = ("--samplers", "smote", "--classifiers", "logistic", "--folds", 3)
COMMAND = [sys.executable, "-m", "refimpl"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare absent.csv", "no such file"),
        ("compare data.csv --target outcome", "no column 'outcome'"),
        ("compare data.csv --drop class", "cannot be a feature or be dropped"),
        ("compare data.csv --ratios half", "--ratios must be"),
        ("compare data.csv --seed -1", "--seed must be"),
        ("compare data.csv --report no/folder.html", "cannot be written"),
        ("resample data.csv -o ./data.csv", "also an input"),
        ("resample data.csv -o a.csv --provenance a.csv", "another output"),
        ("resample data.csv -o a.xlsx", "delimited text"),
        ("resample data.csv --sampler class-weights", "changes weights, not rows"),
        ("resample data.csv --sampler none", "must name one method"),
        ("resample data.csv --sampler tomek-links --ratio 0.5", "does not apply"),
        ("train data.csv -o m.json --threshold sensitivity=high", "sensitivity must be"),
        ("train data.csv -o m.json --classifier logistic,oak", "not 'oak'"),
        ("show data.csv", "not a saved model"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(run, tmp_path, arguments, message):
    _, err = run(*arguments.split(), status=2)
    assert message in err and len(err.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_list(run):
    out = run("list")[0]
    assert all(f"\n  {name} " in out for name in [*SAMPLERS, "threshold", "c45", "carotid95"])


def test_standard_input_and_jobs_give_the_same_numbers(run, tmp_path):
    arguments = ["--samplers", "smote", "--classifiers", "svm,mlp", "--folds", "3", "--json"]
    piped = subprocess.run(
        [*COMMAND, "compare", "-", "--jobs", "2", *arguments],
        input=(tmp_path / "data.csv").read_bytes(), capture_output=True, check=True, cwd=ROOT,
    )  # fmt: skip
    assert piped.stdout.decode() == run("compare", "data.csv", *arguments)[0]


@pytest.mark.parametrize("command", [["resample"], ["compare", *map(str, QUICK)]])
def test_output_is_utf_8_whatever_the_locale(tmp_path, command):
    x, y = blobs()
    ri.write_table(ri.dataset(x, np.where(y, "боль", "sain")), tmp_path / "data.csv")
    printed = subprocess.check_output(
        [*COMMAND, *command, tmp_path / "data.csv"],
        cwd=ROOT,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert "боль".encode() in printed


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_stops_without_a_traceback_or_a_file(tmp_path, jobs):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    arguments = [
        "compare",
        "hypothyroid",
        "--repeats",
        "50",
        "--jobs",
        jobs,
        "--csv",
        tmp_path / "r.csv",
    ]
    with subprocess.Popen(
        [*COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=theirs, cwd=ROOT,
        start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # fmt: skip
        seen = b""
        while b"fitting: 3 of" not in seen:  # progress is shown on a terminal
            seen += os.read(ours, 4096)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 130
    os.write(theirs, b"<end>")
    while b"<end>" not in seen:
        seen += os.read(ours, 4096)
    assert b"interrupted" in seen and b"Traceback" not in seen
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_files_are_written_although_the_reader_has_gone(tmp_path, stream):
    ours, theirs = os.pipe()
    os.close(ours)
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: theirs}
    for name, arguments in {
        "r.csv": ["compare", "hepatitis", *map(str, QUICK), "--csv"],
        "m.json": ["train", "hepatitis", "--classifier", "knn", "-o"],
    }.items():
        subprocess.run([*COMMAND, *arguments, tmp_path / name], cwd=ROOT, check=True, **streams)
        assert (tmp_path / name).stat().st_size
    os.close(theirs)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["list"], ["resample", "haberman"]])
def test_a_full_disk_gives_one_message(arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, *arguments], cwd=ROOT, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr.count(b"\n") == 1 and b"No space left" in done.stderr
