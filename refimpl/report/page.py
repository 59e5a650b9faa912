"""The reports of `compare`, `train` and `validate`, each one self-contained HTML page."""

import hashlib
import platform
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..classifiers.model import Model
from ..data.dataset import Dataset
from ..evaluation.comparison import Comparison
from ..evaluation.scores import Scores
from ..evaluation.validation import Validation
from ..records import Array
from ..samplers.resampled import Resampled
from ..version import __version__
from . import figures, html, methods_text
from .data import column_rows, data_lines
from .html import Panel
from .models import describe, headline
from .summary import legend, result_rows
from .training import expectation, expected_rows
from .validation import drift_lines, performance_rows, validation_legend

ROC = "ROC. A dot marks where a model decides."
PRECISION = "Precision against sensitivity."
CALIBRATION = "Calibration. Below the diagonal, predicted risk is too high."
BANDS = "The band is a 95% interval. Beneath is the spread of risks, each class on its own scale."
DECISION = "Net benefit. Higher is better; 0 is treating nobody."
FOREST = (
    "Each method against the same classifier unbalanced, with uncorrected 95% intervals. The "
    "dotted line is the margin. After correction, blue is better and orange is worse."
)
SCATTER = "Real and synthetic rows in the two most telling columns. This shows patients' values."


def to_html(
    result: Comparison | Validation,
    *,
    title: str | None = None,
    example: Resampled | None = None,
    rerun: Sequence[str] = (),
) -> str:
    """One self-contained page. It shows no single patient's values, unless given `example`.

    Args:
        result: What `compare` or `validate` returned.
        title: The page's heading.
        example: A resampling whose rows a comparison's page should draw.
        rerun: Lines to put beside the versions, such as the command.

    Returns:
        The HTML. Its figures need matplotlib.
    """
    if isinstance(result, Validation):
        return html.page(title or "External validation", _validation_sections(result, rerun))
    data = result.splits.data
    sections = {
        "Verdict": html.callout(result.verdict.lines),
        "How the data was read": html.bullets([*data_lines(data), *data.notes]),
        "Results": html.table(result_rows(result), left=2) + _small(legend(result), result.notes),
        "Figures": _comparison_figures(result, example),
        "Methods": html.tagged("p", [methods_text.of_comparison(result)]),
        "To rerun": _facts(rerun, data, result.splits.test),
    }
    return html.page(title or "Does balancing help?", sections)


def training_html(
    model: Model, scores: Scores, *, title: str, notes: Sequence[str], rerun: Sequence[str]
) -> str:
    """A fitted model, and the cross-validation around the whole procedure that made it."""
    data = scores.splits.data
    curve = figures.first_repeat("cross-validated", scores)
    sections = {
        "Summary": html.callout(headline(model).splitlines()),
        "Data": html.bullets([*data_lines(data), *data.notes]) + html.table(column_rows(data)),
        "Expected performance": html.table(expected_rows(scores))
        + _small(expectation(scores), notes),
        "Figures": _model_figures(curve, scores.splits.group),
        "Model": html.tagged("pre", [describe(model)]),
        "Methods": html.tagged("p", [methods_text.of_training(model, scores)]),
        "To rerun": _facts(rerun, data),
    }
    return html.page(title, sections)


def _validation_sections(result: Validation, rerun: Sequence[str]) -> dict[str, str]:
    data, predicted = result.data, result.predicted
    curve = figures.curve_of(
        "the model", data, predicted.probabilities, predicted.ranks, predicted.decided
    )
    return {
        "Summary": html.callout(headline(result.model).splitlines()),
        "Performance": html.table(performance_rows(result))
        + _small(validation_legend(result), result.notes),
        "Drift from training": html.bullets(drift_lines(result) or ["None was found."]),
        "Figures": _model_figures(curve, result.patient),
        "Data": html.bullets(data_lines(data)) + html.table(column_rows(data)),
        "Model": html.tagged("pre", [describe(result.model)]),
        "Methods": html.tagged("p", [methods_text.of_validation(result)]),
        "To rerun": _facts(rerun, data),
    }


def data_hash(data: Dataset) -> str:
    """A digest of the names, values, labels, weights and groups, whatever file they came from."""
    groups = None if data.groups is None else data.groups.tolist()
    levels = [column.levels for column in data.schema.columns]
    digest = hashlib.sha256(repr((data.names, levels, data.classes, groups)).encode())
    values = np.where(np.isnan(data.encoded), np.inf, data.encoded)  # NaN has many bit patterns
    for array in (values, data.class_index, data.weights):
        digest.update(np.ascontiguousarray(array, dtype="<f8").tobytes())
    return digest.hexdigest()


def _facts(rerun: Sequence[str], data: Dataset, test: Dataset | None = None) -> str:
    versions = f"refimpl {__version__}, numpy {np.__version__}, Python {platform.python_version()}"
    facts = [*rerun, f"Versions: {versions}", f"Data hash (SHA-256, as read): {data_hash(data)}"]
    if test is not None:
        facts.append(f"Test set hash: {data_hash(test)}")
    return html.bullets(facts)


def _small(legend: str, notes: Sequence[str]) -> str:
    return html.tagged("p", [legend], "small") + html.bullets(notes, "small")


def _comparison_figures(comparison: Comparison, example: Resampled | None) -> str:
    forest = []
    if tests := len(comparison.verdict.within):
        inches = 5.4, 0.9 + 0.22 * tests
        forest = [Panel(partial(figures.plot_differences, comparison), FOREST, inches)]
    curves = [
        Panel(partial(plot, comparison), caption)
        for plot, caption in (
            (figures.plot_roc, f"{ROC} The best unbalanced and balanced models are shown."),
            (figures.plot_precision_recall, PRECISION),
            (figures.plot_calibration, CALIBRATION),
            (figures.plot_decision_curve, DECISION),
        )
    ]
    if example is not None:
        numeric_first = np.lexsort(
            (-np.nan_to_num(comparison.column_aucs), example.data.categorical)
        )
        columns = np.resize(numeric_first, 2).tolist()
        curves.append(Panel(partial(figures.plot_resampled, example, columns=columns), SCATTER))
    return html.figures(forest, curves)


def _model_figures(curve: figures.Curve, patient: Array) -> str:
    calibration = partial(figures.draw_banded_calibration, curve, patient)
    return html.figures(
        [
            Panel(calibration, f"{CALIBRATION} {BANDS}"),
            Panel(partial(figures.draw_roc, [curve]), ROC),
            Panel(partial(figures.draw_precision_recall, [curve]), PRECISION),
            Panel(partial(figures.draw_decision_curve, [curve]), DECISION),
        ]
    )
