import numpy as np
import pytest
from hypothesis import assume, given
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import refimpl as ri
from refimpl.bayesnet import inference
from refimpl.bayesnet.inference import log_joint

from ..oracles.bayesnet import given as conditioned, joint
from ..strategies import networks, seeds
from ..support import asia, refuses, shared


def some_evidence(net, rng, rows):
    codes = rng.integers(0, net.sizes, (rows, len(net.names)))
    return np.where(rng.random(codes.shape) < rng.random(len(net.names)), codes, -1)


def as_states(net, codes):
    return {name: own[code] for name, own, code in zip(net.names, net.states, codes) if code >= 0}


def assert_converges(codes, table):
    found = np.zeros(table.shape)
    np.add.at(found, tuple(codes.T), 1)
    expected = table / table.sum() * len(codes)
    assert (found[expected == 0] == 0).all()
    assert (np.abs(found - expected) <= 5 * np.sqrt(expected) + 5).all()


@given(networks(), seeds)
def test_elimination_equals_enumeration(net, seed):
    rng, table = np.random.default_rng(seed), joint(net)
    evidence, query = some_evidence(net, rng, 4), rng.permutation(table.ndim)[:2].tolist()
    expected = [np.einsum(conditioned(table, row), range(table.ndim), query) for row in evidence]
    assert_allclose(
        np.exp(log_joint(net, query, evidence)), np.stack(expected, axis=-1), atol=1e-14
    )


def test_rows_are_split_when_together_they_would_pass_the_limit(monkeypatch):
    evidence = some_evidence(asia(), np.random.default_rng(0), 30)
    whole = log_joint(asia(), [2], evidence)
    monkeypatch.setattr(inference, "MAX_TABLE", 64)
    assert_allclose(log_joint(asia(), [2], evidence), whole)


@given(networks(), seeds)
def test_forward_and_default_sampling_converge(net, seed):
    codes = some_evidence(net, np.random.default_rng(seed), 1)[0]
    assert_converges(ri.forward_sample(net, 20_000, rng=seed), joint(net))
    table = conditioned(joint(net), codes)
    assume(table.any())
    assert_converges(ri.sample_given(net, as_states(net, codes), 20_000, rng=seed), table)


@given(networks(positive=True), seeds)
def test_gibbs_converges_on_positive_networks(net, seed):
    codes = some_evidence(net, np.random.default_rng(seed), 1)[0]
    rows = ri.sample_given(net, as_states(net, codes), 5000, method="gibbs", sweeps=12, rng=seed)
    assert_converges(rows, conditioned(joint(net), codes))


def test_asia_traps_gibbs_but_not_the_default():
    net, evidence = asia(), {"dysp": "yes", "xray": "yes"}
    assert ri.posterior(net, "dysp")[0] == approx(0.436, abs=1e-3)
    exact, node = ri.posterior(net, "either", evidence)[1], net.node("either")
    assert ri.sample_given(net, evidence, 5000, rng=0)[:, node].mean() == approx(exact, abs=0.02)
    assert ri.sample_given(net, evidence, 500, method="gibbs", rng=0)[:, node].mean() > exact + 0.5


def clique(table):
    """24 causes with an observed child for each pair, which elimination cannot afford."""
    roots = {f"r{i}": ("ab", [], [0.5, 0.5]) for i in range(24)}
    links = {a + b: ("ab", [a, b], table) for a in roots for b in roots if a < b}
    return ri.network(roots | links), dict.fromkeys(links, "a")


def test_past_the_size_limit():
    net, evidence = clique(np.full((2, 2, 2), 0.5))
    with refuses("exact inference needs 16,777,216 entries"):
        ri.posterior(net, "r0", evidence)
    halves = np.full((2, len(net.names)), 0)  # each row lacks other causes, so each alone is easy
    halves[0, :12] = halves[1, 12:24] = -1
    assert np.isfinite(log_joint(net, [0], halves)[0]).all()
    with refuses("exact sampling needs"):
        ri.sample_given(net, evidence, 5, method="exact", rng=0)
    assert_array_equal(
        *(ri.sample_given(net, evidence, 5, method=m, sweeps=1, rng=0) for m in ("auto", "gibbs"))
    )
    with refuses("Gibbs is unsafe with zeros"):
        ri.sample_given(*clique([[[1, 0], [0, 1]]] * 2), 5, rng=0)


def test_bad_evidence():
    assert ri.forward_sample(asia(), 0, rng=0).shape == (0, 8)
    for evidence, message in (
        ({"cough": "yes"}, "no variable 'cough'"),
        ({"tub": "maybe"}, "no state 'maybe'"),
        ({"tub": "yes", "either": "no"}, "impossible"),
    ):
        with refuses(message):
            ri.posterior(asia(), "dysp", evidence)
        with refuses(message):
            ri.sample_given(asia(), evidence, 1, rng=0)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (
            {
                "a": ("xy", ["b"], np.eye(2)),
                "b": ("xy", ["c"], np.eye(2)),
                "c": ("xy", ["a"], np.eye(2)),
            },
            "a -> c -> b -> a",
        ),
        ({"a": ("xy", ["z"], np.eye(2))}, "unknown parent 'z'"),
        ({"a": ("xy", ["a", "a"], np.eye(2))}, "a parent twice"),
        ({"a": ("xx", [], [0.5, 0.5])}, "distinct states"),
        ({"a": ("xy", [], [1])}, "shape"),
        ({"a": ("xy", [], [0.5, 0.6])}, "sum 1"),
        ({"a": ("xy", [], [-0.5, 1.5])}, "sum 1"),
    ],
)
def test_a_bad_network(variables, message):
    with refuses(message):
        ri.network(variables)


def test_dot_quotes_names():
    net = ri.network({'a"\\': ("xy", [], [0.33, 0.66]), "b": ("xy", ['a"\\'], np.eye(2))})
    assert ri.to_dot(net) == 'digraph network {\n  "a\\"\\\\";\n  "b";\n  "a\\"\\\\" -> "b";\n}\n'
    assert_allclose(net.tables[0], [1 / 3, 2 / 3])


def test_agrees_with_pyagrum_on_alarm(tmp_path):
    gum = pytest.importorskip("pyagrum")
    net = ri.read_bif(shared("networks/alarm.bif"))
    evidence = {"BP": "LOW", "CVP": "HIGH", "SAO2": "LOW"}
    ri.write_bif(net, tmp_path / "ours.bif")
    theirs = gum.loadBN(str(tmp_path / "ours.bif"))
    for name in ("HYPOVOLEMIA", "INTUBATION", "HR"):
        expected = gum.getPosterior(theirs, evs=evidence, target=name).tolist()
        assert_allclose(ri.posterior(net, name, evidence), expected, atol=1e-6)
