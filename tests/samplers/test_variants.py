"""The defining property of each further oversampler."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import refimpl as ri
from refimpl.samplers.origins import most_common

from ..oracles import samplers as oracle
from ..oracles.neighbours import distances, nearest_to
from ..support import blobs, column, mixed, new_rows, refuses, standardised


@pytest.fixture(params=[0, 1])
def case(request):
    """Overlapping classes, with the standardised rows that the oracles need."""
    x, y = blobs((400, 25), 2, 1.5, request.param)
    return ri.dataset(x * [100, 1], y), standardised(x), y, np.flatnonzero(y)


@pytest.mark.parametrize(("m", "danger"), [(5, (3, 4)), (4, (2, 3))])
def test_borderline_bases_are_the_rows_in_danger(case, m, danger):
    data, z, y, minority = case
    origin = ri.borderline_smote(data, m=m, rng=0).origin
    assert set(origin.base) == {i for i in minority if oracle.strangers(z, y, i, m) in danger}
    assert all(
        b in nearest_to(z, a, minority, 5) for a, b in set(zip(origin.base, origin.neighbour))
    )


def test_borderline2_also_goes_part_way_to_the_nearest_other_class(case):
    data, z, y, _ = case
    origin = ri.borderline_smote2(data, rng=0).origin
    across = y[origin.neighbour] == 0
    many = ri.dataset(*blobs((8000, 300), 2, 1.5))
    chosen = many.class_index[ri.borderline_smote2(many, rng=0).origin.neighbour]
    assert 1 - chosen.mean() == approx(1 / 6, abs=0.015)
    assert 0.4 < origin.gap[across].max() < 0.5 < 0.9 < origin.gap.max()
    for a, b in set(zip(origin.base[across], origin.neighbour[across])):
        assert [b] == nearest_to(z, a, np.flatnonzero(y == 0), 1)


@pytest.mark.parametrize("sampler", [ri.borderline_smote, ri.adasyn])
def test_separable_classes_get_plain_smote_and_a_note(sampler):
    data = ri.dataset(*blobs((80, 20), shift=50))
    out = sampler(data, rng=0)
    assert_array_equal(out.data.encoded, ri.smote(data, rng=0).data.encoded)
    assert "class 1: no row" in out.notes[0] and "plain SMOTE" in out.notes[0]


def test_adasyn_is_exact_and_in_proportion_to_hardness(case):
    data, z, y, minority = case
    hardness = np.array([oracle.strangers(z, y, i, 5) for i in minority])
    times = np.bincount(ri.adasyn(data, ratio=85 / 400, rng=0).origin.base, minlength=len(y))[
        minority
    ]
    excess = times - 60 * hardness / hardness.sum()
    assert times.sum() == 60
    assert np.ptp(excess) <= 1 + 1e-9  # the largest remainders were rounded up


def test_svm_smote_extrapolates_from_safe_support_vectors(case):
    data, z, y, minority = case
    origin = ri.svm_smote(data, rng=0).origin
    assert set(origin.base) == set(ri.fit_svm(data).support) & set(minority)
    safe = {i: oracle.strangers(z, y, i, 10) < 5 for i in minority}
    assert_array_equal(origin.gap < 0, [safe[i] for i in origin.base])
    assert 0.9 < np.abs(origin.gap).max() < 1


def test_kmeans_smote_stays_in_minority_clusters_and_favours_sparse_ones():
    rng = np.random.default_rng(0)
    tight, loose = rng.normal(size=(20, 2)) + 1000, 3 * rng.normal(size=(10, 2)) - 1000
    x, y = np.vstack([tight, loose, rng.normal(size=(302, 2))]), np.repeat([1, 0], [32, 300])
    origin = ri.kmeans_smote(ri.dataset(x, y), clusters=3, scale=False, rng=0).origin
    assert origin.base.max() < 30
    assert_array_equal(origin.base < 20, origin.neighbour < 20)
    sparsity = [(distances(c, c) ** 2).sum() / (len(c) - 1) / len(c) ** 2 for c in (tight, loose)]
    assert (origin.base < 20).sum() == round(268 * sparsity[0] / sum(sparsity))
    assert "dominates no cluster" in ri.kmeans_smote(ri.dataset(x, y), clusters=1, rng=0).notes[0]


def test_safe_level_follows_the_five_cases(case):
    data, z, y, minority = case
    level = {i: 5 - oracle.strangers(z, y, i, 5) for i in minority}
    origin, places = ri.safe_level_smote(data, rng=0).origin, []
    pairs = {
        (a, b) for a in minority for b in nearest_to(z, a, minority, 5) if level[a] or level[b]
    }
    assert set(zip(origin.base, origin.neighbour)) == pairs
    for a, b, gap in zip(origin.base, origin.neighbour, origin.gap):
        ratio = level[a] / level[b] if level[b] else np.inf
        low, high = (0, 1 / ratio) if ratio >= 1 else (1 - ratio, 1)
        assert low <= gap <= high
        places += [(gap - low) / (high - low)] if high > low else []
    assert np.quantile(places, [0.1, 0.5, 0.9]) == approx([0.1, 0.5, 0.9], abs=0.08)


def test_prowsyn_weighs_levels_and_stays_within_them(case):
    data, z, y, minority = case
    level = oracle.proximity_levels(z, y, 2, 1, 3)
    origin = ri.prowsyn(data, k=2, levels=3, theta=0.7, rng=0).origin
    weight = np.exp([-0.7 * level[i] for i in minority])
    assert_allclose(
        np.bincount(origin.base, minlength=len(y))[minority], 375 * weight / weight.sum(), atol=1
    )
    assert all(level[a] == level[b] for a, b in zip(origin.base, origin.neighbour))
    whole = ri.prowsyn(ri.dataset(*blobs((400, 4))), levels=1, rng=0).origin
    assert len(set(zip(whole.base, whole.neighbour))) == 4 * 3
    first = np.array([level[a] == 0 for a in origin.base])
    assert (origin.base != origin.neighbour)[first].all()
    assert len(set(zip(origin.base[first], origin.neighbour[first]))) > 3 * len(
        set(origin.base[first])
    )


def test_polynom_fit_steps_evenly_towards_the_mean():
    data = ri.dataset(column([0, 8] + [50] * 8), [1, 1] + [0] * 8)
    assert sorted(new_rows(ri.polynom_fit_smote(data, rng=0)).ravel()) == [1, 2, 3, 5, 6, 7]


def test_generative_oversampling_has_the_class_moments_and_no_correlation():
    x, y = blobs((5000, 40), 2, 0.5)
    x = np.column_stack([x[:, 0], x[:, 0] * 5, np.where(x[:, 1] > 1, np.nan, x[:, 1] > 0)])
    new, old = new_rows(ri.generative_oversample(ri.dataset(x, y), rng=0)), x[y == 1]
    assert_allclose(np.nanmean(new, axis=0), np.nanmean(old, axis=0), rtol=0.1)
    assert_allclose(np.nanstd(new, axis=0), np.nanstd(old, axis=0), rtol=0.05)
    assert np.isnan(new[:, 2]).mean() == approx(np.isnan(old[:, 2]).mean(), abs=0.03)
    assert abs(np.corrcoef(new[:, :2].T)[0, 1]) < 0.05


def test_smote_nc_charges_the_median_deviation_and_lets_neighbours_vote():
    data = mixed(gaps=0)
    out, x, minority = ri.smote_nc(data, scale=False, rng=0), data.encoded, data.rows_of(1)
    z = x / np.append([np.median(x[minority, :2].std(axis=0))] * 2, [1, 1])
    every = distances(z, z, data.categorical)
    for row, a, b in zip(new_rows(out), out.origin.base, out.origin.segments.neighbour):
        near = sorted(minority, key=lambda i: every[a, i])[1:6]
        assert b in near
        assert row[2:].tolist() == [Counter(x[near, j]).most_common(1)[0][0] for j in (2, 3)]


def test_smote_n_votes_among_the_nearest_by_value_difference():
    x, y = blobs((60, 12), 3, 0.7)
    x = np.floor(x)
    data = ri.dataset(x, y, categorical=[0, 1, 2])
    out = ri.smote_n(data, k=3, rng=0)
    for row, a in zip(ri.to_arrays(out.data)[0][72:84], out.origin.base):
        voters = out.origin.voter[out.origin.votes_for == a]
        far = {i: oracle.value_difference(x, y, x[a], x[i]) for i in data.rows_of(1)}
        assert voters[0] == a
        assert [far[i] for i in voters] == approx(sorted(far.values())[:4])
        assert row.tolist() == [Counter(values).most_common(1)[0][0] for values in x[voters].T]
    with refuses("not the numeric 'age', 'dose'"):
        ri.smote_n(mixed(), rng=0)


def test_random_samplers_draw_evenly():
    data = ri.dataset(*blobs((2000, 4)))
    assert_allclose(
        np.bincount(ri.random_oversample(data, rng=0).origin.base)[data.rows_of(1)], 499, atol=70
    )
    assert ri.random_undersample(data, ratio=0.004, rng=0).kept.mean() == approx(1000, abs=50)


def test_a_vote_without_known_values_is_missing():
    votes = most_common(np.array([2, 1, 1, 2, np.nan]), np.array([0, 0, 0, 0, 1]), 2)
    assert_array_equal(votes, [2, np.nan])
    assert np.isnan(most_common(np.full(2, np.nan), np.arange(2), 2)).all()


def test_the_least_settings():
    data = ri.dataset(*blobs(), weights=np.full(75, 0.01))
    assert_allclose(ri.class_weights(data).data.totals, 0.6)
    assert set(ri.smoterand_asc(data, exponent=0, rng=0).origin.weight) == {1}
    with refuses("parts must be a whole number of at least 2"):
        ri.partition_filter(data, parts=1, rng=0)
    tiny = ri.dataset(column([0, 1, 2, 3, 90, 91]), [0, 0, 0, 0, 1, 1])  # one cluster per five rows
    assert "dominates no cluster" in ri.kmeans_smote(tiny, rng=0).notes[-1]


def test_a_missing_value_clusters_as_its_columns_mean():
    rows = [[0, 1000], [1, 1000], [np.nan, 1000], [9, 1000], [10, 1000], [11, 1000], [5, 0], [6, 0]]
    origin = ri.cluster_centroids(ri.dataset(rows, [0] * 6 + [1] * 2), scale=False, rng=0).origin
    assert np.bincount(origin.cluster).min() >= 2
