import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_array_equal
from pytest import approx

import refimpl as ri
from refimpl.evaluation.ranks import cliques, differing, duels, mean_ranks, signed_rank_test

from ..support import blobs, refuses

TABLES = {f"t{seed}": ri.dataset(*blobs((80, 12), shift=0.8, seed=seed)) for seed in range(9)}
differences = st.lists(st.integers(-4, 4), min_size=1, max_size=9)  # with ties and zeros


def run(tables=TABLES, samplers="smote", **settings):
    return ri.benchmark(tables, samplers, "logistic", folds=3, rng=0, **settings)


@given(differences)
def test_the_signed_rank_test_equals_trying_every_sign(values):
    sizes = [abs(v) for v in values]
    ranks = [sum(s < size for s in sizes) + (sizes.count(size) + 1) / 2 for size in sizes]

    def imbalance(signs):
        return abs(sum(rank * sign * np.sign(v) for rank, sign, v in zip(ranks, signs, values)))

    every = [imbalance(signs) for signs in itertools.product((1, -1), repeat=len(values))]
    assert signed_rank_test(np.array(values) / 10) == approx(np.mean(np.array(every) >= every[0]))


@pytest.mark.parametrize("count", [8, 40, 200])
def test_tests_and_ranks_agree_with_scipy(count):
    stats = pytest.importorskip("scipy.stats")
    scores = np.random.default_rng(count).normal(size=(count, 3)) + np.array([0, 0.3, 0])
    scores = scores.round(1) if count > 50 else scores  # scipy's exact test takes no ties
    gain = (scores[:, 1] - scores[:, 0]).round(10)
    assert signed_rank_test(gain) == approx(stats.wilcoxon(gain, zero_method="pratt").pvalue)
    assert mean_ranks(scores, 1) == approx(stats.rankdata(-scores, axis=1).mean(axis=0))


def test_equal_methods_are_rarely_told_apart():
    rng = np.random.default_rng(0)
    assert np.mean([differing(rng.normal(size=(15, 4))).any() for _ in range(200)]) <= 0.08


def test_a_lower_score_wins_where_lower_is_better():
    scores = np.column_stack([np.arange(8.0), 2 * np.arange(8.0) + 1])
    (duel,) = duels(scores, [(0, 1)], -1)
    assert (duel.wins, duel.losses, duel.finding, duel.p_value) == (8, 0, "better", 2 / 2**8)
    assert mean_ranks(scores, -1).tolist() == [1, 2]


def test_cliques_are_the_longest_runs_without_a_difference():
    differs = np.zeros((5, 5), dtype=bool)
    differs[0, 2:] = differs[:4, 4] = True
    assert cliques(differs | differs.T) == [(0, 1), (1, 3)]


def test_each_table_gets_what_compare_gives_it_in_any_executor():
    result = run()
    for row, data in zip(result.scores, TABLES.values()):
        alone = ri.compare(data, "smote", "logistic", folds=3, repeats=1, rng=0)
        assert row.tolist() == [r.scores.auc for r in alone.results]
    with ThreadPoolExecutor(2) as executor:
        assert str(pickle.loads(pickle.dumps(run(executor=executor)))) == str(result)


def test_it_runs_on_dask():
    distributed = pytest.importorskip("distributed")
    with distributed.Client(processes=False, dashboard_address=None) as client:
        assert_array_equal(run(executor=client.get_executor()).scores, run().scores)


def test_a_users_sampler_is_tested_against_the_baseline_or_a_named_one():
    def mine(data, *, rng):
        return ri.random_oversample(data, ratio=0.2, rng=rng)

    none, moved, smote, own = run(samplers=["smote", mine], metric="g-mean").methods
    assert none.duel is None and moved.mean > none.mean
    assert (own.sampler, own.baseline, own.duel.finding) == ("mine", "threshold", "worse")
    assert own.duel.difference == approx(own.mean - moved.mean)
    *_, smote, own = run(samplers=["smote", mine], metric="g-mean", against="smote").methods
    assert smote.duel is None and own.duel.difference == approx(own.mean - smote.mean)


def test_a_table_that_fails_is_reported_and_the_rest_go_on():
    def fussy(data, *, rng):
        if len(data) < 40:
            raise RuntimeError("too short")
        return ri.smote(data, rng=rng)

    tables = TABLES | {"gone": "absent.csv", "short": ri.dataset(*blobs((20, 6)))}
    result = run(tables, [fussy, "smote-n"])
    assert_array_equal(result.scores, run().scores)
    never, gone, short = result.notes
    assert "smote-n has no score on any table" in never and "absent.csv" in gone
    assert short == "short is left out: logistic with fussy: RuntimeError: too short"
    assert "Over 9 of 11 tables" in str(result)


def test_tables_of_one_source_count_once():
    result, each = run(sources={"t0": "a", "t1": "a"}), run().scores
    assert_array_equal(result.scores, np.vstack([each[:2].mean(axis=0), each[2:]]))
    assert "counted as 8 sources" in str(result)


def test_too_few_tables_are_said_to_be():
    assert "at least 6 tables" in str(run(list(TABLES.values())[:5]))  # 2 / 2^6 < 0.05 < 2 / 2^5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tables": []}, "at least one table"),
        ({"tables": ["haberman", "haberman"]}, "listed twice"),
        ({"tables": ["absent.csv"]}, "no table could be scored.*absent.csv"),
        ({"against": "mds"}, "against must be one of"),
        ({"sources": {"t99": "a"}}, "t99"),
        ({"samplers": "smote:k=0"}, "k must be"),
    ],
)
def test_bad_input(settings, message):
    with refuses(message):
        run(**settings)
