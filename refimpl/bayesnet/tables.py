"""Probability tables: counts, plus a pseudo-count or an expert's network as the prior."""

import math
from collections.abc import Sequence

import numpy as np

from ..algorithms.k2 import cell_index
from ..data.align import match_levels
from ..errors import InputError, listing
from ..records import Array
from .inference import log_joint
from .network import Network, check_table


def all_counts(
    codes: Array,
    weights: Array,
    parents: Sequence[Sequence[int]],
    sizes: Sequence[int],
    names: Sequence[str],
) -> list[Array]:
    """For each variable, the weight in each cell of its table, over the rows that know it."""
    tables = []
    for v, name in enumerate(names):
        family = [*parents[v], v]
        shape = [sizes[u] for u in family]
        check_table(math.prod(shape), f"the table of {name!r}")
        cell = cell_index(codes, sizes, family) + 1  # incomplete rows go to 0
        tables.append(np.bincount(cell, weights, math.prod(shape) + 1)[1:].reshape(shape))
    return tables


def normalise(counts: Array) -> Array:
    """Each line of the last axis as probabilities; uniform where it holds nothing."""
    counts = counts + (counts.sum(axis=-1, keepdims=True) <= 0)
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def expert_counts(expert: Network, name: str, picks: dict[str, Array], sample_size: float) -> Array:
    """The counts expected of `sample_size` rows from the expert, for the states in `picks`."""
    node = expert.node(name)
    parents = expert.parents[node]
    chance = np.exp(log_joint(expert, parents, np.full((1, len(expert.names)), -1)))
    # The small addition keeps the expert's line for parents that the expert thinks impossible.
    counts = (sample_size * chance + 1e-9) * expert.tables[node]
    return np.asarray(counts[np.ix_(*(picks[expert.names[v]] for v in (*parents, node)))])


def expert_states(expert: Network, name: str, states: Sequence[str], is_numeric: bool) -> Array:
    """Which of the expert's states each of ours is: bins in order, levels by their spelling."""
    theirs = expert.states[expert.node(name)]
    if is_numeric:
        if len(theirs) != len(states):
            raise InputError(
                f"knowledge: numeric column {name!r} has {len(theirs)} states in the expert "
                f"network, so it needs {len(theirs) - 1} edges"
            )
        return np.arange(len(states))
    found = match_levels(tuple(states), theirs)
    if unknown := [state for state, i in zip(states, found) if i is None]:
        raise InputError(
            f"knowledge: column {name!r} holds {listing(unknown)}, but its states in the expert "
            f"network are {listing(theirs)}"
        )
    return np.array(found or [0])
