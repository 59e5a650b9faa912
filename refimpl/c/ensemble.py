"""The trees of a forest or of boosting in C, at about four bytes a split.

A row is first turned into bins: how many of a column's thresholds lie below its value. A split
then holds only small whole numbers: a feature, a bin, and the steps to its two children.
"""

from typing import Any

import numpy as np

from ..records import Array
from .program import Program
from .text import narrowest


def leaf_sums_form(c: Program, model: Any) -> str:
    """Write an `Ensemble`'s `leaf_sums`."""
    used, place = np.unique(model.column, return_inverse=True)
    cut, missing_right = np.zeros(len(place), dtype=int), model.missing_right.copy()
    levels, tops, edges, level_bins = c.levels(model.schema)[used], [], [], []
    for i, j in enumerate(used):
        own, rank = place == i, model.ranks[j]
        thresholds, cut[own] = np.unique(model.threshold[own], return_inverse=True)
        tops.append(len(thresholds))
        if not levels[i]:
            edges.append(c.thresholds(thresholds))
        elif rank is None:
            level_bins.append(thresholds.searchsorted(np.arange(levels[i])))
        else:
            level_bins.append(thresholds.searchsorted(rank[:-1]))
            missing_right[own] = rank[-1] > model.threshold[own]
    order, root, child, first_leaf = _tree_by_tree(model.root, model.child)
    outputs, top = model.value.shape[1], np.array(tops, dtype=int)
    body = f"""
        /* Each column is there twice: with a missing value lowest, and then with it highest. */
        {narrowest(top)} bin[{c.workspace(2 * len(used))}] = {{0}};
        real sum[{outputs}] = {{0}};
        for (int i = 0; i < {len(used)}; i++) {{
            real value = x[column[i]];
            int low = 0, high = top[i];
            if (levels[i]) {{
                int level = level_of(value, levels[i]);
                if (level >= 0) low = high = level_bin[level];
                level_bin += levels[i];
            }} else {{
                if (!isnan(value)) while (low < high) {{
                    int middle = (low + high) / 2;
                    if (value > edges[middle]) low = middle + 1;
                    else high = middle;
                }}
                edges += top[i];
            }}
            bin[2 * i] = low, bin[2 * i + 1] = high;
        }}
        /* A step of 0 or more leads to a later split, and one below 0 to leaf -1 - step. */
        for (int t = 0; t < {len(root)}; t++) {{
            int at = 0, step = root[t];
            while (step >= 0) {{
                at += step;
                step = child[2 * at + (bin[feature[at]] > cut[at])];
            }}
            for (int k = 0; k < {outputs}; k++)
                sum[k] += leaf[(first_leaf[t] - 1 - step) * {outputs} + k];
        }}
        for (int k = 0; k < {outputs}; k++) p[k] = sum[k];
    """
    return c.function(
        "leaf_sums",
        "The sum of the leaves that a row reaches in each tree.",
        body,
        column=used,
        levels=levels,
        top=top,
        edges=np.concatenate([np.empty(0), *edges]),
        level_bin=np.concatenate([np.empty(0, dtype=int), *level_bins]),
        root=root,
        feature=(2 * place + missing_right)[order],
        cut=cut[order],
        child=child,
        first_leaf=first_leaf,
        leaf=model.value,
    )


def _tree_by_tree(root: Array, child: Array) -> tuple[Array, Array, Array, Array]:
    """The splits in order of tree, then roots and children as steps, and each tree's first leaf."""
    tree, first_leaf = np.zeros(len(child), dtype=int), np.full(len(root), np.iinfo(np.intp).max)
    nodes, owner = root, np.arange(len(root))
    while len(nodes):  # a level of all the trees at a time
        is_split = nodes >= 0
        np.minimum.at(first_leaf, owner[~is_split], ~nodes[~is_split])
        tree[nodes[is_split]] = owner[is_split]
        nodes, owner = child[nodes[is_split]].ravel(), owner[is_split].repeat(2)
    order = np.argsort(tree, kind="stable")
    position = np.append(np.argsort(order), 0)

    def steps(nodes: Array, start: Array | int, first: Array) -> Array:
        return np.where(nodes >= 0, position[np.maximum(nodes, -1)] - start, nodes + first)

    children = steps(child, position[:-1, None], first_leaf[tree, None])
    return order, steps(root, 0, first_leaf), children[order], first_leaf
