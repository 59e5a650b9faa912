"""Drawing rows from a Network, given evidence by name, and choosing how."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..algorithms.sampling import draw, forward, gibbs
from ..errors import InputError, check_choice, check_count
from ..limits import MAX_TABLE, check_size
from ..randomness import Rng, generator
from ..records import Array
from .inference import eliminate, elimination_order, log_sum, multiply, reduced_factors
from .network import Network, ancestry, check_table, evidence_codes

METHODS = ("auto", "exact", "gibbs")


def forward_sample(network: Network, n: int, *, rng: Rng) -> Array:
    """Draw rows from a network: each variable given its parents, parents first.

    Args:
        network: from `network`, `read_bif`, or a fitted model.
        n: how many rows.
        rng: a seed or a numpy Generator.

    Returns:
        Rows x variables of indices into `network.states`.

    >>> coin = ri.network({"side": (["heads", "tails"], [], [0.5, 0.5])})
    >>> ri.forward_sample(coin, 3, rng=0).tolist()
    [[1], [0], [0]]
    """
    return sample_given(network, {}, n, rng=rng)


def sample_given(
    network: Network,
    evidence: Mapping[str, Any],
    n: int,
    *,
    rng: Rng,
    method: str = "auto",
    sweeps: int = 100,
) -> Array:
    """Draw independent rows from a network, given the states of some variables.

    Args:
        network: from `network`, `read_bif`, or a fitted model.
        evidence: `{name: state}`.
        n: how many rows.
        rng: a seed or a numpy Generator.
        method: "exact" eliminates the ancestors of the evidence and draws them in reverse.
            "gibbs" runs a chain for each row; a zero in a table can trap it. "auto" is exact
            wherever that fits the size limit, and otherwise Gibbs if no table has a zero.
        sweeps: the length of a Gibbs chain.

    Returns:
        Rows x variables of indices into `network.states`.
    """
    check_choice("method", method, METHODS)
    check_count("sweeps", sweeps)
    check_count("n", n, 0)
    check_size(n, len(network.names), "the sample")
    rng, given = generator(rng), evidence_codes(network, evidence)
    factors = reduced_factors(network, [], given[None])
    order, largest = elimination_order(network, factors, [])
    if method == "auto" and largest > MAX_TABLE:
        above = ancestry(network, np.flatnonzero(given >= 0).tolist())
        if not all(network.tables[v].all() for v in above):
            check_table(largest, "exact sampling (Gibbs is unsafe with zeros)")
        method = "gibbs"
    if method == "gibbs":
        return gibbs(network.parents, network.tables, given, n, sweeps, rng)

    check_table(largest, "exact sampling")
    products, remaining = eliminate(factors, order, keep_products=True)
    if np.isneginf(multiply(remaining, ())).all():
        raise InputError(f"the evidence {dict(evidence)} is impossible in this network")
    rows = np.tile(given[:, None], n).T
    for (*later, v), log_p in reversed(products):
        rows[:, v] = draw(_normalised(log_p[..., 0]), [rows[:, u] for u in later], n, rng)
    return forward(network.parents, network.tables, rows, rng)


def _normalised(log_p: Array) -> Array:
    """Probabilities along the last axis; zeros in a line that is impossible."""
    return np.asarray(np.exp(log_p - np.maximum(log_sum(log_p, -1)[..., None], -1e300)))
