import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import refimpl as ri

from ..support import asia, blobs, mixed, new_rows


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
    out, own = ri.mds(ri.dataset(x, y), rng=0), x[y == 1]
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
