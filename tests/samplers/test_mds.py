import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from pytest import approx

import refimpl as ri

from ..strategies import datasets, seeds
from ..support import asia, blobs, mixed, new_rows, refuses


@pytest.mark.parametrize("method", ["auto", "gibbs"])
def test_rows_follow_the_network_given_their_class(method):
    data = mixed((3000, 300, 200), gaps=0)
    out = ri.mds(data, method=method, rng=0)
    net, sites = out.origin.network, new_rows(out)[:, 2].astype(int)
    for c in (1, 2):
        drawn = sites[data.class_index[out.origin.base] == c]
        expected = ri.posterior(net, "site", {"class": c})
        assert_allclose(np.bincount(drawn, minlength=3) / len(drawn), expected, atol=0.03)


def test_a_column_in_one_bin_keeps_the_minoritys_own_distribution():
    x, y = blobs((3000, 12), 1, 0)
    x[y == 1] = x[y == 1] / 3 + 0.4
    out, own = ri.mds(ri.dataset(x, y), bins="mdl", rng=0), x[y == 1]
    assert len(out.origin.learned.edges[0]) == 0
    new = new_rows(out)
    assert (new.min(), new.max()) == (own.min(), own.max())
    assert (new.mean(), new.std()) == approx((own.mean(), own.std()), abs=0.02)
    assert len(np.unique(new)) > 2000


def test_a_bin_that_the_class_lacks_takes_other_rows_values_or_its_middle():
    x, y = np.append(np.linspace(0, 1, 400), [10, 11])[:, None], [0] * 400 + [1] * 2
    new = new_rows(
        ri.mds(ri.dataset(x, y), knowledge=ri.knowledge(edges={"x1": [2, 6, 20]}), rng=0)
    )
    assert set(new[(new > 1) & ((new < 10) | (new > 11))].round(6)) == {4, 20}
    assert len(np.unique(new[new <= 1])) > 20


def test_dependence_and_missingness_survive():
    rng = np.random.default_rng(0)
    measured, y = rng.random(2000) < 0.6, np.arange(2000) < 300
    data = ri.dataset(
        {"measured": measured, "tsh": np.where(measured, rng.normal(size=2000), np.nan)}, y
    )
    new = new_rows(ri.mds(data, rng=0))
    assert (np.isnan(new[:, 1]) == (new[:, 0] == 0)).mean() > 0.98
    assert new[:, 0].mean() == approx(measured[y].mean(), abs=0.04)


def test_an_expert_network_keeps_its_logic_and_outweighs_few_rows():
    data = ri.read_table("asia")
    out = ri.mds(data, knowledge=ri.knowledge(network=asia(), sample_size=1e6), rng=0)
    new = {name: values[len(data) :] == "yes" for name, values in ri.to_columns(out.data).items()}
    assert (new["either"] == (new["tub"] | new["lung"])).all()
    assert new["smoke"].mean() == approx(
        ri.posterior(asia(), "smoke", {"dysp": "yes"})[0], abs=0.06
    )
    assert set(out.origin.network.arcs) == set(asia().arcs)


def test_a_value_on_an_edge_belongs_to_the_bin_below():
    x, y = np.resize([2.0, 3, 4, 5], (400, 1)), np.arange(400) < 40
    out = ri.mds(ri.dataset(x, y), knowledge=ri.knowledge(edges={"x1": [3]}), rng=0)
    new, low = new_rows(out)[:, 0], out.origin.codes[:, 1] == 0
    assert [new[low].min(), new[low].max(), new[~low].min(), new[~low].max()] == [2, 3, 4, 5]


def correlated(counts, width=2, shift=0.0):
    """Columns that correlate at 0.94 in every class."""
    x, y = blobs(counts, width + 1, 0)
    return ri.dataset(x[:, :1] * 0.94**0.5 + x[:, 1:] * 0.06**0.5 + shift * y[:, None], y)


@pytest.mark.parametrize("counts", [(400, 40), (200, 20), (400, 40, 40)])
@pytest.mark.parametrize("shift", [0, 2])
def test_columns_that_do_not_part_the_classes_stay_correlated(counts, shift):
    out = ri.mds(correlated(counts, shift=shift), rng=0)
    new, classes = new_rows(out), out.data.class_index[len(out.kept) :]
    within = [np.corrcoef(new[classes == c].T)[0, 1] for c in np.unique(classes)]
    assert np.mean(within) > 0.8
    assert out.notes == ()


def test_single_bins_are_noted():
    out = ri.mds(correlated((400, 40)), bins="mdl", rng=0)
    assert abs(np.corrcoef(new_rows(out).T)[0, 1]) < 0.2
    assert "one or two bins in 2 of 2 numeric columns" in out.notes[0]
    assert ri.mds(correlated((400, *[40] * 12), shift=9), rng=0).notes
    with refuses("bins must be"):
        ri.mds(mixed(), bins="many", rng=0)


def test_the_prior_of_many_levels_does_not_outweigh_the_rare_rows():
    code, y = np.arange(3000) % 600, np.arange(3000) % 600 < 4
    new = new_rows(ri.mds(ri.dataset(code[:, None], y, categorical=[0]), rng=0))
    assert (new < 4).mean() > 0.95


@given(seeds, st.integers(2, 6), st.booleans())
def test_a_block_of_dummies_keeps_exactly_one_1(seed, width, gaps):
    rng = np.random.default_rng(seed)
    x, y = blobs((60, 12), 1, seed=seed)
    block = np.eye(width)[rng.permutation(72) % width]
    block[: 4 * gaps] = np.nan
    data = ri.dataset(np.hstack([block[:, :1], x, block[:, 1:]]), y)
    out = ri.mds(data, rng=seed)
    new = np.delete(new_rows(out), 1, axis=1)
    assert ((new.sum(axis=1) == 1) | (gaps & np.isnan(new).all(axis=1))).all()
    assert ri.verify(out, data)


def test_dummies_keep_their_shares_and_knowledge_of_one_is_noted():
    ward = np.random.default_rng(0).choice(3, 2000, p=[0.6, 0.3, 0.1])
    data = ri.dataset(np.eye(3)[ward], np.arange(2000) < 400)
    assert_allclose(
        new_rows(ri.mds(data, rng=0)).mean(axis=0), np.eye(3)[ward[:400]].mean(axis=0), atol=0.04
    )
    (note,) = ri.mds(data, knowledge=ri.knowledge(required=[("x1", "x2")]), rng=0).notes
    assert "one by one" in note


def test_a_wide_table_models_its_telling_columns_and_copies_the_rest():
    x, y = blobs((30, 10), 1000, 0)
    x[y == 1, 500:520] += 3
    data = ri.dataset(x, y)
    out = ri.mds(data, knowledge=ri.knowledge(required=[("x1", "x2")]), rng=0)
    modelled = np.concatenate(out.origin.sources)
    assert len(modelled) == 100 and {0, 1, *range(500, 520)} <= set(modelled)
    assert "100 of 1,000 columns" in out.notes[0]
    new, base = new_rows(out), x[out.origin.base]
    assert (np.delete(new, modelled, axis=1) == np.delete(base, modelled, axis=1)).all()
    assert ri.verify(out, data)
    assert ri.mds(data, max_columns=1000, rng=0).notes == ()


def test_copied_columns_still_go_with_the_modelled_ones():
    new = new_rows(ri.mds(correlated((400, 40), width=6), max_columns=3, rng=0))
    assert np.corrcoef(new.T).min() > 0.7


def test_counts_set_the_sizes():
    assert ri.mds(mixed((60, 20, 9)), counts={2: 30}, rng=0).data.counts.tolist() == [60, 20, 30]


@given(datasets(most_classes=2), seeds)
def test_by_default_numbers_stay_within_the_range_of_their_class(data, seed):
    rare = data.encoded[data.rows_of(data.counts.argmin())][:, ~data.categorical]
    new = new_rows(ri.mds(data, rng=seed))[:, ~data.categorical]
    assert not ((new < np.fmin.reduce(rare)) | (new > np.fmax.reduce(rare))).any()
