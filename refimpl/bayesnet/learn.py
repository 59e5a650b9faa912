"""A network over a Dataset's columns and class: bins, then K2, then tables."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ..data.dataset import Dataset
from ..data.discretise import Edges, fit_edges
from ..data.schema import Column
from ..data.values import spelling
from ..errors import InputError, check_number
from ..limits import MAX_TABLE
from ..records import Array
from .candidates import possible_parents
from .k2 import search
from .knowledge import Knowledge, resolve
from .learned import Learned, Search, variable_codes
from .network import Network
from .tables import all_counts, expert_counts, expert_states, normalise

MISSING = "(missing)"
MANY_LEVELS = 10


def learn_network(
    data: Dataset,
    *,
    max_parents: int,
    naive: bool,
    pseudo_count: float,
    bins: int | Callable[[Dataset], Edges] | None,
    knowledge: Knowledge | None,
    missing_state: bool = False,
    share_prior: bool = False,
) -> Learned:
    """Learn with the class first, unless knowledge puts its causes before it.

    `bins` is as in `fit_edges`, or a function that gives the edges. With `naive` the class starts
    as a parent of every later variable. With `missing_state`, a column with missing values gets a
    last state for them, unless the expert's network covers it. With `share_prior`, the table of
    learned bins or of many levels spreads one pseudo-count over all its cells (a BDeu prior).
    """
    check_number("pseudo_count", pseudo_count)
    target = data.schema.target_column
    everything = (*data.schema.columns, Column(target, data.classes))
    known = resolve(knowledge or Knowledge(), [column.name for column in everything])
    expert = known.network
    edges = _with_known_edges(bins(data) if callable(bins) else fit_edges(data, bins), data, known)

    names = known.arrange([target, *data.names])
    node = {name: v for v, name in enumerate(names)}
    columns = tuple(np.argsort([node[column.name] for column in everything]).tolist())
    codes = variable_codes(data.encoded, data.class_index, edges, columns)
    own_states = list(map(_states, everything, (*edges, None)))
    states = [own_states[j] for j in columns]
    experts = {name: node[name] for name in expert.names} if expert else {}
    for v, name in enumerate(names):
        gaps = codes[:, v] < 0
        if not states[v] or (missing_state and name not in experts and gaps.any()):
            codes[gaps, v] = len(states[v])
            states[v] += (MISSING,)
    sizes = [len(own) for own in states]

    found = _find_arcs(codes, sizes, node, node[target], known, max_parents, naive)

    counts = all_counts(codes, data.weights, found.parents, sizes, names)
    priors = [np.full((), float(pseudo_count))] * len(names)
    if share_prior:
        given = dict(known.edges)
        for v, j in enumerate(columns):
            learned_bins = everything[j].levels is None and names[v] not in given
            if learned_bins or sizes[v] > MANY_LEVELS:
                priors[v] = np.full((), pseudo_count / counts[v].size)
    if expert:
        numeric = {c.name: c.levels is None for c in everything}
        picks = {n: expert_states(expert, n, states[v], numeric[n]) for n, v in experts.items()}
        for name, v in experts.items():
            priors[v] = expert_counts(expert, name, picks, known.sample_size)
    tables = tuple(normalise(n + prior) for n, prior in zip(counts, priors))
    net = Network(tuple(names), tuple(states), found.parents, tables)
    return Learned(net, columns, edges, found, tuple(priors))


def _find_arcs(
    codes: Array,
    sizes: Sequence[int],
    node: dict[str, int],
    class_node: int,
    known: Knowledge,
    max_parents: int,
    naive: bool,
) -> Search:
    """K2 within the knowledge. The expert's variables have the expert's parents and no others."""
    settled = {node[name] for name in known.network.names} if known.network else set()
    banned = {(node[a], node[b]) for a, b in known.forbidden}
    later = range(class_node + 1, len(sizes)) if naive else ()
    arcs = [(class_node, v) for v in later if v not in settled and (class_node, v) not in banned]
    start: list[list[int]] = [[] for _ in sizes]
    for parent, child in dict.fromkeys(arcs + [(node[a], node[b]) for a, b in known.arcs]):
        start[child].append(parent)
    possible = possible_parents(codes, sizes, class_node)

    def predecessors(child: int) -> list[int]:
        return [] if child in settled else [v for v in possible[child] if (v, child) not in banned]

    # A table with far more cells than rows costs more to score than the rows cost to count.
    max_cells = min(MAX_TABLE, max(100_000, 10 * len(codes)))
    return search(codes, sizes, predecessors, max_parents, start, max_cells)


def _with_known_edges(learned: Edges, data: Dataset, known: Knowledge) -> Edges:
    edges = dict(zip(data.names, learned))
    for name, _ in known.edges:
        if edges.get(name) is None:
            raise InputError(f"knowledge: {name!r} has edges, but is not a numeric column")
    if expert := known.network:  # bins that were learned are not the ones that the expert means
        edges |= {name: np.empty(0) for name in expert.names if edges.get(name) is not None}
    return tuple((edges | dict(known.edges)).values())


def _states(column: Column, edges: Array | None) -> tuple[str, ...]:
    """The names of a column's levels or bins."""
    if edges is None:
        return tuple(map(spelling, column.levels or ()))
    if len(edges) == 0:
        return ("any",)
    cuts = [f"{edge:.6g}" for edge in edges]
    if len(set(cuts)) < len(cuts):
        cuts = list(map(repr, edges.tolist()))
    return (f"<={cuts[0]}", *(f"{a}..{b}" for a, b in pairwise(cuts)), f">{cuts[-1]}")
