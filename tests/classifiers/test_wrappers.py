"""`verify`, `describe`, `margins` and the rest see through every wrapper."""

import json
import pickle
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.classifiers import model as contract

from ..support import blobs, mixed, refuses

WRAPPERS = {
    "sampler": partial(ri.with_sampler, ri.smote),
    "settings": partial(
        ri.with_sampler, partial(ri.smoterand_asc, k=3, probabilities=ri.knn_leave_one_out)
    ),
    "bagged": partial(ri.bagged, ri.random_undersample, bags=2),
    "boosted": partial(ri.boosted, ri.random_undersample, rounds=2),
    "indicators": ri.with_indicators,
    "threshold": ri.with_threshold,
    "platt": partial(ri.with_calibration, folds=2),
    "prior": lambda fit: ri.with_calibration(ri.with_sampler(ri.smote, fit), "prior"),
    "best": lambda fit: partial(ri.fit_best, classifiers=[fit], samplers=["smote"], folds=2),
    "nested": lambda fit: ri.with_threshold(
        ri.with_calibration(ri.with_indicators(ri.with_sampler(ri.smote_enn, fit)), "prior")
    ),
}
wrappers = pytest.mark.parametrize("name", WRAPPERS)


def with_innermost(model, change):
    """The model, with the last of its classifiers changed."""
    if hasattr(model, "models"):
        return replace(model, models=(*model.models[:-1], with_innermost(model.models[-1], change)))
    if hasattr(model, "model"):
        return replace(model, model=with_innermost(model.model, change))
    return change(model)


@wrappers
def test_a_wrapped_fit_is_certified_and_a_tampered_one_is_not(name):
    data = mixed()
    model = WRAPPERS[name](ri.fit_svm)(data, rng=0)
    assert ri.verify(model, data), ri.verify(model, data)
    tampered = with_innermost(model, lambda svm: replace(svm, offsets=svm.offsets + 0.1))
    assert "duality gap" in " ".join(ri.verify(tampered, data).failed)
    assert not ri.verify(model, mixed(seed=1))


@pytest.mark.parametrize(
    ("name", "field", "claim"),
    [
        ("sampler", "prior", "resampled class shares"),
        ("threshold", "prior", "inner model's"),
        ("platt", "prior", "real class shares"),
        ("prior", "factors", "factors"),
        ("bagged", "prior", "mean of the bags"),
    ],
)
def test_a_tampered_wrapper_is_not_certified(name, field, claim):
    model = WRAPPERS[name](ri.fit_logistic)(mixed(), rng=0)
    tampered = replace(model, **{field: getattr(model, field) * [1.1, 0.9]})
    assert claim in " ".join(ri.verify(tampered, mixed()).failed)


def test_indicators_of_the_wrong_columns_are_not_certified():
    model = ri.with_indicators(ri.fit_logistic)(mixed(), rng=0)
    assert "gaps" in " ".join(ri.verify(model, mixed(gaps=0)).failed)


@wrappers
def test_a_saved_model_is_certified_though_its_file_holds_no_row(name, tmp_path):
    data = mixed()
    ri.save(WRAPPERS[name](ri.fit_logistic)(data, rng=0), tmp_path / "m.json")
    assert ri.verify(ri.load(tmp_path / "m.json"), data)
    text = (tmp_path / "m.json").read_text()
    assert not json.loads(text)["holds_patient_rows"]
    ages = np.sort(data.encoded[:, 0])[5:-5]  # a schema has the range of the rows that it saw
    assert not any(repr(age) in text for age in ages.tolist())


def test_a_sampler_without_a_name_is_verified_only_before_saving(tmp_path):
    def smote(data, *, rng):  # not the package's, whatever it is called
        return ri.smote(data, k=2, rng=rng)

    rng = np.random.Generator(np.random.MT19937(0))
    model = ri.with_sampler(smote, ri.fit_logistic)(mixed(), rng=rng)
    assert ri.verify(model, mixed())
    ri.save(model, tmp_path / "m.json")
    for copy in (ri.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        assert_allclose(ri.predict_proba(copy, mixed()), ri.predict_proba(model, mixed()))
        with refuses("cannot name"):
            ri.verify(copy, mixed())


@wrappers
def test_margins_are_those_of_the_svms_inside(name):
    data = ri.dataset(*blobs())
    model = WRAPPERS[name](ri.fit_svm)(data, rng=0)
    svms = [part for part in contract.nested(model) if not contract.inner(part)]
    assert_allclose(
        ri.margins(model, data), np.mean([ri.margins(svm, data) for svm in svms], axis=0)
    )
    assert contract.holds_rows(model)
    assert "SVM" in ri.describe(model)
    with refuses("fit_svm, not Logistic"):
        ri.margins(WRAPPERS[name](ri.fit_logistic)(data, rng=0), data)


def test_margins_use_the_indicators():
    data = mixed()
    model = ri.with_indicators(ri.fit_svm)(data, rng=0)
    order = np.argsort(ri.margins(model, data))
    assert (np.diff(ri.predict_proba(model, data)[order, 1]) >= 0).all()


@wrappers
@pytest.mark.parametrize("fit", [ri.fit_naive_bayes, ri.fit_c45])
def test_log_probabilities_are_the_logarithms_of_the_probabilities(name, fit):
    data = mixed()
    model = WRAPPERS[name](fit)(data, rng=0)
    log_p = contract.log_proba(model, data.encoded)
    assert_allclose(np.exp(log_p), ri.predict_proba(model, data), atol=1e-12)


@pytest.mark.parametrize("name", [name for name in WRAPPERS if name != "best"])
def test_balancing_is_seen_in_a_learner_and_in_its_model(name):
    learner, expected = WRAPPERS[name](ri.fit_c45), name not in ("indicators", "threshold", "platt")
    assert contract.balances(learner) is expected
    assert contract.was_balanced(learner(mixed(), rng=0)) is expected


@pytest.mark.parametrize("positive", ["a", "b"])
@pytest.mark.parametrize("name", ["platt", "prior", "best", "nested"])
def test_the_intercept_and_odds_ratios_are_those_of_the_model_as_it_predicts(name, positive):
    x, y = blobs((90, 30), width=1)
    data = ri.dataset({"dose": 2 * x[:, 0]}, np.where(y == (positive == "b"), "b", "a"))
    model = WRAPPERS[name](partial(ri.fit_logistic, ridge=20))(data, rng=0)
    risk = ri.predict_proba(model, {"dose": [0.0, 1.0]})[:, data.classes.index(positive)]
    at_0, at_1 = np.log(risk / (1 - risk))
    text = ri.describe(model)
    assert float(re.search(r"Intercept: (\S+)", text)[1]) == pytest.approx(at_0, abs=1e-3)
    ratio = float(re.search(r"dose +\+1 +(\S+)", text)[1])
    assert ratio == pytest.approx(np.exp(at_1 - at_0), abs=1e-3)


@pytest.mark.parametrize("positive", ["a", "b"])
def test_a_calibration_that_cannot_be_folded_in_is_given_for_the_positive_class(positive):
    x, y = blobs((90, 30), width=1)
    data = ri.dataset(x, np.where(y == (positive == "b"), "b", "a"))
    model = ri.with_calibration(ri.fit_naive_bayes)(data, rng=0)
    intercept, slope = map(
        float, re.search(r"become (\S+) \+ (\S+) x", ri.describe(model)).groups()
    )
    risks = [ri.predict_proba(m, x)[:, data.classes.index(positive)] for m in (model.model, model)]
    before, after = (np.log(p / (1 - p)) for p in risks)
    assert_allclose(after, intercept + slope * before, atol=0.01)
