"""A benchmark over many tables as text, JSON, a critical-difference figure and a page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..evaluation.ranks import LEVEL, cliques, differing
from ..text import aligned, number
from ..version import __version__
from . import html
from .figures import COLOURS, axes, plain_text
from .notebook import fragment

if TYPE_CHECKING:
    from ..benchmarking import Benchmark


def standing_rows(result: Benchmark) -> list[list[str]]:
    """The table that people read, under its headings."""
    tested = ["against", "change", "median", "wins", "ties", "losses", "p"]
    rows = [["classifier", "sampler", f"mean {result.metric}", "mean rank", *tested]]
    for method in result.methods:
        cells = [""] * len(tested)
        if duel := method.duel:
            changes = [number(value, sign="+") for value in (duel.difference, duel.median)]
            tally = [str(count) for count in (duel.wins, duel.ties, duel.losses)]
            cells = [method.baseline, *changes, *tally, number(duel.p_value)]
        figures = [number(method.mean), number(method.mean_rank, 2)]
        rows.append([method.classifier, method.sampler, *figures, *cells])
    return rows


def legend(result: Benchmark) -> str:
    """What the table's figures are."""
    ranked = sum(table.error is None for table in result.tables)
    counted = f"{ranked} of {len(result.tables)} tables"
    if len(result.scores) < ranked:
        counted += f", counted as {len(result.scores)} sources"
    return (
        f"Over {counted}, each by {result.repeats} x {result.folds}-fold cross-validation. Rank 1 "
        "is the best. p: Wilcoxon's signed-rank test with Holm's correction (Demšar 2006)."
    )


def findings(result: Benchmark) -> list[str]:
    """What the tests show, in words."""
    best = min(result.methods, key=lambda method: method.mean_rank)
    tested = [(method, method.duel) for method in result.methods if method.duel]
    lines = [
        f"{method.classifier}: {method.sampler} is {duel.finding} than {method.baseline} "
        f"({duel.difference:+.3f}; {duel.wins} wins, {duel.losses} losses)."
        for method, duel in tested
        if duel.finding != "not distinguishable"
    ]
    if tested and not lines:
        lines = ["No sampler is shown to differ from its baseline."]
        # Winning on all n tables has p = 2 / 2^n, which Holm multiplies by the number of tests.
        needed = int(2 * len(tested) / LEVEL).bit_length()
        if len(result.scores) < needed:
            lines.append(f"None could be: these tests need at least {needed} tables.")
    return [*lines, f"The best mean rank, {best.mean_rank:.2f}, is that of {best.name}."]


def benchmark_text(result: Benchmark) -> str:
    """The table and the findings."""
    table = aligned(standing_rows(result), left=2)
    return "\n\n".join([table, legend(result), "\n".join(findings(result))])


def benchmark_dict(result: Benchmark) -> dict[str, Any]:
    """Everything, as plain values for JSON."""
    tables = [
        {
            "name": table.name,
            "rows": table.rows,
            "positives": table.positives,
            "results": [
                {"sampler": sampler, "classifier": classifier, result.metric.name: score}
                for (sampler, classifier), score in table.scores.items()
            ],
            "notes": list(table.notes),
            "error": table.error,
        }
        for table in result.tables
    ]
    return {
        "metric": result.metric.name,
        "tables": tables,
        "methods": [asdict(method) for method in result.methods],
        "findings": findings(result),
        "notes": list(result.notes),
    }


def plot_critical_difference(result: Benchmark, ax: Any = None) -> Any:
    """Each method's mean rank. A bar joins methods of which no two are shown to differ.

    The bars come from signed-rank tests of all pairs with Holm's correction, and not from one
    critical distance, which would depend on which other methods were run.

    Args:
        result: What `benchmark` returned.
        ax: A matplotlib axes; by default a new one.

    Returns:
        The axes.
    """
    ax, order = axes(ax), np.argsort([method.mean_rank for method in result.methods], kind="stable")
    methods = [result.methods[j] for j in order]
    ranks, rows = [method.mean_rank for method in methods], np.arange(len(methods))
    bars = cliques(differing(result.scores[:, order]))
    for i, (first, last) in enumerate(bars):
        ends = ranks[first], ranks[last]
        ax.plot(ends, [-1 - i / 2] * 2, color=COLOURS[1], linewidth=4, solid_capstyle="round")
    ax.vlines(ranks, -1 - len(bars) / 2, rows, color="#bbbbbb", linewidth=0.8)
    ax.plot(ranks, rows, "o", color=COLOURS[0], markersize=4)
    ax.set_yticks(rows, [plain_text(method.name) for method in methods])
    ax.set(xlabel=f"mean rank by {plain_text(str(result.metric))} (1 is the best)")
    ax.set_ylim(len(methods) - 0.5, -1 - len(bars) / 2)
    ax.grid(axis="y", color="#eeeeee")
    return ax


def benchmark_fragment(result: Benchmark) -> str:
    """The table and the findings, for a notebook."""
    text = html.tagged("p", [legend(result), *findings(result)])
    return fragment(html.table(standing_rows(result), left=2), text, html.bullets(result.notes))


def benchmark_page(result: Benchmark, rerun: Sequence[str] = ()) -> str:
    """One self-contained HTML page. `rerun` gives lines such as the command."""
    caption = "Mean ranks. A bar joins methods of which no two are shown to differ."
    inches = 6, 1.4 + 0.22 * len(result.methods)
    figure = html.Panel(partial(plot_critical_difference, result), caption, inches)
    notes = [f"{table.name}: {note}" for table in result.tables for note in table.notes]
    sections = {
        "Findings": html.callout(findings(result)) + html.bullets(result.notes),
        "Standings": html.table(standing_rows(result), left=2)
        + html.tagged("p", [legend(result)], "small"),
        "Critical differences": html.figures([figure]),
        "Each table": html.table(_table_rows(result)) + html.bullets(notes, "small"),
        "To rerun": html.bullets(
            [*rerun, f"Versions: refimpl {__version__}, numpy {np.__version__}"]
        ),
    }
    return html.page("Which method is better, over many tables?", sections)


def _table_rows(result: Benchmark) -> list[list[str]]:
    rows = [["table", "rows", "rarest class", *(method.name for method in result.methods)]]
    for table in result.tables:
        if not table.error:
            scores = [table.scores[m.sampler, m.classifier] for m in result.methods]
            rows.append(
                [table.name, f"{table.rows:,}", f"{table.positives:,}", *map(number, scores)]
            )
    return rows
