"""`counts`, and dummy columns, in every sampler."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.evaluation.methods import SAMPLERS, by_name
from refimpl.samplers.resampled import parse_counts
from refimpl.settings import open_settings

from ..support import blobs, new_rows, refuses

WITH_RATIO = [name for name, sampler in SAMPLERS.items() if "ratio" in open_settings(sampler)]
SHRINKING = ("random-under", "near-miss", "cluster-centroids", "instance-hardness")


def three_classes(name=""):
    x, y = blobs((60, 14, 30), 2, 1.0)
    labels = np.array(["a", "b", "c"])[y]
    return ri.dataset(x.round(), labels, categorical=[0, 1] if name == "smote-n" else [])


@pytest.mark.parametrize("name", WITH_RATIO)
def test_counts_set_the_named_classes_and_leave_the_rest(name):
    data, shrinks = three_classes(name), name.startswith(SHRINKING)
    counts = {"a": 9, "c": 21} if shrinks else {"a": 70, "b": 99}
    out = SAMPLERS[name](data, counts=counts, rng=0)
    sized = out.origin.stages[0] if hasattr(out.origin, "stages") else out
    assert_allclose(sized.data.totals, [9, 14, 21] if shrinks else [70, 99, 30])
    assert ri.verify(out, data).failed == ()


@pytest.mark.parametrize(
    ("sampler", "settings", "message"),
    [
        (ri.smote, {"counts": {"b": 13}}, "13 rows of class 'b', which has 14; an oversampler"),
        (ri.near_miss, {"counts": {"b": 15}}, "an undersampler adds none"),
        (ri.smote, {"counts": {"d": 5}}, "class 'd' is not among 'a', 'b', 'c'"),
        (ri.smote, {"counts": {"b": 50}, "ratio": 0.5}, "not both"),
        (ri.smote, {"counts": {"b": 50.5}}, "must be a whole number"),
        (ri.random_undersample, {"counts": {"a": 0}}, "at least 1"),
        (ri.smote, {"counts": [50, 50]}, "counts must be"),
        (ri.rose, {"counts": {"b": 10**30}}, "the limit is"),
    ],
)
def test_bad_counts(sampler, settings, message):
    with refuses(message):
        sampler(three_classes(), rng=0, **settings)


def test_counts_cannot_fill_a_class_without_rows():
    data = three_classes()
    with refuses("'b' has no rows"):
        ri.smote(data[data.class_index != 1], counts={"b": 5}, rng=0)


def test_counts_as_text():
    assert parse_counts("<=30=5, 3+=7+a,b = 9") == {"<=30": 5, "3+": 7, "a,b": 9}
    for text in ("", "yes", "yes=", "yes=1.5", "yes=-1", "yes=1,no", "yes=1,yes=2"):
        with refuses("LABEL=ROWS"):
            parse_counts(text)
    sampler = by_name("smote:counts=1=40+0=70:k=3", SAMPLERS, "sampler")
    assert sampler(ri.dataset(*blobs()), rng=0).data.counts.tolist() == [70, 40]


def with_dummies(numbers=True):
    x, y = blobs((150, 30, 50), 2, 0.5)
    rng = np.random.default_rng(1)
    dummies = np.hstack([np.eye(n)[rng.integers(0, n, len(y))] for n in (8, 3)])
    return ri.dataset(np.hstack([dummies, x]) if numbers else dummies, y)


@pytest.mark.parametrize("name", WITH_RATIO)
def test_new_rows_have_one_1_in_each_set_of_dummy_columns(name):
    data = with_dummies(numbers=name != "smote-n")
    out = SAMPLERS[name](data, rng=0)
    for block in (slice(0, 8), slice(8, 11)):
        assert (np.sort(out.data.encoded[:, block]) == np.sort(data.encoded[0, block])).all()
    assert ri.verify(out, data).failed == ()


@pytest.mark.parametrize("sampler", [ri.rose, ri.smote_nc, ri.cluster_centroids])
@pytest.mark.parametrize("columns", [[-1], [8], [8, 9, 10]])
def test_replay_sees_a_changed_number_or_dummy(sampler, columns):
    data = with_dummies()
    out = sampler(data, rng=0)
    encoded, new = out.data.encoded.copy(), len(out.kept)
    encoded[new:, columns] = new_rows(out)[::-1, columns]
    failed = ri.verify(replace(out, data=replace(out.data, encoded=encoded)), data).failed
    assert any("follow from the origin" in claim for claim in failed)
    assert any("one 1" in claim for claim in failed) == (columns == [8])
