"""How every method and command grows with ten times the rows, the columns or the levels.

Each runs in a process of its own, under limits on time and memory. The tables are synthetic.
"""

import io
import multiprocessing
import resource
import signal
import sys
import tempfile
import time
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np

import refimpl as ri
from refimpl.cli.main import main
from refimpl.evaluation.methods import LEARNERS, SAMPLERS

SECONDS, BYTES = 20, 2 * 2**30
SLOW, STEEP = 1.0, 25  # a case is listed if it takes this many seconds, and this many times more
SHAPES = {
    "tall": {"rows": 3000, "columns": 7},
    "wide": {"rows": 70, "columns": 300},
    "many levels": {"rows": 1000, "columns": 6, "levels": 60},
    "categories": {"rows": 1000, "columns": 6, "levels": 4, "step": 1},
    "mostly missing": {"rows": 1000, "columns": 9, "missing": 0.7},
    "heavily duplicated": {"rows": 1000, "columns": 5, "distinct": 0.05},
    "many classes": {"rows": 1000, "columns": 7, "classes": 6},
    "many small groups": {"rows": 1000, "columns": 7, "visits": 3},
}
COMMANDS = (
    "compare t.csv --folds 2 --repeats 1 --jobs 1 --allow-oversampled",
    "benchmark t.csv u.csv --folds 2 --repeats 1 --jobs 1 --allow-oversampled",
    "train t.csv --folds 2 --jobs 1 --allow-oversampled -o new.json",
    "resample t.csv -o new.csv",
    "audit t.csv balanced.csv",
    "predict model.json t.csv -o scored.csv",
    "validate model.json t.csv",
    "show model.json",
    "export model.json -o model.c",
)


def table(rows, columns, levels=0, step=2, missing=0, distinct=1, classes=2, visits=1):
    rng = np.random.default_rng(rows + columns)
    patient = np.arange(rows) // visits
    x = rng.normal(size=(rows, columns))[patient] + rng.normal(0, 0.3, (rows, columns))
    risk = x[:, 0] + x[:, 1] * x[:, 2] + rng.normal(size=rows)
    y = np.quantile(risk, np.linspace(0.8 if classes == 2 else 0.3, 1, classes)[:-1])
    y, coded = y.searchsorted(risk), list(range(0, columns, step)) if levels else []
    x[:, coded] = np.floor((np.tanh(x[:, coded]) + 1) / 2 * levels)
    x[:, 1:][rng.random((rows, columns - 1)) < missing] = np.nan
    kept = rng.integers(rows * distinct, size=rows) if distinct < 1 else slice(None)
    names = [f"c{j}_code" if j in coded else f"c{j}" for j in range(columns)]
    groups = patient if visits > 1 else None
    return ri.dataset(x[kept].round(4), y[kept], names=names, categorical=coded, groups=groups)


def write_files(data):
    ri.write_table(data, "t.csv")
    ri.write_table(data, "u.csv")
    command("resample t.csv -o balanced.csv")
    ri.save(ri.fit_logistic(ri.read_table("t.csv")), "model.json")


def command(line, _data=None):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        if main(line.split()) > 1:
            raise ri.InputError(errors.getvalue().splitlines()[-1])


def use_sampler(sampler, data):
    assert ri.verify(sampler(data, rng=0), data)


def use_learner(learner, data):
    model = learner(data, rng=0)
    ri.predict_proba(model, data), ri.verify(model, data), ri.to_c(model)


WORK = (
    {name: partial(use_sampler, sampler) for name, sampler in SAMPLERS.items()}
    | {name: partial(use_learner, learner) for name, learner in LEARNERS.items()}
    | {f"refimpl {line.split()[0]}": partial(command, line) for line in COMMANDS}
)


def limited(name, data):
    """The CPU seconds of one piece of work, and what stopped it, if anything."""
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    signal.signal(signal.SIGPROF, lambda *_: sys.exit("out of time"))
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    warnings.simplefilter("ignore")
    start, stopped = time.process_time(), ""
    try:
        WORK[name](data)
    except (Exception, SystemExit) as error:
        stopped = f"{type(error).__name__}: {error}"
    return time.process_time() - start, stopped


def timed(shape):
    data = table(**shape)
    with tempfile.TemporaryDirectory() as folder, chdir(Path(folder)):
        write_files(data)
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            return dict(zip(WORK, pool.map(partial(limited, data=data), WORK, chunksize=1)))


def growth(_pool):
    yield ["Table", "Ten times the", "Work", "Before, s", "After, s", "Stopped by"]
    for label, shape in SHAPES.items():
        before = timed(shape)
        for size in filter(shape.get, ("rows", "columns", "levels", "classes")):
            for name, (seconds, stopped) in timed(shape | {size: 10 * shape[size]}).items():
                if before[name][1].startswith("InputError"):  # not a method for such a table
                    continue
                if stopped or seconds > max(SLOW, STEEP * before[name][0]):
                    row = [label, size, name, f"{before[name][0]:.2f}", f"{seconds:.1f}", stopped]
                    print(*row, sep="  ", file=sys.stderr)
                    yield row
