"""Pipelines as studies write them, with pandas, scikit-learn and imbalanced-learn."""

from functools import cache

import numpy as np
import pandas as pd
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import ADASYN, SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import refimpl as ri

TABLES = ("haberman", "spectf", "hepatitis", "bone-marrow", "hypothyroid", "wdbc")
SAMPLERS = {
    "SMOTE": SMOTE,
    "ADASYN": ADASYN,
    "SMOTEENN": SMOTEENN,
    "over": RandomOverSampler,
    "under": RandomUnderSampler,
}
SINGLE_STEPS = ("integers", "standardised", "min-max", "imputed", "renamed", "dropped", "one-hot")
PREPARATIONS = {
    "unchanged": (),
    **{step: (step,) for step in SINGLE_STEPS},
    "all but integers": ("dropped", "imputed", "one-hot", "standardised", "renamed"),
}
LEAKS = {
    "synthetic test row",
    "unknown test row",
    "test row in training",
    "test row as parent",
    "changed class shares",
}
# These are true of imbalanced-learn's rows, wherever the split came.
ARTEFACTS = {"integer truncation", "invalid level"}


@cache
def _table(name):
    if name == "wdbc":
        return load_breast_cancer(return_X_y=True, as_frame=True)
    data = ri.read_table(name)
    x = pd.DataFrame(ri.to_columns(data[::3] if name == "hypothyroid" else data))
    y = x.pop(data.schema.target_column)
    return x.loc[:, (x.isna().mean() < 0.3) & (x.nunique() > 1)], y


def original(name, steps):
    """A table that needs just those steps: with gaps or text only if they are to be mended."""
    x, y = _table(name)
    x, rng = x.copy(), np.random.default_rng(0)
    text = [c for c in x if not pd.api.types.is_numeric_dtype(x[c])]
    if "one-hot" not in steps:
        x[text] = x[text].apply(lambda c: c.astype("category").cat.codes.where(c.notna()))
    elif not any(x[c].nunique() > 2 for c in text):
        last = x.select_dtypes("number").columns[-1]
        x[last] = pd.qcut(x[last].rank(method="first"), 3, labels=["low", "mid", "high"])
        x[last] = x[last].astype(object)
    numbers = x.select_dtypes("number").columns
    x[numbers] = x[numbers].astype(float)
    if "imputed" not in steps:
        x, y = x.dropna(), y[x.notna().all(axis=1)]
    elif not x.isna().any().any():
        x = x.mask(rng.random(x.shape) < 0.05)
    return (x.round().astype(int) if "integers" in steps else x), y


def _prepared(steps, basis, *parts):
    """The parts after the steps, which are learned from `basis`."""
    frames = [basis, *parts]
    if "dropped" in steps:
        frames = [x.drop(columns=basis.columns[1::4]) for x in frames]
    if "imputed" in steps:
        fills = frames[0].mode().iloc[0].to_dict() | frames[0].mean(numeric_only=True).to_dict()
        frames = [x.fillna(fills) for x in frames]
    if "one-hot" in steps:
        frames = [pd.get_dummies(x, dtype=float) for x in frames]
        frames = [x.reindex(columns=frames[0].columns, fill_value=0.0) for x in frames]
    for step, scaler in (("standardised", StandardScaler), ("min-max", MinMaxScaler)):
        if step in steps:
            fitted = scaler().set_output(transform="pandas").fit(frames[0])
            frames = [fitted.transform(x) for x in frames]
    if "renamed" in steps:  # and reordered, so that only their content tells the columns apart
        order = np.random.default_rng(0).permutation(frames[0].shape[1])
        frames = [
            x.iloc[:, order].set_axis([f"V{j}" for j in range(len(order))], axis=1) for x in frames
        ]
    return frames[1:]


def study(name, preparation, sampler, order, seed):
    """`(original, train, test)`. The order is "clean", "resampled first" or "prepared first"."""
    steps = PREPARATIONS[preparation]
    x, y = original(name, steps)
    data = ri.dataset(x, y, infer=False)
    resample = SAMPLERS[sampler](random_state=seed).fit_resample
    if order != "clean":
        (x,) = _prepared(steps, x, x)
    if order == "resampled first":
        x, y = resample(x, y)
    train, test, y_train, y_test = train_test_split(
        x, y, test_size=0.25, random_state=seed, stratify=y if seed % 2 else None
    )
    if order == "clean":
        train, test = _prepared(steps, train, train, test)
    if order != "resampled first":
        train, y_train = resample(train, y_train)
    return data, (train, y_train), (test, y_test)
