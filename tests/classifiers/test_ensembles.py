"""What forests and boosting both promise on real tables."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri
from refimpl.classifiers.model import balances, was_balanced
from refimpl.evaluation.methods import LEARNERS, by_name

from ..support import blobs, mixed, refuses

both = pytest.mark.parametrize("fit", [ri.fit_forest, ri.fit_boosting])


def held_out_auc(fit, columns, y):
    data = ri.dataset(columns, y)
    train, test = data[::2], data[1::2]
    return ri.auc(test.class_index, ri.predict_proba(fit(train, rng=0), test)[:, 1])


@both
def test_it_learns_an_interaction(fit):
    x = np.random.default_rng(0).normal(size=(800, 3))
    assert held_out_auc(fit, x, x[:, 0] * x[:, 1] > 0) > 0.97


@both
def test_missing_values_go_where_they_belong(fit):
    rng = np.random.default_rng(0)
    dose, gap = rng.normal(size=600), rng.random(600) < 0.3
    for y in (gap, gap | (dose > 1), gap | (dose < -1), gap | (np.abs(dose) < 0.3)):
        assert held_out_auc(fit, {"dose": np.where(gap, np.nan, dose)}, y) > 0.98


@both
def test_a_value_that_training_never_lacked_counts_as_the_median(fit):
    data = mixed((150, 51), gaps=0)
    model, (x, _) = fit(data, rng=0), ri.to_arrays(data)
    usual, blank = x[:1].copy(), np.full((1, 4), None)
    blank[0, 2] = usual[0, 2]
    usual[0, [0, 1, 3]] = np.median(data.encoded[:, [0, 1, 3]], axis=0)
    assert_array_equal(ri.predict_proba(model, blank), ri.predict_proba(model, usual))


@both
def test_many_levels_are_used_where_they_matter_and_do_no_harm_where_they_do_not(fit):
    rng = np.random.default_rng(0)
    level, age = rng.integers(300, size=4000), rng.normal(size=4000)
    columns = {"code": [f"K{v}" for v in level], "age": age}
    assert held_out_auc(fit, columns, (rng.random(300) < 0.3)[level]) > 0.97
    y = age + rng.normal(size=4000) > 1
    assert held_out_auc(fit, columns, y) > held_out_auc(fit, {"age": age}, y) - 0.02


@both
def test_several_classes_and_the_columns_that_matter(fit):
    x, y = blobs((200, 60, 30, 20), 1, 4)
    noise = np.random.default_rng(1).normal(size=len(y))
    model = fit(ri.dataset({"noise": noise, "still": noise * 0, "marker": x[:, 0]}, y), rng=0)
    new = {"noise": [0] * 4, "still": [0] * 4, "marker": [0, 4, 8, 12]}
    assert ri.predict(model, new).tolist() == [0, 1, 2, 3]
    assert model.importance.sum() == pytest.approx(1)
    assert re.findall(r"^  (\w+) .*%", ri.describe(model), re.MULTILINE) == ["marker", "noise"]


@both
def test_a_rows_result_is_the_same_alone_and_in_a_large_file(fit):
    data = mixed((600, 200))
    model = fit(data, rng=0)
    alone = [model.probabilities(data.encoded[i : i + 1])[0] for i in range(0, 800, 40)]
    assert_array_equal(alone, model.probabilities(data.encoded)[::40])


@both
def test_the_file_holds_no_training_value_but_each_columns_range(fit, tmp_path):
    x, y = blobs((80, 30))
    ri.save(fit(ri.dataset(x, y), rng=0), tmp_path / "model.json")
    numbers = []
    saved = json.loads((tmp_path / "model.json").read_text(), parse_float=numbers.append)
    assert not saved["holds_patient_rows"]
    found = set(map(float, numbers))
    assert found & set(x.ravel()) == {*x.min(axis=0), *x.max(axis=0)}
    ordered = np.sort(x, axis=0)
    assert not found & set(((ordered[1:] + ordered[:-1]) / 2).ravel())


@both
def test_a_certificate_holds_with_many_levels_and_fails_on_a_changed_model(fit):
    x, y = blobs((150, 60, 30), 2)
    data = ri.dataset({"age": x[:, 0], "dose": x[:, 1], "code": np.arange(240) % 40 * 1.0}, y)
    data = ri.dataset(data.encoded, y, categorical=[2], groups=np.arange(240) // 2)
    model = fit(data, rng=0)
    assert model.ranks[2] is not None
    assert ri.verify(model, data).failed == ()
    first = np.flatnonzero(model.column == 0)[0]
    on_a_value = model.threshold.copy()
    on_a_value[first] = x[x[:, 0] < on_a_value[first], 0].max()
    changes = [{"value": model.value[::-1]}, {"value": model.value * 1.01}]
    changes += [{"threshold": model.threshold + 0.5}, {"threshold": on_a_value}]
    failed = [ri.verify(replace(model, **change), data).failed for change in changes]
    assert all(failed)
    assert failed[-1] == ("no threshold is a training value",)


@both
def test_a_file_whose_nodes_are_not_trees_is_refused(fit, tmp_path):
    model = fit(mixed(), rng=0)
    split = np.flatnonzero(model.child[:, 1] > 0)[0]
    for node, cause in ((0, "loop"), (10**6, "lacks"), (model.child[split, 1], "two parents")):
        child = model.child.copy()
        child[split, 0] = node
        ri.save(replace(model, child=child), tmp_path / "model.json")
        with refuses(cause):
            ri.load(tmp_path / "model.json")


@both
def test_constant_columns_give_the_class_shares(fit):
    data = ri.dataset(np.ones((40, 2)), np.arange(40) < 10)
    model = fit(data, rng=0)
    assert_allclose(ri.predict_proba(model, [[1, 5]]), [[0.75, 0.25]])
    assert "0 splits" in ri.describe(model)


def test_a_forest_splits_a_table_of_counts_and_one_of_tiny_weights():
    counts = ri.dataset([[0], [0], [1], [1]], [0, 1, 0, 1], weights=[90, 10, 20, 80])
    assert_allclose(ri.predict_proba(ri.fit_forest(counts, rng=0), [[0], [1]])[:, 1], [0.1, 0.8])
    x, y = blobs()
    models = [ri.fit_forest(ri.dataset(x, y, weights=np.full(75, w)), rng=0) for w in (1, 2**-20)]
    assert_allclose(*(ri.predict_proba(model, x) for model in models))


@pytest.mark.parametrize("name", ["balanced-forest", "easy-ensemble", "rusboost", "smoteboost"])
def test_an_ensemble_that_balances_says_so_and_finds_more_of_the_rare_class(name):
    train, (x, y) = ri.dataset(*blobs((300, 15), 3, 0.9)), blobs((300, 300), 3, 0.9, seed=1)
    model, plain = LEARNERS[name](train, rng=0), ri.fit_forest(train, rng=0)
    assert balances(LEARNERS[name])
    assert was_balanced(model)
    assert not was_balanced(plain)
    assert model.prior[1] > 0.25
    assert ri.sensitivity(y, ri.predict(model, x)) > ri.sensitivity(y, ri.predict(plain, x)) + 0.1


def test_limits_of_boosting():
    for setting in ({"depth": 9}, {"bins": 257}, {"bins": 1}, {"rate": 2}, {"draws": 0}):
        with refuses(f"^{next(iter(setting))} must be"):
            ri.fit_boosting(mixed(), rng=0, **setting)
    data = ri.dataset(*blobs((900, 900), 3, 0))
    deepest = ri.fit_boosting(data, rounds=2, depth=8, bins=256, ridge=1e-3, rng=0)
    assert ri.verify(deepest, data).failed == ()


@pytest.mark.parametrize(
    ("ours", "module", "peer"),
    [
        ("forest", "sklearn.ensemble", "ExtraTreesClassifier"),
        ("forest:method=random-forest", "sklearn.ensemble", "RandomForestClassifier"),
        ("boosting", "sklearn.ensemble", "HistGradientBoostingClassifier"),
        ("balanced-forest", "imblearn.ensemble", "BalancedRandomForestClassifier"),
        ("rusboost", "imblearn.ensemble", "RUSBoostClassifier"),
        ("easy-ensemble", "imblearn.ensemble", "EasyEnsembleClassifier"),
    ],
)
def test_it_ranks_new_rows_as_well_as_its_peer(ours, module, peer):
    peer = getattr(pytest.importorskip(module), peer)(random_state=0)
    x = np.random.default_rng(0).normal(size=(4000, 6))
    y = x[:, 0] + x[:, 1] * x[:, 2] + x[:, 5] > 2
    x = x[:, :5]
    model = by_name(ours, LEARNERS, "classifier")(ri.dataset(x[:1000], y[:1000]), rng=0)
    theirs = peer.fit(x[:1000], y[:1000]).predict_proba(x[1000:])
    ours, theirs = (ri.auc(y[1000:], p[:, 1]) for p in (ri.predict_proba(model, x[1000:]), theirs))
    assert ours > max(theirs - 0.015, 0.8)
