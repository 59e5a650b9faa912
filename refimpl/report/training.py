"""What `train` says of a model, from the cross-validation around its whole fit.

The calibration intercept is left out. Each fold's model is calibrated on rows like those it is
tested on, so the pooled intercept is near 0 by construction, and says nothing of the saved model.
"""

import math
from collections.abc import Sequence
from typing import Any

from ..classifiers.model import Model, holds_rows, threshold
from ..evaluation.scores import Scores
from ..metrics.catalogue import METRICS
from ..text import aligned, number
from .data import data_dict
from .measures import plain, span, title
from .methods_text import method_names
from .models import describe
from .summary import protocol


def expectation(scores: Scores) -> str:
    """Where the figures come from."""
    return f"Expected performance, from {protocol(scores.splits)} around the whole fit:"


def expected_rows(scores: Scores) -> list[list[str]]:
    """Each metric that is defined, under the headings."""
    rows = [["", "value", "95% interval"]]
    for name in METRICS:
        if not math.isnan(value := scores.estimate(name).value):
            rows.append([title(name), number(value), span(scores.interval(name))])
    data = scores.splits.data
    if data.schema.positive_index is None:
        rows += [[f"recall {c}", number(r), ""] for c, r in zip(data.classes, scores.recalls)]
    else:
        rows.append([title("calibration_slope"), number(scores.calibration_slope, 2), ""])
    return rows


def expected_text(scores: Scores) -> str:
    """The table of expected performance."""
    return f"{expectation(scores)}\n{aligned(expected_rows(scores))}"


def training_dict(model: Model, scores: Scores, notes: Sequence[str]) -> dict[str, Any]:
    """The data, the model and its expected performance, as plain values for JSON."""
    data, (classifier, sampler) = scores.splits.data, method_names(model)
    return {
        "data": data_dict(data),
        "protocol": protocol(scores.splits),
        "model": {
            "classifier": classifier,
            "sampler": sampler,
            "threshold": None if data.schema.positive_index is None else threshold(model),
            "holds_patient_rows": holds_rows(model),
            "description": describe(model),
        },
        "performance": {
            **{name: plain(scores.estimate(name).value) for name in METRICS},
            "calibration_slope": plain(scores.calibration_slope),
            "recalls": dict(zip(map(str, data.classes), map(plain, scores.recalls))),
            "intervals": {name: list(map(plain, scores.interval(name))) for name in METRICS},
        },
        "notes": list(notes),
    }
