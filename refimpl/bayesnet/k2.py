"""Cooper and Herskovits' (1992) score and their K2 search.

For a variable with r states, and N_jk rows in state k under the j-th configuration of its parents,

    score = sum_j  ln (r - 1)! - ln (N_j + r - 1)! + sum_k ln N_jk!

Each variable in turn takes, from those before it, the parent that raises its score most, until
none does. Ties go to the lower index. Departure: the paper assumes complete rows; here a candidate
is judged by the gain on just those rows where the whole enlarged family is known.

The rows in a state are a bit set, so a count is an AND and a population count.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from ..errors import InputError, check_count
from ..limits import MAX_LEVELS, MAX_TABLE, slabs
from ..records import Array, record

TIE = 1e-8  # the same terms, summed in another order, differ by less


@record
class Search:
    """What K2 chose, and everything that it tried."""

    parents: tuple[tuple[int, ...], ...]  # of each column, in the order in which they were added
    tried: Array  # trials x (child, candidate, how many parents the child had)
    gains: Array  # each trial's rise in the child's score


def k2(
    codes: Any,
    order: Sequence[int] | None = None,
    *,
    max_parents: int = 2,
    naive: bool = False,
    required: Iterable[tuple[int, int]] = (),
    forbidden: Iterable[tuple[int, int]] = (),
    sizes: Sequence[int] | None = None,
) -> Search:
    """Search on rows x variables of codes from 0, with -1 or NaN for missing.

    With `naive`, the first variable starts as a parent of all others. Arcs are (parent, child);
    required ones count towards `max_parents` but are kept beyond it. `sizes` gives each variable's
    number of states, by default its greatest code plus one.
    """
    check_count("max_parents", max_parents, 0)
    bits, sizes, log_factorial = _prepare(codes, sizes)
    order = list(range(len(sizes)) if order is None else map(int, order))
    if sorted(order) != list(range(len(sizes))):
        raise InputError(f"order must list each of the {len(sizes)} columns once")
    banned = set(forbidden)
    start = [(order[0], v) for v in order[1:] if naive and (order[0], v) not in banned]
    parents: list[list[int]] = [[] for _ in order]
    for parent, child in dict.fromkeys([*start, *required]):
        if (parent, child) in banned or order.index(parent) >= order.index(child):
            raise InputError(f"the required arc {parent} -> {child} is forbidden or out of order")
        parents[child].append(parent)
    tried: list[int] = []
    gains: list[float] = []
    for place, child in enumerate(order):
        chosen = parents[child]
        allowed = [v for v in sorted(order[:place]) if (v, child) not in banned and sizes[v] > 1]
        while len(chosen) < max_parents and sizes[child] > 1:
            room = MAX_TABLE // math.prod(sizes[v] for v in (child, *chosen))
            if not (options := [v for v in allowed if v not in chosen and sizes[v] <= room]):
                break
            gain = _gains(_cells(bits, child, chosen), [bits[v] for v in options], log_factorial)
            tried += [n for v in options for n in (child, v, len(chosen))]
            gains += gain
            if (best := max(gain)) <= TIE:
                break
            chosen.append(next(v for v, rise in zip(options, gain) if rise >= best - TIE))
    trials = np.array(tried, dtype=np.intp).reshape(-1, 3)
    return Search(tuple(map(tuple, parents)), trials, np.array(gains))


def k2_score(
    codes: Any, child: int, parents: Sequence[int] = (), *, sizes: Sequence[int] | None = None
) -> float:
    """The natural log of one variable's score, on the rows where its family is known."""
    bits, _, log_factorial = _prepare(codes, sizes)
    counts = np.bitwise_count(_cells(bits, child, parents)).sum(axis=-1, dtype=np.intp)
    return float(_score(counts, log_factorial))


def _score(counts: Array, log_factorial: Array) -> Array:
    """From states x configurations x anything, the score of each anything."""
    r = len(counts)
    terms = log_factorial[r - 1] - log_factorial.take(counts.sum(axis=0) + r - 1)
    return np.asarray((terms + log_factorial.take(counts).sum(axis=0)).sum(axis=0))


def _cells(bits: list[Array], child: int, parents: Sequence[int]) -> Array:
    """States x configurations x words: the rows in each cell, without empty configurations."""
    cells = bits[child][:, None]
    for parent in parents:
        cells = (cells[:, :, None] & bits[parent]).reshape(len(cells), -1, cells.shape[2])
        cells = cells.compress(cells.any(axis=(0, 2)), axis=1)
    return cells


def _gains(cells: Array, options: list[Array], log_factorial: Array) -> list[float]:
    """The rise in score from each option, all counted at once."""
    states, flat = np.concatenate(options), cells.reshape(-1, 1, cells.shape[2])
    counts = np.empty((len(flat), len(states)), dtype=np.intp)
    for part in slabs(len(flat), states.size):
        counts[part] = np.einsum("ijk->ij", np.bitwise_count(flat[part] & states), dtype="u4")
    counts = counts.reshape(*cells.shape[:2], len(states))
    starts = list(accumulate(map(len, options[:-1]), initial=0))
    without = np.add.reduceat(counts, starts, axis=2)  # on the rows where the option is known
    scores = _score(np.concatenate([counts, without], axis=2), log_factorial)
    return list((np.add.reduceat(scores[: len(states)], starts) - scores[len(states) :]).tolist())


def _prepare(codes: Any, sizes: Sequence[int] | None) -> tuple[list[Array], list[int], Array]:
    """Each variable's bit sets (states x words), the sizes, and a table of ln n!."""
    codes = np.asarray(codes)
    if codes.dtype.kind == "f":
        codes = np.where(np.isnan(codes), -1, codes)
    if codes.ndim != 2 or codes.size == 0 or codes.dtype.kind not in "biuf":
        raise InputError("codes must be a matrix of whole numbers, rows by variables")
    whole = codes.dtype.kind != "f" or (codes == np.floor(codes)).all()
    if not whole or codes.min() < -1 or codes.max() > MAX_LEVELS:
        raise InputError(f"codes must be whole numbers up to {MAX_LEVELS}, or -1 for missing")
    columns = np.full((codes.shape[1], -(-len(codes) // 64) * 64), -1, dtype=np.int16)
    columns[:, : len(codes)] = codes.T
    least = np.maximum(columns.max(axis=1) + 1, 1).tolist()
    sizes = least if sizes is None else [max(1, size) for size in sizes]
    if len(sizes) != len(least) or any(size < need for size, need in zip(sizes, least)):
        raise InputError("sizes must give each variable more states than its greatest code")
    bits = [
        np.packbits(column == np.arange(size, dtype=np.int16)[:, None], axis=1).view(np.uint64)
        for column, size in zip(columns, sizes)
    ]
    logs = np.log(np.arange(1, len(codes) + max(sizes) + 1))
    return bits, list(sizes), np.append(0, np.cumsum(logs))
