import pickle
from dataclasses import FrozenInstanceError
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal, assert_equal

import refimpl as ri
from refimpl.data.align import align
from refimpl.data.duplicates import distinct_rows, merge_duplicates

from ..strategies import matrices, tables
from ..support import blobs, column, mixed, refuses

X, Y = [[2, 0], [3, 1], [5, 1], [7, 0]], [0, 0, 0, 1]


@given(tables())
def test_values_and_labels_come_back(table):
    x, y = ri.to_arrays(ri.dataset(**table))
    assert_array_equal(x, table["x"])
    assert_array_equal(y, table["y"])
    assert x.flags.writeable and table["x"].flags.writeable


def test_text_bool_and_zero_one_columns_are_categorical():
    rows = [[1.5, "b", True, 0, 2], [None, "a", False, 1, 3], [2.5, None, True, np.nan, 2]]
    data = ri.dataset(rows, ["no", "yes", "no"])
    assert [c.levels for c in data.schema.columns] == [
        None,
        ("a", "b"),
        (False, True),
        (0, 1),
        None,
    ]
    assert data.names == ("x1", "x2", "x3", "x4", "x5")
    assert_equal(ri.to_arrays(data)[0].tolist(), [rows[0], [np.nan, *rows[1][1:]], rows[2]])
    assert ri.to_arrays(ri.dataset([[True], [False]], [0, 1]))[0].dtype == bool
    assert not ri.dataset(column([0, 1] * 20 + [2]), [0, 1] * 20 + [0]).categorical[0]
    assert not ri.dataset(column([np.nan, np.nan]), [0, 1]).categorical[0]


@pytest.mark.parametrize(
    ("declared", "expected"),
    [([0], [1, 1]), ("x1", [1, 1]), ([], [0, 0]), ([True, False], [1, 0]), ({-1: False}, [0, 0])],
)
def test_categorical_overrides(declared, expected):
    assert ri.dataset(X, Y, categorical=declared).categorical.tolist() == expected


@pytest.mark.parametrize(
    ("y", "positive"),
    [
        ([1, 1, 1, 0], 1),
        ([True, True, True, False], True),
        (list("abbb"), "a"),
        (list("abab"), "b"),
        ([1, 2, 3, 3], None),
    ],
)
def test_the_default_positive_class(y, positive):
    assert ri.dataset(X, y).positive == positive


def test_naming_labels_sets_them_against_the_rest():
    data = ri.dataset(X, [1, 2, 3, 3], positive=[2, 1])
    assert (data.positive, data.classes) == ("1 or 2", ("1 or 2", "not 1 or 2"))
    assert ri.to_arrays(data)[1].tolist() == ["1 or 2"] * 2 + ["not 1 or 2"] * 2
    assert align(ri.dataset(X, [3, 2, 4, 1]), data.schema).class_index.tolist() == [1, 0, 1, 0]
    assert ri.dataset(X, list("zzab"), positive="Z").class_index.tolist() == [1, 1, 0, 0]
    assert ri.dataset(X, list("aabb"), positive="a").positive == "a"


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype", [*np.typecodes["AllInteger"], *np.typecodes["Float"], ">f8", object]
)
def test_every_dtype_and_order(dtype, order):
    data = ri.dataset(np.array(X, dtype=dtype, order=order), np.array(Y, dtype=dtype))
    assert_array_equal(ri.to_arrays(data)[0], X)
    assert data.positive == 1


def test_other_containers():
    expected = [[2, 0], [np.nan, 1], [5, 1], [7, 0]]
    records = [{"a": Decimal(2), "b": 0}, {"b": 1}, {"a": 5, "b": 1}, {"a": np.int8(7), "b": 0}]
    structured = np.array(list(map(tuple, expected)), dtype=[("a", "f4"), ("b", "i2")])
    for x in (np.ma.masked_equal(X, 3), records, structured):
        assert_array_equal(ri.dataset(x, column(Y)).encoded, expected)
    masked = np.ma.masked_equal(np.array([[b"a"], [b"b"], [b"-"], [b"a"]]), b"-")
    assert ri.to_arrays(ri.dataset(masked, Y))[0].ravel().tolist() == ["a", "b", None, "a"]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames_in_and_out(library):
    lib = pytest.importorskip(library)
    plain = {
        "n": [1, None, 3, 9],
        "flag": [True, None, False, True],
        "text": ["a", "b", None, "a"],
        "grade": ["1.5", "2", "2", None],
    }
    frame = lib.DataFrame(plain)
    if library == "pandas":
        frame = frame.astype(
            {"n": "Int64", "flag": "boolean", "text": "string", "grade": "category"}
        )
        assert ri.dataset(lib.DataFrame({"a": lib.Categorical([3, 4, 5, 3])}), Y).categorical[0]
        assert ri.dataset(lib.DataFrame(X), lib.Series(Y, name="died")).names == ("x1", "x2")
    else:
        frame = frame.cast({"grade": lib.Categorical})
    data = ri.dataset(
        frame, lib.Series(values=Y, name="y") if library == "polars" else lib.Series(Y, name="y")
    )
    assert_array_equal(data.encoded, ri.dataset(plain, Y, categorical=["grade"]).encoded)
    back = lib.DataFrame(ri.to_columns(data))
    assert list(back.columns) == [*plain, "y"]
    assert_array_equal(
        ri.dataset(back[list(plain)], back["y"], categorical=["grade"]).encoded, data.encoded
    )


class Sparse:
    nnz = 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [1, 2, 3, 4]}, "rows by columns"),
        ({"x": [[1, 2], [3, 4], [5], [6, 7]]}, "row 2 is not as long"),
        ({"x": np.empty((0, 2))}, "no rows"),
        ({"x": np.empty((4, 0))}, "no columns"),
        ({"x": [[1], [10**400], [2], [3]]}, "row 1"),
        ({"x": Sparse()}, "sparse"),
        ({"x": {"a": [1, 2, 3, 4], "b": [1]}}, "column 'b' has shape"),
        ({"x": [[1, 1], [1, 2], [2, np.inf], [3, 3]]}, "'x2', row 2: inf"),
        ({"x": column([1, 2, 3, -1e151])}, "row 3"),
        ({"x": [[1], [2], ["<5"], [4]]}, "row 2 holds '<5'"),
        ({"x": [["1.5"], ["2"], ["3"], ["4"]]}, "numbers as text"),
        ({"x": [["a"], ["b"]] * 2, "categorical": {0: False}}, "not numbers"),
        ({"x": [[f"p{i}"] for i in range(22)], "y": [0, 1] * 11}, "'x1' looks like an identifier"),
        ({"x": np.ones((4, 1), dtype=complex)}, "complex"),
        ({"x": np.zeros((4, 1), dtype="M8[D]")}, "looks like a date"),
        ({"x": np.zeros((4, 1), dtype="m8[D]")}, "durations"),
        ({"x": np.broadcast_to(0.0, (10**9, 2))}, "limit is 200,000,000 cells"),
        ({"x": np.broadcast_to(0.0, (4, 20_001))}, "limit is 20,000"),
        ({"x": column(range(10_002)), "y": [0, 1] * 5001, "categorical": [0]}, "10,002 levels"),
        ({"x": column(range(4)), "y": [0, np.inf] * 2}, "infinite label"),
        ({"x": column(range(30)), "y": range(30)}, "looks continuous"),
        ({"x": column(range(6)), "y": np.arange(6) / 4}, "looks continuous"),
        ({"y": [0, 0, 0, 0]}, "only one class"),
        ({"y": [0, 1]}, "each of 4 rows"),
        ({"y": [0, None, 1, 1]}, "y is missing in row 1"),
        ({"names": ["a", "a"]}, "'a' is repeated"),
        ({"names": ["a"]}, "1 entries for 2"),
        ({"categorical": ["age"]}, "categorical: there is no column 'age'"),
        ({"categorical": [2]}, "no column 2"),
        ({"categorical": [True]}, "1 flags for 2"),
        ({"positive": 7}, "positive is 7"),
        ({"positive": [0, 1]}, "some, not all"),
        ({"weights": [1, 1, 0, 1]}, "row 2 has 0"),
        ({"weights": [1, 1]}, "must be 4 numbers"),
        ({"groups": ["a", "b", None, "c"]}, "groups is missing in row 2"),
        ({"x": column([1, 2.5, 3, 4]), "whole": [0]}, "row 1 holds 2.5"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with refuses(message):
        ri.dataset(**({"x": X, "y": Y} | change))


def test_a_dataset_is_frozen_brief_and_its_own_copy():
    x = np.asfortranarray(X, dtype=float)
    data = pickle.loads(pickle.dumps(ri.dataset(x, Y, groups=list("ppqr"), weights=[1, 2, 3, 4])))
    assert not np.shares_memory(ri.dataset(x, Y).encoded, x)
    assert repr(data) == "Dataset(4 rows x 2 columns, classes {0: 3, 1: 1})"
    with pytest.raises(ValueError, match="read-only"):
        data.encoded[0, 0] = 1
    with pytest.raises(FrozenInstanceError):
        data.real = None
    part = data[[3, 1]]
    assert (part.groups.tolist(), part.weights.tolist(), part.totals.tolist()) == (
        ["r", "p"],
        [4, 2],
        [2, 4],
    )
    with refuses("no rows"):
        ri.fit_knn(data[:0])


@given(matrices(20))
def test_distinct_rows(matrix):
    keys = [str(row) for row in (matrix[0] + 0.0).tolist()]
    first, kind = distinct_rows(matrix[0])
    assert first[kind].tolist() == [keys.index(key) for key in keys]


def test_duplicates_merge_within_a_class_only():
    data = ri.dataset(column([0.0, -0.0, 0.0, 5]), [0, 0, 1, 1], weights=[1, 2, 4, 8])
    assert merge_duplicates(data)[0].weights.tolist() == [3, 4, 8]


def test_prediction_matches_columns_by_name_and_levels_by_value():
    data = mixed(gaps=0)
    model, columns = ri.fit_logistic(data), ri.to_columns(data)
    p = ri.predict_proba(model, data)
    shuffled = {name.upper(): values for name, values in reversed(columns.items())}
    np.testing.assert_allclose(ri.predict_proba(model, shuffled), p)
    np.testing.assert_allclose(ri.predict_proba(model, ri.to_arrays(data)[0]), p)
    legs = columns["site"] == "leg"  # a Dataset of its own gives "leg" another code
    own = ri.dataset({name: columns[name][legs] for name in data.names}, columns["class"][legs])
    np.testing.assert_allclose(ri.predict_proba(model, own), p[legs])
    assert ri.predict_proba(model, data[:0]).shape == (0, 2)
    for rows, message in (
        ({"age": [1]}, "lack 'dose', 'site', 'smoker'"),
        ([[1, 2]], "2 columns, but training had 4"),
        ([["old", 0, "arm", 0]], "'age' is numeric, but holds 'old'"),
    ):
        with refuses(message):
            ri.predict(model, rows)


def test_drift_names_other_units_and_unseen_levels():
    data = mixed(gaps=0)
    schema, rows = ri.fit_knn(data).schema, ri.to_columns(data)
    assert ri.drift(schema, rows) == []
    rows["age"] = rows["age"] * 12
    rows["dose"][:2] = -99, 99
    rows["site"][0] = "toe"
    found = ri.drift(schema, rows)
    assert [(d.column, d.severe) for d in found] == [
        ("age", True),
        ("dose", False),
        ("site", False),
    ]
    assert "other units" in found[0].message
    assert "2 of 80 values lie outside" in found[1].message
    assert "'toe'" in found[2].message


def test_a_seed_must_be_one():
    with refuses("rng must be"):
        ri.smote(ri.dataset(*blobs()), rng=-1)


@pytest.mark.parametrize("order", "CF")
def test_a_large_matrix_is_copied_whole_and_left_alone(order):
    x = np.random.default_rng(0).integers(2, 5, (30_000, 7)).astype(float, order=order)
    before = x.copy()
    data = ri.dataset(x, np.arange(len(x)) % 2, categorical=[3])
    assert (ri.to_arrays(data)[0] == before).all() and (x == before).all()
    assert x.flags.writeable and not np.shares_memory(x, data.encoded)


def test_a_frame_with_integer_names_is_matched_by_name():
    frame = pytest.importorskip("pandas").DataFrame(blobs()[0] * [1, 10, 100])
    for trained in (frame, frame[[2, 0, 1]], frame.to_numpy()):
        model = ri.fit_logistic(ri.dataset(trained, blobs()[1]))
        for order in ([0, 1, 2], [1, 2, 0]):
            assert_array_equal(ri.predict(model, frame[order]), ri.predict(model, trained))


def test_gaps_in_text_and_bools_keep_their_types_in_polars_and_pyarrow():
    pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    plain = {"text": [None, "a", "b", "a"], "flag": [None, True, False, True], "n": [1.5, 2, 3, 4]}
    data = ri.dataset(plain, Y)
    back = pl.DataFrame(ri.to_columns(data)).drop("class")
    assert back.dtypes == [pl.String, pl.Boolean, pl.Float64]
    assert back.to_dict(as_series=False) == plain
    table = pa.table(ri.to_columns(data)).drop(["class"])
    coded = table.set_column(0, "text", table["text"].dictionary_encode())
    for x in (table, coded):
        assert_array_equal(ri.dataset(x, Y).encoded, data.encoded)
    with refuses(r"pass x.collect\(\)"):
        ri.dataset(back.lazy(), Y)
