from dataclasses import replace

import numpy as np
import pytest

import refimpl as ri
from refimpl.evaluation.methods import SAMPLERS

from ..support import ROOT, mixed, refuses


def changed(array, at, by):
    array = array.copy()
    array[at] += by
    return array


@pytest.mark.parametrize("name", [name for name in SAMPLERS if name != "smote-n"])
def test_a_tampered_resampling_is_rejected(name):
    data = mixed(groups=np.arange(80) // 2)
    out = SAMPLERS[name](data, rng=0)
    assert ri.verify(out, data)
    for field, at, by in (
        ("encoded", (-1, 0), 500),
        ("encoded", (0, 0), 1e-9),
        ("class_index", -1, 1),
        ("weights", -1, 1),
        ("groups", -1, 1),
    ):
        tampered = replace(out.data, **{field: changed(getattr(out.data, field), at, by)})
        if name != "mds" or by != 500:  # the top bin is open
            assert not ri.verify(replace(out, data=tampered), data), field
    assert not ri.verify(replace(out, data=replace(out.data, real=~out.data.real)), data)
    assert not ri.verify(replace(out, kept=out.kept[1:]), data)


def test_a_tampered_origin_is_rejected():
    data = mixed()
    out = ri.smote(data, rng=0)
    certificate = ri.verify(
        replace(out, origin=replace(out.origin, gap=changed(out.origin.gap, 0, 1e-6))), data
    )
    assert str(certificate).startswith("FAILED: new values of 'age' follow from the origin")
    out = ri.mds(data, bins=3, rng=0)
    for j in range(4):
        assert not ri.verify(
            replace(
                out,
                origin=replace(
                    out.origin, codes=np.where(np.arange(5) == j + 1, 0, out.origin.codes)
                ),
            ),
            data,
        )


def swap_tables(model):
    net = model.network
    return replace(
        model.learned, network=replace(net, tables=(net.tables[0][::-1], *net.tables[1:]))
    )


def close_a_loop(model):
    return replace(
        model.learned, network=replace(model.network, parents=((1,), *model.network.parents[1:]))
    )


@pytest.mark.parametrize(
    ("learner", "field", "tamper", "claim"),
    [
        (ri.fit_svm, "coefficients", lambda m: m.coefficients * 1.01, "within their bounds"),
        (ri.fit_svm, "coefficients", lambda m: m.coefficients * 0.9, "duality gap"),
        (
            ri.fit_svm,
            "coefficients",
            lambda m: changed(m.coefficients, (0, 0), -m.coefficients[0, 0] / 2),
            "sum to 0",
        ),
        (ri.fit_svm, "offsets", lambda m: m.offsets + 0.05, "duality gap"),
        (ri.fit_svm, "vectors", lambda m: m.vectors + 0.1, "vectors"),
        (
            ri.fit_logistic,
            "coefficients",
            lambda m: changed(m.coefficients, (0, 1), 1e-3),
            "gradient",
        ),
        (ri.fit_mlp, "second", lambda m: m.second * 1.5, "loss"),
        (ri.fit_mlp, "bias", lambda m: m.bias + 1.5, "gradient"),
        (ri.fit_bayes_net, "learned", swap_tables, "equals the counts"),
        (ri.fit_bayes_net, "learned", close_a_loop, "acyclic"),
        (ri.fit_c45, "counts", lambda m: changed(m.counts, (-1, 0), 1), "counts"),
        (ri.fit_c45, "threshold", lambda m: m.threshold * 1.5, "counts"),
        (ri.fit_knn, "votes", lambda m: m.votes[:, ::-1], "votes"),
        (ri.fit_naive_bayes, "mean", lambda m: m.mean + 0.01, "means"),
        (ri.fit_naive_bayes, "variance", lambda m: m.variance * 1.01, "variances"),
        (ri.fit_naive_bayes, "prior", lambda m: m.prior[::-1], "prior"),
        (ri.fit_naive_bayes, "tables", lambda m: tuple(t[::-1] for t in m.tables), "tables"),
    ],
)
def test_a_tampered_model_is_rejected(learner, field, tamper, claim):
    data = mixed((150, 50))
    model = learner(data, rng=0)
    assert ri.verify(ri.with_threshold(learner)(data, rng=0), data)
    assert claim in " ".join(ri.verify(replace(model, **{field: tamper(model)}), data).failed)


def test_what_cannot_be_verified():
    data = mixed()
    with refuses("no certificate"):
        ri.verify(object(), data)
    with refuses("data that the model was fitted on"):
        ri.verify(ri.fit_knn(data), mixed((9, 9, 9)))


def test_the_replay_imports_no_method():
    text = (ROOT / "refimpl" / "audit" / "replay.py").read_text()
    assert not any(f"..{package}" in text for package in ("classifiers", "samplers", "bayesnet"))
