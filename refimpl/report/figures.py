"""Figures. Each draws on a matplotlib `ax`, or on a new one, and returns it.

Curves show the best unbalanced model and the best three balanced ones, on the first repeat; with
more than two classes, the rarest class against the rest.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..data.schema import find_columns
from ..errors import InputError
from ..evaluation.comparison import Comparison
from ..evaluation.verdict import direction, title
from ..metrics.probability import calibration_curve, net_benefit
from ..metrics.ranking import precision_recall_curve, roc_curve
from ..randomness import stream
from ..records import Array
from ..samplers.resampled import Resampled, rarest

INSTALL = 'figures need matplotlib: run pip install ".[plot]" in the source folder'
COLOURS = ("#222222", "#0072b2", "#d55e00", "#009e73")  # told apart with any colour vision
FINDINGS = {"better": COLOURS[1], "worse": COLOURS[2], "not distinguishable": "#777777"}
MOST_POINTS = 1500


def plot_differences(comparison: Comparison, ax: Any = None) -> Any:
    """A forest plot: each balanced cell less its own classifier unbalanced, with 95% intervals."""
    ax, tests = _axes(ax), comparison.verdict.within
    for row, test in enumerate(tests):
        ax.plot(test.estimate.interval, [row, row], color=FINDINGS[test.finding])
        ax.plot(test.estimate.value, row, "o", color=FINDINGS[test.finding], markersize=4)
    ax.axvline(0, color=COLOURS[0], linewidth=0.8)
    ax.set_yticks(
        range(len(tests)), [_text(f"{t.result.classifier}, {t.result.method}") for t in tests]
    )
    ax.set(ylim=(max(1, len(tests)) - 0.5, -0.5), xlabel=f"change in {title(comparison.metric)}")
    ax.locator_params(axis="x", nbins=4)
    return ax


def plot_roc(comparison: Comparison, ax: Any = None) -> Any:
    """Receiver operating characteristics."""
    ax = _curves(comparison, ax, lambda y, p: roc_curve(y, p)[:2], "1 - specificity", "sensitivity")
    return _diagonal(ax)


def plot_precision_recall(comparison: Comparison, ax: Any = None) -> Any:
    """Precision against sensitivity."""
    return _curves(
        comparison, ax, lambda y, p: precision_recall_curve(y, p)[1::-1], "sensitivity", "precision"
    )


def plot_calibration(comparison: Comparison, ax: Any = None) -> Any:
    """Observed against predicted risk. Below the diagonal, risks are inflated."""
    return _diagonal(
        _curves(comparison, ax, calibration_curve, "predicted risk", "observed risk", marker="o")
    )


def plot_decision_curve(comparison: Comparison, ax: Any = None) -> Any:
    """Net benefit of treating those above each risk threshold, beside treating all or none."""
    ax, y = _axes(ax), _outcome(comparison)[0]
    t = np.linspace(0.005, min(0.9, max(0.3, 3 * y.mean())), 100)
    ax.plot(t, net_benefit(y, np.ones(len(y)), t), ":", color="#777777", label="treat all")
    ax.axhline(0, color="#777777", linewidth=0.8)
    ax.set_ylim(-0.3 * y.mean() - 1e-3, 1.1 * y.mean() + 1e-3)
    return _curves(
        comparison, ax, lambda y, p: (t, net_benefit(y, p, t)), "risk threshold", "net benefit"
    )


def plot_resampled(out: Resampled, ax: Any = None, *, columns: Any = None) -> Any:
    """Real and synthetic rows in two columns; by default the first numeric ones."""
    ax, data, rng = _axes(ax), out.data, stream(0)
    default = np.resize(np.argsort(data.categorical, kind="stable"), 2)
    pair = find_columns(default.tolist() if columns is None else columns, data.names, "columns")
    if len(pair) != 2:
        raise InputError("columns must name two columns")
    is_rare = data.class_index == rarest(data)
    for rows, label, style in (
        (data.real & ~is_rare, "other classes", {"color": "#bbbbbb", "s": 8}),
        (~data.real, "synthetic", {"color": COLOURS[2], "s": 6, "alpha": 0.5}),
        (
            data.real & is_rare,
            f"original {data.classes[rarest(data)]}",
            {"color": COLOURS[1], "s": 12},
        ),
    ):
        points = data.encoded[rng.permutation(np.flatnonzero(rows))[:MOST_POINTS]][:, pair]
        points += rng.uniform(-0.2, 0.2, points.shape) * data.categorical[pair]
        ax.scatter(*points.T, label=_text(label), linewidths=0, **style)
    for axis, j in zip((ax.xaxis, ax.yaxis), pair):
        axis.set_label_text(_text(data.names[j]))
        if levels := data.schema.columns[j].levels:
            axis.set_ticks(range(len(levels)), [_text(str(level)) for level in levels])
    ax.legend(fontsize="small")
    return ax


def _curves(
    comparison: Comparison,
    ax: Any,
    curve: Callable[[Array, Array], tuple[Array, ...]],
    across: str,
    up: str,
    **style: Any,
) -> Any:
    ax, (y, c), metric = _axes(ax), _outcome(comparison), comparison.metric
    fitted = [(r, r.scores) for r in comparison.results if r.scores]
    fitted.sort(key=lambda pair: -direction(metric) * np.nan_to_num(getattr(pair[1], metric)))
    plain = [pair for pair in fitted if pair[0] is comparison.verdict.best_unbalanced]
    for (result, scores), colour in zip(plain + [p for p in fitted if p[0].is_balanced], COLOURS):
        points = curve(y, scores.probabilities[0, :, c])
        ax.plot(*points, color=colour, label=_text(result.name), markersize=3, **style)
    ax.set(xlabel=across, ylabel=up)
    ax.legend(fontsize="small")
    return ax


def _outcome(comparison: Comparison) -> tuple[Array, int]:
    data = comparison.splits.scored
    c = rarest(data) if data.schema.positive_index is None else data.schema.positive_index
    return data.class_index == c, c


def _diagonal(ax: Any) -> Any:
    ax.plot([0, 1], [0, 1], ":", color="#777777")
    return ax


def _text(text: str) -> str:
    """Users' text must not be read as mathematics."""
    return text.replace("$", r"\$")


def _axes(ax: Any) -> Any:
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError:
        raise InputError(INSTALL) from None
    return pyplot.subplots(layout="constrained")[1]
