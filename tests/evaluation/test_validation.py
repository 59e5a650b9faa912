"""`validate`, `auc_interval` and `auc_difference`, against independent implementations."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from pytest import approx

import refimpl as ri
from refimpl.evaluation.influence import proportion
from refimpl.evaluation.statistics import delong, t_quantile
from refimpl.evaluation.validation import MEASURES

from ..oracles.metrics import delong_variance, obuchowski_variance
from ..support import blobs, mixed, refuses

MODEL = ri.with_threshold(ri.fit_logistic)(ri.dataset(*blobs((300, 100), shift=0.9)), rng=0)


def visits(patients=400, seed=1):
    """One to five alike rows for each patient, a few of whom change class."""
    rng = np.random.default_rng(seed)
    x, y = blobs((patients * 2 // 3, patients - patients * 2 // 3), shift=0.7, seed=seed)
    patient = np.repeat(np.arange(patients), rng.integers(1, 6, patients))
    x = x[patient] + rng.normal(0, 0.3, (len(patient), 3))
    return x, y[patient] ^ (rng.random(len(patient)) < 0.05), patient


def test_the_values_are_scikit_learns():
    peer = pytest.importorskip("sklearn.metrics")
    x, y = blobs((500, 150), shift=0.7, seed=1)
    found = ri.validate(MODEL, ri.dataset(x, y)).overall
    p, called = ri.predict_proba(MODEL, x)[:, 1], ri.predict(MODEL, x)
    (_, fp), (_, tp) = peer.confusion_matrix(y, called)
    expected = {
        "auc": peer.roc_auc_score(y, p),
        "average_precision": peer.average_precision_score(y, p),
        "brier": peer.brier_score_loss(y, p),
        "sensitivity": peer.recall_score(y, called),
        "specificity": peer.recall_score(y, called, pos_label=0),
        "precision": peer.precision_score(y, called),
        "negative_predictive_value": peer.precision_score(y, called, pos_label=0),
        "accuracy": peer.accuracy_score(y, called),
        "f1": peer.f1_score(y, called),
        "mcc": peer.matthews_corrcoef(y, called),
        "observed_over_expected": 150 / p.sum(),
        "net_benefit": (tp - fp * 0.25 / 0.75) / 650,
    }
    assert {name: getattr(found, name) for name in expected} == approx(expected)
    assert (found.rows, found.positives) == (650, 150)


def test_calibration_and_proportions_have_statsmodels_intervals():
    sm = pytest.importorskip("statsmodels.api")
    x, y, patient = visits()
    found = ri.validate(MODEL, ri.dataset(x, y, groups=patient)).overall
    p = ri.predict_proba(MODEL, x)[:, 1]
    z, robust = np.log(p / (1 - p)), {"cov_type": "cluster", "cov_kwds": {"groups": patient}}
    fits = {
        "calibration_intercept": sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=z),
        "calibration_slope": sm.GLM(y, sm.add_constant(z), sm.families.Binomial()),
    }
    for name, model in fits.items():
        fit = model.fit(**robust)
        assert found.values[name] == approx(fit.params[-1])
        assert found.intervals[name] == approx(fit.conf_int()[-1], abs=0.05 * fit.bse[-1])
    poisson = sm.GLM(y, np.ones(len(y)), sm.families.Poisson(), exposure=p).fit(**robust)
    assert found.intervals["observed_over_expected"] == approx(
        np.exp(poisson.conf_int()[0]), abs=0.05 * poisson.bse[0]
    )
    for hits in (0, 7, 30):
        wilson = sm.stats.proportion_confint(hits, 30, method="wilson")
        assert proportion(np.arange(30) < hits, np.arange(30))[1] == approx(wilson)


@pytest.mark.parametrize("grouped", [False, True])
def test_every_interval_is_as_wide_as_a_bootstrap_of_patients(grouped):
    x, y, patient = visits()
    patient = patient if grouped else np.arange(len(y))
    found = ri.validate(MODEL, ri.dataset(x, y, groups=patient)).overall
    p, called = ri.predict_proba(MODEL, x)[:, 1], ri.predict(MODEL, x)

    def measures(y, p, called):
        of_labels = (ri.g_mean, ri.accuracy, ri.mcc, ri.sensitivity, ri.specificity, ri.precision)
        return [
            *(f(y, p) for f in (ri.auc, ri.average_precision, ri.brier)),
            *(f(y, called) for f in (*of_labels, ri.f1)),
            ri.precision(y, called, positive=0),
            *ri.calibration(y, p),
            y.sum() / p.sum(),
            ri.net_benefit(y, p, 0.25),
        ]

    rng, count = np.random.default_rng(0), patient.max() + 1
    times = rng.multinomial(count, np.full(count, 1 / count), 500)[:, patient]
    drawn = np.array([measures(*(v.repeat(t) for v in (y, p, called))) for t in times])
    widths = [np.diff(found.intervals[name])[0] for name in MEASURES]
    assert widths == approx(2 * 1.96 * drawn.std(axis=0), rel=0.12)


def test_repeating_each_patients_row_tells_nothing_new():
    x, y = blobs((200, 80), shift=0.7, seed=1)
    once = ri.validate(MODEL, ri.dataset(x, y)).overall
    thrice = ri.dataset(np.tile(x, (3, 1)), np.tile(y, 3), groups=np.tile(np.arange(280), 3))
    again = ri.validate(MODEL, thrice).overall
    assert (again.rows, again.patients) == (840, 280)
    for name in MEASURES:
        assert again.intervals[name] == approx(once.intervals[name], abs=1e-4), name


def test_each_level_is_scored_as_if_it_were_alone_and_need_not_be_a_feature():
    model, data = ri.fit_logistic(mixed((200, 80))), mixed((200, 80), seed=2)
    result = ri.validate(model, data, by="site")
    assert list(result.by) == ["arm", "hip", "leg", "(missing)"]
    alone = ri.validate(model, data[data.encoded[:, 2] == 1]).overall
    assert result.by["hip"].values == approx(alone.values)
    assert result.by["hip"].intervals["auc"] == approx(alone.intervals["auc"])

    columns = ri.to_columns(data)
    y, ward = columns.pop("class"), np.where(np.arange(280) % 2, "east", "west")
    columns["age"] = np.where(ward == "east", columns["age"] * 12, columns["age"])
    wider = ri.dataset({"ward": ward} | columns, y)
    for by in ("ward", ward):
        east, west = ri.validate(model, wider, by=by).by.values()
        assert [[d.column for d in p.drift if d.severe] for p in (east, west)] == [["age"], []]
    with refuses("280 levels to score separately"):
        ri.validate(model, data, by="age")
    with refuses("by must be a column's name"):
        ri.validate(model, data, by=[1, 2])
    with refuses("copies or synthetic"):
        ri.validate(model, ri.smote(data, rng=0).data)


def test_which_class_is_positive_changes_only_the_names():
    x, y = blobs((200, 80), shift=0.7)
    first, second = (
        ri.validate(ri.with_threshold(ri.fit_logistic)(data[::2], rng=0), data[1::2]).overall
        for data in (ri.dataset(x, y), ri.dataset(x, 1 - y, positive=0))
    )
    for name in MEASURES:
        assert first.values[name] == approx(second.values[name], abs=1e-5), name
        assert first.intervals[name] == approx(second.intervals[name], abs=1e-5), name


@pytest.mark.parametrize("counts", [(40, 20), (40, 20, 20)])
def test_levels_of_one_class_or_one_row_give_what_is_defined(counts):
    model, data = ri.fit_knn(mixed(counts)), mixed(counts, seed=2)
    level = np.where(np.arange(len(data)) == 0, -1, data.class_index)
    result = pickle.loads(pickle.dumps(ri.validate(model, data, by=level)))
    found = json.loads(json.dumps(ri.to_dict(result), allow_nan=False))
    assert found["by"]["0"]["auc"] is None and found["by"]["0"]["intervals"]["auc"] == [None, None]
    assert found["by"]["-1"]["rows"] == 1 and found["by"]["1"]["accuracy"] > 0
    p = ri.predict_proba(model, data)
    assert found["overall"]["auc"] == approx(ri.auc(data.class_index, p))
    assert f"{result.overall.auc:.3f} (" in str(result)
    assert "nan" not in str(replace(result, notes=()))


def test_auc_difference_is_delongs_paired_test():
    x, y = blobs((60, 25), 2, 0.7)
    first, second = x.round(1).T
    error = delong_variance(y, first, second) ** 0.5
    gap = ri.auc(y, first) - ri.auc(y, second)
    half = t_quantile(0.05, 24) * error
    assert ri.auc_difference(y, first, second)[:3] == approx((gap, gap - half, gap + half))
    assert ri.auc_difference(y, first, first) == (0, 0, 0, 1)
    with refuses("shape"):
        ri.auc_difference(y, first, second, groups=[1, 2])


def test_clustered_delong_is_obuchowskis():
    x, y, patient = visits(60)
    found = delong(y == 1, x[:, 0].round(1), patient).standard_error ** 2
    assert found == approx(obuchowski_variance(y, x[:, 0].round(1), patient), rel=0.005)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 5))))
def test_an_auc_interval_holds_its_auc_and_turns_with_the_score(rows):
    y, score = np.array([(0, 1), (0, 2), (1, 2), (1, 3), *rows]).T
    low, high = ri.auc_interval(y, score)
    assert 0 <= low <= ri.auc(y, score) + 1e-12 and ri.auc(y, score) <= high <= 1 and low < high
    assert ri.auc_interval(y[::-1], -score[::-1]) == approx((1 - high, 1 - low))
