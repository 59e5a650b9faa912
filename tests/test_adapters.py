import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri
from refimpl.evaluation.methods import SAMPLERS

from .support import blobs, mixed, refuses, standardised

pipeline = pytest.importorskip("imblearn.pipeline")
pd = pytest.importorskip("pandas")
import sklearn  # noqa: E402
from imblearn.ensemble import BalancedBaggingClassifier  # noqa: E402
from imblearn.utils import estimator_checks as imblearn_checks  # noqa: E402
from sklearn import calibration, ensemble, model_selection, neighbors  # noqa: E402
from sklearn.linear_model import LogisticRegression  # noqa: E402
from sklearn.utils import estimator_checks as sklearn_checks  # noqa: E402

EXCEPTIONS = {
    "check_do_not_raise_errors_in_init_or_set_params": (
        "it passes **settings as a parameter named 'settings'; a setting that the method lacks is "
        "refused at once, as scikit-learn refuses an unknown parameter"
    ),
    "check_sample_weight_equivalence_on_dense_data": (
        "scaling is learned from rows without their weights, and the check's repeats count as rows"
    ),
}
ADAPTERS = [ri.SklearnClassifier(ri.fit_logistic), ri.ImblearnSampler(ri.smote)]


@sklearn_checks.parametrize_with_checks(
    [*ADAPTERS, ri.SklearnClassifier(ri.fit_c45, min_rows=3)],
    expected_failed_checks=lambda _: EXCEPTIONS,
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@imblearn_checks.parametrize_with_checks([*ADAPTERS, ri.ImblearnSampler(ri.random_undersample)])
def test_imbalanced_learns_own_checks(estimator, check):
    check(estimator)


def patients():
    x, y = blobs((90, 20), 5)
    frame = pd.DataFrame(
        {
            "age": (x[:, 0] * 10 + 50).astype(np.uint8),
            "dose": x[:, 1].astype(np.float32),
            "visits": pd.Series((x[:, 2] + 5).astype(int), dtype="Int64").mask(x[:, 0] < -1),
            "stage": pd.Categorical(np.where(x[:, 3] > 0, "II", "I"), ["I", "II", "III"], True),
            "site": pd.Series(np.where(x[:, 4] > 0, "arm", "leg")).mask(x[:, 1] < -1),
            "smoker": x[:, 4] > 1,
        }
    ).set_axis(np.arange(110) + 500)
    return frame, pd.Series(np.where(y, "died", "lived"), frame.index, "category", "outcome")


@pytest.mark.parametrize("name", [name for name in SAMPLERS if name != "class-weights"])
def test_any_sampler_is_a_pipeline_step(name):
    x, y = blobs()
    x = (x > 1) * 1.0 if name == "smote-n" else x
    steps = pipeline.make_pipeline(ri.ImblearnSampler(SAMPLERS[name], rng=0), LogisticRegression())
    direct = LogisticRegression().fit(*ri.to_arrays(SAMPLERS[name](ri.dataset(x, y), rng=0).data))
    assert_allclose(steps.fit(x, y).predict_proba(x), direct.predict_proba(x))


def test_grid_search_tunes_settings_and_samplers_on_a_frame():
    x, y = blobs((150, 20), shift=0.7)
    frame = pd.DataFrame(x, columns=list("abc"))
    steps = pipeline.Pipeline(
        [("balance", ri.ImblearnSampler(ri.smote, rng=0)), ("fit", LogisticRegression())]
    )
    grid = {
        "balance__ratio": [0.15, 1.0],
        "balance__k": [2, 3],
        "balance__sampler": [ri.smote, ri.adasyn],
    }
    search = model_selection.GridSearchCV(
        steps, grid, scoring="recall", cv=3, error_score="raise"
    ).fit(frame, y)
    assert search.best_params_["balance__ratio"] == search.best_estimator_["balance"].ratio == 1
    assert list(search.best_estimator_["fit"].feature_names_in_) == list("abc")
    with refuses("a setting must be"):
        steps.set_params(balance__depth=1)
    with refuses("cannot pass weights"):
        ri.ImblearnSampler(ri.class_weights, rng=0).fit_resample(x, y)


@pytest.mark.parametrize("sampler", [ri.smote, ri.random_undersample, ri.smote_enn, ri.rose])
def test_a_frame_keeps_its_types_and_gets_the_samplers_rows(sampler):
    x, y = patients()
    rows, labels = ri.ImblearnSampler(sampler).fit_resample(x, y)
    assert rows.dtypes.to_dict() == x.dtypes.to_dict()
    assert (labels.dtype, labels.name) == (y.dtype, "outcome")
    assert rows.index.equals(labels.index)
    direct = sampler(ri.dataset(x, y, whole=["age", "visits"]), rng=0).data
    back = ri.dataset(rows, labels, infer=False)
    assert_allclose(back.encoded, direct.encoded, rtol=1e-6)
    assert_array_equal(back.class_index, direct.class_index)


def test_polars_frames_and_arrays_keep_their_types():
    pl = pytest.importorskip("polars")
    x, y = patients()
    frame, labels = pl.DataFrame(x.to_dict("list"), strict=False), pl.Series("y", list(y))
    frame = frame.select("age", "dose", "stage", "smoker").cast(
        {"age": pl.Int16, "dose": pl.Float32, "stage": pl.Enum(["I", "II", "III"])}
    )
    rows, new_labels = ri.ImblearnSampler(ri.smote).fit_resample(frame, labels)
    assert (rows.schema, new_labels.name, len(rows)) == (frame.schema, "y", 180)
    assert rows[:110].equals(frame)
    counts = np.random.default_rng(0).poisson(1, (110, 3)).astype(np.uint8)
    rows = ri.ImblearnSampler(ri.rose).fit_resample(counts, y)[0]
    assert rows.dtype == np.uint8
    assert rows.max() < 20  # a negative value has not wrapped around


def test_a_sampler_works_last_in_a_pipeline_and_in_balanced_bagging():
    x, y = blobs((90, 20))
    last = pipeline.make_pipeline("passthrough", ri.ImblearnSampler(ri.smote))
    assert np.bincount(last.fit_resample(x, y)[1]).tolist() == [90, 90]
    bags = BalancedBaggingClassifier(
        sampler=ri.ImblearnSampler(ri.random_undersample),
        n_estimators=3,
        bootstrap=False,
        sampling_strategy={"b": 15, "a": 40},
        random_state=0,
    ).fit(x, np.array(["a", "b"])[y])
    assert [bag[0].sampling_strategy_ for bag in bags.estimators_] == [{0: 40, 1: 15}] * 3
    assert len({bag[0].fit_resample(x, y)[0].sum() for bag in bags.estimators_}) == 3
    with refuses("does not leave open"):
        ri.ImblearnSampler(ri.tomek_links, sampling_strategy=0.5).fit(x, y)


def test_a_learner_gives_its_own_results_as_a_classifier():
    x, y = patients()
    learner = ri.with_threshold(partial(ri.fit_logistic, ridge=30), "prevalence")
    ours, fitted = learner(ri.dataset(x, y), rng=0), ri.SklearnClassifier(learner).fit(x, y)
    fitted = pickle.loads(pickle.dumps(fitted))
    assert_allclose(fitted.predict_proba(x), ri.predict_proba(ours, x))
    assert_array_equal(fitted.predict(x), ri.predict(ours, x))
    assert (fitted.predict(x) == "died").sum() > (fitted.predict_proba(x)[:, 0] > 0.5).sum()


def test_a_learner_can_be_searched_calibrated_stacked_and_routed_to():
    x, y = patients()
    knn, linear = ri.SklearnClassifier(ri.fit_knn), ri.SklearnClassifier(ri.fit_logistic)
    grid = [{"k": [1, 9]}, {"fit": [ri.fit_naive_bayes]}]
    search = model_selection.GridSearchCV(knn, grid, scoring="roc_auc", cv=3, error_score="raise")
    assert len(set(search.fit(x, y).cv_results_["mean_test_score"])) == 3
    for outer in (
        calibration.CalibratedClassifierCV(knn, cv=3),
        ensemble.StackingClassifier([("knn", knn), ("linear", linear)], cv=3),
        pipeline.make_pipeline(ri.ImblearnSampler(ri.smote), linear),
    ):
        assert outer.fit(x, y).score(x, y) > 0.9
    weights = np.where(y == "died", 9, 1)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = pipeline.make_pipeline(linear).fit(x, y, sample_weight=weights).predict_proba(x)
    direct = ri.fit_logistic(ri.dataset(x, y, weights=weights))
    assert_allclose(routed, ri.predict_proba(direct, x))


def test_any_classifier_is_a_learner():
    data = mixed((60, 15))
    boosted = ri.from_sklearn(ensemble.GradientBoostingClassifier(n_estimators=5, subsample=0.7))
    runs = [
        ri.compare(data, "class-weights", {"boosted": boosted}, folds=3, rng=0) for _ in range(2)
    ]
    assert ri.to_dict(runs[0]) == ri.to_dict(runs[1])
    assert runs[0].results[2].scores.sensitivity > runs[0].results[0].scores.sensitivity
    assert len(np.unique(ri.smoterand_asc(data, learner=boosted, rng=0).origin.probability)) > 5


def fixed(**settings):
    return model_selection.FixedThresholdClassifier(LogisticRegression(), **settings)


@pytest.mark.parametrize(
    ("labels", "estimator"),
    [
        ([2, 1], LogisticRegression(class_weight={1: 3})),
        ([1, 2], LogisticRegression(class_weight={1: 3})),
        (["lived", "died"], LogisticRegression(class_weight={"died": 3})),
        ([0, 1], fixed(threshold=0.15)),
        (["lived", "died"], fixed(threshold=0.6)),
        (["lived", "died"], pipeline.make_pipeline(fixed(threshold=0.15, pos_label="died"))),
        ([0, 1], model_selection.TunedThresholdClassifierCV(LogisticRegression(), cv=2)),
        (
            [0, 1],
            model_selection.FixedThresholdClassifier(
                neighbors.KNeighborsClassifier(), threshold=0.2
            ),
        ),
    ],
)
def test_labels_and_thresholds_mean_what_they_do_in_the_estimators_library(labels, estimator):
    x, y = blobs((160, 40), shift=0.5)
    x, y = standardised(x), np.array(labels)[y]
    model = ri.from_sklearn(estimator)(ri.dataset(x, y))
    theirs = sklearn.clone(estimator).fit(x, y)
    assert_allclose(ri.predict_proba(model, x), theirs.predict_proba(x), atol=1e-8)
    assert_array_equal(ri.predict(model, x), theirs.predict(x))
    assert (theirs.predict(x) != LogisticRegression().fit(x, y).predict(x)).any()


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_scale_pos_weight_weights_the_positive_class(library):
    module = pytest.importorskip(library)
    kind = (
        module.XGBClassifier if library == "xgboost" else partial(module.LGBMClassifier, verbose=-1)
    )
    estimator = kind(n_estimators=3, max_depth=1, scale_pos_weight=5, n_jobs=1, random_state=0)
    x, y = blobs((160, 40), shift=0.5)
    x = standardised(x)
    model = ri.from_sklearn(estimator)(ri.dataset(x, np.where(y, "died", "lived")))
    theirs = estimator.fit(x, y).predict_proba(x)[:, 1]
    assert_allclose(ri.predict_proba(model, x)[:, 0], theirs, atol=1e-6)


def test_a_threshold_that_cannot_be_kept_is_refused():
    with refuses("only a threshold on predict_proba"):
        ri.from_sklearn(fixed(threshold=1, response_method="decision_function"))(mixed())


def test_an_estimator_without_weights_can_be_bagged_but_not_weighted():
    data, knn = mixed((60, 15)), ri.from_sklearn(neighbors.KNeighborsClassifier())
    model = ri.bagged(ri.random_undersample, knn, bags=2)(data, rng=0)
    assert [bag.model.estimator.n_samples_fit_ for bag in model.models] == [30, 30]
    for learner in (ri.with_sampler(ri.class_weights, knn), ri.bagged(ri.class_weights, knn)):
        with refuses("KNeighborsClassifier takes no sample_weight"):
            learner(data, rng=0)


def test_weights_reach_the_last_step_of_a_pipeline():
    data = mixed()
    data = replace(data, weights=1.0 + 4 * data.class_index)
    bare, piped = (
        ri.predict_proba(ri.from_sklearn(estimator)(data), data)
        for estimator in (LogisticRegression(), pipeline.make_pipeline(LogisticRegression()))
    )
    assert_allclose(piped, bare)
