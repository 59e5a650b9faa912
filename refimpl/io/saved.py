"""Models as versioned JSON. Loading builds only records that `kinds.py` lists, and runs no code.

The names of these records and of their fields are the file format: renaming one needs a new
version, and a migration. A field that a file lacks takes its default.
"""

import dataclasses
import hashlib
import json
import warnings
from typing import Any, cast

import numpy as np

from ..classifiers.kinds import MODELS, RECORDS, find
from ..classifiers.model import Model, check_model, decide, holds_rows, nested
from ..errors import InputError
from ..version import __version__
from .files import Source, read_text, write_text

FORMAT, VERSION = "refimpl-model", 2
HOLDS_ROWS = "this model holds patients' rows (kNN and SVM do); protect the file like the data"


def save(model: Model, path: Source, *, about: dict[str, Any] | None = None) -> None:
    """Write a model as JSON. Warns if it holds training rows.

    Args:
        model: one that this package's own learners fitted.
        path: the file to write.
        about: any plain facts to keep with it, for people.
    """
    check_model(model)
    body = _plain(model)
    head = {"format": FORMAT, "version": VERSION, "written_by": f"refimpl {__version__}"}
    head |= {"holds_patient_rows": holds_rows(model), "about": about or {}, "sha256": _digest(body)}
    warn_of_rows(model)
    write_text(path, json.dumps(head | {"model": body}, allow_nan=False) + "\n")


def warn_of_rows(model: Model) -> None:
    """Warn the caller's caller, if what is written from this model will hold training rows."""
    if holds_rows(model):
        warnings.warn(HOLDS_ROWS, stacklevel=3)


def load(source: Source) -> Model:
    """Read a model that `save` wrote, in this release or an earlier one.

    Args:
        source: the file.

    Returns:
        The model, which predicts exactly as it did.
    """
    return load_with_facts(source)[0]


def load_with_facts(source: Source) -> tuple[Model, dict[str, Any]]:
    """The model, and what was saved `about` it."""
    saved = _parsed(source)
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError(f"{source} is not a saved refimpl model")
    if (version := saved.get("version")) not in range(1, VERSION + 1):
        raise InputError(
            f"{source} has format version {version!r}, but this release reads up to {VERSION}; "
            "a newer file needs a newer refimpl"
        )
    try:
        if saved["sha256"] != _digest(saved["model"]):
            raise ValueError("its checksum does not match")
        model = _built(saved.pop("model"))
        _try_out(model)
        return cast(Model, model), dict(saved["about"])
    except MemoryError:
        raise
    except Exception as error:  # whatever a wrong field sets off, the cause is the same
        raise InputError(f"{source} is damaged: {error}") from None


def _parsed(source: Source) -> Any:
    text = read_text(source)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        problem = "is damaged, or not a saved model: it is not whole JSON"
        raise InputError(f"{source} {problem}") from None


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
    if (name := type(value).__name__) in RECORDS and type(value) is find(RECORDS[name]):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        if callable(fields.get("sampler")):  # a file holds no code, so it gets the name
            from ..evaluation.methods import sampler_spec

            fields["sampler"] = sampler_spec(fields["sampler"])
        return {"record": name} | {key: _plain(field) for key, field in fields.items()}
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
    fields = {key: _built(field) for key, field in value.items() if key != "record"}
    return find(RECORDS[value["record"]])(**fields)


def _try_out(model: Any) -> None:
    """Predict one row, after ruling out what would keep a prediction from ending."""
    part: Any
    for part in nested(model):
        if type(part).__name__ not in MODELS:
            raise TypeError("it holds no model")
        if hasattr(part, "check"):
            part.check()
    with np.errstate(all="ignore"):
        p = model.probabilities(np.full((1, len(model.schema.names)), np.nan))
    if p.shape != (1, len(model.schema.classes)) or not abs(p.sum() - 1) < 1e-6:
        raise ValueError("it gives no probabilities")
    decide(model, p)


def _digest(body: Any) -> str:
    digest = hashlib.sha256()
    for piece in json.JSONEncoder(sort_keys=True, allow_nan=False).iterencode(body):
        digest.update(piece.encode())  # the whole text at once takes far more memory
    return digest.hexdigest()
