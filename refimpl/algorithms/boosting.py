"""Gradient boosting on the log loss (Friedman 2001), with histograms and Newton steps.

Each round grows a tree on the loss's gradient g and second derivative h. In a leaf whose rows sum
to G and H, the step -G / (H + lambda) lowers the loss by about G^2 / (H + lambda) / 2 (Chen and
Guestrin 2016). With more than two classes, a leaf holds a step for each.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array
from .histograms import grow
from .softmax import sigmoid, softmax
from .trees import Trees, assemble

MAX_STEP = 10.0  # where H is nearly 0, as for a rare class, Newton's step overshoots


def boosting(
    codes: Array,
    y: Array,
    weight: Array,
    *,
    rounds: int,
    rate: float,
    depth: int,
    ridge: float,
    bins: int,
    tries: int,
    draws: float | None,
    rng: np.random.Generator,
) -> tuple[Array, Trees]:
    """Boost trees. A row's scores are the start plus the leaves that it reaches.

    Args:
        codes: features x rows, of one byte each.
        y: each row's class, counted from 0. Every class has a row.
        weight: of each row.
        rounds: how many trees.
        rate: the share of each Newton step that is taken.
        depth: of a tree, at most 8.
        ridge: lambda is this times the root of all rows' H, which is how G's noise grows.
        bins: how many a tree cuts each feature into.
        tries: how many random features a tree may use.
        draws: about how many rows choose a tree's splits; None for all. All rows set its leaves.
        rng: draws the rows, features and bins.

    Returns:
        The start and the trees. Two classes have one score, the log odds; more have one each.
    """
    totals = np.bincount(y, weight)
    if len(totals) == 2:
        target, start = y[None] == 1, np.log(totals[1:] / totals[0])
    else:
        target, start = y == np.arange(len(totals))[:, None], np.log(totals / totals[0])
    scores, grown = start[:, None].repeat(len(y), axis=1), []  # outputs x rows
    for _ in range(rounds):
        p = sigmoid(scores) if len(totals) == 2 else softmax(scores.T).T
        g, h = weight * (p - target), weight * p * (1 - p)
        penalty = ridge * np.sqrt(h.sum(axis=1)) + 1e-100
        rows, chance = draw_rows(g, draws, rng)
        drawn = g.take(rows, axis=1) / chance, h.take(rows, axis=1) / chance
        features = rng.permutation(len(codes))[:tries]
        levels, leaf = grow(codes, features, rows, *drawn, penalty, depth, bins, rng)
        sum_g, sum_h = (np.array([np.bincount(leaf, v) for v in part]) for part in (g, h))
        step = rate * (-sum_g / (sum_h + penalty[:, None])).clip(-MAX_STEP, MAX_STEP)
        scores += step.take(leaf, axis=1)
        grown.append([level._replace(value=step.T[level.value]) for level in levels])
    return start, assemble(grown)


def draw_rows(g: Array, draws: float | None, rng: np.random.Generator) -> tuple[Array, Array]:
    """Rows drawn in proportion to their gradient (Ibragimov and Gusev 2019), and their chances.

    Divided by its chance, a drawn row stands for those that were not. Rows that are already
    predicted well, as most of a large class are, are seldom drawn.
    """
    if draws is None:
        return np.arange(g.shape[1]), np.ones(g.shape[1])
    size = np.abs(g).sum(axis=0) + 1e-100
    chance = size * (draws / size.sum())
    rows = np.flatnonzero(rng.random(len(chance)) < chance)
    return rows, np.minimum(chance[rows], 1)
