import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np

from .c45 import entropy


def g(rows, child, parents, r):
    """Cooper and Herskovits' equation 12, exactly."""
    result = Fraction(1)
    for configuration in {tuple(row[p] for p in parents) for row in rows}:
        n = Counter(row[child] for row in rows if tuple(row[p] for p in parents) == configuration)
        result *= Fraction(math.factorial(r - 1), math.factorial(n.total() + r - 1))
        result *= math.prod(map(math.factorial, n.values()))
    return result


def k2(rows, order, sizes, limit):
    def gain(child, parents, z):
        known = [row for row in rows if all(row[v] >= 0 for v in (child, *parents, z))]
        return g(known, child, [*parents, z], sizes[child]) / g(known, child, parents, sizes[child])

    result = {}
    for place, child in enumerate(order):
        parents = result[child] = []
        while len(parents) < limit:
            gains = {z: gain(child, parents, z) for z in sorted(order[:place]) if z not in parents}
            if max(gains.values(), default=0) <= 1:
                break
            parents.append(max(gains, key=gains.get))
    return tuple(tuple(result[v]) for v in sorted(result))


def joint(net):
    table = np.empty([len(states) for states in net.states])
    for row in np.ndindex(table.shape):
        families = zip(net.tables, net.parents, row)
        table[row] = math.prod(t[(*(row[p] for p in parents), own)] for t, parents, own in families)
    return table


def given(table, codes):
    """The joint table with all that contradicts the evidence set to 0."""
    table = table.copy()
    for row in np.ndindex(table.shape):
        table[row] *= all(code in (-1, state) for code, state in zip(codes, row))
    return table


def mdl_cuts(pairs):
    """Fayyad and Irani's recursion on (value, class) pairs, trying every midpoint."""

    def ent(part):
        return entropy(Counter(c for _, c in part).values())

    def halves(cut):
        return [p for p in pairs if p[0] <= cut], [p for p in pairs if p[0] > cut]

    cuts = [(a + b) / 2 for a, b in itertools.pairwise(sorted({value for value, _ in pairs}))]
    if not cuts:
        return []
    left = [sum(len(part) * ent(part) for part in halves(cut)) for cut in cuts]
    cut = next(cut for cut, bits in zip(cuts, left) if bits <= min(left) + 1e-9)
    (low, high), n = halves(cut), len(pairs)
    k, k1, k2 = (len({c for _, c in part}) for part in (pairs, low, high))
    delta = math.log2(3**k - 2) - (k * ent(pairs) - k1 * ent(low) - k2 * ent(high))
    if ent(pairs) - min(left) / n <= (math.log2(n - 1) + delta) / n:
        return []
    return [*mdl_cuts(low), cut, *mdl_cuts(high)]
