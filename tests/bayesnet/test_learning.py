from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_equal

import refimpl as ri
from refimpl.bayesnet.tables import normalise

from ..oracles.bayesnet import given as conditioned, joint
from ..strategies import datasets, seeds
from ..support import asia, blobs, mixed, refuses

NAMES = ["age", "dose", "site", "smoker", "class"]


def test_tables_by_hand_use_the_rows_that_are_known():
    data = ri.dataset(
        [["a"], ["a"], ["b"], [None], ["b"]], [0, 0, 0, 1, 1], weights=[1, 2, 1, 5, 3]
    )
    net = ri.fit_bayes_net(data).network
    assert (net.names, net.states) == (("class", "x1"), (("0", "1"), ("a", "b")))
    assert_allclose(net.tables[0], [4.5 / 13, 8.5 / 13])
    assert_allclose(net.tables[1], [[0.7, 0.3], [0.125, 0.875]])


def test_what_is_missing_or_unseen_is_summed_out():
    data = mixed((150, 80), gaps=0.3)
    model = ri.fit_bayes_net(
        data, bins=2, knowledge=ri.knowledge(required=[("site", "smoker"), ("dose", "class")])
    )
    table, node = joint(model.network), model.learned.class_node
    rows = model.learned.codes(data.encoded[:25])
    expected = np.array([np.einsum(conditioned(table, row), range(5), [node]) for row in rows])
    assert_allclose(ri.predict_proba(model, data[:25]), expected / expected.sum(1, keepdims=True))
    p = ri.predict_proba(model, [[50, 1, "toe", 1], [50, 1, None, 1], [50, 1, "arm", 1]])
    assert p[0, 0] == p[1, 0] != p[2, 0]


@given(st.permutations(NAMES), st.data(), st.integers(0, 3), st.booleans())
def test_learned_graphs_are_acyclic_and_obey_the_knowledge(order, data, limit, naive):
    forward = [(a, b) for i, a in enumerate(order) for b in order[i + 1 :]]
    required = data.draw(st.lists(st.sampled_from(forward), max_size=3))
    others = [(a, b) for a in NAMES for b in NAMES if (a, b) not in required]
    forbidden = data.draw(st.lists(st.sampled_from(others), max_size=8))
    listed = order[data.draw(st.integers(0, 5)) :]
    known = ri.knowledge(required=required, forbidden=forbidden, order=listed)
    net = ri.fit_bayes_net(
        mixed((150, 80)), max_parents=limit, naive=naive, knowledge=known
    ).network
    assert all(net.node(a) < net.node(b) for a, b in net.arcs)
    assert set(required) <= set(net.arcs)
    assert not set(forbidden) & set(net.arcs)
    assert [name for name in net.names if name in listed] == list(listed)
    for name, parents in zip(net.names, net.parents):
        assert len(parents) <= max(limit, naive + sum(b == name for _, b in set(required)))


def test_the_class_starts_as_every_parent_and_weights_do_not_move_the_search():
    data = mixed((300, 60))
    assert ri.fit_bayes_net(data, max_parents=1).network.arcs == tuple(
        ("class", n) for n in NAMES[:4]
    )
    assert ri.fit_bayes_net(data, max_parents=0, naive=False).network.arcs == ()
    assert_equal(
        *(vars(ri.fit_bayes_net(d).learned.search) for d in (data, ri.class_weights(data).data))
    )


def test_an_expert_counts_as_so_many_rows():
    expert = ri.network(
        {
            "Dose": (["low", "high"], [], [0.8, 0.2]),
            "y": (["1", "0"], ["Dose"], [[0.1, 0.9], [0.5, 0.5]]),
        }
    )
    data = ri.dataset({"dose": [1, 2, 9], "other": list("aab")}, [0, 1, 1], target="y")
    known = ri.knowledge(network=expert, sample_size=10, edges={"DOSE": [5]})
    net = ri.fit_bayes_net(data, knowledge=known, max_parents=1).network
    assert net.arcs == (("dose", "y"), ("y", "other"))
    assert net.states[0] == ("<=5", ">5")
    assert_allclose(net.tables[0], [10 / 13, 3 / 13])
    assert_allclose(net.tables[1], [[8.2 / 10, 1.8 / 10], [1 / 3, 2 / 3]])
    with refuses("'dose' has 2 states in the expert network, so it needs 1 edges"):
        ri.fit_bayes_net(data, knowledge=ri.knowledge(network=expert, sample_size=1))
    with refuses("'y' holds '2'"):
        ri.fit_bayes_net(ri.dataset({"dose": [1, 2, 9]}, [0, 1, 2], target="y"), knowledge=known)


def test_evidence_that_the_expert_rules_out_gives_the_prior():
    data = ri.read_table("asia")
    model = ri.fit_bayes_net(data, knowledge=ri.knowledge(network=asia(), sample_size=50))
    row = {name: ["no"] for name in data.names} | {"lung": ["yes"]}
    assert_allclose(ri.predict_proba(model, row)[0], ri.posterior(model.network, "dysp"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"required": [("age", "dose")], "forbidden": [("age", "dose")]}, "'age -> dose' is both"),
        ({"required": [("age", "dose")], "forbidden": [("AGE", "dose")]}, "'age -> dose' is both"),
        ({"required": [("age", "dose"), ("dose", "age")]}, "cycle: dose -> age -> dose"),
        ({"required": [("age", "dose")], "order": ["dose", "age"]}, "the order, there is a cycle"),
        ({"required": [("age", "weight")]}, "^knowledge: there is no column 'weight'"),
        ({"required": [("age", "dose", "site")]}, "required needs"),
        ({"required": [("age", 1)]}, "required needs"),
        ({"required": 3}, "required needs"),
        ({"forbidden": ["age"]}, "forbidden needs"),
        ({"order": ["age", "age"]}, "distinct names"),
        ({"edges": {"age": [2, 2]}}, "edges of 'age'"),
        ({"edges": {"age": 2}}, "edges of 'age'"),
        ({"edges": [2]}, "edges must map"),
        ({"edges": {"site": [1]}}, "'site' has edges"),
        ({"network": asia()}, "together"),
        ({"network": asia(), "sample_size": 0}, "sample_size must be"),
        ({"network": asia(), "sample_size": 1}, "no column 'smoke'"),
        (
            {"network": asia(), "sample_size": 1, "required": [("asia", "dysp")]},
            "not in the expert",
        ),
    ],
)
def test_bad_knowledge_is_named(settings, message):
    with refuses(message):
        ri.fit_bayes_net(mixed(), knowledge=ri.knowledge(**settings))


def test_a_table_past_the_limit_is_refused():
    x = np.tile(np.arange(200)[:, None], 3)
    known = ri.knowledge(required=[("x1", "x3"), ("x2", "x3")])
    with refuses("table of 'x3' needs 16,000,000 entries"):
        ri.fit_bayes_net(ri.dataset(x, np.arange(200) % 2, categorical=[0, 1, 2]), knowledge=known)


def test_a_line_without_counts_is_uniform():
    assert normalise(np.array([[0.0, 0], [1, 3]])).tolist() == [[0.5, 0.5], [0.25, 0.75]]


def test_close_edges_get_distinct_names_and_an_experts_model_keeps_its_ranges():
    model = ri.fit_bayes_net(mixed(), knowledge=ri.knowledge(edges={"age": [1, 1 + 1e-9]}))
    assert model.network.states[1] == ("<=1.0", "1.0..1.000000001", ">1.000000001")
    known = ri.knowledge(network=asia(), sample_size=5)
    assert ri.fit_bayes_net(ri.read_table("asia"), knowledge=known).schema.ranges.shape == (7, 2)


def test_an_expert_with_three_states():
    expert = ri.network({"site": (["leg", "arm", "hip"], [], [0.5, 0.3, 0.2])})
    net = ri.fit_bayes_net(mixed(), knowledge=ri.knowledge(network=expert, sample_size=1e9)).network
    assert_allclose(net.tables[net.node("site")], [0.3, 0.2, 0.5], atol=1e-6)
    assert ri.knowledge().sample_size == 0


def test_an_expert_keeps_a_level_that_the_training_rows_lack():
    data = ri.read_table("asia")
    j = data.names.index("asia")
    usual = data[data.encoded[:, j] == 0]
    known = ri.knowledge(network=asia(), sample_size=5)
    assert ri.fit_bayes_net(usual).schema.columns[j].levels == ("no",)
    assert ri.fit_bayes_net(usual, knowledge=known).schema.columns[j].levels == ("no", "yes")


@given(datasets(), seeds)
def test_row_order_does_not_matter(data, seed):
    shuffled = data[np.random.default_rng(seed).permutation(len(data))]
    first, second = (ri.fit_bayes_net(rows, bins=3) for rows in (data, shuffled))
    assert first.network.parents == second.network.parents
    assert_allclose(ri.predict_proba(first, data), ri.predict_proba(second, data))


@given(datasets(numbers=False), seeds)
def test_in_the_tables_a_weight_of_2_is_a_repeated_row(data, seed):
    times = np.random.default_rng(seed).integers(1, 3, len(data))
    weighted = replace(data, weights=data.weights * times)
    repeated = data[np.repeat(np.arange(len(data)), times)]
    fits = (ri.fit_bayes_net(rows, max_parents=1).network.tables for rows in (weighted, repeated))
    for first, second in zip(*fits, strict=True):
        assert_allclose(first, second)


def test_a_wide_table_finds_its_arcs_among_few_candidates():
    rng = np.random.default_rng(0)
    first, y = rng.integers(0, 2, (300, 200)), np.arange(300) % 2
    first[:, 7] = y ^ (rng.random(300) < 0.1)
    x = np.hstack([first, first ^ (rng.random(first.shape) < 0.05)]).astype(float)
    x[rng.random(x.shape) < 0.05] = np.nan
    data = ri.dataset(x, y)
    model = ri.fit_bayes_net(data)
    assert model.network.parents[201:] == tuple((0, v) for v in range(1, 201))
    assert len(model.learned.search.tried) < 30 * 400
    assert ri.auc(y, ri.predict_proba(model, data)[:, 1]) > 0.8
    assert ri.fit_bayes_net(data, naive=False).network.parents[8][0] == 0


def test_log_probabilities_rank_rows_whose_probabilities_saturate():
    x, y = blobs((30, 30), 1500, 3)
    model = ri.fit_bayes_net(ri.dataset(x, y), bins=3, max_parents=1)
    log_p = model.log_probabilities(x)
    assert set(model.probabilities(x)[y == 1, 1]) == {1}
    assert np.isfinite(log_p).all() and len(set(log_p[y == 1, 0])) == 30
    assert_allclose(np.exp(log_p), model.probabilities(x))
