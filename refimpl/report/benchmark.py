"""A benchmark over many tables as text, JSON, a critical-difference figure and a page."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ..evaluation.ranks import LEVEL
from ..evaluation.verdict import title
from ..text import aligned, number

if TYPE_CHECKING:
    from ..benchmarking import Benchmark


def standing_rows(result: Benchmark) -> list[list[str]]:
    """The table that people read, under its headings."""
    tested = ["against", "change", "median", "wins", "ties", "losses", "p"]
    rows = [["classifier", "sampler", f"mean {title(result.metric)}", "mean rank", *tested]]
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
                {"sampler": sampler, "classifier": classifier, result.metric: score}
                for (sampler, _, classifier), score in (table.scores or {}).items()
                if isinstance(score, float)
            ],
            "notes": list(table.notes),
            "error": table.error,
        }
        for table in result.tables
    ]
    return {
        "metric": result.metric,
        "tables": tables,
        "methods": [asdict(method) for method in result.methods],
        "findings": findings(result),
        "notes": list(result.notes),
    }
