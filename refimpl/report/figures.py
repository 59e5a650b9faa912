"""Figures. Each draws on a matplotlib `ax`, or on a new one, and returns it.

A comparison's curves show the best unbalanced model and the best three balanced ones, on the first
repeat; with more than two classes, the rarest class against the rest.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..algorithms.metrics import ratio
from ..data.dataset import Dataset
from ..data.schema import find_columns
from ..errors import InputError
from ..evaluation.comparison import Comparison
from ..evaluation.grid import Result
from ..evaluation.influence import proportion
from ..evaluation.scores import Scores, class_of_interest
from ..metrics.probability import calibration_curve, net_benefit
from ..metrics.ranking import precision_recall_curve, roc_curve
from ..randomness import stream
from ..records import Array, record
from ..samplers.resampled import Resampled, rarest
from .html import INSTALL

BLACK, BLUE, ORANGE, GREEN = COLOURS = ("#222222", "#0072b2", "#d55e00", "#009e73")
GREY = "#777777"  # all five are told apart with any colour vision
FINDINGS = {"better": BLUE, "slightly better": GREY, "worse": ORANGE, "not distinguishable": GREY}
MOST_POINTS = 1500
POSITIVES_PER_BAND = 12


@record
class Curve:
    """What one model says of the class of interest, on rows whose outcome is known."""

    name: str
    y: Array
    risk: Array
    rank: Array
    called: Array  # at the model's threshold


def curve_of(name: str, data: Dataset, probabilities: Array, ranks: Array, decided: Array) -> Curve:
    """From rows x classes of predictions: the positive class, or else the rarest."""
    c = class_of_interest(data)
    return Curve(name, data.class_index == c, probabilities[:, c], ranks[:, c], decided == c)


def first_repeat(name: str, scores: Scores) -> Curve:
    """The held-out predictions of a cross-validation's first repeat."""
    data = scores.splits.scored
    return curve_of(name, data, scores.probabilities[0], scores.ranks[0], scores.decided[0])


def plot_differences(comparison: Comparison, ax: Any = None) -> Any:
    """A forest plot: each balanced cell less its own classifier unbalanced, with 95% intervals.

    Args:
        comparison: What `compare` returned.
        ax: A matplotlib axes; by default a new one.

    Returns:
        The axes.
    """
    ax, verdict = axes(ax), comparison.verdict
    for row, test in enumerate(verdict.within):
        ax.plot(test.estimate.interval, [row, row], color=FINDINGS[test.finding])
        ax.plot(test.estimate.value, row, "o", color=FINDINGS[test.finding], markersize=4)
    ax.axvline(0, color=BLACK, linewidth=0.8)
    ax.axvline(verdict.metric.direction * verdict.margin, color=GREY, linestyle=":")
    names = [plain_text(f"{t.result.classifier}, {t.result.method}") for t in verdict.within]
    ax.set_yticks(range(len(names)), names)
    ax.set(ylim=(max(1, len(names)) - 0.5, -0.5), xlabel=plain_text(f"change in {verdict.metric}"))
    ax.locator_params(axis="x", nbins=4)
    return ax


def plot_roc(comparison: Comparison, ax: Any = None) -> Any:
    """Receiver operating characteristics of the leading models, with a dot where each decides.

    Args:
        comparison: What `compare` returned.
        ax: A matplotlib axes; by default a new one.

    Returns:
        The axes.
    """
    ax, best = draw_roc(_leaders(comparison), axes(ax)), comparison.verdict.best_unbalanced
    siblings = [r for r in comparison.results if best and r.classifier == best.classifier]
    for cell in siblings:
        if cell.scores and not cell.is_balanced and cell is not best:  # at its other threshold
            point = _operating_point(first_repeat(cell.name, cell.scores))
            ax.plot(*point, "o", color=BLACK, fillstyle="none", label=plain_text(cell.name))
    ax.legend(fontsize="small")
    return ax


def plot_precision_recall(comparison: Comparison, ax: Any = None) -> Any:
    """Precision against sensitivity, for the leading models.

    Args:
        comparison: What `compare` returned.
        ax: A matplotlib axes; by default a new one.

    Returns:
        The axes.
    """
    return draw_precision_recall(_leaders(comparison), axes(ax))


def plot_calibration(comparison: Comparison, ax: Any = None) -> Any:
    """Observed against predicted risk. Below the diagonal, risks are inflated.

    Args:
        comparison: What `compare` returned.
        ax: A matplotlib axes; by default a new one.

    Returns:
        The axes.
    """
    curves = _leaders(comparison)
    points = [calibration_curve(c.y, c.risk) for c in curves]
    ax = _lines(axes(ax), curves, points, "predicted risk", "observed risk", marker="o")
    return _diagonal(ax)


def plot_decision_curve(comparison: Comparison, ax: Any = None) -> Any:
    """Net benefit of treating those above each risk threshold, beside treating all or none.

    Args:
        comparison: What `compare` returned.
        ax: A matplotlib axes; by default a new one.

    Returns:
        The axes.
    """
    return draw_decision_curve(_leaders(comparison), axes(ax))


def plot_resampled(out: Resampled, ax: Any = None, *, columns: Any = None) -> Any:
    """Real and synthetic rows in two columns. This shows single patients' values.

    Args:
        out: What a sampler returned.
        ax: A matplotlib axes; by default a new one.
        columns: Two names or positions; by default the first numeric columns.

    Returns:
        The axes.
    """
    ax, data, rng = axes(ax), out.data, stream(0)
    default = np.resize(np.argsort(data.categorical, kind="stable"), 2)
    pair = find_columns(default.tolist() if columns is None else columns, data.names, "columns")
    if len(pair) != 2:
        raise InputError("columns must name two columns")
    is_rare = data.class_index == rarest(data)
    for rows, label, style in (
        (data.real & ~is_rare, "other classes", {"color": "#bbbbbb", "s": 8}),
        (~data.real, "synthetic", {"color": ORANGE, "s": 6, "alpha": 0.5}),
        (
            data.real & is_rare,
            f"original {data.classes[rarest(data)]}",
            {"color": BLUE, "s": 12},
        ),
    ):
        points = data.encoded[rng.permutation(np.flatnonzero(rows))[:MOST_POINTS]][:, pair]
        jitter = rng.uniform(-0.2, 0.2, points.shape)
        points += np.where(data.categorical[pair], jitter, 0)
        ax.scatter(*points.T, label=plain_text(label), linewidths=0, **style)
    for axis, j in zip((ax.xaxis, ax.yaxis), pair):
        axis.set_label_text(plain_text(data.names[j]))
        if levels := data.schema.columns[j].levels:
            axis.set_ticks(range(len(levels)), [plain_text(str(level)) for level in levels])
    ax.legend(fontsize="small")
    return ax


def draw_roc(curves: Sequence[Curve], ax: Any) -> Any:
    """Sensitivity against the false positive rate."""
    points = [roc_curve(c.y, c.rank)[:2] for c in curves]
    _lines(ax, curves, points, "1 - specificity", "sensitivity")
    for curve, colour in zip(curves, COLOURS):
        ax.plot(*_operating_point(curve), "o", color=colour)
    return _diagonal(ax)


def _operating_point(curve: Curve) -> tuple[Array, Array]:
    """The false and the true positive rate of a model's own calls."""
    y, called = curve.y, curve.called
    return ratio(called[~y].sum(), (~y).sum()), ratio(called[y].sum(), y.sum())


def draw_precision_recall(curves: Sequence[Curve], ax: Any) -> Any:
    """Precision against sensitivity."""
    found = [precision_recall_curve(c.y, c.rank) for c in curves]
    points = [(recall, precision) for precision, recall, _ in found]
    return _lines(ax, curves, points, "sensitivity", "precision")


def draw_decision_curve(curves: Sequence[Curve], ax: Any) -> Any:
    """Net benefit at risk thresholds up to three times the prevalence."""
    y = curves[0].y
    t = np.linspace(0.005, np.clip(3 * y.mean(), 0.3, 0.9), 100)
    ax.plot(t, net_benefit(y, np.ones(len(y)), t), ":", color=GREY, label="treat all")
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set_ylim(-0.3 * y.mean() - 1e-3, 1.1 * y.mean() + 1e-3)
    points = [(t, net_benefit(y, c.risk, t)) for c in curves]
    return _lines(ax, curves, points, "risk threshold", "net benefit")


def draw_banded_calibration(curve: Curve, patient: Array, ax: Any) -> Any:
    """Observed risk with its 95% band, above the spread of each class's predicted risks."""
    bands = risk_bands(curve.risk)
    predicted = [curve.risk[rows].mean() for rows in bands]
    observed, intervals = zip(*(proportion(curve.y[rows], patient[rows]) for rows in bands))
    ax.fill_between(predicted, *np.transpose(intervals), color=BLUE, alpha=0.2, linewidth=0)
    ax.plot(predicted, observed, "o-", color=BLUE, markersize=3)
    top = float(np.clip(1.05 * max(curve.risk.max(), *observed), 0.01, 1))
    ax.plot([0, top], [0, top], ":", color=GREY)

    edges, middle, height = np.linspace(0, top, 41), -0.17 * top, 0.14 * top
    histograms = ("positive rows", curve.y, ORANGE, height), ("other rows", ~curve.y, GREY, -height)
    for label, rows, colour, tallest in histograms:
        counts = np.histogram(curve.risk[rows], edges)[0]
        bars = middle + tallest * counts / max(counts.max(), 1)
        ax.stairs(bars, edges, baseline=middle, fill=True, color=colour, label=label)
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= 1])
    ax.set(xlabel="predicted risk", ylabel="observed risk")
    ax.legend(fontsize="small", loc="upper left")
    return ax


def risk_bands(risk: Array) -> list[Array]:
    """The rows in up to ten bands of risk. Equal risks share a band.

    Bands of equally many rows would put all of a rare outcome in the last one. These hold about
    equally many expected positives, with each row counting a little whatever its risk.
    """
    count = int(np.clip(risk.sum() // POSITIVES_PER_BAND, 1, 10))
    weights = risk + risk.mean() / 4 + 1e-12
    cuts = np.quantile(
        risk, np.arange(1, count + 1) / count, weights=weights, method="inverted_cdf"
    )
    band = cuts[:-1].searchsorted(risk)
    return [np.flatnonzero(band == b) for b in np.unique(band)]


def _leaders(comparison: Comparison) -> list[Curve]:
    metric, best = comparison.verdict.metric, comparison.verdict.best_unbalanced
    fitted = {r: r.scores for r in comparison.results if r.scores}

    def merit(result: Result) -> float:
        return float(np.nan_to_num(metric.direction * fitted[result].estimate(metric).value))

    balanced = [r for r in fitted if r.is_balanced or fitted[r].balanced]
    shown = ([best] if best else []) + sorted(balanced, key=merit, reverse=True)[:3]
    return [first_repeat(r.name, fitted[r]) for r in shown]


def _lines(
    ax: Any,
    curves: Sequence[Curve],
    points: Sequence[tuple[Array, Array]],
    across: str,
    up: str,
    **style: Any,
) -> Any:
    for curve, (x, y), colour in zip(curves, points, COLOURS):
        ax.plot(x, y, color=colour, label=plain_text(curve.name), markersize=3, **style)
    ax.set(xlabel=across, ylabel=up)
    ax.legend(fontsize="small")
    return ax


def _diagonal(ax: Any) -> Any:
    ax.plot([0, 1], [0, 1], ":", color=GREY)
    return ax


def plain_text(text: str) -> str:
    """Users' text must not be read as mathematics."""
    return text.replace("$", r"\$")


def axes(ax: Any) -> Any:
    """The axes that were given, or new ones."""
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError:
        raise InputError(INSTALL) from None
    return pyplot.subplots(layout="constrained")[1]
