"""Domain knowledge, which Yin and Leong left as future work."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from ..data.schema import find_columns
from ..errors import InputError, check_number, listing
from ..limits import MAX_LEVELS, MAX_MAGNITUDE
from ..records import Array, record
from .network import Network, parents_first

Arc = tuple[str, str]


@record
class Knowledge:
    """What an expert knows, by column name. Build one with `knowledge` or `read_knowledge`."""

    required: tuple[Arc, ...] = ()
    forbidden: tuple[Arc, ...] = ()
    order: tuple[str, ...] = ()
    edges: tuple[tuple[str, Array], ...] = ()
    network: Network | None = None
    sample_size: float = 0.0

    @property
    def arcs(self) -> tuple[Arc, ...]:
        """The arcs that must be there."""
        return tuple(dict.fromkeys((self.network.arcs if self.network else ()) + self.required))

    @property
    def names(self) -> list[str]:
        """Every column that is mentioned."""
        in_arcs = [name for arc in (*self.required, *self.forbidden) for name in arc]
        in_network = self.network.names if self.network else ()
        return [*in_network, *in_arcs, *(name for name, _ in self.edges), *self.order]

    def arrange(self, names: Iterable[str]) -> list[str]:
        """The names, moved only as far as the arcs and the order demand."""
        before: dict[str, list[str]] = {}
        for first, second in (*self.arcs, *pairwise(self.order)):
            before.setdefault(second, []).append(first)
        try:
            return parents_first([*names, *before], before)
        except InputError as error:
            raise InputError(f"knowledge: in the arcs and the order, {error}") from None


def knowledge(
    *,
    required: Iterable[Sequence[str]] = (),
    forbidden: Iterable[Sequence[str]] = (),
    order: Sequence[str] = (),
    edges: Mapping[str, Sequence[float]] | None = None,
    network: Network | None = None,
    sample_size: float | None = None,
) -> Knowledge:
    """Check and collect what an expert knows.

    Args:
        required: (parent, child) pairs of column names that must be arcs.
        forbidden: pairs that must not be.
        order: some or all of the columns, with causes before their effects.
        edges: `{column: rising numbers}`, which fix a numeric column's bins.
        network: a Network, which fixes its variables' parents.
        sample_size: how many rows that network's tables count as, beside the data.

    Returns:
        The `knowledge` argument of `mds` and `fit_bayes_net`.

    >>> ri.knowledge(required=[("smoke", "lung")], edges={"age": [40, 65]}).arcs
    (('smoke', 'lung'),)
    """
    if (network is None) != (sample_size is None):
        raise InputError("knowledge: give network and sample_size together")
    if sample_size is not None:
        check_number("sample_size", sample_size, most=1e12)
    if not _all_text(order) or len(set(order)) < len(order):
        raise InputError(f"knowledge: order must be a list of distinct names, not {order!r}")
    if not isinstance(edges, Mapping | None):
        raise InputError("knowledge: edges must map each column name to a list of numbers")
    cuts = tuple((name, _edges(name, values)) for name, values in (edges or {}).items())
    arcs = _arcs("required", required), _arcs("forbidden", forbidden)
    return _consistent(Knowledge(*arcs, tuple(order), cuts, network, float(sample_size or 0)))


def resolve(known: Knowledge, names: Sequence[str]) -> Knowledge:
    """The knowledge with each name spelled as the data spells it. An unknown name is an error."""
    if not isinstance(known, Knowledge):
        raise InputError("knowledge must come from knowledge() or read_knowledge()")

    mentioned = known.names
    spelling = dict(zip(mentioned, find_columns(mentioned, names, "knowledge")))

    def spelled(keys: Iterable[str]) -> Any:
        return tuple(names[spelling[key]] for key in keys)

    expert = known.network and replace(known.network, names=spelled(known.network.names))
    required, forbidden = tuple(map(spelled, known.required)), tuple(map(spelled, known.forbidden))
    edges = tuple((spelled([name])[0], cuts) for name, cuts in known.edges)
    order = spelled(known.order)
    return _consistent(Knowledge(required, forbidden, order, edges, expert, known.sample_size))


def _consistent(known: Knowledge) -> Knowledge:
    if both := [" -> ".join(arc) for arc in known.arcs if arc in known.forbidden]:
        raise InputError(f"knowledge: the arc {listing(both)} is both required and forbidden")
    if expert := known.network:
        extra = [a for a in known.required if a[1] in expert.names and a not in expert.arcs]
        if extra:
            arc = " -> ".join(extra[0])
            raise InputError(f"knowledge: the required arc {arc} is not in the expert network")
    known.arrange([])
    return known


def _all_text(items: Any) -> bool:
    return isinstance(items, list | tuple) and all(isinstance(item, str) for item in items)


def _arcs(setting: str, arcs: Any) -> tuple[Arc, ...]:
    pairs = list(arcs) if isinstance(arcs, Iterable) and not isinstance(arcs, str) else [arcs]
    if bad := [arc for arc in pairs if not _all_text(arc) or len(arc) != 2]:
        raise InputError(f"knowledge: {setting} needs [parent, child] pairs, not {listing(bad)}")
    return tuple((parent, child) for parent, child in pairs)


def _edges(name: str, values: Any) -> Array:
    numbers: list[Any] = list(values) if isinstance(values, Iterable) else [None]
    sound = all(isinstance(v, Real) for v in numbers) and all(
        abs(v) <= MAX_MAGNITUDE for v in numbers
    )
    if not sound or len(numbers) >= MAX_LEVELS or any(a >= b for a, b in pairwise(numbers)):
        raise InputError(f"knowledge: the edges of {name!r} must be a list of rising numbers")
    return np.array(numbers, dtype=float)
