"""A case, how it is timed, and the inputs that cases share."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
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
    memory: bool = True


@dataclass
class Timed:
    seconds: float
    result: object
    own: bool = True  # measured by the work itself


def best_times(sides):
    """Each side's least time. They take three turns, as a shared machine's speed drifts.

    A side that times itself, or takes over 10 s, has one turn.
    """
    best = [turn(work) for work in sides]
    for _ in range(2):
        for i, work in enumerate(sides):
            if best[i].seconds < 10 and not best[i].own:
                best[i] = min(best[i], turn(work), key=lambda timed: timed.seconds)
    return best


def turn(work, budget=0.15):
    """The least of as many runs as fit the budget: at least two, unless one takes over 1 s."""
    time.sleep(0.12)  # the other side's threads spin for a while
    times = []
    while sum(times) < (1 if len(times) < 2 else budget) and len(times) < 200:
        result = None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if isinstance(result, Timed):
            return result
    return Timed(min(times), result, own=False)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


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


def close(tolerance):
    return lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=tolerance)
