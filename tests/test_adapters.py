import numpy as np
import pytest
from numpy.testing import assert_array_equal

import refimpl as ri
from refimpl.evaluation.methods import SAMPLERS

from .support import blobs, mixed, refuses

pipeline = pytest.importorskip("imblearn.pipeline")
from sklearn import ensemble, linear_model, model_selection  # noqa: E402


@pytest.mark.parametrize("name", [name for name in SAMPLERS if name != "class-weights"])
def test_any_sampler_is_a_pipeline_step(name):
    x, y = blobs()
    x = (x > 1) * 1.0 if name == "smote-n" else x
    steps = pipeline.make_pipeline(
        ri.ImblearnSampler(SAMPLERS[name], rng=0), linear_model.LogisticRegression()
    )
    direct = linear_model.LogisticRegression().fit(
        *ri.to_arrays(SAMPLERS[name](ri.dataset(x, y), rng=0).data)
    )
    assert_array_equal(steps.fit(x, y).predict_proba(x), direct.predict_proba(x))


def test_grid_search_tunes_settings_and_samplers_on_a_frame():
    x, y = blobs((150, 20), shift=0.7)
    frame = pytest.importorskip("pandas").DataFrame(x, columns=list("abc"))
    steps = pipeline.Pipeline(
        [
            ("balance", ri.ImblearnSampler(ri.smote, rng=0)),
            ("fit", linear_model.LogisticRegression()),
        ]
    )
    grid = {
        "balance__ratio": [0.15, 1.0],
        "balance__k": [2, 3],
        "balance__sampler": [ri.smote, ri.adasyn],
    }
    search = model_selection.GridSearchCV(
        steps, grid, scoring="recall", cv=3, error_score="raise"
    ).fit(frame, y)
    assert search.best_params_["balance__ratio"] == 1
    assert list(search.best_estimator_["fit"].feature_names_in_) == list("abc")
    with refuses("a setting must be"):
        steps.set_params(balance__depth=1)
    with refuses("cannot pass weights"):
        ri.ImblearnSampler(ri.class_weights, rng=0).fit_resample(x, y)


def test_any_classifier_is_a_learner():
    data = mixed((60, 15))
    boosted = ri.from_sklearn(ensemble.GradientBoostingClassifier(n_estimators=5, subsample=0.7))
    runs = [
        ri.compare(data, "class-weights", {"boosted": boosted}, folds=3, rng=0) for _ in range(2)
    ]
    assert ri.to_dict(runs[0]) == ri.to_dict(runs[1])
    assert runs[0].results[2].scores.sensitivity > runs[0].results[0].scores.sensitivity
    assert len(np.unique(ri.smoterand_asc(data, learner=boosted, rng=0).origin.probability)) > 5
