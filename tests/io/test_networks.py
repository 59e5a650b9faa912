import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import refimpl as ri

from ..strategies import networks, seeds
from ..support import asia, mixed, refuses, shared

BIF = """network "n" { property a = b; }
variable a { type discrete[2] {<5, "x y"}; property p = (1, 2); } // note
variable b { type discrete [ 2 ] { u/v, w }; } /* another
note */
probability (b | a) { default 0.5, 0.5; ("x y") 0.1, 0.9; }
probability (a) { table 0.2 0.8; }
"""
TOML = 'required = [["age", "dose"]]\nforbidden = [["dose", "age"]]\norder = ["age"]\n'
TOML += "[edges]\nage = [40, 60.5]\n"


def written(folder, content, name="file"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


AWKWARD = [
    *("<=47.5", "1.5..2e+06", ">-3", "low risk", "low_risk", "Low_Risk", "1.5", "7", "007", "1e5"),
    *("table", "stable1", "default.payment", "variable", "impossible", "é", "日本", "", 'a";}\n//'),
    *("/*", "a,b", "a=b", "%41", "(missing)", "a | b", "\\", "-", "99999999999999999999"),
]


@st.composite
def awkward_networks(draw):
    """Names that are no plain words, and variables with a single state."""
    words = st.sampled_from(AWKWARD) | st.text(max_size=4)
    rng, variables = np.random.default_rng(draw(seeds)), {}
    for name in draw(st.lists(words, min_size=1, max_size=4, unique=True)):
        states = draw(st.lists(words, min_size=1, max_size=3, unique=True))
        parents = [parent for parent in variables if rng.random() < 0.6]
        shape = [len(variables[parent][0]) for parent in parents]
        variables[name] = states, parents, rng.dirichlet([1] * len(states), shape)
    return ri.network(variables)


def assert_reads_back(net, path):
    ri.write_bif(net, path)
    back = ri.read_bif(path)
    assert (back.names, back.states, back.parents) == (net.names, net.states, net.parents)
    for ours, theirs in zip(back.tables, net.tables):
        assert_allclose(ours, theirs)


def assert_peers_load(net, path):
    """Both peers read the same tables. A lone state has gained a partner."""
    gum, pgmpy = pytest.importorskip("pyagrum"), pytest.importorskip("pgmpy.readwrite")
    first, second = gum.loadBN(str(path)), pgmpy.BIFReader(str(path))
    names, model = second.variable_names, second.get_model()
    assert model.check_model() and len(names) == first.size() == len(net.names)
    for name, parents, table in zip(names, net.parents, net.tables):
        family, own = [*(names[p] for p in parents), name], tuple(map(slice, table.shape))
        assert_allclose(first.cpt(name).reorganize(family[::-1]).toarray()[own], table, atol=1e-6)
        assert model.get_cpds(name).variables == [name, *family[:-1]]
        assert_allclose(np.moveaxis(model.get_cpds(name).values, 0, -1)[own], table)


@given(networks() | awkward_networks())
def test_a_network_reads_back(tmp_path_factory, net):
    assert_reads_back(net, tmp_path_factory.getbasetemp() / "net.bif")


def test_the_peers_load_any_names(tmp_path):
    rng, variables = np.random.default_rng(0), {}
    for v, name in enumerate(AWKWARD):
        states = (AWKWARD * 2)[v : v + 1 + v % 4]
        parents = AWKWARD[:v][-2:]
        shape = [len(variables[parent][0]) for parent in parents]
        variables[name] = states, parents, rng.dirichlet([1] * len(states), shape)
    ri.write_bif(net := ri.network(variables), tmp_path / "net.bif")
    assert_peers_load(net, tmp_path / "net.bif")


def test_the_peers_load_a_learned_network(tmp_path):
    data = ri.read_table("hypothyroid")
    for net in (ri.fit_bayes_net(data).network, ri.mds(data, rng=0).origin.network):
        assert_reads_back(net, tmp_path / "net.bif")
        assert_peers_load(net, tmp_path / "net.bif")


def test_bif_forms_and_errors(tmp_path):
    net = ri.read_bif(written(tmp_path, BIF))
    ri.write_bif(net, tmp_path / "again")
    flat = BIF.replace('default 0.5, 0.5; ("x y") 0.1, 0.9;', "table 0.5 0.1 0.5 0.9;")
    for read in (net, ri.read_bif(tmp_path / "again"), ri.read_bif(written(tmp_path, flat))):
        assert (read.states, read.tables[1].tolist()) == (
            (("<5", "x y"), ("u/v", "w")),
            [[0.5, 0.5], [0.1, 0.9]],
        )
    for old, new, message in (
        ("[2]", "[3]", "line 2: 'a' lists 2 states"),
        ("(b | a)", "(b | c)", "line 5: 'c' is not a declared"),
        ('("x y")', "(z)", r"line 5: \(z\) are not states"),
        ("0.2 0.8", "0.2", "line 6: expected 2 probabilities"),
        ("default 0.5, 0.5;", "", "table of 'b' must be probabilities"),
        ("probability (a) { table 0.2 0.8; }", "", "'a' has no table"),
        ("0.8; }", "0.8;", "ends too soon"),
        ("p = (1, 2)", 'original_states = "x,y,z"', "2 states, but 3 original_states"),
        ("p = (1, 2)", 'original_name = "b"', "two variables have"),
    ):
        with refuses(message):
            ri.read_bif(written(tmp_path, BIF.replace(old, new)))


def test_published_networks():
    assert [len(ri.read_bif(shared(f"networks/{n}.bif")).arcs) for n in ("alarm", "child")] == [
        46,
        25,
    ]
    assert_allclose(
        *(
            ri.posterior(net, "tub", {"xray": "yes"})
            for net in (asia(), ri.read_bif(shared("networks/asia.bif")))
        )
    )


def test_knowledge_from_toml(tmp_path):
    known = ri.read_knowledge(written(tmp_path, TOML))
    assert (known.required, known.forbidden, known.order) == (
        (("age", "dose"),),
        (("dose", "age"),),
        ("age",),
    )
    assert ri.fit_bayes_net(mixed(), knowledge=known).learned.edges[0].tolist() == [40, 60.5]
    written(tmp_path, BIF, "expert.bif")
    assert ri.read_knowledge(written(tmp_path, 'network = "expert.bif"\nsample_size = 5')).arcs == (
        ("a", "b"),
    )
    for content, message in (
        ("requird = []", "not 'requird'"),
        ("order = [", "file: "),
        ("", "holds nothing"),
        ("required = 3", "pairs"),
    ):
        with refuses(message):
            ri.read_knowledge(written(tmp_path, content))
