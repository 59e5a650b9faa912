"""How near to each other the two ends of a segment are, counted in neighbours."""

import numpy as np

from ..algorithms.nearest import mixed
from ..data.design import fit_scaling
from ..neighbours.search import search
from ..records import Array
from .alignment import Aligned
from .findings import Finding
from .segments import Segments, is_telling

DEEPEST_RANK = 50


def oriented(
    tables: Aligned, twin: Array, found: Segments, pool: Array
) -> tuple[Array, Array, Array, Array]:
    """Each row's base, neighbour, gap, and rank under raw and scaled distance (0 for none).

    The base is that end for which the other is the closer neighbour among the `pool`.
    """
    a, b, gap = np.where(twin < 0, found.first, twin), found.second.copy(), found.gap.copy()
    on = np.flatnonzero((a >= 0) & (b >= 0))
    there, back = _ranks(tables, a[on], b[on], np.union1d(pool, [a[on], b[on]]))
    totals = np.minimum(there, back).sum(axis=1)
    raw = 0 if len(totals) == 2 or totals[0] <= totals[2] else 2
    flip = back[totals.argmin()] < there[totals.argmin()]  # by the distance that the tool used
    ranks = np.zeros((2, len(a)), dtype=np.intp)
    ranks[:, on] = np.where(flip, back, there)[[raw, 1]] % (DEEPEST_RANK + 1)
    flipped = on[flip]
    a[flipped], b[flipped], gap[flipped] = b[flipped], a[flipped], 1 - gap[flipped]
    return a, b, gap, ranks


def distant_partners(
    tables: Aligned, twin: Array, found: Segments, k: int
) -> tuple[list[Finding], list[str]]:
    """A finding if over a tenth of the segments join rows that are not near; or why it is open."""
    inside = (found.first >= 0) & (found.second >= 0)
    on = np.flatnonzero(inside & is_telling(found, int(tables.numeric.sum())))
    question = "whether new rows lie between near neighbours"
    if 2 * len(on) < np.count_nonzero(inside):
        return [], [f"{question}: with so few columns and digits, many segments fit each row"]
    a, b = found.first[on], found.second[on]
    used = np.union1d(twin[twin >= 0], [a, b])  # the original may hold rows that the tool lacked
    ranks = np.minimum(*_ranks(tables, a, b, used))
    far = min(ranks > k, key=np.count_nonzero)
    if np.count_nonzero(far) <= max(2, 0.1 * len(on)):
        return [], []
    if not tables.is_complete:
        return [], [f"{question}: not in the traced columns, but the tool may have had others"]
    problem = f"lie between two rows of which neither is among the other's {k} nearest"
    return [Finding("distant partner", problem, on[far])], []


def _ranks(tables: Aligned, a: Array, b: Array, among: Array) -> tuple[Array, Array]:
    """Distances x segments: the rank of `b` from `a`, and of `a` from `b`.

    The distances are in the audited units, in standard deviations, and in the original units.
    """
    known = tables.known
    # A flag is as far from its opposite as its unit says; any two other levels are 1 apart.
    is_flag = np.isin(np.nan_to_num(known.values), (0, 1)).all(axis=0)
    categorical = ~tables.numeric & ~is_flag
    units = [
        np.array([link.scale for link in tables.links]),
        np.where(tables.categorical, 1, fit_scaling(known.values)[1]),
    ]
    if any(link.is_scaled for link in tables.links):
        units.append(np.ones(len(categorical)))
    start, end = np.append(a, b), np.append(b, a)
    ranks = np.ones((len(units), len(start)), dtype=np.intp)
    for rank, unit in zip(ranks, units):
        points = known.values * unit
        length = np.sqrt(mixed(points[start], points[end], categorical))
        for c in np.unique(known.labels[start]):
            own, members = np.flatnonzero(known.labels[start] == c), among[known.labels[among] == c]
            bases, which = np.unique(start[own], return_inverse=True)
            count = min(DEEPEST_RANK + 1, len(members))
            distance = search(points[members], points[bases], count, categorical)[1][:, 1:]
            reach = length[own] * (1 - 1e-9)
            rank[own] += sum(kth[which] < reach for kth in distance.T)
    return ranks[:, : len(a)], ranks[:, len(a) :]
