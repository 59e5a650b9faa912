"""Against scikit-learn and imbalanced-learn."""

from functools import partial

import numpy as np
from imblearn.metrics import geometric_mean_score
from sklearn import metrics

import refimpl as ri

from .harness import Case, close

OF_SCORES = {
    ri.auc: metrics.roc_auc_score,
    ri.average_precision: metrics.average_precision_score,
    ri.brier: metrics.brier_score_loss,
    ri.roc_curve: partial(metrics.roc_curve, drop_intermediate=False),
}
OF_LABELS = {
    ri.accuracy: metrics.accuracy_score,
    ri.g_mean: geometric_mean_score,
    ri.mcc: metrics.matthews_corrcoef,
    ri.sensitivity: metrics.recall_score,
    ri.specificity: partial(metrics.recall_score, pos_label=0),
    ri.precision: metrics.precision_score,
    ri.f1: metrics.f1_score,
}


def cases():
    for rows, auc_goal in ((1000, 50), (1_000_000, 15)):
        rng = np.random.default_rng(rows)
        y = (rng.random(rows) < 0.05) * 1
        p = 1 / (1 + np.exp(2 - y - rng.normal(size=rows)))
        for ours, peer in (OF_SCORES | OF_LABELS).items():
            other = p if ours in OF_SCORES else (p > 0.3) * 1
            goal = auc_goal if ours is ri.auc else 2
            yield Case(
                f"{ours.__name__}, {rows}",
                goal,
                partial(ours, y, other),
                [partial(peer, y, other)],
                close(1e-9),
            )
