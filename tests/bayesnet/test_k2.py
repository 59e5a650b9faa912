import math

import numpy as np
import pytest
from hypothesis import given, strategies as st
from pytest import approx

import refimpl as ri

from ..oracles import bayesnet as oracle
from ..strategies import networks, seeds
from ..support import refuses, shared


@given(networks(), seeds, st.integers(1, 130), st.integers(0, 3), st.sampled_from([0, 0.2]))
def test_score_and_search_equal_the_factorial_formula(net, seed, rows, limit, gaps):
    rng = np.random.default_rng(seed)
    codes, sizes = ri.forward_sample(net, rows, rng=rng), net.sizes
    exact = oracle.g(codes.tolist(), 0, range(1, len(sizes)), sizes[0])
    expected = math.log(exact.numerator) - math.log(exact.denominator)
    assert ri.k2_score(codes, 0, range(1, len(sizes)), sizes=sizes) == approx(expected)
    codes = np.where(rng.random(codes.shape) < gaps, -1, codes)
    order = rng.permutation(len(sizes)).tolist()
    found = ri.k2(np.where(codes < 0, np.nan, codes), order, max_parents=limit, sizes=sizes)
    assert found.parents == oracle.k2(codes.tolist(), order, sizes, limit)


def test_unseen_configurations_do_not_change_the_score():
    assert ri.k2_score([[0, 0, 0], [1, 1, 1], [1, 1, 2]], 2, [0, 1]) == approx(-3.5835, abs=1e-4)


def test_ties_go_to_the_lower_index_and_trials_are_kept():
    a = np.arange(30) % 3
    codes = np.column_stack([a, 2 - a, a])
    found = ri.k2(codes, [1, 0, 2], max_parents=1)
    assert found.parents == ((1,), (), (0,))
    assert found.tried.tolist() == [[0, 1, 0], [2, 0, 0], [2, 1, 0]]
    assert found.gains == approx([ri.k2_score(codes, 0, [1]) - ri.k2_score(codes, 0)] * 3)


def test_the_start_and_the_constraints():
    noise = np.random.default_rng(0).integers(0, 2, (400, 2))
    codes = noise[:, [0, 1, 1]]
    assert ri.k2(codes).parents == ((), (), (1,))
    assert ri.k2(codes, naive=True).parents == ((), (0,), (0, 1))
    assert ri.k2(codes, naive=True, forbidden=[(0, 1), (1, 2)]).parents == ((), (), (0,))
    assert ri.k2(codes, required=[(0, 2)], max_parents=1).parents == ((), (), (0,))
    for settings, message in (
        ({"order": [0, 1]}, "each of the 3 columns"),
        ({"required": [(2, 0)]}, "2 -> 0"),
        ({"required": [(0, 1)], "forbidden": [(0, 1)]}, "0 -> 1"),
        ({"sizes": [2, 2, 1]}, "sizes"),
    ):
        with refuses(message):
            ri.k2(codes, **settings)
    for bad in ([[0.5]], [[-2]], [[10**9]], [1, 2], [["a"]]):
        with refuses("codes must be"):
            ri.k2(bad)


@pytest.mark.parametrize("rows", [1000, 10_000])
def test_finds_pyagrums_arcs_on_alarm(rows, tmp_path):
    pytest.importorskip("pyagrum")
    from ..peers import pyagrum_k2, write_codes

    net = ri.read_bif(shared("networks/alarm.bif"))
    codes = ri.forward_sample(net, rows, rng=0)
    theirs = pyagrum_k2(write_codes(codes, tmp_path / "alarm.csv"), 4)
    for child, (a, b) in enumerate(zip(ri.k2(codes, max_parents=4).parents, theirs, strict=True)):
        assert set(a) == set(b) or ri.k2_score(codes, child, a) == approx(
            ri.k2_score(codes, child, b)
        )
