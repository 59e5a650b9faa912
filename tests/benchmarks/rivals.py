"""The whole jobs, as a careful user of scikit-learn and imbalanced-learn would write them.

The peer is spared what it can be: it resamples each fold once, keeps levels sparse, ranks by the
SVM's raw margin, computes two metrics, and runs its folds in two processes. Run as a script, it
takes a job's name and its settings as JSON, and prints its AUCs. With `part` below 10 it runs only
that many of the ten folds, and says how long the others would have taken.
"""

import json
import sys
import time
from functools import partial

import numpy as np
import pandas
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

spared = 0.0  # seconds of the folds that were not run


def estimator(spec, rows):
    """The nearest thing to one of our classifiers. The network gets the same epochs and batches."""
    name, *pairs = spec.split(":")
    settings = dict(pair.split("=") for pair in pairs)
    batch, epochs = min(max(8, -(-rows // 16)), 1024), int(settings.get("epochs", 50))
    return {
        "logistic": LogisticRegression(C=1 / float(settings.get("ridge", 1))),
        "naive-bayes": GaussianNB(),
        "bayes-net": GaussianNB(),  # it has no network; this is quicker than one
        "knn": KNeighborsClassifier(),
        "svm": SVC(kernel="poly", degree=2, coef0=1, gamma="auto"),
        "c45": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2),
        "forest": ExtraTreesClassifier(),
        "boosting": HistGradientBoostingClassifier(),
        "mlp": MLPClassifier(
            16, "tanh", alpha=batch / rows, batch_size=batch, learning_rate_init=0.01,
            max_iter=epochs, n_iter_no_change=epochs, random_state=0,
        ),
    }[name]  # fmt: skip


def scores(model, x):
    if hasattr(model, "predict_proba"):
        return model.predict_proba(x)[:, 1]
    return model.decision_function(x)


def read(path, header="infer", positive=None, group=None, drop=(), codes=()):
    """Numbers first, then the levels' codes; the outcome; groups; and how many levels each has."""
    frame = pandas.read_csv(path, header=header, na_values="?", dtype=dict.fromkeys(codes, str))
    labels, groups = frame.pop(frame.columns[-1]), frame.pop(group) if group else None
    frame = frame.drop(columns=list(drop))
    numbers = frame.select_dtypes("number")
    texts = frame.drop(columns=numbers.columns)
    coded = [pandas.factorize(texts[name], use_na_sentinel=False)[0] for name in texts]
    y = (labels == (positive or labels.value_counts().idxmin())).to_numpy(int)
    return np.column_stack([numbers, *coded]), y, groups, [c.max() + 1 for c in coded]


def prepared(x, new, levels):
    """Both tables with their numbers imputed and scaled."""
    if (width := x.shape[1] - len(levels)) == 0:
        return x, new
    imputer = [SimpleImputer(keep_empty_features=True)] if np.isnan(x.sum() + new.sum()) else []
    scaler = make_pipeline(*imputer, StandardScaler()).fit(x[:, :width])
    return [np.hstack([scaler.transform(t[:, :width]), t[:, width:]]) for t in (x, new)]


def fitted_scores(spec, x, y, new, levels, **weights):
    model, width = estimator(spec, len(y)), x.shape[1] - len(levels)
    if isinstance(model, GaussianNB) and levels:
        of_levels = CategoricalNB(min_categories=levels).fit(x[:, width:], y)
        logs = of_levels.predict_joint_log_proba(new[:, width:])
        if width:
            logs += model.fit(x[:, :width], y).predict_joint_log_proba(new[:, :width])
            logs -= of_levels.class_log_prior_
        return logs[:, 1] - logs[:, 0]
    if levels and not spec.startswith(("forest", "boosting", "c45")):  # trees take the codes
        encoder = OneHotEncoder(drop="if_binary", categories=[np.arange(n) for n in levels])
        encoder.fit(x[:, width:])
        x, new = (
            sparse.hstack([t[:, :width], encoder.transform(t[:, width:])], "csr") for t in (x, new)
        )
        x, new = (x, new) if x.shape[1] > 200 else (x.toarray(), new.toarray())
    if isinstance(model, MLPClassifier):
        x, new = x.astype("f4"), new.astype("f4")
    return scores(model.fit(x, y, **weights), new)


def measured(y, score):
    return roc_auc_score(y, score), accuracy_score(y, score > 0.5)


def resampled(x, y, levels, ratio=1.0):
    smote = partial(SMOTENC, list(range(x.shape[1]))[-len(levels) :]) if levels else SMOTE
    smote = SMOTEN if len(levels) == x.shape[1] else smote
    makers = RandomUnderSampler, RandomOverSampler, partial(smote, k_neighbors=min(5, y.sum() - 1))
    return [make(sampling_strategy=ratio).fit_resample(x, y) for make in makers]


def folds_of(x, y, groups, count):
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    return list(kind(count, shuffle=True, random_state=0).split(x, y, groups))


def over_folds(work, x, y, groups, part):
    global spared
    folds = folds_of(x, y, groups, 10)[:part]
    with Parallel(2) as parallel:
        parallel(delayed(estimator)("knn", 1) for _ in range(4))  # the start is not scaled up
        start = time.perf_counter()
        found = parallel(delayed(work)(x, y, a, b) for a, b in folds)
    spared += (time.perf_counter() - start) * (10 / part - 1)
    return np.mean(found, axis=0).tolist()


def grid(classifiers, levels, x, y, train, test):
    rows, new = prepared(x[train], x[test], levels)
    tables = [(rows, y[train]), *resampled(rows, y[train], levels)]
    return [
        measured(y[test], fitted_scores(spec, *table, new, levels))[0]
        for spec in classifiers
        for table in tables
    ]


def compare(classifiers, part=10, **file):
    x, y, groups, levels = read(**file)
    return over_folds(partial(grid, classifiers, levels), x, y, groups, part)


def benchmark(classifiers, paths):
    def one(path):
        x, y, _, levels = read(path)
        return np.mean([grid(classifiers, levels, x, y, *f) for f in folds_of(x, y, None, 10)], 0)

    return np.mean(Parallel(2)(map(delayed(one), paths)), axis=0).tolist()


def train(classifiers, inner, part=10, **file):
    """Ten folds around a search over `inner` folds. The final fit is left out, in its favour."""
    x, y, groups, levels = read(**file)

    def auc(spec, train, test):
        rows, new = prepared(x[train], x[test], levels)
        return roc_auc_score(y[test], fitted_scores(spec, rows, y[train], new, levels))

    def search(x, y, train, test):
        folds = folds_of(x[train], y[train], None if groups is None else groups[train], inner)
        folds = folds[: -(-1000 * inner // y[train].sum())]  # like ours, stop at 1,000 positives
        best = max(classifiers, key=lambda c: sum(auc(c, train[a], train[b]) for a, b in folds))
        return [auc(best, train, test)]

    return over_folds(search, x, y, groups, part)


def protocol(path, part=10):
    """Tables 3 and 4 of the reliability paper, with a refit for each row that is left out."""

    def fold(spec, runs, x, y, train, test):
        (x, new), y, truth = prepared(x[train], x[test], []), y[train], y[test]
        rows, rng = np.flatnonzero(y), np.random.default_rng(0)
        without = ((np.delete(x, i, 0), np.delete(y, i), x[[i]]) for i in rows)
        p = np.concatenate([fitted_scores(spec, *case, []) for case in without])
        p = 1 / (1 + np.exp(-2 * p)) if spec == "svm" else p
        reliability = 1 - 2 * p * (1 - p)

        def smoterand(preference, ratio):
            weight = np.where(p < 0.5, 0.5, preference) ** 4
            count = round(ratio * (y == 0).sum()) - len(rows)
            near = NearestNeighbors(n_neighbors=5).fit(x[rows]).kneighbors(return_distance=False)
            base = rng.choice(len(rows), count, p=weight / weight.sum())
            a, b = x[rows[base]], x[rows[near[base, rng.integers(5, size=count)]]]
            return np.vstack([x, a + rng.random((count, 1)) * (b - a)]), np.append(y, [1] * count)

        tables = [(x, y)] * runs
        for ratio in (0.5, 0.33, 0.25) * runs:
            tables += resampled(x, y, [], ratio)
            tables += [smoterand(each, ratio) for each in (1.5 - reliability, reliability)]
        return np.mean([measured(truth, fitted_scores(spec, *t, new, []))[0] for t in tables])

    x, y, _, _ = read(path)
    return [over_folds(partial(fold, *how), x, y, None, part) for how in (("mlp", 10), ("svm", 1))]


if __name__ == "__main__":
    from . import rivals  # workers must find the functions under a name that they can import

    aucs = getattr(rivals, sys.argv[1])(**json.loads(sys.argv[2]))
    print(json.dumps({"aucs": aucs, "spared": rivals.spared}))
