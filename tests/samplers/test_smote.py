from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import refimpl as ri

from ..oracles.neighbours import distances, scaled
from ..papers.stand_ins import stand_in
from ..strategies import datasets, seeds
from ..support import blobs, column, new_rows, refuses


def against(minority, majority=2000):
    """The minority rows, then many copies of their first as the other class."""
    minority = np.asarray(minority)
    return np.concatenate([minority, minority[[0] * majority]]), [1] * len(minority) + [
        0
    ] * majority


@given(datasets(fewest=2, magnitudes=(1.0, 1e-20, 1e20)), st.integers(1, 5), st.booleans(), seeds)
def test_every_row_lies_between_a_row_and_one_of_its_k_nearest(data, k, scale, seed):
    out, x, numeric = ri.smote(data, k=k, scale=scale, rng=seed), data.encoded, ~data.categorical
    z = scaled(x, data.categorical) if scale else x
    every = distances(z, z, data.categorical)
    for row, a, b, gap in zip(new_rows(out), out.origin.base, out.origin.neighbour, out.origin.gap):
        others = [i for i in data.rows_of(data.class_index[a]) if i != a]
        assert b in others
        assert every[a, b] <= np.sort(every[a, others])[:k][-1] * (1 + 1e-6)
        assert 0 <= gap < 1
        both = numeric & ~np.isnan(x[a] + x[b])
        assert_allclose(row[both], (x[a] + gap * (x[b] - x[a]))[both])
        assert_array_equal(row[~both], x[a if gap < 0.5 else b][~both])


def test_all_k_neighbours_and_all_gaps_are_used_evenly():
    origin = ri.smote(ri.dataset(*against(column([0, 1, 3, 7, 15]), 10_000)), k=3, rng=0).origin
    assert_allclose(
        np.bincount(origin.neighbour[origin.base == 0]) / 2000, [0, 1 / 3, 1 / 3, 1 / 3], atol=0.04
    )
    assert_allclose(np.quantile(origin.gap, [0, 0.25, 0.5, 1]), [0, 0.25, 0.5, 1], atol=0.02)


def test_small_unsigned_integers_do_not_wrap():
    new = new_rows(ri.smote(ri.dataset(*against(np.array([[10], [20]], dtype=np.uint8))), rng=0))
    assert 10 <= new.min() < new.max() <= 20
    assert new.mean() == approx(15, abs=0.3)


@pytest.mark.parametrize("dtype", [bool, int])
def test_a_flag_stays_a_flag_in_proportion(dtype):
    out = ri.smote(ri.dataset(*against(np.array([[0], [1]] * 3, dtype=dtype))), rng=0)
    new = ri.to_arrays(out.data)[0][len(out.kept) :]
    assert set(new.ravel()) == {0, 1}
    assert new.mean() == approx(0.5, abs=0.05)


def test_a_rare_level_keeps_its_share_where_the_vote_thins_it():
    rows = np.column_stack([np.random.default_rng(0).normal(size=(100, 8)), np.arange(100) < 18])
    x = np.vstack([rows, np.tile(rows + np.append(np.ones(8), 0), (30, 1))])
    y = [1] * 100 + [0] * 3000
    assert new_rows(ri.smote(ri.dataset(x, y), rng=0))[:, 8].mean() == approx(0.18, abs=0.03)
    assert new_rows(ri.smote_nc(ri.dataset(x, y), rng=0))[:, 8].mean() < 0.12


def test_self_is_excluded_by_index_and_copies_are_counted():
    out = ri.smote(ri.dataset(*against(column([0, 0, 0, 5]), 12)), k=2, rng=0)
    assert (out.origin.base != out.origin.neighbour).all()
    assert out.notes == ("6 of 8 new rows are exact copies",)


def test_rows_are_taken_in_turn():
    x, y = blobs((200, 100))
    assert_array_equal(ri.smote(ri.dataset(x, y), rng=0).origin.base, np.flatnonzero(y))
    bases = [set(ri.smote(ri.dataset(x, y), ratio=0.75, rng=seed).origin.base) for seed in (0, 1)]
    assert len(bases[0]) == 50
    assert bases[0] != bases[1]


def test_tiny_classes():
    assert ri.smote(ri.dataset(*blobs((9, 3))), rng=0).notes == ("class 1: k lowered from 5 to 2",)
    assert ri.smote(ri.dataset(*blobs((9, 5))), rng=0).notes == ("class 1: k lowered from 5 to 4",)
    assert ri.smote(ri.dataset(*blobs((9, 6))), rng=0).notes == ()
    with refuses("class 1 has one row"):
        ri.smote(ri.dataset(*blobs((9, 1))), rng=0)
    with refuses("ratio must be a number above 0 and at most 1"):
        ri.smote(ri.dataset(*blobs()), ratio=50, rng=0)


def test_units_change_no_neighbour_unless_asked():
    x, y = blobs()
    plain, stretched = ri.dataset(x, y), ri.dataset(x * [1000, 1, 1], y)
    assert_array_equal(*(ri.smote(d, rng=0).origin.neighbour for d in (plain, stretched)))
    raw = [ri.smote(d, scale=False, rng=0).origin.neighbour for d in (plain, stretched)]
    assert (raw[0] != raw[1]).any()


@pytest.mark.parametrize("sampler", [ri.smote, ri.smote_nc])
def test_a_constant_column_beside_a_category_gives_minority_levels_only(sampler):
    data = ri.dataset([[3.0, level] for level in "aaaaaaaaabcb"], [0] * 9 + [1] * 3)
    assert set(ri.to_arrays(sampler(data, rng=0).data)[0][12:, 1]) <= {"b", "c"}


def test_counts_are_rounded_without_bias():
    new = new_rows(ri.smote(ri.dataset(*against(column([2, 5])), whole=[0]), rng=0))
    assert set(new.ravel()) == {2, 3, 4, 5}
    assert new.mean() == approx(3.5, abs=0.07)


def test_reliability():
    assert_allclose(ri.reliability([0, 0.5, 0.9, 1]), [1, 0.5, 0.82, 1])
    with refuses("0..1"):
        ri.reliability([1.1])


@pytest.mark.parametrize(
    ("sampler", "settings", "preference"),
    [
        (ri.smoterand_desc, {}, [0.5, 0.5, 0.58, 1]),
        (ri.smoterand_asc, {}, [0.5, 1, 0.92, 0.5]),
        (ri.smoterand_desc, {"misclassified": "formula"}, [0.82, 0.5, 0.58, 1]),
        (ri.smoterand_asc, {"misclassified": "exclude"}, [0, 1, 0.92, 0.5]),
        (ri.smoterand_desc, {"exponent": 1}, [0.5, 0.5, 0.58, 1]),
    ],
)
def test_sources_are_drawn_by_preference_to_the_fourth(sampler, settings, preference):
    data = ri.dataset(*against(column([0, 1, 2, 3]), 20_000))
    p = np.resize([0.1, 0.5, 0.7, 1], 20_004)
    weight = np.array(preference) ** settings.get("exponent", 4)
    for form in (p, np.column_stack([1 - p, p])):
        origin = sampler(data, probabilities=form, rng=0, **settings).origin
        assert_allclose(
            np.bincount(origin.base) / len(origin.base), weight / weight.sum(), atol=0.01
        )
        assert_allclose(origin.weight, weight[origin.base])
        assert_array_equal(origin.probability, p[origin.base])


@pytest.mark.parametrize("reading", ["floor", "exclude"])
def test_if_all_are_misclassified_weights_are_uniform(reading):
    data = ri.dataset(*blobs())
    out = ri.smoterand_desc(
        data, probabilities=np.linspace(0, 0.4, 75), misclassified=reading, rng=0
    )
    assert len(set(out.origin.weight)) == 1
    assert "every row is misclassified" in out.notes[0]


def test_where_the_probabilities_come_from():
    data = ri.dataset(*blobs())
    for settings, source in (
        ({}, ri.knn_leave_one_out),
        ({"learner": ri.fit_naive_bayes}, partial(ri.leave_one_out, ri.fit_naive_bayes)),
        ({"probabilities": ri.logistic_leave_one_out}, ri.logistic_leave_one_out),
    ):
        origin = ri.smoterand_asc(data, rng=0, **settings).origin
        assert_allclose(origin.probability, source(data, origin.base)[:, 1])
    with refuses("not both"):
        ri.smoterand_asc(data, learner=ri.fit_knn, probabilities=np.ones(75), rng=0)
    with refuses(r"shape \(75,\) or \(75, 2\)"):
        ri.smoterand_asc(data, probabilities=[0.5], rng=0)


def bases_over_seeds(sampler, data):
    return np.vstack([data.encoded[sampler(data, rng=seed).origin.base] for seed in range(10)])


def test_asc_draws_nearer_the_border_than_smote():
    clear = [stand_in("border", seed, blur=0) for seed in range(10)]
    bases = [
        np.vstack([bases_over_seeds(s, d) for d in clear]) for s in (ri.smoterand_asc, ri.smote)
    ]
    depth = [0.5 - np.hypot(*(rows - 1).T) for rows in bases]
    assert depth[0].mean() < depth[1].mean()


def test_desc_draws_less_from_planted_noise():
    noise = [
        (bases_over_seeds(s, ri.read_table("corner")).max(axis=1) <= 0.6).mean()
        for s in (ri.smoterand_desc, ri.smote)
    ]
    assert noise[0] < noise[1] / 2
