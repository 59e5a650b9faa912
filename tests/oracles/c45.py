"""C4.5 row by row. A case is (values, class, weight); a tree is None or (column, cut, subtrees)."""

import math
from collections import Counter
from statistics import NormalDist


def weight(cases):
    return sum(w for *_, w in cases)


def counts(cases):
    result = Counter()
    for _, c, w in cases:
        result[c] += w
    return result


def entropy(weights):
    weights = [w for w in weights if w > 1e-12]
    return -sum(w / sum(weights) * math.log2(w / sum(weights)) for w in weights)


def branches(cases, j, cut, levels):
    if cut is None:
        return [[case for case in cases if case[0][j] == level] for level in range(levels[j])]
    return [[c for c in cases if c[0][j] <= cut], [c for c in cases if c[0][j] > cut]]


def divide(cases, j, cut, levels):
    parts, missing = branches(cases, j, cut, levels), [c for c in cases if c[0][j] != c[0][j]]
    known = sum(map(weight, parts))
    shares = [weight(part) / known if known else 1 / len(parts) for part in parts]
    return [p + [(x, c, w * s) for x, c, w in missing if s] for p, s in zip(parts, shares)]


def gain(cases, parts):
    known = [case for part in parts for case in part]
    after = sum(weight(part) * entropy(counts(part).values()) for part in parts)
    return (weight(known) * entropy(counts(known).values()) - after) / weight(cases)


def candidate(cases, j, levels, least, classes):
    """(gain, gain ratio, cut) of a column's test, or None."""
    cut, charge = None, 0
    if levels[j] is None:
        known = [case for case in cases if case[0][j] == case[0][j]]
        values = sorted({x[j] for x, *_ in known})
        need = max(least, min(25, 0.1 * weight(known) / classes))
        cuts = [(a + b) / 2 for a, b in zip(values, values[1:])]  # noqa: RUF007
        cuts = [t for t in cuts if min(map(weight, branches(cases, j, t, levels))) >= need - 1e-6]
        if not cuts:
            return None
        gains = [gain(cases, branches(cases, j, t, levels)) for t in cuts]
        cut = next(t for t, g in zip(cuts, gains) if g >= max(gains) - 1e-6)
        charge = math.log2(len(cuts)) / weight(cases)
    parts = branches(cases, j, cut, levels)
    sizes, value = list(map(weight, parts)), gain(cases, parts) - charge
    if sum(size >= least - 1e-6 for size in sizes) < 2 or (cut is not None and value <= 1e-6):
        return None
    return value, value / entropy([*sizes, weight(cases) - sum(sizes)]), cut


def errors(cases):
    return weight(cases) - max(counts(cases).values(), default=0)


def leaves(tree, cases, levels):
    if tree is None:
        return [cases]
    parts = divide(cases, *tree[:2], levels)
    return [leaf for sub, part in zip(tree[2], parts) for leaf in leaves(sub, part, levels)]


def grow(cases, everyone, levels, least, classes):
    if weight(cases) < 2 * least - 1e-6 or errors(cases) < 1e-6:
        return None
    tests = {j: t for j in range(len(levels)) if (t := candidate(cases, j, levels, least, classes))}
    few = [size is None or size < 0.3 * len(everyone) for size in levels]
    gains = [t[0] for j, t in tests.items() if few[j] or not any(few)]
    good = {j: t for j, t in tests.items() if gains and t[0] >= sum(gains) / len(gains) - 1e-3}
    top = max((t[1] for t in good.values()), default=0)
    if top <= 1e-6:
        return None
    j, cut = next((j, t[2]) for j, t in good.items() if t[1] >= top - 1e-6)
    cut = None if cut is None else max(x[j] for x, *_ in everyone if x[j] <= cut)
    tree = (
        j,
        cut,
        [grow(p, everyone, levels, least, classes) for p in divide(cases, j, cut, levels)],
    )
    return tree if sum(map(errors, leaves(tree, cases, levels))) < errors(cases) - 1e-3 else None


def upper_limit(n, e, confidence):
    if e < 1:
        return (1 - e) * n * (1 - confidence ** (1 / n)) + e * upper_limit(n, 1, confidence)
    if e + 0.5 >= n:
        return max(n, e)
    z, f = NormalDist().inv_cdf(1 - confidence), (e + 0.5) / n
    return n * (2 * n * f + z * z + z * math.sqrt(4 * n * f * (1 - f) + z * z)) / (2 * (n + z * z))


def prune(tree, cases, levels, confidence, raising):
    def estimate(tree):
        full = [leaf for leaf in leaves(tree, cases, levels) if weight(leaf) >= 1e-6]
        return sum(upper_limit(weight(leaf), errors(leaf), confidence) for leaf in full)

    if tree is None:
        return None
    parts = divide(cases, *tree[:2], levels)
    tree = (
        *tree[:2],
        [prune(t, part, levels, confidence, raising) for t, part in zip(tree[2], parts)],
    )
    largest = tree[2][max(range(len(parts)), key=lambda b: (round(weight(parts[b]), 6), b))]
    if estimate(None) <= min(estimate(tree), estimate(largest) if raising else math.inf) + 0.1:
        return None
    if raising and estimate(largest) <= estimate(tree) + 0.1:
        return prune(largest, cases, levels, confidence, raising)
    return tree


def classify(tree, cases, levels, x, classes, parent=None):
    if tree is None:
        cases = cases or parent
        return [counts(cases)[c] / weight(cases) for c in range(classes)]
    j, cut, subtrees = tree
    parts = divide(cases, j, cut, levels)
    fits = branches([(x, 0, 1)], j, cut, levels)
    shares = [weight(p) / weight(cases) if x[j] != x[j] else len(f) for p, f in zip(parts, fits)]
    each = [
        (s, classify(t, p, levels, x, classes, cases))
        for s, t, p in zip(shares, subtrees, parts)
        if s
    ]
    return [sum(share * p[c] for share, p in each) for c in range(classes)]
