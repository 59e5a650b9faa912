"""Which rows belong together, and which columns are features. All tables here are synthetic."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_array_equal
from pytest import approx

import refimpl as ri
from refimpl.data.dummies import one_hot_blocks
from refimpl.data.folds import group_index, grouping_notes

from ..experiments.guards import honest_table
from ..strategies import datasets, seeds
from ..support import blobs, refuses, shared

PATIENT = np.arange(450) // 3
NUMBERS = np.random.default_rng(5).choice(9_000_000, 150, replace=False) + 1_000_000
IDS = {
    "counted": PATIENT + 1,
    "long": NUMBERS[PATIENT],
    "very long": 10**17 + PATIENT,
    "text": [f"K{p:03}" for p in PATIENT],
    "stem": [f"{p + 40}-{i % 3}" for i, p in enumerate(PATIENT)],
    "inner stem": [f"rec_S{p}_take{i % 3}" for i, p in enumerate(PATIENT)],
}


def visits(seed=0, noise=0.3):
    """Three visits for each of 150 patients, whose outcome is unrelated to their columns."""
    x, y = blobs((110, 40), 5, 0, seed)
    x = x[PATIENT] + np.random.default_rng(seed).normal(0, noise, (450, 5))
    return dict(zip("abcde", x.T)), y[PATIENT]


def knn_auc(data):
    return ri.cross_validate(ri.fit_knn, data, folds=5, rng=0).auc


def same_partition(a, b):
    return len(set(zip(a, b))) == len(set(a)) == len(set(b))


@pytest.mark.parametrize("name", ["k", "study code"])
@pytest.mark.parametrize("form", IDS)
def test_patients_are_found_under_any_name(form, name):
    columns, y = visits()
    data = ri.dataset({name: IDS[form]} | columns, y)
    assert (data.names, data.schema.group) == (tuple("abcde"), name)
    assert same_partition(group_index(data), PATIENT)
    assert knn_auc(data) == approx(0.5, abs=0.12)


def test_the_caller_overrides_the_search_and_dropping_the_column_does_not():
    columns, y = visits()
    x = columns | {"k": IDS["long"], "site": PATIENT % 10}
    free = ri.dataset(x, y, groups=False, drop="site")
    assert free.groups is None and "k" not in free.names
    assert knn_auc(free) > knn_auc(ri.dataset(x, y, drop="site")) + 0.15
    assert same_partition(group_index(ri.dataset(x, y, groups="site")), PATIENT % 10)
    for hidden in ({"drop": "k"}, {"features": ["a", "b"]}):
        assert same_partition(group_index(ri.dataset(x, y, **hidden)), PATIENT)
    for kept in ({"numeric": "k"}, {"infer": False}):
        assert "k" in ri.dataset(x, y, **kept).names


def test_an_array_loses_its_id_and_is_still_scored_at_full_width():
    columns, y = visits()
    x = np.column_stack([columns["a"], IDS["long"], *list(columns.values())[1:]])
    data = ri.dataset(x, y)
    model = ri.fit_logistic(data)
    assert data.names == ("x1", "x3", "x4", "x5", "x6")
    for rows in (x, np.delete(x, 1, axis=1)):
        assert ri.predict_proba(model, rows) == approx(ri.predict_proba(model, data))
    with refuses("lack 'x3'"):
        ri.predict(model, ri.dataset(x, y, features=[0, 1, 3, 4, 5]))
    assert "share 'x2' stay in one fold (150" in ri.compare(data, [], "logistic", rng=0).notes[0]


def test_a_patient_outranks_stays_names_and_their_own_measurements():
    columns, y = visits()
    rng = np.random.default_rng(1)
    extra = {
        "stay": 5_000_000 + PATIENT * 2 + (np.arange(450) % 3 > 0),
        "k": IDS["long"],
        "name": np.array([f"N{n}" for n in rng.permutation(150)])[PATIENT],
        "grams": rng.normal(3300, 500, 150).round()[PATIENT],
    }
    data = ri.dataset(columns | extra, y)
    assert same_partition(group_index(data), PATIENT)
    assert data.names == (*"abcde", "grams")
    alone = ri.dataset(columns | {"grams": extra["grams"]}, y)
    assert alone.schema.group == "grams" and "grams" in alone.names


def test_a_patient_is_found_by_the_outcome_or_the_name_alone():
    columns, y = visits(noise=30)
    assert ri.dataset(columns | {"k": IDS["text"]}, y).schema.group == "k"
    shuffled = np.random.default_rng(0).permutation(y)
    assert ri.dataset(columns | {"k": IDS["text"]}, shuffled).groups is None
    assert ri.dataset(columns | {"Patient No": PATIENT}, shuffled).schema.group == "Patient No"


def test_rows_of_unknown_patients_stand_alone():
    columns, y = visits()
    ids = np.array(IDS["text"], dtype=object)
    ids[:6], ids[6:90] = None, "unknown"
    assert group_index(ri.dataset(columns | {"k": ids}, y)).max() + 1 == 90 + 120


def test_codes_wards_and_coded_ids_are_features():
    rng = np.random.default_rng(0)
    code, ward = rng.integers(0, 120, 900), rng.integers(0, 24, 900)
    x = {
        "c": [f"{'EIJ'[c % 3]}{c // 3:02}.{c % 7}" for c in code],
        "w": [f"W{w}" for w in ward],
        "floor": [f"F{w // 4}" for w in ward],
        "source_id": rng.integers(1, 26, 900),
        "age": (50 + ward + rng.normal(0, 9, 900)).round(),
        "stay": ward + rng.normal(0, 4, 900),  # wards differ clearly, but less than patients
    }
    data = ri.dataset(x, rng.random(900) < np.where(code % 4, 0.1, 0.7))
    assert data.groups is None and data.categorical.tolist() == [1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize("seed", range(2000, 2030))
def test_no_guard_goes_off_on_an_honest_table(seed):
    columns, y = honest_table(seed, rows=400)
    data = ri.dataset(columns, y)
    assert (data.names, data.notes, data.groups) == (tuple(columns), (), None)
    assert ri.oversampling_sign(data) is None


def test_twins_are_held_together_and_chance_repeats_are_not():
    x, y = blobs((200, 60), 5, 0)
    x, y = np.tile(x.round(2), (2, 1)), np.tile(y, 2)
    data = ri.dataset(x, y)
    assert same_partition(group_index(data), np.arange(520) % 260)
    assert grouping_notes(data)[0].startswith("520 rows have an identical twin")
    weighted = ri.with_sampler(ri.smote, ri.fit_knn)
    assert ri.auc(y, ri.out_of_fold(weighted, data, rng=0)[:, 1]) == approx(0.5, abs=0.1)
    free = ri.dataset(x, y, groups=False)
    assert ri.auc(y, ri.out_of_fold(weighted, free, rng=0)[:, 1]) > 0.75
    assert group_index(ri.dataset(x[:270], y[:270])).max() + 1 == 260
    haberman = ri.read_table("haberman")
    assert grouping_notes(haberman) == grouping_notes(ri.read_table("asia")) == ()
    assert_array_equal(*np.split(group_index(haberman[np.arange(612) % 306]), 2))


def test_a_twin_joins_two_found_patients_but_not_two_named_groups():
    columns, y = visits()
    for values in columns.values():
        values[[3, 7]] = values[[0, 4]]
    group = group_index(ri.dataset(columns | {"k": IDS["text"]}, y))
    assert len(set(group[:9])) == 1 and group.max() + 1 == 148
    assert group_index(ri.dataset(columns, y, groups=PATIENT)).max() + 1 == 150


@given(datasets(), seeds)
def test_no_group_straddles_folds_and_row_order_does_not_change_groups(data, seed):
    group, order = group_index(data), np.random.default_rng(seed).permutation(len(data))
    assert same_partition(group_index(data[order]), group[order])
    if group.max() > 0:
        fold = ri.assign_folds(data, 2, rng=seed)
        assert len(set(zip(group, fold))) == group.max() + 1 and set(fold) == {0, 1}


@pytest.mark.parametrize("classes", [2, 4])
def test_many_small_groups_make_even_folds(classes):
    rng = np.random.default_rng(0)
    groups = np.append(rng.integers(0, 6000, 9000), [-1] * 500)
    y = rng.choice(classes, len(groups), p=[0.85, *[0.15 / (classes - 1)] * (classes - 1)])
    data = ri.dataset(rng.random((len(y), 1)), y, groups=groups)
    fold = ri.assign_folds(data, 5, rng=0)
    assert len(set(zip(groups, fold))) == len(set(groups))
    for c, count in enumerate(data.counts):
        assert np.bincount(fold[y == c]) == approx(count / 5, rel=0.05)
    assert (fold != ri.assign_folds(data, 5, rng=1)).mean() > 0.6


@pytest.mark.parametrize(
    ("name", "ids"),
    [("k", [f"K{p}" for p in range(150)]), ("k", NUMBERS), ("id", np.arange(150))],
)
def test_a_test_set_of_the_same_patients_is_refused(name, ids):
    (columns, y), (others, other_y) = visits(), visits(seed=1)

    def table(x, labels, visit, **how):
        return ri.dataset({name: ids} | {k: v[visit::3] for k, v in x.items()}, labels[::3], **how)

    with refuses(f"150 values of {name!r} are in both"):
        ri.cross_validate(ri.fit_knn, table(columns, y, 0), test=table(columns, y, 1), rng=0)
    free = table(columns, y, 0, groups=False)
    assert ri.cross_validate(ri.fit_knn, free, test=table(columns, y, 1), rng=0).auc > 0.6
    ri.cross_validate(ri.fit_knn, table(columns, y, 0), test=table(others, other_y, 0), rng=0)


def test_counters_and_dates_are_left_out_of_frames_too():
    rng = np.random.default_rng(0)
    x = {
        "i": np.sort(rng.choice(5000, 120, replace=False)),
        "j": rng.choice(200, 120, replace=False),
        "when": np.datetime64("2024-01-01") + rng.integers(0, 9, 120).astype("timedelta64[D]"),
        "cost": np.sort(np.exp(rng.normal(9, 1, 120)).round()),
    }
    assert ri.dataset(x, np.arange(120) < 30).names == ("cost",)


def test_sentinels_are_missing_only_where_they_pile_up_far_away():
    rng = np.random.default_rng(0)
    y, pile = np.arange(200) % 2, np.arange(200) < 8
    x = {
        "bmi": np.where(pile, 999, rng.normal(27, 5, 200).round(1)),
        "smokes": np.where(pile, 9, rng.integers(0, 2, 200)),
        "days": np.where(pile, -9, rng.integers(0, 40, 200)),
        "age": np.where(pile, 99, rng.integers(30, 95, 200)),
        "trend": np.where(pile, -1, rng.random(200) < 0.1),
        "once": np.append(999, rng.normal(27, 5, 199)),
    }
    data = ri.dataset(x, y)
    assert [c.missing for c in data.schema.columns] == [("999",), ("9",), ("-9",), (), (), ()]
    assert data.categorical.tolist() == [0, 1, 0, 0, 0, 0] and "8 cells hold 999" in data.notes[0]
    assert ri.dataset(x, y, numeric="bmi").encoded[0, 0] == 999
    model = ri.fit_logistic(data)
    marked, blank = ([[bmi, 1, 3, 50, 0, 25]] for bmi in (999, None))
    assert_array_equal(ri.predict_proba(model, marked), ri.predict_proba(model, blank))
    own = ri.dataset(x, y, missing=[{"age": 99}, 12345], infer=False)
    assert np.isnan(own.encoded).sum(axis=0).tolist() == [0, 0, 0, 8, 0, 0]
    assert own.notes == ("no cell holds the missing marker '12345'",)


@given(st.permutations(range(7)), seeds)
def test_dummy_columns_are_found_in_any_order(order, seed):
    rng = np.random.default_rng(seed)
    first, second = (np.eye(n)[rng.permutation(90) % n] for n in (4, 2))
    x = np.column_stack([first, second, rng.permutation(90) % 2])[:, order]
    data = ri.dataset(x, np.arange(90) % 2)
    found = sorted(sorted(np.array(order)[block].tolist()) for block in one_hot_blocks(data))
    assert found == [[0, 1, 2, 3], [4, 5]]
    assert one_hot_blocks(replace(data, encoded=np.vstack([x[1:], np.zeros(7)]))) == []


def test_the_public_tables_with_patients():
    data = ri.read_table(shared("diabetic_data.csv.gz"), positive="<30")
    assert (data.schema.group, data.schema.identifiers[0]) == ("patient_nbr", "encounter_id")
    kinds = dict(zip(data.names, data.categorical))
    assert len(kinds) == 47 and kinds["diag_1"] and kinds["admission_type_id"]
    assert ri.read_table(shared("ctg_full.csv")).schema.group == "FileName"


def test_a_measurement_that_follows_from_others_is_not_the_patient():
    rng = np.random.default_rng(0)
    height, length = np.ceil(rng.lognormal((2, 4), (0.3, 1), (500, 2))).T
    blocks = {"h": height, "l": length, "area": height * length, "shape": length / height}
    blocks |= {name: height * length * rng.uniform(0.2, 0.4, 500) for name in ("ink", "edges")}
    assert ri.dataset(blocks, rng.random(500) < 0.1).groups is None


def test_a_few_common_grades_are_a_category_but_a_rare_odd_cell_is_refused():
    grade, y = np.array(["0", "1", "2", "3+"], dtype=object)[np.arange(80) % 4], np.arange(80) < 20
    assert ri.dataset({"parity": grade}, y).schema.columns[0].levels == ("0", "1", "2", "3+")
    with refuses("mostly numbers"):
        ri.dataset({"parity": np.where(np.arange(80) == 5, "2 kg", grade)}, y)
