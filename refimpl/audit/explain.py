"""`audit_rows`: what each row of anyone's resampled table is, and what is wrong with it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..data.dataset import Dataset, check_dataset
from ..errors import InputError, check_choice, check_count, listing
from ..records import Array
from .alignment import Aligned, align, is_foreign
from .findings import KINDS, SEGMENT, UNEXPLAINED, Audit, Finding, finding
from .given import given, given_test
from .leakage import leaks, locate_test
from .learned import learned_from_test
from .ranks import DEEPEST_RANK, distant_partners, oriented
from .rows import Rows, first_equal, match, occurrence
from .segments import Segments, is_telling, no_segments, on_segments, uncut, whole_columns
from .shares import changed_shares
from .without_original import audit_without_original


def audit_rows(
    original: Dataset | None,
    resampled: Any,
    *,
    test: Any = None,
    expect: str | None = None,
    k: int = 10,
) -> Audit:
    """Explain each row of anyone's resampled table, and look for leakage into a test set.

    Columns may have been renamed, dropped, scaled, imputed with a constant or made one-hot.

    Args:
        original: The whole table before resampling, or its training part. With None, the audit
            works from `resampled` and `test` alone.
        resampled: The training table: a Dataset, or a pair `(x, y)`.
        test: The test table, in the same columns as `resampled`.
        expect: With "smote", new rows must lie between near neighbours of their class.
        k: How many of a row's nearest count as near.

    Returns:
        An Audit: each row's `kind`, the `findings`, the preparation that was `recovered`, and
        what it `cannot_tell`.

    >>> data = ri.read_table("spectf")
    >>> x, y = ri.to_arrays(ri.smote(data, rng=0).data)
    >>> x = (x - x.mean(axis=0)) / x.std(axis=0)
    >>> audit = ri.audit_rows(data, (x[::2], y[::2]), test=(x[1::2], y[1::2]))
    >>> audit.findings[0].kind
    'synthetic test row'
    """
    check_choice("expect", expect, (None, "smote"))
    check_count("k", k)
    if k > DEEPEST_RANK:
        raise InputError(f"k must be at most {DEEPEST_RANK}, not {k}")
    if original is not None:
        check_dataset(original)
    elif test is None or expect:
        raise InputError("without the original, an audit needs test, and cannot check expect")
    source = None if original is None else given(original)
    table = given(resampled, like=source)
    held_out = None if test is None else given_test(test, table)
    if source is None:
        return audit_without_original(table, held_out)
    if (tables := align(source, table, held_out)) is not None:
        return _audit(tables, expect, k)
    audit = audit_without_original(table, held_out)
    reason = "how the rows came from the original: no column could be traced to it"
    nowhere = np.full(len(audit.kind), -1)
    kind = np.where(audit.kind == "original", "unexplained", audit.kind)
    return replace(
        audit, kind=kind, base=nowhere, neighbour=nowhere, cannot_tell=(reason, *audit.cannot_tell)
    )


def _audit(tables: Aligned, expect: str | None, k: int) -> Audit:
    known, numeric = tables.known, tables.numeric
    twin, rows = match(tables.rows, known, tables.categorical & ~numeric)
    times = np.bincount(first_equal(known, known), minlength=len(known))  # at each first row
    split = None if tables.test is None else locate_test(tables, tables.test, times)
    available = times if split is None else split.available
    pool = np.flatnonzero(available[first_equal(known, known)] > 0)

    found, truncated = _segments(rows, np.flatnonzero(twin < 0), known, pool, numeric)
    findings: list[Finding] = []
    notes: list[str] = []
    cannot_tell: list[str] = []
    if split is not None:
        found, findings, notes, cannot_tell = leaks(tables, split, rows, twin, found)
        findings += changed_shares(tables, split.test, split.is_part)
        findings += learned_from_test(tables, split)
    kind = np.where(twin < 0, UNEXPLAINED, occurrence(twin) >= times[twin])
    kind[~np.isnan(found.gap)] = SEGMENT

    left = np.flatnonzero(kind == UNEXPLAINED)
    gone = np.flatnonzero(available > np.bincount(twin[twin >= 0], minlength=len(known)))
    problems = [
        *_value_findings(tables, rows, twin),
        finding("integer truncation", truncated),
        finding("changed label", left[_relabelled(tables, rows[left], gone)]),
    ]
    base, neighbour, gap, ranks = oriented(tables, twin, found, pool)
    if expect and len(left) and not numeric.any():
        cannot_tell.append("whether SMOTE made the new rows: categories have no segments")
    elif expect:
        distant, reasons = distant_partners(tables, twin, found, k)
        problems += [finding("unexplained", left), *distant]
        cannot_tell += reasons
    return Audit(
        kind=np.array(KINDS)[kind],
        base=base,
        neighbour=neighbour,
        gap=gap,
        raw_rank=ranks[0],
        scaled_rank=ranks[1],
        findings=tuple(each for each in (*problems, *findings) if len(each.rows)),
        notes=tuple(notes),
        recovered=tables.recovered,
        cannot_tell=tuple(cannot_tell),
    )


def _segments(
    rows: Rows, new: Array, known: Rows, pool: Array, numeric: Array
) -> tuple[Segments, Array]:
    """The segment of each new row among a pool, and which fit one only if they were truncated."""
    whole, ends = whole_columns(rows[new], numeric), known[pool]

    def fits(which: Array, shift: float) -> Segments:
        return on_segments(uncut(rows[which], whole, ends, shift), ends, numeric).renumbered(pool)

    found = no_segments(len(rows)).updated(new, fits(new, 0))
    left = new[np.isnan(found.gap[new])]
    if not (whole.any() and len(left)):
        return found, left[:0]

    def misses(which: Array, shift: float) -> float:
        return float(np.mean(fits(which[:: max(1, len(which) // 300)], shift).first < 0))

    if (cut_down := misses(left, 0.5)) > 0.5:
        return found, left[:0]
    found = found.updated(left, fits(left, 0.5))
    # Rounding up is the control: luck would explain as many rows that way. Where luck explains
    # most rows in any way, it still tells if cutting down alone explains every one.
    is_plain = (len(left) >= 10 and 1 - cut_down >= 1.5 * (1 - misses(left, -0.5))) or (
        cut_down == misses(new, 0.5) == 0 < misses(new, -0.5)
    )
    return found, left[~np.isnan(found.gap[left]) & is_plain]


def _relabelled(tables: Aligned, rows: Rows, gone: Array) -> Array:
    """Which unexplained rows have an unknown label, or plainly come from another class."""
    result: Array = rows.labels < 0
    known, numeric = tables.known, tables.numeric
    for c in np.unique(known.labels):
        others = np.flatnonzero(rows.labels != c)
        as_if = rows[others].labelled(c)
        # An original row that has gone missing, or a point between two.
        result[others[match(as_if, known[gone], ~numeric)[0] >= 0]] = True
        found = on_segments(as_if[np.arange(min(2000, len(others)))], known, numeric, stages=2)
        result[others[:2000][is_telling(found, int(numeric.sum()))]] = True
    return result


def _value_findings(tables: Aligned, rows: Rows, twin: Array) -> Iterator[Finding]:
    known, categorical = tables.known.values, tables.categorical
    low, high = np.fmin.reduce(known), np.fmax.reduce(known)
    odd = (rows.values < low - rows.slack) | (rows.values > high + rows.slack)
    for j in np.flatnonzero(categorical):
        odd[:, j] = is_foreign(rows.values[:, j], known[:, j])
    odd[twin >= 0] = False
    for kind, problem, columns in (
        ("invalid level", "hold a level that the original lacks", categorical),
        ("out of range", "hold a value outside the original's range", ~categorical),
    ):
        names = [tables.names[j] for j in np.flatnonzero(columns & odd.any(axis=0))]
        where = np.flatnonzero(odd[:, columns].any(axis=1))
        yield Finding(kind, f"{problem}, in {listing(names, 5)}", where)
