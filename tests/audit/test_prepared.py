"""Audits of tables whose columns were prepared, and of a training and a test table alone."""

from itertools import cycle

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_array_equal

import refimpl as ri

from ..strategies import datasets, seeds
from ..support import blobs, refuses, standardised

pytest.importorskip("imblearn")
pytest.importorskip("pandas")
from .pipelines import ARTEFACTS, LEAKS, PREPARATIONS, SAMPLERS, SMOTE, study


def kinds(audit):
    return {finding.kind for finding in audit.findings}


def audited(*case, with_original=True, **options):
    original, train, test = study(*case)
    return ri.audit_rows(original if with_original else None, train, test=test, **options)


@pytest.mark.parametrize(
    ("preparation", "sampler"), list(zip([*PREPARATIONS] * 2, cycle(SAMPLERS)))
)
def test_a_leak_is_found_and_clean_work_is_not_accused(preparation, sampler):
    clean = audited("spectf", preparation, sampler, "clean", 1)
    assert kinds(clean) <= ARTEFACTS
    assert (clean.cannot_tell, clean.counts["unexplained"]) == ((), 0)
    expected = {"over": "test row in training", "under": "changed class shares"}
    leaky = audited("spectf", preparation, sampler, "resampled first", 1)
    assert expected.get(sampler, "synthetic test row") in kinds(leaky)


@pytest.mark.parametrize("seed", range(5))
def test_truncated_rows_that_happen_to_equal_others_accuse_nobody(seed):
    audit = audited("haberman", "integers", "SMOTE", "clean", seed)
    assert kinds(audit) == {"integer truncation"}
    assert "segments fit by chance" in audit.cannot_tell[0]


def test_it_says_what_it_recovered():
    x, y = blobs((120, 30), 5)
    site = np.array(["arm", "hip", "leg"])[np.digitize(x[:, 2], [0, 1])]
    dose = np.where(np.arange(150) % 10 == 0, np.nan, x[:, 1])
    columns = {"body mass": x[:, 0], "dose": dose, "site": site, "age": x[:, 3], "iq": x[:, 4]}
    prepared = {
        "body.mass": x[:, 0],
        "dose": np.nan_to_num(dose, nan=-9),
        **{f"site_{level}": site == level for level in ("hip", "leg")},
        "age": 2 * x[:, 3] - 5,
        "noise": np.random.default_rng(1).random(150),
    }
    audit = ri.audit_rows(ri.dataset(columns, y), (prepared, np.where(y, "ill", "well")))
    assert audit.recovered == (
        "renamed: 'body.mass' is 'body mass'",
        "one-hot: 'site'",
        "imputed: 'dose' with -9",
        "scaled: 'age' = 2 * 'age' - 5",
        "labels: 0 is 'well', 1 is 'ill'",
        "dropped, or changed in another way: 'iq'",
        "not traced to the original, and ignored: 'noise'",
    )
    assert audit.clean
    assert_array_equal(audit.base, range(150))


@settings(max_examples=15)
@given(seeds)
def test_any_lines_in_any_order_of_rows_and_columns_are_undone(seed):
    rng = np.random.default_rng(seed)
    x, y = blobs((150, 30), 6, seed=seed)
    x[:, :3] = np.rint(x[:, :3] * 4)  # ties
    data, rows = ri.dataset(x, y), rng.permutation(180)[:120]
    changed = x * 10 ** rng.uniform(-3, 3, 6) + rng.normal(size=6)
    audit = ri.audit_rows(data, (changed[rows][:, rng.permutation(6)], y[rows]))
    assert_array_equal(audit.base, rows)


@given(datasets(fewest=2), seeds)
def test_our_own_smote_raises_no_finding_on_any_table(data, seed):
    assert kinds(ri.audit_rows(data, ri.smote(data, rng=seed).data, expect="smote")) == set()


@pytest.mark.parametrize("decimals", [2, 4, 6])
def test_rounding_after_scaling_is_allowed_for(decimals):
    original, (x, y), (test, labels) = study("spectf", "standardised", "SMOTE", "clean", 0)
    rounded = x.round(decimals), y
    assert ri.audit_rows(
        original, rounded, test=(test.round(decimals), labels), expect="smote"
    ).clean


@pytest.mark.parametrize(
    ("preparation", "step"),
    [("standardised", "scaling"), ("min-max", "scaling"), ("imputed", "imputation")],
)
def test_preparation_that_saw_the_test_rows(preparation, step):
    audit = audited("spectf", preparation, "SMOTE", "prepared first", 0)
    assert kinds(audit) == {f"{step} from test rows"}


def test_a_test_set_with_a_scaler_of_its_own():
    original, train, (x, y) = study("spectf", "standardised", "SMOTE", "clean", 0)
    for known in (original, None):
        audit = ri.audit_rows(known, train, test=(standardised(x), y))
        assert kinds(audit) == {"scaling from test rows"}


@pytest.mark.parametrize("preparation", ["unchanged", "integers", "all but integers"])
@pytest.mark.parametrize("sampler", ["SMOTE", "over"])
def test_a_training_and_a_test_table_alone(preparation, sampler):
    clean, leaky = (
        audited("spectf", preparation, sampler, order, 1, with_original=False)
        for order in ("clean", "resampled first")
    )
    assert clean.clean
    assert ("synthetic test row" if sampler == "SMOTE" else "test row in training") in kinds(leaky)


def test_real_test_rows_that_are_parents_show_without_the_original():
    x, y = SMOTE(random_state=0).fit_resample(*blobs((200, 40), 4))
    is_test = np.arange(400) < 50
    audit = ri.audit_rows(None, (x[~is_test], y[~is_test]), test=(x[is_test], y[is_test]))
    assert kinds(audit) == {"test row as parent"}
    with refuses("needs test"):
        ri.audit_rows(None, (x, y))


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        (("spectf", "unchanged", "under"), "only the original shows"),
        (("haberman", "integers", "SMOTE"), "segments fit by chance"),
    ],
)
def test_a_leak_that_the_rows_cannot_show_is_not_called_clean(case, reason):
    audit = audited(*case, "resampled first", 0, with_original=False)
    assert (audit.verdict, audit.clean) == ("cannot tell", False)
    assert reason in " ".join(audit.cannot_tell)
    assert kinds(audited(*case, "resampled first", 0)) & LEAKS


def test_columns_or_rows_that_cannot_be_traced_leave_the_question_open():
    x, y = blobs((200, 40), 4)
    data, turn = ri.dataset(x, y), np.random.default_rng(0).normal(size=(4, 3))
    audit = ri.audit_rows(data, (x[50:] @ turn, y[50:]), test=(x[:50] @ turn, y[:50]))
    assert audit.verdict == "cannot tell"
    assert "no column could be traced" in audit.cannot_tell[0]
    drawn = ri.audit_rows(data, ri.mds(data[50:], rng=0).data, test=data[:50])
    assert "their source is unknown" in drawn.cannot_tell[0]
    before = ri.mds(data, rng=0).data
    assert "unknown test row" in kinds(ri.audit_rows(data, before[::2], test=before[1::2]))


def test_smote_must_join_near_neighbours():
    x, y = blobs((200, 50), 4)
    data = ri.dataset(x, y)
    assert ri.audit_rows(data, SMOTE(random_state=0).fit_resample(x, y), expect="smote").clean
    anyone = SMOTE(k_neighbors=49, random_state=0).fit_resample(x, y)
    assert kinds(ri.audit_rows(data, anyone, expect="smote")) == {"distant partner"}
    assert ri.audit_rows(data, anyone, expect="smote", k=49).clean
    assert ri.audit_rows(data, anyone).clean


def test_rows_that_repeat_in_a_coarse_table_accuse_nobody():
    assert not audited("haberman", "dropped", "SMOTE", "clean", 0, with_original=False).findings
