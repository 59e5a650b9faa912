"""The exported C gives Python's probabilities and classes."""

import os
import re
import subprocess
import warnings
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, reject, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import refimpl as ri
from refimpl.c import program
from refimpl.classifiers.kinds import MODELS
from refimpl.classifiers.model import decide, decision_weights, nested
from refimpl.cli.main import main
from refimpl.data.align import encode
from refimpl.evaluation.methods import LEARNERS

from ..support import ROOT, mixed, refuses
from .build import STRICT, call, emulate, firmware, needs, scored

pytestmark = [needs("cc"), pytest.mark.filterwarnings("ignore:this model holds")]

TABLES = int(os.environ.get("C_TABLES", 2))  # for each learner; .ci/embedding asks for more
SMALL = {
    "mlp": {"epochs": 20},
    "forest": {"trees": 10},
    "balanced-forest": {"trees": 10},
    "boosting": {"rounds": 10},
    "easy-ensemble": {"bags": 2, "rounds": 3},
}
CASES = {name: partial(fit, **SMALL.get(name, {})) for name, fit in LEARNERS.items()} | {
    "rbf": partial(ri.fit_svm, kernel="rbf"),
    "unpruned": partial(ri.fit_c45, pruned=False, min_rows=1),
    "dense network": partial(ri.fit_bayes_net, max_parents=3, bins=3, naive=False),
    "bagged": ri.bagged(ri.random_undersample, ri.fit_c45, bags=3),
    "indicators": ri.with_indicators(ri.with_sampler(ri.random_undersample, ri.fit_logistic)),
    "prior": ri.with_threshold(
        ri.with_calibration(ri.with_sampler(ri.smote, ri.fit_naive_bayes), "prior")
    ),
    "best": partial(ri.fit_best, classifiers=["c45"], samplers=["smote"], folds=2),
}


def table(seed):
    """Two to four classes; ties, gaps, rare levels, and perhaps a constant and an empty column."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(classes := rng.integers(2, 5)), [50, 14, 10, 10][:classes])
    signal = rng.normal(size=(5, len(y))) + y
    columns = {
        "age": 50 + 10 * signal[0],
        "count": np.round(signal[0] + signal[1]),
        "site": np.array(list("abcdefg"), dtype=object)[np.clip(signal[2] + 3, 0, 6).astype(int)],
        "flag": np.where(signal[2] + signal[3] > 1, "yes", "no").astype(object),
        "tiny": signal[4] * 1e-6,
    }
    for name in ("count", "site", "flag"):
        columns[name][rng.random(len(y)) < rng.choice([0, 0.2])] = np.nan
    columns |= {"constant": np.full(len(y), 7.0), "empty": np.full(len(y), np.nan)}
    kept = [name for name in columns if rng.random() < 0.7 and name != "age"]
    first = ["age"] if rng.random() < 0.8 or not {"count", "site"} & set(kept) else []
    data = ri.dataset({name: columns[name] for name in first + kept}, y)
    return data[y != 1] if classes == 4 else data  # a class with no rows


def hard_rows(model, data, seed, largest):
    """Training rows and new ones, as C takes them and as Python does. Outliers reach `largest`."""
    rng, schema = np.random.default_rng(seed), model.schema
    known = encode(data, schema)
    x = np.vstack([known, rng.permuted(np.tile(known, (2, 1)), axis=0)])
    new, is_coded = x[len(known) :], schema.categorical
    far = (rng.random(new.shape) < 0.1) & ~is_coded
    new[far] *= rng.choice([-1, 1], far.sum()) * largest ** rng.random(far.sum())
    new[rng.random(new.shape) < 0.2] = np.nan
    new[0] = np.nan
    unseen = np.isnan(x) & is_coded & (rng.random(x.shape) < 0.5)
    counts = np.broadcast_to(program.Program.levels(schema), x.shape)
    wrong = np.choose(rng.integers(4, size=x.shape), [counts, -1, 0.5, 1e30])
    return np.where(unseen, wrong, x), x


def check(model, data, folder, seed=0, *, single=False):
    tolerance = 1e-4 if single else 1e-9
    for_c, for_python = hard_rows(model, data, seed, 10 if single else 1e30)
    p, classes = scored(ri.to_c(model, single=single), np.ascontiguousarray(for_c), folder)
    expected, weights = model.probabilities(for_python), decision_weights(model)
    assert_allclose(p, expected, rtol=0, atol=tolerance)
    second, best = np.sort(expected * weights, axis=1).T[-2:]
    is_clear = best - second > 2 * tolerance * weights.max()
    assert_array_equal(classes[is_clear], decide(model, expected)[is_clear])


@pytest.mark.parametrize("single", [False, True], ids=["double", "float"])
@pytest.mark.parametrize("name", CASES)
@settings(
    max_examples=TABLES,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(seed=st.integers(0, 2**31 - 1))
def test_the_c_agrees_on_rows_with_gaps_unseen_levels_and_outliers(name, single, seed, tmp_path):
    data = table(seed)
    try:
        check(CASES[name](data, rng=seed), data, tmp_path, seed, single=single)
    except ri.InputError as error:
        assert single and name in ("svm", "rbf") and "nearly cancel" in str(error)
        reject()


def test_those_cases_cover_every_kind_of_model():
    models = [fit(mixed(), rng=0) for fit in CASES.values()]
    assert {type(part).__name__ for model in models for part in nested(model)} == set(MODELS)


@pytest.mark.parametrize("kind", ["knn", "svm", "bayesnet", "selected"])
def test_a_version_1_file_can_be_exported(kind, tmp_path):
    model = ri.load(ROOT / "tests" / "fixtures" / "v1" / f"{kind}.json")
    rows = np.array([[61, 1.5, 0, 1], [40, np.nan, np.nan, 0]])
    assert_allclose(
        scored(ri.to_c(model), rows, tmp_path, [])[0], model.probabilities(rows), atol=1e-9
    )


@pytest.mark.parametrize("kind", MODELS)
def test_an_optimising_compiler_has_no_warning_either(kind, tmp_path):
    model = ri.load(ROOT / "tests" / "fixtures" / "v2" / f"{kind.lower()}.json")
    (tmp_path / "model.c").write_text(ri.to_c(model))
    call("cc", *STRICT, "-O2", "-DMODEL_SELF_TEST", "model.c", "-lm", cwd=tmp_path)
    call(tmp_path / "a.out")


def test_a_model_that_saw_one_class_gives_that_class(tmp_path):
    data = mixed()
    model = ri.fit_logistic(data[data.class_index == 1])
    p, classes = scored(ri.to_c(model), np.array([[50.0, 1, 0, 1]]), tmp_path)
    assert (p.tolist(), classes.tolist()) == ([[0, 1]], [1])


def test_evidence_that_an_expert_rules_out_gives_the_prior(tmp_path):
    model = ri.fit_bayes_net(mixed())
    net = model.network
    tables = list(net.tables)
    smoker = net.node("smoker")
    tables[smoker] = np.zeros_like(tables[smoker]) + [1, 0]
    learned = replace(model.learned, network=replace(net, tables=tuple(tables)))
    check(replace(model, learned=learned), mixed(), tmp_path)


def test_a_marker_of_a_missing_value_is_one_in_c_too(tmp_path):
    model = ri.fit_logistic(mixed())
    age, *others = model.schema.columns
    columns = (replace(age, missing=("999", "n/a")), *others)
    model = replace(model, schema=replace(model.schema, columns=columns))
    rows = np.array([[999, 1, 0, 1], [np.nan, 1, 0, 1], [998, 1, 0, 1]])
    marked, missing, measured = scored(ri.to_c(model), rows, tmp_path)[0][:, 1]
    assert marked == missing != measured
    assert marked == pytest.approx(ri.predict_proba(model, [[999, 1, "arm", 1]])[0, 1], abs=1e-9)


def test_single_precision_keeps_a_measurement_on_its_side_of_a_midpoint(tmp_path):
    model = ri.fit_c45(ri.dataset({"dose": [0.1, 0.7] * 10}, [0, 1] * 10), midpoints=True)
    rows = np.array([[0.3999], [0.4]])
    assert model.threshold[0] < 0.4 and np.float32(model.threshold[0]) == np.float32(0.4)
    assert scored(ri.to_c(model, single=True), rows, tmp_path, [])[1].tolist() == [0, 1]


def test_names_stay_text(tmp_path):
    names = ["*/ int x; /*", 'a"b\\', "what??/", "two\nlines", "Größe \u202e1", "exp(FARTHEST) %s"]
    x = np.random.default_rng(0).choice(names, (40, len(names)))
    y = np.resize(names[:2], 40)
    data = ri.dataset(dict(zip(names, x.T)), y)
    model = ri.fit_naive_bayes(data)
    model = replace(model, schema=replace(model.schema, target="*/ \\"))
    (tmp_path / "odd.c").write_text(ri.to_c(model, name="odd", single=True))
    (tmp_path / "main.c").write_text("""
        #include "odd.c"
        #include <stdio.h>
        static void list(const char *const *names) { while (*names) printf("%s|", *names++); }
        int main(void) { list(odd_columns); list(odd_classes); list(odd_levels[0]); return 0; }
    """)
    call("cc", *STRICT, "main.c", "-o", "main", "-lm", cwd=tmp_path)
    schema = model.schema
    expected = [*schema.names, *schema.classes, *schema.columns[0].levels, ""]
    assert call(tmp_path / "main").split("|") == expected


@needs("nm")
def test_it_calls_only_the_maths_library_and_writes_no_global(tmp_path):
    learner = ri.with_calibration(ri.with_indicators(ri.fit_svm), folds=2)
    (tmp_path / "model.c").write_text(source := ri.to_c(learner(mixed(), rng=0)))
    assert re.findall("#include.*", source) == ["#include <math.h>"]
    call("cc", *STRICT, "-fno-stack-protector", "-fno-pic", "-c", "model.c", cwd=tmp_path)
    symbols = [line.split()[-2:] for line in call("nm", tmp_path / "model.o").splitlines()]
    assert {name for kind, name in symbols if kind == "U"} <= {"exp", "log", "log1p", "pow"}
    assert {kind for kind, _ in symbols} <= set("UTtRr")


def spoiled(source):
    """With the sign of one table's first number changed."""
    changed = re.sub(
        r"(real (weights|log_table|leaf)_1\[\] = \{\s*)(\S+),", r"\1-(\3) - 1,", source
    )
    assert changed != source
    return changed


def test_the_self_test_notices_a_wrong_number(tmp_path):
    source = ri.to_c(ri.fit_logistic(mixed()))
    for text, passes in ((source, True), (spoiled(source), False)):
        (tmp_path / "model.c").write_text(text)
        call("cc", *STRICT, "-DMODEL_SELF_TEST", "model.c", "-lm", cwd=tmp_path)
        assert (subprocess.run(tmp_path / "a.out").returncode == 0) is passes


@needs("arm-none-eabi-gcc", "qemu-system-arm")
@pytest.mark.parametrize("single", [False, True], ids=["double", "float"])
@pytest.mark.parametrize("name", ["logistic", "mlp", "bayes-net", "boosting"])
def test_the_self_test_passes_on_a_cortex_m(name, single, tmp_path):
    source = ri.to_c(CASES[name](ri.read_table("hepatitis"), rng=0), single=single)
    (tmp_path / "model.c").write_text(source)
    assert emulate(firmware(tmp_path, *STRICT, "-Os", "-DMODEL_SELF_TEST", "model.c"))[0] == 0
    if name == "logistic":
        (tmp_path / "model.c").write_text(spoiled(source))
        assert emulate(firmware(tmp_path, "-DMODEL_SELF_TEST", "model.c"))[0] > 0


def test_a_model_that_holds_rows_says_so():
    with pytest.warns(UserWarning, match="patients' rows"):
        assert "WARNING" in ri.to_c(ri.with_threshold(ri.fit_knn)(mixed(), rng=0))
    with warnings.catch_warnings(action="error"):
        assert "WARNING" not in ri.to_c(ri.fit_c45(mixed()))


def test_what_cannot_be_exported(monkeypatch):
    model = ri.fit_logistic(mixed())
    for name in ("", "2x", "a b", "x(){}", "_x", "é", "a\n", None):
        with refuses("name must be"):
            ri.to_c(model, name=name)
    with refuses("own models"):
        ri.to_c(SimpleNamespace(schema=model.schema, probabilities=model.probabilities))
    times = ri.dataset({"time": 1.7e9 + np.arange(40) / 2}, np.arange(40) % 2)
    with refuses("cannot resolve column 'time'"):
        ri.to_c(ri.fit_logistic(times), single=True)
    with refuses("nearly cancel"):  # it would be out by 4e-4
        ri.to_c(ri.fit_svm(ri.read_table("haberman"), c=100), single=True)
    monkeypatch.setattr(program, "MAX_WORKSPACE", 3)
    with refuses("working memory"):
        ri.to_c(ri.fit_knn(mixed()))
    monkeypatch.setattr(program, "MAX_NUMBERS", 10)
    with refuses("pass 10 numbers"):
        ri.to_c(model)


def test_the_command(tmp_path, capsys):
    saved, written = str(tmp_path / "m.json"), tmp_path / "m.c"
    ri.save(model := ri.fit_knn(mixed()), saved)
    assert main(["export", saved, "-o", str(written), "--name", "risk", "--float"]) == 0
    assert written.read_text() == ri.to_c(model, name="risk", single=True)
    assert "patients' rows" in capsys.readouterr().err
    assert main(["export", saved, "-o", saved]) == 2
    assert ri.load(saved).k == 5
