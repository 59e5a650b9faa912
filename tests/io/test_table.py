import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_equal

import refimpl as ri
from refimpl.data.schema import folded
from refimpl.io import files
from refimpl.io.cells import as_cell, clean, is_missing, is_numeral

from ..support import refuses, shared

ROWS = [["age", "dose", "sex", "ill"]] + [
    [str(30 + i * 7 % 23), f"{i * 3 % 11}.5", "FM"[i % 2], "yes" if i % 4 == 0 else "no"]
    for i in range(24)
]


def text(rows=ROWS, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in rows)


def with_cell(row, column, cell):
    rows = [list(r) for r in ROWS]
    rows[row][column] = cell
    return text(rows)


def with_column(name, cells):
    return text([[str(cell), *row] for cell, row in zip([name, *cells], ROWS, strict=True)])


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "t.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return ri.read_table(tmp_path / "t.csv", **options)

    return read


SAME = {
    "semicolons and decimal commas": text(delimiter=";").replace(".", ","),
    "quoted decimal commas": text([[f'"{c}"' for c in r] for r in ROWS]).replace(".", ","),
    "tabs": text(delimiter="\t"),
    "bars": text(delimiter="|"),
    "spaces": text([[f" {c:>5}" for c in r] for r in ROWS], " "),
    "spaces and decimal commas": text(delimiter=" ").replace(".", ","),
    "comma and space": text(delimiter=", "),
    "single quotes": text([[f"'{c}'" for c in r] for r in ROWS]),
    "bom and crlf": "\ufeff" + text(end="\r\n"),
    "cr": text(end="\r"),
    "no last line end": text().rstrip(),
    "blank rows": "\n,,,\n" + text(end="\n \n,,,\n"),
    "trailing separator": text(end=",\n"),
    "trailing separator on data only": text(ROWS[:1]) + text(ROWS[1:], end=",\n"),
    "margins": text([["", *r, "", ""] for r in ROWS]),
    "left margin": text([["", *r] for r in ROWS]),
    "title": "Ward 4, export of May\n\n" + text(),
    "padded title": "Ward 4,,,\nPrinted:,2024-05-01,,\n" + text(),
    "excel hint": "sep=;\n" + text(delimiter=";"),
    "case and spaces": with_cell(2, 3, " NO ").replace("age,", " age ,"),
    "full stop and wide letters": with_cell(2, 3, "no.").replace("F", "\uff26", 1),
    "wide digits": text().replace(".5", "\uff0e\uff15"),
    "gzip": gzip.compress(text().encode()),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    assert_equal(ri.to_columns(read(SAME[form])), ri.to_columns(read(text())))


def test_a_clean_file_and_the_options(read):
    data = read(text())
    assert (data.names, data.categorical.tolist(), data.positive) == (
        ("age", "dose", "sex"),
        [0, 0, 1],
        "yes",
    )
    assert data.encoded[1].tolist() == [37, 3.5, 1]
    assert_equal(read(text(ROWS[1:])).encoded, data.encoded)
    assert_equal(read("My title\n" + text(ROWS[1:])).encoded, data.encoded)
    assert_equal(read(text().encode("utf-16"), encoding="utf-16").encoded, data.encoded)
    other = read(
        text(), target="SEX", positive="f", drop=["ill"], categorical=["dose"], whole="age"
    )
    assert (other.names, other.positive, other.categorical.tolist()) == (
        ("age", "dose"),
        "F",
        [0, 1],
    )
    assert other.schema.columns[0].whole
    assert read(text(), features=["sex", "age"], weights="dose").weights[1] == 3.5
    assert len(read("1,2,3\n5,6,0\n7,8,1\n", header=True)) == 2
    assert read("0,1,2\n5,6,0\n7,8,1\n").names == ("0", "1")
    assert read("a,b\n5,TRUE\n6,true\n7,False\n").positive is True
    assert read("a,b\n5,1.0\n6,2.0\n7,2.0\n", positive="2.0").positive == 2
    assert read("a,y\nAA,0\nAa,1\naa,1\nAa,0\n").schema.columns[0].levels == ("AA", "Aa", "aa")


@pytest.mark.parametrize("marker", ["?", "NA", "N/A", "NaN", "NULL", "#N/A", "", " n/a "])
def test_missing_markers(read, marker):
    for row in (1, 5):
        assert np.isnan(read(with_cell(row, 1, marker)).encoded[row - 1, 1])
        assert np.isnan(read(with_cell(row, 2, marker)).encoded[row - 1, 2])
    unlabelled = read(with_cell(5, 3, marker))
    assert (len(unlabelled), unlabelled.notes) == (
        23,
        ("1 of 24 rows have no label and are left out",),
    )


def test_none_is_a_level_and_further_markers_can_be_named(read):
    assert read(with_cell(3, 2, "None")).schema.columns[2].levels == ("F", "M", "None")
    assert np.isnan(read(with_cell(3, 1, "-999"), missing=["-999"]).encoded[2, 1])
    assert read("a;y\n1,250;0\n2,500;1\n", decimal=",").encoded.ravel().tolist() == [1.25, 2.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            with_cell(5, 1, "<5"),
            "line 6, column 'dose': '<5' is not a plain number.*missing='<5'",
        ),
        (with_cell(5, 1, "12 mg"), "line 6, column 'dose': '12 mg'"),
        (with_cell(5, 1, '"1,234.5"'), "line 6, column 'dose': '1,234.5'"),
        (with_cell(5, 1, '"1,234"'), "line 6, column 'dose': '1,234' has another decimal mark"),
        (with_cell(5, 0, '"1,234"'), "line 6, column 'age': '1,234' may have a decimal comma"),
        (with_cell(5, 0, "1_0"), "line 6, column 'age'"),
        (with_cell(5, 1, "-inf"), "line 6, column 'dose': '-inf' is infinite"),
        (with_cell(5, 2, '"M'), "line 6: a quote is not closed"),
        (with_cell(23, 3, '"no'), "line 24: a quote is not closed"),
        (with_cell(5, 2, "M,x"), "line 6 has 5 cells, but the table has 4"),
        (with_cell(0, 1, "age"), "'age' is repeated"),
        (with_column("bp", [f"{100 + i} mmHg" for i in range(24)]), "line 2, column 'bp'"),
        (text(ROWS[:1] + [["years", "mg", "", ""]] + ROWS[1:]), "line 2, column 'age'.*units"),
        (text(ROWS[:3] + [["31", "2"]] + ROWS[3:]), "line 4 has 2 cells"),
        (text() + "Total,9,,\n", "line 26.*totals row"),
        (
            text() + ",".join(f"{sum(float(r[j]) for r in ROWS[1:])}" for j in (0, 1)) + ",,\n",
            "totals row",
        ),
        ("a;b;y\n1,5;1.250;0\n2,5;900;1\n", "'1.250' may have a thousands separator"),
        (text([r[2:] + r[:2] for r in ROWS]), "target column 'dose' has 11 different values"),
        ("a,y\n1,0\n2,0\n", "only one class"),
        (text().replace("F", "é").encode("cp1252"), "not utf-8 text.*encoding="),
        (text().encode("utf-16-le"), "NUL.*encoding="),
        (b"PK\x03\x04rest", "save the sheet as CSV"),
        (gzip.compress(text().encode())[:40], "cannot be read"),
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("y\n0\n1\n", "no column to learn from"),
        ("," * 30_000, "limit is 20,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_would_be_misread_is_refused_with_its_place(read, content, message):
    with refuses(message):
        read(content)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("", range(24), "a row number"),
        ("mrn", [i * 7919 % 1000 for i in range(24)], "an identifier"),
        ("code", [f"{i * 7919:x}k" for i in range(24)], "an identifier"),
        ("seen", [f"2024-03-{i % 9 + 1:02}" for i in range(24)], "a date"),
        ("seen", [f"{i % 9 + 1} Mar 2024 10:00" for i in range(24)], "a date"),
        ("seen", [f"{i + 1:02}.03.2024" for i in range(24)], "a date"),
        ("visit date", [45352 + i % 9 for i in range(24)], "a date"),
        ("seen", [20240301 + i % 9 for i in range(24)], "a date"),
    ],
)
def test_identifiers_are_left_out_unless_asked_for(read, name, cells, kind):
    data = read(with_column(name, cells))
    assert data.names == ("age", "dose", "sex")
    assert data.notes == (f"column {name or 'x1'!r} looks like {kind} and is left out",)
    assert len(read(with_column(name, cells), categorical=[0]).names) == 4


def test_groups_keep_all_their_digits(read):
    content = with_column("patient", [10**17 + i // 2 for i in range(24)])
    assert len(set(read(content, group="Patient").groups)) == 12
    with refuses("line 2, column 'patient': '' is missing"):
        read(content.replace(str(10**17), "", 1), group="patient")


def test_sources_and_limits(read, monkeypatch):
    with refuses("no such file; the bundled tables are 'hypothyroid'"):
        ri.read_table("pima")
    with refuses("no text encoding"):
        read(text(), encoding="klingon")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 200)
    for content in (text(), gzip.compress(b"0" * 9000)):
        with refuses("past the limit of 200 bytes"):
            read(content)


@pytest.mark.parametrize(
    ("name", "counts", "width"),
    [
        ("hypothyroid", [151, 3012], 25), ("hepatitis", [32, 123], 19), ("haberman", [81, 225], 3),
        ("spectf", [212, 55], 44), ("bone-marrow", [159, 28], 28), ("asia", [530, 42], 7),
        ("border", [273, 27], 2), ("corner", [374, 26], 2), ("carotid95", [95, 1791], 12),
        ("carotid99", [19, 1867], 12), ("mammography.csv", [10923, 260], 6),
        ("sick.arff", [3541, 231], 29), ("risk_factors_cervical_cancer.csv", [803, 55], 35),
        ("ctg_semicolon.csv", [1655, 295, 176], 21), ("ThoraricSurgery.arff", [400, 70], 16),
        ("chronic_kidney_disease_full.arff", [250, 150], 24),
        ("haberman_discretised_keel.dat", [203, 72], 3),
    ],
)  # fmt: skip
def test_real_tables(name, counts, width):
    data = ri.read_table(shared(name) if "." in name else name)
    assert (data.counts.tolist(), len(data.names), data.notes) == (counts, width, ())


ARFF = r"""% a comment
@RELATION 'my data'
@attribute 'the dose' REAL [0, 9] % mg
@Attribute site {'left, arm', "it\'s", NA, 50%x}
@attribute grade{1,2,3}
@attribute seen date "yyyy-MM-dd"
@attribute class {no, yes}
@data
1.5, 'left, arm', 3, "2020-01-01", yes % trailing
% between
?,NA,?,?,no,{2.5}
{0 4, 1 'it\'s', 3 2020-01-02, 4 yes}
{}
7 NA 2 ? no
""".replace(", 50%x", "")


def test_arff(read):
    data = read(ARFF)
    assert_equal(
        {name: values.tolist() for name, values in ri.to_columns(data).items()},
        {
            "the dose": [1.5, np.nan, 4, 0, 7],
            "site": ["left, arm", "NA", "it's", "left, arm", "NA"],
            "grade": [3, np.nan, 1, 1, 2],
            "class": ["yes", "no", "yes", "no", "no"],
        },
    )
    assert (data.weights.tolist(), data.categorical.tolist()) == ([1, 2.5, 1, 1, 1], [0, 1, 1])
    for old, new, message in (
        ("7 NA 2", "7 toe 2", "line 14, column 'site': 'toe' is not one of"),
        ("7 NA 2", "high NA 2", "line 14, column 'the dose'"),
        ("7 NA 2", "7 2", "line 14 has 4 values, but 5"),
        ("{}", "{9 1}", "line 13 needs pairs"),
        ("% a comment", "@relation r\n$ stray", "line 2 is not a comment"),
        ("REAL", "relational", "line 3"),
        ("@data", "", "line 9"),
    ):
        with refuses(message):
            read(ARFF.replace(old, new))


def test_keel(read):
    data = read(
        "@relation r\n@attribute y {p,n}\n@attribute a integer [1, 9]\n@attribute b real[0.0,1.0]\n"
        "@inputs a\n@outputs y\n@data\np, 4, 0.5\nn, <null>, 0.1\nn, 7, 0.2\n"
    )
    assert (data.names, data.schema.target) == (("a",), "y")
    assert_equal(data.encoded.ravel(), [4, np.nan, 7])


def holdable(level):
    """Text that a cell can hold: not a number, a marker or a truth value, and not padded."""
    plain = not (is_numeral(level) or is_missing(level) or level.casefold() in ("true", "false"))
    return (
        plain and clean(as_cell(level)) == level and "\n\n" not in level and level.count("\n") < 2
    )


levels = st.text(
    st.sampled_from("abé=+-@'\",;|\t \n#%{}7.") | st.characters(categories=["L"]),
    min_size=1,
    max_size=6,
).filter(holdable)
distinct_levels = st.lists(levels, min_size=2, max_size=3, unique_by=folded)
numbers = st.floats(-1e150, 1e150) | st.just(np.nan)


@given(st.data(), distinct_levels, distinct_levels, st.sampled_from([",", ";", "\t", ";,", "arff"]))
def test_any_table_that_a_dialect_can_hold_reads_back(
    tmp_path_factory, data, sites, labels, dialect
):
    dose = [0.5, -2.25, *data.draw(st.lists(numbers, min_size=4, max_size=4))]
    site = data.draw(st.lists(st.sampled_from([*sites, None]), min_size=5, max_size=5)) + sites[:1]
    table = ri.dataset({"dose": dose, "=site": site}, (labels * 3)[:6], categorical=["=site"])
    path = tmp_path_factory.getbasetemp() / "round.csv"
    if dialect == "arff":
        quoted = {
            t: "'" + t.replace("'", r"\'").replace("\n", r"\n") + "'" for t in sites + labels
        } | {None: "?"}
        head = "@relation r\n@attribute dose real\n"
        head += "@attribute =site {%s}\n@attribute class {%s}\n@data\n"
        rows = [
            f"{d},{quoted[s]},{quoted[c]}\n".replace("nan,", "?,", d != d)
            for d, s, c in zip(dose, site, labels * 3)
        ]
        path.write_text(
            head % tuple(",".join(map(quoted.get, v)) for v in (sites, labels)) + "".join(rows)
        )
    else:
        ri.write_table(table, path, delimiter=dialect[0])
        rows = list(csv.reader(io.StringIO(path.read_text()), delimiter=dialect[0]))
        assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)
        if dialect == ";,":
            with path.open("w", newline="") as file:
                csv.writer(file, delimiter=";").writerows(
                    [r[0].replace(".", ","), *r[1:]] for r in rows
                )
    # A label spelled like its column's name makes the header look like a row.
    header = True if "class" in map(folded, labels) else None
    again = ri.read_table(path, categorical=["=site"], header=header)
    assert_equal(ri.to_columns(again), ri.to_columns(table))


def test_formulas_are_guarded_and_grades_are_not():
    assert [as_cell(t) for t in ("=1+1", "@x", "-a", "+", "--", "+/-", "-1.5")] == [
        "'=1+1",
        "'@x",
        "'-a",
        "+",
        "--",
        "+/-",
        "-1.5",
    ]
