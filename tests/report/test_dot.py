import re

import numpy as np
import pytest

import refimpl as ri
from refimpl.report.dot import to_dot

from ..support import asia, mixed, refuses


def follow(dot, row):
    """The label of the leaf that a row reaches, going by the drawing alone."""
    labels = dict(re.findall(r'^  (\d+) \[label="(.*?)"', dot, re.MULTILINE))
    arcs, node = re.findall(r'^  (\d+) -> (\d+) \[label="(.*?)"', dot, re.MULTILINE), "0"

    def passes(test, value):
        if value is None or value != value:
            return test == "missing"
        sign, _, number = test.partition(" ")
        if sign in ("<=", ">"):
            return (value > float(number)) == (sign == ">")
        return test == "any value" or test.removeprefix("= ") == str(value).removesuffix(".0")

    while branches := [(child, tests.split(", ")) for at, child, tests in arcs if at == node]:
        value = row[labels[node]]
        (node,) = [child for child, tests in branches if any(passes(t, value) for t in tests)]
    return labels[node]


def rows_of(data):
    return [dict(zip(data.names, row)) for row in ri.to_arrays(data)[0]]


def test_following_a_drawn_c45_tree_gives_its_prediction():
    data = mixed((150, 60), gaps=0)
    model = ri.fit_c45(data, midpoints=True)  # a printed threshold is rounded
    dot = to_dot(model)
    assert [int(follow(dot, row)[0]) for row in rows_of(data)] == ri.predict(model, data).tolist()


def test_following_each_drawn_tree_of_an_ensemble_gives_its_prediction():
    data = mixed((100, 40), gaps=0.3)

    def leaves(model):
        dots = [to_dot(model, tree=i) for i in range(4)]
        return [[follow(dot, row) for dot in dots] for row in rows_of(data)]

    forest, boosting = ri.fit_forest(data, trees=4, rng=0), ri.fit_boosting(data, rounds=4, rng=0)
    shares = [
        np.mean([float(dict(map(str.split, leaf.split(", "))).get("1", 0)) for leaf in reached])
        for reached in leaves(forest)
    ]
    assert shares == pytest.approx(ri.predict_proba(forest, data)[:, 1], abs=1e-3)
    steps = np.array([sum(float(leaf[2:]) for leaf in reached) for reached in leaves(boosting)])
    risks = 1 / (1 + np.exp(-boosting.start - steps))
    assert risks == pytest.approx(ri.predict_proba(boosting, data)[:, 1], abs=1e-3)


def test_it_looks_through_wrappers_and_says_what_it_cannot_draw():
    data = mixed()
    model = ri.with_threshold(ri.bagged(ri.random_undersample, ri.fit_c45, bags=2))(data, rng=0)
    assert to_dot(model, tree=1) == to_dot(model.model.models[1].model) != to_dot(model)
    assert '"asia" -> "tub";' in to_dot(asia())
    assert to_dot(ri.fit_bayes_net(data)).startswith("digraph network")
    with refuses("tree must be below 2"):
        to_dot(model, tree=2)
    with refuses("no network or tree"):
        to_dot(ri.fit_logistic(data))
    with refuses("expected a fitted model"):
        to_dot(data)


def test_names_stay_text_and_a_branch_names_few_levels():
    codes = [f"k{i % 30}" for i in range(600)]
    data = ri.dataset({'a"b\\': codes}, np.arange(600) % 2)
    dot = to_dot(ri.fit_boosting(data, rounds=1, depth=1, bins=256, rng=0))
    assert r'0 [label="a\"b\\"]' in dot
    assert dot.count(", 9 more") == 2
