import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri

from ..support import blobs, mixed, refuses, shared


def found(audit):
    return {finding.kind: finding.rows.tolist() for finding in audit.findings}


def peer_smote(x, y):
    return pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0).fit_resample(x, y)


def significant(x):
    return np.char.mod("%.6g", x).astype(float)


@pytest.fixture
def honest():
    data = ri.dataset(*blobs((300, 40), 4))
    out = ri.smote(data, rng=0)
    return data, out, *ri.to_arrays(out.data)


def test_it_recovers_the_provenance(honest):
    data, out, x, y = honest
    audit = ri.audit_rows(data, (np.vstack([x, x[:1]]), np.append(y, y[0])), expect="smote")
    origin = out.origin
    assert audit.counts == {"original": 340, "copy": 1, "segment": 260, "unexplained": 0}
    assert audit.clean
    assert_array_equal(audit.base[:340], range(340))
    base, neighbour, gap, rank = (
        v[340:600] for v in (audit.base, audit.neighbour, audit.gap, audit.scaled_rank)
    )
    same_way = base == origin.base
    assert_array_equal(np.where(same_way, neighbour, base), origin.neighbour)
    assert_allclose(np.where(same_way, gap, 1 - gap), origin.gap, atol=1e-5)
    assert set(rank) == {1, 2, 3, 4, 5}
    rows = data.rows_of(1)
    near = rows[ri.nearest(data.encoded[rows], k=39)[0]][rows.searchsorted(base)]
    assert_array_equal((near == neighbour[:, None]).argmax(axis=1) + 1, audit.raw_rank[340:600])


@pytest.mark.parametrize("written", [np.asarray, significant, lambda x: x.round(6), np.float32])
@pytest.mark.parametrize("source", ["random", "mammography", "spectf"])
def test_it_explains_every_row_of_imbalanced_learns_smote(source, written):
    if source == "random":
        x, y = blobs((900, 200), 6)
        x *= [1000, 1, 1, 0.01, 1, 30]
    else:
        x, y = ri.to_arrays(
            ri.read_table(source if source == "spectf" else shared("mammography.csv"))[::2]
        )
    x2, y2 = peer_smote(x, y)
    audit = ri.audit_rows(ri.dataset(x, y), (written(x2), y2), expect="smote")
    assert found(audit) == {}
    assert set(audit.kind[: len(x)]) == {"original"}


@pytest.mark.parametrize("sampler", [ri.smote, ri.prowsyn, ri.smote_nc, ri.smote_enn])
@pytest.mark.parametrize("name", ["hepatitis", "hypothyroid", "haberman"])
def test_it_explains_our_own_with_categories_and_missing_values(name, sampler):
    data = ri.read_table(name)
    audit = ri.audit_rows(data, sampler(data, ratio=0.4, rng=0).data, expect="smote")
    # ProWSyn pairs rows at random within a partition.
    assert set(found(audit)) == ({"distant partner"} if sampler is ri.prowsyn else set())


def test_it_catches_wrap_around_and_truncation():
    x, y = blobs((400, 60), 5)
    x = (x * 15 + 80).astype(np.uint8)
    assert "out of range" in found(ri.audit_rows(ri.dataset(x, y), peer_smote(x, y)))
    data, smooth = ri.dataset(x, y), peer_smote(x * 1.0, y)
    assert list(found(ri.audit_rows(data, peer_smote(x.astype(int), y)))) == ["integer truncation"]
    assert found(ri.audit_rows(data, (np.rint(smooth[0]), smooth[1]), expect="smote")) == {}


def test_one_row_off_its_segment_is_a_finding_only_if_smote_was_expected(honest):
    data, _, x, y = honest
    x[400, 2] += 1e-3
    assert ri.audit_rows(data, (x, y)).clean
    assert found(ri.audit_rows(data, (x, y), expect="smote")) == {"unexplained": [400]}
    drawn = ri.audit_rows(data, ri.mds(data, rng=0).data)
    assert (drawn.clean, drawn.counts["unexplained"]) == (True, 260)


def test_changed_labels(honest):
    data, _, x, y = honest
    y[[3, 500]], y[7] = 1 - y[[3, 500]], 9
    assert found(ri.audit_rows(data, (x, y))) == {"changed label": [3, 7, 500]}


def test_invalid_levels_and_ranges():
    data = mixed()
    x, y = ri.to_arrays(ri.smote(data, rng=0).data)
    x[90, 2], x[91, 3], x[92, 0], x[93, 1] = "toe", 0.4, 999, -99
    audit = ri.audit_rows(data, (x, y))
    assert found(audit) == {"invalid level": [90, 91], "out of range": [92, 93]}
    assert str(audit.findings[0]).endswith(
        "2 resampled rows hold a level that the original lacks, in 'site', 'smoker'"
    )
    with refuses("a Dataset, or a pair"):
        ri.audit_rows(data, x)


def test_smote_before_the_split(honest):
    data, out, x, y = honest
    is_test = np.arange(600) % 5 == 0
    audit = ri.audit_rows(data, (x[~is_test], y[~is_test]), test=(x[is_test], y[is_test]))
    rows, trains = np.flatnonzero(is_test), ~is_test[340:]
    parents = np.union1d(out.origin.base[trains], out.origin.neighbour[trains])
    assert found(audit) == {
        "synthetic test row": np.flatnonzero(rows >= 340).tolist(),
        "test row as parent": np.flatnonzero(np.isin(rows, parents)).tolist(),
        "changed class shares": list(range(120)),
    }
    assert audit.counts["unexplained"] == 0


@pytest.mark.parametrize("whole", [True, False])
def test_copies_and_parents_whichever_table_is_given_as_the_original(honest, whole):
    data, _, x, y = honest
    test = data.rows_of(1)[:10].tolist() + data.rows_of(0)[:30].tolist()
    original = data if whole else data[np.delete(np.arange(340), test)]
    train = np.delete(np.arange(600), test[:-2])
    leaks = found(ri.audit_rows(original, (x[train], y[train]), test=data[test]))
    assert leaks["test row in training"] == [38, 39]
    assert leaks["test row as parent"] == list(range(10))


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("sampler", [ri.smote, ri.random_oversample])
def test_an_honest_split_of_mammography_raises_nothing(sampler, whole):
    data = ri.read_table(shared("mammography.csv"))
    is_test = ri.assign_folds(data, 5, rng=0) == 0
    train = data[~is_test]
    audit = ri.audit_rows(
        data if whole else train, sampler(train, rng=0).data, test=data[is_test], expect="smote"
    )
    assert found(audit) == {}
    assert "duplicates that the data already had" in audit.notes[0]
