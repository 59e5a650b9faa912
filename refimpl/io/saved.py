"""Models as versioned JSON. Loading builds only the records listed here, and runs no other code.

The names of these records and of their fields are the file format: renaming one needs a new
version, and a migration.
"""

import hashlib
import json
import warnings
from collections.abc import Iterator
from dataclasses import fields
from typing import Any, cast

import numpy as np

from ..bayesnet.k2 import Search
from ..bayesnet.learn import Learned
from ..bayesnet.network import Network
from ..classifiers.adjusted import Adjusted
from ..classifiers.bayes_net import BayesNet
from ..classifiers.c45 import Tree
from ..classifiers.indicators import Indicated
from ..classifiers.kernels import Kernel
from ..classifiers.knn import Knn
from ..classifiers.logistic import Logistic
from ..classifiers.mlp import Mlp
from ..classifiers.model import Model, decide
from ..classifiers.naive_bayes import NaiveBayes
from ..classifiers.svm import MAX_DEGREE, Svm
from ..data.design import Design
from ..data.schema import Column, Schema
from ..errors import InputError
from ..evaluation.selection import Selected
from ..samplers.learners import Bagged
from ..version import __version__
from .files import Source, read_text, write_text

FORMAT, VERSION = "refimpl-model", 1
MODELS = (
    Logistic,
    NaiveBayes,
    Knn,
    Svm,
    Mlp,
    Tree,
    BayesNet,
    Adjusted,
    Bagged,
    Indicated,
    Selected,
)
PARTS = (Schema, Column, Design, Kernel, Learned, Network, Search)
RECORDS = {kind.__name__: kind for kind in MODELS + PARTS}
HOLDS_ROWS = "this model holds patients' rows (kNN and SVM do); protect the file like the data"


def save(model: Model, path: Source, *, about: dict[str, Any] | None = None) -> None:
    """Write a model, with any plain facts `about` it. Warns if it holds training rows."""
    body = _plain(model)
    holds_rows = any(isinstance(part, Knn | Svm) for part in nested(model))
    head = {"format": FORMAT, "version": VERSION, "written_by": f"refimpl {__version__}"}
    head |= {"holds_patient_rows": holds_rows, "about": about or {}, "sha256": _digest(body)}
    if holds_rows:
        warnings.warn(HOLDS_ROWS, stacklevel=2)
    write_text(path, json.dumps(head | {"model": body}, allow_nan=False) + "\n")


def load(source: Source) -> Model:
    """Read a model that `save` wrote."""
    return load_with_facts(source)[0]


def load_with_facts(source: Source) -> tuple[Model, dict[str, Any]]:
    """The model, and what was saved `about` it."""
    text = read_text(source)
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(
            f"{source} is damaged, or not a saved model: it is not whole JSON"
        ) from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError(f"{source} is not a saved refimpl model")
    if (version := saved.get("version")) != VERSION:
        raise InputError(
            f"{source} has format version {version!r}, but this release reads version {VERSION}; "
            "a newer file needs a newer refimpl"
        )
    try:
        if saved["sha256"] != _digest(saved["model"]):
            raise ValueError("its checksum does not match")
        model = _built(saved["model"])
        _try_out(model)
        return cast(Model, model), dict(saved["about"])
    except Exception as error:  # whatever a wrong field sets off, the cause is the same
        raise InputError(f"{source} is damaged: {error}") from None


def nested(model: object) -> Iterator[object]:
    """A model, and all that it wraps."""
    yield model
    for inner in (model.model,) if hasattr(model, "model") else getattr(model, "models", ()):
        yield from nested(inner)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        flat = [None if v != v else v for v in value.ravel().tolist()]
        # Sums round differently along other strides, so the layout is restored too.
        layout = (
            {"layout": "F"} if value.flags.f_contiguous and not value.flags.c_contiguous else {}
        )
        kind = "float" if value.dtype.kind == "f" else "int"
        return {"array": kind, "shape": list(value.shape), **layout, "values": flat}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if type(value) in RECORDS.values():
        return {"record": type(value).__name__} | {k: _plain(v) for k, v in vars(value).items()}
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise InputError(f"only refimpl's own models can be saved, not a {type(value).__name__}")
    return value


def _built(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_built, value))
    if not isinstance(value, dict):
        return value
    if "array" in value:
        flat = np.array(value["values"], dtype={"float": float, "int": np.intp}[value["array"]])
        return flat.reshape(value["shape"]).copy(order=value.get("layout", "C"))
    kind = RECORDS[value["record"]]
    return kind(*(_built(value[field.name]) for field in fields(kind)))


def _try_out(model: Any) -> None:
    """Predict one row, after ruling out what would keep a prediction from ending."""
    for part in nested(model):
        if not isinstance(part, MODELS):
            raise TypeError("it holds no model")
        if (
            isinstance(part, Tree)
            and (part.first_child <= np.arange(len(part.column)))[part.branches > 0].any()
        ):
            raise ValueError("its nodes form a loop")
        if isinstance(part, Svm) and part.kernel.degree > MAX_DEGREE:
            raise ValueError("its kernel's degree is past the limit")
    with np.errstate(all="ignore"):
        p = model.probabilities(np.full((1, len(model.schema.names)), np.nan))
    if p.shape != (1, len(model.schema.classes)) or not abs(p.sum() - 1) < 1e-6:
        raise ValueError("it gives no probabilities")
    decide(model, p)


def _digest(body: Any) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True, allow_nan=False).encode()).hexdigest()
