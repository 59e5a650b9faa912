"""Other calls on which the peer takes 50 ms or more: reading, metrics, networks, commands."""

import time
from functools import partial

import numpy as np
import pandas
import pyagrum
from imblearn.metrics import geometric_mean_score
from sklearn import metrics

import refimpl as ri

from ..peers import dag_parents, pyagrum_learner, write_codes
from .harness import FOLDER, SHARED, Case, Timed, close, python, written

OF_SCORES = {
    ri.auc: metrics.roc_auc_score,
    ri.average_precision: metrics.average_precision_score,
    ri.roc_curve: partial(metrics.roc_curve, drop_intermediate=False),
}
OF_LABELS = {
    ri.g_mean: geometric_mean_score,
    ri.mcc: metrics.matthews_corrcoef,
    ri.sensitivity: metrics.recall_score,
    ri.specificity: partial(metrics.recall_score, pos_label=0),
    ri.precision: metrics.precision_score,
    ri.f1: metrics.f1_score,
}
LOAD = """
import sys, pandas
frame = pandas.read_csv(sys.argv[1])
x, y = frame.iloc[:, :-1], frame.iloc[:, -1]
"""
RESAMPLE = """
from imblearn.over_sampling import SMOTE
print(pandas.concat(SMOTE().fit_resample(x, y), axis=1).to_csv(index=False), end="")
"""
TRAIN = """
import pickle
from sklearn import linear_model, pipeline, preprocessing
model = pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression())
pickle.dump(model.fit(x, y), open(sys.argv[2], "wb"))
"""
PREDICT = """
import pickle
p = pickle.load(open(sys.argv[2], "rb")).predict_proba(x)[:, 1]
frame = frame.assign(predicted=p > 0.1, probability=p.round(6), sure=(1 - 2*p*(1-p)).round(6))
print(frame.to_csv(index=False), end="")
"""


def reading():
    def same_values(data, frame):
        return np.allclose(data.encoded, frame.iloc[:, :-1], rtol=1e-12, atol=0)

    path = written("520000x20")
    name = f"read_table, {path.stat().st_size / 1e6:.0f} MB"
    peer = partial(pandas.read_csv, path)
    yield Case(name, 0.2, partial(ri.read_table, path), [peer], same_values)


def commands():
    def same_lines(a, b):
        return a.count("\n") == b.count("\n")

    path, ours, theirs = written("110000x10"), FOLDER / "model.json", FOLDER / "model.pickle"
    ri.save(ri.fit_logistic(ri.read_table(path)), ours)
    python("-c", LOAD + TRAIN, path, theirs)
    for arguments, script in ((["resample", path], RESAMPLE), (["predict", ours, path], PREDICT)):
        command = partial(python, "-m", "refimpl", *arguments)
        peer = partial(python, "-c", LOAD + script, path, theirs)
        yield Case(f"refimpl {arguments[0]}, 110000x10", 2, command, [peer], same_lines, False)


def scoring():
    rng = np.random.default_rng(0)
    y = (rng.random(1_000_000) < 0.05) * 1
    p = 1 / (1 + np.exp(2 - y - rng.normal(size=len(y))))
    for ours, peer in (OF_SCORES | OF_LABELS).items():
        other = p if ours in OF_SCORES else (p > 0.3) * 1
        sides = partial(ours, y, other), [partial(peer, y, other)]
        yield Case(f"{ours.__name__}, 1000000", 2, *sides, close(1e-9), family="metrics")


def their_k2(path):
    """pyAgrum's time leaves out reading the file."""
    runs = []
    for learner in [pyagrum_learner(path, 4, threads) for threads in (1, 2)]:
        start = time.perf_counter()
        dag = learner.learnDAG()
        runs.append(time.perf_counter() - start)
    return Timed(min(runs), dag_parents(dag))


def same_arcs(ours, theirs):
    return sum(set(a) != set(b) for a, b in zip(ours.parents, theirs)) <= 1


def their_sample(net, name, rows):
    generator = pyagrum.BNDatabaseGenerator(net)
    start = time.perf_counter()
    generator.drawSamples(rows)
    seconds = time.perf_counter() - start
    column = generator.varOrderNames().index(name)
    return Timed(seconds, sum(generator.samplesAt(i, column) for i in range(5000)) / 5000)


def networks():
    path = SHARED / "networks" / "alarm.bif"
    net = ri.read_bif(path)
    codes = ri.forward_sample(net, 100_000, rng=1)
    peer = partial(their_k2, write_codes(codes, FOLDER / "alarm.csv"))
    yield Case("k2, alarm, 100000 rows", 2, partial(ri.k2, codes, max_parents=4), [peer], same_arcs)

    def ours():
        return ri.forward_sample(net, 200_000, rng=0)[:, -1].mean()

    peer = partial(their_sample, pyagrum.loadBN(str(path)), net.names[-1], 200_000)
    yield Case("forward_sample, alarm, 200000 rows", 2, ours, [peer], close(0.06))


def cases():
    for kind in (reading, commands, scoring, networks):
        yield from kind()
