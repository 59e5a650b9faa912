"""`read_table`: from a file to a Dataset, by giving each column its role."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..data.align import match_levels
from ..data.build import dataset
from ..data.dataset import Dataset
from ..data.frame import Frame
from ..data.markers import Markers, markers_by_column, unmatched_notes
from ..data.outcome import check_labels
from ..data.roles import DATE, IDENTIFIER, ROW_NUMBER
from ..data.schema import Column, Label, find_columns, folded, label_array
from ..data.values import factorise, is_number, is_whole, labels_of, whole_as_int
from ..errors import InputError
from ..records import Array, record
from .files import Source
from .formats import read_sheet
from .parse import Parsed, parse, refuse_stray_text, text_levels
from .sheet import Sheet
from .totals import refuse_totals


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

    def labels(self, column: str) -> Array:
        """Any column's text in each of the Dataset's rows; None where it is missing."""
        (j,) = find_columns(column, self.sheet.names, self.sheet.source)
        return labels_of(*text_levels(self.sheet, j))[self.rows]


def read_table(
    source: Source,
    *,
    target: str | int | None = None,
    positive: Any = None,
    features: Any = None,
    drop: Any = (),
    categorical: Any = (),
    numeric: Any = (),
    whole: Any = (),
    group: str | int | None = None,
    groups: bool = True,
    weights: str | int | None = None,
    missing: Any = (),
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Read delimited text, ARFF or KEEL. Its columns get their roles as in `dataset`.

    Columns are given by name or position.

    Args:
        source: A file, the name of a bundled table, or "-" for standard input.
        target: The outcome; by default the last column.
        positive: The label of interest, or several to set against the rest.
        features: Learn from these columns only, whatever they look like.
        drop: Columns not to learn from. One of them may still name the patient.
        categorical: Columns whose cells are categories, exactly as typed.
        numeric: Columns whose every cell is a measurement, even 007 or 999.
        whole: Numeric columns whose synthetic values are rounded.
        group: The column of patients; by default it is sought.
        groups: False says that no rows belong together, not even twins.
        weights: The column of training weights.
        missing: Further markers of a missing value: a list, or `{column: markers}`.
        decimal: "." or ","; by default the file shows it.
        header: Whether the first row holds names; by default the file shows it.
        encoding: The text's encoding.

    Returns:
        The Dataset. Its `notes` say what was left out or noticed.

    >>> ri.read_table("haberman")
    Dataset(306 rows x 3 columns, classes {'died': 81, 'survived': 225})
    """
    group, groups = (None, False) if group is False else (group, groups)
    as_text = np.atleast_1d(np.array(categorical, dtype=object)).tolist() + [group]
    sheet = read_sheet(source, encoding, header, decimal, missing, as_text=as_text)
    roles = {"features": features, "drop": drop, "categorical": categorical, "numeric": numeric}
    return to_table(sheet, target, positive, group, weights, groups, whole=whole, **roles).data


def to_table(
    sheet: Sheet,
    target: str | int | None = None,
    positive: Any = None,
    group: str | int | None = None,
    weights: str | int | None = None,
    groups: bool = True,
    **roles: Any,
) -> Table:
    """A sheet's Dataset. `roles` are `features`, `drop`, `categorical`, `numeric` and `whole`."""
    at = _places(sheet, target=target, group=group, weights=weights, **roles)
    if at.group and not groups:
        raise InputError("name a group or pass groups=False, not both")
    markers = markers_by_column(sheet.markers, sheet.names)
    labels = parse(sheet, at.outcome, markers=markers[at.outcome])
    wanted = _wanted_columns(sheet, at, markers)
    refuse_totals(sheet, wanted, labels)
    _refuse_stray_text(sheet, at, wanted)
    # Leaving the patient's column out must not hide it, so the other columns are read too.
    others = [j for j in range(len(sheet.names)) if j not in wanted and j not in at.carried]
    columns = wanted | {j: _parse_leniently(sheet, j, markers[j]) for j in others}
    rows = np.flatnonzero(~np.isnan(labels.values))
    y, classes = _labels(sheet, at.outcome, labels, rows)

    def names(places: list[int]) -> list[str]:
        return [sheet.names[j] for j in places if j in columns]

    whose, row_weights = _groups(sheet, at.group, rows, groups), _weights(sheet, at.weights, rows)
    try:
        data = dataset(
            to_frame(sheet, columns, rows),
            y,
            features=names(at.features),
            drop=names(others),
            categorical=names(at.categorical) or None,
            numeric=names(at.numeric),
            whole=names(at.whole),
            positive=None if positive is None else _as_labels(positive, classes),
            groups=whose,
            weights=row_weights,
            target=sheet.names[at.outcome],
        )
    except InputError as error:
        raise InputError(f"{sheet.source}: {error}") from None
    notes = [*data.notes, *(n for column in (*wanted.values(), labels) for n in column.notes)]
    if unlabelled := len(sheet.lines) - len(rows):
        notes.append(f"{unlabelled:,} of {len(sheet.lines):,} rows have no label and are left out")
    notes += unmatched_notes(markers, {m for c in (*columns.values(), labels) for m in c.found})
    schema = replace(
        data.schema,
        target_missing=markers[at.outcome],
        decimal=sheet.decimal,
        group=sheet.names[at.group[0]] if at.group else data.schema.group,
        left_out=() if at.features else data.schema.left_out,  # those are in the caller's order
    )
    features = tuple(find_columns(data.names, sheet.names, "features"))
    patient = find_columns(schema.group or (), sheet.names, "group")
    data = replace(data, schema=schema, notes=tuple(notes))
    return Table(data, sheet, rows, features, (*at.carried, *patient))


class _Places(NamedTuple):
    """Where in the sheet the columns are that the caller named."""

    outcome: int
    group: list[int]
    weights: list[int]
    features: list[int]
    drop: list[int]
    categorical: list[int]
    numeric: list[int]
    whole: list[int]

    @property
    def carried(self) -> list[int]:
        return [self.outcome, *self.group, *self.weights]

    def kind(self, j: int) -> str | None:
        return "numeric" if j in self.numeric else "nominal" if j in self.categorical else None


def _places(sheet: Sheet, **keys: Any) -> _Places:
    found = {k: [] if v is None else find_columns(v, sheet.names, k) for k, v in keys.items()}
    (outcome,) = found.pop("target") or [
        len(sheet.names) - 1 if sheet.output is None else sheet.output
    ]
    at = _Places(outcome, **found)
    if len(set(at.carried)) < len(at.carried) or outcome in at.features + at.drop:
        raise InputError(
            f"the target is {sheet.names[outcome]!r}; it, the group and the weights must be "
            "different columns, and it cannot be a feature or be dropped"
        )
    return at


def _wanted_columns(sheet: Sheet, at: _Places, markers: list[Markers]) -> dict[int, Parsed]:
    unwanted = {*at.carried, *at.drop}
    wanted = [
        j for j in at.features or sheet.inputs or range(len(sheet.names)) if j not in unwanted
    ]
    if not wanted:
        raise InputError(f"{sheet.source} has no column to learn from")
    return {j: parse(sheet, j, at.kind(j), markers[j]) for j in wanted}


def _refuse_stray_text(sheet: Sheet, at: _Places, columns: dict[int, Parsed]) -> None:
    for j, column in columns.items():
        kind = at.kind(j) or (sheet.kinds or {}).get(j)
        if kind not in ("nominal", "date") and not _is_row_names(sheet, j, column):
            refuse_stray_text(sheet, j, column, numeric=kind == "numeric")


def _parse_leniently(sheet: Sheet, j: int, markers: Markers) -> Parsed:
    try:
        return parse(sheet, j, markers=markers)
    except InputError:
        return parse(sheet, j, "nominal", markers)


def to_frame(sheet: Sheet, columns: dict[int, Parsed], rows: Array) -> Frame:
    """Some rows of parsed columns, with what the file itself says about them."""
    values = np.empty((len(rows), len(columns)), order="F")
    described, declared, not_features = [], [], []
    for i, (j, column) in enumerate(columns.items()):
        values[:, i] = column.values if len(rows) == len(column.values) else column.values[rows]
        described.append(Column(sheet.names[j], column.levels, missing=column.markers))
        if column.levels is not None:
            declared.append(i)
        if (sheet.kinds or {}).get(j) == "date":
            not_features.append((i, DATE))
        elif _is_row_names(sheet, j, column):
            not_features.append((i, ROW_NUMBER if column.levels is None else IDENTIFIER))
    return Frame(values, tuple(described), True, tuple(declared), tuple(not_features))


def _is_row_names(sheet: Sheet, j: int, column: Parsed) -> bool:
    """pandas and R write their index first, and without a name."""
    if j > 0 or not sheet.header or sheet.header[0].strip():
        return False
    return is_whole(column.values) and 3 * len(np.unique(column.values)) > len(column.values)


def _labels(sheet: Sheet, j: int, labels: Parsed, rows: Array) -> tuple[Array, tuple[Label, ...]]:
    codes, classes = labels.values[rows], labels.levels
    if classes is None:
        codes, numbers = factorise(codes)
        classes = whole_as_int(numbers)
    elif 2 < len(classes) <= sum(map(is_number, classes)) + 1 and sheet.kinds is None:
        refuse_stray_text(sheet, j, labels, numeric=True)
    check_labels(classes, len(rows), f"{sheet.source}: the target column {sheet.names[j]!r}")
    return label_array(classes)[codes.astype(np.intp)], classes


def _as_labels(positive: Any, classes: tuple[Label, ...]) -> list[Label]:
    """The labels as the file has them, since a command line gives only text."""
    wanted = tuple(np.atleast_1d(np.array(positive, dtype=object)).tolist())
    as_numbers = tuple(float(v) if is_number(v) else v for v in wanted)
    found = zip(wanted, match_levels(wanted, classes), match_levels(as_numbers, classes))
    return [next((classes[i] for i in places if i is not None), v) for v, *places in found]


def _groups(sheet: Sheet, columns: list[int], rows: Array, is_sought: bool) -> Array | bool | None:
    """`dataset`'s argument."""
    if columns:
        return group_labels(sheet, columns[0], rows)
    return None if is_sought else False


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
    column = parse(sheet, columns[0], "numeric")
    refuse_stray_text(sheet, columns[0], column, numeric=True)
    if (bad := ~(column.values[rows] > 0)).any():
        raise sheet.error(columns[0], rows[bad.argmax()], "is not a weight above 0")
    return np.asarray(column.values[rows])
