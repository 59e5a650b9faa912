"""Writing a network as BIF that pyAgrum and pgmpy load.

Their grammars take only plain words for names, and pyAgrum wants two states or more. So names are
respelled, a lone state gets an impossible partner, and properties keep the originals.
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

import numpy as np

from ..bayesnet.network import Network
from ..errors import InputError
from .files import Source, write_text

ORIGINAL_NAME, ORIGINAL_STATES = "original_name", "original_states"  # percent-encoded
PARTNER = "impossible"
KEYWORDS = (
    "network",
    "variable",
    "probability",
    "property",
    "type",
    "discrete",
    "table",
    "default",
)
SIGNS = {"<=": "le_", ">=": "ge_", "<": "lt_", ">": "gt_", "..": "_to_", "+": "plus"}


def write_bif(net: Network, path: Source) -> None:
    """Write a network in the Interchange Format, which `read_bif` gives back unchanged.

    Args:
        net: from `network`, `read_bif`, or a fitted model's `network`.
        path: the file. In it, a name that is not a plain word is respelled: `<=47.5` as `le_47.5`.

    Returns:
        None.
    """
    if not isinstance(net, Network):
        raise InputError(f"expected a Network, such as a model's network, not {type(net).__name__}")
    write_text(path, "\n".join(_lines(net)) + "\n")


def _lines(net: Network) -> Iterator[str]:
    names = _distinct([_word(name) for name in net.names])
    states = [_state_words(own) for own in net.states]
    yield "network unknown {\n}"
    for v, (name, own) in enumerate(zip(names, states)):
        yield f"variable {name} {{"
        yield f"  type discrete [ {len(own)} ] {{ {', '.join(own)} }};"
        if name != net.names[v]:
            yield _property(ORIGINAL_NAME, [net.names[v]])
        if tuple(own) != net.states[v]:
            yield _property(ORIGINAL_STATES, net.states[v])
        yield "}"
    for name, parents, table in zip(names, net.parents, net.tables):
        if table.shape[-1] == 1:
            table = np.concatenate([table, np.zeros(table.shape)], axis=-1)
        table = np.broadcast_to(table, [*(len(states[p]) for p in parents), table.shape[-1]])
        family = f"{name} | {', '.join(names[p] for p in parents)}" if parents else name
        yield f"probability ( {family} ) {{"
        for cell in np.ndindex(table.shape[:-1]):
            given = ", ".join(states[p][s] for p, s in zip(parents, cell))
            label = f"({given})" if parents else "table"
            yield f"  {label} {', '.join(map(repr, table[cell].tolist()))};"
        yield "}"


def _property(key: str, texts: Sequence[str]) -> str:
    return f'  property {key} = "{",".join(quote(text, safe=" <>") for text in texts)}";'


def _state_words(states: Sequence[str]) -> list[str]:
    words = [state if re.fullmatch("-?[0-9]{1,9}", state) else _word(state) for state in states]
    return _distinct(words if len(words) > 1 else [*words, PARTNER])


def _word(text: str) -> str:
    """Letters, digits and `_.-`, starting with a letter or `_`, and no keyword."""
    for sign, spelled in SIGNS.items():
        text = text.replace(sign, spelled)
    word = re.sub(r"[^A-Za-z0-9_.-]+", "_", text)
    word = re.sub(r"(table|default)(?=[-eE.0-9])", r"\1_", word)  # pgmpy would read a number
    return word if re.match("[A-Za-z_]", word) and word not in KEYWORDS else f"_{word}"


def _distinct(words: Sequence[str]) -> list[str]:
    """The words, numbered where they repeat. pgmpy ignores case."""
    taken: dict[str, str] = {}
    for place, word in enumerate(words, 1):
        while word.lower() in taken:
            word = f"{word}_{place}"
        taken[word.lower()] = word
    return list(taken.values())
