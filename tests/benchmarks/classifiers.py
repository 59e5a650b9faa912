"""Against scikit-learn behind the same scaling, and against Weka's J48 in a warm JVM."""

import subprocess
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

import refimpl as ri
from refimpl.evaluation.methods import LEARNERS

from ..peers import HAS_WEKA, WEKA, write_arff
from .harness import FOLDER, Case, Timed, table
from .rivals import estimator, scores


def ours(name, x, y, categorical=(), **settings):
    settings |= {"patience": 50} if name == "mlp" else {}
    return LEARNERS[name](ri.dataset(x, y, categorical=list(categorical)), rng=0, **settings)


def theirs(name, x, y, **settings):
    peer = make_pipeline(StandardScaler(), estimator(name, len(y)).set_params(**settings))
    return peer.fit(x.astype("f4") if name == "mlp" else x, y)


def either_way(peers):
    """Each form, and the same on one thread: on two cores, BLAS's threads can slow a fit."""

    def on_one_thread(peer):
        with threadpool_limits(1):
            return peer()

    return [*peers, *(partial(on_one_thread, peer) for peer in peers)]


def ranks_as_well(x, y):
    x, y = x[:5000], y[:5000]
    return lambda a, b: ri.auc(y, ri.predict_proba(a, x)[:, 1]) > ri.auc(y, scores(b, x)) - 0.03


def fit_case(name, size, goal, **settings):
    x, y = table(size)
    solvers = [{"solver": "newton-cholesky"}] if name == "logistic" and len(y) > 1000 else []
    peers = either_way([partial(theirs, name, x, y, **form) for form in [settings, *solvers]])
    label = " ".join(["fit", name, *(f"{key}={value}" for key, value in settings.items())])
    fit = partial(ours, name, x, y, **settings)
    family = "fits" if goal > 1 else ""
    return Case(f"{label}, {size}", goal, fit, peers, ranks_as_well(x, y), family=family)


def many_levels():
    """Three columns of 800 unevenly used codes, which the peer keeps sparse."""
    rng = np.random.default_rng(0)
    x = (800 * rng.random((80_000, 3)) ** 2).astype(int)
    y = (rng.normal(size=(800, 3))[x, range(3)].sum(axis=1) + rng.logistic(size=len(x)) > 3) * 1

    def peer():
        return make_pipeline(OneHotEncoder(), LogisticRegression()).fit(x, y)

    fit = partial(ours, "logistic", x, y, range(3))
    peers = either_way([peer])
    return Case("fit logistic, 80000 rows, 2400 levels", 1, fit, peers, ranks_as_well(x, y))


def prediction_case(name, size, count, **peer_settings):
    """Fitted to half of the table, each predicts `count` rows of the other half."""
    x, y = table(size)
    model = cache(partial(ours, name, x[::2], y[::2]))
    peer = cache(partial(theirs, name, x[::2], y[::2], **peer_settings))
    new, truth = x[1::2][:count], y[1::2][:count]

    def agree(a, b):
        if name == "knn":  # we count every tied neighbour, where the peer takes any five
            return np.mean(np.abs(a - b)) < 0.001
        return ri.auc(truth, a) > ri.auc(truth, b) - 0.03

    return Case(
        f"predict {name}, {count} rows from {size}",
        2,
        lambda: ri.predict_proba(model(), new)[:, 1],
        [lambda: scores(peer(), new)],
        agree,
        family="predictions",
    )


def j48(data):
    command = [
        "java",
        "-cp",
        WEKA,
        Path(__file__).with_name("TimeJ48.java"),
        write_arff(data, FOLDER / "j48.arff"),
    ]
    seconds, nodes = subprocess.run(
        command, capture_output=True, text=True, check=True
    ).stdout.split()
    return Timed(float(seconds), float(nodes))


def cases():
    yield fit_case("logistic", "200x4000", 1)
    yield many_levels()
    for name in ("logistic", "naive-bayes", "knn"):
        yield fit_case(name, "300000x12", 2)
    for size in ("mammography", "15000x12"):
        yield fit_case("svm", size, 2)
    yield fit_case("svm", "3000x40", 1, degree=3)
    yield fit_case("svm", "4000x12", 1, kernel="rbf")
    for size in ("200x5", "mammography", "110000x12"):
        yield fit_case("mlp", size, 2)
    for size in ("10000x20", "40000x12") if HAS_WEKA else ():
        data = ri.dataset(*table(size))
        sides = partial(ri.fit_c45, data), [partial(j48, data)]
        yield Case(
            f"fit c45, {size}", 2, *sides, lambda a, b: abs(len(a.column) - b) <= 0.1 * b,
            family="fits",
        )  # fmt: skip
    yield prediction_case("knn", "110000x12", 12_000, n_jobs=2)
    yield prediction_case("knn", "mammography", 5_000)
    yield prediction_case("svm", "15000x12", 7_500)
