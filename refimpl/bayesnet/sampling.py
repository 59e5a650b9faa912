"""Drawing rows from a network. Each function returns rows x variables of codes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InputError, check_choice, check_count
from ..limits import MAX_TABLE, check_size
from ..randomness import Rng, generator
from ..records import Array
from .inference import eliminate, elimination_order, log, log_sum, multiply, reduced_factors
from .network import Network, ancestry, check_table, evidence_codes

METHODS = ("auto", "exact", "gibbs")


def forward_sample(network: Network, n: int, *, rng: Rng) -> Array:
    """Draw each variable given its parents, parents first."""
    return _complete(network, _blank(network, n, None), range(len(network.names)), generator(rng)).T


def sample_given(
    network: Network,
    evidence: Mapping[str, Any],
    n: int,
    *,
    rng: Rng,
    method: str = "auto",
    sweeps: int = 100,
) -> Array:
    """Draw independent rows given `{name: state}`.

    "exact" eliminates the ancestors of the evidence and draws them in reverse. "gibbs" runs one
    chain for each row through `sweeps` sweeps; a zero in a table can trap it. "auto" is exact
    wherever that fits the size limit, and otherwise uses Gibbs only if no table has a zero.
    """
    check_choice("method", method, METHODS)
    check_count("sweeps", sweeps)
    rng, given = generator(rng), evidence_codes(network, evidence)
    codes, above = _blank(network, n, given), ancestry(network, np.flatnonzero(given >= 0).tolist())
    factors = reduced_factors(network, [], given[None])
    order, largest = elimination_order(network, factors, [])
    is_positive = all(network.tables[v].all() for v in above)
    if method == "gibbs" or (method == "auto" and largest > MAX_TABLE and is_positive):
        _gibbs(network, codes, given, sweeps, rng)
        return codes.T
    check_table(largest, "exact sampling" + " (Gibbs is unsafe with zeros)" * (method == "auto"))
    products = list(eliminate(factors, order))
    if np.isneginf(multiply(factors, ())).all():
        raise InputError(f"the evidence {dict(evidence)} is impossible in this network")
    for (*others, v), log_p in reversed(products):
        codes[v] = _draw(_normalised(log_p[..., 0], -1), [codes[u] for u in others], n, rng)
    return _complete(network, codes, sorted(set(range(len(given))) - set(above)), rng).T


def _blank(net: Network, n: int, given: Array | None) -> Array:
    check_count("n", n, 0)
    check_size(n, len(net.names), "the sample")
    codes = np.empty((len(net.names), n), dtype=np.intp)
    if given is not None:
        codes[given >= 0] = given[given >= 0, None]
    return codes


def _complete(net: Network, codes: Array, nodes: Sequence[int], rng: np.random.Generator) -> Array:
    for v in nodes:
        codes[v] = _draw(net.tables[v], [codes[u] for u in net.parents[v]], codes.shape[1], rng)
    return codes


def _draw(table: Array, parents: list[Array], n: int, rng: np.random.Generator) -> Array:
    """For each row, a state from the line of `table` that its parents' codes select."""
    line: Any = parents[0] if parents else 0
    for codes, size in zip(parents[1:], table.shape[1:]):
        line = line * size + codes
    edges = table.reshape(-1, table.shape[-1]).T.cumsum(axis=0)
    u, state = rng.random(n), np.zeros(n, dtype=np.int16)
    for edge in edges[:-1] / np.maximum(edges[-1], 1e-300):  # so that a last 0 is never drawn
        state += u >= edge.take(line)
    return state


def _normalised(log_p: Array, axis: int) -> Array:
    return np.asarray(
        np.exp(log_p - np.maximum(np.expand_dims(log_sum(log_p, axis), axis), -1e300))
    )


def _gibbs(net: Network, codes: Array, given: Array, sweeps: int, rng: np.random.Generator) -> None:
    """Redraw each unknown variable given its Markov blanket, in all chains at once."""
    unknown, chains = np.flatnonzero(given < 0).tolist(), np.arange(codes.shape[1])
    _complete(net, codes, unknown, rng)
    families = [(*parents, v) for v, parents in enumerate(net.parents)]
    logs = [np.maximum(log(table), -1e3) for table in net.tables]  # lets a chain leave a zero
    blanket = {v: [f for f in families if v in f] for v in unknown}
    for _ in range(sweeps):
        for v in unknown:
            states = np.arange(len(net.states[v]))[:, None]
            log_p = np.zeros((len(states), len(chains)))
            for family in blanket[v]:
                log_p += logs[family[-1]][tuple(states if u == v else codes[u] for u in family)]
            codes[v] = _draw(_normalised(log_p, 0).T, [chains], len(chains), rng)
