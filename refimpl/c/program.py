"""The tables and functions of a C file, as the models add them.

Every function is `void f(const real *x, real *p)`: from a row in a model's own columns and codes,
to its probabilities or to a step on the way. Equal tables and equal evaluators are written once,
so the fifty trees of an ensemble share one loop.
"""

import re
from collections import Counter
from collections.abc import Sequence
from textwrap import dedent
from typing import Any

import numpy as np

from ..data.design import FARTHEST, Design
from ..data.schema import Schema
from ..errors import InputError
from ..records import Array
from .helpers import HELPERS
from .text import block, initialiser, narrowest, number, wrapped

MAX_NUMBERS = 2_000_000  # in all the tables
MAX_WORKSPACE = 100_000  # numbers in one array on the stack
ROW = ("const real *x", "real *p")


class Program:
    """What has been written so far."""

    def __init__(self, single: bool) -> None:
        self.single = single
        self.tolerance = 1e-4 if single else 1e-9  # on a probability
        self.tables: dict[tuple[str, bytes], tuple[str, Array]] = {}
        self.functions: dict[tuple[Any, ...], tuple[str, str]] = {}
        self.stems: Counter[str] = Counter()
        self.numbers = 0

    def model(self, model: Any) -> str:
        """Write a model, and return the name of the function that gives its probabilities."""
        if not hasattr(model, "c_form"):
            raise InputError(f"only refimpl's own models have a C form, not {type(model).__name__}")
        classes = len(model.schema.classes)
        present = getattr(model, "present", np.arange(classes))
        if len(present) == classes > 1:
            return str(model.c_form(self))
        seen = f"{model.c_form(self)}(x, seen);" if len(present) > 1 else "(void)x;"
        body = f"""
            real seen[{len(present)}] = {{1}};
            {seen}
            for (int k = 0; k < {classes}; k++) p[k] = 0;
            for (int k = 0; k < {len(present)}; k++) p[present[k]] = seen[k];
        """
        about = "A class that had no training rows gets 0."
        return self.function("all_classes", about, body, present=present)

    def inner(self, schema: Schema, model: Any) -> str:
        """Like `model`, for rows in the codes of `schema`, whose levels the model may lack."""
        name = self.model(model)
        pairs = list(zip(schema.columns, model.schema.columns))
        changed = [j for j, (have, want) in enumerate(pairs) if have.levels != want.levels]
        if not changed:
            return name
        codes = []
        for j in changed:
            have, want = pairs[j]
            code = {level: i for i, level in enumerate(want.levels or ())}
            codes.append([code.get(level, -1) for level in (None, *(have.levels or ()))])
        body = f"""
            real row[{self.workspace(len(pairs))}];
            for (int j = 0; j < {len(pairs)}; j++) row[j] = x[j];
            for (int i = 0; i < {len(changed)}; i++) {{
                int level = level_of(x[column[i]], levels[column[i]]);
                row[column[i]] = (real)code[start[i] + 1 + level];
            }}
            {name}(row, p);
        """
        return self.function(
            "recoded",
            "The row in the inner model's codes, where -1 is a level that it never saw.",
            body,
            column=np.array(changed),
            levels=self.levels(schema),
            start=self.starts(codes)[:-1],
            code=np.concatenate(codes),
        )

    def mean(self, schema: Schema, models: Sequence[Any], weights: Array) -> str:
        """Write the weighted mean of several models' probabilities."""
        classes, names = len(schema.classes), [self.inner(schema, model) for model in models]
        members = initialiser("static void (*const member[])(const real *, real *)", names)
        body = f"""
            real each[{classes}];
            for (int k = 0; k < {classes}; k++) p[k] = 0;
            for (int m = 0; m < {len(models)}; m++) {{
                member[m](x, each);
                for (int k = 0; k < {classes}; k++) p[k] += vote[m] * each[k];
            }}
            normalise(p, {classes});
        """
        about = "The mean of the members' probabilities, weighted by their votes."
        return self.function("mean", about, members + dedent(body), vote=weights)

    def linear(self, schema: Schema, design: Design, weights: Array) -> str:
        """A function that gives `weights @ (1, design(row))`: an output for each row of it."""
        used = design.factor != 0
        bias, slopes = weights[:, 0], weights[:, 1:][:, used]
        centre, is_level = design.centre[used], design.level[used] >= 0
        body = f"""
            for (int u = 0; u < {len(bias)}; u++) p[u] = bias[u];
            for (int i = 0; i < {used.sum()}; i++, weights += {len(bias)}) {{
                real value = x[source[i]];
                real z = levels[i] ? indicator(value, levels[i], level[i], mean[i])
                                   : standardised(value, mean[i], *factor++);
                if (z == 0) continue;
                for (int u = 0; u < {len(bias)}; u++) p[u] += weights[u] * z;
            }}
        """
        return self.function(
            "linear",
            "Weighted sums of the standardised numbers and the levels' indicators.",
            body,
            **self._design(schema, design, used),
            # With their means taken into the bias, most indicators are 0 and cost nothing.
            bias=bias - slopes[:, is_level] @ centre[is_level],
            weights=slopes.T,
        )

    def design(self, schema: Schema, design: Design) -> tuple[str, Array]:
        """A function that gives the columns of `design(row)` that vary, and which those are."""
        used = design.factor != 0
        body = f"""
            for (int i = 0; i < {used.sum()}; i++) {{
                real value = x[source[i]];
                p[i] = levels[i] ? indicator(value, levels[i], level[i], mean[i]) - mean[i]
                                 : standardised(value, mean[i], *factor++);
            }}
        """
        about = "The standardised numbers and the levels' centred indicators."
        return self.function("design", about, body, **self._design(schema, design, used)), used

    def _design(self, schema: Schema, design: Design, used: Array) -> dict[str, Array]:
        return {
            "source": design.source[used],
            "levels": self.levels(schema)[design.source[used]],
            "level": design.level[used],
            "mean": design.centre[used],
            "factor": design.factor[used & (design.level < 0)],
        }

    def function(self, stem: str, about: str, body: str, **constants: Array | float) -> str:
        """Write a function of `x` and `p`, whose body may use the constants. Returns its name.

        An array becomes a flat table, row by row.
        """
        parameters, arguments = list(ROW), ["x", "p"]
        for key, value in constants.items():
            if isinstance(value, np.ndarray):
                parameters.append(f"const {_type_of(value)} *{key}")
                arguments.append(self._table(key, value))
            elif isinstance(value, float):
                parameters.append(f"real {key}")
                arguments.append(number(value, self.single))
            else:
                parameters.append(f"int {key}")
                arguments.append(str(value))
        if not constants:
            return self._define(stem, about, parameters, body)
        evaluator = self._define(f"evaluate_{stem}", about, parameters, body)
        return self._define(stem, "", list(ROW), wrapped(f"{evaluator}(", arguments, ");"))

    def _define(self, stem: str, about: str, parameters: list[str], body: str) -> str:
        if (key := (*parameters, body)) not in self.functions:
            name = self._name(stem)
            head = wrapped(f"static void {name}(", parameters, ")")
            comment = f"/* {about} */\n" if about else ""
            self.functions[key] = name, f"{comment}{head}\n{block(body)}"
        return self.functions[key][0]

    def _table(self, stem: str, values: Array) -> str:
        if (key := (values.dtype.str, values.tobytes())) not in self.tables:
            self.check_room(values.size)
            self.numbers += values.size
            self.tables[key] = self._name(stem), values.ravel()
        return self.tables[key][0]

    def check_room(self, count: int) -> None:
        """Refuse a table of so many numbers, if it would take the program past its limit."""
        if self.numbers + count > MAX_NUMBERS:
            raise InputError(f"the model's C tables would pass {MAX_NUMBERS:,} numbers")

    def check_rounding(self, size: float) -> None:
        """Refuse single precision for log odds that are left when terms of this size cancel."""
        if self.single and size * np.finfo(np.float32).eps / 2 > self.tolerance:
            raise InputError(
                f"single precision cannot keep this model's probabilities within "
                f"{self.tolerance:g}, as its terms nearly cancel; use double precision"
            )

    def _name(self, stem: str) -> str:
        self.stems[stem] += 1
        return f"{stem}_{self.stems[stem]}"

    def thresholds(self, values: Array) -> Array:
        """Thresholds for `value > threshold`, in this program's precision.

        A midpoint such as (0.1 + 0.7) / 2 comes out a hair under the measurement 0.4, and single
        precision rounds both to one number. The next lower one keeps 0.4 on its side.
        """
        if not self.single:
            return values
        with np.errstate(over="ignore"):
            rounded = values.astype(np.float32)
        excess = rounded.astype(str).astype(float) - values  # of the nearest short decimal
        is_under = (excess > 0) & (excess < 1e-14 * np.abs(values))
        return np.where(is_under, np.nextafter(rounded, -np.inf), rounded).astype(float)

    @staticmethod
    def levels(schema: Schema) -> Array:
        """How many levels each column has; 0 if it is numeric."""
        return np.array([len(column.levels or ()) for column in schema.columns])

    @staticmethod
    def starts(parts: Any) -> Array:
        """Where each part starts once they are joined, and then where the last one ends."""
        return np.cumsum([0, *(np.size(part) for part in parts)])

    @staticmethod
    def workspace(size: int) -> int:
        """The length to declare for an array on the stack."""
        if size > MAX_WORKSPACE:
            raise InputError(
                f"the model's C form needs {size:,} numbers of working memory; "
                f"the limit is {MAX_WORKSPACE:,}"
            )
        return max(1, int(size))

    def declare(self, name: str, values: Array) -> str:
        """A constant table."""
        flat = values.ravel().tolist()
        items = (
            (number(v, self.single) for v in flat) if values.dtype.kind == "f" else map(str, flat)
        )
        return initialiser(f"static const {_type_of(values)} {name}[]", items)

    def source(self) -> str:
        """The tables, then the helpers that are called, then the functions."""
        code = "\n\n".join(text for _, text in self.functions.values())
        for name, helper in reversed(HELPERS.items()):
            if f"{name}(" in code:
                code = f"{helper.strip()}\n\n{code}"
        code = code.replace("FARTHEST", number(FARTHEST, self.single))
        code = code.replace("HUGE_REAL", number(1e25 if self.single else 1e250, self.single))
        if self.single:
            code = re.sub(r"\b(exp|log|log1p|pow|tanh|fabs)\((?![^\n]*\*/)", r"\1f(", code)
        tables = "\n".join(self.declare(*table) for table in self.tables.values())
        return f"{tables}\n\n{code}"


def _type_of(values: Array) -> str:
    return "real" if values.dtype.kind == "f" else narrowest(values)
