"""Each metric that a comparison can be judged on, described once."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..algorithms import metrics
from ..data.schema import Schema
from ..errors import InputError, SettingError, check_choice
from ..records import record


class Caution(NamedTuple):
    """What folds cannot show of a metric's error. Set by simulation: see docs/verdict.md."""

    floor: float  # a difference's standard error is at least this over the count
    counts_rows: bool = False  # the count is of all rows, not of the rarest class's
    factor: float = 1.0  # on the standard error that cross-validation gives
    trusts_repeats: bool = False  # repeated folds may narrow a difference
    fold_bias: bool = False  # its mean over small folds may stray from its value on many rows


BY_CLASS = Caution(0.5, factor=1.15)
# Most of such a metric's error comes from the few positives in training, which all folds share.
BY_ROW = Caution(0.5, counts_rows=True, factor=1.5)
UNSTABLE = Caution(0.5, factor=1.5)  # a small move of the threshold changes it much
UNKNOWN = Caution(0.5, factor=1.5, fold_bias=True)


@record
class Metric:
    """A measure of performance. Make one to have `compare` judge on your own.

    Args:
        name: Its key in JSON and CSV.
        function: For "risks", `function(y, risk)`, where `y` is True for a positive row. For
            "scores", `function(y, score)`, which may depend only on the scores' order. Both are
            averaged over folds. For "counts", `function(table)` of the counts pooled over folds,
            as [[TN, FP], [FN, TP]] or, with more classes, true x called.
        higher_is_better: Which way is a gain.
        takes: "risks", "scores" or "counts".
        title: Its name in prose; by default `name`.
        bounds: The least and the greatest value that it can have.
        needs_positive: Whether it is defined only for two classes.
        over_classes: How the values of several classes, each against the rest, become one.
        caution: How its uncertainty is widened beyond what the folds show.

    >>> def log_loss(y, risk):
    ...     return -np.mean(np.log(np.where(y, risk, 1 - risk)))
    >>> own = ri.Metric("log_loss", log_loss, higher_is_better=False)
    >>> result = ri.compare(ri.read_table("haberman"), "smote", "logistic", metric=own, rng=0)
    >>> result.verdict.within[0].finding
    'worse'
    """

    name: str
    function: Callable[..., Any]
    higher_is_better: bool
    takes: str = "risks"
    title: str = ""
    bounds: tuple[float, float] = (-np.inf, np.inf)
    needs_positive: bool = False
    over_classes: Callable[[list[float]], Any] = np.mean
    caution: Caution = UNKNOWN

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and callable(self.function)):
            raise SettingError("a Metric takes its name first, and then its function")
        check_choice("takes", self.takes, ("risks", "scores", "counts"))

    def __str__(self) -> str:
        return self.title or self.name.replace("_", " ")

    @property
    def direction(self) -> int:
        """The sign of a gain."""
        return 1 if self.higher_is_better else -1

    def bounds_for(self, schema: Schema) -> tuple[float, float]:
        """`bounds`, which a sum over more than two classes can pass."""
        if schema.positive_index is not None or self.takes == "counts":
            return self.bounds
        low, high = (self.over_classes([end] * len(schema.classes)) for end in self.bounds)
        return low, high


_rate = partial(Metric, higher_is_better=True, takes="counts", bounds=(0, 1), caution=BY_CLASS)
_ranking = partial(_rate, takes="scores")

METRICS = {
    metric.name: metric
    for metric in (
        _ranking("auc", metrics.auc, title="AUC", caution=Caution(0.25, trusts_repeats=True)),
        _ranking(
            "average_precision",
            metrics.average_precision,
            needs_positive=True,
            caution=BY_CLASS._replace(fold_bias=True),
        ),
        Metric(
            "brier",
            metrics.brier,
            higher_is_better=False,
            title="Brier score",
            bounds=(0, 1),
            over_classes=np.sum,
            caution=BY_ROW,
        ),
        _rate("g_mean", metrics.g_mean, title="g-mean"),
        _rate("accuracy", metrics.accuracy, caution=BY_ROW),
        _rate("mcc", metrics.mcc, title="MCC", bounds=(-1, 1)),
        _rate("sensitivity", metrics.sensitivity, needs_positive=True, caution=UNSTABLE),
        _rate("specificity", metrics.specificity, needs_positive=True, caution=BY_ROW),
        _rate("precision", metrics.precision, needs_positive=True, caution=UNSTABLE),
        _rate("f1", metrics.f1, title="F1", needs_positive=True),
    )
}


def find_metric(metric: str | Metric, schema: Schema | None = None) -> Metric:
    """The user's own metric, or ours by name. With a `schema`, it must suit those classes."""
    if callable(metric):
        raise SettingError(
            "metric must say which way is better: pass Metric(name, function, higher_is_better)"
        )
    if not isinstance(metric, Metric):
        name = str(metric).replace("-", "_").lower()
        check_choice("metric", name, METRICS)
        metric = METRICS[name]
    if schema and schema.positive_index is None and metric.needs_positive:
        raise InputError(f"the metric {metric.name!r} needs two classes; name a positive one")
    return metric
