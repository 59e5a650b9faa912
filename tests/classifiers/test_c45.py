from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.algorithms.c45 import children, divide, grow, leaf
from refimpl.algorithms.c45_prune import estimated_errors, prune
from refimpl.algorithms.c45_split import Table, score_tests
from refimpl.fast import c45_search

from ..oracles import c45 as oracle
from ..peers import HAS_WEKA, WEKA_SETS, j48_predictions
from ..strategies import datasets, seeds
from ..support import WEKA_EXAMPLES, column, mixed, shared


def as_tuples(tree, node=0):
    if tree.column[node] < 0:
        return None
    cut, children = tree.threshold[node], tree.first_child[node] + np.arange(tree.branches[node])
    return tree.column[node], None if np.isnan(cut) else cut, [as_tuples(tree, c) for c in children]


@given(
    seeds,
    st.sampled_from([(50, 40), (30, 20, 25)]),
    st.sampled_from([0, 0.2]),
    st.sampled_from([1, 2, 4]),
    st.sampled_from([0.25, 0.05, 0.5]),
    st.booleans(),
)
def test_equals_the_row_by_row_oracle(seed, counts, gaps, least, confidence, raising):
    data = mixed(
        counts, seed, gaps, weights=np.random.default_rng(seed).integers(1, 4, sum(counts)) / 2
    )
    cases = list(zip(data.encoded.tolist(), data.class_index.tolist(), data.weights.tolist()))
    levels = [c.levels and len(c.levels) for c in data.schema.columns]
    grown = oracle.grow(cases, cases, levels, least, len(counts))
    assert as_tuples(ri.fit_c45(data, min_rows=least, pruned=False)) == grown
    pruned = oracle.prune(grown, cases, levels, confidence, raising)
    model = ri.fit_c45(data, min_rows=least, confidence=confidence, raising=raising)
    assert as_tuples(model) == pruned
    queries = mixed([4] * len(counts), 1, 0.3).encoded
    expected = [oracle.classify(pruned, cases, levels, x, len(counts)) for x in queries]
    assert_allclose(model.probabilities(queries), expected, atol=1e-12)


def as_table(data):
    levels = np.array([len(column.levels or ()) for column in data.schema.columns])
    return Table(data.encoded, data.class_index, levels, len(data.classes))


@given(datasets(), seeds, st.sampled_from([0.5, 2]))
def test_the_batched_search_equals_the_plain_one(data, seed, least):
    table, rng = as_table(data), np.random.default_rng(seed)
    picks = [rng.permutation(len(data))[:size] for size in (len(data), 9, 1)]
    nodes = [(rows, data.weights[rows] * rng.choice([1, 1 / 3], len(rows))) for rows in picks]
    plain, batched = (
        s(table, nodes, least) for s in (score_tests, c45_search.batched_search(table))
    )
    has_test = ~np.isnan(plain[0])
    assert_allclose(batched[0], plain[0], atol=1e-9)
    assert_allclose(batched[1][has_test], plain[1][has_test], atol=1e-9)
    assert_allclose(batched[2][has_test], plain[2][has_test], rtol=0)


@pytest.mark.parametrize("seed", range(3))
def test_the_plain_search_grows_the_same_tree(seed):
    data = mixed((150, 100, 50), seed)
    nodes = [grow(as_table(data), data.weights, least=2)]
    for node in nodes:
        nodes.extend(node.children.values())
    counts = ri.fit_c45(data, pruned=False).counts
    assert len(nodes) > 20
    assert_allclose([node.counts for node in nodes], counts[counts.any(axis=1)])


@given(datasets())
def test_each_split_shares_out_all_its_weight_and_pruning_adds_no_node(data):
    grown, pruned = (ri.fit_c45(data, min_rows=1, pruned=on) for on in (False, True))
    assert len(pruned.column) <= len(grown.column)
    for tree in (grown, pruned):
        assert_allclose(tree.counts[tree.column < 0].sum(axis=0), data.totals)
        assert ri.verify(tree, data)


@pytest.mark.parametrize("batch", [1, 60])
def test_the_tree_is_the_same_however_nodes_are_batched(monkeypatch, batch):
    data = mixed((300, 200, 100), 0, 0.1)
    whole = ri.fit_c45(data, pruned=False)
    monkeypatch.setattr(c45_search, "BATCH", batch)
    assert len(whole.column) > 50
    assert as_tuples(ri.fit_c45(data, pruned=False)) == as_tuples(whole)


def test_prints_as_a_tree():
    rows = [["a", 1]] * 6 + [["a", 5]] * 6 + [["b", 1]] * 20 + [["b", 5]] * 5
    model = ri.fit_c45(
        ri.dataset(rows, ["ill"] * 6 + ["well"] * 30 + ["ill"], names=["site", "dose"])
    )
    assert str(model).splitlines() == [
        "site = a",
        "|   dose <= 1: ill (6)",
        "|   dose > 1: well (6)",
        "site = b: well (25, 1 wrong)",
    ]
    assert str(ri.fit_c45(ri.dataset(column([2, 2, 2]), list("abb")))) == "b (3, 1 wrong)"


@pytest.mark.skipif(not HAS_WEKA, reason="needs Debian's weka")
@pytest.mark.parametrize("name", ["mammography", *WEKA_SETS])
def test_agrees_with_j48(name, tmp_path):
    path = shared("mammography.csv") if name == "mammography" else WEKA_EXAMPLES / f"{name}.arff"
    if not path.exists():
        pytest.skip("Weka's examples are not installed")
    data = ri.read_table(path)
    # In larger units, J48's rule that numbers within 1e-5 are equal does not come into play.
    data = replace(data, encoded=data.encoded * np.where(data.categorical, 1, 2**20))
    train = data[ri.assign_folds(data, 3, rng=0) > 0]
    ours = ri.predict_proba(ri.fit_c45(train), data)
    assert (ours.argmax(axis=1) == j48_predictions(train, data, tmp_path)).mean() >= 0.99


def test_an_empty_branch_takes_its_parents_answer():
    rows = [["u", "a"]] * 8 + [["u", "b"]] * 12 + [["v", level] for level in "abc"] * 30
    model = ri.fit_c45(ri.dataset(rows, [0] * 8 + [1] * 12 + [0] * 90))
    assert "|   x2 = c: 1 (0)" in str(model).splitlines()
    assert ri.predict_proba(model, [["u", "c"]]).tolist() == [[0.4, 0.6]]


@pytest.mark.parametrize("rounding", [-1e-13, 1e-13])
def test_rounding_does_not_choose_between_two_equal_branches_to_raise(rounding):
    x = np.array([[0, 0]] * 4 + [[1, 0]] * 2 + [[1, 1]] * 2, dtype=float)
    table = Table(x, np.array([0] * 6 + [1] * 2), np.array([2, 2]), 2)
    root = leaf(table, np.arange(8), np.array([1 + rounding] + [1] * 7))
    root.column = 0
    root.children = children(table, root)
    last = root.children[1]
    last.column = 1
    last.children = children(table, last)
    assert prune(root, table, 0.25).column == 1


def test_midpoints_are_an_option():
    data = ri.dataset(column([1, 2, 3, 7, 8, 9]), [0, 0, 0, 1, 1, 1])
    assert [ri.fit_c45(data, midpoints=m).threshold[0] for m in (False, True)] == [3, 5]


@given(st.floats(0.01, 50), st.floats(0, 1), st.sampled_from([0.05, 0.25]))
def test_the_pessimistic_estimate(n, share, confidence):
    found = estimated_errors(n, n * share, confidence)
    assert found == pytest.approx(oracle.upper_limit(n, n * share, confidence))


def test_a_numeric_branch_needs_at_most_25_rows():
    for rare, cut in ((25, 24), (24, 24)):
        data = ri.dataset(column(range(2000)), np.arange(2000) < rare)
        assert ri.fit_c45(data).threshold[0] == cut


def test_depth_is_limited_and_a_column_may_be_tested_twice(monkeypatch):
    data = ri.dataset(column(range(60)), np.arange(60) // 20 == 1)
    assert str(ri.fit_c45(data)).splitlines()[1:3] == ["x1 > 19", "|   x1 <= 39: True (20)"]
    monkeypatch.setattr("refimpl.algorithms.c45.MAX_DEPTH", 1)
    assert len(ri.fit_c45(data).column) == 1


def test_a_column_with_very_many_levels_sets_no_average_gain_unless_it_is_alone():
    rows = [[level, 7] for level in "aabbccddee"]
    assert (
        ri.fit_c45(ri.dataset([r[:1] for r in rows], [0] * 6 + [1] * 4), pruned=False).column[0]
        == 0
    )
    assert ri.fit_c45(ri.dataset(rows, [0] * 6 + [1] * 4), pruned=False).column[0] == -1


def test_rows_that_all_lack_the_tested_value_are_shared_equally():
    parts = divide(np.full(2, np.nan), np.array([1.0, 3.0]), threshold=5, levels=0)
    assert [weights.tolist() for *_, weights in parts] == [[0.5, 1.5]] * 2


def test_a_threshold_may_be_another_branchs_value_and_is_never_minus_zero():
    rows = [["a", -1.0]] * 9 + [["a", 1.0]] * 9 + [["b", -0.0]] * 40 + [["b", -1.0], ["b", 1.0]] * 9
    model = ri.fit_c45(ri.dataset(rows, [1] * 9 + [0] * 67))
    assert "|   x2 <= 0: 1 (9)" in str(model).splitlines()


def test_a_row_at_the_threshold_takes_the_first_branch_alone():
    parts = divide(np.array([3.0, 5, 7]), np.ones(3), threshold=5, levels=0)
    assert [at.tolist() for _, at, _ in parts] == [[0, 1], [2]]
