"""What a user waits for: a whole comparison, and the reliability protocol.

The peer is spared what it can be: it resamples each fold once, ranks by the SVM's raw margin,
computes two metrics, and runs its folds in two processes. Both sides must reach the same AUC.
"""

import json
import sys
from functools import partial

import numpy as np
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from joblib import Parallel, delayed
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import NearestNeighbors

import refimpl as ri
from refimpl.cli.workers import workers
from refimpl.papers import reliability

from .classifiers import scores, theirs
from .harness import SHARED, Case, close, python, table

PEERS = {
    "random-undersample": RandomUnderSampler,
    "random-oversample": RandomOverSampler,
    "smote": SMOTE,
}
GRIDS = {"quick": "logistic,naive-bayes,knn", "six": "logistic,naive-bayes,knn,svm,mlp,c45"}


def over_folds(work, x, y):
    folds = StratifiedKFold(10, shuffle=True, random_state=0).split(x, y)
    return np.mean(Parallel(2)(delayed(work)(x[a], y[a], x[b], y[b]) for a, b in folds), axis=0)


def measured(name, train, x, y):
    model = theirs(name, *train)
    return roc_auc_score(y, scores(model, x)), accuracy_score(y, model.predict(x))


def their_grid(classifiers):
    def fold(x, y, *test):
        tables = [(x, y), *(make().fit_resample(x, y) for make in PEERS.values())]
        return [
            measured(name, train, *test)[0] for name in classifiers.split(",") for train in tables
        ]

    return over_folds(fold, *table("mammography")).tolist()


def aucs(printed):
    return [cell["auc"] for cell in printed["results"] if cell["sampler"] != "threshold"]


def our_grid(classifiers, jobs):
    with workers(jobs) as executor:
        data = ri.dataset(*table("mammography"))
        return aucs(
            ri.to_dict(ri.compare(data, list(PEERS), classifiers, executor=executor, rng=0))
        )


def our_command(classifiers, jobs):
    arguments = [
        "--samplers",
        ",".join(PEERS),
        "--classifiers",
        classifiers,
        "--jobs",
        jobs,
        "--json",
    ]
    return aucs(
        json.loads(python("-m", "refimpl", "compare", SHARED / "mammography.csv", *arguments))
    )


def their_script(classifiers):
    return json.loads(python("-W", "ignore", "-m", __spec__.name, classifiers))


def their_protocol(name, runs):
    def fold(x, y, *test):
        rows, rng = np.flatnonzero(y), np.random.default_rng(0)
        p = np.array(
            [scores(theirs(name, np.delete(x, i, 0), np.delete(y, i)), x[[i]])[0] for i in rows]
        )
        p = 1 / (1 + np.exp(-2 * p)) if name == "svm" else p
        sure = 1 - 2 * p * (1 - p)

        def smoterand(preference, ratio):
            weight = np.where(p < 0.5, 0.5, preference) ** 4
            count = round(ratio * (y == 0).sum()) - len(rows)
            near = NearestNeighbors(n_neighbors=5).fit(x[rows]).kneighbors(return_distance=False)
            base = rng.choice(len(rows), count, p=weight / weight.sum())
            a, b = x[rows[base]], x[rows[near[base, rng.integers(5, size=count)]]]
            return np.vstack([x, a + rng.random((count, 1)) * (b - a)]), np.append(y, [1] * count)

        tables = [(x, y)] * runs
        for ratio in (0.5, 0.33, 0.25) * runs:
            tables += [make(sampling_strategy=ratio).fit_resample(x, y) for make in PEERS.values()]
            tables += [smoterand(preference, ratio) for preference in (1.5 - sure, sure)]
        return np.mean([measured(name, train, *test)[0] for train in tables])

    return over_folds(fold, *table("carotid95"))


def our_protocol():
    data = ri.dataset(*table("carotid95"))
    with workers(2) as executor:
        runs = [reliability.rerun(t, "carotid95", data, executor=executor, rng=0) for t in (3, 4)]
    return [np.mean([run.auc(*cell) for cell in run.cells]) for run in runs]


def cases():
    def as_good(ours, peer):
        return (np.subtract(ours, peer) > -0.04).all()

    their_grid(GRIDS["quick"])  # the peer's workers start once, and are not charged for it
    for grid, names in GRIDS.items():
        label = f"mammography, 4 samplers x {len(names.split(','))} classifiers"
        jobs = 1 + (grid == "six")
        for form, ours, peer in (
            ("compare", our_grid, their_grid),
            ("refimpl compare", our_command, their_script),
        ):
            yield Case(
                f"{form}, {label}",
                10,
                partial(ours, names, jobs),
                [partial(peer, names)],
                as_good,
                memory=False,
            )
    peers = [lambda: [their_protocol("mlp", 10), their_protocol("svm", 1)]]
    yield Case(
        "reliability protocol, Tables 3 and 4, carotid95",
        20,
        our_protocol,
        peers,
        close(0.01),
        memory=False,
    )


if __name__ == "__main__":
    print(json.dumps(their_grid(sys.argv[1])))
