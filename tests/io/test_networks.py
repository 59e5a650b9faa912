from hypothesis import given
from numpy.testing import assert_allclose

import refimpl as ri

from ..strategies import networks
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


@given(networks())
def test_a_network_reads_back(tmp_path_factory, net):
    path = tmp_path_factory.getbasetemp() / "net.bif"
    ri.write_bif(net, path)
    back = ri.read_bif(path)
    assert (back.names, back.states, back.parents) == (net.names, net.states, net.parents)
    for ours, theirs in zip(back.tables, net.tables):
        assert_allclose(ours, theirs)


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
