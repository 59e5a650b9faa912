"""How a table was read, and what its columns hold, without any single row's values."""

from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..data.schema import Column
from ..evaluation.scores import class_of_interest
from ..records import Array

MOST_NAMES = 40
MOST_COLUMNS = 200
FEWEST_DESCRIBED = 5  # rows; a figure from fewer is close to a patient's own value


def data_text(source: str, data: Dataset) -> str:
    """How the data was read, as a command first says it."""
    return f"{source}: " + "\n  ".join(data_lines(data)) + "\n"


def data_lines(data: Dataset) -> list[str]:
    """How the data was read."""
    counts = ", ".join(f"{label!r} {count:,}" for label, count in zip(data.classes, data.counts))
    groups = "" if data.groups is None else f" in {len(set(data.groups.tolist())):,} groups"
    lines = [f"{len(data):,} rows{groups}; target {data.schema.target!r}: {counts}"]
    if (positive := data.schema.positive_index) is not None:
        lines.append(f"positive class: {data.positive!r} ({data.counts[positive] / len(data):.1%})")
    for kind, flags in (("numeric", ~data.categorical), ("categorical", data.categorical)):
        if names := [name for name, flag in zip(data.names, flags) if flag]:
            shown = names if len(names) <= MOST_NAMES else [*names[:MOST_NAMES], "..."]
            lines.append(f"{len(names)} {kind}: {', '.join(shown)}")
    if missing := int(np.isnan(data.encoded).sum()):
        lines.append(f"{missing:,} missing values ({missing / data.encoded.size:.1%})")
    return lines


def data_dict(data: Dataset) -> dict[str, Any]:
    """How the data was read, for JSON."""
    return {
        "rows": len(data),
        "features": len(data.names),
        "positives": int(data.counts[class_of_interest(data)]),
        "target": data.schema.target,
        "positive": data.positive,
        "classes": dict(zip(map(str, data.classes), data.counts.tolist())),
        "numeric": [c.name for c in data.schema.columns if c.levels is None],
        "categorical": [c.name for c in data.schema.columns if c.levels is not None],
    }


def column_rows(data: Dataset, most: int = MOST_COLUMNS) -> list[list[str]]:
    """A paper's first table: each column's usual values, and how often it is missing."""
    rows = [["column", "mean (SD), or commonest levels", "missing"]]
    for column, values in zip(data.schema.columns[:most], data.encoded.T):
        missing = np.isnan(values)
        rows.append([column.name, _usual(column, values[~missing]), f"{missing.mean():.1%}"])
    if len(data.names) > most:
        rows.append([f"and {len(data.names) - most:,} more", "", ""])
    return rows


def _usual(column: Column, known: Array) -> str:
    if len(known) < FEWEST_DESCRIBED:
        return "-"
    if column.levels is None:
        return f"{known.mean():.4g} ({known.std(ddof=1):.3g})"
    counts = np.bincount(known.astype(np.intp))
    common = [c for c in np.argsort(-counts, kind="stable")[:4] if counts[c] >= FEWEST_DESCRIBED]
    shown = [f"{column.levels[c]} {counts[c] / len(known):.0%}" for c in common]
    if others := np.count_nonzero(counts) - len(common):
        shown.append(f"{others:,} rarer")
    return ", ".join(shown)
