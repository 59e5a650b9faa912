"""Learning a Bayesian network's arcs: Cooper and Herskovits' (1992) score and their K2 search.

For a variable with r states, and N_jk rows in state k under the j-th configuration of its parents,

    ln g = sum_j [ ln (r - 1)! - ln (N_j + r - 1)! + sum_k ln N_jk! ],    N_j = sum_k N_jk

Each variable takes, from those before it, the parent that raises its score most, until none does.
The paper assumes complete rows; here a candidate is judged on the rows where the whole enlarged
family is known. `codes` is rows x variables of states counted from 0, with -1 for missing, and
`sizes` gives each variable's number of states.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from .arrays import Array

TIE = 1e-8  # the same terms, summed in another order, differ by less

Counts = Callable[[Sequence[int], Sequence[int]], Array]  # `count`, given the codes and sizes


class Step(NamedTuple):
    """One round of one variable's search."""

    child: int
    parents: int  # how many it had
    candidates: list[int]
    gains: Array  # the rise in its score from each


def k2(
    codes: Array,
    sizes: Sequence[int],
    predecessors: Callable[[int], Sequence[int]] = range,
    max_parents: int = 2,
    *,
    start: Sequence[Sequence[int]] | None = None,
    max_cells: int = 10**6,
    counts: Counts | None = None,
) -> tuple[list[list[int]], list[Step]]:
    """Find each variable's parents greedily. A tie goes to the earlier candidate.

    Args:
        codes, sizes: the data.
        predecessors: gives a variable's possible parents; by default, the columns before it.
        max_parents: where a variable's search stops.
        start: the parents that each variable has to begin with.
        max_cells: a candidate that would make a larger table is not tried.
        counts: a quicker way to `count`.

    Returns:
        Each variable's parents in the order in which they were added, and every step taken.
    """
    counts = counts or partial(count, codes, sizes)
    ln_factorial = ln_factorials(len(codes) + max(sizes))
    parents, steps = [list(own) for own in start or [()] * len(sizes)], []
    for child, own in enumerate(parents):
        while len(own) < max_parents and sizes[child] > 1:
            room = max_cells // math.prod(sizes[v] for v in (child, *own))
            candidates = [z for z in predecessors(child) if z not in own and 1 < sizes[z] <= room]
            if not candidates:
                break
            at_once = room // max(sizes[z] for z in candidates)  # bounds the memory
            batches = [candidates[i : i + at_once] for i in range(0, len(candidates), at_once)]
            gains = np.concatenate(
                [
                    gain(counts([child, *own], b), [sizes[z] for z in b], ln_factorial)
                    for b in batches
                ]
            )
            steps.append(Step(child, len(own), candidates, gains))
            if gains.max() <= TIE:
                break
            own.append(candidates[np.argmax(gains >= gains.max() - TIE)])
    return parents, steps


def score(n: Array, ln_factorial: Array) -> Array:
    """ln g, from the counts n[k, j]. With further axes, one score for each of their entries."""
    r, n_j = len(n), n.sum(axis=0)
    terms = ln_factorial[r - 1] - ln_factorial[n_j + r - 1] + ln_factorial[n].sum(axis=0)
    return np.asarray(terms.sum(axis=0))


def gain(n: Array, candidate_sizes: Sequence[int], ln_factorial: Array) -> Array:
    """Each candidate's score as one more parent, less the score without it, from `count`'s n."""
    first_state = np.cumsum([0, *candidate_sizes[:-1]])
    with_it = np.add.reduceat(score(n, ln_factorial), first_state)
    without = score(np.add.reduceat(n, first_state, axis=2), ln_factorial)
    return np.asarray(with_it - without)


def count(
    codes: Array, sizes: Sequence[int], family: Sequence[int], candidates: Sequence[int]
) -> Array:
    """n[k, j, s]: the rows with the child (`family[0]`) in state k, its parents in configuration j
    and a candidate in state s. The candidates' states lie end to end along the last axis."""
    cell, cells = cell_index(codes, sizes, family), math.prod(sizes[v] for v in family)
    tables = []
    for z in candidates:
        pair = (cell + 1) * (sizes[z] + 1) + (codes[:, z] + 1)  # + 1 puts the missing at 0
        table = np.bincount(pair, minlength=(cells + 1) * (sizes[z] + 1))
        tables.append(table.reshape(cells + 1, -1)[1:, 1:])
    return np.hstack(tables).reshape(sizes[family[0]], cells // sizes[family[0]], -1)


def cell_index(codes: Array, sizes: Sequence[int], variables: Sequence[int]) -> Array:
    """Each row's place in a flat table with an axis per variable; -1 if it lacks one of them."""
    cell, complete = np.zeros(len(codes), dtype=np.intp), np.ones(len(codes), dtype=bool)
    for v in variables:
        cell = cell * sizes[v] + codes[:, v]
        complete &= codes[:, v] >= 0
    return np.where(complete, cell, -1)


def ln_factorials(n: int) -> Array:
    """ln 0!, ln 1!, ..., ln n!."""
    return np.append(0, np.cumsum(np.log(np.arange(1, n + 1))))
