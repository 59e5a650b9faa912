"""Undersamplers, cleaners and combinations."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri

from ..oracles import samplers as oracle
from ..oracles.neighbours import distances
from ..strategies import datasets
from ..support import blobs, column, new_rows, refuses, standardised


def removed(out, data):
    return set(range(len(data))) - set(out.kept)


@given(datasets(magnitudes=(1.0,), gaps=False, fewest=6))
def test_tomek_links_equal_the_definition_ties_included(data):
    data = replace(data, encoded=np.rint(data.encoded * 8) / 8)  # so that ties are exact
    links = oracle.tomek_links(data.encoded, data.class_index, data.categorical)
    spared = [set(rows) for rows in data.members if set(rows) <= links]
    out = ri.tomek_links(data, every_class=True, scale=False)
    assert removed(out, data) == links.difference(*spared)
    assert len(out.notes) == len(spared)


def test_identical_rows_of_different_classes_are_a_link():
    data = ri.dataset(column([3, 3, 9, 10, 12]), [1, 0, 0, 0, 0])
    assert removed(ri.tomek_links(data), data) == {1}


@pytest.mark.parametrize("counts", [(70, 20), (40, 15, 30)])
@pytest.mark.parametrize(
    ("sampler", "rule"),
    [
        (ri.edited_nearest_neighbours, oracle.edited),
        (ri.repeated_edited_nearest_neighbours, oracle.repeatedly_edited),
        (ri.all_knn, oracle.all_knn),
        (ri.neighbourhood_cleaning, oracle.neighbourhood_cleaning),
    ],
)
def test_editing_equals_the_rule(sampler, rule, counts):
    x, y = blobs(counts, 2, 0.8)
    data = ri.dataset(x * [100, 1], y)
    assert removed(sampler(data), data) == rule(standardised(x), y, 3, 1) != set()
    assert removed(sampler(data, k=4, scale=False), data) == rule(x * [100, 1], y, 4, 1)


@pytest.mark.parametrize(("sampler", "variant"), [(ri.near_miss, 1), (ri.near_miss2, 2)])
def test_near_miss_equals_the_rule(sampler, variant):
    x, y = blobs((200, 20))
    kept = sampler(ri.dataset(x * [100, 1, 1], y)).kept
    assert set(kept[y[kept] == 0]) == oracle.near_miss(standardised(x), y, 3, 1, variant)


@pytest.mark.parametrize("counts", [(150, 20), (80, 20, 50)])
def test_the_condensed_rows_classify_all_the_others(counts):
    x, y = blobs(counts)
    kept = ri.condensed_nearest_neighbour(ri.dataset(x * [100, 1, 1], y), rng=0).kept
    z = standardised(x)
    assert_array_equal(y[kept][distances(z[kept], z).argmin(axis=1)], y)
    assert set(np.flatnonzero(y == 1)) <= set(kept)
    assert len(kept) < len(y) / 2


def test_centroids_are_cluster_means_and_modes():
    rows = [[0, "a"], [1, "b"], [2, "b"], [900, "c"], [902, None], [5, "a"], [6, "a"]]
    out = ri.cluster_centroids(ri.dataset(rows, [0] * 5 + [1] * 2), scale=False, rng=0)
    assert sorted(ri.to_arrays(out.data)[0][2:].tolist()) == [[1, "b"], [901, "c"]]


def test_the_partition_filter_removes_flipped_labels():
    x, y = blobs((300, 200), 1, 30)
    y[:12] = 1 - y[:12]
    data = ri.dataset(x, y)
    assert removed(ri.partition_filter(data, rng=0), data) == set(range(12))


def test_a_chain_is_its_stages_in_turn_with_an_origin_for_each():
    data, rng = ri.dataset(*blobs((80, 20), 2, 0.8)), np.random.default_rng(0)
    first = ri.smote(data, ratio=0.8, k=2, scale=False, rng=rng)
    second = ri.edited_nearest_neighbours(first.data, every_class=True, scale=False)
    out = ri.smote_enn(data, ratio=0.8, k=2, scale=False, rng=0)
    assert_array_equal(out.data.encoded, second.data.encoded)
    assert_array_equal(out.origin.stages[0].origin.gap, first.origin.gap)
    assert_array_equal(out.origin.rows(data), new_rows(out))
    assert (out.data.counts < first.data.counts).all()
    spared = ri.chain(ri.smote, ri.tomek_links)(data, rng=0)  # still the rarest, by its real rows
    assert spared.data.counts[0] < spared.data.counts[1] == 80
    nested = ri.chain(ri.tomek_links, partial(ri.smote_tomek, ratio=0.5), ri.random_undersample)
    out = nested(data, rng=0)
    assert ri.verify(out, data)
    three = ri.chain(ri.tomek_links, ri.tomek_links, ri.smote)(data, rng=0)
    assert_array_equal(three.origin.rows(data), new_rows(three))
    with refuses("setting of this chain"):
        nested(data, depth=3, rng=0)
    with refuses("at least one"):
        ri.chain()


def test_bagging_averages_balanced_bootstraps():
    data, seen = ri.dataset(*blobs((90, 20))), []

    def spy(bag, *, rng):
        seen.append(bag)
        return ri.fit_logistic(bag)

    model = ri.bagged(ri.random_undersample, spy, bags=4)(data, rng=0)
    assert [bag.totals.tolist() for bag in seen] == [[20, 20]] * 4
    assert all(len(bag) < 40 for bag in seen)
    assert_allclose(model.prior, 0.5)
    each = [ri.predict_proba(ri.fit_logistic(bag), data) for bag in seen]
    assert_allclose(ri.predict_proba(model, data), np.mean(each, axis=0))


def test_bagging_has_ten_bags_unless_told():
    assert (
        len(ri.bagged(ri.random_undersample, ri.fit_knn)(ri.dataset(*blobs()), rng=0).models) == 10
    )
    with refuses("^bags must be"):
        ri.bagged(ri.smote, ri.fit_knn, bags=0)


def test_the_partition_filter_needs_a_majority_and_three_quiet_rounds(monkeypatch):
    calls = []

    def half_are_wrong(tree, rest):
        calls.append(1)
        return np.eye(2)[rest.class_index ^ len(calls) % 2]

    monkeypatch.setattr("refimpl.samplers.ipf.held_out_proba", half_are_wrong)
    out = ri.partition_filter(ri.dataset(*blobs()), parts=4, rng=0)
    assert (len(out.kept), out.notes, len(calls)) == (75, (), 12)


def test_a_class_without_rows_is_not_said_to_be_spared():
    data = ri.dataset(*blobs((30, 20, 10), shift=9))
    assert ri.tomek_links(data[data.class_index != 1]).notes == ()


def test_the_last_digit_of_a_tie_does_not_decide_what_the_partition_filter_removes(monkeypatch):
    data, kept = ri.dataset(*blobs((30, 30), shift=0)), []
    for error in (1e-16, -1e-16):

        def some_tie(tree, rest, error=error):
            p = np.eye(2)[rest.class_index]
            p[rest.encoded[:, 0] > 0] = 0.5, 0.5 + error
            return p

        monkeypatch.setattr("refimpl.samplers.ipf.held_out_proba", some_tie)
        kept.append(ri.partition_filter(data, rng=0).kept.tolist())
    assert kept[0] == kept[1] and len(kept[0]) < len(data)
