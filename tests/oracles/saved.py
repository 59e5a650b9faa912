"""A scorer written from docs/embedding.md alone, as one in another language would be."""

import itertools
import math

import numpy as np


def read(value):
    if isinstance(value, list):
        return [read(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return np.array(value["values"], dtype=value["array"]).reshape(value["shape"])
    return {key: read(field) for key, field in value.items()}


def score(record, row):
    """A row's probabilities and its class. The row maps names to values, or to None."""
    m = read(record)
    p = probabilities(m, row)
    weighted = m
    while weighted["record"] in ("Selected", "Indicated"):
        weighted = weighted["model"]
    return p, schema_of(m)["classes"][np.argmax(p * weighted.get("decision_weights", 1))]


def schema_of(m):
    return m["schema"] if "schema" in m else schema_of(m["model"])


def probabilities(m, row):
    if m["record"] in WRAPPERS:
        return WRAPPERS[m["record"]](m, row)
    p = np.zeros(len(m["schema"]["classes"]))
    p[m.get("present", slice(None))] = MODELS[m["record"]](m, encoded(m["schema"], row))
    return p


def encoded(schema, row):
    def code(column, value):
        if column["levels"] is not None:
            return column["levels"].index(value) if value in column["levels"] else None
        return None if value in map(number, column.get("missing", ())) else value

    return [code(column, row[column["name"]]) for column in schema["columns"]]


def number(text):
    try:
        return float(text)
    except ValueError:
        return None


def designed(design, x):
    plan = zip(*(design[key] for key in ("source", "level", "centre", "factor")))
    z = [0 if x[j] is None else ((x[j] if v < 0 else x[j] == v) - c) * f for j, v, c, f in plan]
    return np.clip(z, -1e9, 1e9)


def normalised(p):
    return np.array(p) / sum(p)


def softmax(scores):
    return normalised(np.exp(scores - np.max(scores)))


def from_logits(logits):
    return softmax(np.array([0, *logits]))


def logistic(m, x):
    return from_logits(m["coefficients"] @ [1, *designed(m["design"], x)])


def mlp(m, x):
    hidden = np.tanh(m["first"] @ [1, *designed(m["design"], x)])
    return from_logits(m["bias"] + m["second"] @ hidden)


def svm(m, x):
    z, k, vectors = designed(m["design"], x), m["kernel"], m["vectors"]
    if m.get("encoded_vectors") is not None:
        rows = [[None if math.isnan(v) else v for v in row] for row in m["encoded_vectors"]]
        vectors = np.array([designed(m["design"], row) for row in rows])
    if k["degree"]:
        kernel = (k["gamma"] * vectors @ z + k["coef0"]) ** k["degree"]
    else:
        kernel = np.exp(-k["gamma"] * ((vectors - z) ** 2).sum(axis=1))
    logits = m["sigmoids"][:, 0] + m["sigmoids"][:, 1] * (m["offsets"] + m["coefficients"] @ kernel)
    return from_logits(logits) if len(logits) == 1 else softmax(-np.logaddexp(0, -logits))


def knn(m, x):
    z = designed(m["design"], x)
    squared = ((m["points"][:, : len(z)] - z) ** 2).sum(axis=1)
    coded = zip(m.get("coded", ()), m.get("to_missing", ()), m["points"].T[len(z) :])
    for j, to_missing, codes in coded:
        for i, code in enumerate(codes):
            pair = [int(v) for v in (x[j], code) if v is not None and not math.isnan(v)]
            squared[i] += to_missing[pair[0]] if len(pair) == 1 else 2 * (len(set(pair)) == 2)
    last = np.sort(np.repeat(squared, m["counts"]))[m["k"] - 1]
    tied = np.abs(squared - last) <= 1e-9 * last
    inside = (squared < last) & ~tied
    share = inside + tied * (m["k"] - m["counts"] @ inside) / (m["counts"] @ tied)
    return normalised(share @ m["votes"])


def naive_bayes(m, x):
    scores = np.array([math.log(p) if p else -math.inf for p in m["prior"]])
    numeric, tables = itertools.count(), iter(m["tables"])
    for column, value in zip(m["schema"]["columns"], x):
        if column["levels"] is not None:
            table = next(tables)
            scores += 0 if value is None else np.log(table[:, value])
        elif (j := next(numeric)) >= 0 and value is not None:
            z = np.clip((value - m["centre"][j]) * m["factor"][j], -1e9, 1e9)
            variance = m["variance"][:, j]
            scores -= (np.log(variance) + (z - m["mean"][:, j]) ** 2 / variance) / 2
    return softmax(scores)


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
    states = [v if v is None or e is None else (e < v).sum() for v, e in zip(x, learned["edges"])]
    known = [[*states, None][j] for j in learned["columns"]]
    p = np.zeros(len(m["schema"]["classes"]))
    options = [range(len(own)) if s is None else [s] for s, own in zip(known, net["states"])]
    for row in itertools.product(*options):
        families = zip(net["tables"], net["parents"], row)
        chance = math.prod(t[(*(row[u] for u in parents), own)] for t, parents, own in families)
        p[row[learned["columns"].index(len(x))]] += chance
    return normalised(p) if p.any() else bayes_net(m, [None] * len(x))


def leaves(m, x):
    for node in m["root"]:
        while node >= 0:
            value, ranks = x[m["column"][node]], m["ranks"][m["column"][node]]
            if ranks is not None:
                value = ranks[-1 if value is None else value]
            right = m["missing_right"][node] if value is None else value > m["threshold"][node]
            node = m["child"][node, int(right)]
        yield m["value"][-1 - node]


def adjusted(m, row):
    p = probabilities(m["model"], row)
    if m["platt"] is not None:
        p = from_logits(m["platt"] @ [1, *np.log((p[1:] + m["floor"]) / (p[0] + m["floor"]))])
    return p if m["factors"] is None else normalised(p * m["factors"])


def indicated(m, row):
    x, columns = encoded(m["schema"], row), m["schema"]["columns"]
    added = {f"{columns[j]['name']} (missing)": int(x[j] is None) for j in m["gappy"]}
    return probabilities(m["model"], row | added)


def mean(m, row):
    each = [probabilities(inner, row) for inner in m["models"]]
    return np.average(each, axis=0, weights=m.get("votes"))


MODELS = {
    "Logistic": logistic,
    "Mlp": mlp,
    "Svm": svm,
    "Knn": knn,
    "NaiveBayes": naive_bayes,
    "Tree": tree,
    "BayesNet": bayes_net,
    "Forest": lambda m, x: sum(leaves(m, x)) / len(m["root"]),
    "Boosting": lambda m, x: from_logits(m["start"] + sum(leaves(m, x))),
}
WRAPPERS = {
    "Adjusted": adjusted,
    "Indicated": indicated,
    "Bagged": mean,
    "Boosted": mean,
    "Selected": lambda m, row: probabilities(m["model"], row),
}
