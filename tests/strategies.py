"""Hypothesis strategies that reach duplicates, ties, constant and empty columns, one-row classes,
and magnitudes from 1e-150 to 1e150."""

import numpy as np
from hypothesis import strategies as st

import refimpl as ri
from refimpl.audit.examples import NUMERIC_KINDS, random_column

seeds = st.integers(0, 2**32 - 1)
ALL_MAGNITUDES = (1.0, 1.0, 1.0, 1e-150, 1e-20, 1e20, 1e149)


@st.composite
def matrices(draw, rows, magnitudes=ALL_MAGNITUDES, gaps=True, levels=True, numbers=True):
    """`(x, categorical mask)`."""
    rng = np.random.default_rng(draw(seeds))
    options = NUMERIC_KINDS * numbers + ("level", "flag") * levels + ("empty",) * (gaps and numbers)
    kinds = draw(st.lists(st.sampled_from(options), min_size=1, max_size=4))
    mask = np.isin(kinds, ("level", "flag"))
    x = np.column_stack([random_column(kind, rows, rng) for kind in kinds])
    x *= [1 if flag else draw(st.sampled_from(magnitudes)) for flag in mask]
    if gaps and draw(st.booleans()):
        x[rng.random(x.shape) < 0.2] = np.nan
    return (x[rng.integers(0, rows, rows)] if draw(st.booleans()) else x), mask


@st.composite
def tables(draw, fewest=1, most_classes=3, **kinds):
    """The arguments of `dataset`."""
    counts = draw(st.lists(st.integers(fewest, 14), min_size=2, max_size=most_classes))
    counts[0] += draw(st.integers(0, 16))
    x, mask = draw(matrices(sum(counts), **kinds))
    rng = np.random.default_rng(draw(seeds))
    y = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    table = {"x": x, "y": y, "categorical": mask}
    if len(counts) == 2:
        table["positive"] = draw(st.integers(0, 1))
    if draw(st.booleans()):
        table["weights"] = rng.integers(1, 5, len(y)) / 2
    if draw(st.booleans()) and len(y) > 5:
        table["groups"] = rng.permutation(len(y)) // 2
    return table


def datasets(**kinds):
    return tables(**kinds).map(lambda table: ri.dataset(**table))


@st.composite
def networks(draw, positive=False):
    rng, variables = np.random.default_rng(draw(seeds)), {}
    for v in range(draw(st.integers(2, 6))):
        parents = [name for name in rng.permutation(list(variables))[:3] if rng.random() < 0.6]
        size = int(rng.integers(2, 4))
        table = rng.random([len(variables[p][0]) for p in parents] + [size]) + 0.2
        if not positive:
            table *= (rng.random(table.shape) < 0.7) | (table == table.max(axis=-1, keepdims=True))
        states = [f"s{i}" for i in range(size)]
        variables[f"v{v}"] = states, list(map(str, parents)), table / table.sum(-1, keepdims=True)
    return ri.network(variables)
