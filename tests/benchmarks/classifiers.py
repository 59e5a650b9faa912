"""Against scikit-learn behind the same scaling, and against Weka's J48 in a warm JVM."""

import subprocess
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import refimpl as ri
from refimpl.evaluation.methods import LEARNERS

from ..peers import HAS_WEKA, WEKA, write_arff
from .harness import FOLDER, Case, Timed, close, table


def peer_of(name, rows):
    """The nearest thing to our defaults. The network gets the same epochs and batches."""
    return {
        "logistic": LogisticRegression(),
        "naive-bayes": GaussianNB(),
        "knn": KNeighborsClassifier(),
        "svm": SVC(kernel="poly", degree=2, coef0=1, gamma="auto"),
        "c45": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2),
        "mlp": MLPClassifier(
            16,
            "tanh",
            alpha=min(max(8, rows // 16), 1024) / rows,
            batch_size=min(max(8, -(-rows // 16)), 1024),
            learning_rate_init=0.01,
            max_iter=50,
            n_iter_no_change=50,
            random_state=0,
        ),
    }[name]


def ours(name, x, y, **settings):
    settings |= {"patience": 50} if name == "mlp" else {}
    return LEARNERS[name](ri.dataset(x, y, categorical=[]), rng=0, **settings)


def theirs(name, x, y, gaps=False, **settings):
    steps = [SimpleImputer()] * gaps + [
        StandardScaler(),
        peer_of(name, len(y)).set_params(**settings),
    ]
    return make_pipeline(*steps).fit(x.astype("f4") if name == "mlp" else x, y)


def scores(peer, x):
    return (
        peer.predict_proba(x)[:, 1] if hasattr(peer, "predict_proba") else peer.decision_function(x)
    )


def same_auc(x, y):
    """Ours must rank at least as well. With missing values and 0/1 columns the methods differ."""

    def agree(a, b):
        found = ri.auc(y[:5000], ri.predict_proba(a, x[:5000])[:, 1])
        return found > ri.auc(y[:5000], scores(b, x[:5000])) - 0.03

    return agree


def fit_case(name, size, goal, label="", settings=None, peer_settings=None):
    x, y = table(size)
    forms = [peer_settings or {}] + [{"solver": "newton-cholesky"}] * (name == "logistic")
    peers = [partial(theirs, name, x, y, bool(np.isnan(x).any()), **form) for form in forms]
    return Case(
        f"fit {name}{label}, {size}",
        goal,
        partial(ours, name, x, y, **settings or {}),
        peers,
        same_auc(x, y),
    )


def prediction_cases(name, size):
    x, y = table(size)
    model, peer = (cache(partial(fit, name, x[::2], y[::2])) for fit in (ours, theirs))
    parallel, queries = cache(partial(theirs, name, x[::2], y[::2], n_jobs=2)), x + 1e-3

    def agree(a, b):
        """Ours ranks held-out rows at least as well, and one row scores as it does in a batch."""
        if len(a) == 1:
            return np.allclose(a, ri.predict_proba(model(), queries[:500])[0, 1])
        held_out = y[1 : len(a) : 2]
        return ri.auc(held_out, a[1::2]) > ri.auc(held_out, b[1::2]) - 0.03

    batch = queries[: 12_000 if name == "knn" else None]  # the peer is slow
    for label, rows in (("", batch), (" one row", queries[:1])):

        def predict(rows=rows):
            return ri.predict_proba(model(), rows)[:, 1]

        def threaded(rows=rows):
            return scores(parallel(), rows)

        peers = [lambda rows=rows: scores(peer(), rows)] + [threaded] * (
            name == "knn" and not label
        )
        yield Case(f"predict {name}{label}, {size}", 2, predict, peers, agree)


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
    for name in ("logistic", "naive-bayes", "knn"):
        for size in ("200x5", "hypothyroid", "mammography", "3000x200", "110000x12"):
            yield fit_case(name, size, 2)
    for size, goal in (
        ("800x6", 1),
        ("800x12", 1),
        ("2400x6", 2),
        ("2400x12", 2),
        ("15000x6", 20),
        ("15000x12", 20),
        ("mammography", 2),
        ("carotid95", 1),
        ("hypothyroid", 1),
    ):
        yield fit_case("svm", size, goal)
    for size in ("800x40", "3000x40"):
        yield fit_case("svm", size, 1, " degree 3", {"degree": 3}, {"degree": 3})
    for size in ("800x6", "4000x12"):
        yield fit_case("svm", size, 1, " rbf", {"kernel": "rbf"}, {"kernel": "rbf"})
    for size in ("200x5", "carotid95", "mammography", "110000x12"):
        yield fit_case("mlp", size, 5)
    x, y = table("carotid95")
    rows = np.flatnonzero(y)[:32]
    yield Case(
        "fit mlp stack of 32, carotid95",
        25,
        lambda: ri.mlp_leave_one_out(ri.dataset(x, y), rows, patience=50, rng=0)[:, 1].mean(),
        [
            lambda: np.mean(
                [scores(theirs("mlp", np.delete(x, i, 0), np.delete(y, i)), x[[i]]) for i in rows]
            )
        ],
        close(0.1),
    )
    for size in ("200x5", "hypothyroid", "mammography", "10000x20", "110000x12") * HAS_WEKA:
        data = ri.read_table(size) if size == "hypothyroid" else ri.dataset(*table(size))
        yield Case(
            f"fit c45, {size}",
            2,
            partial(ri.fit_c45, data),
            [partial(j48, data)],
            lambda a, b: abs(len(a.column) - b) <= 0.1 * b,
        )
    for name in ("logistic", "naive-bayes", "knn", "svm", "mlp", "c45"):
        for size in ("2000x5", "mammography", "110000x12")[: 2 + (name != "svm")]:
            yield from prediction_cases(name, size)
