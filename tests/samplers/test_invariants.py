"""What defines each sampler, on rows that are full of ties and duplicates.

The values are multiples of a half, so every distance is exact, and ties go to the lower index.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri
from refimpl.algorithms import smote as textbook

from ..oracles import samplers as oracle
from ..oracles.neighbours import distance, distances, nearest_to
from ..strategies import seeds
from ..support import new_rows

RARE = 1
ks = st.integers(1, 3)


class Table(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    data: object

    def of(self, label):
        return np.flatnonzero(self.y == label).tolist()

    def near(self, row, k):
        """A row's k nearest in its class."""
        return nearest_to(self.x, row, self.of(self.y[row]), k)

    def strangers(self, row, m):
        return oracle.strangers(self.x, self.y, row, m)

    def growing(self, origin):
        """Each class that grows: its rows, and which of the new rows are its."""
        return [(self.of(c), self.y[origin.base] == c) for c in range(1, self.y.max() + 1)]


@st.composite
def tied(draw, levels=0):
    """Two or three classes, of which 0 is the largest. The last `levels` columns are categories."""
    rng = np.random.default_rng(draw(seeds))
    rare = draw(st.integers(4, 7))
    sizes = [draw(st.integers(22, 30)), rare, rare + 3][: draw(st.integers(2, 3))]
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    width, span = draw(st.integers(1, 2)), draw(st.integers(2, 6))
    x = rng.integers(0, span, (len(y), width)) + draw(st.integers(0, 2)) * y[:, None] + 0.5
    x = np.hstack([x, rng.integers(0, 3, (len(y), levels))])
    data = ri.dataset(x, y, categorical=range(width, width + levels), groups=False)
    return Table(np.array(data.encoded), y, data)


def removed(out, t):
    return set(range(len(t.y))) - set(out.kept.tolist())


def except_whole_classes(rows, t):
    return rows.difference(*(t.of(c) for c in set(t.y) if set(t.of(c)) <= rows))


def are_in_turn(bases, rows):
    times = [np.count_nonzero(bases == row) for row in rows]
    return set(bases) <= set(rows) and max(times) - min(times) <= 1


@given(tied(), ks, seeds)
def test_smote_is_the_textbook_function(t, k, seed):
    out = ri.smote(t.data, counts={RARE: 40}, k=k, scale=False, rng=seed)
    rows = t.x[t.of(RARE)]
    expected = textbook.smote(rows, 40 - len(rows), k, np.random.default_rng(seed))
    assert_array_equal(new_rows(out), expected)
    assert are_in_turn(out.origin.base, t.of(RARE))
    assert all(b in t.near(a, k) for a, b in zip(out.origin.base, out.origin.neighbour))


@given(tied(), st.booleans(), st.sampled_from(["floor", "formula", "exclude"]), seeds)
def test_smoterand_weighs_bases_by_their_preference(t, ascending, reading, seed):
    sampler = ri.smoterand_asc if ascending else ri.smoterand_desc
    origin = sampler(t.data, k=2, misclassified=reading, scale=False, rng=seed).origin
    every = ri.knn_leave_one_out(t.data)
    p = every[np.arange(len(t.y)), t.y]
    correct = p >= every.max(axis=1)
    for a, b, weight in zip(origin.base, origin.neighbour, origin.weight):
        reliability = p[a] ** 2 + (1 - p[a]) ** 2
        preference = 1.5 - reliability if ascending else reliability
        if reading != "formula" and not correct[a]:
            assert reading == "floor" or not correct[t.of(t.y[a])].any()
            preference = 0.5
        assert weight == pytest.approx(preference**4)
        assert b in t.near(a, 2)


@given(tied(), st.integers(2, 6), st.sampled_from([1, 2]), seeds)
def test_borderline_bases_are_the_rows_in_danger(t, m, variant, seed):
    origin = ri.borderline_smote(t.data, k=2, m=m, variant=variant, scale=False, rng=seed).origin
    for rows, new in t.growing(origin):
        danger = [i for i in rows if m / 2 <= t.strangers(i, m) < m]
        assert are_in_turn(origin.base[new], danger or rows)
    for a, b, gap in zip(origin.base, origin.neighbour, origin.gap):
        rival = nearest_to(t.x, a, np.flatnonzero(t.y != t.y[a]), 1)
        assert b in t.near(a, 2) or (variant == 2 and [b] == rival and gap < 0.5)


@given(tied(), ks, seeds)
def test_adasyn_is_in_proportion_to_hardness(t, k, seed):
    origin = ri.adasyn(t.data, k=k, scale=False, rng=seed).origin
    for rows, new in t.growing(origin):
        hardness = np.array([t.strangers(i, k) for i in rows])
        hardness = hardness if hardness.any() else np.ones(len(rows))
        times = np.bincount(origin.base, minlength=len(t.y))[rows]
        assert np.abs(times - new.sum() * hardness / hardness.sum()).max() < 1


@given(tied(), st.integers(1, 6), seeds)
def test_svm_smote_extrapolates_from_exactly_the_safe_support_vectors(t, m, seed):
    origin = ri.svm_smote(t.data, k=2, m=m, scale=False, rng=seed).origin
    assert set(origin.base) <= set(ri.fit_svm(t.data).support)
    assert_array_equal(origin.gap < 0, [t.strangers(i, m) < m / 2 for i in origin.base])


@given(tied(), ks, seeds)
def test_safe_level_rows_lie_towards_the_safer_end(t, k, seed):
    origin = ri.safe_level_smote(t.data, k=k, scale=False, rng=seed).origin
    level = [k - t.strangers(i, k) for i in range(len(t.y))]
    for a, b, gap in zip(origin.base, origin.neighbour, origin.gap):
        assert b in t.near(a, k)
        if any(level[i] for i in t.of(t.y[a])):
            from_safer = gap if level[a] >= level[b] else 1 - gap
            assert from_safer <= min(level[a], level[b]) / max(level[a], level[b]) + 1e-12


@given(tied(), seeds)
def test_kmeans_smote_joins_rows_of_one_cluster_that_their_class_dominates(t, seed):
    places, place = np.unique(t.x, axis=0, return_inverse=True)
    site = place.ravel() % 4  # far apart, so that these are the clusters
    data = ri.dataset(np.column_stack([t.x, 1e4 * site + 0.5]), t.y, groups=False)
    out = ri.kmeans_smote(data, clusters=min(4, len(places)), scale=False, rng=seed)
    for rows, new in t.growing(out.origin):
        own = np.bincount(site[rows], minlength=site.max() + 1)
        dominated = set(np.flatnonzero((2 * own > np.bincount(site)) & (own > 1)))
        base, neighbour = site[out.origin.base[new]], site[out.origin.neighbour[new]]
        fell_back = any(f"class {t.y[rows[0]]}: it dominates no" in note for note in out.notes)
        assert fell_back == (not dominated)
        assert fell_back or (set(base) <= dominated and (base == neighbour).all())


@given(tied(), ks, st.integers(1, 4), seeds)
def test_prowsyn_stays_in_a_layer_and_favours_the_border(t, k, levels, seed):
    origin = ri.prowsyn(t.data, k=k, levels=levels, scale=False, rng=seed).origin
    for rows, new in t.growing(origin):
        level = oracle.proximity_levels(t.x, t.y, k, t.y[rows[0]], levels)
        weight = np.exp([-level[i] for i in rows])
        times = np.bincount(origin.base, minlength=len(t.y))[rows]
        assert np.abs(times - new.sum() * weight / weight.sum()).max() < 1
        assert all(level[a] == level[b] for a, b in zip(origin.base[new], origin.neighbour[new]))


@given(tied(), seeds)
def test_polynom_fit_cuts_each_ray_to_the_mean_evenly(t, seed):
    out = ri.polynom_fit_smote(t.data, rng=seed)
    for a in set(out.origin.base):
        new = new_rows(out)[out.origin.base == a]
        ray = np.linspace(t.x[a], t.x[t.of(t.y[a])].mean(axis=0), len(new) + 2)
        assert_allclose(new, ray[1:-1])


@given(tied(levels=2), ks, seeds)
def test_smote_nc_takes_the_vote_of_the_nearest_under_the_median_penalty(t, k, seed):
    out = ri.smote_nc(t.data, k=k, scale=False, rng=seed)
    for row, a in zip(new_rows(out), out.origin.base):
        rows, voters = t.of(t.y[a]), out.origin.voter[out.origin.votes_for == a]
        sd = t.x[rows, :-2].std(axis=0)
        z = t.x / np.where(t.data.categorical, 1, np.median(sd[sd > 0]) if sd.any() else 1)
        far = {i: distance(z[a], z[i], t.data.categorical) for i in rows if i != a}
        assert_allclose([far[i] for i in voters], sorted(far.values())[:k])
        assert row[-2:].tolist() == [Counter(v).most_common(1)[0][0] for v in t.x[voters, -2:].T]
    copies = sum(row in t.x.tolist() for row in new_rows(out).tolist())
    note = f"{copies} of {len(out.origin.base)} new rows are exact copies"
    assert (note in out.notes) == (copies > 0)


@given(tied(levels=2), ks, seeds)
def test_smote_n_takes_the_vote_of_a_row_and_its_nearest(t, k, seed):
    x, is_rare = t.x[:, -2:], t.y == RARE
    out = ri.smote_n(ri.dataset(x, is_rare, categorical=[0, 1]), k=k, rng=seed)
    for row, a in zip(new_rows(out)[:4], out.origin.base):
        voters = out.origin.voter[out.origin.votes_for == a]
        far = {i: oracle.value_difference(x, is_rare, x[a], x[i]) for i in t.of(RARE)}
        assert voters[0] == a
        assert_allclose([far[i] for i in voters], sorted(far.values())[: k + 1], atol=1e-12)
        assert row.tolist() == [Counter(values).most_common(1)[0][0] for values in x[voters].T]


@given(tied(levels=1), st.sampled_from([0, 0.5, 1]), seeds)
def test_rose_adds_noise_of_silvermans_bandwidth_to_numbers_only(t, shrinkage, seed):
    out = ri.rose(t.data, counts={RARE: 4000}, shrinkage=shrinkage, rng=seed)
    noise, own = new_rows(out) - t.x[out.origin.base], t.x[t.of(RARE), :-1]
    n, d = own.shape
    bandwidth = shrinkage * own.std(axis=0) * (4 / ((d + 2) * n)) ** (1 / (d + 4))
    assert set(out.origin.base) == set(t.of(RARE))
    assert_allclose(np.sqrt((noise**2).mean(axis=0)), [*bandwidth, 0], rtol=0.06)


@given(tied(levels=1), seeds)
def test_generated_rows_have_their_classes_centre_and_levels(t, seed):
    new = new_rows(ri.generative_oversample(t.data, counts={RARE: 4000}, rng=seed))
    own = t.x[t.of(RARE)]
    # The median is not moved by holding values within their range.
    error = np.abs(np.median(new[:, :-1], axis=0) - own[:, :-1].mean(axis=0))
    assert (error <= 0.1 * own[:, :-1].std(axis=0)).all()
    assert (t.x.min(axis=0) <= new).all() and (new <= t.x.max(axis=0)).all()
    for level in range(3):
        assert abs((new[:, -1] == level).mean() - (own[:, -1] == level).mean()) < 0.04


@pytest.mark.parametrize(
    ("sampler", "rule"),
    [
        (ri.edited_nearest_neighbours, oracle.edited),
        (ri.repeated_edited_nearest_neighbours, oracle.repeatedly_edited),
        (ri.all_knn, oracle.all_knn),
        (ri.neighbourhood_cleaning, oracle.neighbourhood_cleaning),
    ],
)
@given(tied(), ks)
def test_editing_removes_the_rows_that_the_rule_names(sampler, rule, t, k):
    expected = except_whole_classes(rule(t.x, t.y, k, RARE), t)
    assert removed(sampler(t.data, k=k, scale=False), t) == expected


@given(tied() | tied(levels=1), ks, st.sampled_from([1, 2]))
def test_near_miss_keeps_no_row_farther_than_one_it_drops(t, k, variant):
    out = ri.near_miss(t.data, k=k, variant=variant, scale=False)
    every = np.sort(distances(t.x[t.of(RARE)], t.x, t.data.categorical))
    score = (every[:, :k] if variant == 1 else every[:, -k:]).sum(axis=1)
    for c in set(t.y) - {RARE}:
        gone = removed(out, t) & set(t.of(c))
        assert score[list(set(t.of(c)) - gone)].max() <= score[list(gone)].min() + 1e-9


@given(tied(), ks)
def test_near_miss3_keeps_each_rare_rows_nearest(t, each):
    out = ri.near_miss3(t.data, counts={0: each * len(t.of(RARE))}, scale=False)
    assert all(set(nearest_to(t.x, i, t.of(0), each)) <= set(out.kept) for i in t.of(RARE))


@given(tied(), seeds)
def test_a_row_that_condensing_drops_is_nearest_to_a_kept_row_of_its_class(t, seed):
    out = ri.condensed_nearest_neighbour(t.data, scale=False, rng=seed)
    every = distances(t.x[out.kept], t.x)
    for i in removed(out, t):
        assert t.y[i] != RARE
        assert t.y[i] in t.y[out.kept][every[i] == every[i].min()]


@given(tied(), seeds)
def test_one_sided_selection_equals_the_rule_for_some_first_row(t, seed):
    y = (t.y == RARE).astype(int)
    out = ri.one_sided_selection(ri.dataset(t.x, y), scale=False, rng=seed)
    every = distances(t.x, t.x)

    def starting_from(first):
        store = np.union1d(t.of(RARE), first)
        rows = np.union1d(store, np.flatnonzero(y[store][every[:, store].argmin(axis=1)] != y))
        kept = set(rows) - {
            rows[i] for i in oracle.tomek_links(t.x[rows], y[rows]) if not y[rows[i]]
        }
        return kept if kept != set(t.of(RARE)) else set(range(len(y)))  # no class is emptied

    assert any(set(out.kept) == starting_from(first) for first in np.flatnonzero(y == 0))


@given(tied(levels=1), seeds)
def test_centroids_summarise_a_partition_of_their_class(t, seed):
    out = ri.cluster_centroids(t.data, scale=False, rng=seed)
    assert sorted(out.origin.member) == np.flatnonzero(t.y != RARE).tolist()
    for i, row in enumerate(new_rows(out)):
        members = out.origin.member[out.origin.cluster == i]
        votes = Counter(t.x[members, -1])
        assert set(t.y[members]) == {t.y[out.origin.base[i]]}
        assert_allclose(row[:-1], t.x[members, :-1].mean(axis=0))
        assert votes[row[-1]] == max(votes.values())


@given(tied(), seeds)
def test_instance_hardness_keeps_no_row_harder_than_one_it_drops(t, seed):
    out = ri.instance_hardness(t.data, learner=ri.fit_knn, rng=seed)
    own = ri.out_of_fold(ri.fit_knn, t.data, rng=seed)[np.arange(len(t.y)), t.y]
    for c in set(t.y) - {RARE}:
        gone = removed(out, t) & set(t.of(c))
        assert own[list(set(t.of(c)) - gone)].min() >= own[list(gone)].max()


@given(tied(), seeds)
def test_the_partition_filter_treats_identical_rows_alike(t, seed):
    gone = removed(ri.partition_filter(t.data, parts=3, rng=seed), t)
    rows = np.column_stack([t.x, t.y]).tolist()
    assert all((i in gone) == (rows.index(row) in gone) for i, row in enumerate(rows))


@given(tied(), seeds)
def test_the_combinations_clean_every_class_after_smote(t, seed):
    x, y = (grown := ri.smote(t.data, k=2, scale=False, rng=seed).data).encoded, grown.class_index
    for sampler, unwanted in (
        (ri.smote_tomek, oracle.tomek_links(x, y)),
        (ri.smote_enn, oracle.outvoted(x, y, 3, range(len(y)))),
    ):
        kept = set(range(len(y))) - except_whole_classes(unwanted, Table(x, y, grown))
        out = sampler(t.data, k=2, scale=False, rng=seed)
        assert_array_equal(out.data.encoded, x[sorted(kept)])
