"""A scorer written from docs/embedding.md alone, as one in another language would be."""

import itertools
import math

import numpy as np


def array(a):
    return np.array(a["values"], dtype=a["array"]).reshape(a["shape"])


def normalised(p):
    return np.array(p) / sum(p)


def from_logits(logits):
    return normalised(np.exp([0, *logits]))


def probabilities(record, row):
    m = {k: array(v) if isinstance(v, dict) and "array" in v else v for k, v in record.items()}
    if m["record"] == "Bagged":
        return np.mean([probabilities(inner, row) for inner in m["models"]], axis=0)
    if m["record"] == "Indicated":
        names = [m["schema"]["columns"][j]["name"] for j in m["gappy"]]
        x = encoded(m["schema"], row)
        row = row | {f"{name} (missing)": int(x[j] is None) for name, j in zip(names, m["gappy"])}
    if "model" in m:
        p = probabilities(m["model"], row)
        if m.get("platt") is not None:
            p = from_logits(m["platt"] @ [1, *np.log((p[1:] + m["floor"]) / (p[0] + m["floor"]))])
        return p if m.get("factors") is None else normalised(p * m["factors"])
    x = encoded(m["schema"], row)
    if "design" not in m:
        return {"NaiveBayes": naive_bayes, "Tree": tree, "BayesNet": bayes_net}[m["record"]](m, x)
    plan = zip(*(array(m["design"][key]) for key in ("source", "level", "centre", "factor")))
    z = [0 if x[j] is None else ((x[j] if v < 0 else x[j] == v) - c) * f for j, v, c, f in plan]
    if m["record"] == "Logistic":
        return from_logits(m["coefficients"] @ [1, *z])
    if m["record"] == "Mlp":
        return from_logits(m["bias"] + m["second"] @ np.tanh(m["first"] @ [1, *z]))
    if m["record"] == "Svm":
        k = m["kernel"]
        margins = (
            m["offsets"]
            + m["coefficients"] @ (k["gamma"] * m["vectors"] @ z + k["coef0"]) ** k["degree"]
        )
        return from_logits(m["sigmoids"][:, 0] + m["sigmoids"][:, 1] * margins)
    squared = ((m["points"] - z) ** 2).sum(axis=1)
    last = np.sort(np.repeat(squared, m["counts"]))[m["k"] - 1]
    tied = np.abs(squared - last) <= 1e-9 * last
    inside = (squared < last) & ~tied
    return normalised(
        (inside + tied * (m["k"] - m["counts"] @ inside) / (m["counts"] @ tied)) @ m["votes"]
    )


def encoded(schema, row):
    pairs = [(column["levels"], row[column["name"]]) for column in schema["columns"]]
    return [v if known is None else known.index(v) if v in known else None for known, v in pairs]


def naive_bayes(m, x):
    p, numeric, tables = m["prior"], itertools.count(), map(array, m["tables"])
    for column, value in zip(m["schema"]["columns"], x):
        if column["levels"] is not None:
            table = next(tables)
            p = p if value is None else p * table[:, value]
        elif (j := next(numeric)) >= 0 and value is not None:
            away = (value - m["centre"][j]) * m["factor"][j] - m["mean"][:, j]
            variance = m["variance"][:, j]
            p = p * np.exp(-(away**2) / variance / 2) / np.sqrt(variance)
    return normalised(p)


def tree(m, x, node=0, parent=0):
    if m["column"][node] < 0:
        return normalised(m["counts"][node if m["counts"][node].any() else parent])
    value, cut, first = x[m["column"][node]], m["threshold"][node], m["first_child"][node]
    if value is not None:
        return tree(m, x, first + (value if math.isnan(cut) else value > cut), node)
    children = range(first, first + m["branches"][node])
    return normalised(sum(m["counts"][c].sum() * tree(m, x, c, node) for c in children))


def bayes_net(m, x):
    learned, net = m["learned"], m["learned"]["network"]
    states = [
        v if v is None or e is None else (array(e) < v).sum() for v, e in zip(x, learned["edges"])
    ]
    known = [[*states, None][j] for j in learned["columns"]]
    p = np.zeros(len(m["schema"]["classes"]))
    options = [range(len(own)) if s is None else [s] for s, own in zip(known, net["states"])]
    for row in itertools.product(*options):
        families = zip(map(array, net["tables"]), net["parents"], row)
        chance = math.prod(t[(*(row[u] for u in parents), own)] for t, parents, own in families)
        p[row[learned["columns"].index(len(x))]] += chance
    return normalised(p)
