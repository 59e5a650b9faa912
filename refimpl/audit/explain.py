"""`audit_rows`: what each row of anyone's resampled table is, and what is wrong with it."""

from typing import Any

import numpy as np

from ..data.dataset import Dataset, check_dataset
from ..errors import check_choice, listing
from ..neighbours.distance import squared_distance
from ..neighbours.space import space_of
from ..records import Array, record
from .leakage import Finding, Sides, leaks, on_segments, sides
from .rows import Rows, first_equal, level_numbers, match, occurrence, rows_like
from .segments import is_telling

KINDS = ("original", "copy", "segment", "unexplained")
DEEPEST_RANK = 50


@record
class Audit:
    """One entry per resampled row. Indices are into the original, and -1 where there is none."""

    kind: Array  # "original", "copy", "segment" or "unexplained"
    base: Array  # the row that it equals, or one end of its segment
    neighbour: Array  # the other end
    gap: Array
    raw_rank: Array  # of the neighbour among the base's own class, from 1; 0 if beyond 50 or none
    scaled_rank: Array
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        return {kind: int(np.count_nonzero(self.kind == kind)) for kind in KINDS}

    @property
    def clean(self) -> bool:
        return not self.findings


def audit_rows(
    original: Dataset, resampled: Any, *, test: Any = None, expect: str | None = None
) -> Audit:
    """Explain `resampled` (a Dataset or `(x, y)`) by `original`; with `test`, look for leakage.

    `original` may be the whole table or its training part. Rows that are no copy and on no
    segment are findings only if `expect="smote"`.
    """
    check_dataset(original)
    check_choice("expect", expect, (None, "smote"))
    schema, numeric = original.schema, ~original.categorical
    known, rows = rows_like(original, schema), rows_like(resampled, schema)
    twin, slack = match(rows, known, ~numeric)
    split = None if test is None else sides(known, rows_like(test, schema), ~numeric)
    times = np.bincount(first_equal(known, known), minlength=len(known))
    kind = np.where(twin < 0, 3, occurrence(twin) >= times[twin])
    relabelled = _relabelled(rows, known, twin, times, ~numeric)
    new = np.flatnonzero((twin < 0) & ~relabelled)
    ends, gap, truncated = _ends(rows, slack, new, known, numeric, split)
    findings: list[Finding] = []
    notes: tuple[str, ...] = ()
    if split is not None:
        findings, notes, ends, gap = leaks(split, known, rows, twin, slack, numeric, ends, gap)
    kind[~np.isnan(gap)] = 2
    relabelled |= _on_other_segments(rows, slack, np.flatnonzero(kind == 3), known, numeric)
    problems = [
        *_value_findings(original, known, rows, slack),
        Finding("integer truncation", "were cut down to whole numbers, not rounded", truncated),
        Finding(
            "changed label",
            "have another label than the rows they come from",
            np.flatnonzero(relabelled),
        ),
        Finding(
            "unexplained",
            "lie on no segment of their class",
            np.flatnonzero((kind == 3) & bool(expect)),
        ),
    ]
    base, neighbour, gap, ranks = _oriented(
        original, np.where(twin < 0, ends[0], twin), ends[1], gap
    )
    found = tuple(finding for finding in (*problems, *findings) if len(finding.rows))
    return Audit(np.array(KINDS)[kind], base, neighbour, gap, ranks[0], ranks[1], found, notes)


def _relabelled(rows: Rows, known: Rows, twin: Array, times: Array, categorical: Array) -> Array:
    """Rows with an unknown label, or with the values of an original row that has gone missing."""
    relabelled: Array = rows.labels < 0
    gone = np.flatnonzero(times > np.bincount(twin[twin >= 0], minlength=len(known)))
    surplus = np.flatnonzero(twin < 0)
    for c in np.unique(known.labels[gone]):
        others = surplus[rows.labels[surplus] != c]
        as_if = Rows(rows.values[others], np.full(len(others), c))
        relabelled[others[match(as_if, known[gone], categorical)[0] >= 0]] = True
    return relabelled


def _ends(
    rows: Rows, slack: Array, new: Array, known: Rows, numeric: Array, split: Sides | None
) -> tuple[Array, Array, Array]:
    """The ends and gap of each new row, and which rows fit only if they were truncated."""
    pool = np.arange(len(known)) if split is None else split.trainable
    ends, gap = np.full((2, len(rows)), -1), np.full(len(rows), np.nan)

    def fits(which: Array, shift: float, *, keep: bool) -> Array:
        moved = rows.values[which] + shift * whole * np.where(rows.values[which] < 0, -1, 1)
        found = on_segments(Rows(moved, rows.labels[which]), slack[which], known[pool], numeric)
        hit = found.first >= 0
        if keep:
            ends[:, which[hit]] = pool[found.first[hit]], pool[found.second[hit]]
            gap[which[hit]] = found.gap[hit]
        return np.asarray(which[hit])

    whole = numeric & ~(rows.values[new] % 1 > 0).any(axis=0)
    left = np.setdiff1d(new, fits(new, 0, keep=True))
    if whole.any() and len(left):
        # Rounding up is the control: luck would explain as many rows that way.
        sample = left[:: max(1, len(left) // 300)]
        down, up = (len(fits(sample, shift, keep=False)) for shift in (0.5, -0.5))
        if down >= max(3, 0.8 * len(sample), 1.5 * up):
            return ends, gap, fits(left, 0.5, keep=True)
    return ends, gap, left[:0]


def _on_other_segments(rows: Rows, slack: Array, left: Array, known: Rows, numeric: Array) -> Array:
    """Which of up to 2,000 unexplained rows plainly lie between two rows of another class."""
    result, left = np.zeros(len(rows), dtype=bool), left[:2000]
    for c in np.unique(known.labels):
        others = left[rows.labels[left] != c]
        as_if = Rows(rows.values[others], np.full(len(others), c))
        found = on_segments(as_if, slack[others], known, numeric, stages=2)
        result[others[is_telling(found, int(numeric.sum()))]] = True
    return result


def _value_findings(original: Dataset, known: Rows, rows: Rows, slack: Array) -> list[Finding]:
    odd = np.zeros(rows.values.shape, dtype=bool)
    for j, column in enumerate(original.schema.columns):
        values, old = rows.values[:, j], known.values[:, j]
        if column.levels is not None:
            odd[:, j] = ~np.isin(values, level_numbers(column.levels)) & ~np.isnan(values)
        else:
            low, high = np.fmin.reduce(old), np.fmax.reduce(old)
            odd[:, j] = (values < low - slack[:, j]) | (values > high + slack[:, j])
    findings = []
    for kind, problem, columns in (
        ("invalid level", "hold a level that the original lacks", original.categorical),
        ("out of range", "hold a value outside the original's range", ~original.categorical),
    ):
        names = [original.names[j] for j in np.flatnonzero(columns & odd.any(axis=0))]
        where = np.flatnonzero(odd[:, columns].any(axis=1))
        findings.append(Finding(kind, f"{problem}, in {listing(names, 5)}", where))
    return findings


def _oriented(
    original: Dataset, a: Array, b: Array, gap: Array
) -> tuple[Array, Array, Array, Array]:
    """Call that end the base for which the other is the closer neighbour; add both ranks."""
    on = np.flatnonzero((a >= 0) & (b >= 0))
    there, back = _ranks(original, a[on], b[on]), _ranks(original, b[on], a[on])
    used = np.minimum(there, back).sum(axis=1).argmin()  # the distance that the tool seems to use
    flip = back[used] < there[used]
    ranks, a, b, gap = np.zeros((2, len(a)), dtype=np.intp), a.copy(), b.copy(), gap.copy()
    ranks[:, on] = np.where(flip, back, there) % (DEEPEST_RANK + 1)
    a[on[flip]], b[on[flip]], gap[on[flip]] = b[on[flip]], a[on[flip]], 1 - gap[on[flip]]
    return a, b, gap, ranks


def _ranks(original: Dataset, base: Array, neighbour: Array) -> Array:
    """Under raw and scaled distance: 1 + how many rows of the class are closer to the base."""
    ranks = np.ones((2, len(base)), dtype=np.intp)
    for rank, scale in zip(ranks, (False, True)):
        space = space_of(original, scale=scale)
        length = np.sqrt(
            squared_distance(space.points(base) - space.points(neighbour), space.categorical)
        )
        for c in np.unique(original.class_index[base]):
            own = np.flatnonzero(original.class_index[base] == c)
            bases, which = np.unique(base[own], return_inverse=True)
            distance = space.near(bases, original.rows_of(c), DEEPEST_RANK + 1)[1][:, 1:]
            rank[own] += (distance[which] < length[own, None] * (1 - 1e-9)).sum(axis=1)
    return ranks
