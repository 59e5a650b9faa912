"""A comparison as text, JSON, CSV and Markdown."""

from typing import Any

from ..evaluation.comparison import Comparison
from ..evaluation.grid import Result
from ..evaluation.splits import Splits
from ..evaluation.validation import Validation
from ..evaluation.verdict import Difference, Verdict
from ..metrics.catalogue import METRICS
from ..text import aligned, number
from .data import data_dict, data_lines
from .measures import digits, plain, span
from .tables import as_csv, as_markdown, plain_markdown
from .validation import validation_dict, validation_text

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
FOR_MANY_CLASSES = ("auc", "g_mean", "accuracy", "brier")


def protocol(splits: Splits) -> str:
    """How the scores were obtained."""
    if splits.test is not None:
        return f"a separate test set of {len(splits.test):,} rows"
    kind = "stratified" if splits.data.groups is None else "stratified, grouped"
    text, repeats = f"{kind} {splits.folds}-fold cross-validation", len(splits.fold)
    return text if repeats == 1 else f"{text}, repeated {repeats} times"


def result_rows(comparison: Comparison) -> list[list[str]]:
    """The table that people read, under its headings. The tested metric comes first."""
    data, metric = comparison.splits.data, comparison.verdict.metric
    two_classes = data.schema.positive_index is not None
    others = [
        name for name in (HEADINGS if two_classes else FOR_MANY_CLASSES) if name != metric.name
    ]
    header = ["classifier", "sampler", HEADINGS.get(metric.name, str(metric)), "95% interval"]
    header += ["change", "its interval", *(HEADINGS[name] for name in others)]
    if not two_classes:
        header += [f"recall {label}" for label in data.classes]

    within = {d.result: d for d in comparison.verdict.within}
    rows = [header]
    for result in comparison.results:
        row = [result.classifier, result.method]
        if scores := result.scores:
            row += [number(scores.estimate(metric).value), span(scores.interval(metric))]
            row += _change_cells(within.get(result))
            row += [number(getattr(scores, name), digits(name)) for name in others]
            if not two_classes:
                row += map(number, scores.recalls)
        else:
            row += ["-", "not fitted"]
        rows.append(row + ["-"] * (len(header) - len(row)))
    return rows


def _change_cells(test: Difference | None) -> list[str]:
    if test is None:
        return ["", ""]
    mark = " " if test.finding == "not distinguishable" else "*"
    return [number(test.estimate.value, sign="+") + mark, span(test.estimate.interval, sign="+")]


def legend(comparison: Comparison) -> str:
    """What the table's figures are."""
    return (
        f"Scores from {protocol(comparison.splits)}. Change: {comparison.verdict.metric} against "
        "the same classifier unbalanced; * if it holds after correcting for the number of tests."
    )


def to_text(result: Comparison | Validation) -> str:
    """What the command prints: the table, and the verdict or the drift.

    Args:
        result: What `compare` or `validate` returned.

    Returns:
        Plain text.
    """
    if isinstance(result, Validation):
        return validation_text(result)
    table = aligned(result_rows(result), left=2)
    return f"{table}\n\n{legend(result)}\n\nVerdict\n{result.verdict}\n"


def to_markdown(comparison: Comparison) -> str:
    """How the data was read, the table and the verdict.

    Args:
        comparison: What `compare` returned.

    Returns:
        Markdown, in which no name from the data is markup.
    """
    data, verdict = (
        "\n".join(f"- {plain_markdown(line)}" for line in lines)
        for lines in (data_lines(comparison.splits.data), comparison.verdict.lines)
    )
    table = as_markdown(result_rows(comparison), left=2)
    note = plain_markdown(legend(comparison))
    return "\n\n".join(["## Data", data, "## Results", table, note, "## Verdict", verdict]) + "\n"


def to_dict(result: Comparison | Validation) -> dict[str, Any]:
    """What `--json` prints.

    Args:
        result: What `compare` or `validate` returned.

    Returns:
        Plain values. What is undefined is None.

    >>> found = ri.to_dict(ri.compare(ri.read_table("haberman"), "smote", "logistic", rng=0))
    >>> [cell["sampler"] for cell in found["results"]], list(found["verdict"]["classifiers"][0])
    (['none', 'threshold', 'smote'], ['classifier', 'finding', 'largest_gain'])
    """
    if isinstance(result, Validation):
        return validation_dict(result)
    data, verdict = result.splits.data, result.verdict
    within = {d.result: _test(d) for d in verdict.within}
    against_best = {d.result: _test(d) for d in verdict.against_best}
    return {
        "data": data_dict(data),
        "protocol": protocol(result.splits),
        "metric": result.metric,
        "results": [
            _cell(r, result) | {"against_own": within.get(r), "against_best": against_best.get(r)}
            for r in result.results
        ],
        "column_aucs": dict(zip(data.names, map(plain, result.column_aucs))),
        "verdict": _verdict(verdict),
        "notes": [*data.notes, *result.notes],
    }


def to_csv(comparison: Comparison) -> str:
    """One line for each cell, with every figure in full.

    Args:
        comparison: What `compare` returned.

    Returns:
        CSV text, in which no cell is a formula.
    """
    metric, rows = comparison.metric, []
    for cell in to_dict(comparison)["results"]:
        test = cell["against_own"] or {}
        flat = {key: cell[key] for key in ("sampler", "ratio", "classifier", *FIGURES, metric)}
        flat |= {f"recall_{label}": value for label, value in cell["recalls"].items()}
        flat[f"{metric}_low"], flat[f"{metric}_high"] = cell["interval"]
        flat |= {key: test.get(key) for key in ("difference", "p_value", "finding")}
        flat["error"] = cell["error"]
        flat["difference_low"], flat["difference_high"] = test.get("interval", (None, None))
        rows.append(["" if value is None else str(value) for value in flat.values()])
    return as_csv([list(flat), *rows])


def _cell(result: Result, comparison: Comparison) -> dict[str, Any]:
    scores, metric, classes = (
        result.scores,
        comparison.verdict.metric,
        comparison.splits.data.classes,
    )
    recalls = scores.recalls if scores else [None] * len(classes)
    return {
        "sampler": result.sampler,
        "ratio": plain(result.ratio),
        "classifier": result.classifier,
        **{name: plain(getattr(scores, name, None)) for name in FIGURES},
        metric.name: plain(scores.estimate(metric).value if scores else None),  # a user's own
        "recalls": dict(zip(map(str, classes), map(plain, recalls))),
        "interval": list(map(plain, scores.interval(metric) if scores else (None, None))),
        "error": result.error,
    }


def _test(difference: Difference) -> dict[str, Any]:
    return {
        "baseline": difference.baseline.name,
        "difference": plain(difference.estimate.value),
        "interval": list(map(plain, difference.estimate.interval)),
        "p_value": difference.p_value,
        "finding": difference.finding,
    }


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {
        "claims_gain": verdict.claims_gain,
        "margin": float(verdict.margin),
        "classifiers": [
            {
                "classifier": c.classifier,
                "finding": c.finding,
                "largest_gain": plain(c.largest_gain),
            }
            for c in verdict.classifiers
        ],
        "best_unbalanced": verdict.best_unbalanced.name if verdict.best_unbalanced else None,
        "text": str(verdict),
    }
