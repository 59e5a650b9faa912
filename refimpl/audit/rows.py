"""Tables from different sources, brought to common numbers so that their rows can be matched."""

from typing import Any

import numpy as np

from ..data.align import as_frame, match_columns, match_levels, spelling
from ..data.dataset import Dataset
from ..data.design import fit_scaling
from ..data.duplicates import distinct_rows
from ..data.frame import Frame
from ..data.schema import Label, Schema
from ..data.values import as_array, factorise, is_number, translate
from ..errors import InputError, listing
from ..neighbours.search import search
from ..records import Array, record
from .precision import tolerance


@record
class Rows:
    """Values in the original's columns. A level that is a number is that number, else its code."""

    values: Array
    labels: Array  # index among the original's classes, or -1 for another label

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: Array) -> "Rows":
        return Rows(self.values[index], self.labels[index])


def level_numbers(levels: tuple[Label, ...]) -> list[float]:
    """What stands for each level. Numbers stay, so that 0.4 in a 0/1 column can be seen."""
    is_text = any(isinstance(level, str) for level in levels)
    return [float(i if is_text else level) for i, level in enumerate(levels)]


def rows_like(table: Any, schema: Schema) -> Rows:
    """A Dataset, or `(x, y)`, with nothing refused that an audit should report."""
    if isinstance(table, Dataset):
        x, codes, labels = as_frame(table), table.class_index.astype(float), table.classes
    elif isinstance(table, tuple) and len(table) == 2:
        x, (codes, labels) = as_frame(table[0]), factorise(as_array(table[1]).reshape(-1))
    else:
        raise InputError("a table to audit must be a Dataset, or a pair (x, y)")
    if len(codes) != len(x.values) or len(codes) == 0:
        raise InputError(f"a table to audit has {len(x.values)} rows and {len(codes)} labels")
    pairs = zip(match_columns(x, schema), schema.columns)
    values = np.column_stack([_column(x, j, column.levels) for j, column in pairs])
    classes = translate(codes, match_levels(labels, schema.classes))
    return Rows(values, np.fmax(classes, -1).astype(np.intp))


def _column(x: Frame, j: int, wanted: tuple[Label, ...] | None) -> Array:
    values, levels = x.values[:, j], x.columns[j].levels
    if wanted is None or not any(isinstance(level, str) for level in wanted):
        if levels is None:
            return values
        if wanted is None and (text := [v for v in levels if not is_number(v)]):
            raise InputError(f"column {x.names[j]!r} is numeric, but holds {listing(text, 3)}")
        truth = {"true": 1.0, "false": 0.0}
        numbers = [
            float(v) if is_number(v) else truth.get(spelling(v).lower(), -1e9) for v in levels
        ]
        return translate(values, numbers)
    codes, levels = factorise(values) if levels is None else (values, levels)
    found = match_levels(levels, wanted)
    return translate(codes, [len(wanted) + i if at is None else at for i, at in enumerate(found)])


def match(rows: Rows, known: Rows, categorical: Array) -> tuple[Array, Array]:
    """The first known row that each row equals, label included, or -1; and the tolerances.

    Equal means within the digits that the rows were written with.
    """
    twin = first_equal(rows, known)
    slack = np.zeros(rows.values.shape)
    if len(rest := np.flatnonzero(twin < 0)):
        slack[rest] = tolerance(rows.values[rest]) * ~categorical
        # Rounding to whole numbers would leave too little to tell rows apart by.
        allowed = np.where(slack[rest] < 0.4, slack[rest], 3e-7 * np.abs(rows.values[rest]))
        centre, factor = fit_scaling(known.values)
        for c in np.intersect1d(rows.labels[rest], known.labels):
            asked, own = np.flatnonzero(rows.labels[rest] == c), np.flatnonzero(known.labels == c)
            given = rows.values[rest[asked]]
            there, here = (
                np.nan_to_num((v - centre) * factor, nan=-9).clip(-1e15, 1e15)
                for v in (known.values[own], given)
            )
            best = own[search(there, here, 1, np.zeros(len(factor), dtype=bool))[0][:, 0]]
            close = np.abs(given - known.values[best]) <= allowed[asked]
            same = (close | (np.isnan(given) & np.isnan(known.values[best]))).all(axis=1)
            twin[rest[asked[same]]] = best[same]
    return twin, slack


def first_equal(rows: Rows, known: Rows) -> Array:
    """The first known row that is exactly each row, label included, or -1."""
    first, kind = distinct_rows(
        np.vstack([np.column_stack([r.values, r.labels]) for r in (known, rows)])
    )
    twin = first[kind[len(known) :]]
    return np.where(twin < len(known), twin, -1)


def occurrence(keys: Array) -> Array:
    """How many equal keys come before each one."""
    order = np.argsort(keys, kind="stable")
    result = np.empty(len(keys), dtype=np.intp)
    result[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return result
