"""Reading against pandas, and whole commands against scripts that use the peers."""

from functools import cache, partial

import numpy as np
import pandas

import refimpl as ri

from .harness import FOLDER, Case, python, table

LOAD = """
import sys, pandas
frame = pandas.read_csv(sys.argv[1])
x, y = frame.iloc[:, :-1], frame.iloc[:, -1]
"""
RESAMPLE = """
from imblearn.over_sampling import SMOTE
print(pandas.concat(SMOTE().fit_resample(x, y), axis=1).to_csv(index=False), end="")
"""
TRAIN = """
import pickle
from sklearn import linear_model, model_selection, pipeline, preprocessing
model = pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression())
print(f"{model_selection.cross_val_score(model, x, y, cv=10, scoring='roc_auc').mean():.3f}")
pickle.dump(model.fit(x, y), open(sys.argv[2], "wb"))
"""
PREDICT = """
import pickle
p = pickle.load(open(sys.argv[2], "rb")).predict_proba(x)[:, 1]
frame = frame.assign(predicted=p > 0.1, probability=p.round(6), sure=(1 - 2*p*(1-p)).round(6))
print(frame.to_csv(index=False), end="")
"""


FORMS = {
    "six decimals": lambda x, y: (x.round(6), y),
    "all digits": lambda x, y: (x, y),
    "one decimal and text labels": lambda x, y: ((100 + 30 * x).round(1), np.where(y, "yes", "no")),
    "empty cells": lambda x, y: (np.where(x > 1.5, np.nan, x.round(6)), y),
    "exponents": lambda x, y: (x * 1e-5, y),
}
FILES = [("52000x20", "six decimals"), ("520000x20", "six decimals"), ("255000x20", "all digits")]
FILES += [("880000x20", "one decimal and text labels"), ("555000x20", "empty cells")]
FILES += [("220000x20", "exponents")]


@cache
def written(size, form="six decimals"):
    (x, y), path = FORMS[form](*table(size)), FOLDER / f"{size} {form}.csv"
    pandas.DataFrame(x).add_prefix("c").assign(y=y).to_csv(path, index=False)
    return path


def same_values(data, frame):
    return np.allclose(data.encoded, frame.iloc[:, :-1], rtol=1e-12, atol=0, equal_nan=True)


def same_lines(a, b):
    return a.count("\n") == b.count("\n")


def same_auc(a, b):
    return abs(float(a.splitlines()[-1].split()[0]) - float(b)) < 0.03


def cases():
    for size, form in FILES:
        path = written(size, form)
        name = f"read_table, {path.stat().st_size / 1e6:.0f} MB, {form}"
        yield Case(
            name, 0.5, partial(ri.read_table, path), [partial(pandas.read_csv, path)], same_values
        )
    imports = [
        partial(python, "-c", f"import {name}")
        for name in ("refimpl; refimpl.smote", "imblearn.over_sampling")
    ]
    yield Case(
        "start Python and import smote", 10, imports[0], imports[1:], str.__eq__, memory=False
    )
    for size in ("2000x10", "110000x10"):
        path, model = written(size), FOLDER / "model.json"
        for arguments, script, agree in (
            (["resample", path], RESAMPLE, same_lines),
            (["train", path, "--classifier", "logistic", "-o", model], TRAIN, same_auc),
            (["predict", model, path], PREDICT, same_lines),
        ):
            peer = partial(python, "-c", LOAD + script, path, FOLDER / "model.pickle")
            ours = partial(python, "-m", "refimpl", *arguments)
            yield Case(f"refimpl {arguments[0]}, {size}", 2, ours, [peer], agree, memory=False)
