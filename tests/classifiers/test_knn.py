"""kNN, naive Bayes, logistic regression, and the model contract."""

from dataclasses import dataclass

import numpy as np
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import refimpl as ri
from refimpl.data.align import recode

from ..oracles import classifiers as oracle
from ..strategies import datasets
from ..support import column


@given(datasets(magnitudes=(1.0,)), st.integers(1, 7))
def test_knn_equals_the_oracle(data, k):
    model = ri.fit_knn(data[1:], k=k)
    z = model.design(recode(data.encoded, data.schema, model.schema))
    rows = z[1:], data.class_index[1:], data.weights[1:]
    expected = [
        oracle.knn(*rows, query, min(k, len(data) - 1), len(data.classes)) for query in z[:6]
    ]
    assert_allclose(ri.predict_proba(model, data[:6]), expected, atol=1e-12)


def test_rows_tied_at_the_kth_distance_share_its_vote():
    for x, query in (([-1, 1], 0), ([1, -1], 0), ([0.1, 0.5, 7], 0.3)):
        model = ri.fit_knn(ri.dataset(column(x), [0, 1, 1][: len(x)]), k=1)
        assert ri.predict_proba(model, [[query]]).tolist() == [[0.5, 0.5]]
    assert ri.fit_knn(ri.dataset(column([2, 3]), [0, 1])).notes == (
        "k lowered from 5 to the 2 training rows",
    )


@dataclass(frozen=True)
class Constant:
    schema: object
    shares: object

    def probabilities(self, encoded):
        return np.tile(self.shares, (len(encoded), 1))
