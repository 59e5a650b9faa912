"""The quick reader gives exactly what `float` and the general reader give."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import example, given, strategies as st
from numpy.testing import assert_equal

import refimpl as ri
from refimpl.io import delimited, files
from refimpl.io.formats import read_sheet
from refimpl.io.layout import find_layout
from refimpl.io.numerals import LONGEST, numerals
from refimpl.io.plain import plain_columns

from ..support import refuses


def read_at_once(cells):
    """The cells that were not too odd, after checking each against `float`, bit for bit."""
    raw = np.frombuffer((",".join(cells) + ",").ljust(LONGEST).encode(), dtype=np.uint8)
    ends = np.cumsum([len(cell.encode()) + 1 for cell in cells]) - 1
    values, odd = numerals(raw, np.append(0, ends[:-1] + 1), ends)
    read = [cell for cell, skip in zip(cells, odd) if not skip]
    assert values[~odd].tobytes() == np.array([float(cell) for cell in read]).tobytes()
    return read


numeral = st.from_regex(r"[-+]?[0-9]{0,20}\.?[0-9]{0,22}([eE][-+][0-2][0-9])?", fullmatch=True)


@given(st.lists(numeral | st.text("0123456789.+-eE/:_ é", max_size=26), min_size=1))
@example(["", ".", "-", "-.", "e+01", "1.2.3", "1e+1x", "1e*01", "--1", "1234567.1234567.1"])
@example(["18446744073709551616", "18446744073709551615", "9007199254740993", "-0", "-0.0"])
def test_whatever_is_read_is_read_as_float_reads_it(cells):
    read_at_once(cells + cells)  # the first few bytes are left to `float`


@pytest.mark.parametrize("form", ["{!r}", "{:.1f}", "{:+.6f}", "{:.15g}", "{:.18e}", "{:.5E}"])
def test_usual_numerals_are_read_here(form):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-1, 5, 20_000)
    assert len(read_at_once([form.format(v) for v in values.tolist()])) > 0.99 * len(values)


def test_numerals_beside_the_midpoint_of_two_floats_round_the_right_way():
    rng = np.random.default_rng(0)
    low = np.append(10 ** rng.uniform(-3, 12, 3000), np.nextafter(2.0 ** np.arange(-9, 50), 0))
    with localcontext(prec=60):
        middles = [(Decimal(v) + Decimal(np.nextafter(v, np.inf))) / 2 for v in low]
    cells = []
    for rounding in ("ROUND_UP", "ROUND_DOWN"):
        with localcontext(prec=19, rounding=rounding):
            cells += [f"{+middle:f}" for middle in middles]
    assert len(read_at_once(cells)) > len(cells) / 2


def test_small_numerals_beside_a_midpoint_do_too():
    low = 10 ** np.random.default_rng(0).uniform(-9, -5, 3000)
    with localcontext(prec=90):
        middles = [(Decimal(v) + Decimal(np.nextafter(v, np.inf))) / 2 for v in low]
    cells = [f"{middle:.17e}".replace("e-", "e-0") for middle in middles]
    assert len(read_at_once(cells)) > 0.95 * len(cells)


def outcome(path):
    try:
        written = read_sheet(path, as_text=True)
        data = ri.read_table(path, categorical=["site"])
    except ri.InputError as error:
        return str(error)
    return ri.to_columns(data), data.notes, written.columns, list(written.lines)


ODD_NUMBERS = ["", " ", "NA", "?", "nan", " 1.5", "1.5 ", '"2"', ' "2"', "1e3", "1_0", "<5", '2"']
ODD_TEXTS = [
    "",
    "é",
    '"a,b"',
    ' "a,b"',
    '"a""b"',
    '"a\nb"',
    'a"b',
    '"a"b',
    '"a',
    "a,b",
    "  a ",
    "\t",
]
lines = st.tuples(
    st.sampled_from(["7.25", "-3", *ODD_NUMBERS]),
    st.sampled_from(["a", '"b"', *ODD_TEXTS]),
    st.sampled_from(["0", "1", ""]),
).map(",".join) | st.sampled_from(
    ["", " ", ",,", " ,\t,\u00a0", '"","",""', "1,a", "1,a,0,", "1,a\n0,1,a,0"]
)
TOP = "dose,site,ill\n" + "".join(f"{i / 8},{'ab'[i % 2]},{i % 3 % 2}\n" for i in range(210))


@given(st.lists(lines, max_size=3), st.sampled_from([300, 2**20]))
def test_the_quick_reader_changes_no_outcome(tmp_path_factory, later, block):
    path = tmp_path_factory.getbasetemp() / "plain.csv"
    path.write_text(TOP + "".join(line + "\n" for line in later), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "BLOCK", block)
        quick = outcome(path)
        patch.undo()
        patch.setattr(delimited, "plain_columns", lambda *_: None)
        assert_equal(quick, outcome(path))


def test_an_absurd_cell_late_in_a_file_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text(TOP + "1," + "a" * 9_000_000 + ",0\n")
    with refuses("line 212: a quote is not closed, or a cell is too long"):
        ri.read_table(tmp_path / "t.csv")


def test_quotes_markers_and_text_do_not_stop_the_quick_reader():
    blocks = [TOP, '"1.5", "a,é",1\n', "NA,,0\n", ",b,1\n"]
    (dose, site, _), numbers = plain_columns(blocks, find_layout(blocks, None), [False] * 3)
    assert_equal(dose[-3:], [1.5, np.nan, np.nan])
    assert site[-3:] == ["a,é", "", "b"]
    assert numbers[-1] == 214
