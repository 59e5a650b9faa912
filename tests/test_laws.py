"""Laws that every sampler and learner obeys. A method joins by being in SAMPLERS or LEARNERS."""

import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri
from refimpl.audit.laws import check_learner, check_sampler
from refimpl.audit.learner_laws import LEARNER_LAWS, require_weights_to_equal_repeats
from refimpl.audit.sampler_laws import SAMPLER_LAWS
from refimpl.audit.trials import Broken, Inapplicable, Refused, Trial
from refimpl.classifiers.model import balances
from refimpl.evaluation import methods
from refimpl.settings import open_settings

from .strategies import seeds, tables
from .support import mixed, refuses

SAMPLERS = dict(methods.SAMPLERS)
LEARNERS = {
    **methods.LEARNERS,
    "mlp": partial(ri.fit_mlp, epochs=4),
    "forest": partial(methods.LEARNERS["forest"], trees=8),
    "boosting": partial(methods.LEARNERS["boosting"], rounds=8),
    "balanced-forest": partial(methods.LEARNERS["balanced-forest"], trees=8),
    "easy-ensemble": partial(methods.LEARNERS["easy-ensemble"], bags=2, rounds=1),
    "rusboost": partial(methods.LEARNERS["rusboost"], rounds=3),
    "smoteboost": partial(methods.LEARNERS["smoteboost"], rounds=2),
    "rbf": partial(ri.fit_svm, kernel="rbf"),
    "sampled": ri.with_sampler(ri.random_undersample, ri.fit_naive_bayes),
    "bagged": ri.bagged(ri.random_undersample, ri.fit_c45, bags=2),
    "threshold": ri.with_threshold(ri.fit_logistic),
    "calibrated": ri.with_calibration(ri.fit_knn, folds=2),
    "indicators": ri.with_indicators(ri.fit_logistic),
    "best": partial(ri.fit_best, classifiers="naive-bayes", samplers="class-weights", folds=2),
}
UNDERSAMPLERS = ("random-under", "near-miss", "cluster-centroids", "instance-hardness")
samplers = pytest.mark.parametrize("name", SAMPLERS)
learners = pytest.mark.parametrize("name", LEARNERS)
# Each example runs a method several times, and there are fifty methods.
fewer = settings(max_examples=settings().max_examples // 2)


def draw_table(name, data, **kinds):
    return data.draw(tables(numbers=name != "smote-n", **kinds))


def hold(laws, trial):
    for name, law in laws.items():
        try:
            law(trial)
        except Refused as refusal:
            assert "has one row" in str(refusal)
            assert 1 in trial.data.counts
            assume(False)
        except Inapplicable:
            continue
        except Broken as problem:
            pytest.fail(f"{name}: {problem}")


def in_range(laws, table):
    """The laws, without a change of unit where that would leave the range of numbers."""
    sizes = np.abs(table["x"][np.nan_to_num(table["x"]) != 0])
    extreme = ((sizes > 1e100) | (sizes < 1e-100)).any()
    return {name: law for name, law in laws.items() if not (extreme and "unit" in name)}


@samplers
@fewer
@given(st.data(), seeds)
def test_a_sampler_obeys_the_laws(name, data, seed):
    table = draw_table(name, data)
    trial = Trial(SAMPLERS[name], table, seed)
    hold(in_range(SAMPLER_LAWS, table), trial)
    out = trial.result
    assert not out.data.encoded.flags.writeable
    assert out.data.positive == trial.data.positive
    assert len(ri.to_arrays(out.data)[0]) == len(out.data)
    if "ratio" not in open_settings(SAMPLERS[name]):
        assert len(out.origin.base) == 0
    elif name.startswith(UNDERSAMPLERS):
        assert set(out.data.counts) == {trial.data.counts.min()}
    elif not hasattr(out.origin, "stages"):
        assert len(out.kept) == len(trial.data)


@learners
@fewer
@given(st.data(), seeds)
def test_a_learner_obeys_the_laws(tmp_path_factory, name, data, seed):
    table = draw_table(name, data)
    trial = Trial(LEARNERS[name], table, seed)
    hold(in_range(LEARNER_LAWS, table), trial)
    model, train = trial.result, trial.data
    p = ri.predict_proba(model, train)
    assert_array_equal(ri.predict_proba(pickle.loads(pickle.dumps(model)), train), p)
    weights = getattr(model, "decision_weights", 1)
    assert_array_equal(ri.predict(model, train), np.array(train.classes)[(p * weights).argmax(1)])
    assert len(repr(model)) < 600
    path = tmp_path_factory.getbasetemp() / "law.json"
    ri.save(model, path)
    assert_array_equal(ri.predict_proba(ri.load(path), train), p)
    assert_array_equal(ri.predict(ri.load(path), train), ri.predict(model, train))
    if name in methods.LEARNERS or name == "rbf":
        assert ri.verify(model, train).failed == ()


@pytest.mark.parametrize("name", [name for name in SAMPLERS if name != "smote-n"])
def test_a_sampler_keeps_rows_with_their_class(name):
    assert "rows stay with their class" in check_sampler(SAMPLERS[name], tables=1).passed


@learners
def test_a_learner_learns_classes_that_lie_apart(name):
    report = check_learner(LEARNERS[name], tables=1)
    assert report, str(report)
    assert "it learns classes that lie apart" in report.passed
    if name in ("logistic", "naive-bayes", "c45", "svm"):
        assert report.untried == ()


@pytest.mark.parametrize(
    "learner", [partial(ri.fit_knn, k=1000), partial(ri.fit_bayes_net, max_parents=0)]
)
@given(tables(), seeds)
def test_weights_equal_repeats_once_no_neighbours_or_parents_are_chosen(learner, table, seed):
    hold({"weights": require_weights_to_equal_repeats}, Trial(learner, table, seed))


@learners
def test_a_learner_copes_with_a_class_that_training_lacks_and_with_wild_rows(name):
    data = mixed((30, 12, 12))
    data = replace(data, encoded=data.encoded * [1e-140, 1, 1, 1])
    wild = {"age": [1e150, -1e150], "dose": [None, 1e-150], "site": ["arm", "?"], "smoker": [1, 7]}
    for train in (data[data.class_index != 1], data[data.class_index == 0]):
        p = ri.predict_proba(LEARNERS[name](train, rng=0), wild)
        assert_allclose(p.sum(axis=1), 1)
        assert name in ("bayes-net", "calibrated", "best") or (p[:, 1] == 0).all()


@pytest.mark.parametrize("name", [*methods.LEARNERS, "indicators"])
def test_a_learner_learns_and_honours_weights(name):
    learner = methods.LEARNERS.get(name) or LEARNERS[name]
    train = mixed((200, 50))
    test = mixed((200, 50), 5)
    plain, weighted = (
        ri.predict_proba(learner(d, rng=0), test)[:, 1]
        for d in (train, ri.class_weights(train).data)
    )
    assert ri.auc(test.class_index, plain) > 0.7
    assert balances(learner) or weighted.mean() > plain.mean() + 0.02


@pytest.mark.parametrize(
    "method", [*SAMPLERS.values(), *LEARNERS.values()], ids=[*SAMPLERS, *LEARNERS]
)
def test_a_method_travels_and_refuses_arrays(method):
    with refuses("expected a Dataset"):
        pickle.loads(pickle.dumps(method))(np.zeros((4, 2)), rng=0)


@pytest.mark.parametrize("name", [*methods.SAMPLERS, *methods.LEARNERS])
def test_a_method_refuses_a_bad_setting_by_its_name(name):
    method, data = (methods.SAMPLERS | methods.LEARNERS)[name], mixed()
    if name == "smote-n":
        data = ri.dataset([[0], [1], [1], [0], [1]], [0, 0, 0, 1, 1])
    for key, default in open_settings(method).items():
        if type(default) in (int, float, str):
            with refuses(f"^{key} must be"):
                method(data, rng=0, **{key: -1})


def outcome(name, data, **settings):
    if name in SAMPLERS:
        out = SAMPLERS[name](data, rng=0, **settings).data
        return np.column_stack([out.encoded, out.weights])
    return ri.predict_proba(methods.LEARNERS[name](data, rng=0, **settings), data)


@pytest.mark.parametrize("name", [n for n in (*SAMPLERS, *methods.LEARNERS) if n != "smote-n"])
def test_the_listed_defaults_are_used_and_each_setting_has_an_effect(name):
    data = ri.read_table("hepatitis")
    defaults, plain = open_settings((SAMPLERS | methods.LEARNERS)[name]), outcome(name, data)
    assert_array_equal(outcome(name, data, **defaults), plain)
    changes = {
        "ratio": 0.5,
        "k": 2,
        "m": 2,
        "scale": False,
        "max_parents": 0,
        "pseudo_count": 30,
        "bins": 7,
    }
    changes |= {
        "ridge": 30,
        "hidden": 2,
        "rate": 0.5,
        "batch": 7,
        "folds": 2,
        "parts": 2,
        "levels": 1,
    }
    changes |= {"c": 0.01, "gamma": 2, "coef0": 5, "degree": 3, "min_rows": 30, "every_class": True}
    for key in defaults.keys() & changes.keys():
        changed = outcome(name, data, **{key: changes[key]})
        assert not np.array_equal(changed, plain, equal_nan=True), key
