"""K2 on a caller's matrix: the checks, the constraints on arcs, and the record of the search."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..algorithms import k2 as textbook
from ..errors import InputError, check_count
from ..fast.bit_counts import bit_counts
from ..limits import MAX_LEVELS, MAX_TABLE
from ..records import Array
from .learned import Search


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
    """Cooper and Herskovits' K2 search for a network's arcs. Ties go to the lower index.

    Args:
        codes: rows x variables of states counted from 0, with -1 or NaN for missing.
        order: the columns, each after all its possible parents; by default as they stand.
        max_parents: where a variable's search stops.
        naive: whether the first variable starts as a parent of all the others.
        required: (parent, child) arcs. They count towards `max_parents`, but are kept beyond it.
        forbidden: (parent, child) arcs that are never added.
        sizes: each variable's number of states; by default its greatest code plus one.

    Returns:
        A record of each column's `parents`, and of the arcs `tried` with their `gains`.

    >>> ri.k2([[0, 0], [0, 0], [1, 1], [1, 1]]).parents
    ((), (0,))
    """
    codes, sizes = _checked(codes, sizes)
    order = list(range(len(sizes)) if order is None else map(int, order))
    if sorted(order) != list(range(len(sizes))):
        raise InputError(f"order must list each of the {len(sizes)} columns once")
    place, banned = {v: i for i, v in enumerate(order)}, set(forbidden)
    arcs = [(order[0], v) for v in order[1:] if naive and (order[0], v) not in banned]
    start: list[list[int]] = [[] for _ in order]
    for parent, child in dict.fromkeys([*arcs, *required]):
        if (parent, child) in banned or place.get(parent, math.inf) >= place.get(child, -1):
            raise InputError(f"the required arc {parent} -> {child} is forbidden or out of order")
        start[child].append(parent)

    def predecessors(child: int) -> list[int]:
        return [v for v in sorted(order[: place[child]]) if (v, child) not in banned]

    found = search(codes, sizes, predecessors, max_parents, start, MAX_TABLE)
    in_order = np.argsort(np.argsort(order)[found.tried[:, 0]], kind="stable")
    return Search(found.parents, found.tried[in_order], found.gains[in_order])


def search(
    codes: Array,
    sizes: Sequence[int],
    predecessors: Callable[[int], Sequence[int]],
    max_parents: int,
    start: Sequence[Sequence[int]],
    max_cells: int,
) -> Search:
    """The textbook search with the bit sets' counts, as a record."""
    check_count("max_parents", max_parents, 0)
    counts = bit_counts(codes, sizes)
    parents, steps = textbook.k2(
        codes, sizes, predecessors, max_parents, start=start, max_cells=max_cells, counts=counts
    )
    trials = ((step.child, z, step.parents) for step in steps for z in step.candidates)
    tried = np.fromiter(trials, dtype=(np.intp, 3))
    gains = np.concatenate([np.empty(0), *(step.gains for step in steps)])
    return Search(tuple(map(tuple, parents)), tried, gains)


def k2_score(
    codes: Any, child: int, parents: Sequence[int] = (), *, sizes: Sequence[int] | None = None
) -> float:
    """Cooper and Herskovits' score of one variable, on the rows where its family is known.

    Args:
        codes: rows x variables of states counted from 0, with -1 or NaN for missing.
        child: the variable's column.
        parents: its parents' columns.
        sizes: each variable's number of states; by default its greatest code plus one.

    Returns:
        The natural logarithm of the score.

    >>> round(1 / np.exp(ri.k2_score([[0, 0], [0, 0], [1, 1], [1, 1]], 1, [0])))
    9
    """
    codes, sizes = _checked(codes, sizes)
    if not all(-len(sizes) <= v < len(sizes) for v in (child, *parents)):
        raise InputError(f"child and parents must be among the {len(sizes)} columns")
    family = codes[:, [child, *parents]]
    family = family[(family >= 0).all(axis=1)]
    seen, configuration = np.unique(family[:, 1:], axis=0, return_inverse=True)
    n = np.zeros((sizes[child], len(seen)), dtype=np.intp)  # an unseen configuration adds 0
    np.add.at(n, (family[:, 0], configuration.ravel()), 1)
    return float(textbook.score(n, textbook.ln_factorials(len(codes) + sizes[child])))


def _checked(codes: Any, sizes: Sequence[int] | None) -> tuple[Array, list[int]]:
    """The codes as whole numbers stored by column, and the sizes."""
    codes = np.asarray(codes)
    if codes.dtype.kind == "f":
        codes = np.where(np.isnan(codes), -1, codes)
    if codes.ndim != 2 or codes.size == 0 or codes.dtype.kind not in "biuf":
        raise InputError("codes must be a matrix of whole numbers, rows by variables")
    whole = codes.dtype.kind != "f" or (codes == np.floor(codes)).all()
    if not whole or codes.min() < -1 or codes.max() > MAX_LEVELS:
        raise InputError(f"codes must be whole numbers up to {MAX_LEVELS}, or -1 for missing")
    codes = codes.astype(np.int32, order="F")
    least = np.maximum(codes.max(axis=0) + 1, 1).tolist()
    sizes = least if sizes is None else [max(1, size) for size in sizes]
    if len(sizes) != len(least) or any(size < need for size, need in zip(sizes, least)):
        raise InputError("sizes must give each variable more states than its greatest code")
    return codes, list(sizes)
