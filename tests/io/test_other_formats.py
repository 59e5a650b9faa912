import json
import warnings

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.io import saved
from refimpl.io.files import write_text

from ..oracles import saved as oracle
from ..strategies import networks
from ..support import ROOT, asia, mixed, refuses, shared
from .test_table import ARFF, text

FIXTURES = ROOT / "tests" / "fixtures"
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


@pytest.mark.parametrize("kind", [kind.__name__.lower() for kind in saved.MODELS])
def test_a_version_1_file_of_each_kind_still_gives_its_test_vectors(kind):
    vectors = json.loads((FIXTURES / "v1" / "vectors.json").read_text())
    model = ri.load(FIXTURES / "v1" / f"{kind}.json")
    assert type(model).__name__.lower() == kind
    assert_allclose(
        ri.predict_proba(model, vectors["rows"]), vectors[kind]["probabilities"], atol=1e-10
    )
    assert ri.predict(model, vectors["rows"]).tolist() == vectors[kind]["predicted"]
    record = json.loads((FIXTURES / "v1" / f"{kind}.json").read_text())["model"]
    by_the_docs = [oracle.probabilities(record, row) for row in vectors["rows"]]
    assert_allclose(by_the_docs, vectors[kind]["probabilities"], atol=1e-10)


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    good = (FIXTURES / "v1" / "tree.json").read_text()

    def forged(**fields):
        content = json.loads(good)
        content["model"] |= fields
        return json.dumps(content | {"sha256": saved._digest(content["model"])})

    loop = json.loads(good)["model"]["first_child"]
    for content, message in (
        (good[:-30], "not whole JSON"),
        ("[1]", "not a saved refimpl model"),
        (good.replace('"version": 1', '"version": 2'), "needs a newer refimpl"),
        (good.replace('"age"', '"aeg"'), "checksum"),
        (forged(record="os.system"), "damaged"),
        (forged(counts=3), "damaged"),
        (forged(first_child=loop | {"values": [0] * len(loop["values"])}), "loop"),
    ):
        with refuses(message):
            ri.load(written(tmp_path, content))


def test_saving_says_when_a_model_holds_rows(tmp_path):
    for learner, holds in (
        (ri.with_threshold(ri.fit_svm), True),
        (ri.fit_knn, True),
        (ri.fit_c45, False),
    ):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            ri.save(learner(mixed(), rng=0), tmp_path / "m.json")
        assert ["patients' rows" in str(w.message) for w in caught] == [True] * holds
        assert json.loads((tmp_path / "m.json").read_text())["holds_patient_rows"] is holds


def test_a_file_is_written_whole_or_not_at_all(tmp_path, monkeypatch):
    path = written(tmp_path, "old")
    path.chmod(0o600)
    write_text(path, "new")
    assert path.stat().st_mode & 0o777 == 0o600

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(type(path), "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_text(path, "newer")
    assert [p.read_text() for p in tmp_path.iterdir()] == ["new"]


READERS = {
    "csv": (ri.read_table, lambda: text()),
    "short csv": (ri.read_table, lambda: "a;b;y\n1,5;u;0\n2;v;1\n3;u;1\n"),
    "arff": (ri.read_table, lambda: ARFF),
    "bif": (ri.read_bif, lambda: BIF),
    "knowledge": (ri.read_knowledge, lambda: TOML),
    "model": (ri.load, (FIXTURES / "v1" / "logistic.json").read_text),
}
PIECES = [
    *"\"',;\t\n {}[]()|%=?-e09",
    "",
    "nan",
    "inf",
    "1e999",
    "@data\n",
    "\x1f",
    "true",
    "²",
    "\u2028",
]
edits = st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 4, 40]), st.sampled_from(PIECES))


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=6 * settings().max_examples)
@given(st.binary(max_size=60) | st.lists(edits, min_size=1, max_size=6))
def test_any_bytes_give_a_result_or_an_input_error(tmp_path_factory, name, content):
    reader, sample = READERS[name]
    if not isinstance(content, bytes):
        changes, content = content, sample()
        for place, length, piece in changes:
            at = int(place * len(content))
            content = content[:at] + piece + content[at + length :]
    try:
        result = reader(written(tmp_path_factory.getbasetemp(), content))
    except ri.InputError as error:
        assert str(error)
    else:
        assert not np.isinf(getattr(result, "encoded", 0)).any()
