"""`read_table`: from a file to a Dataset, by giving each column its role."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..data.align import match_levels
from ..data.build import check_labels, dataset
from ..data.dataset import Dataset
from ..data.frame import Frame
from ..data.schema import Column, Label, find_columns, folded, label_array
from ..data.values import factorise, is_number, whole_as_int
from ..errors import InputError
from ..records import Array, record
from .files import Source
from .formats import read_sheet
from .parse import Parsed, parse, refuse_stray_text, text_levels
from .sheet import Sheet
from .suspects import REPEATED, not_a_feature, refuse_totals


@record
class Table:
    """A Dataset, and where in the sheet it came from."""

    data: Dataset
    sheet: Sheet
    rows: Array
    features: tuple[int, ...]
    carried: tuple[int, ...]  # the target, group and weights: a new row takes these from its base

    @property
    def lines(self) -> Array:
        """The line of the file on which each of the Dataset's rows starts."""
        return np.array(self.sheet.lines).take(self.rows)


def read_table(
    source: Source,
    *,
    target: str | int | None = None,
    positive: Any = None,
    features: Any = None,
    drop: Any = (),
    categorical: Any = (),
    whole: Any = (),
    group: str | int | None = None,
    weights: str | int | None = None,
    missing: Sequence[str] = (),
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Read delimited text, ARFF or KEEL from a file, a bundled name or "-" for standard input.

    The target is the last column by default. Identifiers, dates and free text are left out unless
    `features` or `categorical` names them; the Dataset's `notes` say what was left out.
    """
    sheet = read_sheet(source, encoding, header, decimal, missing, as_text=group)
    roles = {"features": features, "drop": drop, "categorical": categorical, "whole": whole}
    return to_table(sheet, target, positive, group, weights, **roles).data


def to_table(
    sheet: Sheet,
    target: str | int | None = None,
    positive: Any = None,
    group: str | int | None = None,
    weights: str | int | None = None,
    *,
    features: Any = None,
    drop: Any = (),
    categorical: Any = (),
    whole: Any = (),
    will_split: bool = True,
) -> Table:
    """Give the columns their roles. Rows that `will_split` must not hide a repeated identifier."""

    def find(keys: Any, option: str) -> list[int]:
        return [] if keys is None else find_columns(keys, sheet.names, option)

    (outcome,) = find(target, "target") or [
        len(sheet.names) - 1 if sheet.output is None else sheet.output
    ]
    grouping, weighting = find(group, "group"), find(weights, "weights")
    carried, declared = [outcome, *grouping, *weighting], set(find(categorical, "categorical"))
    named, dropped = find(features, "features"), find(drop, "drop")
    if len(set(carried)) < len(carried) or outcome in named + dropped:
        raise InputError(
            f"the --target is {sheet.names[outcome]!r}; it, the group and the weights must be "
            "different columns, and it cannot be a feature or be dropped"
        )
    wanted = named or sheet.inputs or range(len(sheet.names))
    unwanted = {*carried, *dropped}
    columns = {j: parse(sheet, j, keep_case=j in declared) for j in wanted if j not in unwanted}
    labels = parse(sheet, outcome)
    refuse_totals(sheet, columns | {outcome: labels})
    left_out = _screen(sheet, columns, declared, set(named), will_split and not grouping)
    columns = {j: column for j, column in columns.items() if j not in left_out}
    notes = [
        f"column {sheet.names[j]!r} looks like {kind} and is left out"
        for j, kind in left_out.items()
    ]
    if not columns:
        raise InputError("; ".join([f"{sheet.source} has no column to learn from", *notes]))
    rows = np.flatnonzero(~np.isnan(labels.values))
    if unlabelled := len(sheet.lines) - len(rows):
        notes.append(f"{unlabelled:,} of {len(sheet.lines):,} rows have no label and are left out")
    y, classes = _labels(sheet, outcome, labels, rows)
    kinds = sheet.kinds or {}
    asked = [
        j in declared or c.levels is not None or kinds.get(j) == "nominal"
        for j, c in columns.items()
    ]
    data = dataset(
        to_frame(sheet, columns, rows, tuple(np.flatnonzero(asked).tolist())),
        y,
        whole=[sheet.names[j] for j in find(whole, "whole") if j in columns],
        positive=None if positive is None else _as_labels(positive, classes),
        groups=group_labels(sheet, grouping[0], rows) if grouping else None,
        weights=_weights(sheet, weighting, rows),
        target=sheet.names[outcome],
    )
    notes += [note for column in (*columns.values(), labels) for note in column.notes]
    return Table(replace(data, notes=tuple(notes)), sheet, rows, tuple(columns), tuple(carried))


def to_frame(
    sheet: Sheet, columns: dict[int, Parsed], rows: Array, declared: tuple[int, ...] = ()
) -> Frame:
    """Some rows of parsed columns."""
    values = np.empty((len(rows), len(columns)), order="F")
    for place, column in zip(values.T, columns.values()):
        place[:] = column.values if len(rows) == len(column.values) else column.values[rows]
    described = tuple(Column(sheet.names[j], column.levels) for j, column in columns.items())
    return Frame(values, described, True, declared)


def _screen(
    sheet: Sheet, columns: dict[int, Parsed], declared: set[int], named: set[int], may_leak: bool
) -> dict[int, str]:
    """The columns to leave out, and what they look like. What cannot be decided is refused."""
    left_out = {}
    for j, column in columns.items():
        name, kind = sheet.names[j], (sheet.kinds or {}).get(j)
        if j in declared or (kind == "nominal" and len(column.levels or ()) <= 20):
            continue
        looks = "a date" if kind == "date" else not_a_feature(name, column)
        if kind != "nominal" and looks in (None, "an identifier or free text"):
            refuse_stray_text(sheet, j, column, numeric=kind == "numeric")
        if looks == REPEATED and may_leak and j not in named:
            raise InputError(
                f"{sheet.source}: column {name!r} looks like {REPEATED}. Rows of one patient must "
                f"stay in one fold, so pass --group {name!r}; or, if it is not one, "
                f"--drop it, or name it in --categorical or --features"
            )
        if looks and j not in named:
            left_out[j] = looks
    return left_out


def _labels(sheet: Sheet, j: int, labels: Parsed, rows: Array) -> tuple[Array, tuple[Label, ...]]:
    codes, classes = labels.values[rows], labels.levels
    if classes is None:
        codes, numbers = factorise(codes)
        classes = whole_as_int(numbers)
    elif 2 < len(classes) <= sum(map(is_number, classes)) + 1 and sheet.kinds is None:
        refuse_stray_text(sheet, j, labels, numeric=True)
    check_labels(classes, len(rows), f"{sheet.source}: the --target column {sheet.names[j]!r}")
    return label_array(classes)[codes.astype(np.intp)], classes


def _as_labels(positive: Any, classes: tuple[Label, ...]) -> list[Label]:
    """The labels as the file has them, since a command line gives only text."""
    wanted = tuple(np.atleast_1d(np.array(positive, dtype=object)).tolist())
    as_numbers = tuple(float(v) if is_number(v) else v for v in wanted)
    found = zip(wanted, match_levels(wanted, classes), match_levels(as_numbers, classes))
    return [next((classes[i] for i in places if i is not None), v) for v, *places in found]


def group_labels(sheet: Sheet, j: int, rows: Array) -> Array:
    """The group of each of the rows."""
    codes, texts = text_levels(sheet, j)  # as text, since long numbers would lose digits
    if (absent := np.isnan(codes[rows])).any():
        raise sheet.error(j, rows[absent.argmax()], "is missing, but every row needs its group")
    usual = {folded(text): text for text in texts}
    return label_array([usual[folded(text)] for text in texts])[codes[rows].astype(np.intp)]


def _weights(sheet: Sheet, columns: list[int], rows: Array) -> Array | None:
    if not columns:
        return None if sheet.weights is None else sheet.weights[rows]
    column = parse(sheet, columns[0])
    refuse_stray_text(sheet, columns[0], column, numeric=True)
    if (bad := ~(column.values[rows] > 0)).any():
        raise sheet.error(columns[0], rows[bad.argmax()], "is not a weight above 0")
    return np.asarray(column.values[rows])
