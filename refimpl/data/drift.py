"""New rows that are unlike the training rows: other units, unseen levels, or values now absent."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..errors import listing
from ..records import Array, record
from .align import as_frame, converted, match_columns, unmarked
from .schema import Column, Label, Schema
from .values import labels_of

FEWEST_ROWS = 5  # before a whole column can be called unlike training
MARGIN = 0.25  # of the training range: how far beyond it one row's value is still familiar


@record
class Drift:
    """One column's departure from training. It is `severe` when most of its values depart."""

    column: str
    message: str
    severe: bool


class _Seen(NamedTuple):
    """One column of new rows, beside what training had."""

    column: Column
    given: Array  # numbers, or codes of `levels`
    levels: tuple[Label, ...] | None
    encoded: Array
    low: float  # NaN where the schema does not say
    high: float
    missing_share: float

    @property
    def absent(self) -> Array:
        return np.asarray(np.isnan(self.given))

    @property
    def unseen(self) -> Array:
        return np.asarray(~self.absent & np.isnan(self.encoded))

    def outside(self, margin: float = 0) -> Array:
        reach = margin * (self.high - self.low)
        return np.asarray((self.encoded < self.low - reach) | (self.encoded > self.high + reach))


def drift(schema: Schema, x: Any) -> list[Drift]:
    """Compare new rows with the ranges, levels and missingness that a model was trained on.

    Args:
        schema: A model's `schema`.
        x: A Dataset, or rows as `predict` takes them.

    Returns:
        A `Drift` for each departure of each column.

    >>> model = ri.fit_logistic(ri.read_table("haberman"))
    >>> print(ri.drift(model.schema, [[540, 62, 3]])[0].message)
    column 'age': 1 of 1 values lie outside the training range 30 to 83
    """
    found = (check(seen) for seen in _columns(schema, x) for check in (_values, _missingness))
    return [departure for departure in found if departure]


def _values(seen: _Seen) -> Drift | None:
    odd, known = seen.unseen | seen.outside(), int((~seen.absent).sum())
    if not (count := int(odd.sum())):
        return None
    severe = known >= FEWEST_ROWS and 2 * count > known
    if seen.column.levels is not None:
        unseen = labels_of(np.unique(seen.given[odd]), seen.levels).tolist()
        what = f"are levels unseen in training ({listing(unseen, 4)}), which count as missing"
    else:
        what = f"lie outside the training range {seen.low:g} to {seen.high:g}"
        if severe:
            what += "; is the column in other units?"
    name = seen.column.name
    return Drift(name, f"column {name!r}: {count:,} of {known:,} values {what}", severe)


def _missingness(seen: _Seen) -> Drift | None:
    rows, count, usual = len(seen.given), int(seen.absent.sum()), seen.missing_share
    excess = count - rows * usual
    is_new = usual == 0 and count > 0
    if not (is_new or excess > max(rows / 10, 4 * np.sqrt(rows * usual * (1 - usual)))):
        return None
    name = seen.column.name
    message = f"{count:,} of {rows:,} values are missing, against {usual:.0%} in training"
    return Drift(name, f"column {name!r}: {message}", rows >= FEWEST_ROWS and 2 * excess > rows)


def unfamiliar(schema: Schema, x: Any) -> list[str]:
    """For each row, the inputs that training gave the model no experience of; "" if none."""
    found = [""] * len(as_frame(x).values)
    for seen in _columns(schema, x):
        problems = {
            "absent": seen.absent & (seen.missing_share == 0),
            "unseen": seen.unseen,
            "out of range": seen.outside(MARGIN),
        }
        for problem, rows in problems.items():
            for row in np.flatnonzero(rows).tolist():
                found[row] += f" and {seen.column.name} ({problem})"
    return [problems.removeprefix(" and ") for problems in found]


def _columns(schema: Schema, x: Any) -> Iterator[_Seen]:
    table = as_frame(x)
    for j, (column, source) in enumerate(zip(schema.columns, match_columns(table, schema))):
        given, levels = unmarked(table, source, column)
        has_range = schema.ranges is not None and column.levels is None
        low, high = schema.ranges[j] if has_range else (np.nan, np.nan)  # type: ignore[index]
        share = np.nan if schema.missing_shares is None else float(schema.missing_shares[j])
        yield _Seen(column, given, levels, converted(given, levels, column), low, high, share)
