"""Each statement about imbalanced-learn in docs/samplers.md, on two and on three classes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri
from refimpl.settings import open_settings

from ..oracles import samplers as oracle
from ..oracles.neighbours import distances, nearest_to
from ..support import blobs, column, new_rows, standardised

over = pytest.importorskip("imblearn.over_sampling")
under = pytest.importorskip("imblearn.under_sampling")
combine = pytest.importorskip("imblearn.combine")
pytestmark = pytest.mark.parametrize("classes", [2, 3])
RARE = 1


def table(classes, shift=1.0, sizes=(240, 40, 120)):
    """Standardised, so that `scale` makes no difference."""
    x, y = blobs(sizes[:classes], 2, shift)
    return standardised(x), y, ri.dataset(standardised(x), y)


def kept(peer, x, y):
    peer.fit_resample(x, y)
    return set(peer.sample_indices_)


def sizes(peer, x, y):
    return np.bincount(peer.fit_resample(x, y)[1]).tolist()


def segments(peer, x, y):
    """The base, the neighbour and the gap of each row that one of the peer's SMOTEs makes."""
    found, generate = [], peer._generate_samples

    def row_of(points):
        points = points.toarray() if hasattr(points, "toarray") else points
        return distances(x[:, :2], points[:, :2]).argmin(axis=1)

    def spy(bases, among, near, rows, nth, steps, *others):
        found.append((row_of(bases)[rows], row_of(among)[near[rows, nth]], steps.ravel()))
        return generate(bases, among, near, rows, nth, steps, *others)

    peer._generate_samples = spy
    peer.fit_resample(x, y)
    return [np.concatenate(part) for part in zip(*found)]


def test_ratio_and_counts_are_sampling_strategy(classes):
    x, y, data = table(classes)
    for ours, theirs, counts in (
        (ri.random_oversample, over.RandomOverSampler, {1: 300}),
        (ri.random_undersample, under.RandomUnderSampler, {0: 30}),
    ):
        assert ours(data, rng=0).data.counts.tolist() == sizes(theirs(), x, y)
        named = sizes(theirs(sampling_strategy=counts), x, y)
        assert ours(data, counts=counts, rng=0).data.counts.tolist() == named
        if classes == 2:
            half = sizes(theirs(sampling_strategy=0.5), x, y)
            assert ours(data, ratio=0.5, rng=0).data.counts.tolist() == half
        else:
            with pytest.raises(ValueError, match="binary"):
                theirs(sampling_strategy=0.5).fit_resample(x, y)


def test_only_the_peer_depends_on_units(classes):
    x, y, _ = table(classes)
    stretched = x * [100, 1]
    ours, raw = (ri.tomek_links(ri.dataset(stretched, y), scale=s).kept for s in (True, False))
    assert set(ours) == kept(under.TomekLinks(), x, y)
    assert set(raw) == kept(under.TomekLinks(), stretched, y) != set(ours)


def test_the_peers_smoothed_bootstrap_counts_the_whole_table(classes):
    x, y, data = table(classes)
    peer = over.RandomOverSampler(sampling_strategy={RARE: 9000}, shrinkage=1, random_state=0)
    theirs = (peer.fit_resample(x, y)[0] - x[peer.sample_indices_])[len(y) :]
    out = ri.rose(data, counts={RARE: 9000}, rng=0)
    ours = new_rows(out) - x[out.origin.base]
    assert_allclose(ours.std(axis=0) / theirs.std(axis=0), (len(y) / 40) ** (1 / 6), rtol=0.04)


def test_class_weights_are_the_balanced_ones_times_a_factor(classes):
    from sklearn.utils.class_weight import compute_sample_weight

    _, y, data = table(classes)
    factor = ri.class_weights(data).data.weights / compute_sample_weight("balanced", y)
    assert_allclose(factor, factor[0])


def test_smote_has_the_same_segments_but_takes_rows_in_turn(classes):
    x, y, data = table(classes, sizes=(60, 12, 20))
    counts = dict.fromkeys(range(1, classes), 3000)
    base, neighbour, _ = segments(over.SMOTE(sampling_strategy=counts, random_state=0), x, y)
    ours = ri.smote(data, counts=counts, rng=0).origin
    assert set(zip(ours.base, ours.neighbour)) == set(zip(base, neighbour))
    theirs, ours = (np.ptp(np.bincount(b, minlength=len(y))[y == RARE]) for b in (base, ours.base))
    assert ours <= 1 < theirs


def test_smote_nc_has_the_same_segments(classes):
    x, y, _ = table(classes, sizes=(60, 12, 20))
    x = np.column_stack([x, np.arange(len(y)) % 3])
    counts = dict.fromkeys(range(1, classes), 2000)
    peer = over.SMOTENC([2], sampling_strategy=counts, random_state=0)
    base, neighbour, _ = segments(peer, x, y)
    data = ri.dataset(x, y, categorical=[2])
    ours = ri.smote_nc(data, counts=counts, scale=False, rng=0).origin.segments
    assert set(zip(ours.base, ours.neighbour)) == set(zip(base, neighbour))


def test_only_our_smote_n_lets_the_base_vote(classes):
    y = np.repeat([0, 1, 2][:classes], [40, 4, 40][:classes])
    x = np.zeros((len(y), 1), dtype=int)
    x[40:44, 0], x[0] = [1, 1, 1, 2], 2  # level 2 is no row's nearest in its class
    theirs = over.SMOTEN(k_neighbors=1, random_state=0).fit_resample(x, y)[0][len(y) :]
    ours = new_rows(ri.smote_n(ri.dataset(x, y, categorical=[0]), k=1, rng=0))
    assert (set(theirs.ravel()), set(ours.ravel())) == ({1}, {1, 2})


def test_borderline_has_the_same_bases_for_the_same_m(classes):
    x, y, data = table(classes)
    peer = over.BorderlineSMOTE(random_state=0)
    assert (peer.m_neighbors, open_settings(ri.borderline_smote)["m"]) == (10, 5)
    peer.fit_resample(x, y)
    theirs = np.concatenate(list(peer.in_danger_indices.values()))
    assert set(ri.borderline_smote(data, m=10, rng=0).origin.base) == set(theirs)


def test_borderline2_goes_towards_different_rows_of_other_classes(classes):
    x, y, data = table(classes)
    peer = over.BorderlineSMOTE(kind="borderline-2", m_neighbors=5, random_state=0)
    ours = ri.borderline_smote2(data, rng=0).origin

    def is_nearest_rival(base, neighbour):
        pairs = {(a, b) for a, b in zip(base, neighbour) if y[a] != y[b]}
        return {[b] == nearest_to(x, a, np.flatnonzero(y != y[a]), 1) for a, b in pairs}

    base, neighbour, _ = segments(peer, x, y)
    assert all(b in nearest_to(x, a, range(len(y)), 5) for a, b in set(zip(base, neighbour)))
    assert is_nearest_rival(base, neighbour) == {True, False}
    assert is_nearest_rival(ours.base, ours.neighbour) == {True}


def test_only_our_adasyn_meets_the_count(classes):
    x, y, data = table(classes)
    assert set(ri.adasyn(data, rng=0).data.counts) == {240}
    assert set(sizes(over.ADASYN(random_state=0), x, y)) != {240}


def test_svm_smote_differs_in_kernel_noise_and_step(classes):
    x, y, data = table(classes, shift=1.5)
    peer = over.SVMSMOTE(random_state=0)
    _, _, gap = segments(peer, x, y)
    ours = ri.svm_smote(data, rng=0).origin
    assert (peer.svm_estimator_.kernel, ri.fit_svm(data).kernel.degree) == ("rbf", 2)
    assert ours.gap.min() < -0.5 <= gap.min() < 0

    x[np.flatnonzero(y == RARE)[0]] = x[y == 0].min(axis=0)  # a rare row deep in another class
    noise = {i for i in np.flatnonzero(y == RARE) if oracle.strangers(x, y, i, 10) == 10}
    assert noise & set(ri.svm_smote(ri.dataset(x, y), rng=0).origin.base)
    assert not noise & set(segments(over.SVMSMOTE(random_state=0), x, y)[0])


@pytest.mark.parametrize(("shift", "is_short"), [(1.5, False), (20, True)])
def test_the_peers_svm_smote_falls_short_only_without_both_kinds_of_base(classes, shift, is_short):
    x, y, data = table(classes, shift)
    assert (min(sizes(over.SVMSMOTE(random_state=0), x, y)) < 240) == is_short
    assert set(ri.svm_smote(data, rng=0).data.counts) == {240}


def test_kmeans_smote_falls_back_where_the_peer_stops(classes):
    x, y, data = table(classes, shift=0, sizes=(400, 6, 400))
    peer = over.KMeansSMOTE(random_state=0)
    with pytest.raises(RuntimeError, match="No clusters found"):
        peer.fit_resample(x, y)
    assert (peer.kmeans_estimator_.n_clusters, open_settings(ri.kmeans_smote)["clusters"]) == (
        8,
        50,
    )
    assert "plain SMOTE" in ri.kmeans_smote(data, rng=0).notes[0]


def test_only_our_tomek_links_include_every_identical_row(classes):
    x = column([0, 0, 0, 0, 9, 20, 21, 40, 41, 42])[: 4 + 3 * (classes - 1)]
    y = np.array([1, 0, 0, 0, 1, 0, 0, 2, 2, 2])[: len(x)]
    assert not {1, 2, 3} & set(ri.tomek_links(ri.dataset(x, y)).kept)
    assert {1, 2, 3} & kept(under.TomekLinks(), x, y)


def test_editing_differs_only_in_tied_votes_and_the_default_rule(classes):
    x, y, data = table(classes)
    ours = set(ri.edited_nearest_neighbours(data).kept)
    by_mode = kept(under.EditedNearestNeighbours(kind_sel="mode"), x, y)
    tied = {
        i for i in np.flatnonzero(y == 2) if len(set(y[nearest_to(x, i, range(len(y)), 3)])) == 3
    }
    assert by_mode == ours - tied
    assert bool(tied) == (classes == 3)
    assert kept(under.EditedNearestNeighbours(), x, y) < by_mode


def test_the_peer_stops_repeating_once_a_class_is_smaller_than_the_rarest(classes):
    peer = under.RepeatedEditedNearestNeighbours(kind_sel="mode")
    x, y, data = table(classes, shift=2.5)
    assert kept(peer, x, y) == set(ri.repeated_edited_nearest_neighbours(data).kept)
    x, y, data = table(classes, shift=0.3, sizes=(110, 100, 105))
    assert len(kept(peer, x, y)) > len(ri.repeated_edited_nearest_neighbours(data).kept)
    assert peer.n_iter_ == 1


def test_the_peers_all_knn_removes_rows_between_one_k_and_the_next(classes):
    x, y, data = table(classes)
    left, on_whole = np.arange(len(y)), set(range(len(y)))
    for k in (1, 2, 3):
        edit = under.EditedNearestNeighbours(n_neighbors=k, kind_sel="mode")
        left = left[sorted(kept(edit, x[left], y[left]))]
        on_whole &= set(ri.edited_nearest_neighbours(data, k=k).kept)
    assert kept(under.AllKNN(kind_sel="mode"), x, y) == set(left)
    assert set(ri.all_knn(data).kept) == on_whole != set(left)


def test_the_peer_cleans_neighbourhoods_with_a_rare_row_voting_for_itself(classes):
    x, y, data = table(classes)
    expected = kept(under.EditedNearestNeighbours(kind_sel="mode"), x, y)
    for i in np.flatnonzero(y == RARE):
        near = nearest_to(x, i, range(len(y)), 3)
        if np.bincount(y[[i, *near[:2]]]).argmax() != RARE:
            expected -= {j for j in near if y[j] != RARE}
    theirs, ours = kept(under.NeighbourhoodCleaningRule(), x, y), ri.neighbourhood_cleaning(data)
    assert theirs == expected
    assert theirs - set(ours.kept)
    assert bool(set(ours.kept) - theirs) == (classes == 3)


def test_only_our_condensed_rows_classify_all_the_others(classes):
    x, y, data = table(classes, sizes=(120, 20, 60))

    def errors(rows):
        rows = sorted(rows)
        return np.count_nonzero(y[rows][distances(x[rows], x).argmin(axis=1)] != y)

    assert errors(ri.condensed_nearest_neighbour(data, rng=0).kept) == 0
    assert errors(kept(under.CondensedNearestNeighbour(random_state=0), x, y)) > 0


def test_the_peers_one_sided_selection_sets_each_class_against_the_rarest_alone(classes):
    x, y, data = table(classes, sizes=(12, 6, 12))
    if classes == 2:
        ours = {frozenset(ri.one_sided_selection(data, rng=seed).kept) for seed in range(100)}
        assert kept(under.OneSidedSelection(random_state=0), x, y) in ours
    else:
        x[y == RARE] += 1000  # the other two overlap each other, but not the rarest
        ours = ri.one_sided_selection(ri.dataset(x, y), scale=False, rng=0).kept
        assert len(kept(under.OneSidedSelection(random_state=0), x, y)) <= 6 + 2 < len(ours)


@pytest.mark.parametrize("version", [1, 2])
def test_near_miss_keeps_the_same_rows(classes, version):
    x, y, data = table(classes)
    theirs = kept(under.NearMiss(version=version), x, y)
    assert set(ri.near_miss(data, variant=version).kept) == theirs


@pytest.mark.filterwarnings("ignore:The number of the samples")
def test_the_peers_near_miss3_keeps_the_farthest_of_the_nearest(classes):
    x, y, data = table(classes)
    rare, common = np.flatnonzero(y == RARE), np.flatnonzero(y == 0)
    first, three = ({j for i in rare for j in nearest_to(x, i, common, k)} for k in (1, 3))
    score = np.sort(distances(x[rare], x))[:, :3].sum(axis=1)
    theirs = kept(under.NearMiss(version=3), x, y) & set(common)
    assert theirs == set(sorted(three, key=lambda j: -score[j])[:40])
    assert first <= set(ri.near_miss3(data).kept) and not first <= theirs


def test_clear_clusters_have_the_same_centroids(classes):
    x, y, _ = table(classes, sizes=(60, 3, 30))
    x += 1000 * (np.arange(len(y)) % 3)[:, None]
    theirs = under.ClusterCentroids(random_state=0).fit_resample(x, y)[0]
    ours = ri.cluster_centroids(ri.dataset(x, y), rng=0).data.encoded
    assert_allclose(np.sort(ours, axis=0), np.sort(theirs, axis=0))


def test_only_our_instance_hardness_meets_the_count_despite_ties(classes):
    x, y, data = table(classes, shift=3, sizes=(60, 10, 30))
    peer = under.InstanceHardnessThreshold(cv=2, random_state=0)
    assert max(sizes(peer, x, y)) > 10
    assert type(peer.estimator_).__name__ == "RandomForestClassifier"
    assert open_settings(ri.instance_hardness)["learner"] is ri.fit_logistic
    assert set(ri.instance_hardness(data, rng=0).data.counts) == {10}


def test_after_smote_the_peer_cuts_the_same_links_but_edits_more(classes):
    x, y, data = table(classes)
    links, editing = combine.SMOTETomek(random_state=0), combine.SMOTEENN(random_state=0)
    for peer in (links, editing):
        peer.fit_resample(x, y)
    grown, cut = ri.smote_tomek(data, rng=0).origin.stages
    rows = np.array(grown.data.encoded), grown.data.class_index
    assert kept(links.tomek_, *rows) == set(cut.kept)
    assert kept(editing.enn_, *rows) < set(ri.smote_enn(data, rng=0).origin.stages[1].kept)
    assert editing.enn_.kind_sel == "all"


def test_with_sampler_and_chain_are_the_peers_pipeline(classes):
    from imblearn.pipeline import make_pipeline
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import StandardScaler

    x, y, data = table(classes)
    steps = under.TomekLinks(), under.NearMiss(), StandardScaler(), KNeighborsClassifier()
    both = ri.chain(ri.tomek_links, lambda d, rng: ri.near_miss(d, scale=False))
    model = ri.with_sampler(both, ri.fit_knn)(data, rng=0)
    assert_allclose(ri.predict_proba(model, x), make_pipeline(*steps).fit(x, y).predict_proba(x))


def test_both_kinds_of_bagging_balance_each_bag(classes):
    from imblearn.ensemble import BalancedBaggingClassifier

    x, y, data = table(classes)
    for bag in BalancedBaggingClassifier(random_state=0).fit(x, y).estimators_:
        assert_allclose(bag[-1].tree_.value[0, 0], 1 / classes)
    model = ri.bagged(ri.random_undersample, ri.fit_knn)(data, rng=0)
    assert_allclose([bag.prior for bag in model.models], 1 / classes)


def test_the_metrics_agree_where_they_are_defined(classes):
    from imblearn import metrics

    _, y, _ = table(classes)
    guess = np.where(np.arange(len(y)) % 4, y, 0)
    assert ri.g_mean(y, guess) == pytest.approx(metrics.geometric_mean_score(y, guess))
    truth, guess = y == RARE, guess == RARE
    assert_array_equal(
        [ri.sensitivity(truth, guess), ri.specificity(truth, guess)],
        [metrics.sensitivity_score(truth, guess), metrics.specificity_score(truth, guess)],
    )
