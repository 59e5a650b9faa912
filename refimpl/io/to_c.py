"""`to_c`: the whole predictor as one C99 file, with its names and a self-test."""

import re
from contextlib import suppress

import numpy as np

from ..c.program import Program
from ..c.text import initialiser, number, string
from ..classifiers.model import Model, check_model, decide, decision_weights, holds_rows
from ..data.schema import Column, Schema
from ..data.values import spelling
from ..errors import InputError
from ..records import Array
from ..version import __version__
from .saved import HOLDS_ROWS, warn_of_rows

TEST_ROWS = 12
FINEST = 1e-3  # the share of a column's range that single precision must resolve


def to_c(model: Model, *, name: str = "model", single: bool = False) -> str:
    """A model as C99: constant tables and an evaluator that needs only `math.h`.

    Warns if the model holds training rows, since the C then holds them too.

    Args:
        model: one that this package's own learners fitted, with any wrappers.
        name: the prefix of what the file defines, such as `model_probabilities`.
        single: compute in `float`, and take and give `float`, in place of `double`.

    Returns:
        The text of the file. Its opening comment lists the columns, levels and classes.

    >>> source = ri.to_c(ri.fit_logistic(ri.read_table("haberman")), name="survival")
    >>> "void survival_probabilities(const double *x, double *p)" in source
    True
    """
    check_model(model)
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(f"name must be a letter and then letters, digits or _, not {name!r}")
    c, real = Program(single), "float" if single else "double"
    whole = _after_markers(c, model.schema, c.model(model))
    if single:
        _check_resolution(model.schema)
    parts = (
        _opening_comment(model, name, real),
        f"#include <math.h>\n\ntypedef {real} real;",
        _names(model.schema, name),
        c.source(),
        _entry_points(c, model, name, real, whole),
        _self_test(c, model, name),
    )
    warn_of_rows(model)
    return "\n\n".join(parts) + "\n"


def _after_markers(c: Program, schema: Schema, function: str) -> str:
    """The function, on rows whose markers for a missing value, such as 999, have become NAN."""
    pairs = [(j, v) for j, column in enumerate(schema.columns) for v in _markers(column)]
    if not pairs:
        return function
    body = f"""
        real row[{c.workspace(len(schema.columns))}];
        for (int j = 0; j < {len(schema.columns)}; j++) row[j] = x[j];
        for (int i = 0; i < {len(pairs)}; i++) if (x[column[i]] == marker[i]) row[column[i]] = NAN;
        {function}(row, p);
    """
    column, marker = map(np.array, zip(*pairs))
    about = "A value that stood for a missing one in training does so here."
    return c.function("unmarked", about, body, column=column, marker=marker)


def _markers(column: Column) -> list[float]:
    """The numbers that mean "missing". A category has none, since its value is an index."""
    numbers = []
    for text in column.missing if column.levels is None else ():
        with suppress(ValueError):
            numbers.append(float(text))
    return [value for value in numbers if np.isfinite(value)]


def _check_resolution(schema: Schema) -> None:
    for column, (low, high) in zip(schema.columns, _ranges(schema)):
        size, limits = max(abs(low), abs(high)), np.finfo(np.float32)
        blurred = max(size * float(limits.eps), float(limits.tiny)) > FINEST * (high - low) > 0
        if blurred or size > float(limits.max) / 1e3:
            raise InputError(
                f"single precision cannot resolve column {column.name!r}, which runs from "
                f"{low:.12g} to {high:.12g}; shift or rescale it, or use double precision"
            )


def _ranges(schema: Schema) -> Array:
    unknown = np.tile([0.0, 1.0], (len(schema.columns), 1))
    return unknown if schema.ranges is None else np.nan_to_num(schema.ranges)


def _opening_comment(model: Model, name: str, real: str) -> str:
    schema = model.schema
    lines = [f"Predicts {string(schema.target)}. Written by refimpl {__version__}.", ""]
    if holds_rows(model):
        lines += [f"WARNING: {HOLDS_ROWS}.", ""]
    lines += [
        f"void {name}_probabilities(const {real} *x, {real} *p);",
        f"int {name}_predict(const {real} *x);    the class's index, at the model's threshold",
        "",
        "A category is its level's index. NAN, or an index that is no level's, is missing.",
    ]
    for j, column in enumerate(schema.columns):
        levels = [f"{i} {string(spelling(v))}" for i, v in enumerate(column.levels or ())]
        kind = "a number" if column.levels is None else ", ".join(levels)
        markers = "".join(f"; {spelling(value)} is missing" for value in _markers(column))
        lines.append(f"  x[{j}] {string(column.name)}: {kind}{markers}")
    lines += [f"  p[{k}] {string(spelling(label))}" for k, label in enumerate(schema.classes)]
    lines += [
        "",
        "Do not compile with -ffast-math, which assumes that there is no NAN. To test a build:",
        f"  cc -std=c99 -D{name.upper()}_SELF_TEST {name}.c -lm && ./a.out",
    ]
    return "/*\n" + "".join(f" * {line}".rstrip() + "\n" for line in lines) + " */"


def _names(schema: Schema, name: str) -> str:
    def listed(labels: tuple[object, ...]) -> str:
        return "{" + "".join(f"{string(spelling(label))}, " for label in labels) + "0}"

    levels = "".join(
        f"    (const char *const[]){listed(column.levels)},\n" if column.levels else "    0,\n"
        for column in schema.columns
    )
    return (
        f"#define {name.upper()}_COLUMNS {len(schema.columns)}\n"
        f"#define {name.upper()}_CLASSES {len(schema.classes)}\n\n"
        "/* Names in UTF-8. Each list ends in a null pointer; a numeric column has no list. */\n"
        f"const char *const {name}_columns[] = {listed(schema.names)};\n"
        f"const char *const {name}_classes[] = {listed(schema.classes)};\n"
        f"const char *const *const {name}_levels[] = {{\n{levels}}};"
    )


def _entry_points(c: Program, model: Model, name: str, real: str, whole: str) -> str:
    return f"""\
void {name}_probabilities(const {real} *x, {real} *p)
{{
    {whole}(x, p);
}}

/* The class with the greatest probability times its weight, which is what sets the threshold. */
int {name}_predict(const {real} *x)
{{
    {c.declare("weight", decision_weights(model).astype(float))}
    real p[{name.upper()}_CLASSES];
    int best = 0;
    {name}_probabilities(x, p);
    for (int k = 1; k < {name.upper()}_CLASSES; k++)
        if (p[k] * weight[k] > p[best] * weight[best]) best = k;
    return best;
}}"""


def _self_test(c: Program, model: Model, name: str) -> str:
    rows, tolerance, macro = _synthetic_rows(model.schema), c.tolerance, name.upper()
    p, weights = model.probabilities(rows), decision_weights(model)
    ranked = np.sort(p * weights, axis=1)
    is_tie = ranked[:, -1] - ranked[:, -2:][:, 0] <= 2 * tolerance * weights.max()
    return f"""\
#ifdef {macro}_SELF_TEST
/* Synthetic rows, and refimpl's answers. The class is -1 where rounding could decide it. */
{c.declare("test_x", rows)}
{c.declare("test_p", p)}
{initialiser("static const int test_class[]", map(str, np.where(is_tie, -1, decide(model, p))))}

/* The number of rows on which this build disagrees. */
int {name}_self_test(void)
{{
    const real tolerance = {number(tolerance, c.single)};
    int failures = 0;
    for (int i = 0; i < {len(rows)}; i++) {{
        const real *x = test_x + i * {macro}_COLUMNS, *expected = test_p + i * {macro}_CLASSES;
        real p[{macro}_CLASSES];
        int agrees = test_class[i] < 0 || {name}_predict(x) == test_class[i];
        {name}_probabilities(x, p);
        for (int k = 0; k < {macro}_CLASSES; k++)
            agrees &= p[k] - expected[k] <= tolerance && expected[k] - p[k] <= tolerance;
        failures += !agrees;
    }}
    return failures;
}}

#ifndef {macro}_NO_MAIN
int main(void)
{{
    return {name}_self_test();
}}
#endif
#endif"""


def _synthetic_rows(schema: Schema) -> Array:
    """Uniform within the training ranges, with gaps in every other row. None is a patient's."""
    rng, (low, high) = np.random.default_rng(0), _ranges(schema).T
    u = rng.random((TEST_ROWS, len(schema.columns)))
    rows = np.where(
        schema.categorical, np.floor(u * Program.levels(schema)), low + u * (high - low)
    )
    gaps = rng.random(rows.shape) < min(0.3, 5 / rows.shape[1])
    gaps[::2] = False
    return np.where(gaps | (schema.categorical & (Program.levels(schema) == 0)), np.nan, rows)
