"""New rows that are unlike the training rows: other units, or levels never seen."""

from typing import Any

import numpy as np

from ..errors import listing
from ..records import record
from .align import as_frame, encode, match_columns
from .schema import Schema


@record
class Drift:
    """One column's departure from training. It is `severe` when most of its values depart."""

    column: str
    message: str
    severe: bool


def drift(schema: Schema, x: Any) -> list[Drift]:
    """Compare rows with the ranges and levels that a model's schema keeps."""
    table, found = as_frame(x), []
    encoded = encode(table, schema)
    for j, (column, source) in enumerate(zip(schema.columns, match_columns(table, schema))):
        given, values = table.values[:, source], encoded[:, j]
        known = ~np.isnan(given)
        if column.levels is not None:
            odd, levels = known & np.isnan(values), table.columns[source].levels
            unseen = [levels[int(v)] if levels else v for v in np.unique(given[odd]).tolist()]
            what = f"are levels unseen in training ({listing(unseen, 4)}), which count as missing"
        elif schema.ranges is not None:
            low, high = schema.ranges[j]
            odd = (values < low) | (values > high)
            what = f"lie outside the training range {low:g} to {high:g}"
        else:
            continue
        if count := int(odd.sum()):
            severe = bool(known.sum() >= 5 and 2 * count > known.sum())
            what += "; is the column in other units?" * (severe and column.levels is None)
            message = f"column {column.name!r}: {count:,} of {known.sum():,} values {what}"
            found.append(Drift(column.name, message, severe))
    return found
