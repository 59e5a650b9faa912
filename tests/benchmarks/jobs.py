"""What a user waits for: whole commands against the scripts in rivals.py, from file to result.

Both sides do one round of ten folds, on two cores, and must reach about the same AUC. Memory is
the sum over the command and its workers.
"""

import json
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas

import refimpl as ri
from refimpl.evaluation.comparison import DEFAULT_CLASSIFIERS
from refimpl.evaluation.costs import affordable
from refimpl.evaluation.selection import CLASSIFIERS

from ..experiments.keel import keel_tables
from ..support import ROOT
from .harness import FOLDER, SHARED, Case, process, written

SAMPLERS = ["--samplers", "random-undersample,random-oversample,smote"]  # those that the peer has
HYPOTHYROID, CAROTID = (ROOT / "datasets" / f"{name}.csv" for name in ("hypothyroid", "carotid95"))
MAMMOGRAPHY, GOLUB = SHARED / "mammography.csv", SHARED / "golub.csv.gz"
DIABETIC = SHARED / "diabetic_data.csv.gz"
DIABETIC_COLUMNS = {
    "positive": "<30",
    "group": "patient_nbr",
    "drop": ["encounter_id"],
    "codes": ["admission_type_id", "discharge_disposition_id", "admission_source_id"],
}


@cache
def command(*arguments):
    timed = process("-m", "refimpl", *arguments, "--repeats", 1, "--json")
    return replace(timed, result=json.loads(timed.result))


def rival(job, **settings):
    timed = process("-m", "tests.benchmarks.rivals", job, json.dumps(settings, default=str))
    printed = json.loads(timed.result)
    return replace(timed, seconds=timed.seconds + printed["spared"], result=printed["aucs"])


def as_good(ours, theirs):
    """Our mean AUC is not lower, beyond what other folds (or fewer of them) explain."""
    print(f"AUC {np.mean(ours):.3f}, the peer's {np.mean(theirs):.3f}")
    return np.mean(ours) > np.mean(theirs) - 0.02


def same_grid(printed, theirs):
    cells = printed.get("results") or printed["methods"]
    ours = [cell.get("auc", cell.get("mean")) for cell in cells if cell["sampler"] != "threshold"]
    return len(ours) == len(theirs) and as_good(ours, theirs)


def compare_case(label, goal, path, classifiers, **peer):
    ours = partial(command, "compare", path, *SAMPLERS, "--classifiers", classifiers)
    theirs = partial(rival, "compare", path=path, classifiers=classifiers.split(","), **peer)
    return Case(f"compare, {label}", goal, ours, [theirs], same_grid)


def suited(names, path, positive=None):
    return affordable(names, ri.read_table(path, positive=positive), "classifiers")[0]


def default_compare_cases(label, goal, path, arguments=(), **peer):
    """Against the peer with the samplers that it has; then, what the other samplers add."""
    shared = partial(command, "compare", path, *arguments, *SAMPLERS)

    def theirs():
        classifiers = suited(DEFAULT_CLASSIFIERS, path, peer.get("positive"))
        return rival("compare", path=path, classifiers=classifiers, **peer)

    def all_fitted(printed, _):
        return not any(cell["error"] for cell in printed["results"])

    yield Case(f"default compare, {label}", goal, shared, [theirs], same_grid)
    whole = partial(command, "compare", path, *arguments)
    yield Case(
        f"with SMOTERAND and MDS, against without, {label}", 1 / 3, whole, [shared], all_fitted
    )


def train_case(label, goal, path, arguments=(), **peer):
    def theirs():
        classifiers = suited(CLASSIFIERS, path, peer.get("positive"))
        return rival("train", path=path, classifiers=classifiers, inner=5, part=2, **peer)

    def agree(printed, auc):
        return as_good(printed["performance"]["auc"], auc)

    ours = partial(command, "train", path, *arguments, "-o", FOLDER / "model.json")
    return Case(f"default train, {label}", goal, ours, [theirs], agree)


@cache
def keel_files():
    """The first 80 tables of the study in docs/many-tables.md, as CSV."""
    paths = [FOLDER / f"keel {i}.csv" for i in range(80)]
    for data, path in zip(keel_tables().values(), paths):
        frame = pandas.DataFrame(ri.to_columns(data))
        for name in np.compress(data.categorical, data.names):  # so that both sides read levels
            frame[name] = "is " + frame[name].astype(str)
        frame.to_csv(path, index=False)
    return paths


def benchmark_case():
    classifiers = ["logistic", "naive-bayes", "knn"]

    def ours():
        grid = [*SAMPLERS, "--classifiers", ",".join(classifiers), "--allow-oversampled"]
        return command("benchmark", *keel_files(), *grid)

    def theirs():
        return rival("benchmark", classifiers=classifiers, paths=keel_files())

    return Case("benchmark, 80 KEEL tables", 10, ours, [theirs], same_grid)


def protocol_case():
    code = """
import numpy as np, refimpl as ri
from refimpl.cli.workers import workers
from refimpl.papers.reliability import rerun
data = ri.read_table("carotid95")
with workers(None) as pool:
    runs = [rerun(table, "carotid95", data, executor=pool, rng=0) for table in (3, 4)]
print([float(np.mean([run.auc(*cell) for cell in run.cells])) for run in runs])
"""
    start = "from refimpl.cli.workers import limit_threads; limit_threads()"
    ours, theirs = partial(process, "-c", start + code), partial(rival, "protocol", path=CAROTID)

    def agree(printed, aucs):
        return as_good(json.loads(printed), aucs)

    return Case("reliability protocol, Tables 3 and 4", 20, ours, [theirs], agree)


def cases():
    six, five = (
        "logistic,naive-bayes,knn,svm,mlp,c45",
        "knn,naive-bayes,logistic,svm,mlp:epochs=100",
    )
    yield compare_case("six classifiers, mammography", 25, MAMMOGRAPHY, six, header=None)
    for size, part in (("2000x8", 10), ("5000x10", 10), ("20000x6", 2)):
        yield compare_case(f"five classifiers, {size}", 10, written(size), five, part=part)
    positive = ("--positive", "<30")
    yield from default_compare_cases("golub", 2, GOLUB)
    yield from default_compare_cases(
        "diabetic_data", 10, DIABETIC, positive, part=2, **DIABETIC_COLUMNS
    )
    yield train_case("hypothyroid", 4, HYPOTHYROID)
    yield train_case("5000x10", 4, written("5000x10"))
    yield train_case("diabetic_data", 2, DIABETIC, positive, **DIABETIC_COLUMNS)
    yield benchmark_case()
    yield protocol_case()
