"""Flash, RAM and instructions for a row on a Cortex-M4, beside m2cgen and emlearn.

Each peer exports our own fitted model, copied into a scikit-learn estimator, and its results are
checked against ours. It is handed rows that are already imputed, scaled or binned, at no cost.
"""

import contextlib
import re
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import emlearn
import m2cgen
import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeRegressor, _tree

import refimpl as ri
from refimpl.data.align import encode
from refimpl.evaluation.methods import LEARNERS

from ..embedding.build import BOARD, call, emulate, firmware

ROWS = 200
INSTRUCTIONS_PER_TICK = 40  # one instruction a nanosecond, and a timer of 25 MHz


class Export(NamedTuple):
    name: str
    source: str
    result: str  # statements that end by returning the second class's probability
    rows: np.ndarray
    takes: str
    gives: str


def run(export, folder):
    """Flash, static RAM, stack, instructions, and the results."""
    types = f"typedef {export.takes} input;\ntypedef {export.gives} output;\n"
    values = ", ".join(f"{v!r}".upper() for v in export.rows.ravel().tolist())
    sizes = f"#define ROWS {ROWS}\n#define WIDTH {export.rows.shape[1]}\n"
    (folder / "rows.h").write_text(
        f"#include <math.h>\n{types}{sizes}static const input rows[] = {{{values}}};"
    )
    (folder / "model.c").write_text(
        f"#include <math.h>\n{export.source}\n{types}"
        f"output score(const input *x) {{ {export.result} }}\n"
    )
    include = "-I", folder, "-I", emlearn.includedir
    elf = firmware(folder, "-O2", "-fno-strict-aliasing", *include, BOARD / "measure.c", "model.c")
    text, data, bss = map(int, call("arm-none-eabi-size", elf).split()[6:9])
    status, output = emulate(elf)
    assert status == 0, output
    ticks, stack, *words = (int(word, 16) for word in re.findall("^[0-9a-f]{8}$", output, re.M))
    results = np.array(words, dtype="<u4").view("<f4" if export.gives == "float" else "<f8")
    return np.array(
        [text + data, data + bss + stack, ticks * INSTRUCTIONS_PER_TICK / ROWS]
    ), results


def measure(export, expected):
    """What the export adds to a program that only reads the rows; and its largest error."""
    with tempfile.TemporaryDirectory() as folder:
        cost, results = run(export, Path(folder))
        empty, _ = run(export._replace(source="", result="return 0;"), Path(folder))
    return [*(f"{v:,.0f}" for v in cost - empty), f"{np.abs(results - expected).max():.0e}"]


def ours(model, x):
    for real in ("float", "double"):
        result = f"{real} p[2]; model_probabilities(x, p); return p[1];"
        yield Export(f"ours, {real}", ri.to_c(model, single=real == "float"), result, x, real, real)


def from_m2cgen(estimator, rows, link="{}"):
    source = m2cgen.export_to_c(estimator, function_name="raw")
    result = f"return {link.format('raw((double *)x)')};"
    return Export("m2cgen, double", source, result, rows, "double", "double")


def logistic_peers(model, x):
    estimator = LogisticRegression()
    estimator.intercept_, estimator.coef_ = model.coefficients[:, 0], model.coefficients[:, 1:]
    yield from_m2cgen(estimator, model.design(x), "1 / (1 + exp(-{}))")


def mlp_peers(model, x):
    estimator = MLPClassifier(activation="tanh")
    estimator.n_layers_, estimator.out_activation_ = 3, "logistic"
    estimator.coefs_ = [model.first[:, 1:].T, model.second.T]
    estimator.intercepts_ = [model.first[:, 0], model.bias]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # it builds in ./tmp
        source, z = emlearn.convert(estimator, method="loadable").save(name="net"), model.design(x)
    result = f"float p[2]; eml_net_predict_proba(&net, x, {z.shape[1]}, p, 2); return p[1];"
    yield Export("emlearn, float", source, result, z, "float", "float")


def regression_tree(feature, cut, left, right, value, width):
    """A scikit-learn tree of these nodes. A row goes left if its value is at most the cut."""
    nodes = np.zeros(len(feature), dtype=_tree.NODE_DTYPE)
    nodes["feature"], nodes["threshold"] = np.where(left < 0, -2, feature), cut
    nodes["left_child"], nodes["right_child"] = left, right
    estimator = DecisionTreeRegressor()
    estimator.n_features_in_, estimator.n_outputs_ = width, 1
    estimator.tree_ = _tree.Tree(width, np.array([1]), 1)
    state = {"max_depth": 99, "node_count": len(nodes), "nodes": nodes}
    estimator.tree_.__setstate__(state | {"values": value.reshape(-1, 1, 1).copy()})
    return estimator


def mean_of(trees):
    estimator = RandomForestRegressor(len(trees))
    estimator.estimators_, estimator.n_features_in_ = trees, trees[0].n_features_in_
    return estimator


def from_emlearn(trees, rows, link, method, dtype):
    source = emlearn.convert(mean_of(trees), method=method, dtype=dtype).save(name="trees")
    result = link.replace("exp", "expf").format(f"trees_predict(x, {rows.shape[1]})")
    name, takes = ("float", "float") if dtype == "float" else ("tables, on bins", "short")
    return Export(f"emlearn, {name}", source, f"return {result};", rows, takes, "float")


def tree_peers(trees, x, link="{}"):
    yield from_m2cgen(mean_of(trees), x, link)
    yield from_emlearn(trees, x, link, "inline", "float")


def c45_peers(model, x):
    left = np.where(model.branches > 0, model.first_child, -1)
    right = np.where(model.branches > 0, left + 1, -1)
    cut = np.nan_to_num(model.threshold, nan=0.5) + 1e-4  # every category here has two levels
    risk = model.counts[:, 1] / model.counts.sum(axis=1)
    tree = regression_tree(model.column, cut, left, right, risk, x.shape[1])
    return tree_peers([tree], x)


def ensemble_peers(model, x):
    """Every column here has two levels or is a number, so no level has a rank."""
    is_forest, count = hasattr(model, "prior"), len(model.root)
    value = model.value[:, 1] if is_forest else model.value[:, 0] * count + model.start
    link = "{}" if is_forest else "1 / (1 + exp(-{}))"
    edges = [np.unique(model.threshold[model.column == j]) for j in range(x.shape[1])]
    bins = np.column_stack([own.searchsorted(values) for own, values in zip(edges, x.T)])
    bin_cut = np.array([edges[j].searchsorted(t) for j, t in zip(model.column, model.threshold)])

    def tree(root, cut):
        nodes, left = [root], []
        for node in nodes:  # the list grows as it is read
            left.append(len(nodes) if node >= 0 else -1)
            nodes += model.child[node].tolist() if node >= 0 else []
        nodes, left = np.array(nodes), np.array(left)
        split, leaf = np.maximum(nodes, 0), np.maximum(~nodes, 0)
        right = np.where(left < 0, -1, left + 1)
        return regression_tree(
            model.column[split], cut[split], left, right, value[leaf], len(edges)
        )

    threshold = model.threshold.clip(-1e6, 1e6) + 1e-4
    yield from tree_peers([tree(root, threshold) for root in model.root], x, link)
    # emlearn's tables take only whole numbers, and ask whether a value is below the cut.
    binned = [tree(root, bin_cut + 1) for root in model.root]
    yield from_emlearn(binned, bins, link, "loadable", "int16_t")


PEERS = {
    "logistic": logistic_peers,
    "mlp": mlp_peers,
    "c45": c45_peers,
    "forest": ensemble_peers,
    "boosting": ensemble_peers,
    "naive-bayes": None,
    "bayes-net": None,
}


def embedding(pool):
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")  # importing emlearn makes an underflow an error
    data = ri.read_table("hypothyroid")
    yield ["Model", "Export", "Flash, bytes", "RAM, bytes", "Instructions", "Largest error"]
    for name, peers in PEERS.items():
        model = LEARNERS[name](data, rng=0)
        x = encode(data, model.schema)
        x = np.where(np.isnan(x), np.nanmedian(x, axis=0), x)  # the peers have no rule for a gap
        x = x[np.random.default_rng(0).choice(len(x), ROWS, replace=False)]
        expected = model.probabilities(x)[:, 1]
        for export in (*ours(model, x), *(peers(model, x) if peers else ())):
            yield [name, export.name, *measure(export, expected)]
