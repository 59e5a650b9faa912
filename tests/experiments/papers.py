"""The reliability paper's claims, over many draws of its stand-ins and on real tables."""

from functools import partial

import numpy as np

import refimpl as ri
from refimpl.evaluation.jobs import run_all
from refimpl.papers.published import RELIABILITY

from ..papers.stand_ins import stand_in


def each(pool, function, items):
    """`function` of each item, in the pool if there is one."""
    return run_all([partial(function, item) for item in items], pool, None)


def unbalanced_auc(name, seed):
    return ri.cross_validate(ri.fit_svm, stand_in(name, seed), rng=seed).auc


def difficulty(pool):
    """The unbalanced SVM's AUC over 100 draws of each stand-in, beside the paper's."""
    yield ["Stand-in", "Paper", "Mean", "SD between draws"]
    for (table, name), lines in RELIABILITY.items():
        if table != 3:
            aucs = each(pool, partial(unbalanced_auc, name), range(1000, 1100))
            figures = lines[0.5][0][0], np.mean(aucs), np.std(aucs, ddof=1)
            yield [name, *(f"{figure:.3f}" for figure in figures)]
