"""A comparison as text, JSON, CSV and Markdown."""

from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..evaluation.comparison import Comparison
from ..evaluation.grid import Result
from ..evaluation.scores import METRICS, Scores
from ..evaluation.splits import Splits
from ..evaluation.verdict import Difference, title
from .tables import aligned, as_csv, as_markdown, number, plain_markdown

FIGURES = (*METRICS, "calibration_intercept", "calibration_slope")
HEADINGS = {
    "auc": "AUC",
    "g_mean": "g-mean",
    "sensitivity": "sens",
    "specificity": "spec",
    "accuracy": "acc",
    "brier": "Brier",
    "calibration_intercept": "intercept",
    "calibration_slope": "slope",
}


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
            lines.append(
                f"{len(names)} {kind}: {', '.join(names[:40])}{', ...' * (len(names) > 40)}"
            )
    if missing := int(np.isnan(data.encoded).sum()):
        lines.append(f"{missing:,} missing values ({missing / data.encoded.size:.1%})")
    return lines


def protocol(splits: Splits) -> str:
    """How the scores were obtained."""
    if splits.test is not None:
        return f"a separate test set of {len(splits.test):,} rows"
    repeated = f", repeated {len(splits.fold)} times" * (len(splits.fold) > 1)
    grouped = ", grouped" * (splits.data.groups is not None)
    return f"stratified{grouped} {splits.folds}-fold cross-validation{repeated}"


def score_cells(scores: Scores | None, data: Dataset, metric: str) -> dict[str, str]:
    """Headings and figures: the tested metric first, with its interval."""
    if data.schema.positive_index is None:
        shown = ["auc", "g_mean", "accuracy", "brier"]
    else:
        shown = list(HEADINGS)
    cells = {}
    for name in dict.fromkeys([metric, *shown]):
        digits = 2 if name.startswith("calibration") else 3
        cells[HEADINGS.get(name, title(name))] = number(getattr(scores, name, None), digits)
        if name == metric:
            cells["95% interval"] = (
                "..".join(map(number, scores.interval(name))) if scores else "not fitted"
            )
    for c, label in enumerate(data.classes if data.schema.positive_index is None else ()):
        cells[f"recall {label}"] = number(scores.recalls[c] if scores else None)
    return cells


def result_rows(comparison: Comparison) -> list[list[str]]:
    """The table that people read, under its headings."""
    within = {d.result: d for d in comparison.verdict.within}
    rows = []
    for r in comparison.results:
        cells = score_cells(r.scores, comparison.splits.data, comparison.metric)
        test = within.get(r)
        change = (
            [number(test.estimate.value, sign="+"), number(test.p_value, 2)] if test else ["", ""]
        )
        figures = list(cells.values())
        rows.append([r.classifier, r.method, *figures[:2], *change, *figures[2:]])
    return [["classifier", "sampler", *list(cells)[:2], "change", "p", *list(cells)[2:]], *rows]


def legend(comparison: Comparison) -> str:
    """What the table's figures are."""
    return (
        f"Scores from {protocol(comparison.splits)}. Change and p (Holm-corrected): "
        f"{title(comparison.metric)} against the same classifier unbalanced."
    )


def to_text(comparison: Comparison) -> str:
    """The table and the verdict."""
    table = aligned(result_rows(comparison), left=2)
    return f"{table}\n\n{legend(comparison)}\n\nVerdict\n{comparison.verdict}\n"


def to_markdown(comparison: Comparison) -> str:
    """How the data was read, the table and the verdict."""
    data, verdict = (
        "\n".join(f"- {plain_markdown(line)}" for line in lines)
        for lines in (data_lines(comparison.splits.data), comparison.verdict.lines)
    )
    table = as_markdown(result_rows(comparison), left=2)
    parts = ["## Data", data, "## Results", table, legend(comparison), "## Verdict", verdict]
    return "\n\n".join(parts) + "\n"


def to_dict(comparison: Comparison) -> dict[str, Any]:
    """Everything, as plain values for JSON. What is undefined is None."""
    data, verdict = comparison.splits.data, comparison.verdict
    positive = data.schema.positive_index
    within, overall = (
        {d.result: d for d in tests} for tests in (verdict.within, verdict.against_best)
    )
    return {
        "data": {
            "rows": len(data),
            "features": len(data.names),
            "positives": int(data.counts.min() if positive is None else data.counts[positive]),
            "target": data.schema.target,
            "positive": data.positive,
            "classes": dict(zip(map(str, data.classes), data.counts.tolist())),
            "numeric": [c.name for c in data.schema.columns if c.levels is None],
            "categorical": [c.name for c in data.schema.columns if c.levels is not None],
        },
        "protocol": protocol(comparison.splits),
        "metric": comparison.metric,
        "results": [
            _cell(r, comparison)
            | {"against_own": _test(within.get(r)), "against_best": _test(overall.get(r))}
            for r in comparison.results
        ],
        "column_aucs": dict(zip(data.names, map(_plain, comparison.column_aucs))),
        "verdict": {"claims_gain": verdict.claims_gain, "text": str(verdict)},
        "notes": [*data.notes, *comparison.notes],
    }


def to_csv(comparison: Comparison) -> str:
    """One line per cell, with every figure in full."""
    rows = []
    for cell in to_dict(comparison)["results"]:
        test, (low, high) = cell["against_own"] or {}, cell["interval"]
        flat = {key: cell[key] for key in ("sampler", "ratio", "classifier", *FIGURES)}
        flat |= {f"recall_{label}": value for label, value in cell["recalls"].items()}
        flat |= {f"{comparison.metric}_low": low, f"{comparison.metric}_high": high}
        flat |= {key: test.get(key) for key in ("difference", "p_value", "finding")}
        flat["error"] = cell["error"]
        rows.append(["" if value is None else str(value) for value in flat.values()])
    return as_csv([list(flat), *rows])


def _cell(r: Result, comparison: Comparison) -> dict[str, Any]:
    classes = comparison.splits.data.classes
    interval = r.scores.interval(comparison.metric) if r.scores else (None, None)
    recalls = map(_plain, r.scores.recalls if r.scores else [None] * len(classes))
    return {
        "sampler": r.sampler,
        "ratio": _plain(r.ratio),
        "classifier": r.classifier,
        **{name: _plain(getattr(r.scores, name, None)) for name in FIGURES},
        "recalls": dict(zip(map(str, classes), recalls)),
        "interval": list(map(_plain, interval)),
        "error": r.error,
    }


def _test(d: Difference | None) -> dict[str, Any] | None:
    if d is None:
        return None
    return {
        "baseline": d.baseline.name,
        "difference": _plain(d.estimate.value),
        "interval": list(map(_plain, d.estimate.interval)),
        "p_value": d.p_value,
        "finding": d.finding,
    }


def _plain(value: float | None) -> float | None:
    return None if value is None or value != value else float(value)
