"""Whether the numbers can be trusted: quoted performance, agreement with J48."""

from dataclasses import replace

import numpy as np

import refimpl as ri

from ..benchmarks.harness import FOLDER, SHARED
from ..peers import WEKA_SETS, j48_predictions
from ..support import WEKA_EXAMPLES, blobs


def quoted_auc(seed):
    return ri.cross_validate(
        ri.fit_best, ri.dataset(*blobs((270, 30), 5, 0, seed)), folds=3, rng=seed
    ).auc


def noise(pool):
    """The cross-validated AUC of `fit_best` on tables of pure noise."""
    aucs = list(pool.map(quoted_auc, range(24)))
    yield [
        f"fit_best: AUC {np.mean(aucs):.3f}, standard error {np.std(aucs, ddof=1) / 24**0.5:.3f}"
    ]


def best(pool):
    """`fit_best` on mammography, under an outer ten-fold cross-validation."""
    data = ri.read_table(SHARED / "mammography.csv")
    names = (
        "g_mean",
        "sensitivity",
        "specificity",
        "auc",
        "calibration_slope",
    )
    yield ["Seed", *names]
    for seed in range(3):
        scores = ri.cross_validate(ri.fit_best, data, executor=pool, rng=seed)
        yield [seed, *(f"{getattr(scores, name):.3f}" for name in names)]


def j48(pool):
    """Predictions for all rows, from a tree on two thirds of them, that differ from J48's."""
    yield ["Table", "Rows", "Differ", "With numbers times 2^20"]
    for path in [
        SHARED / "mammography.csv",
        *(WEKA_EXAMPLES / f"{name}.arff" for name in WEKA_SETS),
    ]:
        data, differ = ri.read_table(path), []
        for factor in (1, 2**20):
            rows = replace(data, encoded=data.encoded * np.where(data.categorical, 1, factor))
            train = rows[ri.assign_folds(rows, 3, rng=0) > 0]
            ours = ri.predict_proba(ri.fit_c45(train), rows).argmax(axis=1)
            differ.append((ours != j48_predictions(train, rows, FOLDER)).sum())
        yield [path.stem, len(data), *differ]
