import numpy as np
from hypothesis import given, strategies as st

from refimpl.algorithms.sampling import draw, forward, gibbs

from ..oracles.bayesnet import joint
from ..strategies import networks, seeds


@given(seeds, st.integers(1, 70))
def test_a_draw_is_the_first_state_whose_cumulative_probability_passes_u(seed, states):
    rng = np.random.default_rng(seed)
    table = rng.integers(0, 3, (2, 3, states)) * 1.0
    table[..., rng.integers(states)] += 1
    a, b = rng.integers(0, 2, 200), rng.integers(0, 3, 200)
    drawn = draw(table, [a, b], 200, np.random.default_rng(0))
    for line, u, state in zip(table[a, b], np.random.default_rng(0).random(200), drawn):
        assert line[:state].sum() <= u * line.sum() < line[: state + 1].sum()


@given(networks(), seeds)
def test_known_states_stay_and_no_impossible_row_is_drawn(net, seed):
    rng, blank = np.random.default_rng(seed), np.full((100, len(net.names)), -1)
    rows = forward(net.parents, net.tables, blank, rng)
    assert (blank == -1).all() and joint(net)[tuple(rows.T)].all()
    blank[:, 0] = rows[:, 0]
    assert (forward(net.parents, net.tables, blank, rng)[:, 0] == rows[:, 0]).all()
    chains = gibbs(net.parents, net.tables, blank[0], 100, 2, rng)
    assert (chains[:, 0] == rows[0, 0]).all() and joint(net)[tuple(chains.T)].all()
