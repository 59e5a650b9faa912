"""The network record."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..data.align import match_levels
from ..errors import InputError, listing
from ..limits import MAX_TABLE
from ..records import Array, record


@record
class Network:
    """Discrete variables, stored parents first. A code is an index into a variable's states."""

    names: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]
    parents: tuple[tuple[int, ...], ...]
    tables: tuple[Array, ...]  # one axis for each parent, then one for the variable itself

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.states))

    @property
    def arcs(self) -> tuple[tuple[str, str], ...]:
        """(parent, child) pairs of names."""
        pairs = zip(self.names, self.parents)
        return tuple((self.names[p], child) for child, parents in pairs for p in parents)

    def node(self, name: str) -> int:
        """The index of a variable."""
        if name not in self.names:
            raise InputError(f"the network has no variable {name!r}, only {listing(self.names)}")
        return self.names.index(name)


def network(variables: Mapping[str, tuple[Sequence[Any], Sequence[str], Any]]) -> Network:
    """Check and build a network of discrete variables.

    Args:
        variables: `{name: (states, parents, table)}`, in any order. A table has an axis for each
            parent, and a last one along which its probabilities sum to 1.

    Returns:
        A Network, with parents before their children.

    >>> ri.network({
    ...     "ill": (["no", "yes"], ["smokes"], [[0.9, 0.1], [0.6, 0.4]]),
    ...     "smokes": (["no", "yes"], [], [0.8, 0.2]),
    ... }).names
    ('smokes', 'ill')
    """
    for name, (_, parents, _) in variables.items():
        if unknown := [parent for parent in parents if parent not in variables]:
            raise InputError(f"variable {name!r} has the unknown parent {listing(unknown)}")
        if len(set(parents)) < len(parents):
            raise InputError(f"variable {name!r} lists a parent twice")
    names = parents_first(variables, {name: entry[1] for name, entry in variables.items()})
    states = tuple(tuple(map(str, variables[name][0])) for name in names)
    node = {name: v for v, name in enumerate(names)}
    families = tuple(tuple(node[parent] for parent in variables[name][1]) for name in names)
    tables = []
    for name, own, family in zip(names, states, families):
        if not own or len(set(own)) < len(own):
            raise InputError(f"variable {name!r} needs distinct states, not {listing(own)}")
        shape = (*(len(states[p]) for p in family), len(own))
        table = np.array(variables[name][2], dtype=float)
        if table.shape != shape:
            raise InputError(f"the table of {name!r} has shape {table.shape}, not {shape}")
        # Published tables are rounded, so their rows only nearly sum to 1.
        if not ((table >= 0) & (table <= 1)).all() or (np.abs(table.sum(-1) - 1) > 0.011).any():
            raise InputError(f"each row of the table of {name!r} must be probabilities with sum 1")
        tables.append(table / table.sum(axis=-1, keepdims=True))
    return Network(tuple(names), states, families, tuple(tables))


def parents_first(names: Iterable[str], before: Mapping[str, Sequence[str]]) -> list[str]:
    """The names in their own order, except that each follows all that must come `before` it."""
    done: dict[str, None] = {}
    for name in names:
        path = [name]
        while path:
            waiting = next((p for p in before.get(path[-1], ()) if p not in done), None)
            if waiting is None:
                done[path.pop()] = None
            elif waiting in path:
                cycle = [waiting, *reversed(path[path.index(waiting) :])]
                raise InputError(f"there is a cycle: {' -> '.join(cycle)}")
            else:
                path.append(waiting)
    return list(done)


def ancestry(net: Network, nodes: Iterable[int]) -> list[int]:
    """The nodes and all their ancestors. The rest cannot affect their distribution."""
    needed = set(nodes)
    for node in reversed(range(len(net.names))):
        if node in needed:
            needed.update(net.parents[node])
    return sorted(needed)


def evidence_codes(net: Network, evidence: Mapping[str, Any] | None) -> Array:
    """`{name: state}` as one code per variable, -1 where nothing is known."""
    codes = np.full(len(net.names), -1)
    for name, state in (evidence or {}).items():
        node = net.node(name)
        (code,) = match_levels((state,), net.states[node])
        if code is None:
            raise InputError(f"{name!r} has no state {state!r}, only {listing(net.states[node])}")
        codes[node] = code
    return codes


def check_table(entries: int, what: str) -> None:
    """Refuse a table that is past the limit."""
    if entries > MAX_TABLE:
        raise InputError(f"{what} needs {entries:,} entries; the limit is {MAX_TABLE:,}")
