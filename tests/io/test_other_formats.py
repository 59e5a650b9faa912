import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import refimpl as ri
from refimpl.io.files import write_text

from ..support import ROOT
from .test_networks import BIF, TOML, written
from .test_table import ARFF, text

FIXTURES = ROOT / "tests" / "fixtures"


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
