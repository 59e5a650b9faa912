"""What every sampler obeys. A law returns if it holds, and raises `Broken` if it does not."""

from collections.abc import Callable

import numpy as np

from ..records import Array
from ..samplers.resampled import Resampled
from ..settings import open_settings
from .examples import as_dataset, gulf, renamed, unit_change
from .explain import audit_rows
from .trials import Trial, applies, leaves_its_input_unchanged, require
from .verify import verify


def returns_a_table(trial: Trial) -> None:
    x, y = trial.rows(trial.result)
    given = trial.data.encoded
    require(
        y.ndim == 1 and x.shape == (len(y), given.shape[1]),
        f"from rows of shape {given.shape} it made x of shape {x.shape} and y of shape {y.shape}",
    )
    complete = ~np.isnan(given).any(axis=0)
    require(np.isfinite(x[:, complete]).all(), "it put NaN or infinity into a complete column")
    for j in np.flatnonzero(trial.data.categorical):
        held = x[~np.isnan(x[:, j]), j]
        require(np.isin(held, given[:, j]).all(), f"it made up a level in column {j}")


def keeps_every_class(trial: Trial) -> None:
    labels, classes = set(trial.rows(trial.result)[1].tolist()), set(trial.data.classes)
    require(labels == classes, f"the classes {sorted(classes)} became {sorted(labels)}")


def repeats_itself(trial: Trial) -> None:
    _require_same(trial.rows(trial.rerun(trial.data)), trial.rows(trial.result))


def ignores_the_names_of_labels(trial: Trial) -> None:
    x, y = trial.rows(trial.result)
    under_new_names = trial.rows(trial.rerun(as_dataset(renamed(trial.table))))
    _require_same(under_new_names, (x, renamed({"y": y.astype(int)})["y"]))


def ignores_the_unit(trial: Trial) -> None:
    x, y = trial.rows(trial.result)
    factor = unit_change(trial.table, trial.seed)
    in_new_unit = as_dataset(trial.table | {"x": trial.table["x"] * factor})
    _require_same(trial.rows(trial.rerun(in_new_unit)), (x * factor, y))


def keeps_rows_with_their_class(trial: Trial) -> None:
    """Where a gulf lies between two classes, no row crosses it or strays as far the other way."""
    data, apart = trial.data, gulf(trial.data)
    applies(apart is not None)
    x, y = trial.rows(trial.result)
    for label, rows in zip(data.classes, data.members):
        away = np.abs(x[y == label] - data.encoded[rows].mean(axis=0)) / apart
        strays = (away > 0.75).all(axis=1)  # Borderline-SMOTE2 goes half of the way
        require(not strays.any(), f"{strays.sum()} rows of class {label} lie far from that class")


def meets_the_ratio(trial: Trial) -> None:
    """By growing the smaller classes, by shrinking the larger ones, or by weights."""
    applies(not trial.on_arrays and "ratio" in open_settings(trial.method))
    ratio, data = (1.0, 0.7, 0.3)[trial.seed % 3], trial.data
    result = trial.run(data, ratio=ratio)
    while stages := getattr(getattr(result, "origin", None), "stages", None):
        result = stages[0]  # later stages clean
    out = result.data if isinstance(result, Resampled) else result
    grown = np.maximum(data.counts, round(ratio * data.counts.max()))
    shrunk = np.minimum(data.counts, round(data.counts.min() / ratio))
    weighted = np.maximum(data.totals, ratio * data.totals.max())
    require(
        out.counts.tolist() in (grown.tolist(), shrunk.tolist())
        or (len(out) == len(data) and np.allclose(out.totals, weighted)),
        f"at ratio={ratio}, classes of {data.counts.tolist()} rows became {out.counts.tolist()}",
    )


def replays_from_its_origin(trial: Trial) -> None:
    applies(isinstance(trial.result, Resampled))
    failed = verify(trial.result, trial.data).failed
    require(not failed, "verify denies that " + "; ".join(failed))


def interpolates_between_neighbours(trial: Trial) -> None:
    result = trial.result.data if isinstance(trial.result, Resampled) else trial.result
    rows = trial.rows(result) if trial.on_arrays else result
    findings = audit_rows(trial.data, rows, expect="smote").findings
    require(not findings, "; ".join(map(str, findings)))


def _require_same(found: tuple[Array, Array], expected: tuple[Array, Array]) -> None:
    (x, y), (expected_x, expected_y) = found, expected
    require(len(y) == len(expected_y), f"it gave {len(expected_y)} rows, and then {len(y)}")
    differ = ~np.isclose(x, expected_x, rtol=1e-12, atol=0, equal_nan=True).all(axis=1)
    differ |= y != expected_y
    require(not differ.any(), f"{differ.sum()} of {len(y)} rows differ")


SAMPLER_LAWS: dict[str, Callable[[Trial], None]] = {
    "it returns a table of the same columns": returns_a_table,
    "it keeps every class": keeps_every_class,
    "it leaves its input unchanged": leaves_its_input_unchanged,
    "the same seed gives the same rows": repeats_itself,
    "the names of the labels do not matter": ignores_the_names_of_labels,
    "the unit of the numbers does not matter": ignores_the_unit,
    "rows stay with their class": keeps_rows_with_their_class,
    "it meets the ratio": meets_the_ratio,
    "its rows follow from its origin": replays_from_its_origin,
}
SMOTE_LAWS = {"new rows lie between near neighbours": interpolates_between_neighbours}
