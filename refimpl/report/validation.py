"""A validation as text and JSON."""

import math
from typing import Any

from ..classifiers.model import threshold
from ..evaluation.validation import Performance, Validation
from ..text import aligned, number
from .measures import digits, plain, span, title

SHOWN = (
    "auc",
    "average_precision",
    "sensitivity",
    "specificity",
    "precision",
    "negative_predictive_value",
    "g_mean",
    "accuracy",
    "brier",
    "calibration_intercept",
    "calibration_slope",
    "observed_over_expected",
    "net_benefit",
)
PARTS_PER_TABLE = 4  # side by side, in text


def performance_rows(result: Validation) -> list[list[str]]:
    """One line for each measure, and a column for all rows and for each level."""
    parts = [result.overall, *result.by.values()]
    rows = [["", "overall", *map(str, result.by)], ["rows", *(f"{p.rows:,}" for p in parts)]]
    if result.overall.patients < result.overall.rows:
        rows.append(["patients", *(f"{p.patients:,}" for p in parts)])
    two_classes = result.model.schema.positive_index is not None
    rows.append(
        ["positives" if two_classes else "rarest class", *(f"{p.positives:,}" for p in parts)]
    )
    for name in SHOWN:
        if not all(math.isnan(p.values[name]) for p in parts):
            rows.append([title(name), *(_cell(p, name) for p in parts)])
    return rows


def validation_legend(result: Validation) -> str:
    """What the table's figures are."""
    text = "In brackets, 95% intervals."
    if result.model.schema.positive_index is not None:
        text += (
            f" Calls and net benefit are at the model's threshold, {threshold(result.model):.3g}."
        )
    return text


def drift_lines(result: Validation) -> list[str]:
    """How all the rows depart from training, and where most of one level's do."""
    lines = [found.message for found in result.overall.drift]
    for level, part in result.by.items():
        lines += [f"in {level}, {found.message}" for found in part.drift if found.severe]
    return lines


def validation_text(result: Validation) -> str:
    """The table and the drift."""
    rows = performance_rows(result)
    parts = [
        aligned([[row[0], *row[start : start + PARTS_PER_TABLE]] for row in rows])
        for start in range(1, len(rows[0]), PARTS_PER_TABLE)
    ]
    parts.append(validation_legend(result))
    if lines := drift_lines(result):
        parts.append("\n  ".join(["Drift from training", *lines]))
    return "\n\n".join(parts) + "\n"


def validation_dict(result: Validation) -> dict[str, Any]:
    """Everything, as plain values for JSON."""
    schema = result.model.schema
    return {
        "overall": _part(result.overall),
        "by": {str(level): _part(part) for level, part in result.by.items()},
        "threshold": None if schema.positive_index is None else threshold(result.model),
        "notes": list(result.notes),
    }


def _cell(part: Performance, name: str) -> str:
    if math.isnan(part.values[name]):
        return "-"
    return f"{number(part.values[name], digits(name))} ({span(part.intervals[name], digits(name))})"


def _part(part: Performance) -> dict[str, Any]:
    return {
        "rows": part.rows,
        "patients": part.patients,
        "positives": part.positives,
        **{name: plain(value) for name, value in part.values.items()},
        "intervals": {name: list(map(plain, ends)) for name, ends in part.intervals.items()},
        "drift": [
            {"column": d.column, "message": d.message, "severe": d.severe} for d in part.drift
        ],
    }
