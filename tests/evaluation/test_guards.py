"""The checks on a table that run in every comparison."""

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import refimpl as ri
from refimpl.evaluation.columns import column_aucs
from refimpl.evaluation.leaks import leak_remark
from refimpl.evaluation.splits import make_splits
from refimpl.io.files import BUNDLED

from ..strategies import datasets
from ..support import blobs, shared

TABLES = [
    "mammography.csv",
    "sick.arff",
    "risk_factors_cervical_cancer.csv",
    "ctg_semicolon.csv",
    "ThoraricSurgery.arff",
    "chronic_kidney_disease_full.arff",
    "haberman_discretised_keel.dat",
]


@pytest.mark.parametrize("name", [*BUNDLED, *TABLES])
def test_no_bundled_or_shared_table_looks_oversampled_until_it_is(name):
    data = ri.read_table(name if name in BUNDLED else shared(name))
    assert ri.oversampling_sign(data) is None
    if not data.categorical.all():
        for sampler in (ri.smote, ri.random_oversample):
            assert ri.oversampling_sign(sampler(data, rng=0).data)


def test_the_signs_of_oversampling():
    x, y = blobs((600, 60), 5)
    data = ri.dataset(x.round(2), y)
    x2, y2 = ri.to_arrays(ri.smote(ri.dataset(x, y), ratio=0.3, rng=0).data)
    six_digits = np.char.mod("%.6g", x2).astype(float)
    assert "between two others" in ri.oversampling_sign(ri.dataset(six_digits, y2))
    copied = ri.random_oversample(data, rng=0).data
    assert "about 90% of the rows of class 1 are evenly" in ri.oversampling_sign(copied)
    assert "more digits" in ri.oversampling_sign(ri.mds(data, rng=0).data)
    x3, y3 = ri.to_arrays(ri.smote(ri.read_table("spectf"), rng=0).data)
    assert "between two others" in ri.oversampling_sign(ri.dataset(np.floor(x3), y3))


def test_honest_tables_that_bear_a_sign():
    (x, y), rng = blobs((900, 100), 5), np.random.default_rng(0)
    rounded, ill = x.round(2), y[:, None] == 1
    tables = {
        "the healthy share a few patterns": rng.random((1000, 20)) < np.where(ill, 0.5, 0.05),
        "coarse": np.column_stack([rng.integers(40, 90, 1000), rng.random((1000, 4)) < 0.3]),
        "cases from a centre that did not round": np.where(ill, x, rounded),
        "means for the cases' gaps": np.where(ill & (x > 1.5), x.mean(axis=0), rounded),
    }
    assert {k: ri.oversampling_sign(ri.dataset(v, y)) for k, v in tables.items()} == dict.fromkeys(
        tables
    )
    assert ri.oversampling_sign(ri.dataset(np.repeat(x, 3, axis=0), np.repeat(y, 3))) is None


@given(datasets(fewest=4, most_classes=2, levels=False, gaps=False))
def test_all_columns_at_once_equal_each_alone(data):
    data = ri.dataset(data.encoded, data.class_index, categorical=[], groups=False, infer=False)
    splits, expected = make_splits(data, 2, 1, 0), []
    for train, test in map(splits.rows, splits.keys):
        old, new = ([ri.auc(d.class_index, x) for x in d.encoded.T] for d in (train, test))
        expected.append(np.where(np.array(old) < 0.5, 1 - np.array(new), new))
    assert column_aucs(splits) == approx(np.mean(expected, axis=0))


def remark(data, value=0.999):
    splits = make_splits(data, 5, 1, 0)
    return leak_remark(ri.fit_logistic, splits, column_aucs(splits), value)


@pytest.mark.parametrize("noise", [0, 80])
def test_a_leak_is_blamed_on_columns_whose_removal_ends_it(noise):
    x, y = blobs((450, 150), 3, 1.1)
    rng = np.random.default_rng(0)
    pattern = np.where(y, rng.integers(0, 4, 600), rng.integers(4, 8, 600))
    columns = dict(zip("abc", x.T)) | {f"n{j}": rng.normal(size=600) for j in range(noise)}
    leaks = {f"p{k}": pattern == k for k in range(8)}
    said = remark(ri.dataset(columns | leaks, y))
    assert f"comes from {', '.join(map(repr, leaks))}. Without them it is about 0." in said


def test_luck_and_rare_levels_are_not_taken_for_a_leak():
    wide = ri.dataset(*blobs((10, 5), 5000, 0))
    assert ri.column_notes(wide) == () and remark(wide, 0.6) == ""
    rng = np.random.default_rng(0)
    codes = ri.dataset({"k": rng.integers(0, 2000, 1000)}, np.arange(1000) < 20, categorical="k")
    assert ri.column_notes(codes) == ()
