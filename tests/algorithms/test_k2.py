import math

import numpy as np
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

from refimpl.algorithms.k2 import count, k2, ln_factorials, score
from refimpl.fast.bit_counts import bit_counts

from ..oracles import bayesnet as oracle
from ..strategies import seeds


@st.composite
def coded(draw, levels=(1, 2, 2, 3, 4)):
    """`(codes, sizes)` with dependent and equal columns, repeated rows, and missing values."""
    rng = np.random.default_rng(draw(seeds))
    sizes = draw(st.lists(st.sampled_from(levels), min_size=3, max_size=6))
    shared = rng.random((draw(st.integers(1, 140)), 1))
    follows = rng.random((len(shared), len(sizes))) < rng.choice([0, 0.7, 1], len(sizes))
    codes = (np.where(follows, shared, rng.random(follows.shape)) * sizes).astype(int)
    codes[rng.random(codes.shape) < draw(st.sampled_from([0, 0.2]))] = -1
    return codes, sizes


@given(coded(), st.integers(0, 3))
def test_the_plain_search_is_the_papers(table, limit):
    codes, sizes = table
    parents, _ = k2(codes, sizes, max_parents=limit)
    assert tuple(map(tuple, parents)) == oracle.k2(codes.tolist(), range(len(sizes)), sizes, limit)


@given(st.lists(st.integers(0, 6), min_size=1, max_size=4), st.integers(0, 3))
def test_the_score_is_the_chance_of_the_rows_one_after_another(counts, unseen):
    """Under a uniform prior, by Laplace's rule of succession. Unseen configurations add nothing."""
    states = np.repeat(np.arange(len(counts)), counts).tolist()
    chance = math.prod((states[:i].count(k) + 1) / (i + len(counts)) for i, k in enumerate(states))
    n = np.pad(np.array(counts)[:, None], ((0, 0), (0, unseen)))
    assert np.exp(score(n, ln_factorials(40))) == approx(chance)


@given(coded(), seeds)
def test_neither_row_order_nor_the_names_of_states_matter(table, seed):
    (codes, sizes), rng = table, np.random.default_rng(seed)
    renamed = rng.permutation(np.where(codes < 0, -1, np.array(sizes) - 1 - codes))
    assert k2(renamed, sizes)[0] == k2(codes, sizes)[0]


@given(coded(), st.integers(4, 64))
def test_no_table_passes_max_cells_and_batches_change_no_gain(table, max_cells):
    codes, sizes = table
    parents, steps = k2(codes, sizes, max_parents=3, max_cells=max_cells)
    for child, own in enumerate(parents):
        assert math.prod(sizes[v] for v in (child, *own)) <= max_cells
    whole = {s.child: dict(zip(s.candidates, s.gains)) for s in k2(codes, sizes, max_parents=1)[1]}
    for step in (step for step in steps if step.parents == 0):
        assert_allclose(step.gains, [whole[step.child][z] for z in step.candidates], atol=1e-9)


@given(coded(levels=(1, 2, 3, 7, 40)), st.integers(1, 2))
def test_bit_sets_give_the_plain_counts(table, members):
    codes, sizes = table
    family, candidates = range(members), range(members, len(sizes))
    plain = count(codes, sizes, family, candidates)
    assert_array_equal(bit_counts(codes, sizes)(family, candidates), plain)
    assert k2(codes, sizes, counts=bit_counts(codes, sizes))[0] == k2(codes, sizes)[0]
