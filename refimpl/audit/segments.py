"""Finding two rows between which a third lies, with no provenance to go by.

Seen from a point on a segment, the two ends lie in opposite directions. So among the point's
nearest rows, the pairs whose line passes closest are tried first, each by an exact test: is there
one gap that every column allows, within its tolerance? Rows that stay unexplained get a wider look.
"""

from dataclasses import replace

import numpy as np

from ..data.design import fit_scaling
from ..neighbours.search import search
from ..records import Array, record
from .precision import SINGLE
from .rows import Rows, is_first

STAGES = ((3, 12), (12, 48), (32, 256), (256, 20_000))  # near ends x far ends
EFFORT = 2e8  # pairs tried in a later stage; beyond it, a sample must show that the stage pays
TRIES = 3
BATCH = 2**19  # cells in a working array


@record
class Segments:
    """For each point, its two ends (-1 where none were found) and the gap from the first."""

    first: Array
    second: Array
    gap: Array
    chance: Array  # that a point between the same ends in one column would fit the rest by luck
    columns: Array  # in how many columns the ends clearly differ

    def renumbered(self, index: Array) -> "Segments":
        """With `index[i]` for each end `i`."""
        first, second = np.append(index, -1)[np.array([self.first, self.second])]
        return replace(self, first=first, second=second)

    def updated(self, points: Array, other: "Segments") -> "Segments":
        """With another search's results for some of the points."""
        fields = [values.copy() for values in vars(self).values()]
        for values, new in zip(fields, vars(other).values()):
            values[points] = new
        return Segments(*fields)


def no_segments(count: int) -> Segments:
    """The result for points that lie on none."""
    nowhere = np.full(count, -1)
    return Segments(nowhere, nowhere, np.full(count, np.nan), np.ones(count), np.zeros(count))


def find_segments(
    points: Array, slack: Array, ends: Array, *, own: Array | None = None, stages: int = len(STAGES)
) -> Segments:
    """Search `ends` for each point, given its tolerance. `own` is the point's index among them."""
    found = np.full((2, len(points)), -1)
    gap, chance, columns = np.full(len(points), np.nan), np.ones(len(points)), np.zeros(len(points))
    centre, factor = fit_scaling(ends) if ends.size else (np.empty(0), np.empty(0))
    lacks = np.isnan(ends)

    def attempt(rows: Array, scale: Array, near: int, far: int) -> None:
        there, step = (ends - centre) * scale, max(1, BATCH // (far * max(near, len(scale))))
        here = ((points[rows] - centre) * scale).clip(-1e15, 1e15)
        for batch in np.array_split(np.arange(len(rows)), -(-len(rows) * far // BATCH)):
            nearby = search(there, here[batch], far, np.zeros(len(scale), dtype=bool))[0]
            for at in range(0, len(batch), step):
                part, index = rows[batch[at : at + step]], nearby[at : at + step]
                rays = there[index] - here[batch[at : at + step], None]
                skip = index == (-1 if own is None else own[part, None])
                unlike = (lacks[index[:, :near]] != np.isnan(points[part, None])).any(axis=2)
                for i, j in _likeliest(rays, unlike, skip):
                    each = np.arange(len(part))
                    a, b = index[each, i], index[each, j]
                    fit = _fit(points[part], slack[part], ends[a], ends[b])
                    new = ~np.isnan(fit[0]) & (found[0, part] < 0) & ~skip[each, i] & ~skip[each, j]
                    found[:, part[new]] = a[new], b[new]
                    gap[part[new]], chance[part[new]], columns[part[new]] = (f[new] for f in fit)

    raw = np.full(len(factor), factor[factor > 0].min() if factor.any() else 1)
    # Where only some columns were rounded, the exact ones should choose the segment.
    blur = np.median(slack, axis=0) * factor if ends.size and len(points) else np.zeros(len(factor))
    by_digits, is_uneven = factor / np.maximum(100 * blur, 1), (blur > 0.01).any()
    for stage, (near, far) in enumerate(STAGES[:stages] if ends.size else ()):
        near, far = min(near, len(ends)), min(far, len(ends))
        for scale in (factor, raw, by_digits) if stage > 1 and is_uneven else (factor, raw):
            left = np.flatnonzero(found[0] < 0)
            affordable = int(EFFORT / near / far)
            if stage and len(left) > affordable:
                sample = left[:: len(left) // max(8, affordable // 8) or 1]
                attempt(sample, scale, near, far)
                if 10 * np.count_nonzero(found[0, sample] >= 0) <= len(sample):
                    continue
                left = np.setdiff1d(left, sample)
            if len(left):
                attempt(left, scale, near, far)
        if near == len(ends) and (stage > 1 or not is_uneven):
            break
    return Segments(found[0], found[1], gap, chance, columns)


def on_segments(rows: Rows, known: Rows, numeric: Array, stages: int = len(STAGES)) -> Segments:
    """For each row, a segment between two known rows of its class, in the numeric columns."""
    result = no_segments(len(rows))
    points, known = rows.columns(numeric), known.columns(numeric)
    distinct = is_first(known)
    for c in np.unique(rows.labels) if numeric.any() else ():
        asked = np.flatnonzero(rows.labels == c)
        own = np.flatnonzero((known.labels == c) & distinct)
        found = find_segments(
            points.values[asked], points.slack[asked], known.values[own], stages=stages
        )
        result = result.updated(asked, found.renumbered(own))
    return result


def whole_columns(rows: Rows, numeric: Array) -> Array:
    """The numeric columns that hold whole numbers only."""
    return np.asarray(numeric & ~(rows.values % 1 > 0).any(axis=0))


def uncut(rows: Rows, whole: Array, ends: Rows, by: float = 0.5) -> Rows:
    """Whole numbers moved away from 0, to the middle of what is cut down to them."""
    # Both 0.9 and -0.9 are cut to 0.
    either_side = whole & (rows.values == 0) & (ends.values < 0).any(axis=0)
    away = np.where(rows.values < 0, -1, 1) * (whole & ~either_side)
    return Rows(rows.values + by * away, rows.labels, rows.slack + by * either_side)


def on_loose_segments(
    rows: Rows, known: Rows, numeric: Array, whole: Array, stages: int = len(STAGES)
) -> Segments:
    """`on_segments` for rows whose whole numbers may have been rounded or cut down."""
    between = uncut(rows, whole, known, by=0.25)
    loose = Rows(between.values, rows.labels, between.slack + 0.25 * whole)
    return on_segments(loose, known, numeric, stages)


def _likeliest(rays: Array, unlike: Array, skip: Array) -> list[tuple[Array, Array]]:
    """From points x ends x columns, the few pairs whose segment passes closest to the point.

    The near end is one of the first few, and not one that is `unlike` the point in what it lacks.
    """
    known, near = ~np.isnan(rays), unlike.shape[1]
    rays = np.where(known, rays, 0)
    squares = rays * rays
    dot = rays[:, :near] @ rays.swapaxes(1, 2)
    # Squared distances to the near and the far end; `shared` over the columns that both have.
    first = squares[:, :near].sum(axis=2)[..., None]
    if known.all():
        shared, second = first, squares.sum(axis=2)[:, None]
    else:  # where the far end has no value, the point must have the near end's
        shared = squares[:, :near] @ known.swapaxes(1, 2)
        second = known[:, :near] @ squares.swapaxes(1, 2)
    towards, length = np.maximum(shared - dot, 0), np.maximum(shared + second - 2 * dot, 1e-300)
    miss = first - towards * np.minimum(towards / length, 1)
    miss += 1e-13 * (first + second)  # of two equally good segments, the shorter
    miss[unlike] = np.inf
    if skip.any():
        miss[skip[:, :near, None] | skip[:, None]] = np.inf
    flat, pairs = miss.reshape(len(miss), -1), []
    for _ in range(TRIES):
        i, j = np.divmod(flat.argmin(axis=1), rays.shape[1])
        pairs.append((i, j))
        miss[np.arange(len(miss)), i, j] = np.inf
        miss[np.flatnonzero(j < near), j[j < near], i[j < near]] = np.inf
    return pairs


def _fit(z: Array, slack: Array, a: Array, b: Array) -> tuple[Array, Array, Array]:
    """The gap from `a` that fits (NaN if none does), and the strength of the evidence."""
    span, offset = b - a, z - a
    slack = slack + SINGLE * np.abs(np.nan_to_num(span))
    moves = np.abs(span) > 1e-3 * slack + 1e-290
    safe = np.where(moves, span, 1)
    with np.errstate(over="ignore", invalid="ignore"):
        middle, width = offset / safe, slack / np.abs(safe)
        low = np.fmax.reduce(np.where(moves, middle - width, 0), axis=1, initial=0)
        high = np.fmin.reduce(np.where(moves, middle + width, 1), axis=1, initial=1)
    # A value that one end lacks comes from the other, and is missing only if an end's is.
    still = ~moves & ~(np.abs(z - np.where(np.isnan(a), b, a)) <= slack)
    wrong = np.where(np.isnan(z), ~np.isnan(span), still).any(axis=1)
    odds = np.where(moves, np.minimum(2 * width, 1), 1)
    inside = (low > 0) & (high < 1)
    chance = np.where(inside, np.sort(odds, axis=1)[:, 1:].prod(axis=1), 1)
    gap = np.where((low <= high) & ~wrong, (np.minimum(low, 1) + np.maximum(high, 0)) / 2, np.nan)
    return gap, chance, np.count_nonzero(odds < 1, axis=1)


def is_telling(found: Segments, width: int) -> Array:
    """Which fits are too exact for luck. Rows on a lattice often line up in two columns."""
    return np.asarray(
        (found.chance < (1e-7 if width > 2 else 1e-4)) & (found.columns >= min(3, width))
    )
