"""Reliability-weighted SMOTE, or SMOTERAND (Košir, Bosnić and Kononenko 2012).

SMOTE, but the base rows are drawn at random instead of taken in turn. From p, a minority row's
leave-one-out probability of its own class:

    reliability = 1 - 2p(1 - p)
    preference  = reliability (DESC), or 1.5 - reliability (ASC)
    weight      = preference ** 4

The formula is symmetric, so a noise row with p near 0 looks reliable, and the paper does not say
what becomes of misclassified rows. There are three readings: "floor" gives them the lowest
preference, "formula" treats them like the rest, and "exclude" never draws them.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array

READINGS = ("floor", "formula", "exclude")
LOWEST_PREFERENCE = 0.5


def reliability(p: Array) -> Array:
    """1 for a certain prediction, and 0.5 for a coin toss."""
    return np.asarray(1 - 2 * p * (1 - p))


def base_weights(
    p: Array, correct: Array, ascending: bool, exponent: float = 4, misclassified: str = "floor"
) -> Array:
    """Each row's weight as a base. If no row is `correct`, none can be excluded.

    >>> import numpy as np
    >>> p = np.array([0.0, 0.5, 1.0])
    >>> base_weights(p, p >= 0.5, ascending=False)
    array([0.0625, 0.0625, 1.    ])
    """
    preference = 1.5 - reliability(p) if ascending else reliability(p)
    if misclassified == "formula":
        return preference**exponent
    if misclassified == "exclude" and correct.any():
        return np.where(correct, preference**exponent, 0)
    return np.where(correct, preference, LOWEST_PREFERENCE) ** exponent


def draw_bases(weight: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` rows, drawn with replacement in proportion to their weights."""
    return rng.choice(len(weight), count, p=weight / weight.sum())
