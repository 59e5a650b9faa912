"""Reading Weka's ARFF, dense or sparse, and KEEL's variant of it."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from ..data.frame import checked_names
from ..data.schema import find_columns, positions
from ..data.values import is_number
from ..errors import InputError, listing
from ..limits import check_size
from .cells import as_cell
from .sheet import Cells, Sheet

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|[{{}},%]|\d+\s+(?:{_QUOTED})|[^\s{{}},%][^{{}},%]*")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]+)(.*)", re.IGNORECASE)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_KINDS = {
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "string": "string",
    "date": "date",
    "{": "nominal",
}
_MISSING = ("?", "<null>", "")


def is_arff(lines: Iterable[str]) -> bool:
    """Whether the first line that is not a comment is a declaration."""
    first = next((line for _, line in _content(lines)), "")
    return bool(re.match(r"@(relation|attribute)\s", first + " ", re.IGNORECASE))


def read_arff(lines: list[str], source: str) -> Sheet:
    """The columns, with a missing value as an empty cell."""
    content = _content(lines)
    names, kinds, levels, roles = _declarations(content)
    check_size(len(lines), len(names))
    # An omitted sparse value is 0, which for a nominal column is its first level.
    zeros = [own[0] if own else "0" for own in levels]
    numbers, flat, weights = [], [], []
    for number, line in content:
        try:
            cells, weight = _row(line, zeros)
        except InputError as error:
            raise InputError(f"line {number} {error}: {line[:60]!r}") from None
        numbers.append(number)
        weights.append(weight)
        flat += cells
    if not numbers:
        raise InputError("there are no rows after @data")
    columns: list[Cells] = []
    for j, own in enumerate(levels):
        cells = flat[j :: len(names)]
        distinct = list(dict.fromkeys(cells))
        declared = [*own, ""] if own else distinct
        spelled = {}
        for cell, place in zip(distinct, positions(distinct, declared)):
            if place is None:
                where = f"line {numbers[cells.index(cell)]}, column {names[j]!r}"
                raise InputError(f"{where}: {cell!r} is not one of {listing(own or ())}")
            spelled[cell] = as_cell(declared[place])
        columns.append([spelled[cell] for cell in cells])
    inputs, outputs = (
        tuple(find_columns(roles.get(k, ()), names, k)) for k in ("@input", "@output")
    )
    return Sheet(
        source,
        tuple(names),
        columns,
        numbers,
        [as_cell(name) for name in names],
        decimal=".",
        missing=frozenset({""}),
        kinds=dict(enumerate(kinds)),
        inputs=inputs or None,
        output=outputs[0] if outputs else None,
        weights=np.array(weights) if set(weights) != {1} else None,
    )


def _content(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    stripped = enumerate(map(str.strip, lines), 1)
    return ((number, line) for number, line in stripped if line and line[0] != "%")


def _declarations(
    content: Iterator[tuple[int, str]],
) -> tuple[list[str], list[str], list[list[str] | None], dict[str, list[str]]]:
    names: list[str] = []
    kinds: list[str] = []
    levels: list[list[str] | None] = []
    roles: dict[str, list[str]] = {}
    for number, line in content:
        word = re.split(r"[\s%]", line)[0].lower()
        if word == "@data" and names:
            checked_names(names, len(names))
            return names, kinds, levels, roles
        if word.rstrip("s") in ("@input", "@output"):
            roles[word.rstrip("s")] = _values(_tokens(line[len(word) :]))
        elif (found := _ATTRIBUTE.match(line)) and found[2].lower() in _KINDS:
            tokens = _tokens(found[3])
            if found[2] == "{" and tokens[-1:] != ["}"]:
                raise InputError(f"line {number}: the list of levels is not closed")
            names.append(_unquoted(found[1]))
            kinds.append(_KINDS[found[2].lower()])
            levels.append(_values(_with_commas(tokens[:-1])) if found[2] == "{" else None)
        elif word != "@relation":
            raise InputError(
                f"line {number} is not a comment or a declaration of a numeric, nominal, string "
                f"or date attribute: {line[:60]!r}"
            )
    raise InputError("there is no @data line")


def _row(line: str, zeros: list[str]) -> tuple[list[str], float]:
    tokens, weight = _tokens(line), 1.0
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}" and is_number(tokens[-2]):
        weight, tokens = float(tokens[-2]), tokens[: -4 if tokens[-4] == "," else -3]
    if tokens[:1] == ["{"]:
        return _sparse(tokens, zeros), weight
    cells = _values(_with_commas(tokens) if len(zeros) > 1 else tokens)
    if len(cells) < len(zeros) or any(cells[len(zeros) :]):
        raise InputError(f"has {len(cells)} values, but {len(zeros)} attributes are declared")
    return cells[: len(zeros)], weight


def _sparse(tokens: list[str], zeros: list[str]) -> list[str]:
    cells = zeros.copy()
    if tokens[-1] != "}":
        raise InputError("has no closing brace")
    for entry in (token for token in tokens[1:-1] if token != ","):
        index, value = (*entry.split(None, 1), "")[:2]
        if not (index.isdecimal() and len(index) < 9 and int(index) < len(cells) and value):
            raise InputError(f"needs pairs of an index below {len(cells)} and a value")
        cells[int(index)] = _values([value])[0]
    return cells


def _tokens(text: str) -> list[str]:
    tokens = [token.strip() for token in _TOKEN.findall(text)]
    return tokens[: tokens.index("%")] if "%" in tokens else tokens


def _with_commas(tokens: list[str]) -> list[str]:
    """Where no comma separates the values, blanks do."""
    if "," in tokens:
        return tokens
    words = re.findall(rf"{_QUOTED}|\S+", " ".join(tokens))
    return [token for word in words for token in (",", word)][1:]


def _values(tokens: list[str]) -> list[str]:
    values = [""]
    for token in tokens:
        if token == ",":
            values.append("")
        elif token not in _MISSING:
            values[-1] += _unquoted(token)
    return values


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
