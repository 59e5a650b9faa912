"""Forests and boosting: fit on four fifths of a table, and score the rest.

The peers have their defaults and both cores. Results agree if our AUC is at most 0.01 lower.
"""

from functools import partial

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)

import refimpl as ri

from .harness import Case, table

TABLES = ("spectf", "hypothyroid", "mammography", "2000x10", "5000x100", "40000x20")
RANDOM_FOREST = partial(ri.fit_forest, method="random-forest")
RIVALS = [  # ours, both names, the peer, and the goal for a table (0: only to be shown)
    (ri.fit_forest, "forest; random forest", partial(RandomForestClassifier, n_jobs=2), 2),
    (ri.fit_forest, "forest; extra trees", partial(ExtraTreesClassifier, n_jobs=2), 1),
    (RANDOM_FOREST, "best cuts; random forest", partial(RandomForestClassifier, n_jobs=2), 0),
    (ri.fit_boosting, "boosting; scikit-learn", HistGradientBoostingClassifier, 1),
    (ri.fit_boosting, "boosting; LightGBM", partial(LGBMClassifier, n_jobs=2, verbose=-1), 0),
]


def ours(fit, x, y, tests):
    data = ri.dataset(x, y, infer=False)
    return [ri.predict_proba(fit(data[~test], rng=0), x[test])[:, 1] for test in tests]


def theirs(make, x, y, tests):
    return [make(random_state=0).fit(x[~t], y[~t]).predict_proba(x[t])[:, 1] for t in tests]


def as_good(y, tests, *risks):
    our_auc, their_auc = (np.mean([ri.auc(y[t], p) for t, p in zip(tests, side)]) for side in risks)
    return our_auc >= their_auc - 0.01


def cases():
    for fit, family, make, goal in RIVALS:
        for name in ("hypothyroid", "5000x100") if fit is RANDOM_FOREST else TABLES:
            x, y = table(name)
            # A fifth of 300 positives is too few to compare AUCs on, so then all folds run.
            tests = [np.arange(len(y)) % 5 == fold for fold in range(5 if y.sum() < 300 else 1)]
            sides = partial(ours, fit, x, y, tests), [partial(theirs, make, x, y, tests)]
            agree, is_largest = partial(as_good, y, tests), name == TABLES[-1]
            yield Case(f"{family}, {name}", goal, *sides, agree, is_largest, family)
