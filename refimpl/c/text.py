"""Numbers and users' text as C source."""

import re
import textwrap
from collections.abc import Iterable

import numpy as np

from ..errors import InputError
from ..records import Array

WIDTH = 100
INTEGERS = {
    "signed char": "i1",
    "unsigned char": "u1",
    "short": "i2",
    "unsigned short": "u2",
    "int": "i4",
}


def narrowest(values: Array) -> str:
    """The smallest C type that holds these whole numbers; but always `short` for int16."""
    if values.dtype == np.int16:
        return "short"
    low, high = values.min(initial=0), values.max(initial=0)
    limits = {name: np.iinfo(dtype) for name, dtype in INTEGERS.items()}
    return next(name for name, limit in limits.items() if limit.min <= low and high <= limit.max)


def number(value: float, single: bool) -> str:
    """The shortest literal that gives back this number, in single or double precision."""
    if not np.isfinite(value):
        return "NAN" if np.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
    if not single:
        return repr(float(value))
    if abs(value) > float(np.finfo(np.float32).max):
        raise InputError(f"the model holds the number {value:.3g}, too large for single precision")
    return f"{np.float32(value)!s}f"


def initialiser(declaration: str, items: Iterable[str]) -> str:
    """`declaration = {items};`, in lines. C has no empty array, so that gets a 0."""
    text = ", ".join(items) or "0"
    if len(declaration) + len(text) + len(" = {};") <= WIDTH:
        return f"{declaration} = {{{text}}};"
    lines = re.findall(rf"(\S.{{0,{WIDTH - 6}}}(?:,|$)) ?", text)
    return f"{declaration} = {{\n    " + "\n    ".join(lines) + "\n};"


def wrapped(start: str, items: Iterable[str], end: str) -> str:
    """A call or a function's head, broken between its arguments where it is too long."""
    lines = [start]
    for item in items:
        if len(lines[-1]) + len(item) + len(end) > WIDTH:
            lines[-1] = lines[-1].rstrip()
            lines.append(" " * len(start))
        lines[-1] += item + ", "
    return "\n".join(lines).removesuffix(", ") + end


def block(body: str) -> str:
    """A function's statements, between braces."""
    return "{\n" + textwrap.indent(textwrap.dedent(body).strip("\n ").rstrip(), "    ") + "\n}"


def string(text: object) -> str:
    """A literal of the text's UTF-8 bytes. It can end no string or comment, nor be a trigraph."""

    def escaped(match: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in match[0].encode(errors="replace"))

    return '"' + re.sub(r'[^ -~]|["\\]|(?<=\?)\?|(?<=/)\*|\*(?=/)', escaped, str(text)) + '"'
