"""Each law is seen to fail, on a method with just that fault."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import refimpl as ri
from refimpl.audit.laws import check_learner, check_sampler
from refimpl.audit.learner_laws import LEARNER_LAWS
from refimpl.audit.sampler_laws import SAMPLER_LAWS, SMOTE_LAWS

from ..support import refuses


def smote(x, y, rng, *, k=5, step=lambda a, b: b - a):
    rare = min(set(y), key=lambda label: (np.sum(y == label), label))
    own = x[y == rare]
    if len(own) < 2:
        raise ValueError("one row")
    near = np.linalg.norm(own[:, None] - own, axis=2).argsort(axis=1, kind="stable")[:, 1 : k + 1]
    base = rng.integers(len(own), size=60)
    partner = near[base, rng.integers(near.shape[1], size=60)]
    new = own[base] + rng.random((60, 1)) * step(own[base], own[partner])
    return np.vstack([x, new]), np.append(y, [rare] * 60)


def centres(x, y, sample_weight=None):
    weights = np.ones(len(y)) if sample_weight is None else sample_weight
    means = np.array([np.average(x[y == c], 0, weights[y == c]) for c in np.unique(y)])

    def probabilities(rows):
        closeness = 1 / (1 + np.linalg.norm(rows[:, None] - means, axis=2))
        return closeness / closeness.sum(axis=1, keepdims=True)

    return probabilities


def in_place(method):
    def faulty(x, y):
        result = method(x.copy(), y)
        x -= x.mean(axis=0)
        return result

    return faulty


def lying(data, *, rng):
    out = ri.smote(data, rng=rng)
    return replace(out, origin=replace(out.origin, gap=out.origin.gap / 2))


def unscaled(data, *, rng):
    return ri.fit_logistic(data, ridge=1 + np.fmax.reduce(abs(data.encoded.ravel()), initial=0))


calls = itertools.count()
FAULTY_SAMPLERS = {
    "it returns a table of the same columns": lambda x, y: (x, y[1:]),
    "it keeps every class": lambda x, y: (x[y == y[0]], y[y == y[0]]),
    "it leaves its input unchanged": in_place(lambda x, y: (x, y)),
    "the same seed gives the same rows": lambda x, y: smote(
        x, y, np.random.default_rng(next(calls))
    ),
    "the names of the labels do not matter": lambda x, y: (
        np.vstack([x, x[y == 1]]),
        np.append(y, y[y == 1]),
    ),
    "the unit of the numbers does not matter": lambda x, y: (x + 0.01, y),
    "rows stay with their class": lambda x, y, rng: smote(x, y, rng, step=lambda a, b: b),
    "it meets the ratio": lambda data, *, ratio=1.0, rng: ri.random_oversample(data, rng=rng),
    "its rows follow from its origin": lying,
    "new rows lie between near neighbours": lambda x, y, rng: smote(
        x, y, rng, step=lambda a, b: a - b
    ),
}
FAULTY_LEARNERS = {
    "it gives each row a probability of each class": lambda x, y: lambda r: centres(x, y)(r) / 2,
    "it leaves its input unchanged": in_place(centres),
    "the same seed gives the same model": lambda x, y: centres(x + next(calls) / 1000, y),
    "a row's result does not depend on the rows beside it": lambda x, y: (
        lambda r: centres(x - x.mean(0), y)(r - r.mean(0))
    ),
    "the names of the labels do not matter": lambda x, y: centres(x, y.astype(int)),
    "the unit of the numbers does not matter": unscaled,
    "row order does not matter to a deterministic learner": lambda x, y: centres(
        x, y, 0.5 ** np.arange(len(y))
    ),
    "a weight of 2 equals a repeated row": lambda x, y, sample_weight=None: centres(x, y),
    "it learns classes that lie apart": lambda x, y: lambda r: centres(x, y)(r)[:, ::-1],
}


def test_plain_functions_of_arrays_pass():
    assert check_sampler(smote, expect="smote").failed == ()
    assert check_learner(centres).failed == ()


@pytest.mark.parametrize("law", SAMPLER_LAWS | SMOTE_LAWS)
def test_each_law_of_samplers_can_fail(law):
    others = set(SAMPLER_LAWS | SMOTE_LAWS) - {law}
    report = check_sampler(FAULTY_SAMPLERS[law], expect="smote", skip=others, tables=10)
    assert (bool(report), report.failed) == (False, (law,))


@pytest.mark.parametrize("law", LEARNER_LAWS)
def test_each_law_of_learners_can_fail(law):
    report = check_learner(FAULTY_LEARNERS[law], skip=set(LEARNER_LAWS) - {law}, tables=10)
    assert (bool(report), report.failed) == (False, (law,))


def test_the_failing_table_is_as_small_as_can_be_and_still_fails():
    def crashes_on_three_classes(x, y):
        return x, np.array(sorted(set(y))[:2])[np.unique(y, return_inverse=True)[1]]

    report = check_sampler(crashes_on_three_classes)
    (example,) = report.counterexamples
    assert example.table["x"].shape == (3, 1)
    assert "it raised IndexError" in str(report)
    assert f"y = {example.table['y'].tolist()}" in str(report)
    with pytest.raises(IndexError):
        crashes_on_three_classes(example.table["x"], example.table["y"])


def test_refusing_everything_is_no_way_to_pass():
    report = check_sampler(lambda x, y: int("no"))
    assert (report.failed, report.passed) == (("it accepts some table",), ())
    with refuses("a law in skip"):
        check_sampler(smote, skip="gravity")
    with refuses("expected a function"):
        check_learner("svm")


def test_other_libraries_are_held_to_the_laws():
    over = pytest.importorskip("imblearn.over_sampling")
    from imblearn.combine import SMOTEENN
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import KNeighborsClassifier

    assert check_sampler(over.SMOTE(), expect="smote", tables=10)
    assert check_sampler(SMOTEENN(), tables=15).failed == ("it keeps every class",)
    assert check_learner(LogisticRegression(), tables=4)
    assert check_learner(KNeighborsClassifier(), tables=10).failed == (
        "row order does not matter to a deterministic learner",
    )
    with refuses("an instance"):
        check_sampler(over.SMOTE)
