"""The reliability paper's claims, over many draws of its stand-ins and on real tables."""

import runpy
from functools import partial

import numpy as np

import refimpl as ri
from refimpl.evaluation.jobs import run_all
from refimpl.papers.published import RELIABILITY

from ..support import ROOT

RECIPES = runpy.run_path(str(ROOT / "datasets" / "make_synthetic.py"))["RECIPES"]


def each(pool, function, items):
    """`function` of each item, in the pool if there is one."""
    return run_all([partial(function, item) for item in items], pool, None)


def draw(name, seed):
    """A new table from a stand-in's recipe."""
    _, rows = RECIPES[name](np.random.default_rng(seed))
    return ri.dataset(np.array([row[:-1] for row in rows]), [row[-1] for row in rows])


def unbalanced_auc(name, seed):
    return ri.cross_validate(ri.fit_svm, draw(name, seed), rng=seed).auc


def difficulty(pool):
    """The unbalanced SVM's AUC over 100 draws of each stand-in, beside the paper's."""
    yield ["Stand-in", "Paper", "Mean", "SD between draws"]
    for (table, name), lines in RELIABILITY.items():
        if table != 3:
            aucs = each(pool, partial(unbalanced_auc, name), range(1000, 1100))
            figures = lines[0.5][0][0], np.mean(aucs), np.std(aucs, ddof=1)
            yield [name, *(f"{figure:.3f}" for figure in figures)]
