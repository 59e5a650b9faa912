"""A network over a Dataset's columns and class: bins, then K2, then tables."""

from itertools import pairwise

import numpy as np

from ..data.align import spelling
from ..data.dataset import Dataset
from ..data.discretise import fit_edges, to_codes
from ..data.schema import Column
from ..errors import InputError, check_number
from ..records import Array, record
from .k2 import Search, k2
from .knowledge import Knowledge, resolve
from .network import Network
from .tables import expert_counts, expert_states, family_counts, normalise

MISSING = "(missing)"


@record
class Learned:
    """A network, and how its variables relate to the columns."""

    network: Network
    columns: tuple[int, ...]  # the column behind each variable; the class is one past the last
    edges: tuple[Array | None, ...]  # of each numeric column's bins
    search: Search  # by variable
    priors: tuple[Array, ...]  # what was added to each table's counts

    @property
    def class_node(self) -> int:
        return self.columns.index(len(self.edges))

    def codes(self, encoded: Array, class_index: Array | int = -1) -> Array:
        """Rows x variables, -1 where unknown."""
        return _codes(encoded, class_index, self.edges, self.columns)


def learn_network(
    data: Dataset,
    *,
    max_parents: int,
    naive: bool,
    pseudo_count: float,
    bins: int | None,
    knowledge: Knowledge | None,
    missing_state: bool = False,
) -> Learned:
    """Learn with the class first, unless knowledge puts its causes before it.

    With `naive` the class starts as a parent of every later variable. With `missing_state`, a
    column with missing values gets a last state for them, unless the expert's network covers it.
    """
    check_number("pseudo_count", pseudo_count)
    target = data.schema.target_column
    everything = (*data.schema.columns, Column(target, data.classes))
    known = resolve(knowledge or Knowledge(), [column.name for column in everything])
    edges = _edges(data, bins, known)
    names = known.arrange([target, *data.names])
    node = {name: v for v, name in enumerate(names)}
    columns = tuple(np.argsort([node[column.name] for column in everything]).tolist())
    codes = _codes(data.encoded, data.class_index, edges, columns)
    states = [_states(everything[j], (*edges, None)[j]) for j in columns]
    expert = known.network
    fixed = {name: node[name] for name in expert.names} if expert else {}
    for v, name in enumerate(names):
        gaps = codes[:, v] < 0
        if not states[v] or (missing_state and name not in fixed and gaps.any()):
            codes[gaps, v] = len(states[v])
            states[v] += (MISSING,)
    sizes = [len(own) for own in states]

    required = [(node[a], node[b]) for a, b in known.arcs]
    banned = {(node[a], node[b]) for a, b in known.forbidden}
    banned |= {(u, v) for v in fixed.values() for u in range(v)} - set(required)
    start = [(node[target], v) for v in range(node[target] + 1, len(names)) if naive]
    required = [
        arc for arc in start if arc not in banned and arc[1] not in fixed.values()
    ] + required
    search = k2(codes, max_parents=max_parents, required=required, forbidden=banned, sizes=sizes)

    priors = [np.full((), float(pseudo_count))] * len(names)
    if expert:
        numeric = {c.name: c.levels is None for c in everything}
        picks = {n: expert_states(expert, n, states[v], numeric[n]) for n, v in fixed.items()}
        for name, v in fixed.items():
            priors[v] = expert_counts(expert, name, picks, known.sample_size)
    counts = all_counts(codes, data.weights, search.parents, sizes, names)
    tables = tuple(normalise(n + prior) for n, prior in zip(counts, priors))
    net = Network(tuple(names), tuple(states), search.parents, tables)
    return Learned(net, columns, edges, search, tuple(priors))


def all_counts(
    codes: Array,
    weights: Array,
    parents: tuple[tuple[int, ...], ...],
    sizes: list[int],
    names: list[str],
) -> list[Array]:
    """The counts of each variable's family."""
    families = [[*own, v] for v, own in enumerate(parents)]
    return [
        family_counts(codes.T[family].T, [sizes[u] for u in family], weights, name)
        for family, name in zip(families, names)
    ]


def _edges(data: Dataset, bins: int | None, known: Knowledge) -> tuple[Array | None, ...]:
    edges = dict(zip(data.names, fit_edges(data, bins)))
    for name, _ in known.edges:
        if edges.get(name) is None:
            raise InputError(f"knowledge: {name!r} has edges, but is not a numeric column")
    if expert := known.network:  # bins that MDL found are not the ones that the expert means
        edges |= {name: np.empty(0) for name in expert.names if edges.get(name) is not None}
    return tuple((edges | dict(known.edges)).values())


def _codes(
    encoded: Array,
    class_index: Array | int,
    edges: tuple[Array | None, ...],
    columns: tuple[int, ...],
) -> Array:
    labels = np.broadcast_to(class_index, len(encoded))
    return np.asarray(np.vstack([to_codes(encoded, edges).T, labels])[list(columns)].T)


def _states(column: Column, edges: Array | None) -> tuple[str, ...]:
    if edges is None:
        return tuple(map(spelling, column.levels or ()))
    short = [f"{edge:.6g}" for edge in edges]
    cuts = short if len(set(short)) == len(short) else list(map(repr, edges.tolist()))
    if not cuts:
        return ("any",)
    return (f"<={cuts[0]}", *(f"{a}..{b}" for a, b in pairwise(cuts)), f">{cuts[-1]}")
