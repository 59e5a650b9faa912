"""Exact inference by variable elimination, in logarithms, for many rows of evidence at once."""

import heapq
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..limits import MAX_TABLE
from ..records import Array
from .network import Network, ancestry, check_table, evidence_codes

Factor = tuple[tuple[int, ...], Array]
"""Variables, and log values with an axis for each and a last axis for the rows (or of length 1)."""


def posterior(net: Network, name: str, evidence: Mapping[str, Any] | None = None) -> Array:
    """One variable's exact distribution, given the states of others.

    Args:
        net: from `network`, `read_bif`, or a fitted model.
        name: the variable.
        evidence: `{name: state}`.

    Returns:
        The probability of each of its states, in their order.

    >>> net = ri.network({
    ...     "smokes": (["no", "yes"], [], [0.8, 0.2]),
    ...     "ill": (["no", "yes"], ["smokes"], [[0.9, 0.1], [0.6, 0.4]]),
    ... })
    >>> ri.posterior(net, "smokes", {"ill": "yes"}).round(2).tolist()
    [0.5, 0.5]
    """
    log_p = log_joint(net, [net.node(name)], evidence_codes(net, evidence)[None])[:, 0]
    if np.isneginf(log_p).all():
        raise InputError(f"the evidence {evidence} is impossible in this network")
    return np.asarray(np.exp(log_p - log_sum(log_p, 0)))


def log_joint(net: Network, query: Sequence[int], evidence: Array) -> Array:
    """ln P(query, evidence), with an axis per query variable and then one for the evidence rows.

    `evidence` is rows x variables of codes, -1 for unknown. What is unknown is summed out.
    """
    # Two rows that show which variables all rows know, and which some do, give the same plan.
    plan = reduced_factors(net, query, np.array([evidence.min(axis=0), evidence.max(axis=0)]))
    order, largest = elimination_order(net, plan, query)
    held = sum(math.prod(values.shape[:-1]) for _, values in plan)
    if max(4 * largest, held) * len(evidence) > MAX_TABLE and len(evidence) > 1:
        # Fewer rows leave fewer variables unknown, above all if alike rows stay together.
        alike = np.lexsort(evidence.T < 0)
        halves = [log_joint(net, query, evidence[half]) for half in np.array_split(alike, 2)]
        return np.concatenate(halves, axis=-1)[..., np.argsort(alike)]
    check_table(largest, "exact inference")
    _, remaining = eliminate(reduced_factors(net, query, evidence), order)
    shape = (*(len(net.states[v]) for v in query), len(evidence))
    return np.broadcast_to(multiply(remaining, tuple(query)), shape)


def reduced_factors(net: Network, query: Sequence[int], evidence: Array) -> list[Factor]:
    """The tables that matter, given the evidence.

    A variable that every row knows is looked up, not summed over. So is one without a child that
    matters: where it is unknown, its probabilities sum to 1.
    """
    known: Array = evidence >= 0
    some, every = np.asarray(known.any(axis=0)), np.asarray(known.all(axis=0))
    nodes = ancestry(net, [*query, *np.flatnonzero(some).tolist()])
    has_child = {parent for v in nodes for parent in net.parents[v]}
    fixed = {v for v in nodes if (every[v] or v not in has_child) and v not in query}
    factors: list[Factor] = []
    for node in nodes:
        family, table = (*net.parents[node], node), log(net.tables[node])
        if node in fixed and not every[node]:  # the code -1 finds this last state, of ln 1
            table = np.concatenate([table, np.zeros((*table.shape[:-1], 1))], axis=-1)
        free = tuple(v for v in family if v not in fixed)
        looked_up = [v for v in family if v in fixed]
        table = table.transpose([family.index(v) for v in (*free, *looked_up)])
        by_row: tuple[Any, ...] = tuple(evidence[:, v] for v in looked_up) or (np.newaxis,)
        factors.append((free, table[..., *by_row]))
        if some[node] and node not in fixed:  # known in some rows: rule out their other states
            fits = evidence[:, node] == np.arange(len(net.states[node]))[:, None]
            factors.append(((node,), np.where(fits | ~known[:, node], 0, -np.inf)))
    return factors


def elimination_order(
    net: Network, factors: list[Factor], query: Sequence[int]
) -> tuple[list[int], int]:
    """Greedily the variable with the smallest product next; and the largest such product."""
    sizes = net.sizes
    linked: dict[int, set[int]] = {}
    for variables, _ in factors:
        for v in variables:
            linked.setdefault(v, set()).update(variables)
    cost = {v: math.prod(sizes[u] for u in near) for v, near in linked.items() if v not in query}
    rank = {v: i for i, v in enumerate(cost)}  # settles ties
    queue = sorted((cost[v], rank[v], v) for v in cost)
    order, largest = [], math.prod(sizes[v] for v in query)
    while queue:
        product, _, v = heapq.heappop(queue)
        if cost.get(v) != product:  # it has been eliminated, or queued again at another cost
            continue
        order.append(v)
        largest = max(largest, cost.pop(v))
        for u in cost.keys() & linked[v]:
            cost[u] = cost[u] // sizes[v] * math.prod(sizes[w] for w in linked[v] - linked[u])
            linked[u] |= linked[v]
            linked[u].remove(v)
            heapq.heappush(queue, (cost[u], rank[u], u))
    return order, largest


def eliminate(
    factors: list[Factor], order: Sequence[int], *, keep_products: bool = False
) -> tuple[list[Factor], list[Factor]]:
    """Bucket elimination: for each variable in turn, multiply its factors and sum it out.

    Returns those products if they are to be kept, each with its variable last, and the factors
    that remain.
    """
    turn = {v: i for i, v in enumerate(order)}
    buckets: list[list[Factor]] = [[] for _ in range(len(order) + 1)]  # the last one remains

    def put(factor: Factor) -> None:
        first = min((turn[v] for v in factor[0] if v in turn), default=len(order))
        buckets[first].append(factor)

    for factor in factors:
        put(factor)
    products = []
    for v, bucket in zip(order, buckets):
        others = tuple(sorted({u for variables, _ in bucket for u in variables} - {v}))
        product = multiply(bucket, (*others, v))
        bucket.clear()
        put((others, log_sum(product, -2)))
        if keep_products:
            products.append(((*others, v), product))
    return products, buckets[-1]


def multiply(factors: list[Factor], variables: tuple[int, ...]) -> Array:
    """The product of the factors, with its axes in the order of `variables`."""
    total: Array = np.zeros([1] * (len(variables) + 1))
    for own, values in factors:
        axes = [own.index(v) for v in variables if v in own]
        absent = tuple(slice(None) if v in own else None for v in variables)
        total = total + values.transpose([*axes, len(own)])[absent]
    return total


def log(p: Array) -> Array:
    """ln p, with -inf at 0."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(p))


def log_sum(log_p: Array, axis: int) -> Array:
    """ln of the sum of p along an axis."""
    top = np.maximum(log_p.max(axis=axis, keepdims=True), -1e300)
    return np.asarray(log(np.exp(log_p - top).sum(axis=axis)) + top.squeeze(axis))
