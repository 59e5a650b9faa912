"""Laws that every sampler and learner obeys. A method joins by being in SAMPLERS or LEARNERS."""

import copy
import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

import refimpl as ri
from refimpl.evaluation import methods
from refimpl.settings import bind, open_settings

from .strategies import seeds, tables
from .support import mixed, refuses

SAMPLERS = dict(methods.SAMPLERS)
LEARNERS = {
    **methods.LEARNERS,
    "mlp": partial(ri.fit_mlp, epochs=4),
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


def sample(name, data, **how):
    try:
        return bind(SAMPLERS[name], **how)(data, rng=how["rng"])
    except ri.InputError as error:
        assert "has one row" in str(error)
        assert 1 in data.counts
        return assume(False)


def renamed(table):
    names = np.array(["a", "b", "c"])
    return table | {key: names[table[key]] for key in ("y", "positive") if key in table}


def rescaled(table, power):
    factor = np.where(table["categorical"], 1, 2.0**power)
    return table | {"x": table["x"] * factor}, factor


@samplers
@fewer
@given(st.data(), seeds, st.sampled_from([1.0, 1.0, 0.7, 0.3]))
def test_a_sampler_keeps_the_contract(name, data, seed, ratio):
    table = draw_table(name, data)
    before, given_data = copy.deepcopy(table), ri.dataset(**table)
    out = sample(name, given_data, ratio=ratio, rng=seed)
    assert_equal(table, before)
    assert_array_equal(given_data.encoded, ri.dataset(**table).encoded)
    assert not out.data.encoded.flags.writeable
    assert ri.verify(out, given_data).failed == ()
    again = sample(name, given_data, ratio=ratio, rng=seed)
    assert_array_equal(again.data.encoded, out.data.encoded)
    assert out.data.positive == given_data.positive
    assert (out.data.counts > 0).all()
    assert len(ri.to_arrays(out.data)[0]) == len(out.data)

    counts = given_data.counts
    if name.startswith(UNDERSAMPLERS):
        assert_array_equal(out.data.counts, np.minimum(counts, round(counts.min() / ratio)))
    elif name == "class-weights":
        totals = given_data.totals
        assert_allclose(out.data.totals, np.maximum(totals, ratio * totals.max()))
    elif "ratio" in open_settings(SAMPLERS[name]):
        grown = out.origin.stages[0] if hasattr(out.origin, "stages") else out
        assert_array_equal(grown.data.counts, np.maximum(counts, round(ratio * counts.max())))
    else:
        assert len(out.origin.base) == 0


@samplers
@fewer
@given(st.data(), seeds, st.integers(-30, 30))
def test_a_sampler_ignores_the_names_of_labels_and_the_units_of_columns(name, data, seed, power):
    table = draw_table(name, data, magnitudes=(1.0, 1e-20, 1e20), fewest=2)
    other, factor = rescaled(renamed(table), power)
    plain, changed = (sample(name, ri.dataset(**t), rng=seed) for t in (table, other))
    assert_array_equal(changed.data.class_index, plain.data.class_index)
    assert_array_equal(changed.data.encoded, plain.data.encoded * factor)


@learners
@fewer
@given(st.data(), seeds)
def test_a_learner_keeps_the_contract(tmp_path_factory, name, data, seed):
    table = draw_table(name, data)
    before, train = copy.deepcopy(table), ri.dataset(**table)
    model = LEARNERS[name](train, rng=seed)
    p = ri.predict_proba(model, train)
    assert_equal(table, before)
    assert p.shape == (len(train), len(train.classes))
    assert ((p >= 0) & (p <= 1)).all()
    assert_allclose(p.sum(axis=1), 1)
    assert_array_equal(ri.predict_proba(LEARNERS[name](train, rng=seed), train), p)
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


@learners
@fewer
@given(st.data(), seeds, st.integers(-30, 30))
def test_a_learner_ignores_the_names_of_labels_and_the_units_of_columns(name, data, seed, power):
    table = draw_table(name, data, magnitudes=(1.0, 1e-20, 1e20))
    sets = ri.dataset(**table), ri.dataset(**rescaled(renamed(table), power)[0])
    assert_array_equal(*(ri.predict_proba(LEARNERS[name](d, rng=seed), d) for d in sets))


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
    assert weighted.mean() > plain.mean() + 0.02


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
