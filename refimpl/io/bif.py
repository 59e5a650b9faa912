"""Reading a network in the Interchange Format (BIF 0.15), as bnlearn and pgmpy write it."""

import math
import re
from collections import deque
from urllib.parse import unquote

import numpy as np

from ..bayesnet.network import Network, check_table, network
from ..data.values import is_number
from ..errors import InputError
from ..records import Array
from .bif_write import ORIGINAL_NAME, ORIGINAL_STATES
from .files import Source, read_text

_WORD = r'(?:[^\s"{}()\[\];,|/]|/(?![/*]))+'
_TOKEN = re.compile(rf'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\]|\\.)*"|{_WORD}|[^\s,]', re.DOTALL)


class _Tokens:
    """The words of a file, each with its line."""

    def __init__(self, text: str) -> None:
        self.line, at = 1, 0
        self.rest: deque[tuple[str, int]] = deque()
        for found in _TOKEN.finditer(text):
            self.line, at = self.line + text.count("\n", at, found.start()), found.start()
            if not found[0].startswith(("//", "/*")):
                self.rest.append((found[0], self.line))

    def take(self, *expected: str) -> str:
        if not self.rest:
            raise InputError("the file ends too soon")
        word, self.line = self.rest.popleft()
        if expected and word not in expected:
            raise InputError(f"expected {' or '.join(expected)}, not {word[:30]!r}")
        return word

    def until(self, end: str) -> list[str]:
        words = [word for word in iter(self.take, end) if word != "|"]
        return [re.sub(r"\\(.)", r"\1", w[1:-1]) if w.startswith('"') else w for w in words]


def read_bif(source: Source, *, encoding: str = "utf-8") -> Network:
    """Read a Bayesian network of discrete variables in the Interchange Format.

    Args:
        source: the file.
        encoding: of its text.

    Returns:
        A Network. Names that `write_bif` respelled are given back as they were.
    """
    tokens = _Tokens(read_text(source, encoding))
    states: dict[str, list[str]] = {}
    families: dict[str, tuple[list[str], Array]] = {}
    originals: dict[str, tuple[str, list[str]]] = {}
    try:
        while tokens.rest:
            block = tokens.take("network", "variable", "probability")
            if block == "network":
                tokens.until("}")
            elif block == "variable":
                _variable(tokens, states, originals)
            else:
                _probability(tokens, states, families)
    except InputError as error:
        raise InputError(f"{source}, line {tokens.line}: {error}") from None
    if not states:
        raise InputError(f"{source}: no variables")
    variables = {}
    for word, (name, own) in originals.items():
        if word not in families:
            raise InputError(f"{source}: {word!r} has no table")
        if name in variables:
            raise InputError(f"{source}: two variables have the {ORIGINAL_NAME} {name!r}")
        parents, table = families[word]
        without_partners = tuple(slice(len(originals[v][1])) for v in (*parents, word))
        variables[name] = own, [originals[p][0] for p in parents], table[without_partners]
    return network(variables)


def _variable(
    tokens: _Tokens, states: dict[str, list[str]], originals: dict[str, tuple[str, list[str]]]
) -> None:
    name, own, properties = " ".join(tokens.until("{")), [], {}
    while (word := tokens.take("type", "property", "}")) != "}":
        if word == "type":
            tokens.take("discrete")
            tokens.take("[")
            size = tokens.until("]")
            tokens.take("{")
            if size != [str(len(own := tokens.until("}")))]:
                raise InputError(f"{name!r} lists {len(own)} states, but declares another number")
        match tokens.until(";"):
            case [key, "=", value]:
                properties[key] = [unquote(text) for text in value.split(",")]
    if name in states or not own:
        raise InputError(f"{name!r} is declared twice, or without states")
    labels = properties.get(ORIGINAL_STATES, own)
    if len(own) not in (len(labels), max(2, len(labels))):
        raise InputError(f"{name!r} has {len(own)} states, but {len(labels)} {ORIGINAL_STATES}")
    states[name], originals[name] = own, (properties.get(ORIGINAL_NAME, [name])[0], labels)


def _probability(
    tokens: _Tokens, states: dict[str, list[str]], families: dict[str, tuple[list[str], Array]]
) -> None:
    tokens.take("(")
    child, *parents = tokens.until(")") or [""]
    if unknown := [name for name in (child, *parents) if name not in states]:
        raise InputError(f"{unknown[0]!r} is not a declared variable")
    if child in families or len(parents) > 30:
        raise InputError(f"{child!r} has two tables, or more than 30 parents")
    shape = [len(states[name]) for name in (*parents, child)]
    check_table(math.prod(shape), f"the table of {child!r}")
    table, default = np.full(shape, np.nan), np.full(shape[-1], np.nan)
    tokens.take("{")
    while (word := tokens.take("(", "table", "default", "property", "}")) != "}":
        if word == "(":
            given = tokens.until(")")
            if len(given) != len(parents) or any(
                s not in states[p] for p, s in zip(parents, given)
            ):
                raise InputError(f"({', '.join(given)}) are not states of the parents of {child!r}")
            table[tuple(states[p].index(s) for p, s in zip(parents, given))] = _numbers(
                tokens, shape[-1]
            )
        elif word == "table":  # the child's state changes slowest
            table = np.moveaxis(_numbers(tokens, table.size).reshape(shape[-1], *shape[:-1]), 0, -1)
        elif word == "default":
            default = _numbers(tokens, shape[-1])
        else:
            tokens.until(";")
    families[child] = parents, np.where(np.isnan(table), default, table)


def _numbers(tokens: _Tokens, count: int) -> Array:
    words = tokens.until(";")
    if len(words) != count or not all(map(is_number, words)):
        raise InputError(f"expected {count} probabilities")
    return np.array([float(word) for word in words])
