"""`validate`: how a fitted model does on a table that it has never seen."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..algorithms.metrics import net_benefit
from ..classifiers.model import Model, check_model, threshold
from ..data.align import align
from ..data.dataset import Dataset, check_real
from ..data.drift import Drift, drift
from ..data.folds import group_index
from ..data.schema import Label, find_columns
from ..data.values import factorise
from ..errors import InputError
from ..metrics.catalogue import METRICS
from ..records import Array, record
from . import influence
from .cross_validation import Predictions, predictions
from .statistics import UNDEFINED, Estimate, Interval, delong, effective_count

MAX_BY_LEVELS = 200
MISSING_LEVEL = "(missing)"
FEW_EVENTS = 100  # the usual least for an external validation (Collins, Ogundimu and Altman 2016)
UNBOUNDED = (-np.inf, np.inf)
MEASURES = (
    *METRICS,
    "negative_predictive_value",
    "calibration_intercept",
    "calibration_slope",
    "observed_over_expected",
    "net_benefit",
)
Measured = dict[str, tuple[float, Interval]]


@record
class Performance:
    """A model's metrics on some rows. Each is also an attribute, and NaN where it is undefined."""

    rows: int
    patients: int
    positives: int  # with more than two classes, the rows of the rarest
    values: dict[str, float]
    intervals: dict[str, Interval]  # 95%
    drift: tuple[Drift, ...]

    def __getattr__(self, name: str) -> float:
        if name not in MEASURES:
            raise AttributeError(f"'Performance' object has no attribute {name!r}")
        return self.values[name]


@record
class Validation:
    """A model's performance `overall`, and `by` each level of a column. Printing it gives both."""

    model: Model
    data: Dataset  # in the model's columns and classes
    patient: Array  # of each row, numbered from 0
    predicted: Predictions
    overall: Performance
    by: dict[Label, Performance]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        from ..report.validation import validation_text

        return validation_text(self).rstrip()

    def _repr_html_(self) -> str:
        from ..report.notebook import validation_html

        return validation_html(self)


def validate(model: Model, data: Dataset, *, by: Any = None) -> Validation:
    """Score a fitted model, at its own threshold, on rows that played no part in fitting it.

    Args:
        model: What a learner or `load` returned.
        data: Labelled rows. Columns are matched by name, and there may be others too.
        by: A column of `data` (a site, a sex), or one value for each row. Each level is also
            scored on its own.

    Returns:
        `overall` and `by[level]`, each with the metrics as attributes, their `intervals`, and how
        the rows `drift` from those of training.

    >>> data = ri.read_table("hypothyroid")
    >>> result = ri.validate(ri.fit_logistic(data[:1500:2]), data[1::2], by="sex")
    >>> low, high = result.overall.intervals["auc"]
    >>> 0.9 < low < result.overall.auc < high, list(result.by)
    (True, ['F', 'M', '(missing)'])
    """
    check_model(model)
    check_real(data)
    levels = {} if by is None else _rows_by_level(data, by)
    aligned, patient = align(data, model.schema), group_index(data)
    predicted = predictions(model, aligned)
    probabilities, ranks = predicted.probabilities, predicted.ranks
    positive = model.schema.positive_index

    def performance(rows: Array) -> Performance:
        true, called = aligned.class_index[rows], predicted.decided[rows]
        own_patient = np.unique(patient[rows], return_inverse=True)[1]
        measured = _measure(model, true, called, probabilities[rows], ranks[rows], own_patient)
        counts = np.bincount(true, minlength=len(model.schema.classes))
        return Performance(
            rows=len(rows),
            patients=int(own_patient.max()) + 1,
            positives=int(counts.min() if positive is None else counts[positive]),
            values={name: value for name, (value, _) in measured.items()},
            intervals={name: interval for name, (_, interval) in measured.items()},
            drift=tuple(drift(model.schema, data[rows])),
        )

    notes = data.notes
    if (patients := int(patient.max()) + 1) < len(data):
        notes += (
            f"the intervals count {patients:,} patients: rows of one patient, or identical beyond "
            "chance, are not independent",
        )
    if (fewest := int(aligned.counts.min())) < FEW_EVENTS:
        notes += (
            f"the rarest class has {fewest} rows, so the intervals are wide; an external "
            f"validation usually needs {FEW_EVENTS}",
        )
    overall = performance(np.arange(len(data)))
    each = {level: performance(rows) for level, rows in levels.items()}
    return Validation(model, aligned, patient, predicted, overall, each, notes)


def _rows_by_level(data: Dataset, by: Any) -> dict[Label, Array]:
    if isinstance(by, str) and by == data.schema.group and data.groups is not None:
        by = data.groups
    if isinstance(by, str):
        (j,) = find_columns(by, data.names, "by")
        values, levels = data.encoded[:, j], data.schema.columns[j].levels
        codes, levels = (values, levels) if levels is not None else factorise(values)
    elif np.shape(by) == (len(data),):
        codes, levels = factorise(np.asarray(by, dtype=object))
    else:
        raise InputError(f"by must be a column's name, or a value for each of {len(data):,} rows")
    used = np.unique(codes[~np.isnan(codes)]).astype(np.intp)
    if len(used) > MAX_BY_LEVELS:
        raise InputError(
            f"there are {len(used):,} levels to score separately, and the limit is "
            f"{MAX_BY_LEVELS}; put the values in bands"
        )
    found = {levels[code]: np.flatnonzero(codes == code) for code in used}
    if np.isnan(codes).any():
        found[MISSING_LEVEL] = np.flatnonzero(np.isnan(codes))
    return found


def _measure(
    model: Model, true: Array, called: Array, p: Array, ranks: Array, patient: Array
) -> Measured:
    """Every metric with its interval, from class indices and rows x classes of predictions."""
    classes, positive = p.shape[1], model.schema.positive_index
    present = np.unique(true)
    fewest = min(effective_count(patient[true == c]) for c in present)
    freedom = min(len(np.unique(patient[true == c])) for c in present) - 1

    def bounded(found: Estimate, bounds: Interval, count: float = fewest) -> tuple[float, Interval]:
        # What is known of any metric's variance comes mostly from the rarest class.
        found = replace(found, freedom=min(found.freedom, freedom))
        return found.value, found.interval_within(bounds, count)

    scored_classes = present if positive is None else [positive]
    aucs = [delong(true == c, ranks[:, c], patient) for c in scored_classes]
    errors = (p - (true[:, None] == np.arange(classes))) ** 2
    brier = influence.mean(errors.sum(axis=1) if positive is None else errors[:, positive], patient)

    measured = dict.fromkeys(MEASURES, bounded(UNDEFINED, UNBOUNDED))
    measured["auc"] = bounded(_mean_of(aucs), METRICS["auc"].bounds)
    measured["brier"] = bounded(
        brier, METRICS["brier"].bounds_for(model.schema), effective_count(patient)
    )
    measured["accuracy"] = influence.proportion(true == called, patient)
    if positive == 0:
        true, called = 1 - true, 1 - called  # the positive class goes last
    for name in ("g_mean", "mcc") if positive is None else ("g_mean", "mcc", "f1"):
        found = influence.of_counts(METRICS[name].function, true, called, classes, patient)
        measured[name] = bounded(found, METRICS[name].bounds)
    if positive is None:
        return measured

    y, call, risk = true == 1, called == 1, p[:, positive]
    for name, among in (
        ("sensitivity", y),
        ("specificity", ~y),
        ("precision", call),
        ("negative_predictive_value", ~call),
    ):
        measured[name] = influence.proportion((y == call)[among], patient[among])
    precision = influence.average_precision(y, ranks[:, positive], patient)
    measured["average_precision"] = bounded(precision, (0, 1))
    measured["calibration_intercept"] = bounded(influence.intercept(y, risk, patient), UNBOUNDED)
    measured["calibration_slope"] = bounded(influence.slope(y, risk, patient), UNBOUNDED)
    measured["observed_over_expected"] = influence.observed_over_expected(y, risk, patient, freedom)
    if threshold(model) < 1:
        benefit = influence.mean(net_benefit(call & y, call & ~y, threshold(model)), patient)
        measured["net_benefit"] = bounded(benefit, UNBOUNDED, effective_count(patient))
    return measured


def _mean_of(estimates: list[Estimate]) -> Estimate:
    return Estimate(
        float(np.mean([e.value for e in estimates])),
        np.mean([e.deviations for e in estimates], axis=0),
        min(e.freedom for e in estimates),
    )
