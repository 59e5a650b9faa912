"""Drawing rows from a Bayesian network: forward sampling, and Gibbs sampling given evidence.

A network is each variable's `parents`, which come before it, and its probability table, which has
an axis for each parent and a last one for the variable. Rows are returned as rows x variables of
states counted from 0. `evidence` has one state for each variable, or -1 where it is unknown.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .arrays import Array
from .softmax import softmax

Parents = Sequence[Sequence[int]]
LN_ZERO = -1e3  # finite, so that a chain which starts in an impossible state can leave it


def forward(
    parents: Parents, tables: Sequence[Array], rows: Array, rng: np.random.Generator
) -> Array:
    """Draw each unknown variable given its parents, parents first.

    That follows P(unknown | known) only if no known variable has an unknown ancestor.

    Args:
        parents, tables: the network.
        rows: rows x variables, with -1 throughout the column of each variable to be drawn.
        rng: the source of randomness.

    Returns:
        The rows, completed.
    """
    rows = np.array(rows, order="F")
    for v, table in enumerate(tables):
        if (rows[:, v] < 0).all():
            rows[:, v] = draw(table, [rows[:, u] for u in parents[v]], len(rows), rng)
    return rows


def gibbs(
    parents: Parents,
    tables: Sequence[Array],
    evidence: Array,
    n: int,
    sweeps: int,
    rng: np.random.Generator,
) -> Array:
    """Run n chains. A sweep redraws each unknown variable given all the others.

    Only the tables that mention the variable matter: its own and its children's.

    Args:
        parents, tables: the network. A zero in a table can trap a chain.
        evidence: what every row is given.
        n: how many rows, each the last state of a chain of its own.
        sweeps: the length of a chain.
        rng: the source of randomness.

    Returns:
        n rows that follow P(unknown | evidence), once the chains have mixed.
    """
    rows = forward(parents, tables, np.tile(evidence, (n, 1)), rng)
    with np.errstate(divide="ignore"):
        ln_tables = [np.maximum(np.log(table), LN_ZERO) for table in tables]
    mentions: list[list[int]] = [[] for _ in tables]
    for child, own in enumerate(parents):
        for v in (*own, child):
            mentions[v].append(child)
    for _ in range(sweeps):
        for v in np.flatnonzero(evidence < 0).tolist():
            states = np.arange(tables[v].shape[-1])[:, None]
            ln_p = np.zeros((len(states), n))  # states x chains
            for child in mentions[v]:
                cell = tuple(states if u == v else rows[:, u] for u in (*parents[child], child))
                ln_p += ln_tables[child][cell]
            rows[:, v] = draw(softmax(ln_p.T), [np.arange(n)], n, rng)
    return rows


def draw(table: Array, given: Sequence[Array], n: int, rng: np.random.Generator) -> Array:
    """Draw n states, each by inverting the cumulative distribution in one line of a table.

    Args:
        table: an axis for each parent, then the probabilities of the states.
        given: each parent's n states, which select the lines.
        n: how many states.
        rng: the source of randomness.

    Returns:
        For each uniform u, the first state whose cumulative probability exceeds u.
    """
    r, line = table.shape[-1], np.zeros(n, dtype=np.intp)
    for states, size in zip(given, table.shape):
        line = line * size + states
    cdf = table.reshape(-1, r).cumsum(axis=1)
    cdf /= np.maximum(cdf[:, -1:], 1e-300)  # ends at exactly 1, so a last 0 is never drawn
    u, state = rng.random(n), np.zeros(n, dtype=np.intp)
    for bit in reversed(range((r - 1).bit_length())):  # a binary search, in all lines at once
        step = 2**bit
        state += step * (u >= cdf.take(line * r + np.minimum(state + step, r) - 1))
    return state
