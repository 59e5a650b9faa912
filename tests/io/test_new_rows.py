"""Codes as typed, markers, and rows that are read by a model's schema alone."""

import csv
import io
from contextlib import redirect_stdout

import numpy as np
import pytest
from hypothesis import given, strategies as st
from pytest import approx

import refimpl as ri
from refimpl.cli.main import main
from refimpl.io.delimited import _columns, _quick_columns
from refimpl.io.layout import find_layout
from refimpl.io.parse import parse
from refimpl.io.sheet import Sheet

from .test_table import ROWS, read, text, with_cell, with_column  # noqa: F401

CODES = ["401.1", "401.10", "038", "38", "V45.81"]


def levels(data, j=0):
    return data.schema.columns[j].levels


def test_a_code_is_the_text_as_typed(read):  # noqa: F811
    for name, codes in (("k", CODES), ("k", CODES[:4]), ("icd9", CODES[:2])):
        data = read(with_column(name, (codes * 12)[:24]))
        assert levels(data) == tuple(sorted(codes))
    both = with_column("k", CODES[:2] * 12)
    assert levels(read(both)) is None and levels(read(both, categorical="k")) == tuple(CODES[:2])
    assert levels(read(with_column("k", ["038", "38"] * 12), numeric="k")) is None
    assert (
        levels(read(with_column("k", [f"{i + 5:03}" for i in [*range(23), 4]][:23] + ["007"])))
        is None
    )
    assert levels(read(with_column("k", ["CcDEe", "ccDEe"] * 12))) == ("CcDEe", "ccDEe")
    late = "k,y\n" + "10001,0\n94110,1\n" * 200 + "02139,0\n"
    assert levels(read(late)) == ("02139", "10001", "94110")


def test_arff_levels_are_as_declared(read):  # noqa: F811
    head = "@relation r\n@attribute a real\n@attribute b {%s}\n@attribute c {on oN}\n@data%% rows\n"
    data = read(head % "7.1,7.10,'1,2'" + "1.500,7.1,on\n2.250,7.10,oN\n3,'1,2',oN\n")
    assert (levels(data, 1), data.classes) == (("1,2", "7.1", "7.10"), ("oN", "on"))
    assert data.encoded[:, 0].tolist() == [1.5, 2.25, 3]
    assert levels(read(head % "x y z" + "1,x,on\n2,z,oN\n"), 1) == ("x", "z")


def test_markers_match_by_value_and_by_column(read):  # noqa: F811
    content = with_cell(3, 1, "77.0").replace("\n37,", "\n77,")
    assert np.isnan(read(content, missing="77").encoded).sum(axis=0).tolist() == [1, 1, 0]
    data = read(content, missing=[{"dose": 77}, "unk"])
    assert np.isnan(data.encoded).sum(axis=0).tolist() == [0, 1, 0]
    assert data.notes == ("no cell holds the missing marker 'unk'",)
    assert np.isnan(read(with_cell(3, 1, ".")).encoded[2, 1])


def test_exports_of_r_sas_and_pandas(read):  # noqa: F811
    named = [ROWS[0]] + [[f'"{i * 37 % 101}"', *row] for i, row in enumerate(ROWS[1:])]
    stamps = [f"{i % 9 + 1:02}FEB2021:08:30:00" for i in range(24)]
    index = [i * 37 % 101 for i in range(24)]
    for content in (text(named, "\t"), with_column("t", stamps), with_column("", index)):
        data = read(content)
        assert (data.names, len(data), data.encoded[1, 0]) == (("age", "dose", "sex"), 24, 37)
    note = "seen\nfever, cough, rash, pain\nhome"
    assert note in levels(read(with_cell(4, 2, f'"{note}"')), 2)
    assert "Total knee" in levels(read(with_column("op", ["Hemi"] * 23 + ["Total knee"])))


cells = st.sampled_from(
    [
        "1",
        "2.5",
        "-3e2",
        " 4",
        '"5"',
        "",
        "NA",
        "?",
        "007",
        "1_0",
        "a",
        '"a,b"',
        '"a\nb"',
        ' "c"',
        ".",
    ]
)


@given(st.lists(st.lists(cells, min_size=3, max_size=3), max_size=4), st.sampled_from(",;\t"))
def test_numpys_reader_agrees_with_the_general_one_or_gives_up(rows, delimiter):
    blocks = [text([["a", "b", "c"], *[["1", "x", "2"]] * 200], delimiter), text(rows, delimiter)]
    layout = find_layout(blocks, True, (), False)
    quick = _quick_columns(blocks, layout, [False] * 3)
    assert quick or rows
    if quick:
        ours, general = (
            Sheet("", tuple("abc"), *read, None)
            for read in (quick, _columns(blocks, layout, False))
        )
        assert list(ours.lines) == list(general.lines)
        for j in range(3):
            np.testing.assert_equal(vars(parse(ours, j)), vars(parse(general, j)))


HEAD = ["code", "op", "flag", "bmi", "age"]


@pytest.fixture(scope="module")
def score(tmp_path_factory):
    """Predict rows of cells with a model of codes, levels, a flag, a marker and a full column."""
    folder, rng = tmp_path_factory.mktemp("rows"), np.random.default_rng(0)
    rows = [
        [CODES[i % 5], ["Hemi", "Total hip"][i % 2], str(i % 3 // 2), "-5" if i % 9 else "", "50"]
        for i in range(200)
    ]
    for i, row in enumerate(rows):
        row[3:] = [f"{rng.normal(27, 4):.1f}" if i % 9 else "555", str(rng.integers(30, 90))]
        row.append(str(int(rng.random() < 0.1 + 0.2 * (i % 5))))
    (folder / "t.csv").write_text(text([[*HEAD, "y"], *rows]))
    ri.save(ri.fit_logistic(ri.read_table(folder / "t.csv", missing="555")), folder / "m.json")

    def score(rows):
        (folder / "new.csv").write_text(text([HEAD, *rows]))
        with redirect_stdout(io.StringIO()) as out:
            files = [str(folder / name) for name in ("m.json", "new.csv")]
            assert main(["predict", *files, "--allow-unfamiliar"]) == 0
        return list(csv.reader(io.StringIO(out.getvalue())))[1:]

    return score


new_rows = st.tuples(
    st.sampled_from([*CODES, "401.100", "v45.81", "E11", ""]),
    st.sampled_from(["Hemi", "HEMI", "Total hip", "Total", "7", "NA"]),
    st.sampled_from(["0", "1", "1.0", "TRUE", "2", "x", ""]),
    st.sampled_from(["25.5", "555", "555.0", "031", ".", ""]),
    st.sampled_from(["40", "400", ""]),
) | st.just(("",) * 5)


@given(st.lists(new_rows, min_size=2, max_size=6))
def test_each_rows_output_is_what_it_would_be_alone(score, rows):
    assert score(rows) == [score([row])[0] for row in rows]


def test_a_row_names_what_training_never_showed(score):
    usual = ["038", "Hemi", "0", "25", "60"]
    changes = [(0, "038"), (3, "555"), (3, ""), (0, "38"), (4, ""), (4, "400"), (1, "Knee")]
    out = score([[*usual[:j], cell, *usual[j + 1 :]] for j, cell in changes])
    assert [row[-1] for row in out] == [
        *[""] * 4,
        "age (absent)",
        "age (out of range)",
        "op (unseen)",
    ]
    assert [row[-2] == "" for row in out] == [False] * 4 + [True] * 3
    assert out[1][-3] == out[2][-3] and float(out[3][-3]) != approx(float(out[0][-3]), abs=0.05)


def test_drift_reports_columns_that_are_now_missing():
    x = np.random.default_rng(0).normal(size=(200, 3))
    x[:4, 1] = x[:60, 2] = np.nan
    schema = ri.fit_logistic(ri.dataset(x, np.arange(200) % 2)).schema
    new = x[40:140].copy()
    new[:1, 0] = new[1:, 1] = np.nan
    found = ri.drift(schema, new)
    assert [(d.column, d.severe) for d in found] == [("x1", False), ("x2", True)]
    assert "99 of 100 values are missing, against 2% in training" in found[1].message
