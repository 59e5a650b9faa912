"""New draws from the recipes of the bundled synthetic tables."""

import runpy

import numpy as np

import refimpl as ri

from ..support import ROOT

RECIPES = runpy.run_path(str(ROOT / "datasets" / "make_synthetic.py"))["RECIPES"]


def stand_in(name, seed, **settings):
    """A Dataset from one of the reliability paper's recipes."""
    _, rows = RECIPES[name](np.random.default_rng(seed), **settings)
    return ri.dataset(np.array([row[:-1] for row in rows]), [row[-1] for row in rows])
