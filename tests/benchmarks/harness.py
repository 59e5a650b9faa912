"""A case, how it is timed, and the inputs that cases share."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import refimpl as ri

from ..support import ROOT

SHARED = ROOT.parent / "shared" / "data"
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)


@dataclass
class Case:
    """Ours and each form of the peer go from plain arrays or files to the result."""

    name: str
    goal: float
    ours: Callable
    peers: list[Callable]  # the fastest counts; one that times itself returns Timed
    agree: Callable
    memory: bool = True  # trace our allocations, in a run of its own
    family: str = ""  # cases whose geometric mean is printed


@dataclass
class Timed:
    seconds: float
    result: object
    own: bool = True  # measured by the work itself
    megabytes: float | None = None


def best_times(sides):
    """Each side's least time. They take three turns, as a shared machine's speed drifts.

    A side that times itself, or takes over 3 s, has one turn.
    """
    best = [turn(work) for work in sides]
    for _ in range(2):
        for i, work in enumerate(sides):
            if best[i].seconds < 3 and not best[i].own:
                best[i] = min(best[i], turn(work), key=lambda timed: timed.seconds)
    return best


def turn(work, budget=0.15):
    """The least of as many runs as fit the budget."""
    time.sleep(0.12)  # the other side's threads spin for a while
    times = []
    while sum(times) < budget and len(times) < 200:
        result = None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if isinstance(result, Timed):
            return result
    return Timed(min(times), result, own=False)


def python(*arguments):
    return process(*arguments).result


def process(*arguments):
    """A new Python's time, its output, and the peak resident memory of it and its workers."""
    import psutil

    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start, peak = time.perf_counter(), 0
        command = [sys.executable, *map(str, arguments)]
        child = psutil.Popen(command, cwd=ROOT, stdout=out, stderr=errors)
        while child.poll() is None:
            with suppress(psutil.Error):
                family = [child, *child.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                child.wait(0.1)
        seconds = time.perf_counter() - start
        out.seek(0), errors.seek(0)
        if child.returncode:
            raise subprocess.SubprocessError(errors.read())
        return Timed(seconds, out.read(), megabytes=peak / 1e6)


@cache
def table(name):
    """`(x, y)` of "mammography", a bundled name, or a synthetic "ROWSxCOLUMNS" with 10% positives.

    A synthetic name may end in " repeats", for rounded values with many duplicate rows.
    """
    if not name[0].isdigit():
        data = ri.read_table(SHARED / "mammography.csv" if name == "mammography" else name)
        return np.ascontiguousarray(data.encoded), (data.class_index == data.counts.argmin()) * 1
    rows, width = map(int, name.split()[0].split("x"))
    rng = np.random.default_rng(rows + width)
    x = rng.normal(size=(rows, width))
    risk = x[:, 0] + 0.7 * x[:, 1] * x[:, 2] + rng.normal(size=rows)
    return (x.round() if name.endswith("repeats") else x), (risk > np.quantile(risk, 0.9)) * 1


@cache
def written(name):
    """That table as a CSV file, with six decimals."""
    (x, y), path = table(name), FOLDER / f"{name}.csv"
    header = ",".join([*(f"c{j}" for j in range(x.shape[1])), "y"])
    formats = ["%.6f"] * x.shape[1] + ["%d"]
    np.savetxt(path, np.column_stack([x, y]), formats, ",", header=header, comments="")
    return path


def close(tolerance):
    return lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=tolerance)
