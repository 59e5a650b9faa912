"""Records as a notebook displays them: fragments of HTML that leave the styling to it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import html
from .data import column_rows, data_lines
from .models import describe
from .summary import legend, result_rows
from .validation import drift_lines, performance_rows, validation_legend

if TYPE_CHECKING:
    from ..audit.findings import Audit
    from ..classifiers.model import Model
    from ..data.dataset import Dataset
    from ..evaluation.comparison import Comparison
    from ..evaluation.validation import Validation

MOST_COLUMNS = 40
MOST_LINES = 200  # of a model's description


def dataset_html(data: Dataset) -> str:
    """The classes and the columns, but no row."""
    if len(data) == 0:
        return fragment(html.tagged("p", ["No rows."]))
    heading = html.tagged("p", data_lines(data)[:1])
    return fragment(heading, html.table(column_rows(data, MOST_COLUMNS)), html.bullets(data.notes))


def comparison_html(comparison: Comparison) -> str:
    """The table and the verdict."""
    return fragment(
        html.table(result_rows(comparison), left=2),
        html.tagged("p", [legend(comparison)]),
        html.tagged("p", comparison.verdict.lines),
        html.bullets(comparison.notes),
    )


def validation_html(result: Validation) -> str:
    """The table and the drift."""
    return fragment(
        html.table(performance_rows(result)),
        html.tagged("p", [validation_legend(result)]),
        html.bullets([*drift_lines(result), *result.notes]),
    )


def audit_html(audit: Audit) -> str:
    """The kinds of row, and the findings."""
    counts = [[kind, f"{count:,}"] for kind, count in audit.counts.items()]
    questions = [f"Cannot tell {question}." for question in audit.cannot_tell]
    return fragment(
        html.tagged("p", [f"Recovered, {change}" for change in audit.recovered]),
        html.table([["kind of row", "rows"], *counts]),
        html.bullets([*map(str, audit.findings), *questions]),
        html.tagged("p", ["No findings."] if audit.clean else []),
        html.tagged("p", audit.notes),
    )


def model_html(model: Model) -> str:
    """What `describe` says."""
    lines = describe(model).splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [
            f"... and {len(lines) - MOST_LINES:,} more lines: see describe(model)"
        ]
    return fragment(html.tagged("pre", ["\n".join(lines)]))


def fragment(*parts: str) -> str:
    # These classes stop Jupyter from reading text between dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
